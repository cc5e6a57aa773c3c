#include "assay/conformance/suites/workloads.h"

#include <numeric>

#include "assay/conformance/harness/assertions.h"
#include "assay/conformance/harness/fixture.h"
#include "assay/core/ir/build_ops.h"
#include "assay/core/ir/collectives.h"
#include "assay/core/ir/text/printer.h"

namespace assay::suite {

ir::Module AddOne(const ArrayType& type) {
  ir::Builder builder;
  const ir::Value x = builder.Parameter(type);
  return builder.Finish({x + Like(x, 1)});
}

ir::Module Spin(int64_t size) {
  ir::Builder builder;
  const ir::Value start = builder.Parameter(ArrayType{ElementType::kF32, {size}});
  const ir::Value count = builder.Parameter(ArrayType{ElementType::kI32, {}});
  return builder.Finish(Repeat(count, {start}, [](ir::Value /*step*/, const ir::Values& x) {
    return ir::Values{Apply(ir::OpKind::kSqrt, x[0] * x[0] + Like(x[0], 1))};
  }));
}

ir::Module Overwrite(int64_t size) {
  ir::Builder builder;
  const ir::Value x = builder.Parameter(ArrayType{ElementType::kF32, {size}},
                                        {{"tf.aliasing_output", ir::Attribute::Integer(0, "i32")}});
  return builder.Finish({DynamicUpdateSlice(x, ir::Splat(builder, {x.element(), {1}}, -1),
                                            {ir::Splat(builder, {ElementType::kI32, {}}, 0)})});
}

ir::Module DonateInVain(int64_t size) {
  ir::Builder builder;
  return builder.Finish({Sum(builder.Parameter(ArrayType{ElementType::kF32, {size}},
                                               {{"jax.buffer_donor", ir::Attribute::Bool(true)}}),
                             {0})});
}

ir::Module Assortment() {
  using ir::Values;
  ir::Builder builder;
  const ir::Value x = builder.Parameter(ArrayType{ElementType::kF32, {32, 32}});
  const ir::Value rows = ir::Iota(builder, {ElementType::kI32, {32}}, 0);
  const ir::IndexingAxes axes{.window = {1}, .collapsed = {0}, .index_map = {0}, .index_vector = 1};
  const ir::Value sorted = ir::Sort(
      {x}, 1, [](const Values& pair) { return Values{Compare(pair[0], "LT", pair[1])}; })[0];
  const ir::Value scattered =
      Scatter(x, rows, Gather(sorted, rows, axes, {1, 32}), axes, Combiner(ir::OpKind::kAdd));
  return builder.Finish(
      {Sum(Apply(ir::OpKind::kTanh, MatrixProduct(x, scattered)), {1}),
       Convert(Convert(x, ElementType::kI32) * Convert(x, ElementType::kI32), ElementType::kU8)});
}

ir::Module TooLarge(int64_t size) {
  ir::Builder builder;
  const ir::Value x = builder.Parameter(ArrayType{ElementType::kF32, {size}});
  return builder.Finish({Broadcast(x, {(int64_t{1} << 46) / size, size}, {1}), x + Like(x, 1)});
}

ir::Module AmongAllReplicas(ir::OpKind op, const ArrayType& operand, int64_t replicas) {
  using enum ir::OpKind;
  std::vector<Dims> groups = {ir::Range(replicas)};
  if (op == kCollectivePermute) {
    groups.clear();
    for (int64_t source = 0; source < replicas; ++source)
      groups.push_back({source, (source + 1) % replicas});
  }
  ir::Attributes attributes = ir::GroupAttributes(op, groups, ir::Grouping::kCrossReplica, 0);
  const ir::Attribute first_axis = ir::Attribute::Integer(0);
  ArrayType result = operand;
  if (op == kAllGather) {
    attributes.Set("all_gather_dim", first_axis);
    result.dims[0] *= replicas;
  } else if (op == kReduceScatter) {
    attributes.Set("scatter_dimension", first_axis);
    result.dims[0] /= replicas;
  } else if (op == kAllToAll) {
    attributes.Set("split_dimension", first_axis);
    attributes.Set("concat_dimension", first_axis);
    attributes.Set("split_count", ir::Attribute::Integer(replicas));
  }
  ir::Builder builder;
  const ir::Value x = builder.Parameter(operand);
  std::vector<ir::Region> regions;
  if (Info(op).regions == 1) regions.push_back(ir::CombiningRegion({x}, ir::Combiner(kAdd)));
  ir::Module module = builder.Finish(builder.Emit(op, {x}, attributes, {result}, regions));
  ir::Grid{.replicas = replicas}.AddTo(module);
  return module;
}

ir::Module AddTwo(int64_t size) {
  ir::Builder builder;
  const ir::Value a = builder.Parameter(ArrayType{ElementType::kF32, {size}});
  return builder.Finish({a + builder.Parameter(a.type())});
}

std::span<float> SharedRamp() {
  struct alignas(4096) Page : std::array<float, kSharedSize> {};
  static auto* const pages = new std::vector<std::unique_ptr<Page>>;
  Page& page = *pages->emplace_back(std::make_unique<Page>());
  std::iota(page.begin(), page.end(), 0.0F);
  return page;
}

void ExpectWorking(const Device& device, const std::string& when) {
  const auto input = test::Ramp<float>(33);
  try {
    const Buffer output =
        device.Compile(Program(ir::Print(AddOne(input.type()))))(device.Put(input)).at(0);
    EXPECT_TRUE(test::BecomesEqualTo(output, test::Ramp<float>(33, 1))) << when;
  } catch (const Error& error) {
    ADD_FAILURE() << "a small program failed " << when << ": " << error.ToString();
  }
}

}  // namespace assay::suite
