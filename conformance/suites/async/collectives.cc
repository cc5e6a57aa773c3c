// When the devices of one run start, end and fail.
#include <future>

#include "assay/conformance/suites/case_fixture.h"
#include "assay/conformance/suites/raw_calls.h"
#include "assay/conformance/suites/spread_program.h"
#include "assay/conformance/suites/workloads.h"
#include "assay/core/ir/text/printer.h"

namespace assay::suite {
namespace {

// Replicas that each start with a ramp from their own number.
class Replicas {
 public:
  static constexpr int64_t kLength = 64;

  explicit Replicas(const std::vector<Device>& all) {
    RequireSeveral(all);
    devices_ = FirstDevices(all, std::min<int64_t>(std::ssize(all), 4));
  }

  int64_t size() const { return std::ssize(devices_); }
  const Device& last() const { return devices_.back(); }

  GridExecutable Compile(ir::OpKind op) const {
    return GridExecutable::Compile(
        Program(ir::Print(AmongAllReplicas(op, {ElementType::kI32, {kLength}}, size()))), devices_);
  }

  static HostArray InputOf(int64_t replica) {
    return test::Ramp<int32_t>(kLength, static_cast<int32_t>(replica));
  }

  std::vector<std::vector<Buffer>> Arguments() const {
    std::vector<std::vector<Buffer>> arguments;
    arguments.reserve(devices_.size());
    for (int64_t replica = 0; replica < size(); ++replica)
      arguments.push_back({devices_[replica].Put(InputOf(replica))});
    return arguments;
  }

  HostArray Total() const {
    auto total = test::Ramp<int32_t>(kLength);
    for (int32_t& value : total)
      value = static_cast<int32_t>(size() * value + size() * (size() - 1) / 2);
    return total;
  }

  void ExpectTotals(const std::vector<Executable::Execution>& executions) const {
    for (const Executable::Execution& execution : executions) {
      EXPECT_TRUE(test::BecomesEqualTo(execution.outputs.at(0), Total()));
      test::Await(execution.done);
    }
  }

 private:
  std::vector<Device> devices_;
};

// A launch may wait for its inputs, so it gets a thread, and a while to return.
std::future<std::vector<Executable::Execution>> LaunchAside(
    const GridExecutable& executable, const std::vector<std::vector<Buffer>>& arguments) {
  auto launched = std::async(std::launch::async, [&] { return executable.Launch(arguments); });
  launched.wait_for(test::Environment().patience / 20);
  return launched;
}

ASSAY_CASE("async/collectives/late_device", "ASYNC-23",
           .needs = {Feature::kSeveralDevices, Feature::kHeldBuffers}) {
  const Replicas replicas(devices());
  const GridExecutable sum = replicas.Compile(ir::OpKind::kAllReduce);
  std::vector<std::vector<Buffer>> arguments = replicas.Arguments();
  test::HeldBuffer late(replicas.last(), Replicas::InputOf(replicas.size() - 1),
                        test::Environment().patience);
  arguments.back() = {late.buffer()};
  context().WithDeadline("a sum whose last input came late", [&] {
    auto launched = LaunchAside(sum, arguments);
    if (launched.wait_for(std::chrono::seconds(0)) != std::future_status::ready) late.Release();
    const std::vector<Executable::Execution> executions = launched.get();
    for (const Executable::Execution& execution : executions) {
      if (!late.IsHeld()) break;
      EXPECT_TRUE(test::IsPending(execution.outputs.at(0))) << "it lacks the last device's input";
    }
    late.Release();
    replicas.ExpectTotals(executions);
  });
}

// There are more than any plugin allows in flight. They are launched in one order on every device,
// which is all that a collective library asks.
ASSAY_CASE("async/collectives/two_programs", "ASYNC-24", .needs = {Feature::kSeveralDevices}) {
  const Replicas replicas(devices());
  const GridExecutable sum = replicas.Compile(ir::OpKind::kAllReduce);
  const GridExecutable pass_on = replicas.Compile(ir::OpKind::kCollectivePermute);
  std::vector<std::vector<Buffer>> latest = replicas.Arguments();
  context().WithDeadline("a chain of two programs with collectives", [&] {
    std::vector<std::vector<Executable::Execution>> sums;
    for (int64_t round = 0; round < 24 * replicas.size(); ++round) {
      const std::vector<Executable::Execution> passed = pass_on.Launch(latest);
      for (size_t i = 0; i < passed.size(); ++i) latest[i] = passed[i].outputs;
      sums.push_back(sum.Launch(latest));
    }
    for (size_t round = 0; round < sums.size() && !HasFailure(); ++round)
      replicas.ExpectTotals(sums[round]);
    for (int64_t replica = 0; replica < replicas.size(); ++replica)
      EXPECT_TRUE(test::BecomesEqualTo(latest[replica][0], Replicas::InputOf(replica)));
  });
}

// The first run waits for an input, and the second does not, so a device may be tempted to start
// them in another order than its neighbour does.
ASSAY_CASE("async/collectives/overtaking", "ASYNC-24",
           .needs = {Feature::kSeveralDevices, Feature::kHeldBuffers},
           .isolation = Isolation::kFresh) {
  const Replicas replicas(devices());
  const GridExecutable sum = replicas.Compile(ir::OpKind::kAllReduce);
  const GridExecutable pass_on = replicas.Compile(ir::OpKind::kCollectivePermute);
  const std::vector<std::vector<Buffer>> ready = replicas.Arguments();
  std::vector<std::vector<Buffer>> waiting = ready;
  test::HeldBuffer late(replicas.last(), Replicas::InputOf(replicas.size() - 1),
                        test::Environment().patience);
  waiting.back() = {late.buffer()};
  context().WithDeadline("two runs, of which the first had an input late", [&] {
    auto launched = std::async(std::launch::async, [&] {
      std::vector<Executable::Execution> first = sum.Launch(waiting);
      return std::pair(std::move(first), pass_on.Launch(ready));
    });
    launched.wait_for(test::Environment().patience / 20);
    late.Release();
    const auto [sums, passed] = launched.get();
    replicas.ExpectTotals(sums);
    for (int64_t replica = 0; replica < replicas.size(); ++replica) {
      EXPECT_TRUE(test::BecomesEqualTo(passed[(replica + 1) % replicas.size()].outputs.at(0),
                                       Replicas::InputOf(replica)));
    }
  });
}

ASSAY_CASE("async/collectives/error_on_one", "ASYNC-25",
           .needs = {Feature::kSeveralDevices, Feature::kHeldBuffers},
           .isolation = Isolation::kFresh) {
  const Replicas replicas(devices());
  const GridExecutable sum = replicas.Compile(ir::OpKind::kAllReduce);
  std::vector<std::vector<Buffer>> arguments = replicas.Arguments();
  test::HeldBuffer spoilt(replicas.last(), Replicas::InputOf(0), test::Environment().patience);
  arguments.back() = {spoilt.buffer()};
  context().WithDeadline("a device whose neighbour's input had an error", [&] {
    auto launched = LaunchAside(sum, arguments);
    spoilt.Poison(Error(ErrorCode::kDataLoss, "planted by the suite"));
    std::vector<Executable::Execution> executions;
    // A launch that has waited may give the error itself.
    ErrorFrom([&] { executions = launched.get(); });
    for (const Executable::Execution& execution : executions) {
      const Buffer& output = execution.outputs.at(0);
      EXPECT_TRUE(ErrorFrom([&] { output.Ready().Wait(); }))
          << output.device().name() << " gave a sum, though one device had nothing to add";
    }
  });
  context().WithDeadline("the next run",
                         [&] { replicas.ExpectTotals(sum.Launch(replicas.Arguments())); });
}

}  // namespace
}  // namespace assay::suite
