// A statically linked application, for what shows only in a process of its own.
// Usage: application COMMAND DEVICE [FILE]
#include <malloc.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <iostream>
#include <map>

#include "assay/core/assay.h"
#include "assay/core/runtime/testing/bare_launch.h"

namespace {

using assay::Buffer;
using assay::Device;
using assay::Tensor;
using enum assay::ElementType;

thread_local int64_t allocations = 0;

// Exact on every backend: sums of small whole numbers, and random bits.
const assay::Jit kModel([](const Tensor& key) {
  const Tensor x = Convert(RandomBits(key, {kU32, {64, 8}}) % 16, kF32);
  const auto [total, partial] =
      Scan(At(x, 0), std::pair(x, x + 1), [](const Tensor& sum, const auto& rows) {
        return std::pair(sum + rows.first * rows.second, Sum(sum));
      });
  return assay::Concatenate({total, TopK(partial, 3).first, MatMul(Transpose(x), At(x, 0, 1))});
});
const assay::Jit kNext([](const Tensor& x) { return x + 1; });

Buffer Key(const Device& device) { return device.Put(assay::RandomKey(7)); }

void Print(const Buffer& buffer) {
  for (const float value : buffer.Get<float>()) std::cout << value << ' ';
  std::cout << '\n';
}

size_t HeapBytes() { return mallinfo2().uordblks + mallinfo2().hblkhd; }

void Soak(const Device& device) {
  Buffer x = device.Put(assay::Array<int32_t>::Scalar(0));
  assay::BoundLaunch bound = kNext.Compile(device, x.type()).Bind({x});
  const auto launch = [&](int count) {
    for (int i = 0; i < count; i += 2) {
      bound.Set(0, kNext(x));
      x = bound()[0];
    }
    x.Ready().Wait();
    return static_cast<int64_t>(HeapBytes());
  };
  const int64_t before = launch(20'000);
  const int64_t growth = launch(1'000'000) - before;
  std::cout << x.Get<int32_t>()[0] << ' ' << growth << '\n';
}

void CountAllocations(const Device& device) {
  const Buffer x = Key(device);
  x.Ready().Wait();
  const assay::Executable next = kNext.Compile(device, x.type());
  assay::BoundLaunch bound = next.Bind({x});
  assay::testing_support::BareLaunch bare(next, {x});
  const auto count = [](const auto& launch) {
    for (int i = 0; i < 10; ++i) launch();
    const int64_t before = allocations;
    for (int i = 0; i < 1000; ++i) launch();
    std::cout << (allocations - before + 500) / 1000 << ' ';  // XLA makes a few more now and then.
  };
  count([&] { bare(); });
  count([&] { bound(); });
  count([&] { bound.Set(0, bound()[0]); });
}

void InChild(const std::function<void()>& work) {
  std::cout.flush();
  if (fork() == 0) {
    try {
      work();
    } catch (const assay::Error& error) {
      std::cout << error.ToString() << '\n';
    }
    std::exit(0);
  }
  int status = -1;
  wait(&status);
  std::cout << "child ended with " << status << '\n';
}

void Fork(const assay::Runtime& runtime, const std::string& filter) {
  InChild([&] { Print(kModel(Key(runtime.FindDevice(filter)))); });
  const Buffer result = kModel(Key(runtime.FindDevice(filter)));
  InChild([&] { Print(result); });
  Print(result);
}

void LeaveWorkPending(const Device& device) {
  static const assay::Jit kSlow(
      [](const Tensor& key) { return Sum(Sin(RandomNormal(key, {kF32, {1 << 22}}))); });
  static std::vector<Buffer> pending;
  pending.reserve(8);
  for (int i = 0; i < 8; ++i) pending.push_back(kSlow(Key(device)));
  std::cout << (pending.back().Ready().IsReady() ? "ended" : "pending") << '\n';
}

}  // namespace

// NOLINTBEGIN(misc-new-delete-overloads): the library's delete frees what malloc gave.
[[gnu::noinline]] void* operator new(size_t bytes) {
  ++allocations;
  if (void* const block = std::malloc(std::max<size_t>(bytes, 1))) return block;
  throw std::bad_alloc();
}
// NOLINTEND(misc-new-delete-overloads)

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv, argv + argc);
  const auto runtime = assay::Runtime::Load();
  const auto device = [&] { return runtime.FindDevice(words.at(2)); };
  const std::map<std::string, std::function<void()>> commands = {
      {"jit",
       [&] {
         Print(kModel(Key(device())));
         std::cerr << "compiles " << kModel.counters().compiles << ", loads "
                   << kModel.counters().loads << '\n';
       }},
      {"export", [&] { kModel.Export(Key(device()).type()).Save(words.at(3)); }},
      {"load", [&] { Print(assay::Exported::Load(words.at(3))(Key(device()))[0]); }},
      {"soak", [&] { Soak(device()); }},
      {"allocations", [&] { CountAllocations(device()); }},
      {"fork", [&] { Fork(runtime, words.at(2)); }},
      {"exit", [&] { LeaveWorkPending(device()); }}};
  commands.at(words.at(1))();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
