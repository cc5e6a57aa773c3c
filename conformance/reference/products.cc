// dot_general and convolution, each straight from its definition.
#include <algorithm>
#include <cmath>

#include "assay/conformance/reference/ops.h"
#include "assay/conformance/reference/product_layout.h"
#include "assay/core/ir/precision_attributes.h"

namespace assay::reference {
namespace {

using ir::OpKind;

// The sums of products that make up a result. Inexact ones stay wide; integers wrap in the result's
// type.
class ProductSums {
 public:
  ProductSums(const Invocation& call, Tensor& result)
      : call_(call), result_(result), lhs_(Factors(0)), rhs_(Factors(1)) {
    const ElementType from = call.in(0).element();
    const bool are_alike = Info(from).kind == Info(result.element()).kind ||
                           (IsInteger(from) && IsInteger(result.element()));
    call.OpenIf(!are_alike || call.in(1).element() != from,
                "a product's types are of different kinds");
    call.OpenIf(call.op.attributes.Has("algorithm") || is_scaled(),
                "a product has an algorithm or block scales");
  }

  // The left factor is zero if it is kOnPadding.
  void Add(int64_t left, int64_t right) {
    static const Factor kZero{.terms = {.grain = HUGE_VAL}};
    const Factor& a = left == kOnPadding ? kZero : lhs_[left];
    const Factor& b = rhs_[right];
    if (IsComplex(result_.element())) {
      sum_ += a.value * b.value;
    } else {
      // A complex product would turn 0 * inf in the unused part into NaN.
      sum_ = sum_.real() + a.value.real() * b.value.real();
    }
    bits_ += a.bits * b.bits;
    terms_.radius +=
        a.terms.radius * (b.terms.mass + b.terms.radius) + b.terms.radius * a.terms.mass;
    terms_.mass += a.terms.mass * b.terms.mass;
    terms_.grain = std::min(terms_.grain, a.terms.grain * b.terms.grain);
    ++count_;
  }

  // Stores the sum so far, and starts the next.
  void Store(int64_t offset) {
    const ElementType type = result_.element();
    if (IsInteger(type) && !IsInexact(call_.in(0).element()) && !is_scaled()) {
      call_.OpenIf(terms_.mass > GreatestInteger(type) || sum_.real() < LeastInteger(type),
                   "a sum of products may overflow");
      const Element bits{static_cast<Wide>(bits_)};
      result_.Set(offset, Invocation{call_.op, nullptr}.Converted(bits, ElementType::kU64, type));
    } else if (IsInexact(type) && call_.is_tracked()) {
      // Matrix units keep as few as 14 bits of a sum of products of 8-bit floats.
      call_.OpenIf(IsNarrow(call_.in(0).element()) && terms_.mass > 0x1p13 * terms_.grain,
                   "a sum of narrow products may be cut short");
      result_.Set(offset, Summed(type, sum_, terms_, count_ + 2));
    } else {
      Write(result_, offset, sum_);
    }
    sum_ = 0;
    bits_ = 0;
    terms_ = {.grain = HUGE_VAL};
    count_ = 0;
  }

 private:
  struct Factor {
    Scalar value;
    uint64_t bits = 0;  // Of an integer, extended.
    Doubt terms;        // Only if it is tracked.
  };

  bool is_scaled() const { return call_.op.attributes.Has("block_scaling_config"); }

  void ApplyBlockScales(size_t side, std::vector<Factor>& factors) const {
    const std::optional<ir::BlockScaling> scaling = ir::BlockScaling::Of(call_.op, side);
    if (!scaling) return;
    const Dims& dims = call_.in(side).dims();
    const auto of_block = [&](int64_t operand, Dims index) {
      const Tensor& blocks = call_.in(operand);
      for (size_t axis = 0; axis < dims.size(); ++axis)
        index[axis] /= dims[axis] / blocks.dims()[axis];
      return Read(blocks, Offset(index, blocks.dims())).real();
    };
    ForEachIndex(dims, [&](const Dims& index) {
      Scalar& value = factors[Offset(index, dims)].value;
      const Wide zero = scaling->zero_points ? of_block(*scaling->zero_points, index) : 0;
      value = (value.real() - zero) * of_block(scaling->scales, index);
    });
  }

  bool IsHighestPrecision() const {
    const ir::Attribute* const config = call_.op.attributes.Find("precision_config");
    return config != nullptr && !config->items.empty() &&
           std::ranges::all_of(config->items,
                               [](const auto& each) { return each.text == "HIGHEST"; });
  }

  // Below the highest precision, a backend may cut each factor to bf16.
  std::vector<Factor> Factors(size_t side) const {
    const Tensor& operand = call_.in(side);
    const bool may_be_cut = IsInexact(operand.element()) && !IsHighestPrecision();
    std::vector<Factor> factors(operand.size());
    for (int64_t i = 0; i < std::ssize(factors); ++i) {
      const Element element = operand.Get(i);
      Factor& factor = factors[i] = {element.value};
      if (const Wide value = element.value.real(); !IsInexact(operand.element()))
        factor.bits = value < 0 ? static_cast<int64_t>(value) : static_cast<uint64_t>(value);
      if (!call_.is_tracked()) continue;
      Doubt& terms = factor.terms = TermsOf(element);
      // Even if it meets a zero, since the factors of two products may be multiplied first.
      if (IsInexact(operand.element()) &&
          terms.mass * terms.mass >
              LargestFinite(IsNarrow(operand.element()) ? result_.element() : operand.element()))
        LeftOpen("a product with another factor may overflow");
      if (may_be_cut && (terms.radius > 0 || terms.mass > 256 * terms.grain))
        terms.radius += terms.mass / 128;
    }
    ApplyBlockScales(side, factors);
    return factors;
  }

  const Invocation& call_;
  Tensor& result_;
  std::vector<Factor> lhs_;
  std::vector<Factor> rhs_;
  Scalar sum_;
  uint64_t bits_ = 0;
  Doubt terms_{.grain = HUGE_VAL};
  int64_t count_ = 0;
};

// A term of a sum is a fraction of the work of other ops on an element.
constexpr int64_t kTermsInAUnitOfWork = 8;

void SumProducts(const Invocation& call, Tensor& result) {
  const std::vector<const HostArray*> operands(call.operands.begin(), call.operands.end());
  ProductLayout layout(call.op, operands, result.dims());
  RequireSomethingLeft(call, layout.window(), layout.window_base());
  call.Spend(result.size() * layout.terms() / kTermsInAUnitOfWork);
  if (call.op.kind != OpKind::kDotGeneral)
    call.Spend(Product(layout.positions()) * Product(layout.window().sizes));
  ProductSums sums(call, result);
  const Dims& right = layout.right_terms();
  for (int64_t row = 0; row < layout.rows(); ++row) {
    for (int64_t group = 0; group < layout.groups(); ++group) {
      const Dims& left = layout.LeftTerms(group, row);
      for (int64_t column = 0; column < layout.columns(); ++column) {
        const int64_t start = layout.RightStart(group, column);
        for (size_t k = 0; k < left.size(); ++k) sums.Add(left[k], start + right[k]);
        sums.Store(layout.Place(group, row, column));
      }
    }
  }
}

}  // namespace

bool EvaluateProduct(Invocation& call) {
  const OpKind kind = call.op.kind;
  if (kind != OpKind::kDotGeneral && kind != OpKind::kConvolution && kind != OpKind::kDynamicConv)
    return false;
  SumProducts(call, call.results[0]);
  return true;
}

}  // namespace assay::reference
