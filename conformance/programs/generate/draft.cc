#include "assay/conformance/programs/generate/draft.h"

#include <algorithm>
#include <utility>

#include "assay/conformance/programs/judge/tracked.h"
#include "assay/conformance/programs/shrink/edits.h"
#include "assay/core/base/fail.h"

namespace assay::programs {
namespace {

using ir::OpKind;

constexpr int64_t kMostElements = int64_t{1} << 19;
constexpr int64_t kMostRank = 6;

}  // namespace

void Need(bool condition) {
  if (!condition) throw Error(ErrorCode::kFailedPrecondition, "the rule does not apply");
}

Draft::Draft(Inputs& random, Style style)
    : random_(random),
      style_(std::move(style)),
      oracle_(builder_.function(), &tracking_),
      longest_(Product(style_.long_sizes)) {}

int64_t Draft::Size() {
  if (!style_.long_sizes.empty() && random_.Chance(0.4)) {
    const int64_t size = style_.long_sizes.back();
    style_.long_sizes.pop_back();
    return size;
  }
  if (random_.Chance(style_.empty_axes)) return 0;
  return random_.Chance(0.2) ? 1 : random_.Integer(2, style_.largest_size);
}

Dims Draft::Shape(int64_t rank, bool is_long) {
  Dims dims(rank);
  for (int64_t& size : dims) size = Size();
  if (is_long && rank > 0 && !style_.long_sizes.empty()) {
    dims[random_.Integer(0, rank - 1)] = style_.long_sizes.back();
    style_.long_sizes.pop_back();
  }
  // Ordinary axes make way, so that a program of high rank, or with a long axis, stays small.
  const int64_t most =
      rank == 0 ? 1 : std::max<int64_t>(300, std::ranges::max(dims) * (longest_ > 1000 ? 1 : 4));
  for (const int64_t axis : random_.Shuffled(ir::Range(rank))) {
    if (Product(dims) > most && dims[axis] <= style_.largest_size)
      dims[axis] = random_.Pick({1, 1, 2});
  }
  return dims;
}

int64_t Draft::AnyAxis(int64_t rank) {
  return rank - 1 -
         (random_.Chance(0.6) ? style_.favourite_axis % rank : random_.Integer(0, rank - 1));
}

Dims Draft::SomeAxes(int64_t rank) {
  if (rank == 0) return {};
  Dims axes = random_.Shuffled(ir::Range(rank));
  std::swap(axes[0], *std::ranges::find(axes, AnyAxis(rank)));
  const int64_t count = random_.Chance(0.5) ? 1 : random_.Integer(Unusual() ? 0 : 1, rank);
  axes.resize(count);
  std::ranges::sort(axes);
  return axes;
}

Value Draft::Argument(HostArray array) {
  const Value value = builder_.Parameter(array.type());
  inputs_.push_back(array);
  oracle_.SetArgument(value.id, std::move(array));
  return value;
}

Value Draft::Splat(const ArrayType& type, reference::Scalar value) {
  HostArray element({type.element, {}});
  reference::Write(element, 0, value);
  return builder_.Emit(OpKind::kConstant, {}, {{"value", ir::Attribute::Splat(type, element)}})[0];
}

Value Draft::Holding(HostArray array) {
  const bool is_argument = DrawSource(array.type(), /*has_range=*/true) == Source::kArgument;
  return is_argument ? Argument(std::move(array)) : ir::Constant(builder_, std::move(array));
}

// Programs have their scalars as constants, nearly always.
Value Draft::Scalar(ElementType type, reference::Scalar value) {
  HostArray array({type, {}});
  reference::Write(array, 0, value);
  return random_.Chance(0.8) ? ir::Constant(builder_, array) : Holding(array);
}

Source Draft::DrawSource(const ArrayType& type, bool has_range) {
  std::array weights = style_.sources;
  const auto weight = [&](Source source) -> double& {
    return weights[static_cast<size_t>(source)];
  };
  if (!style_.has_arguments)
    weight(Source::kConstant) += std::exchange(weight(Source::kArgument), 0);
  if (type.dims.empty()) weight(Source::kSplat) += 4;
  if (type.dims.empty() || type.element == ElementType::kBool) weight(Source::kIota) = 0;
  weight(Source::kIota) /= has_range ? 4 : 2;
  return static_cast<Source>(random_.Weighted(weights));
}

Value Draft::Operand(const ArrayType& type, const std::optional<Range>& range) {
  Need(type.size() <= kMostElements);
  std::optional<Value> value;
  switch (DrawSource(type, range.has_value())) {
    case Source::kArgument:
      value = Argument(DrawArray(random_, style_, type, range));
      break;
    case Source::kConstant:
      value = ir::Constant(builder_, DrawArray(random_, style_, type, range));
      break;
    case Source::kSplat:
      value = Splat(type, DrawNotable(random_, type.element, range));
      break;
    case Source::kIota:
      value = ir::Iota(builder_, type, AnyAxis(type.rank()));
      break;
    case Source::kInUse:
      value = ViewOfOneInUse(type);
      break;
    case Source::kMoved:
      value = Moved(type, range);
      break;
  }
  if (!value) value = Holding(DrawArray(random_, style_, type, range));
  Offer({*value});
  return *value;
}

std::optional<Value> Draft::ViewOfOneInUse(const ArrayType& type) {
  const auto has = [&](const ArrayType& other) {
    return std::ranges::equal(type.dims, other.dims, std::less_equal());
  };
  const Values same = InUse([&](const ArrayType& other) { return other == type; });
  if (!same.empty() && random_.Chance(0.7)) return random_.Pick(same);
  const Values alike = InUse([&](const ArrayType& other) {
    return other.dims.empty() ||
           (other.element == type.element && (has(other) || other.size() == type.size()));
  });
  if (alike.empty()) return std::nullopt;
  const Value whole = random_.Pick(alike);
  if (whole.rank() == 0) {
    const Value scalar = Convert(whole, type.element);
    return type.dims.empty() ? scalar : Broadcast(scalar, type.dims);
  }
  if (whole.type().size() == type.size()) return Reshape(whole, type.dims);
  Dims starts;
  Dims limits;
  for (int64_t axis = 0; axis < type.rank(); ++axis) {
    starts.push_back(random_.Integer(0, whole.dims()[axis] - type.dims[axis]));
    limits.push_back(starts.back() + type.dims[axis]);
  }
  return Slice(whole, starts, limits, Dims(type.rank(), 1));
}

Value Draft::Moved(const ArrayType& type, const std::optional<Range>& range) {
  const auto fresh = [&](ElementType element, const Dims& dims) {
    return Holding(DrawArray(random_, style_, {element, dims}, range));
  };
  const Dims axes = SomeAxes(type.rank());
  switch (random_.Integer(0, type.rank() == 0 ? 1 : 7)) {
    case 0:
      return Convert(fresh(DrawType(random_, "BSUF"), type.dims), type.element);
    case 1:
      return Reshape(fresh(type.element, random_.Shuffled(ir::Concat(type.dims, {1}))), type.dims);
    case 2: {
      const Dims order = random_.Shuffled(ir::Range(type.rank()));
      Dims dims(type.rank());
      for (int64_t axis = 0; axis < type.rank(); ++axis) dims[order[axis]] = type.dims[axis];
      return Transpose(fresh(type.element, dims), order);
    }
    case 3:
      return Reverse(fresh(type.element, type.dims), axes);
    case 4: {
      const int64_t axis = AnyAxis(type.rank());
      Dims first = type.dims;
      Dims second = type.dims;
      first[axis] = (type.dims[axis] + random_.Integer(0, 1)) / 2;
      second[axis] -= first[axis];
      return ir::Concatenate({fresh(type.element, first), fresh(type.element, second)}, axis);
    }
    default: {
      const Dims kept = ir::OtherAxes(type.rank(), axes);
      return Broadcast(fresh(type.element, ir::Pick(type.dims, kept)), type.dims, kept);
    }
  }
}

// The same op again, on some other operands.
std::optional<Value> Draft::Twin(Value x) {
  const std::vector<ir::Op>& ops = builder_.region().ops;
  const auto found = std::ranges::find(ops, ValueIds{x.id}, &ir::Op::results);
  if (found == ops.end() || found->operands.empty()) return std::nullopt;
  // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): new operands move `ops`.
  const ir::Op op = *found;
  const int64_t changed = random_.Integer(0, std::ssize(op.operands) - 1);
  Values operands;
  for (const ir::ValueId id : op.operands) {
    const Value old{&builder_, id};
    Need(builder_.TypeOf(id).is_array());
    const bool is_new = std::ssize(operands) == changed || (old.rank() > 0 && random_.Chance(0.4));
    operands.push_back(is_new ? Operand(old.type()) : old);
  }
  return builder_.Emit(op.kind, operands, op.attributes, {x.type()}, op.regions)[0];
}

Value Draft::Partner(Value x, const std::optional<Range>& range) {
  Offer({x});
  if (random_.Chance(0.08)) return x;
  if (random_.Chance(0.15))
    return random_.Pick(InUse([&](const ArrayType& type) { return type == x.type(); }));
  if (random_.Chance(0.25)) return Splat(x.type(), DrawNotable(random_, x.element(), range));
  const std::optional<Value> twin = random_.Chance(0.25) ? Twin(x) : std::nullopt;
  return twin ? *twin : Operand(x.type(), range);
}

Values Draft::InUse(const std::function<bool(const ArrayType&)>& wanted) const {
  Values found;
  std::ranges::copy_if(in_use_, std::back_inserter(found),
                       [&](Value value) { return wanted(builder_.TypeOf(value.id).array); });
  return found;
}

void Draft::Offer(const Values& values) {
  for (const Value value : values) {
    if (std::ranges::count(in_use_, value.id, &Value::id) == 0) in_use_.push_back(value);
  }
}

void Draft::CatchUp() {
  for (const std::vector<ir::Op>& ops = builder_.region().ops; ops_run_ < ops.size(); ++ops_run_) {
    for (const ir::ValueId result : ops[ops_run_].results) {
      const ArrayType& type = builder_.TypeOf(result).array;
      Need(type.size() <= kMostElements && type.rank() <= kMostRank);
      Need(style_.has_arrays || type.rank() == 0);
      Need(type.size() > 0 || style_.empty_axes > 0);
    }
    oracle_.Run(ops[ops_run_]);
  }
}

Values Draft::Try(const std::function<Values()>& add) {
  CatchUp();
  const size_t ops = ops_run_;
  const size_t in_use = in_use_.size();
  const std::vector<int64_t> long_sizes = style_.long_sizes;
  // A try may waste only so much, and a small program must not be able to afford an endless loop.
  const int64_t work_left = tracking_.work_left;
  int64_t elements = 4 * longest_;
  for (const Value value : in_use_) elements = std::max(elements, value.type().size());
  const int64_t allowed = tracking_.work_left = std::min(work_left, 30'000 + 100 * elements);
  try {
    Values results = add();
    CatchUp();
    tracking_.work_left = work_left - (allowed - tracking_.work_left);
    Offer(results);
    return results;
  } catch (const Error&) {
    builder_.region().ops.resize(ops_run_ = ops);
    in_use_.resize(in_use);
    style_.long_sizes = long_sizes;
    tracking_.work_left = work_left;
    return {};
  }
}

ir::Region Draft::Enclosed(const Values& arguments, const ir::RegionBody& body) {
  CatchUp();
  ir::Types types;
  for (const Value argument : arguments) types.push_back(builder_.TypeOf(argument.id));
  const std::shared_ptr<void> restore(
      nullptr, [this, ops = std::exchange(ops_run_, 0), in_use = in_use_.size()](void* /*none*/) {
        ops_run_ = ops;
        in_use_.resize(in_use);
        --depth_;
      });
  ++depth_;
  return builder_.MakeRegion(types, [&](const Values& parameters) {
    for (size_t i = 0; i < parameters.size(); ++i) {
      oracle_.Alias(parameters[i].id, arguments[i].id);
      if (types[i].is_array()) Offer({parameters[i]});
    }
    return body(parameters);
  });
}

Problem Draft::Finish(const Values& results) && {
  // Inlining numbers the values afresh: a twin's regions have the same ones as the first's.
  return Inlined(TrackedProblem(builder_.Finish(results), std::move(inputs_)));
}

}  // namespace assay::programs
