// Products of every shape and layout, against three plain loops.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "assay/core/base/elements.h"
#include "assay/core/ir/op_attributes.h"
#include "assay/plugins/compiler/passes/products.h"
#include "assay/plugins/cpu/library_calls.h"
#include "assay/plugins/cpu/products/job.h"
#include "assay/plugins/cpu/products/tiles.h"

namespace assay::cpu {
namespace {

using compiler::MatrixView;
using compiler::StridedProduct;
using enum ElementType;

double NumberAt(const HostArray& array, int64_t at) {
  const ElementType type = array.element();
  const uint64_t bits = PartBits(array, at);
  if (IsFloat(type)) return DecodeFloat(type, bits);
  return IsSigned(type) ? static_cast<double>(SignExtend(type, bits)) : static_cast<double>(bits);
}

// A stack of matrices whose six axes, two for each index, lie in memory in some order.
struct Stack {
  Stack(ElementType type, const Dims& sizes, std::mt19937& random)
      : array({type, {Product(sizes)}}), view{type} {
    Dims order = ir::Range(6);
    if (random() % 3 == 0) std::ranges::shuffle(order, random);
    if (random() % 2 == 0) std::rotate(order.begin() + 2, order.begin() + 4, order.end());
    const Dims steps = ir::Pick(RowMajorStrides(ir::Pick(sizes, order)), ir::Inverse(order));
    for (size_t axis = 0; axis < 6; ++axis) {
      compiler::Strides& index = axis < 2 ? view.batch : axis < 4 ? view.rows : view.columns;
      const bool is_backwards = random() % 8 == 0;
      if (is_backwards) view.offset += (sizes[axis] - 1) * steps[axis];
      if (sizes[axis] > 1)
        index.push_back({sizes[axis], is_backwards ? -steps[axis] : steps[axis]});
    }
    for (int64_t i = 0; i < array.size(); ++i) {
      const double small = static_cast<double>(random() % 9) - 4;
      SetPartBits(array, i, IsFloat(type) ? EncodeFloat(type, small) : random() % 256);
    }
  }

  // Row by row.
  std::vector<double> Matrix(int64_t which) const {
    std::vector<double> numbers;
    for (int64_t row = 0; row < Count(view.rows); ++row) {
      for (int64_t column = 0; column < Count(view.columns); ++column)
        numbers.push_back(NumberAt(array, StartOf(view, which) + OffsetOf(view.rows, row) +
                                              OffsetOf(view.columns, column)));
    }
    return numbers;
  }

  HostArray array;
  MatrixView view;
};

// Each of rows, depth and columns may be thin, ragged, or longer than a block, but not all at once.
Dims SomeSizes(std::mt19937& random) {
  while (true) {
    Dims sizes = {1, static_cast<int64_t>(random() % 2) + 1};
    for (int index = 0; index < 3; ++index) {
      constexpr std::array kSizes = {1, 2, 4, 7, 16, 33, 64, 270, 800, 4200};
      sizes.insert(sizes.end(), {random() % 3 == 0 ? 3 : 1, kSizes[random() % kSizes.size()]});
    }
    if (Product(sizes) <= 600'000 && Product(ir::Pick(sizes, {4, 5})) > 1) return sizes;
  }
}

using Multiplier = std::function<void(const StridedProduct&, Pointers)>;

bool MultipliesRightly(unsigned seed, const std::array<ElementType, 3>& types,
                       const Multiplier& multiply) {
  std::mt19937 random(seed);
  const Dims n = SomeSizes(random);
  Stack lhs(types[0], ir::Pick(n, {0, 1, 2, 3, 4, 5}), random);
  Stack rhs(types[1], ir::Pick(n, {0, 1, 4, 5, 6, 7}), random);
  Stack result(types[2], ir::Pick(n, {0, 1, 2, 3, 6, 7}), random);
  const StridedProduct product{lhs.view, rhs.view, result.view, false};
  multiply(product, std::array<void*, 3>{lhs.array.bytes().data(), rhs.array.bytes().data(),
                                         result.array.bytes().data()});
  const int64_t depth = product.depth();
  const int64_t columns = product.columns();
  for (int64_t matrix = 0; matrix < product.batch(); ++matrix) {
    const std::vector<double> a = lhs.Matrix(matrix);
    const std::vector<double> b = rhs.Matrix(matrix);
    std::vector<double> sums(product.rows() * columns);
    for (int64_t i = 0; i < std::ssize(sums); ++i) {
      for (int64_t k = 0; k < depth; ++k)
        sums[i] += a[i / columns * depth + k] * b[k * columns + i % columns];
    }
    if (result.Matrix(matrix) != sums) return false;
  }
  return true;
}

RC_GTEST_PROP(StridedProduct, IsRightInAnyLayoutAndType, (unsigned seed)) {
  using Types = std::array<ElementType, 3>;
  const Types types =
      *rc::gen::element(Types{kF32, kF32, kF32}, Types{kF64, kF64, kF64}, Types{kBF16, kF16, kF32},
                        Types{kBF16, kBF16, kF32}, Types{kF32, kI8, kF32}, Types{kI8, kU8, kI32},
                        Types{kI32, kI8, kI32});
  ThreadPool pool(*rc::gen::inRange(1, 6));
  RC_ASSERT(MultipliesRightly(seed, types, [&](const StridedProduct& product, Pointers buffers) {
    cpu::Run(product, buffers, pool);
  }));
}

// The kernels that this processor has for some types.
std::vector<TileKernel> KernelsFor(const std::array<ElementType, 3>& types) {
  const StridedProduct product{{types[0]}, {types[1]}, {types[2]}, false};
  std::vector<TileKernel> kernels;
  std::ranges::copy_if(kTileKernels, std::back_inserter(kernels),
                       [&](TileKernel kernel) { return CanMultiply(kernel, product); });
  return kernels;
}

TEST(StridedProduct, IsRightWithEveryKernel) {
  ThreadPool pool(3);
  for (const std::array<ElementType, 3>& types :
       {std::array{kF32, kF32, kF32}, {kF64, kF64, kF64}, {kBF16, kBF16, kF32}, {kU8, kI8, kI32}}) {
    for (const TileKernel kernel : KernelsFor(types)) {
      const auto multiply = [&](const StridedProduct& product, Pointers buffers) {
        MultiplyInBlocks({product, buffers[0], buffers[1], buffers[2], product.depth()}, kernel,
                         pool);
      };
      for (unsigned seed = 0; seed < 25; ++seed) {
        EXPECT_TRUE(MultipliesRightly(seed, types, multiply))
            << Name(types[0]) << ", kernel " << static_cast<int>(kernel) << ", seed " << seed;
      }
    }
  }
}

// One row of the lhs and one column of the rhs are scaled down, as far as into the subnormals.
TEST(StridedProduct, OfBf16HasTheBitsOfOneOfF32) {
  constexpr int64_t kRows = 100;
  constexpr int64_t kDepth = 601;
  constexpr int64_t kColumns = 300;
  ThreadPool pool(3);
  for (const auto& [of_row, of_column] :
       {std::pair{0, 0}, {-55, -55}, {-60, -60}, {-130, 0}, {0, -130}, {-130, 100}}) {
    const auto in = [&](ElementType type) {
      std::mt19937 random(1);
      const auto number = [&](int exponent) {
        const double size = std::ldexp(static_cast<double>(random() % 128 + 128),
                                       exponent - 8 + static_cast<int>(random() % 8));
        const uint64_t bits = EncodeFloat(kBF16, random() % 2 == 0 ? size : -size);
        return EncodeFloat(type, DecodeFloat(kBF16, bits));
      };
      HostArray lhs({type, {kRows * kDepth}});
      HostArray rhs({type, {kDepth * kColumns}});
      for (int64_t i = 0; i < lhs.size(); ++i)
        SetPartBits(lhs, i, number(i / kDepth == 77 ? of_row : 0));
      for (int64_t i = 0; i < rhs.size(); ++i)
        SetPartBits(rhs, i, number(i % kColumns == 291 ? of_column : 0));
      StridedProduct product = WithViews(compiler::MatrixProduct{kF32, 1, kRows, kDepth, kColumns});
      product.lhs.type = product.rhs.type = type;
      std::vector<uint32_t> bits(kRows * kColumns);
      cpu::Run(product, std::array<void*, 3>{lhs.bytes().data(), rhs.bytes().data(), bits.data()},
               pool);
      return bits;
    };
    EXPECT_TRUE(in(kBF16) == in(kF32)) << of_row << ", " << of_column;
  }
}

TEST(StridedProduct, WidensEveryHalfExactly) {
  constexpr int64_t kCount = 1 << 16;
  ThreadPool pool(1);
  for (const ElementType type : {kF16, kBF16}) {
    HostArray halves({type, {kCount}});
    for (int64_t i = 0; i < kCount; ++i) SetPartBits(halves, i, i);
    float one = 1;
    std::vector<float> widened(kCount);
    StridedProduct product = WithViews(compiler::MatrixProduct{kF32, 1, 1, 1, kCount});
    product.rhs.type = type;
    cpu::Run(product, std::array<void*, 3>{&one, halves.bytes().data(), widened.data()}, pool);
    for (int64_t i = 0; i < kCount; ++i) {
      const double value = NumberAt(halves, i);
      ASSERT_TRUE(std::isnan(value) ? std::isnan(widened[i]) : widened[i] == value)
          << Name(type) << " " << i;
    }
  }
}

TEST(StridedProduct, RoundsAlikeOnAnyNumberOfThreads) {
  for (const Dims& n : {Dims{1, 3000, 700}, Dims{40, 9000, 50}, Dims{300, 600, 300}}) {
    std::vector<float> numbers(n[1] * std::max(n[0], n[2]));
    for (size_t i = 0; i < numbers.size(); ++i) numbers[i] = std::sin(static_cast<float>(i));
    const auto with = [&](int threads) {
      ThreadPool pool(threads);
      std::vector<float> result(n[0] * n[2]);
      cpu::Run(WithViews(compiler::MatrixProduct{kF32, 1, n[0], n[1], n[2]}),
               std::array<void*, 3>{numbers.data(), numbers.data(), result.data()}, pool);
      return result;
    };
    EXPECT_EQ(with(1), with(7));
  }
}

}  // namespace
}  // namespace assay::cpu
