// Arrays in host memory.
#pragma once

#include <algorithm>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>

#include "assay/core/base/array_type.h"

#pragma GCC visibility push(default)
namespace assay {

namespace internal {
struct Borrowing;
}

// A dense row-major array of any element type. Copies are deep.
class HostArray {
 public:
  HostArray() : HostArray(ArrayType{.dims = {0}}) {}
  explicit HostArray(ArrayType type);  // Filled with zeros.
  HostArray(const HostArray& other);
  HostArray(HostArray&&) noexcept = default;
  HostArray& operator=(const HostArray& other) { return *this = HostArray(other); }
  HostArray& operator=(HostArray&&) noexcept = default;
  ~HostArray() = default;

  const ArrayType& type() const { return type_; }
  ElementType element() const { return type_.element; }
  const Dims& dims() const { return type_.dims; }
  int64_t size() const { return type_.size(); }

  // The pointer is never null, even when the array is empty.
  std::span<std::byte> bytes() { return {data_.get(), type_.bytes()}; }
  std::span<const std::byte> bytes() const { return {data_.get(), type_.bytes()}; }

  // Equal types and equal bits.
  bool operator==(const HostArray& other) const;

 protected:
  // Throws unless the array has this element type.
  void RequireElement(ElementType element) const;

 private:
  friend struct internal::Borrowing;

  struct Free {
    static constexpr size_t kBorrowed = ~size_t{0};

    size_t offset;  // From the start of the allocation.
    void operator()(std::byte* data) const;
  };

  ArrayType type_;
  std::unique_ptr<std::byte, Free> data_;
};

// Someone else's memory, as an array. It must outlive the calls that are given the view.
struct ArrayView {
  // Of a vector, a span or the like. Throws unless it has exactly one value for each element.
  template <typename Values>
  static ArrayView Of(Dims dims, const Values& values);

  ArrayType type;
  const void* data = nullptr;  // The element whose indices are all zero.
  Dims byte_strides = {};      // Empty for row-major order. They may be negative, or zero.
};

namespace internal {
void RequireSize(const ArrayType& type, size_t size);
}

// The 16-bit floats, as storage only.
struct Float16 {
  uint16_t bits;
};
struct BFloat16 {
  uint16_t bits;
};

template <typename T>
consteval ElementType ElementTypeOf() {
  if constexpr (std::is_same_v<T, bool>) {
    return ElementType::kBool;
  } else if constexpr (std::is_same_v<T, Float16>) {
    return ElementType::kF16;
  } else if constexpr (std::is_same_v<T, BFloat16>) {
    return ElementType::kBF16;
  } else if constexpr (std::is_integral_v<T>) {
    constexpr ElementKind kKind =
        std::is_signed_v<T> ? ElementKind::kSigned : ElementKind::kUnsigned;
    static_assert(sizeof(T) <= 8, "not an element type");
    return FindElementType(kKind, sizeof(T)).value_or(ElementType::kI64);
  } else if constexpr (std::is_same_v<T, float> || std::is_same_v<T, double>) {
    return std::is_same_v<T, float> ? ElementType::kF32 : ElementType::kF64;
  } else {
    static_assert(std::is_same_v<T, std::complex<float>> || std::is_same_v<T, std::complex<double>>,
                  "not an element type");
    return ComplexType(ElementTypeOf<typename T::value_type>());
  }
}

template <typename Values>
ArrayView ArrayView::Of(Dims dims, const Values& values) {
  using Element = std::remove_cvref_t<decltype(*std::data(values))>;
  ArrayView view{{ElementTypeOf<Element>(), std::move(dims)}, std::data(values)};
  internal::RequireSize(view.type, std::size(values));
  return view;
}

// A HostArray whose elements are known to be T.
template <typename T>
class Array : public HostArray {
 public:
  using value_type = T;
  using const_iterator = const T*;

  static Array Zeros(Dims dims) { return Array(HostArray({ElementTypeOf<T>(), std::move(dims)})); }
  static Array Scalar(T value) { return Array({}, std::span<const T>(&value, 1)); }

  // Throws if `array` holds another element type.
  explicit Array(HostArray array) : HostArray(std::move(array)) {
    RequireElement(ElementTypeOf<T>());
  }

  // Throws unless there is exactly one value for each element.
  Array(Dims dims, std::span<const T> values) : HostArray({ElementTypeOf<T>(), std::move(dims)}) {
    internal::RequireSize(type(), values.size());
    std::copy(values.begin(), values.end(), begin());
  }
  Array(Dims dims, std::initializer_list<T> values)
      : Array(std::move(dims), std::span<const T>(values.begin(), values.size())) {}

  T* begin() { return reinterpret_cast<T*>(bytes().data()); }
  const T* begin() const { return reinterpret_cast<const T*>(bytes().data()); }
  T* end() { return begin() + size(); }
  const T* end() const { return begin() + size(); }

  // `index` counts elements in row-major order.
  T& operator[](int64_t index) { return begin()[index]; }
  const T& operator[](int64_t index) const { return begin()[index]; }
};

}  // namespace assay
#pragma GCC visibility pop
