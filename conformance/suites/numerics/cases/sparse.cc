// The sparse composites, on small whole numbers, against dense sums on the host.
#include <random>

#include "assay/conformance/suites/case_fixture.h"
#include "assay/core/base/fail.h"
#include "assay/core/sparse/ops.h"
#include "assay/core/trace/jit.h"

namespace assay::suite {
namespace {

using Floats = Array<float>;
using In = const SparseTensor&;

Floats Multiply(const Floats& a, const Floats& b) {
  const int64_t depth = a.dims()[1];
  const int64_t columns = b.dims()[1];
  auto product = Floats::Zeros({a.dims()[0], columns});
  for (int64_t i = 0; i < product.size(); ++i) {
    for (int64_t k = 0; k < depth; ++k)
      product[i] += a[i / columns * depth + k] * b[k * columns + i % columns];
  }
  return product;
}

Floats Combine(Floats a, const Floats& b, const auto& op) {
  // Adding zero takes the sign off a zero, which a sparse array cannot hold.
  std::ranges::transform(a, b, a.begin(), [&](float x, float y) { return op(x, y) + 0.0F; });
  return a;
}

class SparseTest final : public CaseTest {
 public:
  SparseTest(std::string op, SparseFormat format) : op_(std::move(op)), format_(format) {}

 private:
  struct Operand {
    Floats dense;
    SparseBuffer sparse;
  };

  float Draw() { return static_cast<float>(static_cast<int>(random_() % 9) - 4); }

  Floats Dense(const Dims& dims) {
    auto array = Floats::Zeros(dims);
    std::ranges::generate(array, [&] { return Draw(); });
    return array;
  }

  // Entries are in no order, many are repeats, some cancel, and the first row has none.
  SparseArray Entries(int32_t rows, int32_t columns, Floats& dense) {
    std::vector<std::pair<int32_t, int32_t>> places;
    while (std::ssize(places) < rows * columns / 4) {
      places.emplace_back(1 + random_() % (rows - 1), random_() % columns);
      if (random_() % 4 == 0) places.push_back(places.back());
    }
    if (format_ == SparseFormat::kCsr)
      std::ranges::stable_sort(places, {}, [](const auto& place) { return place.first; });
    const Floats values = Dense({std::ssize(places)});
    std::vector<std::vector<int32_t>> indices(2);
    std::vector<int32_t> offsets(rows + 1);
    for (const auto& [row, column] : places) {
      dense[row * columns + column] += values[std::ssize(indices[0])];
      indices[0].push_back(row);
      indices[1].push_back(column);
      for (int32_t later = row + 1; later <= rows; ++later) ++offsets[later];
    }
    return format_ == SparseFormat::kCsr ? MakeCsr(dense.dims(), values, indices[1], offsets)
                                         : MakeCoo(dense.dims(), values, indices);
  }

  Operand Sparse(int32_t rows, int32_t columns) {
    auto dense = Floats::Zeros({rows, columns});
    const SparseBuffer sparse = assay::Put(device(), Entries(rows, columns, dense));
    return {dense, sparse};
  }

  static void Expect(const SparseBuffer& actual, const Floats& expected) {
    test::Await(actual.values.Ready());
    EXPECT_TRUE(test::IsEqualTo(ToDense(ToHost(actual)), expected));
  }

  void BadIndex(const Operand& a) {
    auto indices = a.sparse.indices.Get<int32_t>();
    indices[indices.size() - 1] = static_cast<int32_t>(a.dense.dims()[1]);
    SparseBuffer bad = a.sparse;
    bad.indices = Put(indices);
    const Jit add([](In x, In y) { return x + y; });
    add(a.sparse, a.sparse);
    EXPECT_THROW(ToHost(add(bad, a.sparse)), Error) << "a column one past the end gave a result";
  }

  void Body() override {
    random_.seed(context().seed);
    const Operand a = Sparse(37, 50);
    if (op_ == "bad_index") return BadIndex(a);
    if (op_ == "add" || op_ == "multiply") {
      const Operand b = Sparse(37, 50);
      Expect(Jit([&](In x, In y) { return op_ == "add" ? x + y : x * y; })(a.sparse, b.sparse),
             Combine(a.dense, b.dense,
                     [&](float x, float y) { return op_ == "add" ? x + y : x * y; }));
    } else if (op_ == "product") {
      const Operand b = Sparse(50, 21);
      Expect(Jit([](In x, In y) { return MatMul(x, y); })(a.sparse, b.sparse),
             Multiply(a.dense, b.dense));
    } else if (op_ == "sampled_product") {
      const Floats left = Dense({37, 11});
      const Floats right = Dense({11, 50});
      Expect(Jit(SampledMatMul)(a.sparse, Put(left), Put(right)),
             Combine(a.dense, Multiply(left, right), std::multiplies()));
    } else {
      const Floats x = Dense({50, op_ == "vector_product" ? 1 : 19});
      const Buffer y = Jit([](In matrix, const Tensor& dense) { return MatMul(matrix, dense); })(
          a.sparse, Put(x));
      const Floats expected = Multiply(a.dense, x);
      EXPECT_TRUE(test::IsEqualTo(
          Combine(y.Get<float>(), expected, [](float z, float) { return z; }), expected));
    }
  }

  std::string op_;
  SparseFormat format_;
  std::mt19937_64 random_;
};

const Registration kCases([](Cases& cases) {
  for (const std::string op : {"add", "multiply", "product", "vector_product", "dense_product",
                               "sampled_product", "bad_index"}) {
    for (const SparseFormat format : {SparseFormat::kCoo, SparseFormat::kCsr}) {
      const bool compressed = format == SparseFormat::kCsr;
      cases.push_back({.id = fmt::format("numerics/sparse/{}/{}", op, compressed ? "csr" : "coo"),
                       .requirement = "NUM-29",
                       .make = [=] { return new SparseTest(op, format); },
                       .level = op == (compressed ? "vector_product" : "add") ? Level::kQuick
                                                                              : Level::kStandard});
    }
  }
});

}  // namespace
}  // namespace assay::suite
