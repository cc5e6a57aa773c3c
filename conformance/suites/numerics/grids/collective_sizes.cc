// Libraries change a collective's algorithm as its array grows: from one step to two, from trees to
// rings, and into chunks. The oracle would be too slow here, so each result has a formula.
#include <fmt/format.h>

#include "assay/conformance/suites/case_fixture.h"
#include "assay/conformance/suites/raw_calls.h"
#include "assay/conformance/suites/spread_program.h"
#include "assay/conformance/suites/workloads.h"
#include "assay/core/ir/text/printer.h"

namespace assay::suite {
namespace {

// Just past each of these, and the last is just short of one.
constexpr std::array<int64_t, 8> kTotalBytes = {32,      1 << 12, 1 << 15, 1 << 16,
                                                1 << 18, 1 << 20, 1 << 23, (1 << 16) - 128};

// No two neighbours are alike, along either argument.
uint32_t ElementAt(int64_t replica, int64_t index) {
  return static_cast<uint32_t>((index + 1) * 2654435761 + replica * (index % 251 + 1) * 40503);
}

class CollectiveSizesTest final : public CaseTest {
 public:
  explicit CollectiveSizesTest(ir::OpKind op) : op_(op) {}

 private:
  void Body() override {
    RequireSeveral(devices());
    replicas_ = std::min<int64_t>(std::ssize(devices()), 8);
    for (const int64_t bytes : kTotalBytes) {
      chunk_ = bytes / 4 / replicas_ + 1;
      Check();
      if (HasFailure()) return;
    }
  }

  uint32_t Expected(int64_t replica, int64_t index) const {
    const auto sum_at = [&](int64_t place) {
      uint32_t sum = 0;
      for (int64_t each = 0; each < replicas_; ++each) sum += ElementAt(each, place);
      return sum;
    };
    switch (op_) {
      case ir::OpKind::kAllGather:
        return ElementAt(index / chunk_, index % chunk_);
      case ir::OpKind::kAllReduce:
        return sum_at(index);
      case ir::OpKind::kAllToAll:
        return ElementAt(index / chunk_, replica * chunk_ + index % chunk_);
      case ir::OpKind::kReduceScatter:
        return sum_at(replica * chunk_ + index);
      default:
        return ElementAt((replica + replicas_ - 1) % replicas_, index);
    }
  }

  void Check() const {
    // An all_reduce's array need not divide among its members.
    const int64_t size = op_ == ir::OpKind::kAllGather   ? chunk_
                         : op_ == ir::OpKind::kAllReduce ? chunk_ * replicas_ - 1
                                                         : chunk_ * replicas_;
    const GridExecutable executable = GridExecutable::Compile(
        Program(ir::Print(AmongAllReplicas(op_, {ElementType::kU32, {size}}, replicas_))),
        FirstDevices(devices(), replicas_));
    std::vector<std::vector<Buffer>> arguments;
    for (int64_t replica = 0; replica < replicas_; ++replica) {
      auto input = Array<uint32_t>::Zeros({size});
      for (int64_t i = 0; i < size; ++i) input.begin()[i] = ElementAt(replica, i);
      arguments.push_back({devices()[replica].Put(input)});
    }
    const std::vector<Executable::Execution> executions = executable.Launch(arguments);
    const int64_t length = op_ == ir::OpKind::kAllGather       ? chunk_ * replicas_
                           : op_ == ir::OpKind::kReduceScatter ? chunk_
                                                               : size;
    for (int64_t replica = 0; replica < replicas_ && !HasFailure(); ++replica) {
      auto expected = Array<uint32_t>::Zeros({length});
      for (int64_t i = 0; i < length; ++i) expected.begin()[i] = Expected(replica, i);
      EXPECT_TRUE(test::IsEqualTo(executions[replica].outputs.at(0).ToHost(), expected))
          << "on replica " << replica << " of " << replicas_ << ", with operands of " << 4 * size
          << " bytes";
    }
  }

  ir::OpKind op_;
  int64_t replicas_ = 0;
  int64_t chunk_ = 0;  // How many elements pass between two replicas.
};

void AddCollectiveSizes(Cases& cases) {
  using enum ir::OpKind;
  for (const ir::OpKind op :
       {kAllGather, kAllReduce, kAllToAll, kCollectivePermute, kReduceScatter}) {
    cases.push_back({.id = fmt::format("numerics/collectives/{}/sizes", Info(op).short_name()),
                     .requirement = "NUM-40",
                     .make = [op] { return new CollectiveSizesTest(op); },
                     .level = op == kAllReduce ? Level::kQuick : Level::kStandard,
                     .needs = {Feature::kSeveralDevices}});
  }
}

const Registration kCollectiveSizesRegistration(AddCollectiveSizes);

}  // namespace
}  // namespace assay::suite
