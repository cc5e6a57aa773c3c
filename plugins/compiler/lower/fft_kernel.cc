// A mixed-radix Stockham FFT, with one launch for each radix.
//
// After the passes whose radices multiply to `size`, a row holds length / size transforms of that
// size, of the subsequences that start at 0, 1, ... and step by length / size. A pass of radix r
// joins r of them, and each work item sums the r terms of one output.
#include <cmath>
#include <numbers>

#include "assay/core/base/elements.h"
#include "assay/plugins/compiler/lower/kernels.h"

namespace assay::compiler {

// Quarter turns are taken out first, so that those are exact.
HostArray RootsOfUnity(ElementType type, int64_t length) {
  HostArray roots({type, {length}});
  for (int64_t k = 0; k < length; ++k) {
    const long double angle = std::numbers::pi_v<long double> / 2 *
                              static_cast<long double>(4 * k % length) /
                              static_cast<long double>(length);
    std::complex<double> root(static_cast<double>(std::cos(angle)),
                              -static_cast<double>(std::sin(angle)));
    for (int64_t quarter = 4 * k / length; quarter > 0; --quarter)
      root = {root.imag(), -root.real()};
    SetPartBits(roots, 2 * k, EncodeFloat(PartType(type), root.real()));
    SetPartBits(roots, 2 * k + 1, EncodeFloat(PartType(type), root.imag()));
  }
  return roots;
}

Dims FftRadices(int64_t length) {
  Dims radices;
  for (; length > 1 && length % 4 == 0; length /= 4) radices.push_back(4);
  for (int64_t factor = 2; factor * factor <= length; ++factor) {
    for (; length % factor == 0; length /= factor) radices.push_back(factor);
  }
  if (length > 1) radices.push_back(length);
  return radices;
}

// The simplifier has left a forward transform of each row of a matrix, of length 2 or more.
void KernelWriter::WriteFft(const ir::Op& op) {
  const ArrayType type = function_.ArrayOf(op.results[0]);
  if (target_.Offers(DescribeTransform(type))) return WriteCall(op, DescribeTransform(type));
  const int64_t length = type.dims[1];
  const Slot roots = AddConstant(RootsOfUnity(type.element, length), plan_.slot_count++, *steps_);

  std::optional<Slot> source;
  int64_t part = 1;
  for (const int64_t radix : FftRadices(length)) {
    const int64_t size = part * radix;
    const int64_t count = length / size;
    const Slot destination = size == length ? AllocateValue(op.results[0]) : AllocateScratch(type);
    Run({type.dims[0], count, radix, part}, [&](Emitter& emitter, const Index& index) {
      KernelBuilder& builder = emitter.builder();
      const Regs place = emitter.Coordinates(index);
      const Reg frequency = place[2] * part + place[3];
      const auto input = [&](Reg term) {
        const Index at =
            Index::At(type.dims, {place[0], (place[1] + term * count) * part + place[3]});
        return source ? Load(emitter.Buffer(*source), type.element, emitter.Position(at))
                      : emitter.Get(op.operands[0], at);
      };
      const ElementVariable sum(input(builder.Index(0)));
      builder.For(radix - 1, [&](Reg i) {
        const Element x = input(i + 1);
        const Element w =
            Load(emitter.Buffer(roots), type.element, Modulo((i + 1) * frequency, size) * count);
        const Element so_far = sum.Read();
        sum.Write({type.element, so_far.real + (x.real * w.real - x.imag * w.imag),
                   so_far.imag + (x.real * w.imag + x.imag * w.real)});
      });
      Store(emitter.Buffer(destination), emitter.Position(index), sum.Read());
    });
    source = destination;
    part = size;
  }
}

}  // namespace assay::compiler
