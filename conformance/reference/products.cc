// dot_general and convolution, each straight from its definition.
#include <algorithm>
#include <cmath>

#include "assay/conformance/reference/ops.h"

namespace assay::reference {
namespace {

using ir::OpKind;

// The sums of products that make up a result. Inexact ones stay wide; integers wrap in the result's
// type.
class ProductSums {
 public:
  ProductSums(const Invocation& call, Tensor& result)
      : call_(call), result_(result), lhs_(Factors(call.in(0))), rhs_(Factors(call.in(1))) {
    const ElementType from = call.in(0).element();
    const bool are_alike = Info(from).kind == Info(result.element()).kind ||
                           (IsInteger(from) && IsInteger(result.element()));
    call.OpenIf(!are_alike || call.in(1).element() != from,
                "a product's types are of different kinds");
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
      sum_ += a.value.real() * b.value.real();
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
    if (IsInteger(type) && !IsInexact(call_.in(0).element())) {
      call_.OpenIf(terms_.mass > GreatestInteger(type) || sum_.real() < LeastInteger(type),
                   "a sum of products may overflow");
      const Element bits{static_cast<Wide>(bits_)};
      result_.Set(offset, Invocation{call_.op, nullptr}.Converted(bits, ElementType::kU64, type));
    } else if (IsInexact(type) && call_.is_tracked()) {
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

  bool IsHighestPrecision() const {
    const ir::Attribute* const config = call_.op.attributes.Find("precision_config");
    return config != nullptr && !config->items.empty() &&
           std::ranges::all_of(config->items,
                               [](const auto& each) { return each.text == "HIGHEST"; });
  }

  // Below the highest precision, a backend may cut each factor to bf16.
  std::vector<Factor> Factors(const Tensor& operand) const {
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
          terms.mass * terms.mass > LargestFinite(operand.element()))
        LeftOpen("a product with another factor may overflow");
      if (may_be_cut && (terms.radius > 0 || terms.mass > 256 * terms.grain))
        terms.radius += terms.mass / 128;
    }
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

void Dot(const Invocation& call, Tensor& result) {
  const Dims& lhs = call.in(0).dims();
  const Dims& rhs = call.in(1).dims();
  const ir::DotAxes axes = ir::DotAxes::Of(call.op);
  const Dims lhs_batches = OffsetsAlong(lhs, axes.lhs_batch);
  const Dims rhs_batches = OffsetsAlong(rhs, axes.rhs_batch);
  const Dims lhs_terms = OffsetsAlong(lhs, axes.lhs_contracting);
  const Dims rhs_terms = OffsetsAlong(rhs, axes.rhs_contracting);
  const Dims rows = OffsetsAlong(
      lhs, ir::OtherAxes(std::ssize(lhs), ir::Concat(axes.lhs_batch, axes.lhs_contracting)));
  const Dims columns = OffsetsAlong(
      rhs, ir::OtherAxes(std::ssize(rhs), ir::Concat(axes.rhs_batch, axes.rhs_contracting)));
  call.Spend(result.size() * std::ssize(lhs_terms) / kTermsInAUnitOfWork);
  ProductSums sums(call, result);
  int64_t next = 0;
  for (size_t batch = 0; batch < lhs_batches.size(); ++batch) {
    for (const int64_t row : rows) {
      for (const int64_t column : columns) {
        for (size_t k = 0; k < lhs_terms.size(); ++k)
          sums.Add(lhs_batches[batch] + row + lhs_terms[k],
                   rhs_batches[batch] + column + rhs_terms[k]);
        sums.Store(next++);
      }
    }
  }
}

// Reversing the input's window is reversing the kernel.
Dims KernelTaps(const Invocation& call, const ir::ConvolutionAxes& axes) {
  const Dims sizes = ir::Pick(call.in(1).dims(), axes.spatial);
  const Dims strides = ir::Pick(RowMajorStrides(call.in(1).dims()), axes.spatial);
  const Dims reversal = call.op.attributes.Integers("window_reversal", Dims());
  Dims taps;
  ForEachIndex(sizes, [&](const Dims& tap) {
    int64_t& offset = taps.emplace_back(0);
    for (size_t axis = 0; axis < tap.size(); ++axis) {
      const bool is_reversed = !reversal.empty() && reversal[axis] != 0;
      offset += (is_reversed ? sizes[axis] - 1 - tap[axis] : tap[axis]) * strides[axis];
    }
  });
  return taps;
}

void Convolution(const Invocation& call, Tensor& result) {
  const Dims& input = call.in(0).dims();
  const Dims& kernel = call.in(1).dims();
  const ir::Attributes& attributes = call.op.attributes;
  const auto layout = ir::ConvolutionLayout::Of(attributes.Fields("dimension_numbers"));
  ir::Window window = ir::Window::OfConvolution(call.op, ir::Pick(kernel, layout.kernel.spatial));
  if (call.op.kind == OpKind::kDynamicConv) {
    for (int64_t axis = 0; axis < std::ssize(window.low); ++axis)
      window.low[axis] = static_cast<int64_t>(Read(call.in(2), 2 * axis).real());
  }
  RequireSomethingLeft(call, window, ir::Pick(input, layout.input.spatial));
  const int64_t batches = result.dims()[layout.output.batch];
  const int64_t outputs = result.dims()[layout.output.feature];
  const int64_t features = kernel[layout.kernel.feature];
  const int64_t batch_groups = attributes.Integer("batch_group_count");
  const int64_t feature_groups = attributes.Integer("feature_group_count");
  const Dims input_strides = RowMajorStrides(input);
  const Dims kernel_strides = RowMajorStrides(kernel);
  const Dims result_strides = RowMajorStrides(result.dims());
  const Dims kernel_taps = KernelTaps(call, layout.kernel);
  const Dims places = OffsetsAlong(result.dims(), layout.output.spatial);
  call.Spend(result.size() * std::ssize(kernel_taps) * features / kTermsInAUnitOfWork);
  call.Spend(std::ssize(places) * std::ssize(kernel_taps));

  ProductSums sums(call, result);
  auto place = places.begin();
  ForEachIndex(ir::Pick(result.dims(), layout.output.spatial), [&](const Dims& position) {
    const Dims taps = WindowOffsets(window, position, ir::Pick(input, layout.input.spatial),
                                    ir::Pick(input_strides, layout.input.spatial));
    ForEachIndex({batches, outputs}, [&](const Dims& pair) {
      const int64_t output = pair[1];
      const int64_t batch = output / (outputs / batch_groups) * batches + pair[0];
      const int64_t first_feature = output / (outputs / feature_groups) * features;
      for (int64_t feature = 0; feature < features; ++feature) {
        const int64_t left = batch * input_strides[layout.input.batch] +
                             (first_feature + feature) * input_strides[layout.input.feature];
        const int64_t right = output * kernel_strides[layout.kernel.batch] +
                              feature * kernel_strides[layout.kernel.feature];
        for (size_t k = 0; k < taps.size(); ++k)
          sums.Add(taps[k] == kOnPadding ? kOnPadding : left + taps[k], right + kernel_taps[k]);
      }
      sums.Store(*place + pair[0] * result_strides[layout.output.batch] +
                 output * result_strides[layout.output.feature]);
    });
    ++place;
  });
}

}  // namespace

bool EvaluateProduct(Invocation& call) {
  if (call.op.kind == OpKind::kDotGeneral) {
    Dot(call, call.results[0]);
  } else if (call.op.kind == OpKind::kConvolution || call.op.kind == OpKind::kDynamicConv) {
    Convolution(call, call.results[0]);
  } else {
    return false;
  }
  return true;
}

}  // namespace assay::reference
