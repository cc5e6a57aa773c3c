// One element of any StableHLO type, in terms of the kernel IR's fewer types.
#pragma once

#include <vector>

#include "assay/core/base/array.h"
#include "assay/plugins/compiler/kernel_builder.h"

namespace assay::compiler {

// A float of under 32 bits is held as its bits, so that moving one cannot change it. An integer of
// under 8 bits is held as its value, in 8.
struct Element {
  ElementType type;
  Reg real;
  Reg imag;  // Only if `type` is complex.

  // The element with `function` applied to each part.
  template <typename Function>
  Element MapParts(Function function) const {
    return {type, function(real), IsComplex(type) ? function(imag) : Reg()};
  }
};

using Elements = std::vector<Element>;

// The kernel type that holds one part of an element.
ElementType RegisterType(ElementType type);

// An element that is not complex as something to compute with: a float of under 32 bits becomes
// f32.
Reg Unpack(const Element& element);
// The reverse, from any type. It rounds a float once, and wraps an integer.
Element Pack(ElementType type, Reg value);

// The bits of an element that is neither complex nor bool, in an unsigned type of 8 or more.
Reg BitsOf(const Element& element);
// The reverse, from any integer type. It ignores the bits beyond the element's.
Element FromBits(ElementType type, Reg bits);

Element ConstantElement(KernelBuilder& builder, const HostArray& scalar);
Element ZeroElement(KernelBuilder& builder, ElementType type);

// A buffer of `size` elements for the work-group.
int SharedElements(KernelBuilder& builder, ElementType type, int64_t size);

Element Load(int buffer, ElementType type, Reg index);
void Store(int buffer, Reg index, const Element& element);

Element Select(Reg condition, const Element& on_true, const Element& on_false);

// As stablehlo.convert. A float that no integer of the type can hold saturates, and NaN gives 0.
Element Convert(const Element& element, ElementType to);

// A mutable Element.
class ElementVariable {
 public:
  explicit ElementVariable(const Element& initial);
  Element Read() const;
  void Write(const Element& value) const;

 private:
  Element parts_;
};

// Several of those, read and written together.
class ElementVariables {
 public:
  explicit ElementVariables(const Elements& initial) : variables_(initial.begin(), initial.end()) {}
  Elements Read() const;
  void Write(const Elements& values) const;

 private:
  std::vector<ElementVariable> variables_;
};

}  // namespace assay::compiler
