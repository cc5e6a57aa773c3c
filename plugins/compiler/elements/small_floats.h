// Floats of under 32 bits, which kernels hold as bits and compute with as f32. The code follows
// each format's row of kAllElementTypes, and does as EncodeFloat does where a format lacks a value.
#pragma once

#include "assay/plugins/compiler/kernel_builder.h"

namespace assay::compiler {

constexpr bool IsSmallFloat(ElementType type) { return IsFloat(type) && ByteWidth(type) < 4; }

// To f32, from any unsigned type.
Reg DecodeSmallFloat(ElementType type, Reg bits);

// To u32, from any type. It rounds once.
Reg EncodeSmallFloat(ElementType type, Reg value);

}  // namespace assay::compiler
