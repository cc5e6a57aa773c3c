// Seeded inputs. They are made from raw bits, so a seed gives the same arrays with any C++ library.
#pragma once

#include <random>
#include <span>
#include <vector>

#include "assay/conformance/reference/scalar.h"

namespace assay::programs {

class Inputs {
 public:
  explicit Inputs(uint64_t seed) : engine_(seed) {}

  // From `least` to `most`, both included.
  int64_t Integer(int64_t least, int64_t most);

  bool Chance(double chance) { return static_cast<double>(engine_()) < chance * 0x1p64; }
  // A position, as likely as its weight. Some weight must be positive.
  size_t Weighted(std::span<const double> weights);
  template <typename T>
  T Pick(std::initializer_list<T> choices) {
    return choices.begin()[Integer(0, std::ssize(choices) - 1)];
  }
  template <typename T>
  T Pick(const std::vector<T>& choices) {
    return choices[Integer(0, std::ssize(choices) - 1)];
  }
  Dims Shuffled(Dims values);

  // Whole numbers in that range, as far as the type goes. Small ones add and multiply exactly in
  // any type and any order. Both parts of a complex number are drawn.
  HostArray Integers(const ArrayType& type, int64_t least, int64_t most);

  // Inexact types only: every bit of the significand is used.
  HostArray Uniform(const ArrayType& type, double least, double most);

  // Any bits that the type allows, NaNs and subnormals included.
  HostArray AnyBits(const ArrayType& type);

  // Values of every magnitude, and most of them from where functions are usually called.
  HostArray Mixed(const ArrayType& type);

 private:
  reference::Wide Unit();

  std::mt19937_64 engine_;
};

// Of a type of up to 16 bits, in the order of their bits.
HostArray EveryValue(ElementType type);

// The values at which backends go wrong, whatever the seed: zeros, infinities, NaN, the ends of the
// type's range and of its subnormals, ties, and where exponentials overflow and saturate.
std::vector<reference::Scalar> SpecialValues(ElementType type);

}  // namespace assay::programs
