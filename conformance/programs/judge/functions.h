// What the suite asks of each elementwise op.
#pragma once

#include <span>
#include <string>

#include "assay/conformance/policy/exact_ops.h"
#include "assay/conformance/reference/scalar.h"
#include "assay/core/ir/ops.h"

namespace assay::programs {

// The op's name in case ids: the one without its dialect, unless two ops share that.
std::string CaseName(ir::OpKind op);

using policy::IsExact;

// Whether the specification gives the op a result for this type at all.
bool IsSpecified(ir::OpKind op, ElementType type);

// Whether it is one of CHLO's, which reach most backends as formulas of other ops. erf is not among
// them: it is a function of its own in XLA and in OpenCL.
bool IsComposed(ir::OpKind op);

// The gamma, zeta, Bessel and inverse error functions.
bool IsSpecialFunction(ir::OpKind op);

// Whether the op takes one or two floats, needs no attribute, and computes a float.
bool IsRealFunction(ir::OpKind op);

const char* RequirementOf(ir::OpKind op, ElementType type);

// Operands that backends are known to treat apart. They are judged apart too, so that a miss there
// neither hides a fault on ordinary operands nor is taken for one. Whether one normal float is in
// a corner must depend only on its sign and exponent: sweeps ask once for a whole block.
struct Corner {
  const char* name;
  const char* requirement;
  bool (*applies)(ir::OpKind op, ElementType type);
  bool (*holds)(ir::OpKind op, ElementType type, std::span<const reference::Scalar> operands);
};

std::span<const Corner> Corners();

// The first corner that the operands are in, or null.
const Corner* CornerOf(ir::OpKind op, ElementType type,
                       std::span<const reference::Scalar> operands);

// Whether a conversion gives another result if it goes by way of a float that lies between.
bool RoundsTwice(reference::Scalar x, ElementType to);

// The requirement that a wrong result on these operands misses. `type` is the last one's.
const char* RequirementAt(ir::OpKind op, ElementType type, ElementType result,
                          std::span<const reference::Scalar> operands);

}  // namespace assay::programs
