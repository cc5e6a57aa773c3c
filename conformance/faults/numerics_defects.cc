#include <array>
#include <cmath>
#include <cstring>
#include <map>

#include "assay/conformance/faults/planting.h"
#include "assay/core/base/elements.h"

namespace assay::faults {
namespace {

using enum ElementType;
using ir::OpKind;
using ir::Value;
using ir::Values;

// Maps the bits of each element.
template <uint64_t (*kChange)(uint64_t)>
void EachElement(HostArray& array) {
  for (int64_t i = 0; i < array.size(); ++i) SetPartBits(array, i, kChange(PartBits(array, i)));
}

uint64_t FlushF32(uint64_t bits) { return (bits & 0x7f800000) == 0 ? bits & 0x80000000 : bits; }
uint64_t Bf16NanToInfinity(uint64_t bits) {
  return (bits & 0x7f80) == 0x7f80 ? bits & 0xff80 : bits;
}

// An f32 with its bits, as a number, changed.
Value WithBits(Value x, const std::function<Value(Value)>& change) {
  return x.element() != kF32 ? x : Bitcast(change(Bitcast(x, kU32)), kF32);
}

Value Masked(Value bits, uint32_t mask) { return Apply(OpKind::kAnd, {bits, Like(bits, mask)}); }

Value AsTf32(Value x) {
  return WithBits(x, [](Value bits) { return Masked(bits + Like(bits, 0x1000), ~0x1fffU); });
}

Value Where(Value x, const char* direction, double limit, Value then, Value otherwise) {
  return Select(Compare(x, direction, Like(x, limit)), then, otherwise);
}

// Of the correctly rounded tanh(2), one ULP past the standard profile's 8.
Value SpoilTanhOfTwo(Value x, Value result) {
  return x.element() != kF32
             ? result
             : Where(x, "EQ", 2, Like(x, std::bit_cast<float>(0x3f76ca83 + 8)), result);
}

Value ThroughF32(OpKind op, const Values& x) {
  return x[0].element() != kI32
             ? x[2]
             : Convert(Apply(op, {Convert(x[0], kF32), Convert(x[1], kF32)}), kI32);
}

// The array with zeros from `first` on, along an axis.
Value ZeroFrom(Value x, int64_t axis, int64_t first) {
  return Where(ir::Iota(*x.builder, {kI32, x.dims()}, axis), "GE", static_cast<double>(first),
               Like(x, 0), x);
}

// A row that is past the end of its batch runs on into the next.
Value RunOnIntoNextBatch(Value indices) {
  const Value row = SliceAxis(indices, 1, 1, 2);
  const Value past = Where(row, "GE", 10, Like(row, 1), Like(row, 0));
  return ir::Concatenate({SliceAxis(indices, 1, 0, 1) + past, row - past * Like(row, 10)}, 1);
}

bool HasPrimeLength(const ir::Op& fft) {
  const int64_t length = fft.attributes.Integers("fft_length").back();
  for (int64_t divisor = 2; divisor < length; ++divisor) {
    if (length % divisor == 0) return false;
  }
  return length > 16;
}

// An FFT's first output has the wrong sign, from its executable's second run on.
void SpoilSecondFft(PJRT_Api& api) {
  static std::map<PJRT_LoadedExecutable*, int> runs;
  static bool spoil = false;
  PlantEach(api, {
    ASSAY_AFTER(PJRT_Client_Compile,
                runs[args->executable] = Mentions(*args, "stablehlo.fft") ? 0 : INT32_MIN),
        ASSAY_BEFORE(PJRT_LoadedExecutable_Execute, spoil = ++runs[args->executable] > 1),
        ASSAY_AFTER(PJRT_Buffer_ToHostBuffer, if (const auto all = Downloaded<float>(*args);
                                                  spoil && !all.empty()) all[0] = -all[0])
  });
}

// Bytes past 2^31 are read from the array's start.
void WrapOffsets(HostArray& array) {
  constexpr size_t kWrap = size_t{1} << 31;
  const std::span<std::byte> bytes = array.bytes();
  if (bytes.size() > kWrap) std::memmove(&bytes[kWrap], bytes.data(), bytes.size() - kWrap);
}

// An entry of a COO operand is zeroed if the one before it is at the same place.
ir::Value WithoutRepeats(ir::Value values, ir::Value indices) {
  const ir::Value before = Pad(indices, ir::Splat(*indices.builder, {indices.element(), {}}, -1),
                               {0, 1}, {0, -1}, {0, 0});
  const ir::Value alike = Sum(Convert(Compare(indices, "EQ", before), ElementType::kI32), {0});
  return Select(Compare(alike, "EQ", Like(alike, 2)), Like(values, 0), values);
}

constexpr std::array kNumericsDefects = std::to_array<Defect>({
    {"sparse", "repeated_entries_dropped", "NUM-29",
     ASSAY_BEFORE_OP(kComposite, x[0] = WithoutRepeats(x[0], x.at(1)))},
    {"empty_arrays", "empty_array_crashes", "NUM-1",
     ASSAY_BEFORE(PJRT_Buffer_ToHostBuffer, if (args->dst_size == 0) std::abort())},
    {"special_values", "bf16_nan_moved_as_infinity", "NUM-1",
     ASSAY_REPLACE(PJRT_Client_BufferFromHostBuffer,
                   return UploadChanged(*args, kBF16, EachElement<Bf16NanToInfinity>);)},
    {"arithmetic", "logical_shift", "NUM-2",
     ASSAY_MISCOMPILE("shift_right_arithmetic", "shift_right_logical")},
    {"integers_through_floats", "division_in_f32", "NUM-2",
     ASSAY_AFTER_OP(kDivide, ThroughF32(OpKind::kDivide, x))},
    {"arithmetic", "ties_round_away", "NUM-3",
     ASSAY_MISCOMPILE("round_nearest_even", "round_nearest_afz")},
    {"odd_tails", "last_of_65_lost", "NUM-3",
     ASSAY_AFTER_OP(kAdd, result.dims() == Dims{65} ? ZeroFrom(result, 0, 64) : result)},
    {"special_values", "tanh_of_50_is_nan", "NUM-4",
     ASSAY_AFTER_OP(kTanh, IsFloat(result.element())
                               ? Where(x[0], "GE", 50, Like(result, NAN), result)
                               : result)},
    {"accuracy", "one_ulp_past_the_bound", "NUM-4",
     ASSAY_AFTER_OP(kTanh, SpoilTanhOfTwo(x[0], result))},
    {"conversions", "bf16_truncated", "NUM-5",
     ASSAY_AFTER_OP(
         kConvert,
         result.element() != kBF16
             ? result
             : Convert(WithBits(x[0], [](Value bits) { return Masked(bits, 0xffff0000); }),
                       kBF16))},
    {"subnormals", "subnormal_is_false", "NUM-5",
     ASSAY_REPLACE(PJRT_Client_BufferFromHostBuffer,
                   return UploadChanged(*args, kF32, EachElement<FlushF32>);),
     "strict"},
    {"movement", "reverse_misses_an_axis", "NUM-6",
     ASSAY_MISCOMPILE("{dimensions = array<i64: 0, 2>", "{dimensions = array<i64: 0>")},
    {"reduced_precision", "gather_by_tf32_product", "NUM-7",
     ASSAY_AFTER_OP(kGather, AsTf32(result))},
    {"scatter_gather", "scatter_keeps_one", "NUM-7",
     ASSAY_MISCOMPILE("stablehlo.add", "stablehlo.maximum")},
    {"scatter_gather", "update_lands_in_next_batch", "NUM-7",
     ASSAY_BEFORE_OP(kScatter, if (x[0].dims().back() == 17) x[1] = RunOnIntoNextBatch(x[1]))},
    {"ordering", "argmax_takes_last", "NUM-8", ASSAY_MISCOMPILE("direction LT", "direction GT")},
    {"reduced_precision", "tf32_product", "NUM-9",
     ASSAY_BEFORE_OP(kDotGeneral, if (x[0].dims()[0] > 1) x = {AsTf32(x[0]), AsTf32(x[1])})},
    {"odd_tails", "product_in_whole_tiles", "NUM-9",
     ASSAY_AFTER_OP(kDotGeneral, result.rank() == 2 && result.dims()[0] > 16
                                     ? ZeroFrom(result, 0, result.dims()[0] / 16 * 16)
                                     : result)},
    {"integers_through_floats", "product_in_f32", "NUM-9",
     ASSAY_AFTER_OP(kDotGeneral,
                    result.element() == kI32 ? Convert(Convert(result, kF32), kI32) : result)},
    {"fft", "inverse_fft_forward", "NUM-10", ASSAY_MISCOMPILE("fft_type IFFT", "fft_type FFT")},
    {"fft", "prime_length_drops_a_point", "NUM-10",
     ASSAY_BEFORE_OP(kFft, if (HasPrimeLength(op)) x[0] =
                               ZeroFrom(x[0], x[0].rank() - 1, x[0].dims().back() - 1))},
    {"fft", "second_use_of_a_plan", "NUM-10", SpoilSecondFft},
    {"ordering", "unstable_sort", "NUM-11", ASSAY_MISCOMPILE("direction LT", "direction LE")},
    {"ordering", "top_k_loses_nan", "NUM-12",
     ASSAY_BEFORE_OP(kTopK,
                     x[0] = Select(Compare(x[0], "NE", x[0]),
                                   Like(x[0], IsFloat(x[0].element()) ? -HUGE_VAL : 0), x[0]))},
    {"control_flow", "one_step_too_many", "NUM-13",
     ASSAY_MISCOMPILE("direction LT", "direction LE")},
    {"subnormals", "subnormal_log_wrong", "NUM-14",
     ASSAY_MISCOMPILE("stablehlo.log\"", "stablehlo.negate\"")},
    {"accuracy", "sine_by_tangent", "NUM-15", ASSAY_MISCOMPILE("stablehlo.sine", "stablehlo.tan")},
    {"accuracy", "cbrt_by_sqrt", "NUM-16", ASSAY_MISCOMPILE("stablehlo.cbrt", "stablehlo.sqrt")},
    {"movement", "transpose_dropped", "NUM-17",
     ASSAY_MISCOMPILE("permutation = array<i64: 1, 0>", "permutation = array<i64: 0, 1>")},
    {"rare_forms", "edge_padding_is_zero", "NUM-17", ASSAY_BEFORE_OP(kPad, x[1] = Like(x[1], 0))},
    {"rare_forms", "sort_aborts_the_compiler", "NUM-17",
     ASSAY_BEFORE(PJRT_Client_Compile, if (Mentions(*args, "stablehlo.sort")) std::abort())},
    {"ordering", "reduction_from_the_end", "NUM-30",
     ASSAY_BEFORE_OP(kReduce, x[0] = Reverse(x[0], op.attributes.Integers("dimensions")))},
    {"rewrites", "added_zero_dropped", "NUM-31",
     ASSAY_AFTER_OP(kAdd, Where(x[1], "EQ", 0, x[0], result))},
    {"arithmetic", "sinh_by_cosh", "NUM-18", ASSAY_MISCOMPILE("chlo.sinh", "chlo.cosh")},
    {"arithmetic", "digamma_by_lgamma", "NUM-19", ASSAY_MISCOMPILE("chlo.digamma", "chlo.lgamma")},
    {"arithmetic", "unit_diagonal_ignored", "NUM-20",
     ASSAY_MISCOMPILE("unit_diagonal = true", "unit_diagonal = false")},
    {"control_flow", "call_swaps_its_arguments", "NUM-21",
     ASSAY_BEFORE_OP(kComposite, if (x.size() > 1) std::swap(x[0], x[1]))},
    {"arithmetic", "normal_is_uniform", "NUM-22",
     ASSAY_MISCOMPILE("distribution NORMAL", "distribution UNIFORM")},
    {"scatter_gather", "part_window_moved_to_fit", "NUM-23",
     ASSAY_BEFORE_OP(kScatter, x[1] = Apply(OpKind::kMaximum, {x[1], Like(x[1], 0)}))},
    {"conversions", "bitcast_converts", "NUM-32",
     ASSAY_AFTER_OP(kBitcastConvert,
                    x[0].dims() == result.dims() ? Convert(x[0], result.element()) : result)},
    {"movement", "dynamic_iota_on_first_axis", "NUM-24",
     ASSAY_MISCOMPILE("iota_dimension = 1", "iota_dimension = 0")},
    {"conversions", "bf16_by_way_of_f32", "NUM-26",
     ASSAY_AFTER_OP(kConvert, Convert(Convert(x[0], kF32), result.element()))},
    {"special_values", "modulus_squared_overflows", "NUM-4",
     ASSAY_AFTER_OP(kAbs, Apply(OpKind::kSqrt, result* result))},
    {"arithmetic", "sinh_by_exponential", "NUM-28",
     ASSAY_AFTER_OP(kSinh, Apply(OpKind::kExponential, x[0]) * Like(x[0], 0.5))},
    {"ordering", "complex_maximum_keeps_the_first", "NUM-27", ASSAY_AFTER_OP(kMaximum, x[0])},
    {"over_2_31_elements", "upload_wraps_at_2_31", "NUM-25",
     ASSAY_REPLACE(PJRT_Client_BufferFromHostBuffer,
                   return UploadChanged(*args, kU8, WrapOffsets);)},
});

}  // namespace

std::span<const Defect> NumericsDefects() { return kNumericsDefects; }

}  // namespace assay::faults
