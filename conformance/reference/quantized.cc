#include "assay/conformance/reference/quantized.h"

#include <algorithm>

namespace assay::reference {

QuantizedScale QuantizedScale::At(const ir::Type& type, int64_t index) {
  const ir::Quantization& quantization = *type.quantization;
  const std::span dims = type.array.dims;
  const std::optional<int64_t> axis = quantization.axis;
  const int64_t slice = axis ? index / Product(dims.subspan(*axis + 1)) % dims[*axis] : 0;
  return {Round(quantization.expressed, quantization.scales[slice]).real(),
          quantization.zero_points[slice]};
}

Tensor Dequantize(const HostArray& stored, const ir::Type& type) {
  Tensor floats(type.Expressed());
  for (int64_t i = 0; i < floats.size(); ++i) {
    const auto [scale, zero_point] = QuantizedScale::At(type, i);
    const Wide steps = Round(floats.element(), Read(stored, i).real() - zero_point).real();
    Write(floats, i, steps * scale);
  }
  return floats;
}

Tensor Quantize(const HostArray& floats, const ir::Type& type) {
  const auto rounded = [&](Wide value) { return Round(floats.element(), value).real(); };
  Tensor stored(type.array);
  for (int64_t i = 0; i < stored.size(); ++i) {
    const auto [scale, zero_point] = QuantizedScale::At(type, i);
    const Wide steps = rounded(rounded(Read(floats, i).real() / scale) + rounded(zero_point));
    // What a NaN gives is open. StableHLO's own interpreter stores 0.
    const Wide whole = IsNan(steps) ? 0 : Rint(steps);
    Write(stored, i, std::clamp<Wide>(whole, type.quantization->least, type.quantization->most));
  }
  return stored;
}

}  // namespace assay::reference
