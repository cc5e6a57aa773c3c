// Times `assay ulp OP --exhaustive` on the CPU backend against the least that such a sweep needs: a
// loop on all cores that compares SLEEF's f32 function with its f64 one, in the widest vectors.
// Usage: ulp_benchmark PATH_OF_ASSAY
#include <dlfcn.h>
#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <functional>
#include <thread>
#include <vector>

#include "assay/conformance/suites/host.h"

namespace {

constexpr double kMostRatio = 1.3;
constexpr int64_t kMostMebibytes = 1024;
constexpr int64_t kBlock = 1024;
constexpr int64_t kBlocksPerTask = 1024;

// The worst error in a block of inputs, in ULP.
using Kernel = double(void* narrow, void* wide, uint32_t first);

#define ASSAY_KERNEL(name, bytes)                                                                \
  double name(void* narrow, void* wide, uint32_t first) {                                        \
    using Floats [[gnu::vector_size(bytes), gnu::may_alias]] = float;                            \
    using Doubles [[gnu::vector_size(bytes), gnu::may_alias]] = double;                          \
    alignas(64) std::array<float, kBlock> y;                                                     \
    alignas(64) std::array<double, kBlock> exact;                                                \
    for (uint32_t i = 0; i < kBlock; ++i) exact[i] = y[i] = std::bit_cast<float>(first + i);     \
    for (auto* v = reinterpret_cast<Floats*>(y.begin()); v < reinterpret_cast<Floats*>(y.end()); \
         ++v)                                                                                    \
      *v = reinterpret_cast<Floats (*)(Floats)>(narrow)(*v);                                     \
    for (auto* v = reinterpret_cast<Doubles*>(exact.begin());                                    \
         v < reinterpret_cast<Doubles*>(exact.end()); ++v)                                       \
      *v = reinterpret_cast<Doubles (*)(Doubles)>(wide)(*v);                                     \
    int64_t worst = 0;                                                                           \
    for (int64_t i = 0; i < kBlock; ++i) {                                                       \
      const double size = std::max(std::abs(exact[i]), 0x1p-126);                                \
      const auto binade = std::bit_cast<double>(std::bit_cast<uint64_t>(size) >> 52 << 52);      \
      const double error = std::abs(y[i] - exact[i]) * 0x1p23 / binade;                          \
      worst = std::max(worst, std::bit_cast<int64_t>(error < HUGE_VAL ? error : 0));             \
    }                                                                                            \
    return std::bit_cast<double>(worst);                                                         \
  }

struct VectorUnit {
  int bytes;
  const char* suffix;
  Kernel* kernel;
};

ASSAY_KERNEL(Portably, 16)
#ifdef __x86_64__
[[gnu::target("avx2,fma")]] ASSAY_KERNEL(WithAvx2, 32);
[[gnu::target("avx512f,avx512dq,avx512vl")]] ASSAY_KERNEL(WithAvx512, 64);
#endif

VectorUnit WidestUnit() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512dq")) return {64, "avx512f", WithAvx512};
  if (__builtin_cpu_supports("avx2")) return {32, "avx2", WithAvx2};
#endif
  return {16, "", Portably};
}

double BareSweep(Kernel* kernel, void* narrow, void* wide) {
  std::atomic<int64_t> next = 0;
  std::vector<double> worst(assay::suite::AvailableThreads());
  std::vector<std::jthread> threads;
  threads.reserve(worst.size());
  for (double& result : worst) {
    threads.emplace_back([&] {
      double mine = 0;
      for (int64_t first = 0; (first = next.fetch_add(kBlock * kBlocksPerTask)) >> 32 == 0;) {
        for (int64_t i = 0; i < kBlocksPerTask; ++i)
          mine = std::max(mine, kernel(narrow, wide, static_cast<uint32_t>(first + i * kBlock)));
      }
      result = mine;
    });
  }
  threads.clear();
  return std::ranges::max(worst);
}

double SecondsOf(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace

int main(int argc, char** argv) {
  void* const sleef = dlopen("libsleef.so", RTLD_NOW);
  if (argc != 2 || sleef == nullptr) {
    std::fputs(sleef == nullptr ? dlerror() : "usage: ulp_benchmark PATH_OF_ASSAY\n", stderr);
    return 2;
  }
  setenv("ASSAY_COMMAND", argv[1], 1);
  const VectorUnit unit = WidestUnit();
  double ours = 0;
  double bare = 0;
  bool passed = true;
  for (const char* name : {"exp", "log", "tanh"}) {
    void* const narrow =
        dlsym(sleef, fmt::format("Sleef_{}f{}_u10{}", name, unit.bytes / 4, unit.suffix).c_str());
    void* const wide =
        dlsym(sleef, fmt::format("Sleef_{}d{}_u10{}", name, unit.bytes / 8, unit.suffix).c_str());
    if (narrow == nullptr || wide == nullptr) {
      std::fputs("this SLEEF has no functions for the processor's vectors\n", stderr);
      return 2;
    }
    double worst = 0;
    const double loop = SecondsOf([&] { worst = BareSweep(unit.kernel, narrow, wide); });
    const std::string command = fmt::format(
        R"("$ASSAY_COMMAND" ulp {} --exhaustive --config cpu --profile strict >/dev/null)", name);
    const double sweep = SecondsOf([&] { passed &= std::system(command.c_str()) == 0; });
    fmt::print("{:<5} assay ulp {:.1f} s; bare loop {:.1f} s, which finds {:.4f} ULP\n", name,
               sweep, loop, worst);
    ours += sweep;
    bare += loop;
  }
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  const int64_t mebibytes = usage.ru_maxrss / 1024;
  fmt::print("ratio {:.2f} (limit {}); largest process {} MiB (limit {}); within 1 ULP: {}\n",
             ours / bare, kMostRatio, mebibytes, kMostMebibytes, passed ? "yes" : "no");
  return passed && ours <= kMostRatio * bare && mebibytes < kMostMebibytes ? 0 : 1;
}
