#include "assay/core/ir/chlo/arithmetic.h"

#include <cmath>
#include <numbers>

#include "assay/core/base/elements.h"

namespace assay::ir {
namespace {

using Coefficients = std::vector<long double>;

// Of the Chebyshev series of `f` on [-1, 1], up to the last term that matters.
Coefficients ChebyshevSeries(const Exact& f, int fraction_bits) {
  constexpr int kNodes = 64;
  Coefficients series(kNodes);
  for (int node = 0; node < kNodes; ++node) {
    const long double angle = std::numbers::pi_v<long double> * (node + 0.5L) / kNodes;
    const long double value = f(std::cos(angle));
    for (int k = 0; k < kNodes; ++k)
      series[k] += value * std::cos(k * angle) * (k == 0 ? 1 : 2) / kNodes;
  }
  const long double negligible = std::ldexp(std::abs(series[0]), -fraction_bits - 4);
  while (series.size() > 2 && std::abs(series.back()) < negligible) series.pop_back();
  return series;
}

// Clenshaw's recurrence.
Value SumSeries(Value t, const Exact& f) {
  const Coefficients series = ChebyshevSeries(f, Info(t.element()).fraction_bits);
  const Value twice = t + t;
  Value next = Like(t, static_cast<double>(series.back()));
  Value after = Like(t, 0);
  for (size_t k = series.size() - 2; k > 0; --k)
    after = std::exchange(next, twice * next - after + static_cast<double>(series[k]));
  return t * next - after + static_cast<double>(series[0]);
}

}  // namespace

Value Odd(Value x, Value at_size) {
  return Select(Is(x, "EQ", 0), x, Select(Is(x, "LT", 0), -at_size, at_size));
}

Value BitsLike(Value shape_and_type, uint64_t bits) {
  HostArray scalar({shape_and_type.element(), {}});
  SetPartBits(scalar, 0, bits);
  return shape_and_type.builder->Emit(
      OpKind::kConstant, {},
      {{"value", Attribute::Splat(shape_and_type.type(), std::move(scalar))}})[0];
}

Value Fit(Value x, const Exact& f, double low, double high) {
  // The series is made for the map as it is once rounded to the type.
  const auto rounded = [&](double value) {
    return DecodeFloat(x.element(), EncodeFloat(x.element(), value));
  };
  const double centre = rounded((low + high) / 2);
  const double scale = rounded(2 / (high - low));
  return SumSeries(scale * (x - centre), [&](long double t) { return f(t / scale + centre); });
}

Value FitAround(Value x, double middle, const Exact& f, double low, double high) {
  const auto mapped = [&](double end) {
    return std::isinf(end) ? 1 : (end - middle) / (end + middle);
  };
  return Fit((x - middle) / (x + middle),
             [&](long double u) { return f(middle * (1 + u) / (1 - u)); }, mapped(low),
             mapped(high));
}

}  // namespace assay::ir
