// The arrays of a function that is being traced. docs/tracing.md is the guide.
#pragma once

#include <concepts>
#include <memory>
#include <optional>
#include <type_traits>
#include <variant>
#include <vector>

#include "assay/core/base/array.h"

#pragma GCC visibility push(default)
namespace assay {

class Size;
class Tensor;

using Sizes = std::vector<Size>;

namespace internal {
struct Node;
struct Access;
struct SizeAccess;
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
  ElementType element() const;
  int64_t rank() const;

  // In a symbolic export, these throw where they would give a dimension that is not yet known.
  // A negative axis counts from the end, here and in every op.
  const ArrayType& type() const;
  const Dims& dims() const { return type().dims; }
  int64_t dim(int64_t axis) const;

  // These work there too.
  Size size(int64_t axis) const;
  Sizes sizes() const;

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

// The length of an axis: a number or, in a symbolic export, one that only a call will fix. It
// cannot be read, so a function that is written with Sizes holds at every size.
class Size {
 public:
  template <std::integral Number>
  explicit(false) Size(Number number) : dim_(static_cast<int64_t>(number)) {}

  friend Size operator+(const Size& a, const Size& b);
  friend Size operator-(const Size& a, const Size& b);
  friend Size operator*(const Size& a, const Size& b);
  friend Size operator/(const Size& a, const Size& b);  // Rounds toward zero.

 private:
  friend struct internal::SizeAccess;

  int64_t dim_;
  std::optional<Tensor> value_;
};

}  // namespace assay
#pragma GCC visibility pop
