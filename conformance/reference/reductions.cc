// The ops that combine elements by a region. Where the specification lets a backend choose the
// order, a tracked op is run in several, and they must agree.
#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "assay/conformance/reference/ops.h"

namespace assay::reference {
namespace {

using ir::OpKind;

bool HasZeroPart(Scalar value, ElementType type) {
  return value.real() == 0 || (IsComplex(type) && value.imag() == 0);
}

// A region that combines two sets of elements, with one element for each of the op's results.
class Combiner {
 public:
  // The sets come from the operands from `first_input` on, and the initial one from
  // `first_initial`.
  Combiner(const Invocation& call, size_t region, size_t first_input, size_t first_initial)
      : call_(call), region_(region), first_input_(first_input), first_initial_(first_initial) {}

  // The set at an offset, in the results' types. kOnPadding gives the initial values.
  Elements At(int64_t offset) const {
    return offset == kOnPadding ? From(first_initial_, 0) : From(first_input_, offset);
  }

  Elements From(size_t first, int64_t offset) const {
    Elements set(call_.results.size());
    for (size_t i = 0; i < set.size(); ++i) {
      const Tensor& input = call_.in(first + i);
      set[i] = call_.Converted(input.Get(offset), input.element(), call_.results[i].element());
    }
    return set;
  }

  Elements operator()(const Elements& left, const Elements& right) {
    arguments_ = left;
    arguments_.insert(arguments_.end(), right.begin(), right.end());
    Elements combined;
    call_.regions[region_](arguments_, combined);
    return combined;
  }

  OpKind OnlyOp() const { return OnlyOpOf(call_.op.regions[region_]); }

  // The initial values, and then the sets at these offsets, combined.
  Elements Reduce(const Dims& offsets) {
    if (call_.is_tracked()) return ReduceInAnyOrder(offsets);
    Elements total = At(kOnPadding);
    for (const int64_t offset : offsets) total = (*this)(total, At(offset));
    return total;
  }

  // The same, but a plain sum of floats is rounded only at its end.
  Elements ReduceWide(const Dims& offsets) {
    if (call_.is_tracked() || OnlyOp() != OpKind::kAdd || !IsInexact(call_.results[0].element()))
      return Reduce(offsets);
    Elements total = At(kOnPadding);
    for (const int64_t offset : offsets) total[0].value += At(offset)[0].value;
    return total;
  }

  // An integer sum or product must be in range however it is grouped.
  void RequireNoOverflow(const Elements& first, const Dims& offsets) const {
    const ir::Region& body = call_.op.regions[region_];
    for (size_t i = 0; i < first.size() && offsets.size() > 1; ++i) {
      const ElementType type = call_.results[i].element();
      // One that is part of a longer formula counts too.
      const auto has = [&](OpKind kind) {
        return std::ranges::any_of(body.ops, [&](const ir::Op& op) {
          return op.kind == kind && std::ranges::count(op.operands, body.parameters[i]) > 0;
        });
      };
      const bool multiplies = has(OpKind::kMultiply);
      if (!IsInteger(type) || (!multiplies && !has(OpKind::kAdd))) continue;
      Wide total = Abs(first[i].value.real());
      for (const int64_t offset : offsets) {
        const Wide size = Abs(At(offset)[i].value.real());
        total = multiplies ? std::max<Wide>(total, 1) * std::max<Wide>(size, 1) : total + size;
      }
      call_.OpenIf(total > GreatestInteger(type), "a reduction may overflow");
    }
  }

 private:
  // The specification keeps the inputs' order, but leaves the grouping open, and how often the
  // initial values come in.
  Elements ReduceInAnyOrder(const Dims& offsets) {
    Elements initial = At(kOnPadding);
    RequireSame((*this)(initial, initial), initial);
    if (offsets.empty()) return initial;
    RequireNoOverflow(initial, offsets);
    const bool is_one_op = OnlyOp() != OpKind::kUnknown;
    if (is_one_op && !IsMonoid(OnlyOp())) LeftOpen("a reduction's op is not associative");
    Elements total = initial;
    for (const int64_t offset : offsets) {
      const Elements next = At(offset);
      RequireSame((*this)(initial, next), next);
      Elements combined = (*this)(total, next);
      if (!is_one_op) {
        RequireSame((*this)(next, initial), next);
        if (!std::ranges::equal(combined, (*this)(next, total), Overlap))
          call_.Note(Caveat::kOrderedReduction);
      }
      total = std::move(combined);
    }
    // The initial values may come in anywhere, or not at all, and a zero takes its sign from that.
    for (size_t i = 0; i < total.size(); ++i)
      total[i].doubt.sign_is_open |= IsInexact(call_.results[i].element()) &&
                                     HasZeroPart(total[i].value, call_.results[i].element());
    if (is_one_op && total[0].doubt.radius == 0) return total;
    Elements backwards = At(offsets.back());
    for (size_t i = offsets.size() - 1; i-- > 0;) backwards = (*this)(At(offsets[i]), backwards);
    Agree(total, backwards);
    Agree(total, Tree(offsets, initial));
    return total;
  }

  static void RequireSame(const Elements& combined, const Elements& alone) {
    if (!std::ranges::equal(combined, alone, Overlap))
      LeftOpen("a reduction's initial values are no identity");
  }

  static bool IsMonoid(OpKind op) {
    using enum OpKind;
    return op == kAdd || op == kMultiply || op == kMaximum || op == kMinimum || op == kAnd ||
           op == kOr || op == kXor;
  }

  // Pairs, and pairs of pairs, with the initial values before each input.
  Elements Tree(std::span<const int64_t> offsets, const Elements& initial) {
    if (offsets.size() == 1) return (*this)(initial, At(offsets[0]));
    const Elements left = Tree(offsets.first(offsets.size() / 2), initial);
    return (*this)(left, Tree(offsets.subspan(offsets.size() / 2), initial));
  }

  static void Agree(Elements& total, const Elements& other) {
    for (size_t i = 0; i < total.size(); ++i)
      total[i] =
          Reconciled(total[i], other[i], "a reduction's body and initial values are no monoid");
  }

  const Invocation& call_;
  size_t region_;
  size_t first_input_;
  size_t first_initial_;
  Elements arguments_;
};

void Store(Invocation& call, int64_t offset, const Elements& set) {
  for (size_t i = 0; i < set.size(); ++i) call.results[i].Set(offset, set[i]);
}

void Reduce(Invocation& call) {
  const Dims& dims = call.in(0).dims();
  const Dims kept = ir::OtherAxes(std::ssize(dims), call.op.attributes.Integers("dimensions"));
  const Dims steps = OffsetsAlong(dims, ir::OtherAxes(std::ssize(dims), kept));
  Combiner combiner(call, 0, 0, call.results.size());
  int64_t next = 0;
  for (const int64_t start : OffsetsAlong(dims, kept)) {
    Dims offsets = steps;
    for (int64_t& offset : offsets) offset += start;
    Store(call, next++, combiner.ReduceWide(offsets));
  }
}

// Gives `take` the offsets that each place of the op's window covers in its first operand.
void ForEachWindow(const Invocation& call, const Dims& positions,
                   const std::function<void(int64_t place, Dims offsets)>& take) {
  const ir::Window window = ir::Window::Of(call.op);
  const Dims& dims = call.in(0).dims();
  const Dims strides = RowMajorStrides(dims);
  RequireSomethingLeft(call, window, dims);
  call.Spend(Product(positions) * Product(window.sizes));
  int64_t next = 0;
  ForEachIndex(positions, [&](const Dims& position) {
    take(next++, WindowOffsets(window, position, dims, strides));
  });
}

void ReduceWindow(Invocation& call) {
  Combiner combiner(call, 0, 0, call.results.size());
  ForEachWindow(call, Dims(call.results[0].dims()), [&](int64_t place, const Dims& offsets) {
    Store(call, place, combiner.ReduceWide(offsets));
  });
}

void SelectAndScatter(Invocation& call) {
  const Tensor& operand = call.in(0);
  Elements answer;
  const auto choose = [&](int64_t a, int64_t b) {
    call.regions[0](std::array{operand.Get(a), operand.Get(b)}, answer);
    return answer[0].value != Scalar() ? a : b;
  };
  std::vector<Dims> sources(operand.size());
  ForEachWindow(call, call.in(1).dims(), [&](int64_t place, Dims offsets) {
    std::erase(offsets, kOnPadding);
    call.OpenIf(offsets.empty(), "a window has nothing to select");
    if (offsets.empty()) return;
    int64_t chosen = offsets[0];
    for (const int64_t offset : std::span(offsets).subspan(1)) chosen = choose(chosen, offset);
    sources[chosen].push_back(place);
    if (!call.is_tracked()) return;
    // Then every grouping comes to the same one.
    for (const int64_t other : offsets) {
      call.OpenIf(
          other != chosen && choose(std::min(other, chosen), std::max(other, chosen)) != chosen,
          "a selection depends on the grouping");
      if (choose(std::max(other, chosen), std::min(other, chosen)) != chosen)
        call.Note(Caveat::kOrderedReduction);
    }
  });
  Combiner combiner(call, 1, 1, 2);
  for (int64_t i = 0; i < operand.size(); ++i) Store(call, i, combiner.Reduce(sources[i]));
}

// By offset in the results, those of the updates that land there.
std::map<int64_t, Dims> LandingPlaces(const Invocation& call) {
  const Dims& dims = call.in(0).dims();
  const Dims& updates = call.operands.back()->dims();
  const bool must_be_unique = call.is_tracked() && call.op.attributes.Bool("unique_indices", false);
  Dims last = updates;
  for (int64_t& size : last) --size;
  call.Spend(4 * Product(updates));
  Indexer indexer(call, call.in(call.results.size()), std::ssize(updates));
  std::map<int64_t, Dims> places;
  std::set<Dims> seen;
  int64_t next = 0;
  ForEachIndex(updates, [&](const Dims& update) {
    const Dims& start = indexer.Start(update);
    Dims index = start;
    indexer.AddWindowIndex(update, index);
    call.OpenIf(must_be_unique && !seen.insert(index).second, "indices are not unique");
    if (InBounds(index, dims)) {
      Dims end = start;
      indexer.AddWindowIndex(last, end);
      const bool is_part = !InBounds(start, dims) || !InBounds(end, dims);
      if (is_part) call.Note(Caveat::kPartWindow);
      const bool is_dropped = is_part && call.is_tracked() && call.tracking->drops_part_windows;
      if (!is_dropped) places[Offset(index, dims)].push_back(next);
    }
    ++next;
  });
  return places;
}

void Scatter(Invocation& call) {
  constexpr std::string_view kWhyOpen = "a scatter depends on the order of its updates";
  const size_t count = call.results.size();
  Combiner combiner(call, 0, count + 1, 0);
  for (size_t i = 0; i < count; ++i) {
    const Tensor& input = call.in(i);
    Tensor& result = call.results[i];
    if (input.element() == result.element()) result = input;
    for (int64_t at = 0; input.element() != result.element() && at < input.size(); ++at)
      result.Set(at, call.Converted(input.Get(at), input.element(), result.element()));
  }
  for (const auto& [place, updates] : LandingPlaces(call)) {
    const Elements first = combiner.From(0, place);
    if (call.is_tracked()) combiner.RequireNoOverflow(first, updates);
    Elements before;
    Elements total = first;
    for (size_t k = 0; k < updates.size(); ++k) {
      Elements next = combiner(total, combiner.At(updates[k]));
      if (call.is_tracked() && k > 0) {
        const Elements swapped =
            combiner(combiner(before, combiner.At(updates[k])), combiner.At(updates[k - 1]));
        for (size_t i = 0; i < count; ++i) next[i] = Reconciled(next[i], swapped[i], kWhyOpen);
      }
      before = std::exchange(total, std::move(next));
    }
    if (call.is_tracked() && updates.size() > 2) {
      Elements backwards = first;
      for (size_t k = updates.size(); k-- > 0;)
        backwards = combiner(backwards, combiner.At(updates[k]));
      for (size_t i = 0; i < count; ++i) total[i] = Reconciled(total[i], backwards[i], kWhyOpen);
    }
    Store(call, place, total);
  }
}

void Map(Invocation& call) {
  Elements arguments(call.operands.size());
  Elements mapped;
  for (int64_t i = 0; i < call.results[0].size(); ++i) {
    for (size_t k = 0; k < arguments.size(); ++k) arguments[k] = call.in(k).Get(i);
    call.regions[0](arguments, mapped);
    Store(call, i, mapped);
  }
}

}  // namespace

OpKind OnlyOpOf(const ir::Region& body) {
  const bool is_one_op = body.ops.size() == 1 && body.results == body.ops[0].results &&
                         std::ranges::is_permutation(body.ops[0].operands, body.parameters);
  return is_one_op ? body.ops[0].kind : OpKind::kUnknown;
}

bool EvaluateReduction(Invocation& call) {
  switch (call.op.kind) {
    case OpKind::kMap:
      Map(call);
      break;
    case OpKind::kReduce:
      Reduce(call);
      break;
    case OpKind::kReduceWindow:
      ReduceWindow(call);
      break;
    case OpKind::kScatter:
      Scatter(call);
      break;
    case OpKind::kSelectAndScatter:
      SelectAndScatter(call);
      break;
    default:
      return false;
  }
  return true;
}

}  // namespace assay::reference
