// Products, transforms and solvers. Products run on small whole numbers, where any order of
// summation is exact, and all run on full-precision data against an error bound.
#include <array>

#include "assay/conformance/reference/interpreter.h"
#include "assay/conformance/suites/numerics/cases/table.h"
#include "assay/conformance/suites/numerics/terms.h"
#include "assay/core/ir/build_ops.h"

namespace assay::suite {

using enum ElementType;
using ir::Attribute;
using ir::OpKind;
using ir::Value;
using ir::Values;

namespace {

Values Product(const Values& x) { return {MatrixProduct(x[0], x[1])}; }

ir::RegionBody Convolve(const ir::ConvolutionLayout& layout, const ir::Window& window,
                        int64_t feature_groups = 1, int64_t batch_groups = 1,
                        bool reversed = false) {
  return [=](const Values& x) {
    const Attribute highest = Attribute::Enum("precision", "HIGHEST");
    ir::Attributes attributes = {{"dimension_numbers", layout.ToAttribute()},
                                 {"feature_group_count", Attribute::Integer(feature_groups)},
                                 {"batch_group_count", Attribute::Integer(batch_groups)},
                                 {"precision_config", Attribute::List({highest, highest})}};
    window.AddTo(attributes, OpKind::kConvolution);
    if (reversed)
      attributes.Set("window_reversal", Attribute::Integers(Dims(window.sizes.size(), 1), "i1"));
    return x[0].builder->Emit(OpKind::kConvolution, x, attributes);
  };
}

// Two Hermitian matrices that are so near the identity that either triangle is well conditioned.
HostArray NearIdentity(Inputs& inputs, ElementType type, int64_t n) {
  const double most = 0.3 / static_cast<double>(n);
  HostArray matrices = inputs.Uniform({type, {2, n, n}}, -most, most);
  for (int64_t i = 0; i < matrices.size(); ++i) {
    const int64_t row = i / n % n;
    const int64_t column = i % n;
    const reference::Scalar mirror = reference::Read(matrices, i + (column - row) * (n - 1));
    if (row >= column)
      reference::Write(matrices, i, row == column ? 1.25 + mirror.real() : Conj(mirror));
  }
  return matrices;
}

}  // namespace

Problems Multiplying(Inputs& inputs, ElementType type) {
  const ir::RegionBody batched = [](const Values& x) {
    return Values{Dot(x[0], x[1], {{1}, {0}, {0, 3}, {3, 1}})};
  };
  const auto small = [&](Dims dims) { return inputs.Integers({type, std::move(dims)}, -1, 1); };
  Problems problems = {WholeNumberProblem({small({33, 65}), small({65, 17})}, Product),
                       WholeNumberProblem({small({3, 0}), small({0, 5})}, Product),
                       WholeNumberProblem({small({4, 3, 9, 5}), small({3, 5, 7, 4})}, batched)};
  if (!IsInexact(type)) return problems;
  // Short sums keep the bound far below the error of operands that were cut to fewer bits.
  for (const auto& [rows, depth, columns] :
       {std::array<int64_t, 3>{1, 7, 9}, {2, 16, 24}, {65, 19, 67}}) {
    problems.push_back(SummationProblem({inputs.Uniform({type, {rows, depth}}, -1, 1),
                                         inputs.Uniform({type, {depth, columns}}, -1, 1)},
                                        Product));
  }
  return problems;
}

// Sides that are either side of the usual tiles, each layout of the operands, and vectors.
// Libraries use matrix units only for whole tiles, so one such shape is at full precision.
Problems MultiplyingTiles(Inputs& inputs, ElementType type) {
  const auto small = [&](Dims dims) { return inputs.Integers({type, std::move(dims)}, -1, 1); };
  const auto over = [](const Dims& left, const Dims& right) -> ir::RegionBody {
    return [=](const Values& x) { return Values{Dot(x[0], x[1], {{}, {}, left, right})}; };
  };
  Problems problems = {WholeNumberProblem({small({15, 31}), small({31, 129})}, Product),
                       WholeNumberProblem({small({33, 127}), small({33, 9})}, over({0}, {0})),
                       WholeNumberProblem({small({17, 64}), small({63, 64})}, over({1}, {1})),
                       WholeNumberProblem({small({65, 127}), small({127})}, over({1}, {0})),
                       WholeNumberProblem({small({101}), small({101})}, over({0}, {0})),
                       WholeNumberProblem({small({31}), small({33})}, over({}, {})),
                       WholeNumberProblem({small({0, 4}), small({4, 5})}, Product)};
  if (IsInexact(type)) {
    problems.push_back(SummationProblem(
        {inputs.Uniform({type, {128, 16}}, -1, 1), inputs.Uniform({type, {16, 128}}, -1, 1)},
        Product));
  }
  return problems;
}

// Enough work to be shared among threads, by rows and by columns, with each operand transposed.
Problems MultiplyingInParts(Inputs& inputs, ElementType type) {
  const auto small = [&](Dims dims) { return inputs.Integers({type, std::move(dims)}, -1, 1); };
  const auto over = [](int64_t axis) -> ir::RegionBody {
    return [=](const Values& x) { return Values{Dot(x[0], x[1], {{}, {}, {axis}, {axis}})}; };
  };
  return {WholeNumberProblem({small({131, 201}), small({131, 127})}, over(0)),
          WholeNumberProblem({small({127, 131}), small({201, 131})}, over(1))};
}

// More rows than a vector has lanes, and not a multiple of that, at a length with many factors.
Problems TransformingManyRows(Inputs& inputs, ElementType type) {
  return {FftProblem({inputs.Uniform({type, {11, 420}}, -1, 1)},
                     [](const Values& x) { return Values{Fft(x[0], "FFT", {420})}; })};
}

// Each product fits the operands' type, and the sums fit only the result's.
Problems MultiplyingWider(Inputs& inputs, ElementType type) {
  const ArrayType result{IsFloat(type) ? kF32 : IsSigned(type) ? kI32 : kU32, {17, 9}};
  return {WholeNumberProblem(
      {inputs.Integers({type, {17, 131}}, 1, 11), inputs.Integers({type, {131, 9}}, 1, 11)},
      [&](const Values& x) {
        const ir::DotAxes axes{{}, {}, {1}, {0}};
        return x[0].builder->Emit(OpKind::kDotGeneral, x,
                                  {{"dot_dimension_numbers", axes.ToAttribute()}}, {result});
      })};
}

Problems Convolving(Inputs& inputs, ElementType type) {
  const auto small = [&](Dims dims) { return inputs.Integers({type, std::move(dims)}, -1, 2); };
  const ir::ConvolutionLayout features_last = {{0, 3, {1, 2}}, {3, 2, {0, 1}}, {0, 3, {1, 2}}};
  const ir::ConvolutionLayout features_first = {{0, 1, {2}}, {0, 1, {2}}, {0, 1, {2}}};
  Problems problems = {
      WholeNumberProblem({small({2, 9, 11, 3}), small({3, 2, 3, 5})},
                         Convolve(features_last, {{3, 2}, {2, 1}, {1, 1}, {1, 2}, {1, 0}, {2, 1}})),
      WholeNumberProblem({small({3, 4, 13}), small({6, 2, 3})},
                         Convolve(features_first, {{3}, {1}, {2}, {1}, {-1}, {3}}, 2)),
      WholeNumberProblem({small({4, 3, 9}), small({6, 3, 2})},
                         Convolve(features_first, ir::Window::OfSize({2}), 1, 2)),
      WholeNumberProblem(
          {small({2, 3, 9}), small({4, 3, 3})},
          Convolve(features_first, ir::Window::OfSize({3}), 1, 1, /*reversed=*/true))};
  if (IsInexact(type)) {
    problems.push_back(SummationProblem(
        {inputs.Uniform({type, {2, 9, 9, 8}}, -1, 1), inputs.Uniform({type, {2, 1, 8, 16}}, -1, 1)},
        Convolve(features_last, ir::Window::OfSize({2, 1}))));
  }
  return problems;
}

// Chains that compilers fuse. The bound allows fused multiply-adds and wider intermediates, and no
// narrower ones.
Problems Fusing(Inputs& inputs, ElementType type) {
  const auto data = [&](Dims dims) { return inputs.Uniform({type, std::move(dims)}, -1, 1); };
  return {SummationProblem(
      {data({19, 19}), data({19, 19}), data({19, 19}), data({19})}, [](const Values& x) {
        const Value row = Broadcast(x[3], {19, 19}, {1});
        return Values{x[0] * x[1] + x[2], x[0] * row + Transpose(x[1], {1, 0}) * x[2] + row,
                      MatrixProduct(x[0], x[1]) + row};
      })};
}

Problems Transforming(Inputs& inputs, ElementType type, const Dims& lengths) {
  const auto by = [&](const char* kind) -> ir::RegionBody {
    return [&, kind](const Values& x) { return Values{Fft(x[0], kind, lengths)}; };
  };
  const Dims dims = ir::Concat({3}, lengths);
  const Arrays signal = {inputs.Uniform({PartType(type), dims}, -1, 1)};
  // The inverse of a real transform is specified only for the spectrum of a real signal.
  return {FftProblem({inputs.Uniform({type, dims}, -1, 1)}, by("FFT")),
          FftProblem({inputs.Uniform({type, dims}, -1, 1)}, by("IFFT")),
          FftProblem(signal, by("RFFT")),
          FftProblem(reference::Evaluate(Trace(signal, by("RFFT")), signal), by("IRFFT"))};
}

// What is in the other triangle is the backend's choice.
Problems Factoring(Inputs& inputs, ElementType type) {
  Problems problems;
  for (const auto& [n, lower] : {std::pair(1, true), {5, false}, {33, true}}) {
    problems.push_back(NormwiseProblem({NearIdentity(inputs, type, n)}, [lower = lower](
                                                                            const Values& x) {
      ir::Builder& builder = *x[0].builder;
      const Value factor =
          builder.Emit(OpKind::kCholesky, x, {{"lower", Attribute::Bool(lower)}})[0];
      const auto place = [&](int axis) { return ir::Iota(builder, {kI32, factor.dims()}, axis); };
      return Values{
          Select(Compare(place(1), lower ? "GE" : "LE", place(2)), factor, Like(factor, 0))};
    }));
  }
  return problems;
}

// The four ways cover each value of each attribute. Both triangles of the matrix are full.
Problems Solving(Inputs& inputs, ElementType type) {
  Problems problems;
  for (int way = 0; way < 4; ++way) {
    const bool left = way % 2 == 0;
    const int64_t n = way == 0 ? 33 : 5;
    problems.push_back(NormwiseProblem(
        {NearIdentity(inputs, type, n),
         inputs.Uniform({type, left ? Dims{2, n, 3} : Dims{2, 3, n}}, -1, 1)},
        [&](const Values& x) {
          constexpr std::array kTransposes = {"NO_TRANSPOSE", "TRANSPOSE", "ADJOINT"};
          return x[0].builder->Emit(
              OpKind::kTriangularSolve, x,
              {{"left_side", Attribute::Bool(left)},
               {"lower", Attribute::Bool(way < 2)},
               {"unit_diagonal", Attribute::Bool(way == 1 || way == 2)},
               {"transpose_a", Attribute::Enum("transpose", kTransposes[way % 3])}});
        }));
  }
  return problems;
}

Problems Normalising(Inputs& inputs, ElementType type) {
  const auto feature = [&] { return inputs.Uniform({type, {3}}, 0.5, 1); };
  const auto image = [&] { return inputs.Uniform({type, {2, 3, 7}}, -1, 1); };
  const auto by = [](OpKind op) -> ir::RegionBody {
    return [op](const Values& x) {
      return x[0].builder->Emit(
          op, x, {{"epsilon", Attribute::Float(0.125)}, {"feature_index", Attribute::Integer(1)}});
    };
  };
  return {NormwiseProblem({image(), feature(), feature(), feature(), feature()},
                          by(OpKind::kBatchNormInference)),
          NormwiseProblem({image(), feature(), feature()}, by(OpKind::kBatchNormTraining)),
          NormwiseProblem({image(), feature(), feature(), feature(), image()},
                          by(OpKind::kBatchNormGrad))};
}

}  // namespace assay::suite
