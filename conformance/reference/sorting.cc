// sort and top_k.
#include <algorithm>
#include <array>

#include "assay/conformance/reference/ops.h"

namespace assay::reference {
namespace {

using ir::OpKind;
using Less = std::function<bool(int64_t, int64_t)>;

// Gives `take` the offsets of each line along `axis`, as they are and as `less` orders them.
void SortLines(const Dims& dims, int64_t axis, const Less& less,
               const std::function<void(const Dims& places, const Dims& sorted)>& take) {
  const Dims steps = OffsetsAlong(dims, {axis});
  for (const int64_t start : OffsetsAlong(dims, ir::OtherAxes(std::ssize(dims), {axis}))) {
    Dims places = steps;
    for (int64_t& place : places) place += start;
    Dims sorted = places;
    std::ranges::stable_sort(sorted, less);
    take(places, sorted);
  }
}

// The comparator must be a strict weak order. A short line is checked in every pair, and a long one
// among neighbours and with its ends.
void RequireOneOrder(const Invocation& call, const Dims& sorted, const Less& less) {
  const bool is_stable = call.op.attributes.Bool("is_stable", false);
  const size_t reach = sorted.size() <= 16 ? 16 : 2;
  Dims ranks(sorted.size());
  for (size_t j = 0; j < sorted.size(); ++j) {
    call.OpenIf(less(sorted[j], sorted[j]), "an element is less than itself");
    if (j == 0) continue;
    const bool is_tie = !less(sorted[j - 1], sorted[j]);
    ranks[j] = ranks[j - 1] + (is_tie ? 0 : 1);
    for (size_t i = j - std::min(j, reach); i < j; ++i) {
      call.OpenIf(less(sorted[j], sorted[i]) || less(sorted[i], sorted[j]) != (ranks[i] < ranks[j]),
                  "a comparator is not an order");
    }
    // What ties with all, as a NaN does, ties with the ends too.
    call.OpenIf(less(sorted[0], sorted[j]) != (ranks[j] > 0), "a comparator is not an order");
    if (!is_tie || is_stable) continue;
    for (const Tensor* input : call.operands) {
      const Element a = input->Get(sorted[j - 1]);
      const Element b = input->Get(sorted[j]);
      call.OpenIf(!IsSame(a.value, b.value) || a.doubt != b.doubt, "an unstable sort has ties");
    }
  }
  for (size_t i = 0; i < sorted.size(); ++i)
    call.OpenIf(less(sorted[i], sorted.back()) != (ranks[i] < ranks.back()),
                "a comparator is not an order");
}

void Sort(Invocation& call) {
  const Dims& dims = call.in(0).dims();
  const int64_t axis =
      (call.op.attributes.Integer("dimension", -1) + std::ssize(dims)) % std::ssize(dims);
  Elements arguments(2 * call.operands.size());
  Elements answer;
  const Less less = [&](int64_t a, int64_t b) {
    for (size_t i = 0; i < call.operands.size(); ++i) {
      arguments[2 * i] = call.in(i).Get(a);
      arguments[2 * i + 1] = call.in(i).Get(b);
    }
    call.regions[0](arguments, answer);
    return answer[0].value != Scalar();
  };
  SortLines(dims, axis, less, [&](const Dims& places, const Dims& sorted) {
    if (call.is_tracked()) RequireOneOrder(call, sorted, less);
    for (size_t i = 0; i < call.results.size(); ++i) {
      for (size_t k = 0; k < places.size(); ++k)
        call.results[i].Copy(places[k], call.in(i), sorted[k]);
    }
  });
}

void TopK(Invocation& call) {
  const Tensor& input = call.in(0);
  const ir::Op greater{.kind = OpKind::kCompare,
                       .attributes = {{"comparison_direction", ir::Attribute::String("GT")},
                                      {"compare_type", ir::Attribute::String("TOTALORDER")}}};
  const Less less = [&](int64_t a, int64_t b) {
    const std::array pair = {input.Get(a), input.Get(b)};
    if (!call.is_tracked()) {
      return ApplyElementwise(greater, std::array{pair[0].value, pair[1].value}, input.element(),
                              ElementType::kBool)
                 .value != Scalar();
    }
    call.Spend(1);
    call.OpenIf(pair[0].value == pair[1].value && !IsSame(pair[0].value, pair[1].value),
                "top_k has no order for the two zeros");
    return TrackElementwise(greater, pair, input.element(), ElementType::kBool, *call.tracking)
               .value != Scalar();
  };
  const int64_t count = call.results[0].dims().back();
  int64_t next = 0;
  SortLines(input.dims(), input.type().rank() - 1, less,
            [&](const Dims& places, const Dims& sorted) {
              for (int64_t rank = 0; rank < count; ++rank, ++next) {
                call.results[0].Copy(next, input, sorted[rank]);
                Write(call.results[1], next, static_cast<Wide>(sorted[rank] - places[0]));
              }
            });
}

}  // namespace

bool EvaluateSorting(Invocation& call) {
  if (call.op.kind == OpKind::kSort) Sort(call);
  if (call.op.kind == OpKind::kTopK) TopK(call);
  return call.op.kind == OpKind::kSort || call.op.kind == OpKind::kTopK;
}

}  // namespace assay::reference
