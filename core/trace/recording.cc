#include "assay/core/trace/recording.h"

#include <atomic>
#include <cmath>

#include "assay/core/base/elements.h"
#include "assay/core/base/fail.h"
#include "assay/core/trace/sizes.h"

namespace assay::internal {

struct Scope::State : std::enable_shared_from_this<State> {
  ir::Builder* builder = nullptr;
  State* outer = nullptr;
  std::atomic<bool> open = true;
};

struct Node {
  std::shared_ptr<const Scope::State> scope;
  ir::ValueId id;
  ArrayType type;
};

namespace {

using NodePtr = std::shared_ptr<const Node>;

thread_local Scope::State* innermost = nullptr;

ir::Value ValueOf(const Node& node) {
  if (!node.scope->open) {
    Invalid("a {} was used after the traced function or loop body that made it had returned",
            node.type.ToString());
  }
  if (node.scope->builder != &CurrentBuilder()) {
    Invalid("a {} of one traced function was used in another; pass it as an argument",
            node.type.ToString());
  }
  return {node.scope->builder, node.id};
}

template <typename Number>
uint64_t BitsOf(Number number, ElementType element) {
  if (IsInexact(element)) return EncodeFloat(PartType(element), static_cast<double>(number));
  // A long double holds every 64-bit integer exactly.
  const auto exact = static_cast<long double>(number);
  const long double limit = std::ldexp(1.0L, BitWidth(element) - (IsSigned(element) ? 1 : 0));
  if (exact != std::trunc(exact) || exact >= limit || exact < (IsSigned(element) ? -limit : 0))
    Invalid("{} is not a value of {}; Convert the tensor first", number, Name(element));
  return exact < 0 ? static_cast<uint64_t>(static_cast<int64_t>(exact))
                   : static_cast<uint64_t>(exact);
}

}  // namespace

Scope::Scope(ir::Builder& builder) : state_(std::make_shared<State>()) {
  state_->builder = &builder;
  state_->outer = std::exchange(innermost, state_.get());
}

Scope::~Scope() {
  state_->open = false;
  innermost = state_->outer;
}

ir::Builder& CurrentBuilder() {
  if (innermost == nullptr) {
    Fail(ErrorCode::kFailedPrecondition,
         "tensors exist only while a Jit traces its function, and on that thread");
  }
  return *innermost->builder;
}

const ArrayType& TypeOf(const Tensor& tensor) { return Access::Handle(tensor)->type; }

Tensor Wrap(ir::Value value) {
  return Access::Wrap<Tensor>(
      std::make_shared<const Node>(innermost->shared_from_this(), value.id, value.type()));
}

std::vector<Tensor> Wrap(const ir::Values& values) {
  std::vector<Tensor> tensors;
  tensors.reserve(values.size());
  for (const ir::Value value : values) tensors.push_back(Wrap(value));
  return tensors;
}

ir::Value Unwrap(const Tensor& tensor) { return ValueOf(*Access::Handle(tensor)); }

ir::Values Unwrap(const std::vector<Tensor>& tensors) {
  ir::Values values;
  for (const Tensor& tensor : tensors) values.push_back(Unwrap(tensor));
  return values;
}

ir::Value Unwrap(const Operand& operand, ElementType element) {
  return std::visit(
      [&]<typename Held>(const Held& held) {
        if constexpr (std::is_same_v<Held, NodePtr>) {
          return ValueOf(*held);
        } else {
          HostArray scalar({element, {}});
          SetPartBits(scalar, 0, BitsOf(held, element));
          return ir::Constant(CurrentBuilder(), std::move(scalar));
        }
      },
      Access::Handle(operand));
}

ir::Values Broadcast(std::string_view op, const std::vector<Operand>& operands) {
  const ArrayType* first = nullptr;
  Sizes sizes;
  for (const Operand& operand : operands) {
    const NodePtr* const node = std::get_if<NodePtr>(&Access::Handle(operand));
    if (node == nullptr) continue;
    const ArrayType& type = (*node)->type;
    if (first == nullptr) first = &type;
    if (type.element != first->element) {
      Invalid("{}: a {} and a {} have different element types; Convert one", op, first->ToString(),
              type.ToString());
    }
    sizes = CommonSizes(op, sizes, Access::Wrap<Tensor>(*node).sizes());
  }
  if (first == nullptr)
    Invalid("{}: numbers alone have no element type; make one a tensor with Full", op);
  ir::Values values;
  for (const Operand& operand : operands)
    values.push_back(Stretch(Unwrap(operand, first->element), sizes));
  return values;
}

int64_t Axis(int64_t axis, int64_t rank) {
  if (axis < -rank || axis >= rank) Invalid("an array of rank {} has no axis {}", rank, axis);
  return axis < 0 ? axis + rank : axis;
}

}  // namespace assay::internal

namespace assay {

Operand::Operand(const Tensor& tensor) : handle_(internal::Access::Handle(tensor)) {}

namespace {

[[noreturn]] void RefuseToRead(const Tensor& x) {
  Invalid(
      "the shape of a {} was read as numbers, which would fix it in a symbolic export; use size() "
      "or sizes(), and an op that takes them",
      internal::Spell(x));
}

}  // namespace

ElementType Tensor::element() const { return handle_->type.element; }
int64_t Tensor::rank() const { return handle_->type.rank(); }

const ArrayType& Tensor::type() const {
  if (internal::HasSymbolicShape(*this)) RefuseToRead(*this);
  return handle_->type;
}

int64_t Tensor::dim(int64_t axis) const {
  const int64_t dim = handle_->type.dims[internal::Axis(axis, rank())];
  if (IsSymbolicDim(dim)) RefuseToRead(*this);
  return dim;
}

}  // namespace assay
