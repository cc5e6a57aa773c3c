#include "assay/conformance/programs/shrink/shrink.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "assay/conformance/programs/shrink/attributes.h"
#include "assay/conformance/programs/shrink/axes.h"
#include "assay/conformance/programs/shrink/edits.h"
#include "assay/conformance/reference/interpreter.h"
#include "assay/core/base/elements.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"
#include "assay/core/ir/text/printer.h"

namespace assay::programs {
namespace {

using Clock = std::chrono::steady_clock;
using enum ElementType;
using ir::OpKind;

// Values are made plain only for the reader's sake, so they get few trials.
constexpr int kMostValueTrials = 20;

// From the plainest on. So that one cause comes to one program, a type gives way to an earlier one.
constexpr std::array kTypesInOrder = {kI32, kF32, kBool, kI8,  kU32, kC64, kBF16, kI64,
                                      kU8,  kF64, kF16,  kI16, kU16, kU64, kC128};

std::vector<ElementType> PlainerTypes(ElementType type) {
  std::vector<ElementType> types;
  for (const ElementType other : kTypesInOrder) {
    if (other == type) break;
    const bool is_alike =
        Info(other).kind == Info(type).kind || (IsInteger(other) && IsInteger(type));
    if (is_alike || other == kI32 || (other == kF32 && IsInexact(type))) types.push_back(other);
  }
  return types;
}

// Each step must lower this, so shrinking ends.
struct Size {
  int64_t ops = 0;     // Not counting constants.
  int64_t values = 0;  // Results of the program and of its ops, operands and regions.
  int64_t odd_ops = 0;
  int64_t odd_types = 0;
  int64_t ranks = 0;
  int64_t odd_attributes = 0;
  int64_t extent = 0;  // The sum of all dimensions, with an empty one as 2.
  int64_t telling = 0;

  auto operator<=>(const Size&) const = default;
};

// As an index, 0 is always in range. Most elementwise ops have an ordinary result for 1.
reference::Scalar PlainValue(const Problem& problem) {
  const std::vector<ir::Op>& ops = problem.main().body.ops;
  return !problem.exact && !ops.empty() && ir::IsElementwise(ops.back().kind) ? 1 : 0;
}

Size SizeOf(const Problem& problem) {
  Size size{.values = std::ssize(problem.main().body.results)};
  const auto add_shape = [&](const Dims& dims) {
    size.ranks += std::ssize(dims);
    for (const int64_t length : dims) size.extent += length == 0 ? 2 : length;
  };
  for (const ir::Function& function : problem.module.functions) {
    ir::Walk(function.body, [&](const ir::Op& op) {
      if (op.kind != OpKind::kConstant) {
        ++size.ops;
        size.values += std::ssize(op.results) + std::ssize(op.operands) + std::ssize(op.regions);
      }
      size.odd_ops += op.kind == OpKind::kAdd || op.kind == OpKind::kNegate ? 0
                      : op.kind == OpKind::kMaximum                         ? 1
                                                                            : 2;
      size.odd_attributes += Strangeness(op) + (op.kind == OpKind::kConstant ? 1 : 0);
      for (const ir::ValueId result : op.results) add_shape(function.ArrayOf(result).dims);
    });
  }
  for (const ElementType type : TypesIn(problem))
    size.odd_types += std::ranges::find(kTypesInOrder, type) - kTypesInOrder.begin();
  const reference::Scalar plain = PlainValue(problem);
  for (const HostArray& input : problem.inputs) {
    add_shape(input.dims());
    // Conditions keep the type in the program whatever becomes of the data.
    size.odd_types += input.element() == kBool ? 1 : 0;
    for (int64_t i = 0, count = input.size(); i < count; ++i)
      size.telling += reference::Read(input, i) != plain;
  }
  return size;
}

class Shrinker {
 public:
  Shrinker(const Trial& fails, const ShrinkLimits& limits)
      : fails_(fails),
        limits_(limits),
        deadline_(Clock::now() + std::chrono::duration_cast<Clock::duration>(limits.time)) {}

  std::optional<Problem> Run(const Problem& problem) && {
    is_tracked_ = problem.exact;
    if (!is_tracked_ || !Try([&] { return TrackedProblem(problem.module, problem.inputs); })) {
      is_tracked_ = false;
      tried_.clear();
      if (!Try([&] { return problem; })) return std::nullopt;
    }
    Try([&] { return Inlined(best_); });
    while (DropResults() || (IsLarge() && ChangeShapes()) || (is_tracked_ && DropOps()) ||
           ChangeShapes()) {
    }
    // Without tracking, nothing says that an exact problem is still one with other values.
    for (size_t input = 0; (is_tracked_ || !best_.exact) && input < best_.inputs.size(); ++input)
      MakePlain(input);
    return std::move(best_);
  }

 private:
  Expected Expect(const Problem& problem) const {
    if (is_tracked_) return Expected::Of(problem);
    Expected expected;
    if (!limits_.needs_expected) return expected;
    for (HostArray& result : reference::Evaluate(problem.module, problem.inputs))
      expected.results.emplace_back(std::move(result));
    return expected;
  }

  bool IsNew(const Problem& problem) {
    std::string text = ir::Print(problem.module);
    for (const HostArray& input : problem.inputs)
      text.append(reinterpret_cast<const char*>(input.bytes().data()), input.bytes().size());
    return tried_.insert(StableHash(text)).second;
  }

  // Keeps the edit if it is smaller and still fails.
  bool Try(const std::function<Problem()>& edit) {
    if (size_ && (is_known_ || Clock::now() > deadline_)) return false;
    try {
      Problem candidate = edit();
      const Size size = SizeOf(candidate);
      if ((size_ && size >= *size_) || !IsNew(candidate)) return false;
      const Expected expected = Expect(candidate);
      // A fault must not turn into one that the profile may allow.
      if (size_ && !std::ranges::includes(caveats_, expected.caveats)) return false;
      const std::optional<Place> place = fails_(candidate, expected);
      if (!place) return false;
      std::tie(best_, size_, place_, caveats_) =
          std::tuple(std::move(candidate), size, *place, expected.caveats);
      is_known_ = limits_.is_known(best_);
      return true;
    } catch (const Error&) {
      return false;
    }
  }

  const ir::Region& body() const { return best_.main().body; }

  // Then each trial is slow, so the shapes come first.
  bool IsLarge() const { return size_.value_or(Size()).extent > 2000; }

  // The wrong one alone, or else the results without a stretch of them, halving its length.
  bool DropResults() {
    const ValueIds results = body().results;
    if (results.size() < 2) return false;
    if (Try([&] { return Returning(best_, {results[place_.result]}); })) return true;
    for (auto length = std::ssize(results) / 2; length > 0; length /= 2) {
      for (int64_t start = 0; start < std::ssize(results); start += length) {
        ValueIds others = results;
        others.erase(others.begin() + start,
                     others.begin() + std::min(start + length, std::ssize(others)));
        if (Try([&] { return Returning(best_, others); })) return true;
      }
    }
    return false;
  }

  // From the last op to the first, which cuts off the most. Gives whether any edit was kept.
  bool ForEachOp(const std::function<bool(size_t number, const ir::Op& op)>& edit) {
    bool is_changed = false;
    for (size_t number = OpsOf(best_).size(); number-- > 0;) {
      const std::vector<const ir::Op*> ops = OpsOf(best_);
      if (number < ops.size()) is_changed |= edit(number, ir::Op(*ops[number]));
    }
    return is_changed;
  }

  bool TryEach(size_t count, const std::function<Problem(size_t)>& edit) {
    for (size_t i = 0; i < count; ++i) {
      if (Try([&] { return edit(i); })) return true;
    }
    return false;
  }

  // The steps that can drop the most come first.
  bool DropOps() {
    for (const ir::Op& op : std::vector(body().ops)) {
      if (op.kind == OpKind::kConstant) continue;
      if (TryEach(op.results.size(), [&](size_t i) { return Returning(best_, {op.results[i]}); }))
        return true;
    }
    bool is_changed = ForEachOp([&](size_t number, const ir::Op& op) {
      if (op.kind == OpKind::kConstant || op.results == body().results) return false;
      return Try([&] { return WithOpAsInput(best_, number); }) ||
             Try([&] { return WithOpAsConstant(best_, number); });
    });
    is_changed |=
        ForEachOp([&](size_t number, const ir::Op& op) { return SimplifyRegions(number, op); });
    is_changed |= ForEachOp([&](size_t number, const ir::Op& op) {
      const size_t parts = std::max({op.operands.size(), op.results.size(), op.regions.size()});
      return TryEach(op.operands.size(),
                     [&](size_t i) { return WithOpBypassed(best_, number, i); }) ||
             TryEach(parts, [&](size_t i) { return WithoutPart(best_, number, parts - 1 - i); }) ||
             DropReturnedPart(number, op);
    });
    return is_changed || (!HasShapeOperands() && MakeOpsPlain());
  }

  // Another of the op's results is returned in its place, such as a sort's keys for its values.
  bool DropReturnedPart(size_t number, const ir::Op& op) {
    const auto returned = std::ranges::find(op.results, body().results[0]);
    if (body().results.size() > 1 || op.results.size() < 2 || returned == op.results.end())
      return false;
    return TryEach(op.results.size(), [&](size_t i) {
      return WithoutPart(Returning(best_, {op.results[i]}), number, returned - op.results.begin());
    });
  }

  bool SimplifyRegions(size_t number, const ir::Op& op) {
    constexpr std::array kPlainOps = {OpKind::kAdd, OpKind::kMaximum, OpKind::kCompare};
    for (size_t region = 0; region < op.regions.size(); ++region) {
      const bool is_compound = op.regions[region].ops.size() > 1 || op.kind == OpKind::kMap;
      if (TryEach(2, [&](size_t i) { return WithRegionInPlace(best_, number, region, i == 1); }) ||
          TryEach(kPlainOps.size(),
                  [&](size_t i) { return WithPlainRegion(best_, number, region, kPlainOps[i]); }) ||
          TryEach(is_compound ? 3 : 0, [&](size_t i) {
            return WithOnlyRegion(best_, number, region, place_.element + i);
          }))
        return true;
    }
    return false;
  }

  // Those are constants that repeat a shape, so neither can change alone.
  bool HasShapeOperands() const {
    return std::ranges::any_of(OpsOf(best_), [](const ir::Op* op) {
      return op->kind >= OpKind::kDynamicBroadcastInDim && op->kind <= OpKind::kDynamicReshape;
    });
  }

  bool MakeOpsPlain() {
    bool is_changed = false;
    for (const ElementType from : TypesIn(best_)) {
      const std::vector<ElementType> types = PlainerTypes(from);
      is_changed |=
          TryEach(types.size(), [&](size_t i) { return WithType(best_, from, types[i]); });
    }
    is_changed |= ForEachOp([&](size_t number, const ir::Op& op) {
      if (op.kind != OpKind::kConstant)
        return TryEach(kWaysToPlainOp, [&](size_t way) { return WithPlainOp(best_, number, way); });
      return IsData(op.results[0]) && Try([&] { return WithOpAsInput(best_, number); });
    });
    is_changed |= ForEachOp([&](size_t number, const ir::Op& /*op*/) {
      bool is_plainer = false;
      while (MakeAttributesPlainer(number)) is_plainer = true;
      return is_plainer;
    });
    return is_changed;
  }

  // Not an initial value, a start or the like, which is easier to read as a constant.
  bool IsData(ir::ValueId constant) const {
    return best_.main().ArrayOf(constant).rank() > 0 ||
           std::ranges::any_of(body().ops, [&](const ir::Op& op) {
             const auto found = std::ranges::find(op.operands, constant);
             const bool is_first = found == op.operands.begin() && op.kind != OpKind::kWhile;
             return found != op.operands.end() &&
                    (is_first || ir::IsElementwise(op.kind) || best_.inputs.empty());
           });
  }

  bool MakeAttributesPlainer(size_t number) {
    const std::vector<const ir::Op*> ops = OpsOf(best_);
    if (number >= ops.size()) return false;
    const std::vector<ir::Attributes> choices = PlainerAttributes(*ops[number], best_.main());
    return TryEach(choices.size(), [&](size_t i) {
      Problem problem = best_;
      OpAt(problem, number).attributes = choices[i];
      return Refitted(std::move(problem));
    });
  }

  int64_t LengthOf(const Axes& axes) const {
    return best_.main().ArrayOf(axes[0].value).dims[axes[0].axis];
  }

  // Just the wrong element's place, and then less and less off either end.
  bool CutAxes(const Axes& axes) {
    const auto keep = [&](int64_t start, int64_t size) {
      return Try([&] { return WithAxesCut(best_, axes, start, size); });
    };
    if (LengthOf(axes) == 0) return keep(0, 1);
    const ir::ValueId result = body().results[place_.result];
    const Dims dims = best_.main().ArrayOf(result).dims;
    const auto own = std::ranges::find(axes, result, &Axis::value);
    const bool has_place = own != axes.end() && place_.element < Product(dims);
    if (keep(has_place ? Unravel(place_.element, dims)[own->axis] : 0, 1)) return true;
    bool is_cut = false;
    for (int64_t dropped = LengthOf(axes) / 2; dropped > 0;) {
      const int64_t size = LengthOf(axes) - dropped;
      const bool is_kept = size > 0 && (keep(0, size) || keep(dropped, size));
      is_cut |= is_kept;
      dropped = is_kept ? std::min(dropped, LengthOf(axes) / 2) : dropped / 2;
    }
    return is_cut;
  }

  bool ChangeShapes() {
    if (HasShapeOperands() || best_.module.functions.size() > 1) return false;
    bool is_changed = false;
    // The longest first, since each trial costs as much as the program is large.
    std::vector<Axes> sets = AxisSets(best_, /*of_any_size=*/false);
    std::ranges::stable_sort(sets, std::greater(),
                             [&](const Axes& axes) { return LengthOf(axes); });
    for (const Axes& axes : sets) is_changed |= LengthOf(axes) != 1 && CutAxes(axes);
    for (size_t i = 0; is_tracked_ && i < (sets = AxisSets(best_, /*of_any_size=*/true)).size();) {
      const bool is_gone = Try([&] { return WithoutAxes(best_, sets[i]); });
      is_changed |= is_gone;
      i += is_gone ? 0 : 1;
    }
    return is_changed;
  }

  // Stretches of the input, from the whole of it down to single elements.
  void MakePlain(size_t input) {
    std::vector<std::pair<int64_t, int64_t>> stretches = {{0, best_.inputs[input].size()}};
    for (size_t next = 0; next < stretches.size() && next < kMostValueTrials; ++next) {
      const auto [start, end] = stretches[next];
      const bool done = Try([&, start = start, end = end] {
        Problem plain = best_;
        for (int64_t i = start; i < end; ++i)
          reference::Write(plain.inputs[input], i, PlainValue(plain));
        return plain;
      });
      if (const int64_t middle = (start + end) / 2; !done && middle > start)
        stretches.insert(stretches.end(), {{start, middle}, {middle, end}});
    }
  }

  const Trial& fails_;
  const ShrinkLimits& limits_;
  Clock::time_point deadline_;
  bool is_tracked_ = false;
  std::set<uint64_t> tried_;
  Problem best_;
  std::optional<Size> size_;
  Place place_;
  reference::Caveats caveats_;
  bool is_known_ = false;
};

}  // namespace

std::optional<Problem> Shrink(const Problem& problem, const Trial& fails,
                              const ShrinkLimits& limits) {
  return Shrinker(fails, limits).Run(problem);
}

std::string SizeText(const Problem& problem) {
  int64_t elements = 0;
  for (const HostArray& input : problem.inputs) elements += input.size();
  return Count(SizeOf(problem).ops, "op") + " and " + Count(elements, "input element");
}

}  // namespace assay::programs
