// Between quantized integers and the floats that they stand for, step by step as the specification
// has it.
#pragma once

#include "assay/conformance/reference/tensor.h"
#include "assay/core/ir/type.h"

namespace assay::reference {

// The scale, in the expressed type, and the zero point of one element of a quantized tensor.
struct QuantizedScale {
  static QuantizedScale At(const ir::Type& type, int64_t index);

  Wide scale;
  Wide zero_point;
};

Tensor Dequantize(const HostArray& stored, const ir::Type& type);
Tensor Quantize(const HostArray& floats, const ir::Type& type);

}  // namespace assay::reference
