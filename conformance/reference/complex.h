// The oracle's complex numbers.
#pragma once

#include <type_traits>

#include "assay/conformance/reference/wide.h"

namespace assay::reference {

// An element of any type. The imaginary part of one that is not complex is zero. Its arithmetic is
// the textbook's, which the range of a Wide makes safe for finite operands.
class Scalar {
 public:
  constexpr Scalar() = default;
  constexpr explicit(false) Scalar(Wide real, Wide imag = {}) : real_(real), imag_(imag) {}
  template <typename T>
    requires std::is_arithmetic_v<T>
  constexpr explicit(false) Scalar(T real) : real_(real) {}

  Wide real() const { return real_; }
  Wide imag() const { return imag_; }

  friend Scalar operator-(Scalar a) { return {-a.real_, -a.imag_}; }
  friend Scalar operator+(Scalar a, Scalar b) { return {a.real_ + b.real_, a.imag_ + b.imag_}; }
  friend Scalar operator-(Scalar a, Scalar b) { return {a.real_ - b.real_, a.imag_ - b.imag_}; }
  friend Scalar operator*(Scalar a, Scalar b) {
    return {a.real_ * b.real_ - a.imag_ * b.imag_, a.real_ * b.imag_ + a.imag_ * b.real_};
  }
  friend Scalar operator*(Wide a, Scalar b) { return {a * b.real_, a * b.imag_}; }
  friend Scalar operator/(Scalar a, Wide b) { return {a.real_ / b, a.imag_ / b}; }
  friend Scalar operator/(Scalar a, Scalar b) {
    return b.imag_ == 0 ? a / b.real_ : a * Conj(b) / Norm(b);
  }
  Scalar& operator+=(Scalar b) { return *this = *this + b; }
  Scalar& operator-=(Scalar b) { return *this = *this - b; }
  friend bool operator==(const Scalar&, const Scalar&) = default;

  friend Scalar Conj(Scalar z) { return {z.real_, -z.imag_}; }
  friend Wide Norm(Scalar z) { return z.real_ * z.real_ + z.imag_ * z.imag_; }
  friend Wide Abs(Scalar z) {
    if (z.imag_ == 0 || IsInf(z.real_)) return Abs(z.real_);
    return IsInf(z.imag_) ? Abs(z.imag_) : Sqrt(Norm(z));
  }
  friend bool IsFinite(Scalar z) { return IsFinite(z.real_) && IsFinite(z.imag_); }

 private:
  Wide real_;
  Wide imag_;
};

inline Scalar Polar(Wide size, Wide angle) { return {size * Cos(angle), size * Sin(angle)}; }

}  // namespace assay::reference
