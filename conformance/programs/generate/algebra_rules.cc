// Products, transforms, solves and batch norms.
#include <algorithm>
#include <bit>

#include "assay/conformance/programs/generate/rules.h"

namespace assay::programs {
namespace {

using ir::Attribute;
using ir::OpKind;

// Most programs leave the precision out.
void AddPrecision(Draft& draft, ir::Attributes& attributes) {
  if (draft.random().Chance(0.4)) return;
  const Attribute precision =
      Attribute::Enum("precision", draft.random().Pick({"DEFAULT", "HIGH", "HIGHEST", "HIGHEST"}));
  attributes.Set("precision_config", Attribute::List({precision, precision}));
}

ElementType WiderResult(ElementType type) {
  using enum ElementType;
  if (IsFloat(type) && ByteWidth(type) < 4) return kF32;
  if (IsNarrow(type) || type == kI8 || type == kI16 || type == kU8) return kI32;
  return FindElementType(Info(type).kind, 2 * ByteWidth(type)).value_or(type);
}

// The usual orders have the features first or last.
ir::ConvolutionAxes DrawAxes(Draft& draft, int64_t rank) {
  Dims order = ir::Range(rank);
  if (draft.random().Chance(0.5)) std::rotate(order.begin() + 1, order.end() - 1, order.end());
  if (draft.random().Chance(0.5)) order = draft.random().Shuffled(order);
  return {order[0], order[1], {order.begin() + 2, order.end()}};
}

Dims Arranged(const ir::ConvolutionAxes& axes, const Dims& sizes) {
  Dims dims(sizes.size());
  const Dims order = axes.All();
  for (size_t i = 0; i < order.size(); ++i) dims[order[i]] = sizes[i];
  return dims;
}

int64_t DrawGroups(Draft& draft, int64_t size) {
  // A backend may make one dense kernel of all the groups, whose size is their number squared.
  Dims divisors = {size >= 1 && size <= 300 ? size : 1};
  for (int64_t divisor = 2; divisor <= 4; ++divisor) {
    if (size % divisor == 0) divisors.push_back(divisor);
  }
  return draft.random().Pick(divisors);
}

// Matrices whose diagonal dominates, and which are Hermitian.
HostArray DominantMatrices(Draft& draft, const ArrayType& type, bool has_unit_diagonal) {
  Need(type.size() <= 1 << 14);
  const int64_t n = type.dims.back();
  HostArray matrices = draft.random().Integers(type, -1, 1);
  for (int64_t i = 0; i < matrices.size(); ++i) {
    const int64_t row = i / n % n;
    const int64_t column = i % n;
    reference::Scalar value =
        reference::Read(matrices, i) / static_cast<reference::Wide>(std::bit_ceil<uint64_t>(n));
    if (column < row) value = Conj(reference::Read(matrices, i + (column - row) * (n - 1)));
    if (column == row) value = has_unit_diagonal ? 1 : draft.random().Integer(3, 5);
    reference::Write(matrices, i, value);
  }
  return matrices;
}

}  // namespace

Values DotRule(Draft& draft, OpKind op, Value x) {
  Inputs& random = draft.random();
  const int64_t contracted = random.Pick({0, 1, 1, 1, 1, 1, 2, 2, 3});
  const int64_t batched = random.Pick({0, 0, 0, 0, 1, 1, 2, 3});
  Dims order = ir::Range(x.rank());
  std::ranges::reverse(order);
  if (random.Chance(0.7)) order = random.Shuffled(order);
  const auto take = [&](int64_t count) {
    Dims taken(order.begin(), order.begin() + std::min(count, std::ssize(order)));
    order.erase(order.begin(), order.begin() + std::ssize(taken));
    std::ranges::sort(taken);
    return draft.InAnyOrder(taken);
  };
  ir::DotAxes axes;
  axes.lhs_contracting = take(contracted);
  axes.lhs_batch = take(batched);

  const Dims shared = ir::Concat(axes.lhs_batch, axes.lhs_contracting);
  const Dims sizes =
      ir::Concat(ir::Pick(x.dims(), shared), draft.Shape(random.Pick({0, 1, 1, 1, 2})));
  Dims places = ir::Range(std::ssize(sizes));
  if (random.Chance(0.5)) places = random.Shuffled(places);
  Dims dims(sizes.size());
  for (size_t i = 0; i < sizes.size(); ++i) dims[places[i]] = sizes[i];
  const bool is_like_x = random.Chance(0.12);
  if (is_like_x) places = shared;
  const auto contracting = places.begin() + std::ssize(axes.lhs_batch);
  axes.rhs_batch = {places.begin(), contracting};
  axes.rhs_contracting = {contracting, places.begin() + std::ssize(shared)};
  Values operands = {x, is_like_x ? draft.Partner(x) : draft.Operand({x.element(), dims})};
  if (random.Chance(0.5)) {
    std::swap(operands[0], operands[1]);
    axes = {axes.rhs_batch, axes.lhs_batch, axes.rhs_contracting, axes.lhs_contracting};
  }
  ir::Attributes attributes = {{"dot_dimension_numbers", axes.ToAttribute()}};
  AddPrecision(draft, attributes);
  const bool is_wider = random.Chance(ByteWidth(x.element()) <= 2 ? 0.3 : 0.03);
  return draft.builder().Emit(op, operands, attributes,
                              {ArrayType{is_wider ? WiderResult(x.element()) : x.element(), {}}});
}

Values ConvolutionRule(Draft& draft, OpKind op, Value x) {
  Inputs& random = draft.random();
  const ir::ConvolutionLayout layout{DrawAxes(draft, x.rank()), DrawAxes(draft, x.rank()),
                                     DrawAxes(draft, x.rank())};
  const bool is_kernel = random.Chance(0.3);
  const ir::ConvolutionAxes& own = is_kernel ? layout.kernel : layout.input;
  const int64_t outer = x.dims()[own.batch];  // The batch, or the output features.
  const int64_t features = x.dims()[own.feature];
  const Dims spatial = ir::Pick(x.dims(), own.spatial);
  int64_t feature_groups = 1;
  int64_t batch_groups = 1;
  if (draft.Unusual()) {
    if (random.Chance(0.6)) {
      feature_groups = DrawGroups(draft, is_kernel ? outer : features);
    } else {
      batch_groups = DrawGroups(draft, outer);
    }
  }
  const int64_t count = random.Chance(0.3) ? 1 : draft.Size();
  ir::Window window;
  Values operands = {x, x};
  if (is_kernel) {
    Dims base = spatial;
    for (int64_t& size : base) size = std::max<int64_t>(size + random.Pick({-1, 0, 0, 1, 2, 5}), 1);
    window = DrawWindow(draft, op, base, spatial);
    const Dims sizes = ir::Concat({count * batch_groups, features * feature_groups}, base);
    operands[0] = draft.Operand({x.element(), Arranged(layout.input, sizes)});
  } else {
    window = DrawWindow(draft, op, spatial);
    const Dims sizes = ir::Concat(
        {count * feature_groups * batch_groups, features / feature_groups}, window.sizes);
    operands[1] = draft.Operand({x.element(), Arranged(layout.kernel, sizes)});
  }
  ir::Attributes attributes = {{"dimension_numbers", layout.ToAttribute()},
                               {"feature_group_count", Attribute::Integer(feature_groups)},
                               {"batch_group_count", Attribute::Integer(batch_groups)}};
  window.AddTo(attributes, op);
  Dims reversal(spatial.size());
  for (int64_t& is_reversed : reversal) is_reversed = draft.Unusual() ? 1 : 0;
  attributes.Set("window_reversal", Attribute::Integers(reversal, "i1"));
  AddPrecision(draft, attributes);
  return draft.builder().Emit(op, operands, attributes);
}

Values FftRule(Draft& draft, OpKind /*op*/, Value x) {
  Inputs& random = draft.random();
  const Dims dims = x.dims();
  Dims lengths(dims.end() - random.Integer(1, std::min<int64_t>(x.rank(), 3)), dims.end());
  Need(!ir::Contains(lengths, 0));
  if (IsFloat(x.element())) return {Fft(x, "RFFT", lengths)};
  if (random.Chance(0.7)) return {Fft(x, random.Pick({"FFT", "IFFT"}), lengths)};
  // Only the spectrum of a real signal has an inverse, and any real one along one axis is that.
  if (random.Chance(0.5)) {
    x = Convert(Apply(OpKind::kReal, x), x.element());
    lengths = {lengths.back()};
  }
  lengths.back() = std::max<int64_t>(2 * lengths.back() - random.Integer(1, 2), 1);
  return {Fft(x, "IRFFT", lengths)};
}

// Few arrays are positive definite, so it mostly takes just the type from `x`. The factor's other
// triangle may hold anything, so that is masked.
Values CholeskyRule(Draft& draft, OpKind op, Value x) {
  ArrayType type = x.type();
  const int64_t rank = type.rank();
  type.dims[rank - 2] = type.dims[rank - 1];
  const bool is_x = type == x.type() && type.dims.back() <= 1;
  const Value matrices =
      is_x ? x : draft.Holding(DominantMatrices(draft, type, /*has_unit_diagonal=*/false));
  const bool lower = draft.random().Chance(0.5);
  const Value factor = draft.builder().Emit(op, {matrices}, {{"lower", Attribute::Bool(lower)}})[0];
  if (type.dims.back() <= 1) return {factor};
  const Value rows = ir::Iota(draft.builder(), {ElementType::kI32, type.dims}, rank - 2);
  const Value columns = ir::Iota(draft.builder(), {ElementType::kI32, type.dims}, rank - 1);
  const Value zeros = Like(factor, 0);
  return {Select(Compare(rows, lower ? "GE" : "LE", columns), factor, zeros)};
}

Values TriangularSolveRule(Draft& draft, OpKind op, Value x) {
  Inputs& random = draft.random();
  const bool left = random.Chance(0.5);
  const bool unit = random.Chance(0.3);
  ArrayType type = x.type();
  const int64_t rank = type.rank();
  type.dims[rank - 1] = type.dims[rank - 2] = type.dims[rank - (left ? 2 : 1)];
  const char* const transpose = random.Pick({"NO_TRANSPOSE", "TRANSPOSE", "ADJOINT"});
  const ir::Attributes attributes = {{"left_side", Attribute::Bool(left)},
                                     {"lower", Attribute::Bool(random.Chance(0.5))},
                                     {"unit_diagonal", Attribute::Bool(unit)},
                                     {"transpose_a", Attribute::Enum("transpose", transpose)}};
  // The triangle that is not read need not be like the other.
  const Value matrices = !unit && random.Chance(0.5)
                             ? draft.Operand(type, Range{-2, 2, /*is_nonzero=*/true})
                             : draft.Holding(DominantMatrices(draft, type, unit));
  return draft.builder().Emit(op, {matrices, x}, attributes);
}

Values BatchNormRule(Draft& draft, OpKind op, Value x) {
  const int64_t axis = draft.random().Integer(0, x.rank() - 1);
  const ArrayType features{x.element(), {x.dims()[axis]}};
  Values operands = {x, draft.Operand(features, Range{-2, 2}),
                     draft.Operand(features, Range{-2, 2})};
  if (op == OpKind::kBatchNormInference) operands.push_back(draft.Operand(features, Range{-2, 2}));
  if (op != OpKind::kBatchNormTraining) operands.push_back(draft.Operand(features, Range{1, 3}));
  if (op == OpKind::kBatchNormGrad) operands.push_back(draft.Operand(x.type(), Range{-2, 2}));
  return draft.builder().Emit(
      op, operands,
      {{"epsilon", Attribute::Float(draft.random().Pick({0.001, 0.25, 1.0}))},
       {"feature_index", Attribute::Integer(axis)}});
}

}  // namespace assay::programs
