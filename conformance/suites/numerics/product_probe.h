// A product of two matrices whose result shows how many bits a backend keeps of its operands and of
// its sums, and whether it rounds or truncates them.
#pragma once

#include <string>

#include "assay/conformance/suites/numerics/terms.h"

namespace assay::suite {

class ProductProbe {
 public:
  static constexpr int64_t kTerms = 2;  // In one sum, that are not zero.

  // Both are float types, with room for 2^7 in the first and for 2^15 in the second.
  ProductProbe(ElementType operand, ElementType result) : operand_(operand), result_(result) {}

  // They are large enough for a backend to use its matrix units.
  Arrays Operands() const;

  // "operands keep 8 bits, rounded; sums keep 24 bits, truncated"
  std::string Describe(const HostArray& product) const;

 private:
  ElementType operand_;
  ElementType result_;
};

}  // namespace assay::suite
