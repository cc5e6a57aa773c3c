#include <bit>
#include <cmath>
#include <numbers>

#include "assay/core/base/elements.h"
#include "assay/plugins/compiler/lower/kernels.h"
#include "assay/plugins/compiler/passes/expansions.h"

namespace assay::compiler {
namespace {

using ir::OpKind;

// A pass of radix r costs r operations for each element, so larger primes take another way.
constexpr int64_t kLargestRadix = 64;

Value DivideBy(Value z, int64_t divisor) {
  const Value real = Apply(OpKind::kReal, z);
  const Value scale = Like(real, static_cast<double>(divisor));
  return Apply(OpKind::kComplex, {real / scale, Apply(OpKind::kImag, z) / scale});
}

// exp(-pi i k^2 / length) for each k.
HostArray Chirp(ElementType type, int64_t length) {
  HostArray chirp({type, {1, length}});
  int64_t square = 0;  // Modulo twice the length.
  for (int64_t k = 0; k < length; square = (square + 2 * k++ + 1) % (2 * length)) {
    const long double angle = -std::numbers::pi_v<long double> * static_cast<long double>(square) /
                              static_cast<long double>(length);
    SetPartBits(chirp, 2 * k, EncodeFloat(PartType(type), static_cast<double>(std::cos(angle))));
    SetPartBits(chirp, 2 * k + 1,
                EncodeFloat(PartType(type), static_cast<double>(std::sin(angle))));
  }
  return chirp;
}

// Bluestein's method: the transform is a convolution with a chirp, done at a power of two.
Value TransformByConvolution(Value rows) {
  const Dims dims = rows.dims();
  const int64_t length = dims[1];
  const auto padded = static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(2 * length - 1)));
  const Value zero = ir::Splat(*rows.builder, {rows.element(), {}}, 0);
  const auto extend = [&](Value x, int64_t to) {
    return Pad(x, zero, {0, 0}, {0, to - x.dims()[1]}, {0, 0});
  };
  const auto forward = [&](Value x) { return Fft(x, "FFT", {padded}); };

  const Value chirp = ir::Constant(*rows.builder, Chirp(rows.element(), length));
  const Value mirror = Reverse(SliceAxis(chirp, 1, 1, length), {1});
  const Value filter =
      forward(Conjugate(ir::Concatenate({extend(chirp, padded - length + 1), mirror}, 1)));
  const Value spectrum = forward(extend(rows * Broadcast(chirp, dims, {0, 1}), padded)) *
                         Broadcast(filter, {dims[0], padded}, {0, 1});
  const Value convolution = DivideBy(Conjugate(forward(Conjugate(spectrum))), padded);
  return SliceAxis(convolution, 1, 0, length) * Broadcast(chirp, dims, {0, 1});
}

Value Transform(Value z, int64_t axis, bool inverse, const Target& target) {
  const int64_t length = z.dims()[axis];
  if (length == 1) return z;
  if (inverse)
    return DivideBy(Conjugate(Transform(Conjugate(z), axis, /*inverse=*/false, target)), length);
  Dims swap = ir::Range(z.rank());
  std::swap(swap[axis], swap.back());
  const Value moved = Transpose(z, swap);
  const Value rows = Reshape(moved, {z.type().size() / length, length});
  const bool direct =
      FftRadices(length).back() <= kLargestRadix || target.Offers(DescribeTransform(rows.type()));
  const Value spectra = direct ? Fft(rows, "FFT", {length}) : TransformByConvolution(rows);
  return Transpose(Reshape(spectra, moved.dims()), swap);
}

}  // namespace

Value ExpandFft(Value x, std::string_view type, const Dims& lengths, const ArrayType& result,
                const Target& target) {
  if (result.size() == 0) return ir::Splat(*x.builder, result, 0);
  const bool inverse = type.starts_with('I');
  const int64_t last = x.rank() - 1;
  const int64_t length = lengths.back();
  Value z = Convert(x, ComplexType(PartType(x.element())));
  if (type != "IRFFT") z = Transform(z, last, inverse, target);
  if (type == "RFFT") z = SliceAxis(z, last, 0, length / 2 + 1);
  for (int64_t axis = x.rank() - std::ssize(lengths); axis < last; ++axis)
    z = Transform(z, axis, inverse, target);
  if (type != "IRFFT") return z;
  const Value missing = Conjugate(Reverse(SliceAxis(z, last, 1, length - length / 2), {last}));
  return Apply(OpKind::kReal,
               Transform(ir::Concatenate({z, missing}, last), last, inverse, target));
}

}  // namespace assay::compiler
