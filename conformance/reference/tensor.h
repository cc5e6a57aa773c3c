// The oracle's values: arrays and elements that also say how far a sound backend's may differ.
#pragma once

#include <vector>

#include "assay/conformance/reference/scalar.h"

namespace assay::reference {

// What is left open about an element of an inexact type.
struct Doubt {
  // The most by which a backend's value may differ. If it is infinite, the value may be anything.
  double radius = 0;
  // For a value that came from sums and products: the sum of its terms' magnitudes, and a power of
  // two that divides them all. A compiler may regroup those terms, and these say whether that
  // rounds. A mass of zero means that the value is its own only term.
  double mass = 0;
  double grain = 0;
  // It is a zero or a NaN whose sign is not fixed. Such a NaN may also be lost by a rewrite that
  // knows the value's range, as `abs(x) >= 0` is.
  bool sign_is_open = false;

  bool operator==(const Doubt&) const = default;
};

struct Element {
  Scalar value;
  Doubt doubt;
};
using Elements = std::vector<Element>;

class Tensor : public HostArray {
 public:
  Tensor() = default;
  explicit Tensor(HostArray array) : HostArray(std::move(array)) {}
  explicit Tensor(ArrayType type) : HostArray(std::move(type)) {}

  bool has_doubts() const { return !doubts_.empty(); }
  Doubt DoubtAt(int64_t index) const { return has_doubts() ? doubts_[index] : Doubt(); }
  void SetDoubt(int64_t index, const Doubt& doubt);

  Element Get(int64_t index) const { return {Read(*this, index), DoubtAt(index)}; }
  // Rounds, as Write does.
  void Set(int64_t index, const Element& element);
  // From a tensor of the same element type. Every bit is kept.
  void Copy(int64_t index, const Tensor& from, int64_t source);

  // Likewise for `count` elements, evenly spaced on each side.
  struct Line {
    int64_t start = 0;
    int64_t step = 1;
  };
  void CopyLine(Line place, const Tensor& from, Line source, int64_t count);

 private:
  std::vector<Doubt> doubts_;  // Empty until an element has one.
};

}  // namespace assay::reference
