// What lies behind a Tensor: a value of the ir::Builder that its thread is recording into.
#pragma once

#include <memory>
#include <vector>

#include "assay/core/ir/build_ops.h"
#include "assay/core/runtime/access.h"
#include "assay/core/trace/tensor.h"

namespace assay::internal {

// A function or a region, while its code runs. Scopes nest on each thread.
class Scope {
 public:
  struct State;

  explicit Scope(ir::Builder& builder);
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;
  ~Scope();

 private:
  std::shared_ptr<State> state_;
};

// That of the innermost scope. Throws if this thread has none.
ir::Builder& CurrentBuilder();

// Unlike Tensor::type, it may hold the codes of symbolic dimensions.
const ArrayType& TypeOf(const Tensor& tensor);

Tensor Wrap(ir::Value value);
std::vector<Tensor> Wrap(const ir::Values& values);

// Each throws for a tensor that cannot be used in the innermost scope.
ir::Value Unwrap(const Tensor& tensor);
ir::Values Unwrap(const std::vector<Tensor>& tensors);

// The operand as a value. A number becomes a scalar of `element`, and must fit that.
ir::Value Unwrap(const Operand& operand, ElementType element);

// Values of one element type and one shape. `op` is for messages.
ir::Values Broadcast(std::string_view op, const std::vector<Operand>& operands);

// From 0 up. Throws unless it is an axis of something with this rank.
int64_t Axis(int64_t axis, int64_t rank);

}  // namespace assay::internal
