// What the solves and factorisations are written with.
#pragma once

#include "assay/plugins/compiler/passes/expansions.h"

namespace assay::compiler {

// A stack of matrices as one array of rank 3, in a type that is fit to compute in.
inline Value AsStack(Value x) {
  const Dims dims = x.dims();
  const int64_t batch = Product(std::span(dims).first(dims.size() - 2));
  return Reshape(Convert(x, AccumulatorType(x.element())),
                 {batch, dims[dims.size() - 2], dims.back()});
}

inline Value Flip(Value stack) { return Transpose(stack, {0, 2, 1}); }

inline Value Counter(Value like, int64_t value) {
  return ir::Splat(*like.builder, {ElementType::kI64, {}}, static_cast<double>(value));
}

// The elements of `x` whose coordinate along `axis` compares to `bound` as `direction` says, and
// zeros.
inline Value Where(Value x, int64_t axis, std::string_view direction, Value bound) {
  const Value coordinates = ir::Iota(*x.builder, {ElementType::kI64, x.dims()}, axis);
  return Select(Compare(coordinates, direction, Broadcast(bound, x.dims())), x, Like(x, 0));
}

}  // namespace assay::compiler
