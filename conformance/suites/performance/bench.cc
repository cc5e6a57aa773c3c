#include "assay/conformance/suites/performance/bench.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <thread>

#include "assay/conformance/suites/host.h"
#include "assay/conformance/suites/raw_calls.h"
#include "assay/core/ir/text/printer.h"

namespace assay::suite {
namespace {

struct Skip {
  std::string reason;
};

// A fixed piece of arithmetic and copying on every core, long enough to meet the scheduler.
double HostSeconds() {
  static std::atomic<uint64_t> sink;
  const auto work = [] {
    std::vector<uint64_t> words(1 << 19, 1);
    for (int pass = 0; pass < 4; ++pass) {
      for (size_t i = 1; i < words.size(); ++i) words[i] += words[i - 1] * 3;
    }
    sink = words.back();
  };
  return Seconds([&] {
    std::vector<std::jthread> threads(AvailableThreads());
    for (std::jthread& thread : threads) thread = std::jthread(work);
  });
}

struct DeviceMemory {
  int64_t in_use = 0;
  int64_t peak = 0;
};

// Zeros, if the plugin keeps no such figures.
DeviceMemory MemoryInUse(const Device& device) try {
  const auto figures =
      Raw(device).api().Call(ASSAY_SLOT(PJRT_Device_MemoryStats), {.device = Raw(device).device});
  return {figures.bytes_in_use, figures.peak_bytes_in_use_is_set ? figures.peak_bytes_in_use : 0};
} catch (const Error&) {
  return {};
}

}  // namespace

double Seconds(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void AwaitAll(const std::vector<Buffer>& buffers) {
  for (const Buffer& buffer : buffers) buffer.Ready().Wait();
}

Executable Bench::Prepare(const Program& program, const Device& target) {
  const auto start = std::chrono::steady_clock::now();
  Executable executable = target.Compile(program);
  round_.compile_seconds +=
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return executable;
}

Executable Bench::Prepare(const ir::Module& module) {
  return Prepare(Program(ir::Print(module)), device());
}

std::vector<Buffer> Bench::RunFirst(const Executable& executable,
                                    const std::vector<Buffer>& arguments) {
  AwaitAll(arguments);
  const DeviceMemory before = MemoryInUse(device());
  std::vector<Buffer> outputs;
  const int64_t on_host = ResidentRise([&] {
    outputs = executable(arguments);
    AwaitAll(outputs);
  });
  // A device's peak cannot be reset, so it is this run's only if it has risen.
  const int64_t peak = MemoryInUse(device()).peak;
  round_.peak_bytes =
      static_cast<double>(std::max(on_host, peak > before.peak ? peak - before.in_use : 0));
  return outputs;
}

uint32_t Bench::NextBits() {
  state_ = state_ * 6364136223846793005 + 1442695040888963407;
  return state_ >> 32;
}

Array<float> Bench::Uniform(const Dims& dims) {
  auto array = Array<float>::Zeros(dims);
  for (float& value : array)
    value = static_cast<float>(static_cast<int32_t>(NextBits())) * 0x1p-31F;
  return array;
}

Array<float> Bench::Whole(const Dims& dims, int least, int most) {
  auto array = Array<float>::Zeros(dims);
  for (float& value : array)
    value = static_cast<float>(least +
                               static_cast<int>(uint64_t{NextBits()} * (most - least + 1) >> 32));
  return array;
}

void Bench::NeedMemory(double bytes) {
  if (bytes > static_cast<double>(AvailableMemory()))
    throw Skip{fmt::format("it needs {:.1f} GiB of memory, which the host does not have free",
                           bytes / 0x1p30)};
}

void Bench::Wrong(std::string_view what, int64_t index, double actual, double expected) {
  Fail(ErrorCode::kInternal,
       "the result is wrong, so it was not timed: {} {} is {}, and should be {}", what, index,
       actual, expected);
}

void Bench::Time(const Work& work, const Work& settle) {
  const auto sample = [&](int64_t runs) {
    const double seconds = Seconds([&] {
      for (int64_t i = 0; i < runs; ++i) work();
    });
    if (settle) settle();
    return seconds;
  };
  // The first sample warms up, and short work is timed in batches, for the clock's sake.
  constexpr double kLeastSample = 200e-6;
  constexpr double kLongRun = 2;
  int64_t batch = 1;
  std::vector<double> samples = {sample(batch)};
  if (samples[0] < kLongRun) {
    while (samples[0] < 50 * kLeastSample && sample(batch) < kLeastSample) batch *= 2;
    samples.clear();
    for (double spent = 0; spent < (samples.size() < 3 ? 4 * seconds_ : seconds_);
         spent += samples.back())
      samples.push_back(sample(batch));
  }
  Record(samples, batch);
}

void Bench::TimeSingly(const Work& work, const Work& renew) {
  std::vector<double> samples;
  const auto sample = [&] {
    renew();
    samples.push_back(Seconds(work));
  };
  // Renewing may take far longer than the work, so it counts towards the time that is spent.
  for (double spent = 0; spent < (samples.size() < 3 ? 4 * seconds_ : seconds_);)
    spent += Seconds(sample);
  Record(samples, 1);
}

void Bench::Record(const std::vector<double>& samples, int64_t batch) {
  round_.runs = batch * std::ssize(samples);
  round_.run_seconds = report::Median(samples) / static_cast<double>(batch);
  findings().timing = {{round_}, workload_.flops, workload_.bytes};
}

void Bench::Time(const Executable& executable, const std::vector<Buffer>& arguments) {
  BoundLaunch launch = executable.Bind(arguments);
  Time([&] { AwaitAll(launch()); });
}

void Bench::Body() {
  // Before the plugin has any threads at work. Then its first compile, which may set things up.
  static const double kHostSeconds = report::Median({HostSeconds(), HostSeconds(), HostSeconds()});
  static bool is_warm = false;
  if (!std::exchange(is_warm, true))
    Run(AddOne({ElementType::kF32, {1 << 16}}), {test::Ramp<float>(1 << 16)});
  round_.host_seconds = kHostSeconds;
  state_ = context().seed;
  try {
    workload_.run(*this);
  } catch (const Skip& skip) {
    GTEST_SKIP() << skip.reason;
  }
}

Workloads ListWorkloads(Level level) {
  Workloads workloads;
  for (const auto add : {AddOverheads, AddDense, AddOperations, AddWholeModels, AddSparse})
    add(level, workloads);
  for (Workload& workload : workloads) workload.id.insert(0, "performance/");
  return workloads;
}

Case WorkloadCase(Level level, const std::string& id) {
  // Memory that a plugin has kept from one workload would hide the peak of the next.
  const bool measures_memory =
      std::ranges::none_of(std::array{"peak/", "performance/dispatch/", "performance/transfer/",
                                      "performance/fft/", "performance/sparse/"},
                           [&](const char* family) { return id.starts_with(family); });
  return {.id = id,
          .isolation = measures_memory ? Isolation::kFresh : Isolation::kShared,
          .recipe = {kWorkloadRecipe, std::to_string(static_cast<int>(level)), id}};
}

CaseTest* MakeWorkloadTest(const std::vector<std::string>& recipe) {
  const auto level = static_cast<Level>(std::stoi(recipe[1]));
  const std::string& id = recipe[2];
  const Workloads all =
      id.starts_with("performance/") ? ListWorkloads(level) : PeakWorkloads(level);
  const bool brief = level == Level::kQuick || id.starts_with("performance/sparse/");
  return new Bench(*std::ranges::find(all, id, &Workload::id), brief ? 0.02 : 0.15);
}

}  // namespace assay::suite
