#include "assay/core/testing/config_test.h"

namespace assay {
namespace {

using testing_support::ErrorOf;
using testing_support::Holds;
using testing_support::Says;
using enum ElementType;

using Symbolic = testing_support::ConfigTest;
using Tensors = std::vector<Tensor>;

SymbolicType Rows(const char* name = "b") { return {kF32, {name, 4}}; }

Array<float> Matrix(int64_t rows) {
  auto array = Array<float>::Zeros({rows, 4});
  for (int64_t i = 0; i < array.size(); ++i) array[i] = static_cast<float>(i * 7 % 11);
  return array;
}

// Each op that has a path of its own for symbolic shapes.
Tensors EveryOp(const Tensor& x) {
  const Size b = x.size(0);
  const Tensor places = Iota(kI32, b);
  const auto [total, running] =
      Scan(At(x, 0), Slice(x, 0, 1, b), [](const Tensor& sum, const Tensor& row) {
        const Tensor next = sum + row;
        return std::pair(next, next);
      });
  return {Where(x > 3, x * 2, At(x, -1)),
          Reshape(x, {-1, 2}),
          Reshape(x, Sizes{2, b * 2}),
          MatMul(x, Transpose(x)),
          MatMul(Stack({x, x}), Reshape(Transpose(x), Sizes{1, 4, b})),
          Concatenate({x, Reverse(x, 0)}),
          Slice(x, 0, 1, b),
          Slice(x, 0, 0, b, 2),
          Slice(x, 0, 1, b, 3),
          Pad(x, {1, 0}, {2, 1}, 9),
          DynamicUpdateSlice(x, DynamicSlice(x, {0, 1}, {1, 2}), {1, 0}),
          Take(x, places / 2),
          AddAt(x, places / 2, x),
          Mean(x * Convert(b, kF32), 0),
          ReduceMax(x, Axes(1).Keep()),
          Sort(x, 0),
          TopK(Transpose(x), 1).second,
          Real(Rfft(x)),
          RandomUniform(Constant(RandomKey(7)), kF32, x.sizes()),
          If(
              Sum(x) > 50, [&] { return x + 1; }, [&] { return -x; }),
          total,
          running};
}

TEST_P(Symbolic, AnExportGivesAtEachSizeWhatTracingAtThatSizeDoes) {
  const Jit every(EveryOp);
  every.ExportSymbolic(Rows()).Save(folder_ / "f.mlir");
  const Exported loaded = Exported::Load(folder_ / "f.mlir");
  ASSERT_TRUE(loaded.is_symbolic());
  for (const int64_t rows : {1, 2, 5}) {
    const Buffer x = device().Put(Matrix(rows));
    const std::vector<Buffer> expected = every(x);
    const std::vector<Buffer> actual = loaded(x);
    ASSERT_EQ(actual.size(), expected.size());
    for (size_t i = 0; i < actual.size(); ++i)
      EXPECT_TRUE(actual[i].ToHost() == expected[i].ToHost()) << i << " at " << rows << " rows";
  }
}

TEST_P(Symbolic, EachSizeIsMadeStaticOnce) {
  const Exported sum = Jit([](const Tensor& x) { return Sum(x, 0); }).ExportSymbolic(Rows());
  const Exported three = sum.Specialize({Matrix(3).type()});
  EXPECT_EQ(&sum.Specialize({Matrix(3).type()}).program(), &three.program());
  EXPECT_NE(sum.Specialize({Matrix(4).type()}).program().code(), three.program().code());
  EXPECT_EQ(three.program().code().find('?'), std::string::npos);
  EXPECT_TRUE(Holds(three(device().Put(Matrix(3)))[0], {4}, {7, 17, 16, 15}));
}

TEST_P(Symbolic, ABrokenConstraintSaysWhichAndLeavesTheFunctionWorking) {
  const Exported add = Jit([](const Tensor& a, const Tensor& b) {
                         return Reshape(Slice(a + b, 0, 0, 2), {8});
                       }).ExportSymbolic(Rows(), Rows());
  const auto call = [&](const HostArray& a, const HostArray& b) {
    return ErrorOf([&] { add(device().Put(a), device().Put(b)); });
  };
  EXPECT_TRUE(Says(call(Matrix(2), Matrix(3)),
                   {"INVALID_ARGUMENT", "'b' is 2 in dimension 0 of argument 0, but 3"}));
  EXPECT_TRUE(Says(call(Matrix(0), Matrix(0)), {"'b' must be at least 1"}));
  EXPECT_TRUE(Says(call(Matrix(1), Matrix(1)), {"ends at 2, and the axis at 1"}));
  EXPECT_TRUE(Says(call(Matrix(2), Array<float>::Zeros({2, 5})),
                   {"argument 1 must be a tensor<?x4xf32>, not a tensor<2x5xf32>"}));
  EXPECT_EQ(call(Matrix(2), Matrix(2)), "no error");
  EXPECT_TRUE(Says(ErrorOf([&] { add.result_types(); }), {"Specialize it first"}));
}

TEST_P(Symbolic, AnExportIsCalledFromATraceOfEitherKind) {
  const Exported inner =
      Jit([](const Tensor& x) { return Concatenate({x, x}); }).ExportSymbolic(Rows());
  const Jit outer([&](const Tensor& x) { return Sum(inner(inner(x)[0])[0], 0); });
  const Buffer x = device().Put(Matrix(1));
  EXPECT_TRUE(Holds(outer(x), {4}, {0, 28, 12, 40}));
  EXPECT_TRUE(Holds(outer.ExportSymbolic(Rows("n"))(x)[0], {4}, {0, 28, 12, 40}));
}

TEST(SymbolicTrace, RefusesWhatWouldHoldAtOneSizeOnly) {
  const auto refusal = [](const std::function<Tensor(Tensor, Tensor)>& body) {
    return ErrorOf([&] { Jit<Tensor(Tensor, Tensor)>(body).ExportSymbolic(Rows(), Rows("n")); });
  };
  EXPECT_TRUE(Says(refusal([](const Tensor& a, const Tensor& /*b*/) { return a / a.dim(0); }),
                   {"tensor<(b)x4xf32>", "use size()"}));
  EXPECT_TRUE(Says(refusal([](const Tensor& a, const Tensor& b) { return a + b; }),
                   {"[b, 4] and [n, 4] do not broadcast"}));
  EXPECT_TRUE(Says(refusal([](const Tensor& a, const Tensor& /*b*/) { return Fft(a, 2); }),
                   {"FFT", "symbolic axis"}));
  EXPECT_TRUE(Says(ErrorOf([] { Jit(EveryOp).ExportSymbolic(Rows("2b")); }), {"'2b' cannot name"}));
}

ASSAY_ON_EACH_CONFIG(Symbolic);

}  // namespace
}  // namespace assay
