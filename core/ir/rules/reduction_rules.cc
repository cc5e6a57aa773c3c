// The rules of ops that combine many elements into each result.
#include <algorithm>

#include "assay/core/ir/op_attributes.h"
#include "assay/core/ir/precision_attributes.h"
#include "assay/core/ir/rules/type_rules.h"

namespace assay::ir::rules {
namespace {

bool IsPromotable(ElementType from, ElementType to) {
  const bool same_family = Info(from).kind == Info(to).kind || (IsInteger(from) && IsInteger(to));
  return same_family && BitWidth(from) <= BitWidth(to);
}

void RequireSignature(const RuleInput& in, size_t region, const Types& parameters,
                      const Types& results) {
  const Types actual_parameters = in.function.TypesOf(in.op.regions[region].parameters);
  const Types actual_results = in.function.TypesOf(in.op.regions[region].results);
  if (actual_parameters != parameters || actual_results != results) {
    Invalid("its region must be {} -> {}, not {} -> {}", ToString(parameters), ToString(results),
            ToString(actual_parameters), ToString(actual_results));
  }
}

Type ScalarOf(ElementType element) { return ArrayType{element, {}}; }

// Checks a region that combines two sets of elements of the first `count` operands, which must
// have one shape. Returns arrays of the types that it makes, with the shape `dims`.
Types Combined(const RuleInput& in, size_t region, size_t count, const Dims& dims) {
  const Types made = in.function.TypesOf(in.op.regions[region].results);
  Types scalars;
  Types results;
  for (size_t i = 0; i < count; ++i) {
    Require(in.Operand(i).dims == in.Operand(0).dims, "the inputs must have one shape");
    ElementType element = in.Operand(i).element;
    if (i < made.size() && IsPromotable(element, made[i].array.element))
      element = made[i].array.element;
    scalars.push_back(ScalarOf(element));
    results.emplace_back(ArrayType{element, dims});
  }
  Types parameters = scalars;
  parameters.insert(parameters.end(), scalars.begin(), scalars.end());
  RequireSignature(in, region, parameters, scalars);
  return results;
}

// How many inputs a reduction has. Their initial values follow them.
size_t ReductionInputs(const RuleInput& in) {
  Require(in.count() % 2 == 0, "it needs one initial value for each input");
  const size_t count = in.count() / 2;
  for (size_t i = 0; i < count; ++i)
    RequireSame(in.Operand(count + i), {in.Operand(i).element, {}});
  return count;
}

Dims WindowPositions(const RuleInput& in) {
  const Window window = Window::Of(in.op);
  Require(!Contains(window.sizes, 0), "window_dimensions must be positive");
  ArrayType{.dims = window.sizes}.Validate();
  return window.Positions(in.Operand(0).dims);
}

void CheckBlockScales(const RuleInput& in) {
  if (in.attributes().Has("sparsity_config")) Unimplemented("sparsity_config is not supported");
  Dims used;
  for (const size_t side : {0, 1}) {
    const std::optional<BlockScaling> scaling = BlockScaling::Of(in.op, side);
    if (!scaling) continue;
    for (const int64_t index : {scaling->scales, scaling->zero_points.value_or(scaling->scales)}) {
      Require(
          index >= 2 && index < std::ssize(in.op.operands),
          "block_scaling_config names operand {}, which is not one of those after the first two",
          index);
      const ArrayType& blocks = in.Operand(index);
      const auto divides = [](int64_t count, int64_t size) {
        return count == size || (count > 0 && size % count == 0);
      };
      Require(std::ranges::equal(blocks.dims, in.Operand(side).dims, divides),
              "each dimension of {} must divide that of {}", blocks.ToString(),
              in.Operand(side).ToString());
      Require(!IsComplex(blocks.element) && !IsComplex(in.Operand(side).element),
              "complex numbers cannot have block scales");
      used.push_back(index);
    }
  }
  for (int64_t index = 2; index < std::ssize(in.op.operands); ++index)
    Require(Contains(used, index), "block_scaling_config must name operand {}", index);
}

int64_t SquareSize(const ArrayType& matrix) {
  const size_t rank = matrix.dims.size();
  Require(rank >= 2 && matrix.dims[rank - 1] == matrix.dims[rank - 2],
          "the last two dimensions must be square");
  return matrix.dims.back();
}

}  // namespace

ElementType CombinedElement(const RuleInput& in, size_t operand) {
  const Types made = in.function.TypesOf(in.op.regions[0].results);
  ElementType element = in.Operand(operand).element;
  if (!made.empty() && IsPromotable(element, made[0].array.element))
    element = made[0].array.element;
  RequireSignature(in, 0, Types(2, ScalarOf(element)), {ScalarOf(element)});
  return element;
}

Types Reduce(const RuleInput& in) {
  const ArrayType& input = in.Operand(0);
  const Dims axes = in.attributes().Integers("dimensions");
  RequireAxes(axes, input.rank(), "dimensions");
  return Combined(in, 0, ReductionInputs(in), Pick(input.dims, OtherAxes(input.rank(), axes)));
}

Types ReduceWindow(const RuleInput& in) {
  return Combined(in, 0, ReductionInputs(in), WindowPositions(in));
}

Types SelectAndScatter(const RuleInput& in) {
  const ArrayType& operand = in.Operand(0);
  RequireSame(in.Operand(1), {operand.element, WindowPositions(in)});
  RequireSame(in.Operand(2), {operand.element, {}});
  RequireSignature(in, 0, Types(2, ScalarOf(operand.element)), {ScalarOf(ElementType::kBool)});
  return Combined(in, 1, 1, operand.dims);
}

Types Scatter(const RuleInput& in) {
  Require(in.count() >= 3 && in.count() % 2 == 1,
          "it needs inputs, indices, and one update for each input");
  const size_t count = in.count() / 2;
  const ArrayType& input = in.Operand(0);
  const ArrayType& update = in.Operand(count + 1);
  for (size_t i = 0; i < count; ++i)
    RequireSame(in.Operand(count + 1 + i), {in.Operand(i).element, update.dims});
  in.attributes().Bool("unique_indices", false);

  const IndexingAxes axes = IndexingAxes::Of(in.op);
  const Dims batch = CheckIndexing(axes, input, in.Operand(count));
  Require(update.dims.size() == batch.size() + axes.window.size() &&
              Pick(update.dims, OtherAxes(update.rank(), axes.window)) == batch,
          "the updates must have one window for each index");
  const Dims along = axes.OperandWindowAxes(input.rank());
  for (size_t i = 0; i < along.size(); ++i) {
    Require(update.dims[axes.window[i]] <= input.dims[along[i]],
            "the update window is larger than the input");
  }
  return Combined(in, 0, count, input.dims);
}

Types Map(const RuleInput& in) {
  const Dims& dims = in.Operand(0).dims;
  Require(in.attributes().Integers("dimensions") == Range(std::ssize(dims)),
          "dimensions must list every dimension in order");
  Types parameters;
  for (size_t i = 0; i < in.count(); ++i) {
    Require(in.Operand(i).dims == dims, "the inputs must have one shape");
    parameters.push_back(ScalarOf(in.Operand(i).element));
  }
  const Types made = in.function.TypesOf(in.op.regions[0].results);
  const ElementType element = made.empty() ? in.Operand(0).element : made[0].array.element;
  RequireSignature(in, 0, parameters, {ScalarOf(element)});
  return {ArrayType{element, dims}};
}

Types Sort(const RuleInput& in) {
  const ArrayType& first = in.Operand(0);
  const int64_t axis = in.attributes().Integer("dimension", -1);
  Require(axis >= -first.rank() && axis < first.rank(),
          "{} is not a dimension of an array of rank {}", axis, first.rank());
  Types parameters;
  for (size_t i = 0; i < in.count(); ++i) {
    Require(in.Operand(i).dims == first.dims, "the inputs must have one shape");
    parameters.insert(parameters.end(), 2, ScalarOf(in.Operand(i).element));
  }
  RequireSignature(in, 0, parameters, {ScalarOf(ElementType::kBool)});
  return in.OperandTypes();
}

Types TopK(const RuleInput& in) {
  Dims dims = in.Operand(0).dims;
  const int64_t k = in.attributes().Integer("k");
  Require(!dims.empty() && k >= 0 && k <= dims.back(),
          "k must be from 0 to the size of the last dimension");
  dims.back() = k;
  return {ArrayType{in.Operand(0).element, dims}, ArrayType{ElementType::kI32, dims}};
}

Types Dot(const RuleInput& in) {
  const ArrayType& lhs = in.Operand(0);
  const ArrayType& rhs = in.Operand(1);
  DotAlgorithm::Of(in.op);
  CheckBlockScales(in);
  const DotAxes axes = DotAxes::Of(in.op);
  const Dims lhs_used = Concat(axes.lhs_batch, axes.lhs_contracting);
  const Dims rhs_used = Concat(axes.rhs_batch, axes.rhs_contracting);
  RequireAxes(lhs_used, lhs.rank(), "the left operand's dimension numbers");
  RequireAxes(rhs_used, rhs.rank(), "the right operand's dimension numbers");
  if (axes.lhs_batch.size() != axes.rhs_batch.size() ||
      Pick(lhs.dims, lhs_used) != Pick(rhs.dims, rhs_used)) {
    Invalid("the batching and contracting dimensions of {} and {} do not match", lhs.ToString(),
            rhs.ToString());
  }
  return {ArrayType{in.declared.empty() ? lhs.element : in.Declared().element,
                    Concat(Pick(lhs.dims, Concat(axes.lhs_batch, OtherAxes(lhs.rank(), lhs_used))),
                           Pick(rhs.dims, OtherAxes(rhs.rank(), rhs_used)))}};
}

Types Convolution(const RuleInput& in) {
  const ArrayType& input = in.Operand(0);
  const ArrayType& kernel = in.Operand(1);
  const ConvolutionLayout layout =
      ConvolutionLayout::Of(in.attributes().Fields("dimension_numbers"));
  Require(kernel.rank() == input.rank(), "the operands must have one rank");
  for (const ConvolutionAxes* axes : {&layout.input, &layout.kernel, &layout.output}) {
    Require(std::ssize(axes->All()) == input.rank(),
            "dimension_numbers must label every dimension");
    RequireAxes(axes->All(), input.rank(), "dimension_numbers");
  }
  const size_t reversals = in.attributes().Integers("window_reversal", Dims()).size();
  Require(reversals == 0 || reversals == layout.input.spatial.size(),
          "window_reversal needs one value for each spatial dimension");

  const int64_t feature_groups = in.attributes().Integer("feature_group_count");
  const int64_t batch_groups = in.attributes().Integer("batch_group_count");
  Require(std::min(feature_groups, batch_groups) == 1,
          "one group count must be 1, and the other positive");
  const int64_t batch = input.dims[layout.input.batch];
  const int64_t features = input.dims[layout.input.feature];
  const int64_t outputs = kernel.dims[layout.kernel.batch];
  Require(batch % batch_groups == 0 && features % feature_groups == 0 &&
              outputs % (batch_groups * feature_groups) == 0,
          "the group counts must divide the batch and the features");
  Require(kernel.dims[layout.kernel.feature] == features / feature_groups,
          "the kernel must have {} input features", features / feature_groups);

  Dims positions = Window::OfConvolution(in.op, Pick(kernel.dims, layout.kernel.spatial))
                       .Positions(Pick(input.dims, layout.input.spatial));
  if (in.op.kind == OpKind::kDynamicConv) {
    Require(IsInteger(in.Operand(2).element) && in.Operand(2).dims == Dims{input.rank() - 2, 2},
            "the padding must be a pair of integers for each spatial dimension");
    Require(in.Declared().rank() == input.rank(), "the result must have the operands' rank");
    positions = Pick(in.Declared().dims, layout.output.spatial);
  }
  ArrayType result{in.declared.empty() ? input.element : in.Declared().element, Dims(input.rank())};
  const Dims order = layout.output.All();
  const Dims extents = Concat({batch / batch_groups, outputs}, positions);
  for (size_t i = 0; i < order.size(); ++i) result.dims[order[i]] = extents[i];
  return {result};
}

Types Fft(const RuleInput& in) {
  const std::string_view type = in.Choice("fft_type", "FFT IFFT RFFT IRFFT");
  const ArrayType& operand = in.Operand(0);
  const Dims length = in.attributes().Integers("fft_length");
  Require(!length.empty() && length.size() <= 3 && length.size() <= operand.dims.size(),
          "fft_length must have from 1 to 3 values, and no more than the operand has dimensions");
  Require(IsComplex(operand.element) == (type != "RFFT") && ByteWidth(operand.element) >= 4,
          "{} does not take {}", type, Name(operand.element));

  ArrayType full{PartType(operand.element), operand.dims};
  std::ranges::copy_backward(length, full.dims.end());
  ArrayType spectrum{ComplexType(full.element), full.dims};
  if (type.ends_with("RFFT") && length.back() > 0) spectrum.dims.back() = length.back() / 2 + 1;
  RequireSame(operand, type == "RFFT" ? full : spectrum);
  return {type == "IRFFT" ? full : spectrum};
}

Types Cholesky(const RuleInput& in) {
  SquareSize(in.Operand(0));
  in.attributes().Bool("lower", false);
  return {in.Operand(0)};
}

Types TriangularSolve(const RuleInput& in) {
  const ArrayType& a = in.Operand(0);
  const ArrayType& b = in.Operand(1);
  SquareSize(a);
  in.Choice("transpose_a", "NO_TRANSPOSE TRANSPOSE ADJOINT");
  for (const char* const flag : {"lower", "unit_diagonal"}) in.attributes().Bool(flag);
  Require(b.rank() == a.rank(), "the operands must have one rank");
  ArrayType expected = a;
  const int64_t free_axis = a.rank() - (in.attributes().Bool("left_side") ? 1 : 2);
  expected.dims[free_axis] = b.dims[free_axis];
  RequireSame(b, expected);
  return {b};
}

Types BatchNorm(const RuleInput& in) {
  const ArrayType& operand = in.Operand(0);
  const ArrayType features{operand.element,
                           {operand.dims[in.Axis("feature_index", operand.rank())]}};
  in.attributes().Float("epsilon");
  for (size_t i = 1; i < in.count(); ++i) {
    RequireSame(in.Operand(i), in.op.kind == OpKind::kBatchNormGrad && i == 4 ? operand : features);
  }
  if (in.op.kind == OpKind::kBatchNormInference) return {operand};
  return {operand, features, features};
}

}  // namespace assay::ir::rules
