#include "assay/core/sparse/ops.h"

#include "assay/core/base/declare_flag.h"
#include "assay/core/base/fail.h"
#include "assay/core/ir/passes/linker.h"
#include "assay/core/ir/sparse_composite.h"
#include "assay/core/sparse/decompositions.h"
#include "assay/core/trace/ops.h"
#include "assay/core/trace/recording.h"

namespace assay {
namespace {

using internal::RequireSound;
using ir::SparseOp;
using Kind = SparseOp::Kind;

ASSAY_FLAG(bool, kComposites, "sparse_composites", "true",
           "Whether sparse ops are traced as composites, which a plugin may run natively");

std::vector<Tensor> Emit(const SparseOp& op, const std::vector<Tensor>& operands) {
  if (!kComposites.Get()) return internal::Decompose(op, operands);
  ir::Builder inner;
  ir::Module decomposition;
  {
    const internal::Scope scope(inner);
    std::vector<Tensor> parameters;
    for (const ir::Type& type : OperandTypesOf(op))
      parameters.push_back(internal::Wrap(inner.Parameter(type)));
    decomposition =
        ir::ForLinking(inner.Finish(internal::Unwrap(internal::Decompose(op, parameters))));
  }
  ir::Builder& builder = internal::CurrentBuilder();
  ir::Attributes attributes = AttributesOf(op);
  attributes.Set("decomposition", ir::Attribute::Symbol(builder.Link(decomposition).name));
  return internal::Wrap(builder.Emit(ir::OpKind::kComposite, internal::Unwrap(operands),
                                     std::move(attributes), ResultTypesOf(op)));
}

std::string Describe(const SparseTensor& x) {
  return fmt::format("a {} {} array of {}", x.format == SparseFormat::kCsr ? "CSR" : "COO",
                     Name(x.values.element()), ToString(x.dims));
}

SparseOp Describe(Kind kind, const SparseTensor& a, int64_t depth, int64_t columns) {
  return {kind,    a.values.element(), a.format == SparseFormat::kCsr, a.dims[0], depth,
          columns, {a.values.dim(0)}};
}

void RequireAlike(const SparseTensor& a, const SparseTensor& b, bool shapes_fit,
                  std::string_view verb) {
  RequireSound(a);
  RequireSound(b);
  if (!shapes_fit || a.format != b.format || a.values.element() != b.values.element())
    Invalid("cannot {} {} and {}", verb, Describe(a), Describe(b));
}

SparseTensor Combine(SparseOp op, const SparseTensor& a, const SparseTensor& b, int64_t capacity) {
  capacity = std::min(capacity, op.rows * op.columns);
  if (capacity < 0 || capacity >= INT32_MAX)
    Invalid("a sparse result cannot have room for {} entries; give a capacity below 2^31",
            capacity);
  op.capacities.insert(op.capacities.end(), {b.values.dim(0), capacity});
  const std::vector<Tensor> parts =
      Emit(op, {a.values, a.indices, a.offsets, b.values, b.indices, b.offsets});
  return {a.format, {op.rows, op.columns}, parts[0], parts[1], parts[2]};
}

SparseTensor Elementwise(Kind kind, const SparseTensor& a, const SparseTensor& b) {
  RequireAlike(a, b, a.dims == b.dims, kind == Kind::kAdd ? "add" : "multiply");
  if (a.dims.size() != 2) {
    // A row costs memory and a column none, so as many axes as can go to the columns.
    int64_t split = std::ssize(a.dims) - 1;
    while (split > 0 && Product(std::span(a.dims).subspan(split - 1)) < INT32_MAX) --split;
    const Dims rows = ir::Range(split);
    const Dims columns = ir::OtherAxes(std::ssize(a.dims), rows);
    const SparseTensor first = internal::AsMatrix(a, rows, columns);
    return internal::FromMatrix(Elementwise(kind, first, internal::AsMatrix(b, rows, columns)),
                                a.dims, rows, columns);
  }
  return Combine(Describe(kind, a, 0, a.dims[1]), a, b,
                 kind == Kind::kAdd ? a.values.dim(0) + b.values.dim(0)
                                    : std::min(a.values.dim(0), b.values.dim(0)));
}

}  // namespace

void internal::RequireSound(const SparseTensor& x) {
  RequireSound(SparseType{x.format, x.dims, x.values.type(), x.indices.type(), x.offsets.type()});
}

Tensor ToDense(const SparseTensor& x) {
  RequireSound(x);
  const int64_t last = std::ssize(x.dims) - 1;
  return Reshape(internal::Densify(last == 1 ? x : internal::AsMatrix(x, ir::Range(last), {last})),
                 x.dims);
}

SparseTensor operator+(const SparseTensor& a, const SparseTensor& b) {
  return Elementwise(Kind::kAdd, a, b);
}
SparseTensor operator*(const SparseTensor& a, const SparseTensor& b) {
  return Elementwise(Kind::kMultiply, a, b);
}

Tensor MatMul(const SparseTensor& a, const Tensor& b) {
  RequireSound(a);
  if (a.dims.size() != 2 || b.rank() < 1 || b.rank() > 2 || a.dims[1] != b.dim(0) ||
      a.values.element() != b.element())
    Invalid("cannot take the product of {} and a {}", Describe(a), b.type().ToString());
  if (b.rank() == 1) return Reshape(MatMul(a, Reshape(b, {b.dim(0), 1})), {a.dims[0]});
  return Emit(Describe(Kind::kDenseProduct, a, b.dim(0), b.dim(1)),
              {a.values, a.indices, a.offsets, b})[0];
}

SparseTensor MatMul(const SparseTensor& a, const SparseTensor& b, std::optional<int64_t> capacity) {
  RequireAlike(a, b, a.dims.size() == 2 && b.dims.size() == 2 && a.dims[1] == b.dims[0],
               "take the product of");
  const int64_t most = std::min(a.values.dim(0), a.dims[0]) * std::min(b.values.dim(0), b.dims[1]);
  constexpr int64_t kHarmless = 1 << 24;
  if (!capacity && most > std::max(kHarmless, 16 * (a.values.dim(0) + b.values.dim(0))))
    Invalid("the product of {} and {} could have {} entries; give a capacity", Describe(a),
            Describe(b), most);
  return Combine(Describe(Kind::kProduct, a, b.dims[0], b.dims[1]), a, b, capacity.value_or(most));
}

SparseTensor SampledMatMul(const SparseTensor& sample, const Tensor& a, const Tensor& b) {
  RequireSound(sample);
  if (a.rank() != 2 || b.rank() != 2 || a.dim(1) != b.dim(0) ||
      sample.dims != Dims{a.dim(0), b.dim(1)} || a.element() != sample.values.element() ||
      b.element() != a.element()) {
    Invalid("{} cannot sample the product of a {} and a {}", Describe(sample), a.type().ToString(),
            b.type().ToString());
  }
  SparseTensor result = sample;
  result.values = Emit(Describe(Kind::kSampledProduct, sample, a.dim(1), b.dim(1)),
                       {sample.values, sample.indices, sample.offsets, a, Transpose(b)})[0];
  return result;
}

}  // namespace assay
