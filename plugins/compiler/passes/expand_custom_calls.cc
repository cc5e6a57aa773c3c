// The custom calls that JAX lowers some ops to. Those named after LAPACK, and the sparse product,
// are what it sends to a platform called "cpu", where it expects jaxlib's own kernels. It
// sends the gamma functions to "cuda" too.
#include <algorithm>
#include <array>
#include <bit>

#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"
#include "assay/plugins/compiler/passes/matrix_stacks.h"

namespace assay::compiler {
namespace {

using ir::Attribute;
using ir::Op;
using ir::OpKind;

// LAPACK's options are letters.
bool Says(const Op& op, std::string_view option, char letter) {
  return ConfigOf(op).Integer(option) == letter;
}

Values Forward(const Op& /*op*/, const Values& in) { return in; }

Values Discard(const Op& /*op*/, const Values& /*in*/) { return {}; }

template <OpKind kKind>
Values Elementwise(const Op& /*op*/, const Values& in) {
  return {Apply(kKind, in)};
}

Values Cholesky(const Op& op, const Values& in) {
  const bool lower = Says(op, "uplo", 'L');
  in[0].builder->Emit(OpKind::kCholesky, in);  // For its checks alone.
  const Value factor = ExpandCholesky(in[0], lower);
  const auto along = [&](int64_t back) {
    return ir::Iota(*factor.builder, {ElementType::kI64, factor.dims()}, factor.rank() - back);
  };
  return {Select(Compare(along(2), lower ? "GE" : "LE", along(1)), factor, in[0]),
          FirstBadPivot(factor, /*must_be_positive=*/true)};
}

Values TriangularSolve(const Op& op, const Values& in) {
  const char* const transpose = Says(op, "trans_x", 'N')   ? "NO_TRANSPOSE"
                                : Says(op, "trans_x", 'T') ? "TRANSPOSE"
                                                           : "ADJOINT";
  const Op solve{.attributes = {{"left_side", Attribute::Bool(Says(op, "side", 'L'))},
                                {"lower", Attribute::Bool(Says(op, "uplo", 'L'))},
                                {"unit_diagonal", Attribute::Bool(Says(op, "diag", 'U'))},
                                {"transpose_a", Attribute::Enum("transpose", transpose)}}};
  in[0].builder->Emit(OpKind::kTriangularSolve, in, solve.attributes);  // For its checks alone.
  return {ExpandTriangularSolve(solve, in[0], in[1])};
}

Values Lu(const Op& /*op*/, const Values& in) {
  Values results = ExpandLu(in[0]);
  results.push_back(FirstBadPivot(results[0], /*must_be_positive=*/false));
  return results;
}

Values Qr(const Op& /*op*/, const Values& in) { return ExpandQr(in[0]); }
Values Reflectors(const Op& /*op*/, const Values& in) { return {ExpandReflectors(in[0], in[1])}; }

// The operands are the entries, where each row starts, their columns, and a vector or a matrix.
Values SparseProduct(const Op& /*op*/, const Values& in) {
  const Value entries = in[0];
  const Value starts = in[1];
  const Value dense = in[3];
  ir::Builder& builder = *dense.builder;
  const int64_t rows = starts.dims()[0] - 1;
  Dims dims = dense.dims();
  dims[0] = rows;
  const Value zeros = ir::Splat(builder, {dense.element(), dims}, 0);
  if (entries.type().size() == 0 || dense.type().size() == 0 || rows == 0) return {zeros};

  // Each entry's row, by bisection. Padding comes out as one past the last, which scatter drops.
  const Value place = ir::Iota(builder, {starts.element(), entries.dims()}, 0);
  ir::IndexingAxes axes{.collapsed = {0}, .index_map = {0}, .index_vector = 1};
  Value row = Like(place, 0);
  for (auto step = std::bit_floor(static_cast<uint64_t>(rows)); step > 0; step /= 2) {
    const Value next = Apply(OpKind::kMinimum, {row + Like(row, static_cast<double>(step)),
                                                Like(row, static_cast<double>(rows))});
    row = Select(Compare(ir::Gather(starts, next, axes, {1}), "LE", place), next, row);
  }
  for (int64_t axis = 1; axis < dense.rank(); ++axis) axes.window.push_back(axis);
  dims[0] = 1;
  const Value picked = ir::Gather(dense, in[2], axes, dims);
  return {ir::Scatter(zeros, row, picked * Broadcast(entries, picked.dims(), {0}), axes,
                      ir::Combiner(OpKind::kAdd))};
}

struct KnownCall {
  std::string_view pattern;
  std::string_view ranks;  // The least that each operand may have. Empty for any operands.
  Values (*expand)(const Op&, const Values&);
};

constexpr std::array kKnownCalls = std::to_array<KnownCall>({
    {"Sharding", "", Forward},
    {"LayoutConstraint", "", Forward},
    {"annotate_device_placement", "", Forward},
    {"dce_sink", "", Discard},
    {"Qr", "2", Qr},
    {"ProductOfElementaryHouseholderReflectors", "21", Reflectors},
    {"lapack_?potrf_ffi", "2", Cholesky},
    {"lapack_?trsm_ffi", "22", TriangularSolve},
    {"lapack_?getrf_ffi", "2", Lu},
    {"lapack_?geqrf_ffi", "2", Qr},
    {"lapack_?orgqr_ffi", "21", Reflectors},
    {"lapack_?ungqr_ffi", "21", Reflectors},
    {"cpu_csr_sparse_dense_ffi", "1111", SparseProduct},
    {"*_lgamma_ffi", "0", Elementwise<OpKind::kLgamma>},
    {"*_digamma_ffi", "0", Elementwise<OpKind::kDigamma>},
});

}  // namespace

ir::Attributes ConfigOf(const Op& op) {
  const Attribute* config = op.attributes.Find("mhlo.backend_config");
  if (config == nullptr) config = op.attributes.Find("backend_config");
  return config != nullptr ? config->fields : ir::Attributes();
}

Values ExpandCustomCall(const Op& op, const Values& operands, const ir::Types& results) {
  const std::string_view target = op.attributes.Text("call_target_name");
  const auto* const known = std::ranges::find_if(
      kKnownCalls, [&](const KnownCall& call) { return MatchesGlob(call.pattern, target); });
  if (known == kKnownCalls.end()) Unimplemented("the custom call @{} is not supported", target);
  if (known->ranks.empty() ||
      std::ranges::equal(operands, known->ranks,
                         [](Value operand, char rank) { return operand.rank() >= rank - '0'; })) {
    const Values made = known->expand(op, operands);
    if (std::ranges::equal(made, results, {}, [](Value value) { return ir::Type(value.type()); }))
      return made;
  }
  Unimplemented("the custom call @{} is not supported with these types", target);
}

}  // namespace assay::compiler
