// Defects in the narrow and the quantized types, and in products that give up precision.
#include <array>
#include <bit>
#include <cmath>

#include "assay/conformance/faults/planting.h"
#include "assay/core/base/elements.h"
#include "assay/core/ir/precision_attributes.h"

namespace assay::faults {
namespace {

using enum ElementType;
using ir::OpKind;
using ir::Value;
using ir::Values;

// As if the type had the bias of f8e4m3fnuz, on the way in and on the way out.
Value WithBiasOfEight(Value x, Value result) {
  if (x.element() == kF8E4M3FN && result.element() == kF32) return result * Like(result, 0.5);
  if (x.element() == kF32 && result.element() == kF8E4M3FN) return Convert(x + x, kF8E4M3FN);
  return result;
}

// It clamps as C's fmin and fmax do, which drop a NaN.
Value SaturatingNan(Value x, Value result) {
  if (result.element() != kF8E4M3FN || x.element() != kF32) return result;
  return Select(Compare(x, "NE", x), Like(result, 448), result);
}

Value OverflowingToZero(Value x, Value result) {
  if (result.element() != kF8E4M3FN || x.element() != kF32) return result;
  return Select(Compare(x, "LT", Like(x, -464)), Like(result, 0), result);
}

template <typename Byte>
void SwapPairs(std::span<Byte> elements) {
  for (size_t i = 0; i + 1 < elements.size(); i += 2) std::swap(elements[i], elements[i + 1]);
}

void SwapNibbles(HostArray& array) { SwapPairs(array.bytes()); }

// Both ways, so that an array comes back as it went.
void PackHighNibbleFirst(PJRT_Api& api) {
  PlantEach(api, {
    ASSAY_REPLACE(PJRT_Client_BufferFromHostBuffer, return UploadChanged(*args, kI4, SwapNibbles);),
        ASSAY_AFTER(
            PJRT_Buffer_ToHostBuffer, if (error == nullptr && TypeOf(args->src).element == kI4) {
              SwapPairs(Downloaded<uint8_t>(*args));
            })
  });
}

void SwapRawNibbles(PJRT_AsyncHostToDeviceTransferManager_TransferData_Args& args) {
  thread_local std::vector<uint8_t> swapped;
  const auto* const bytes = static_cast<const uint8_t*>(args.data);
  // That of the case's 135 elements, and of no other case's array.
  if (args.transfer_size != 68) return;
  swapped.assign(bytes, bytes + args.transfer_size);
  for (uint8_t& byte : swapped) byte = std::rotl(byte, 4);
  args.data = swapped.data();
}

bool ForgetZeroPoints(ir::Module& module) {
  bool found = false;
  for (ir::Function& function : module.functions) {
    for (ir::Type& type : function.types) {
      if (!type.is_quantized()) continue;
      ir::Quantization symmetric = *type.quantization;
      std::ranges::fill(symmetric.zero_points, 0);
      type = ir::Type::Quantized(type.array.dims, std::move(symmetric));
      found = true;
    }
  }
  return found;
}

// A value is moved by far less than a step, which decides only the ties.
Value AwayFromZero(Value x) { return x.element() == kF32 ? x * Like(x, 1 + 0x1p-16) : x; }

bool IgnoreRightBlockScales(ir::Module& module) {
  bool found = false;
  for (ir::Op& op : module.functions[0].body.ops) {
    if (!op.attributes.Has("block_scaling_config")) continue;
    found = true;
    op.attributes.Set("block_scaling_config", ir::BlockScaling::ToAttribute({{2}}, std::nullopt));
    op.operands.resize(3);
  }
  return found;
}

Value CutIfAskedForAccuracy(const ir::Op& op, Value result) {
  return op.attributes.Has("result_accuracy") ? WithFractionBits(result, 20) : result;
}

bool AsksFor(const ir::Op& op, std::string_view precision) {
  const ir::Attribute* const config = op.attributes.Find("precision_config");
  return config != nullptr && !config->items.empty() && config->items[0].text == precision;
}

Values InBf16(const Values& x) { return {WithFractionBits(x[0], 7), WithFractionBits(x[1], 7)}; }

constexpr std::array kNarrowDefects = std::to_array<Defect>({
    {"narrow_types", "f8_has_the_wrong_bias", "NUM-5",
     ASSAY_AFTER_OP(kConvert, WithBiasOfEight(x[0], result))},
    {"narrow_types", "f8_nan_saturates", "NUM-5",
     ASSAY_AFTER_OP(kConvert, SaturatingNan(x[0], result))},
    {"narrow_types", "f8_overflow_is_zero", "NUM-33",
     ASSAY_AFTER_OP(kConvert, OverflowingToZero(x[0], result))},
    {"narrow_types", "i4_loses_its_sign", "NUM-5",
     ASSAY_AFTER_OP(
         kConvert, x[0].element() == kI4 ? Convert(Bitcast(x[0], kU4), result.element()) : result)},
    {"narrow_types", "nibbles_are_swapped", "NUM-6", PackHighNibbleFirst},
    {"narrow_types", "raw_nibbles_are_swapped", "NUM-39",
     ASSAY_BEFORE(PJRT_AsyncHostToDeviceTransferManager_TransferData, SwapRawNibbles(*args)),
     "strict"},
    {"reduced_precision", "f8_sums_in_f16", "NUM-9",
     ASSAY_AFTER_OP(kDotGeneral, IsNarrow(x[0].element()) && result.element() == kF32
                                     ? WithFractionBits(result, 10)
                                     : result)},
    {"reduced_precision", "high_is_one_pass_of_bf16", "NUM-9",
     ASSAY_BEFORE_OP(kDotGeneral, if (AsksFor(op, "HIGH")) x = InBf16(x))},
    {"reduced_precision", "algorithm_falls_back_to_bf16", "NUM-34",
     ASSAY_BEFORE_OP(kDotGeneral, if (op.attributes.Has("algorithm")) x = InBf16(x))},
    {"narrow_types", "right_block_scales_ignored", "NUM-35", ASSAY_EDIT(IgnoreRightBlockScales)},
    {"accuracy", "result_accuracy_ignored", "NUM-36",
     ASSAY_AFTER_OP(kExponential, CutIfAskedForAccuracy(op, result)), "strict"},
    {"quantization", "zero_point_ignored", "NUM-37", ASSAY_EDIT(ForgetZeroPoints)},
    {"quantization", "quantize_rounds_ties_away", "NUM-38",
     ASSAY_BEFORE_OP(kUniformQuantize, x[0] = AwayFromZero(x[0])), "strict"},
});

}  // namespace

std::span<const Defect> NarrowDefects() { return kNarrowDefects; }

}  // namespace assay::faults
