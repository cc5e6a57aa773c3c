// The sparse workloads. ci/sparse_vs_scipy.py does the same work in SciPy.
#include <numeric>

#include "assay/conformance/suites/performance/bench.h"
#include "assay/core/base/flags.h"
#include "assay/core/sparse/ops.h"

namespace assay::suite {
namespace {

using Vector = std::vector<double>;

constexpr int64_t kSampledDepth = 64;
constexpr int64_t kEinsumInner = 16;  // The size of j. That of i is the rest of the side.

struct Problem {
  SparseFormat format;
  int64_t side;
  int tenths;  // Of the elements, that are not zero.
};

// A matrix of small whole numbers, held both ways.
struct Matrix {
  Matrix(Bench& bench, const Problem& problem)
      : dense(bench.Whole({problem.side, problem.side}, 0, 39)) {
    std::vector<float> values;
    std::vector<int32_t> offsets = {0};
    float* next = dense.begin();
    for (int32_t row = 0; row < problem.side; ++row) {
      for (int32_t column = 0; column < problem.side; ++column, ++next) {
        const auto drawn = static_cast<int>(*next);
        *next = drawn < 4 * problem.tenths ? static_cast<float>(drawn % 4 + 1) : 0;
        if (*next == 0) continue;
        values.push_back(*next);
        rows.push_back(row);
        columns.push_back(column);
      }
      offsets.push_back(static_cast<int32_t>(values.size()));
    }
    const Array<float> list({std::ssize(values)}, values);
    sparse = problem.format == SparseFormat::kCsr ? MakeCsr(dense.dims(), list, columns, offsets)
                                                  : MakeCoo(dense.dims(), list, {rows, columns});
  }

  // With each row split in two indices: the quotient and the remainder, or those swapped.
  SparseArray AsCube(bool swapped) const {
    std::vector<std::vector<int32_t>> indices = {rows, rows, columns};
    for (int32_t& index : indices[swapped ? 1 : 0]) index /= kEinsumInner;
    for (int32_t& index : indices[swapped ? 0 : 1]) index %= kEinsumInner;
    Dims dims = {dense.dims()[0] / kEinsumInner, kEinsumInner, dense.dims()[1]};
    if (swapped) std::swap(dims[0], dims[1]);
    return MakeCoo(dims, sparse.values, indices);
  }

  Array<float> dense;
  std::vector<int32_t> rows;
  std::vector<int32_t> columns;
  SparseArray sparse{};
};

Vector Times(const Array<float>& matrix, const Vector& x, bool transposed = false) {
  Vector y(x.size());
  const float* next = matrix.begin();
  for (size_t row = 0; row < x.size(); ++row) {
    for (size_t column = 0; column < x.size(); ++column, ++next) {
      if (transposed) {
        y[column] += *next * x[row];
      } else {
        y[row] += *next * x[column];
      }
    }
  }
  return y;
}

void RequireEqual(std::string_view what, const Vector& actual, const Vector& expected) {
  for (int64_t i = 0; i < std::ssize(expected); ++i)
    Bench::Require(what, i, actual.at(i), expected[i]);
}

SparseBuffer Upload(const SparseArray& array) { return Put(Bench::device(), array); }
Buffer Upload(const HostArray& array) { return Bench::device().Put(array); }
ArrayType TypeOf(const HostArray& array) { return array.type(); }
void Await(const SparseBuffer& x) { AwaitAll({x.values, x.indices, x.offsets}); }
void Await(const Buffer& x) { x.Ready().Wait(); }

template <typename Signature, typename... Arrays>
void Measure(Bench& bench, const Jit<Signature>& function, const auto& check,
             const Arrays&... arrays) {
  using assay::TypeOf;
  using suite::TypeOf;
  bench.Prepare(function, Bench::device(), TypeOf(arrays)...);
  const std::tuple arguments(Upload(arrays)...);
  check(std::apply(function, arguments));
  bench.Time([&] { Await(std::apply(function, arguments)); });
}

// A sparse result is checked by its product with a random vector.
void Run(Bench& bench, const Problem& problem, std::string_view op) {
  const Matrix a(bench, problem);
  const Array<float> weights = bench.Whole({problem.side}, 1, 64);
  const Vector probe(weights.begin(), weights.end());
  const auto gives = [&](const Vector& expected) {
    return [&probe, expected](const SparseBuffer& result) {
      RequireEqual("a weighted sum of row", Times(Array<float>(ToDense(ToHost(result))), probe),
                   expected);
    };
  };
  using Sparse = const SparseTensor&;
  if (op == "no_op")
    return Measure(bench, Jit([](Sparse x) { return x; }), gives(Times(a.dense, probe)), a.sparse);
  if (op == "matrix_vector") {
    const auto check = [&](const Buffer& result) {
      const Array<float> y = result.Get<float>();
      RequireEqual("element", {y.begin(), y.end()}, Times(a.dense, probe));
    };
    return Measure(bench, Jit([](Sparse x, const Tensor& v) { return MatMul(x, v); }), check,
                   a.sparse, weights);
  }
  if (op == "sddmm") {
    const Array<float> left = bench.Whole({problem.side, kSampledDepth}, -2, 2);
    const Array<float> right = bench.Whole({problem.side, kSampledDepth}, -2, 2);
    auto transposed = Array<float>::Zeros({kSampledDepth, problem.side});
    for (int64_t i = 0; i < right.size(); ++i)
      transposed[i % kSampledDepth * problem.side + i / kSampledDepth] = right[i];
    Vector expected(problem.side);
    const Array<float> values(a.sparse.values);
    for (int64_t i = 0; i < values.size(); ++i) {
      const float* const row = left.begin() + a.rows[i] * kSampledDepth;
      expected[a.rows[i]] +=
          probe[a.columns[i]] * values[i] *
          std::transform_reduce(row, row + kSampledDepth,
                                right.begin() + a.columns[i] * kSampledDepth, 0.0F);
    }
    return Measure(bench, Jit(SampledMatMul), gives(expected), a.sparse, left, transposed);
  }
  const Matrix b(bench, problem);
  if (op == "matrix_matrix") {
    return Measure(bench, Jit([](Sparse x, Sparse y) { return MatMul(x, y); }),
                   gives(Times(a.dense, Times(b.dense, probe))), a.sparse, b.sparse);
  }
  if (op == "einsum") {
    return Measure(bench, Jit([](Sparse x, Sparse y) { return Einsum("ijk,jil->kl", x, y); }),
                   gives(Times(a.dense, Times(b.dense, probe), /*transposed=*/true)),
                   a.AsCube(false), b.AsCube(true));
  }
  Array<float> both = a.dense;
  std::ranges::transform(both, b.dense, both.begin(),
                         [&](float x, float y) { return op == "add" ? x + y : x * y; });
  Measure(bench, Jit([&](Sparse x, Sparse y) { return op == "add" ? x + y : x * y; }),
          gives(Times(both, probe)), a.sparse, b.sparse);
}

void AddProblem(const Problem& problem, std::string_view op, bool composite, Workloads& workloads) {
  workloads.push_back(
      {fmt::format("sparse/{}/{}/0.{}/{}/{}", op,
                   problem.format == SparseFormat::kCsr ? "csr" : "coo", problem.tenths,
                   problem.side, composite ? "composite" : "decomposed"),
       [=](Bench& bench) {
         SetFlag("sparse_composites", composite);
         Run(bench, problem, op);
       }});
}

}  // namespace

void AddSparse(Level level, Workloads& workloads) {
  const Dims sides = level == Level::kQuick  ? Dims{128}
                     : level == Level::kFull ? Dims{128, 256, 512, 1024, 2048}
                                             : Dims{128, 512, 2048};
  for (const std::string_view op :
       {"no_op", "add", "multiply", "matrix_vector", "matrix_matrix", "sddmm", "einsum"}) {
    for (const SparseFormat format : {SparseFormat::kCoo, SparseFormat::kCsr}) {
      if (op == "einsum" && format == SparseFormat::kCsr) continue;
      for (int tenths = 1; tenths <= (level == Level::kQuick ? 1 : 2); ++tenths) {
        for (const int64_t side : sides) {
          AddProblem({format, side, tenths}, op, /*composite=*/true, workloads);
          // A plugin that knows no composite does the same work both ways, so one size will do.
          if (op != "no_op" && (level != Level::kStandard || side == 512))
            AddProblem({format, side, tenths}, op, /*composite=*/false, workloads);
        }
      }
    }
  }
}

}  // namespace assay::suite
