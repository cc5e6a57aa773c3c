#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "assay/core/base/fail.h"
#include "assay/core/ir/collectives.h"
#include "assay/core/ir/op_attributes.h"
#include "assay/core/ir/sharding/gspmd.h"
#include "assay/core/ir/sharding/reader.h"
#include "assay/core/testing/support.h"

namespace assay::ir {
namespace {

using testing_support::ErrorOf;
using testing_support::Says;

const Module kMeshed{.meshes = {R"(sdy.mesh @m = <["x"=2, "y"=4]>)"}};

Sharding OfMatrix(const std::string& name, Attribute value) {
  return ShardingReader(kMeshed, 8)
      .OfPort({{{name, std::move(value)}}}, 0, ArrayType{ElementType::kF32, {8, 8}})
      .value_or(Annotation())
      .sharding;
}
Sharding InShardy(const std::string& dims) {
  return OfMatrix("sdy.sharding", Attribute::Raw("#sdy.sharding<@m, " + dims + ">"));
}
Sharding InGspmd(const std::string& text) {
  return OfMatrix("mhlo.sharding", Attribute::String(text));
}

TEST(Shardings, MeanTheSameInBothDialects) {
  EXPECT_EQ(InShardy(R"([{"x"}, {"y"}])"), InGspmd("{devices=[2,4]<=[8]}"));
  EXPECT_EQ(InShardy(R"([{"y"}, {"x"}])"), InGspmd("{devices=[4,2]<=[2,4]T(1,0)}"));
  EXPECT_EQ(InShardy(R"([{"y", "x"}, {?}])"), InGspmd("{devices=[8,1]0,4,1,5,2,6,3,7}"));
  EXPECT_EQ(InShardy(R"([{}, {"y":(2)2}])"),
            InGspmd("{devices=[1,2,4]0,2,4,6,1,3,5,7 last_tile_dim_replicate}"));
  EXPECT_EQ(InShardy("[{}, {}]"), InGspmd("{replicated}"));
  EXPECT_EQ(InShardy(R"([{"x"}, {}], unreduced={"y"})").ToHlo(),
            "{devices=[2,1,4]0,1,2,3,4,5,6,7 last_tile_dims={unreduced}}");
}

TEST(Shardings, ThatAreWrongSayWhy) {
  EXPECT_TRUE(Says(ErrorOf([] { InShardy(R"([{"x"}, {"x"}])"); }), {"an axis twice"}));
  EXPECT_TRUE(Says(ErrorOf([] { InShardy(R"([{"z"}, {}])"); }), {"no axis \"z\""}));
  EXPECT_TRUE(Says(ErrorOf([] { InShardy(R"([{"x"}])"); }), {"tensor<8x8xf32>", "1 dimension"}));
  EXPECT_TRUE(Says(ErrorOf([] { InGspmd("{devices=[3,1]0,1,2}"); }), {"not for 8 partitions"}));
  EXPECT_TRUE(Says(ErrorOf([] { InGspmd("{maximal device=8}"); }), {"partition 8 of 8"}));
}

TEST(Cuts, AreIndependentOnlyIfTheyCrossEvenly) {
  const Cut all{6, Range(6)};
  const Cut alternate{2, {0, 1, 0, 1, 0, 1}};
  EXPECT_TRUE(AreIndependent({all.Major(3), alternate}));
  EXPECT_TRUE(AreIndependent({Cut(), Cut()}));
  EXPECT_FALSE(AreIndependent({alternate, alternate}));
  // Two of the four pairs of pieces have two partitions each, and the others one.
  EXPECT_FALSE(AreIndependent({all.Major(2), alternate}));
}

TEST(Shardings, AreReadBackAsTheyAreWritten) {
  EXPECT_TRUE(rc::check([] {
    Dims devices = Range(8);
    for (int64_t i = 7; i > 0; --i)
      std::swap(devices[i], devices[*rc::gen::inRange<int64_t>(0, i + 1)]);
    const Cut all{8, devices};
    const Cut rows = all.Major(*rc::gen::element<int64_t>(1, 2, 4, 8));
    const Cut rest = all.After(rows).value_or(Cut());
    const Sharding sharding{
        {rows, rest.Major(std::min(rest.count, *rc::gen::element<int64_t>(1, 2, 4)))}};
    RC_ASSERT(rows.Then(rest) == all);
    RC_ASSERT(InGspmd(sharding.ToHlo()) == sharding);
  }));
}

TEST(Shardings, ThatAreDamagedGiveAnErrorOrASharding) {
  EXPECT_TRUE(rc::check([] {
    const bool is_shardy = *rc::gen::arbitrary<bool>();
    std::string text = is_shardy ? R"([{"x", "y":(1)2, ?}p1, {"y":(2)2}], replicated={})"
                                 : "{devices=[2,2,2]<=[2,4]T(1,0) last_tile_dim_replicate}";
    text[*rc::gen::inRange<size_t>(0, text.size())] =
        *rc::gen::elementOf(std::string("0189-,{}[]()\"xy"));
    try {
      RC_ASSERT(AreIndependent((is_shardy ? InShardy(text) : InGspmd(text)).AllCuts()));
    } catch (const Error& error) {
      RC_ASSERT(error.code() == ErrorCode::kInvalidArgument ||
                error.code() == ErrorCode::kUnimplemented);
    }
  }));
}

TEST(ReplicaGroups, CanBeAxesOfAMesh) {
  const auto groups = [](const std::string& mesh, const std::string& axis) {
    const std::string text = fmt::format(
        "#stablehlo.replica_group_mesh_axes<mesh = {}, axes = [#stablehlo.axis_ref<name = {}>]>",
        mesh, axis);
    return IdGroups(
        {.kind = OpKind::kAllReduce, .attributes = {{"replica_groups", Attribute::Raw(text)}}},
        kMeshed, {.replicas = mesh == "@m" ? 8 : 2});
  };
  EXPECT_EQ(groups("@m", R"("x")"), (std::vector<Dims>{{0, 4}, {1, 5}, {2, 6}, {3, 7}}));
  EXPECT_EQ(groups("@m", R"("y", sub_axis_info = (1)2)"),
            (std::vector<Dims>{{0, 2}, {1, 3}, {4, 6}, {5, 7}}));
  EXPECT_EQ(groups(R"(#stablehlo.mesh<axes = [#stablehlo.mesh_axis<name = "a", size = 2>],
                      device_ids = dense<[1, 0]> : tensor<2xi64>>)",
                   R"("a")"),
            std::vector<Dims>(1, {1, 0}));
}

}  // namespace
}  // namespace assay::ir
