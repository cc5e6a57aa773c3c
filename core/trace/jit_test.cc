#include <barrier>
#include <thread>

#include "assay/core/testing/config_test.h"

namespace assay {
namespace {

using testing_support::ErrorOf;
using testing_support::Holds;
using testing_support::Says;

using Jits = testing_support::ConfigTest;

Tensor Twice(const Tensor& x) { return x + x; }

std::vector<int64_t> Counts(const auto& jit) {
  const JitCounters counters = jit.counters();
  return {counters.traces, counters.compiles, counters.loads};
}

TEST_P(Jits, TraceOnceForEachSignatureAndCompileOnceForEachDevice) {
  int runs_of_body = 0;
  const Jit scale([&](const Tensor& x, double factor) {
    ++runs_of_body;
    return x * factor;
  });
  for (int round = 0; round < 2; ++round) {
    EXPECT_TRUE(Holds(scale(Put({2}, {1, 2}), 2), {2}, {2, 4}));
    EXPECT_TRUE(Holds(scale(scale(Put({2}, {1, 2}), 2), 3), {2}, {6, 12}));
    EXPECT_TRUE(Holds(scale(Put({2, 1}, {1, 2}), 2), {2, 1}, {2, 4}));
    EXPECT_TRUE(Holds<int32_t>(scale(Put<int32_t>({2}, {1, 2}), 2), {2}, {2, 4}));
    EXPECT_TRUE(scale(Put({2}, {1, 2}).CopyTo(device(1)), 2).device() == device(1));
    EXPECT_EQ(Counts(scale), Dims({4, 5, 0}));
  }
  EXPECT_EQ(runs_of_body, 4);
}

TEST_P(Jits, TellApartTypesOfAnyRankAndSize) {
  const Jit twice(Twice);
  const std::vector<Dims> shapes = {{},           {0},          {0, 0},     {1, 0},     {0, 1},
                                    {0, 1 << 27}, {0, 1 << 28}, Dims(8, 0), Dims(16, 0)};
  for (const Dims& dims : shapes)
    EXPECT_EQ(twice.Export({ElementType::kF32, dims}).result_types()[0].dims, dims);
}

TEST_P(Jits, TakeAndGiveNestedValues) {
  using Layers = std::vector<std::pair<Tensor, Tensor>>;
  const Jit apply([](const Layers& layers, Tensor x) {
    for (const auto& [scale, shift] : layers) x = x * scale + shift;
    return std::tuple(std::array{x, -x}, layers.size());
  });
  const Buffer two = Put({}, {2});
  const auto [both, count] = apply({{two, two}, {two, Put({}, {1})}}, two);
  EXPECT_TRUE(Holds(both[1], {}, {-13}));
  EXPECT_EQ(count, 2);
  EXPECT_TRUE(Holds(std::get<0>(apply({}, two))[0], {}, {2}));
  EXPECT_TRUE(Says(ErrorOf([&] { apply({{two, two.CopyTo(device(1))}}, two); }),
                   {"array 1 is on", "CopyTo"}));
}

TEST_P(Jits, InsideOthersAreNotTracedAgain) {
  const Jit inner(Twice);
  const Jit wrapped(inner);  // NOLINT(performance-unnecessary-copy-initialization)
  const Jit middle([&](const Tensor& x) { return inner(inner(x)); });
  const Jit outer([&](const Tensor& x) { return middle(x) + inner(middle(x)); });
  for (int round = 0; round < 2; ++round) {
    EXPECT_TRUE(Holds(inner(Put({}, {1})), {}, {2}));
    EXPECT_TRUE(Holds(wrapped(Put({}, {1})), {}, {2}));
    EXPECT_TRUE(Holds(outer(Put({}, {1})), {}, {12}));
  }
  EXPECT_EQ(Counts(inner), Dims({1, 1, 0}));
  EXPECT_EQ(Counts(middle), Dims({1, 0, 0}));
  EXPECT_EQ(Counts(outer), Dims({1, 1, 0}));
  const std::string code = outer.Export({ElementType::kF32, {}}).program().code();
  EXPECT_EQ(std::ranges::count(code, '@'), 3 + 5) << "three functions and five calls:\n" << code;
}

TEST_P(Jits, AFailureIsNotKeptAndEndlessRecursionIsAnError) {
  bool recurse = true;
  const Jit<Tensor(Tensor)> self([&](const Tensor& x) { return recurse ? self(x) : x; },
                                 {.name = "self"});
  EXPECT_TRUE(Says(ErrorOf([&] { self(Put({}, {1})); }), {"self: ", "calls itself"}));
  recurse = false;
  EXPECT_TRUE(Holds(self(Put({}, {1})), {}, {1}));
}

TEST_P(Jits, KeepTheLatestExecutablesAndWarnOnceOfRecompiling) {
  SetFlag("jit_cache_size", 2);
  SetFlag("jit_recompile_warning", 3);
  std::vector<Warning> warnings;
  const WarningHandler before = SetWarningHandler([&](const Warning& w) { warnings.push_back(w); });
  const Jit twice(Twice, {.name = "twice"});
  for (const int64_t size : {1, 2, 1, 3, 1, 4, 1, 5, 2})
    twice(device().Put(Array<float>::Zeros({size})));
  SetWarningHandler(before);
  EXPECT_EQ(Counts(twice), Dims({6, 5, 1}));
  EXPECT_EQ(twice.counters().evictions, 4);
  ASSERT_EQ(warnings.size(), 1);
  EXPECT_EQ(warnings[0].category, warning_category::kRecompilation);
  EXPECT_TRUE(
      Says(warnings[0].message, {"twice keeps compiling", "tensor<3xf32> to a tensor<4xf32>"}));
}

TEST_P(Jits, TheDiskCacheTellsDevicesAndOptionsApart) {
  const auto counts_on = [](const Device& target) {
    const Jit twice(Twice);
    EXPECT_TRUE(Holds(twice(target.Put(Array<float>::Scalar(2))), {}, {4}));
    return Counts(twice);
  };
  const std::string file = folder_.Write("c.toml", R"(include = "default"
    configs.other = { backend = "cpu", options = { device_count = 8, thread_count = 1 } })");
  for (const Device& target :
       {device(), device(1), Runtime::Load({.config_file = file}).FindDevice("other")}) {
    EXPECT_EQ(counts_on(target), Dims({1, 1, 0}));
    EXPECT_EQ(counts_on(target), Dims({1, 0, 1}));
  }
  SetFlag("cache_executables", false);
  EXPECT_EQ(counts_on(device()), Dims({1, 1, 0}));
}

TEST_P(Jits, EightThreadsShareARuntimeAndCompileOnce) {
  constexpr int kThreads = 8;
  const Jit inner(Twice);
  const Jit outer([&](const Tensor& x) { return inner(x) - x + 1; });
  std::barrier start(kThreads);
  std::vector<std::jthread> threads;
  threads.reserve(kThreads);
  for (int i = 0; i < kThreads; ++i) {
    threads.emplace_back([&, i] {
      start.arrive_and_wait();
      const Device own = device(i % 2);
      Buffer x = own.Put(Array<int32_t>::Scalar(i));
      BoundLaunch bound = outer.Compile(own, x.type()).Bind({x});
      for (int step = 0; step < 200; ++step) {
        x = outer(bound()[0]);
        bound.Set(0, x);
      }
      EXPECT_TRUE(Holds<int32_t>(x, {}, {i + 400}));
    });
  }
  threads.clear();
  EXPECT_EQ(Counts(outer), Dims({1, 2, 0}));
  EXPECT_EQ(Counts(inner), Dims({1, 0, 0}));
}

TEST_P(Jits, ABoundLaunchChecksItsArgumentsOnce) {
  const Executable twice = Jit(Twice).Compile(device(), {ElementType::kF32, {}});
  EXPECT_TRUE(Says(ErrorOf([&] { twice.Bind({}); }), {"takes 1 argument"}));
  EXPECT_TRUE(Says(ErrorOf([&] { twice.Bind({Put({1}, {1})}); }), {"must be a tensor<f32>"}));
  BoundLaunch step = twice.Bind({Put({}, {1})});
  const Buffer first = step()[0];
  for (int i = 0; i < 3; ++i) step.Set(0, step()[0]);
  EXPECT_TRUE(Says(ErrorOf([&] { step.Set(0, first.CopyTo(device(1))); }), {"argument 0 is on"}));
  EXPECT_TRUE(Says(ErrorOf([&] { step.Set(1, first); }), {"no argument 1"}));
  EXPECT_TRUE(Holds(step()[0], {}, {16}));
  EXPECT_TRUE(Holds(first, {}, {2}));
}

// Format 1, as it was released. It must always load.
constexpr std::string_view kFormatOne = R"(// assay-export 1 214 de6755c1d454a063
module {
  func.func public @main(%0: tensor<2xf32>) -> (tensor<2xf32>) {
    %1 = "stablehlo.multiply"(%0, %0) : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
    "func.return"(%1) : (tensor<2xf32>) -> ()
  }
}
)";

TEST(Jit, MapCanSumGatherAndPermuteAcrossAnyNumberOfDevices) {
  const Runtime runtime = Runtime::Load({.enable_configs = {{"cpu_x8"}}});
  const std::vector<Device>& all = runtime.Status("cpu_x8").devices;
  const Jit total([](const Tensor& x) { return SumAcrossDevices(x); });
  const Jit both([&](const Tensor& x) { return std::pair(total(x), GatherAcrossDevices(x)); });
  const Array<float> four({4}, {1, 2, 3, 4});
  const auto spread = [&](int count) {
    return ShardedArray::Put(four, Sharding::Along(0, {all.begin(), all.begin() + count}));
  };
  for (const int count : {2, 4, 2}) {
    const ShardedArray x = spread(count);
    const auto [sum, gathered] = both.MapTo(Sharding::Replicated(x.sharding().devices()), x);
    EXPECT_TRUE(count == 2 ? Holds(sum.shards()[1], {2}, {4, 6})
                           : Holds(sum.shards()[3], {1}, {10}));
    EXPECT_TRUE(Holds(gathered.shards()[1], {4}, {1, 2, 3, 4}));
  }
  EXPECT_EQ(both.counters().compiles, 2);

  const Jit rotate([](const Tensor& x) { return PermuteAcrossDevices(x, {1, 2, 3, 0}); });
  EXPECT_EQ(rotate.Map(spread(4)).ToHost(), Array<float>({4}, {4, 1, 2, 3}));
  EXPECT_TRUE(Says(ErrorOf([&] { rotate.Map(spread(2)); }), {"each of the 2 devices once"}));
  EXPECT_TRUE(Says(ErrorOf([&] { total(spread(2).shards()[0]); }), {"only under Jit::Map"}));
}

TEST_P(Jits, AnExportedFunctionRunsAloneAndInsideAnother) {
  const Exported loaded = Exported::Deserialize(kFormatOne);
  EXPECT_EQ(loaded.Serialize(), kFormatOne);
  EXPECT_TRUE(Holds(loaded(Put({2}, {1, 2}))[0], {2}, {1, 4}));
  const Jit outer([&](const Tensor& x) { return loaded(loaded(x)[0])[0] + 1; });
  outer.Export(loaded.parameter_types()[0]).Save(folder_ / "f.mlir");
  EXPECT_TRUE(Holds(Exported::Load(folder_ / "f.mlir")(Put({2}, {1, 2}))[0], {2}, {2, 17}));
  EXPECT_TRUE(
      Says(ErrorOf([&] { loaded(Put({}, {1})); }), {"must be a tensor<2xf32>, not a tensor<f32>"}));
  EXPECT_TRUE(Says(ErrorOf([&] { outer(Put({}, {1})); }), {"must be a tensor<2xf32>"}));
}

TEST(Exported, EveryCutAndEveryChangedByteIsAnError) {
  const std::string whole(kFormatOne);
  for (size_t at = 0; at < whole.size(); ++at) {
    ASSERT_TRUE(Says(ErrorOf([&] { Exported::Deserialize(whole.substr(0, at)); }),
                     {"DATA_LOSS", "cut short"}))
        << at;
    std::string changed = whole;
    changed[at] ^= 1;
    ASSERT_TRUE(Says(ErrorOf([&] { Exported::Deserialize(changed); }), {"cannot load"})) << at;
  }
  EXPECT_TRUE(Says(ErrorOf([] { Exported::Deserialize("// assay-export 2 new\n"); }),
                   {"UNIMPLEMENTED", "format 2"}));
  std::string windows = "\xef\xbb\xbf";
  for (const char c : whole) windows += c == '\n' ? "\r\n" : std::string(1, c);
  EXPECT_EQ(Exported::Deserialize(windows).Serialize(), whole);
}

ASSAY_ON_EACH_CONFIG(Jits);

}  // namespace
}  // namespace assay
