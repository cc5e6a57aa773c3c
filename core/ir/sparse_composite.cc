#include "assay/core/ir/sparse_composite.h"

#include <algorithm>
#include <array>

#include "assay/core/base/error.h"

namespace assay::ir {
namespace {

using SparseKind = SparseOp::Kind;

constexpr int64_t kVersion = 1;
constexpr std::array<std::string_view, 5> kNames = {
    "assay.sparse.add", "assay.sparse.multiply", "assay.sparse.product",
    "assay.sparse.dense_product", "assay.sparse.sampled_product"};

void AddMatrix(const SparseOp& op, int64_t rows, int64_t capacity, Types& types) {
  types.emplace_back(ArrayType{op.type, {capacity}});
  types.emplace_back(
      ArrayType{ElementType::kI32, op.compressed ? Dims{capacity} : Dims{2, capacity}});
  types.emplace_back(ArrayType{ElementType::kI32, op.compressed ? Dims{rows + 1} : Dims{}});
}

}  // namespace

std::optional<SparseOp> SparseOpOf(const Op& op, const Function& function) try {
  if (op.kind != OpKind::kComposite || op.operands.size() < 4 || op.results.empty())
    return std::nullopt;
  const auto* const name = std::ranges::find(kNames, op.attributes.Text("name"));
  if (name == kNames.end() || op.attributes.Integer("version", 0) != kVersion) return std::nullopt;
  const Attributes& fields = op.attributes.Fields("composite_attributes");
  const auto size = [&](ValueId value) { return function.ArrayOf(value).size(); };
  SparseOp sparse{static_cast<SparseKind>(name - kNames.begin()),
                  function.ArrayOf(op.operands[0]).element,
                  fields.Text("format") == "csr",
                  fields.Integer("rows"),
                  fields.Integer("depth"),
                  fields.Integer("columns"),
                  {size(op.operands[0])}};
  if (sparse.kind < SparseKind::kDenseProduct)
    sparse.capacities.insert(sparse.capacities.end(), {size(op.operands[3]), size(op.results[0])});
  const auto [least, most] =
      std::minmax({sparse.rows, sparse.depth, sparse.columns, std::ranges::max(sparse.capacities)});
  const bool sound = least >= 0 && most < INT32_MAX &&
                     (sparse.compressed || fields.Text("format") == "coo") &&
                     function.TypesOf(op.operands) == OperandTypesOf(sparse) &&
                     function.TypesOf(op.results) == ResultTypesOf(sparse);
  return sound ? std::optional(sparse) : std::nullopt;
} catch (const Error&) {
  return std::nullopt;  // An attribute is missing, or of another kind.
}

Attributes AttributesOf(const SparseOp& op) {
  Attribute fields{.kind = Attribute::Kind::kDictionary,
                   .fields = {{"format", Attribute::String(op.compressed ? "csr" : "coo")},
                              {"rows", Attribute::Integer(op.rows)},
                              {"depth", Attribute::Integer(op.depth)},
                              {"columns", Attribute::Integer(op.columns)}}};
  return {{"name", Attribute::String(std::string(kNames[static_cast<size_t>(op.kind)]))},
          {"composite_attributes", std::move(fields)},
          {"version", Attribute::Integer(kVersion, "i32")}};
}

Types OperandTypesOf(const SparseOp& op) {
  Types types;
  AddMatrix(op, op.rows, op.capacities[0], types);
  if (op.kind == SparseKind::kDenseProduct) {
    types.emplace_back(ArrayType{op.type, {op.depth, op.columns}});
  } else if (op.kind == SparseKind::kSampledProduct) {
    types.insert(types.end(), {ArrayType{op.type, {op.rows, op.depth}},
                               ArrayType{op.type, {op.columns, op.depth}}});
  } else {
    AddMatrix(op, op.kind == SparseKind::kProduct ? op.depth : op.rows, op.capacities[1], types);
  }
  return types;
}

Types ResultTypesOf(const SparseOp& op) {
  if (op.kind == SparseKind::kDenseProduct) return {ArrayType{op.type, {op.rows, op.columns}}};
  if (op.kind == SparseKind::kSampledProduct) return {ArrayType{op.type, {op.capacities[0]}}};
  Types types;
  AddMatrix(op, op.rows, op.capacities[2], types);
  return types;
}

}  // namespace assay::ir
