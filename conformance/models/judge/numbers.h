// Large arrays as doubles, many at a time. The oracle's own types are far slower.
#pragma once

#include <algorithm>
#include <bit>
#include <span>

#include "assay/core/base/array.h"

namespace assay::models {

// A complex array has two numbers for each element. An integer that a double cannot hold is NaN.
class Numbers {
 public:
  explicit Numbers(const HostArray& array)
      : data_(array.bytes().data()),
        type_(PartType(array.element())),
        size_(array.size() * PartCount(array.element())) {}

  int64_t size() const { return size_; }

  void Load(int64_t start, int64_t step, std::span<double> into) const;
  // A negative offset gives `padding`.
  void Gather(int64_t start, std::span<const int64_t> offsets, std::span<double> into,
              double padding = 0) const;
  double At(int64_t index) const;

  // The median size of those that are finite and not zero, from a sample. It is 1 if there are
  // none.
  double Typical() const;

 private:
  const std::byte* data_;
  ElementType type_;
  int64_t size_;
};

// How many numbers are worked on at once.
inline constexpr int64_t kBlock = 1024;

// A float type, or the parts of a complex one.
struct Format {
  explicit Format(ElementType type);

  // The gap between neighbouring floats at this magnitude.
  double Ulp(double value) const {
    const auto power = std::bit_cast<double>(std::bit_cast<uint64_t>(value) & 0x7ffULL << 52);
    return std::max(power, least_normal) * epsilon;
  }

  double epsilon;
  double least_normal;
  double largest;
};

// From the best to the worst.
enum class Finiteness { kFinite, kHasInfinity, kHasNan };
Finiteness FinitenessOf(const HostArray& array);

// Whether it has only whole numbers, so small that its type holds their neighbours too.
bool IsWhole(const HostArray& array);

// Bits that look random, and depend on nothing else.
inline uint64_t Scrambled(uint64_t bits) {
  bits = (bits ^ bits >> 31) * 0x9e3779b97f4a7c15;
  return (bits ^ bits >> 29) * 0xd6e8feb86659fd93;
}

// Calls `visit` with each number below `count` or, if there are more than `most`, with about that
// many: both ends, and others spread between. Says whether it was all.
template <typename Visit>
bool VisitSample(int64_t count, int64_t most, const Visit& visit) {
  const int64_t end = count <= most ? count : most / 8 + 1;
  for (int64_t i = 0; i < end; ++i) visit(i);
  if (count <= most) return true;
  const int64_t stretch = count / most + 1;
  for (int64_t i = end; i + stretch <= count - end; i += stretch)
    visit(i + static_cast<int64_t>((Scrambled(i) >> 32) % stretch));
  for (int64_t i = std::max(end, count - end); i < count; ++i) visit(i);
  return false;
}

}  // namespace assay::models
