// The oracle's real numbers, which are the same on every processor.
#pragma once

#include <bit>
#include <cmath>
#include <compare>
#include <concepts>
#include <cstdint>

namespace assay::reference {

// A binary float with 64 significant bits and a vast range. So it holds every 64-bit integer
// exactly, and an f64 with 11 bits to spare. Each operation rounds to nearest, as IEEE 754's do.
//
// Most values are doubles, and most operations on them are exact. MPFR does the rest.
class Wide {
 public:
  constexpr Wide() = default;
  constexpr explicit(false) Wide(double value) : near_(value) {}
  Wide(long double) = delete;  // Its precision depends on the processor.
  template <std::integral T>
  constexpr explicit(false) Wide(T value) : near_(static_cast<double>(value)) {
    if constexpr (sizeof(T) == 8) {
      if (near_ >= 0x1p53 || near_ <= -0x1p53)
        *this = OfMagnitude(near_ < 0 ? 0 - static_cast<uint64_t>(value) : value, near_);
    }
  }

  // The nearest.
  explicit operator double() const { return near_; }
  // It truncates, and the result must fit.
  template <std::integral T>
  explicit operator T() const {
    if (is_double()) return static_cast<T>(near_);
    return static_cast<T>(std::signbit(near_) ? 0 - WholeMagnitude() : WholeMagnitude());
  }

  friend Wide operator-(Wide a) {
    a.near_ = -a.near_;
    return a;
  }
  friend Wide operator+(Wide a, Wide b) {
    const double sum = a.near_ + b.near_;
    const bool is_exact = sum - a.near_ == b.near_ && sum - b.near_ == a.near_;
    return a.is_double() && b.is_double() && is_exact ? sum : Add(a, b);
  }
  friend Wide operator-(Wide a, Wide b) { return a + -b; }
  friend Wide operator*(Wide a, Wide b) {
    const double product = a.near_ * b.near_;
    const bool is_exact = std::isnormal(product) || a.near_ == 0 || b.near_ == 0;
    return a.is_short() && b.is_short() && is_exact ? product : Multiply(a, b);
  }
  friend Wide operator/(Wide a, Wide b) { return Divide(a, b); }
  Wide& operator+=(Wide b) { return *this = *this + b; }
  Wide& operator-=(Wide b) { return *this = *this - b; }
  Wide& operator*=(Wide b) { return *this = *this * b; }
  Wide& operator/=(Wide b) { return *this = *this / b; }

  friend std::partial_ordering operator<=>(Wide a, Wide b) {
    const bool is_told = a.near_ != b.near_ || (a.is_double() && b.is_double());
    return is_told ? a.near_ <=> b.near_ : Compare(a, b);
  }
  friend bool operator==(Wide a, Wide b) {
    return a.near_ == b.near_ && a.significand_ == b.significand_ && a.exponent_ == b.exponent_;
  }

  friend bool IsNan(Wide x) { return std::isnan(x.near_); }
  friend bool IsInf(Wide x) { return x.is_double() && std::isinf(x.near_); }
  friend bool IsFinite(Wide x) { return !x.is_double() || std::isfinite(x.near_); }
  friend bool SignBit(Wide x) { return std::signbit(x.near_); }
  friend Wide Abs(Wide x) { return SignBit(x) ? -x : x; }
  friend int Ilogb(Wide x) { return x.is_double() ? std::ilogb(x.near_) : x.exponent_ - 1; }
  friend Wide Ldexp(Wide x, int exponent);
  friend Wide Floor(Wide x);
  friend Wide Trunc(Wide x);
  friend Wide Rint(Wide x);

 private:
  friend class Precise;

  static constexpr Wide OfMagnitude(uint64_t magnitude, double near) {
    Wide value(near);
    const uint64_t significand = magnitude << std::countl_zero(magnitude);
    if (std::countr_zero(significand) >= 11) return value;
    value.significand_ = significand;
    value.exponent_ = static_cast<int32_t>(std::bit_width(magnitude));
    return value;
  }
  static Wide Add(const Wide& a, const Wide& b);
  static Wide Multiply(const Wide& a, const Wide& b);
  static Wide Divide(const Wide& a, const Wide& b);
  static std::partial_ordering Compare(const Wide& a, const Wide& b);

  bool is_double() const { return significand_ == 0; }
  // With at most 26 bits, so that a double holds the product of two such.
  bool is_short() const { return is_double() && (std::bit_cast<uint64_t>(near_) & 0x7ffffff) == 0; }
  uint64_t WholeMagnitude() const {
    return exponent_ <= 0 || exponent_ > 64 ? 0 : significand_ >> (64 - exponent_);
  }

  double near_ = 0;  // The nearest double, which also has the sign.
  // Both are zero if that is the value. Otherwise its size is significand_ * 2^(exponent_ - 64).
  uint64_t significand_ = 0;
  int32_t exponent_ = 0;
};

// Each is the C function of that name.
inline Wide CopySign(Wide size, Wide sign) { return SignBit(size) == SignBit(sign) ? size : -size; }
Wide Ldexp(Wide x, int exponent);
Wide Floor(Wide x);
Wide Trunc(Wide x);
Wide Rint(Wide x);
Wide Fmod(Wide x, Wide y);
Wide Sqrt(Wide x);
Wide Exp(Wide x);
Wide Log(Wide x);
Wide Pow(Wide x, Wide y);
Wide Sin(Wide x);
Wide Cos(Wide x);

Wide Pi();

}  // namespace assay::reference
