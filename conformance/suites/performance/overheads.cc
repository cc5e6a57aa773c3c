// The workloads in which a device computes next to nothing: dispatch and transfers.
#include <bit>

#include "assay/conformance/suites/performance/bench.h"

namespace assay::suite {
namespace {

using Tensors = std::vector<Tensor>;

void RequireSame(const Array<float>& actual, const Array<float>& expected, float added = 0) {
  Bench::Require("the size of result", 0, static_cast<double>(actual.size()),
                 static_cast<double>(expected.size()));
  if (added == 0 && actual == expected) return;
  for (int64_t i = 0; i < actual.size(); ++i)
    Bench::Require("element", i, actual[i], expected[i] + added);
}

void NoOp(Bench& bench, int64_t count, bool waits) {
  std::vector<Array<float>> arrays;
  while (std::ssize(arrays) < count) arrays.push_back(bench.Uniform({4}));
  const Jit first([](const Tensors& all) { return all[0]; });
  BoundLaunch launch = bench.Prepare(first, Bench::device(), std::vector(count, arrays[0].type()))
                           .Bind(Bench::device().Put(arrays));
  RequireSame(launch().at(0).Get<float>(), arrays[0]);
  const Work wait = [&] { AwaitAll(launch()); };
  waits ? bench.Time(wait) : bench.Time([&] { launch(); }, wait);
}

// Each add is a call of its own, which takes the one before's result.
void Chain(Bench& bench, int length) {
  const Array<float> array = bench.Whole({4}, 0, 9);
  const Buffer start = Bench::device().Put(array);
  const Jit add([](const Tensor& x) { return x + 1; });
  BoundLaunch launch = bench.Prepare(add, Bench::device(), array.type()).Bind({start});
  const auto run = [&] {
    launch.Set(0, start);
    for (int i = 1; i < length; ++i) launch.Set(0, launch()[0]);
    return launch()[0];
  };
  RequireSame(run().Get<float>(), array, static_cast<float>(length));
  bench.Time([&] { run().Ready().Wait(); });
}

// A config with fewer devices takes the shards in turns, so that every one does the same work.
void MapOverEight(Bench& bench) {
  constexpr size_t kShards = 8;
  const size_t count = std::bit_floor(std::min(Bench::devices().size(), kShards));
  const std::vector devices(Bench::devices().begin(),
                            Bench::devices().begin() + static_cast<ptrdiff_t>(count));
  const Array<float> array = bench.Whole({std::ssize(devices), 4}, 0, 9);
  const ShardedArray input = ShardedArray::Put(array, Sharding::Along(0, devices));
  const Jit add([](const Tensor& x) { return x + 1; });
  bench.Prepare(add, devices[0], input.shards()[0].type());
  RequireSame(add.Map(input).Get<float>(), array, 1);
  bench.findings().note = fmt::format("8 shards on {} of them at a time", count);
  bench.Time([&] {
    for (size_t turn = 0; turn < kShards / count; ++turn) AwaitAll(add.Map(input).shards());
  });
}

void PutSmall(Bench& bench, int64_t count) {
  std::vector<Array<float>> arrays;
  while (std::ssize(arrays) < count) arrays.push_back(bench.Uniform({16}));
  const std::vector<Buffer> buffers = Bench::device().Put(arrays);
  for (int64_t i = 0; i < count; ++i) RequireSame(buffers[i].Get<float>(), arrays[i]);
  bench.Time([&] { AwaitAll(Bench::device().Put(arrays)); });
}

void MoveLarge(Bench& bench, int64_t bytes, bool to_device) {
  Bench::NeedMemory(4 * static_cast<double>(bytes));
  const Array<float> array = bench.Uniform({bytes / 4});
  std::optional<Buffer> buffer = Bench::device().Put(array);
  Array<float> back = buffer->Get<float>();
  RequireSame(back, array);
  if (!to_device) return bench.Time([&] { buffer->ReadInto(std::span(back.begin(), back.end())); });
  buffer.reset();
  bench.Time([&] { Bench::device().Put(array).Ready().Wait(); });
}

}  // namespace

void AddOverheads(Level level, Workloads& workloads) {
  for (const int count : {1, 3, 9, 100}) {
    for (const bool waits : {false, true}) {
      workloads.push_back({fmt::format("dispatch/no_op/{}/{}", count, waits ? "wait" : "no_wait"),
                           [=](Bench& bench) { NoOp(bench, count, waits); }});
    }
  }
  const int length = level == Level::kQuick ? 100 : 1000;
  workloads.push_back(
      {fmt::format("dispatch/chain/{}", length), [=](Bench& bench) { Chain(bench, length); }});
  workloads.push_back({"dispatch/map/8", MapOverEight});

  for (const int count : {1, 10, 100, 1000})
    workloads.push_back(
        {fmt::format("transfer/small/{}", count), [=](Bench& bench) { PutSmall(bench, count); }});
  const int64_t mebibytes = level == Level::kQuick ? 16 : 1024;
  for (const bool to_device : {true, false}) {
    workloads.push_back(
        {fmt::format("transfer/{}/{}MiB", to_device ? "to_device" : "to_host", mebibytes),
         [=](Bench& bench) { MoveLarge(bench, mebibytes << 20, to_device); }, 0,
         static_cast<double>(mebibytes << 20)});
  }
}

}  // namespace assay::suite
