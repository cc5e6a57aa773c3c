#include "assay/conformance/suites/numerics/cases/table.h"

#include <algorithm>
#include <array>

#include "assay/conformance/suites/numerics/sweep/sweep.h"
#include "assay/conformance/suites/numerics/terms.h"
#include "assay/core/base/text.h"

namespace assay::suite {
namespace {

using enum ElementType;

// Which of a family's types are in `quick`.
enum Quick { kCommon, kOne };

struct Line {
  const char* name;
  const char* requirement;
  // Kinds as in ops.def, or else the types' names.
  std::string_view types;
  Family* make;
  Quick quick = kOne;
};

// The families that also take the narrow types.
constexpr std::array kNarrowFamilies = {Rearranging, Slicing,   DynamicSlicing, Selecting,
                                        Tiling,      Embedding, Bitcasting,     Gathering};

template <int64_t... kLengths>
Problems Fft(Inputs& inputs, ElementType type) {
  return Transforming(inputs, type, {kLengths...});
}

constexpr std::array kLines = std::to_array<Line>({
    {"rearrange", "NUM-6", "BSUFC", Rearranging, kCommon},
    {"slice", "NUM-6", "BSUFC", Slicing, kCommon},
    {"dynamic_slice", "NUM-6", "BSUFC", DynamicSlicing, kCommon},
    {"select", "NUM-6", "BSUFC", Selecting, kCommon},
    {"iota", "NUM-6", "SUFC", Counting, kCommon},
    {"transpose/tiles", "NUM-6", "BSUFC", Tiling},
    {"constant", "NUM-6", "BSUFC", Embedding},
    {"bitcast_convert", "NUM-32", "SUF", Bitcasting},
    {"shape_operands", "NUM-24", "SUF", Shaping},
    {"gather", "NUM-7", "BSUFC", Gathering, kCommon},
    {"scatter", "NUM-7", "BSUFC", Scattering, kCommon},
    {"batched_indexing", "NUM-7", "SUF", Batching},
    {"scatter/part_window", "NUM-23", "i32 f32", ScatteringPartWindows},
    {"sort", "NUM-11", "BSUF", Sorting, kCommon},
    {"top_k", "NUM-12", "BSUF", Ranking, kCommon},
    {"top_k/long_rows", "NUM-12", "i32 u8 bf16 f32 f64", RankingLongRows},
    {"reduce", "NUM-8", "BSUFC", Reducing, kCommon},
    {"reduce/combiners", "NUM-8", "BSUF", ReducingEveryWay},
    {"reduce/wide", "NUM-8", "i32 bf16 f32 f64", ReducingWideArrays},
    {"reduce/in_order", "NUM-30", "i32", ReducingInOrder, kCommon},
    {"reduce/precision", "NUM-9", "FC", Summing},
    {"wide_integer_sums", "NUM-9", "i32 u32 i64 u64", AddingWideIntegers, kCommon},
    {"reduce_window", "NUM-8", "BSUFC", Pooling, kCommon},
    {"select_and_scatter", "NUM-8", "SUF", Unpooling},
    {"dot_general", "NUM-9", "SUFC", Multiplying, kCommon},
    {"dot_general/tiles", "NUM-9", "SUFC", MultiplyingTiles},
    {"dot_general/large", "NUM-9", "f32 c128", MultiplyingInParts},
    {"dot_general/wider_result", "NUM-9", "i8 u8 f16 bf16", MultiplyingWider},
    {"dot_general/views", "NUM-9", "i8 u8 i32 f16 bf16 f32 f64", MultiplyingViews},
    {"convolution", "NUM-9", "SUFC", Convolving, kCommon},
    {"convolution/layers", "NUM-9", "i8 bf16 f32 f64", ConvolvingLayers},
    {"reduce_window/long", "NUM-8", "f32 f64", Scanning},
    {"large_moves", "NUM-6", "i32 f32", MovingMuch},
    {"fft/power_of_two", "NUM-10", "C", Fft<128>, kCommon},
    {"fft/mixed_radix", "NUM-10", "C", Fft<150>, kCommon},
    {"fft/small_prime", "NUM-10", "C", Fft<13>, kCommon},
    {"fft/large_prime", "NUM-10", "C", Fft<211>, kCommon},
    {"fft/three_axes", "NUM-10", "C", Fft<4, 5, 6>, kCommon},
    {"fft/two_primes", "NUM-10", "C", Fft<7, 17>},
    {"fft/one_point", "NUM-10", "C", Fft<1>},
    {"fft/many_rows", "NUM-10", "C", TransformingManyRows},
    {"cholesky", "NUM-20", "f32 f64 c64 c128", Factoring},
    {"triangular_solve", "NUM-20", "f32 f64 c64 c128", Solving},
    {"batch_norm", "NUM-20", "F", Normalising},
    {"fused_arithmetic", "NUM-17", "FC", Fusing},
    {"control_flow", "NUM-13", "SUFC", Controlling, kCommon},
    {"control_flow/counted", "NUM-13", "i32 u8 bf16 f32 c64", Stepping},
    {"calls_and_tuples", "NUM-21", "SUFC", Calling},
    {"process_ids", "NUM-21", "u32", Identifying},
});

bool Takes(const Line& line, const ElementInfo& type) {
  // No other type has the width of the 6-bit floats.
  if (IsNarrow(type.type))
    return std::ranges::count(kNarrowFamilies, line.make) > 0 &&
           (line.make != Bitcasting || type.bits != 6);
  if (std::isupper(line.types[0]) != 0)
    return line.types.find("BSUFC"[static_cast<int>(type.kind)]) != std::string_view::npos;
  return std::ranges::count(SplitList(line.types), type.name) > 0;
}

void AddSweeps(Cases& cases, ir::OpKind op) {
  const auto add = [&](Level level, const Sweep& sweep) {
    cases.push_back(SweepCase(sweep));
    cases.back().level = level;
    cases.back().needs.merge(FeaturesOf(op));
  };
  const bool unary = Info(op).operands == 1;
  // The reference is a hundred times slower at the special functions.
  const bool slow = IsSpecialFunction(op);
  for (const ElementType type : {kF16, kBF16, kF32, kF64}) {
    if (!unary || type == kF64 || (slow && type == kF32)) {
      add(Level::kFull, {op, type, Sweep::Kind::kSampled, slow ? 1 << 13 : 1 << 18});
    } else if (type == kF32) {
      add(Level::kStandard, {op, type, Sweep::Kind::kSpread});
      add(Level::kFull, {op, type});
    } else {
      add(Level::kStandard, {op, type});
    }
  }
}

void AddCases(Cases& cases) {
  for (const ProblemRow& row : ProblemTable()) cases.push_back(ProblemCase(row));
  for (const ir::OpInfo& op : ir::KnownOps()) {
    if (IsRealFunction(op.kind)) AddSweeps(cases, op.kind);
  }
}

const Registration kRegistration(AddCases);

}  // namespace

bool IsLeadingNarrow(ElementType type) {
  return type == kI4 || type == kU4 || type == kF4E2M1FN || type == kF8E4M3FN || type == kF8E5M2;
}

std::vector<ProblemRow> ProblemTable() {
  std::vector<ProblemRow> rows;
  AddElementwiseRows(rows);
  AddPrecisionRows(rows);
  AddQuantizedRows(rows);
  AddCollectiveRows(rows);
  AddShardedRows(rows);
  for (const Line& line : kLines) {
    for (const ElementInfo& info : kAllElementTypes) {
      if (!Takes(line, info)) continue;
      const ProblemMaker make = [&line, type = info.type](Inputs& inputs) {
        return line.make(inputs, type);
      };
      rows.push_back({line.name,
                      line.requirement,
                      {info.type},
                      WithOtherData(make),
                      IsNarrow(info.type) ? line.make == Slicing
                                          : line.quick == kCommon || info.type == kF32});
      // To these ops, one float of 8 bits is like another.
      rows.back().is_only_in_full = IsNarrow(info.type) && info.bits == 8 &&
                                    !IsLeadingNarrow(info.type) && line.make != Embedding;
      if ((line.make == Convolving || line.make == Shaping) && !IsInexact(info.type))
        rows.back().needs = {Feature::kIntegerConvolution};
    }
  }
  return rows;
}

}  // namespace assay::suite
