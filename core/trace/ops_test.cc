#include "assay/core/testing/config_test.h"

namespace assay {
namespace {

using testing_support::ErrorOf;
using testing_support::Holds;
using testing_support::Says;
using Tensors = std::vector<Tensor>;
using enum ElementType;

class Ops : public testing_support::ConfigTest {
 protected:
  // The function gets [[1, 2, 3], [4, 5, 6]].
  std::vector<Buffer> Run(const std::function<Tensors(Tensor)>& function) const {
    return Jit(function)(Put({2, 3}, {1, 2, 3, 4, 5, 6}));
  }
  std::string Complaint(const std::function<Tensor(Tensor)>& function) const {
    return ErrorOf([&] { Run([&](const Tensor& x) { return Tensors{function(x)}; }); });
  }
};

TEST_P(Ops, OperatorsBroadcastAndTakeNumbers) {
  const auto out = Run([](const Tensor& x) -> Tensors {
    const Tensor n = Convert(x, kI32);
    return {1 - x * At(x, 0) / 2,
            Where(x > 2, -x, 0.5),
            (-n % 4) >> 1,
            Clamp(x, 2, At(x, -1)),
            Max(x, 4),
            ~(x == 2) & (x <= 4),
            Full({kI64, {}}, INT64_MAX) - (INT64_MAX - 1),
            Pow(2, x)};
  });
  EXPECT_TRUE(Holds(out[0], {2, 3}, {0.5, -1, -3.5, -1, -4, -8}));
  EXPECT_TRUE(Holds(out[1], {2, 3}, {0.5, 0.5, -3, -4, -5, -6}));
  EXPECT_TRUE(Holds<int32_t>(out[2], {2, 3}, {-1, -1, -2, 0, -1, -1}));
  EXPECT_TRUE(Holds(out[3], {2, 3}, {2, 2, 3, 4, 5, 6}));
  EXPECT_TRUE(Holds(out[4], {2, 3}, {4, 4, 4, 4, 5, 6}));
  EXPECT_TRUE(Holds<bool>(out[5], {2, 3}, {true, false, true, true, false, false}));
  EXPECT_TRUE(Holds<int64_t>(out[6], {}, {1}));
  EXPECT_TRUE(Holds(out[7], {2, 3}, {2, 4, 8, 16, 32, 64}, 1e-5));
}

TEST_P(Ops, MoveElements) {
  const auto out = Run([](const Tensor& x) -> Tensors {
    const Tensor indices = Constant(Array<int32_t>({3}, {1, 9, 1}));
    return {Reshape(Transpose(x), {-1}),
            Slice(x, -1, 0, 3, 2),
            Stack({At(x, 1), At(x, 0)}, -1),
            Take(x, indices, 1),
            AddAt(x, indices, At(x, 0)),
            Pad(Reverse(At(x, 0), 0), {1}, {0}, 9),
            DynamicSlice(x, {1, Convert(At(indices, 0), kU8)}, {1, 2})};
  });
  EXPECT_TRUE(Holds(out[0], {6}, {1, 4, 2, 5, 3, 6}));
  EXPECT_TRUE(Holds(out[1], {2, 2}, {1, 3, 4, 6}));
  EXPECT_TRUE(Holds(out[2], {3, 2}, {4, 1, 5, 2, 6, 3}));
  EXPECT_TRUE(Holds(out[3], {2, 3}, {2, 3, 2, 5, 6, 5}));
  EXPECT_TRUE(Holds(out[4], {2, 3}, {1, 2, 3, 6, 9, 12}));
  EXPECT_TRUE(Holds(out[5], {4}, {9, 3, 2, 1}));
  EXPECT_TRUE(Holds(out[6], {1, 2}, {5, 6}));
}

TEST_P(Ops, CombineElements) {
  const auto out = Run([](const Tensor& x) -> Tensors {
    const auto [largest, places] = TopK(x, 2);
    return {Sum(x),
            Mean(x, Axes(0).Keep()),
            ReduceMax(-Convert(x, kI8), -1),
            Sum(x > 2),
            MatMul(x, At(x, 0)),
            MatMul(Stack({x, -x}), Reshape(Transpose(x), {1, 3, 2})),
            Sum(Softmax(x * 1000), 1),
            largest,
            places,
            Sort(Constant(Array<float>({4}, {2, -NAN, -1, 0}))),
            Real(Fft(x)),
            Irfft(Rfft(x), 3),
            Real(Ifft(Fft(x, 2), 2))};
  });
  EXPECT_TRUE(Holds(out[0], {}, {21}));
  EXPECT_TRUE(Holds(out[1], {1, 3}, {2.5, 3.5, 4.5}));
  EXPECT_TRUE(Holds<int8_t>(out[2], {2}, {-1, -4}));
  EXPECT_TRUE(Holds<int32_t>(out[3], {}, {4}));
  EXPECT_TRUE(Holds(out[4], {2}, {14, 32}));
  EXPECT_TRUE(Holds(out[5], {2, 2, 2}, {14, 32, 32, 77, -14, -32, -32, -77}));
  EXPECT_TRUE(Holds(out[6], {2}, {1, 1}));
  EXPECT_TRUE(Holds(out[7], {2, 2}, {3, 2, 6, 5}));
  EXPECT_TRUE(Holds<int32_t>(out[8], {2, 2}, {2, 1, 2, 1}));
  EXPECT_TRUE(Holds(out[9], {4}, {-1, 0, 2, NAN}));
  EXPECT_TRUE(Holds(out[10], {2, 3}, {6, -1.5, -1.5, 15, -1.5, -1.5}, 1e-5));
  EXPECT_TRUE(Holds(out[11], {2, 3}, {1, 2, 3, 4, 5, 6}, 1e-5));
  EXPECT_TRUE(Holds(out[12], {2, 3}, {1, 2, 3, 4, 5, 6}, 1e-5));
}

TEST_P(Ops, LoopAndBranch) {
  const auto out = Run([](const Tensor& x) -> Tensors {
    const Tensor one = At(At(x, 0), 0);
    const auto step = [&](const Tensor& sum, const Tensors& rows) {
      const Tensor next = sum + rows[0] * rows[1];
      return std::pair(next, std::tuple(next, Sum(rows[0]) + one));
    };
    const auto [last, stacked] = Scan(Zeros({kF32, {3}}), Tensors{x, At(x, 0, 1)}, step);
    const Tensor none = Slice(x, 0, 0, 0);
    const auto [same, empty] = Scan(At(x, 1), Tensors{none, none}, step);
    return {
        last,
        std::get<0>(stacked),
        std::get<1>(stacked),
        same,
        std::get<0>(empty),
        While(
            one, [](const Tensor& n) { return n < 100; }, [](const Tensor& n) { return n * 3; }),
        If(one > 1, [&] { return Tensor(one); }, [&] { return Sum(x); })};
  });
  EXPECT_TRUE(Holds(out[0], {3}, {17, 22, 27}));
  EXPECT_TRUE(Holds(out[1], {2, 3}, {1, 2, 3, 17, 22, 27}));
  EXPECT_TRUE(Holds(out[2], {2}, {7, 16}));
  EXPECT_TRUE(Holds(out[3], {3}, {4, 5, 6}));
  EXPECT_TRUE(Holds(out[4], {0, 3}, {}));
  EXPECT_TRUE(Holds(out[5], {}, {243}));
  EXPECT_TRUE(Holds(out[6], {}, {21}));
}

TEST_P(Ops, ScanAndRankLongArrays) {
  constexpr int kSize = 1'700'001;
  const auto out = Run([](const Tensor& /*x*/) -> Tensors {
    const Tensor ones = Full({kI32, {kSize}}, 1);
    const auto [last, before] = Scan(At(ones, 0), ones, [](const Tensor& n, const Tensor& one) {
      return std::pair(n + one, n);
    });
    const auto [values, places] = TopK(Convert(before % 600'000, kF32), 3);
    return {last, values, places};
  });
  EXPECT_TRUE(Holds<int32_t>(out[0], {}, {kSize + 1}));
  EXPECT_TRUE(Holds(out[1], {3}, {599'999, 599'999, 599'998}));
  EXPECT_TRUE(Holds<int32_t>(out[2], {3}, {599'998, 1'199'998, 599'997}));
}

// The expected values are what JAX 0.10 gives for key(42).
TEST_P(Ops, DrawTheNumbersThatJaxDoes) {
  const auto out = Jit([](const Tensor& key) -> Tensors {
    return {SplitKey(key).second,
            FoldIn(key, 7),
            RandomUniform(key, {kF32, {3}}),
            RandomNormal(key, {kF32, {3}}),
            RandomNormal(key, {kF64, {2}}),
            Convert(RandomUniform(key, {kBF16, {2}}), kF32),
            Mean(Pow(Abs(RandomNormal(key, {kF32, {100'000}})), 4))};
  })(device().Put(RandomKey(42)));
  EXPECT_TRUE(Holds<uint32_t>(out[0], {2}, {64467757, 2916123636}));
  EXPECT_TRUE(Holds<uint32_t>(out[1], {2}, {2547012911, 1371500959}));
  EXPECT_TRUE(Holds(out[2], {3}, {0.48870956897735596, 0.6797971725463867, 0.6162714958190918}));
  EXPECT_TRUE(
      Holds(out[3], {3}, {-0.02830461598932743, 0.4671318531036377, 0.2957029640674591}, 1e-6));
  EXPECT_TRUE(Holds<double>(out[4], {2}, {-0.18471174528191162, -2.169824560397754}, 1e-13));
  EXPECT_TRUE(Holds(out[5], {2}, {0.6328125, 0.84375}));
  EXPECT_TRUE(Holds(out[6], {}, {2.96486}, 1e-4));
}

TEST_P(Ops, MistakesAreExplainedWhereTheyAreMade) {
  EXPECT_TRUE(
      Says(Complaint([](const Tensor& x) { return x + Transpose(x); }),
           {"the Jit at ops_test.cc:", "add: the shapes [2, 3] and [3, 2] do not broadcast"}));
  EXPECT_TRUE(
      Says(Complaint([](const Tensor& x) { return x * Convert(x, kI32); }), {"Convert one"}));
  EXPECT_TRUE(Says(Complaint([](const Tensor& x) { return Convert(x, kU8) * 0.5; }),
                   {"0.5 is not a value of u8"}));
  EXPECT_TRUE(Says(Complaint([](const Tensor& x) { return Convert(x, kI8) + 128; }),
                   {"128 is not a value of i8"}));
  EXPECT_TRUE(Says(Complaint([](const Tensor& x) { return Sum(x, 2); }), {"no axis 2"}));
  EXPECT_TRUE(
      Says(Complaint([](const Tensor& x) { return MatMul(x, x); }), {"cannot be multiplied"}));
  EXPECT_TRUE(Says(Complaint([](const Tensor& x) { return RandomNormal(x, x.type()); }),
                   {"a random key is"}));
  EXPECT_TRUE(
      Says(Complaint([](const Tensor& x) {
             return Scan(x, x, [](const Tensor&, const Tensor& row) { return std::pair(row, row); })
                 .first;
           }),
           {"Scan's state differs"}));
  EXPECT_TRUE(Says(ErrorOf([] { Zeros({kF32, {}}); }), {"only while a Jit traces"}));
}

TEST_P(Ops, ATensorCannotLeaveItsScope) {
  EXPECT_TRUE(Says(Complaint([](const Tensor& x) {
                     Tensor leaked = x;
                     If(Sum(x) > 0, [&] { return leaked = x + 1; }, [&] { return x; });
                     return leaked;
                   }),
                   {"had returned"}));
  EXPECT_TRUE(Says(
      Complaint([](const Tensor& x) { return Jit([&](const Tensor& y) { return x + y; })(x); }),
      {"pass it as an argument"}));
}

ASSAY_ON_EACH_CONFIG(Ops);

}  // namespace
}  // namespace assay
