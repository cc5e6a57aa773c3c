// The arrays of a function that is being traced. docs/tracing.md is the guide.
#pragma once

#include <concepts>
#include <memory>
#include <type_traits>
#include <variant>

#include "assay/core/base/array.h"

namespace assay {

class Tensor;

namespace internal {
struct Node;
struct Access;
}  // namespace internal

// What an elementwise op takes: a tensor, or a number, which gets the other operand's element type.
class Operand {
 public:
  explicit(false) Operand(const Tensor& tensor);
  template <typename Number>
    requires std::is_arithmetic_v<Number>
  explicit(false) Operand(Number number)
      : handle_(std::in_place_type<std::conditional_t<
                    std::floating_point<Number>, double,
                    std::conditional_t<std::is_signed_v<Number>, int64_t, uint64_t>>>,
                number) {}

 private:
  friend struct internal::Access;

  std::variant<std::shared_ptr<const internal::Node>, double, int64_t, uint64_t> handle_;
};

// An array that has a type and no contents: ops on it are recorded, not run. It is good only in the
// function, or the loop body, that made it or was given it.
//
// Operands broadcast as NumPy's do, but their element types must agree. Integer division rounds
// toward zero, and a remainder has the sign of the dividend, as in C++.
class Tensor {
 public:
  const ArrayType& type() const;
  ElementType element() const { return type().element; }
  const Dims& dims() const { return type().dims; }
  int64_t rank() const { return type().rank(); }
  // A negative axis counts from the end, here and in every op.
  int64_t dim(int64_t axis) const;

  friend Tensor operator+(const Operand& a, const Operand& b);
  friend Tensor operator-(const Operand& a, const Operand& b);
  friend Tensor operator*(const Operand& a, const Operand& b);
  friend Tensor operator/(const Operand& a, const Operand& b);
  friend Tensor operator%(const Operand& a, const Operand& b);
  friend Tensor operator&(const Operand& a, const Operand& b);
  friend Tensor operator|(const Operand& a, const Operand& b);
  friend Tensor operator^(const Operand& a, const Operand& b);
  friend Tensor operator<<(const Tensor& a, const Operand& b);
  friend Tensor operator>>(const Tensor& a, const Operand& b);
  friend Tensor operator==(const Operand& a, const Operand& b);
  friend Tensor operator!=(const Operand& a, const Operand& b);
  friend Tensor operator<(const Operand& a, const Operand& b);
  friend Tensor operator<=(const Operand& a, const Operand& b);
  friend Tensor operator>(const Operand& a, const Operand& b);
  friend Tensor operator>=(const Operand& a, const Operand& b);
  Tensor operator-() const;
  Tensor operator~() const;  // For bools, "not".

  Tensor& operator+=(const Operand& other) { return *this = *this + other; }
  Tensor& operator-=(const Operand& other) { return *this = *this - other; }
  Tensor& operator*=(const Operand& other) { return *this = *this * other; }
  Tensor& operator/=(const Operand& other) { return *this = *this / other; }

 private:
  friend struct internal::Access;
  explicit Tensor(std::shared_ptr<const internal::Node> handle) : handle_(std::move(handle)) {}

  std::shared_ptr<const internal::Node> handle_;
};

}  // namespace assay
