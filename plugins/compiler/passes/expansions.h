// Ops written in terms of the ones that simplify.h leaves.
#pragma once

#include <optional>

#include "assay/core/ir/build_ops.h"
#include "assay/plugins/compiler/plan.h"

namespace assay::compiler {

using ir::Value;
using ir::Values;

// expand_reductions.cc

// f32 for a smaller float, whose sums would otherwise lose most of their few bits, and i32 for a
// narrow integer.
ElementType AccumulatorType(ElementType type);
Values ExpandReduce(Values inputs, const Values& initial, const Dims& axes,
                    const ir::RegionBody& body);
// For a commutative op, and an initial value that may be taken in any number of times.
Value ExpandReduceFreely(Value x, Value initial, const Dims& axes, ir::OpKind kind);
Value ExpandSum(Value x, const Dims& axes);
Values ExpandSort(Values inputs, int64_t axis, const ir::RegionBody& less);
Values ExpandBatchNorm(const ir::Op& op, const Values& operands);

// expand_windows.cc

// The array with the shape [positions..., window sizes...] of every window's elements.
Value Windows(Value x, Value padding, const ir::Window& window);
Values ExpandReduceWindow(const Values& inputs, const Values& initial, const ir::Window& window,
                          const ir::RegionBody& body, bool may_scan = true);
// As a scan, if each window runs from an element to one end of an axis. The op and the initial
// value are as for ExpandReduceFreely.
std::optional<Value> ExpandCumulative(Value x, Value initial, const ir::Window& window,
                                      ir::OpKind kind);
Value ExpandSelectAndScatter(Value operand, Value source, Value initial, const ir::Window& window,
                             const ir::RegionBody& select, const ir::RegionBody& scatter);

// expand_convolution.cc

Value ExpandConvolution(const ir::Op& op, const Values& operands, const ArrayType& result,
                        const Target& target);

// expand_extremes.cc

// A reduction by maximum or minimum, done on integers, which compilers vectorise.
Value ExpandFloatExtreme(ir::OpKind kind, Value x, Value initial, const Dims& axes);
Values ExpandTopK(Value x, int64_t k);

// expand_linear_algebra.cc

Value Conjugate(Value x);
// The type to multiply and add in: one that holds both operands and the result.
ElementType ProductType(ElementType lhs, ElementType rhs, ElementType result);
Value ExpandDot(Value lhs, Value rhs, const ir::DotAxes& axes, ElementType result,
                bool may_be_coarse, const Target& target);
Value ExpandTriangularSolve(const ir::Op& op, Value a, Value b);
Value ExpandCholesky(Value a, bool lower);

// expand_precision.cc

// The two factors of a dot_general, with their block scales applied and rounded as its algorithm
// says.
Values PreparedFactors(const ir::Op& op, const Values& operands);
// A function that has the attribute result_accuracy. Throws UNIMPLEMENTED if that cannot be met.
Value ExpandAccurately(const ir::Op& op, Value x, const Target& target);

// expand_quantized.cc

// Rewrites a function so that it has the integers of each quantized type in its place.
void ExpandQuantized(ir::Function& function);

// expand_factorizations.cc

// The packed factors, and the i32 pivots, which count from 1.
Values ExpandLu(Value a);
// R above the reflectors, and their scales.
Values ExpandQr(Value a);
// The Q of those two.
Value ExpandReflectors(Value a, Value taus);
// For each matrix, an i32: the place, from 1, of the first zero on its diagonal, or else 0.
Value FirstBadPivot(Value factor, bool must_be_positive);

// expand_custom_calls.cc

// The dictionary of a custom call's settings. Empty if it has none.
ir::Attributes ConfigOf(const ir::Op& op);
// Throws UNIMPLEMENTED for a call that it does not know.
Values ExpandCustomCall(const ir::Op& op, const Values& operands, const ir::Types& results);

// expand_fft.cc

Value ExpandFft(Value x, std::string_view type, const Dims& lengths, const ArrayType& result,
                const Target& target);

// expand_random.cc

Values ExpandRngBitGenerator(Value state, std::string_view algorithm, const ArrayType& result);
// Each `stream` gives different numbers, and the same ones on every run.
Value ExpandRng(Value a, Value b, bool normal, const ArrayType& result, int64_t stream);

}  // namespace assay::compiler
