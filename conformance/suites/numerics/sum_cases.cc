// Reductions, products and transforms. Each is run on small whole numbers, where any order of
// summation is exact and one lost element shows, or on full-precision data against an error bound.
// docs/profiles.md derives the bounds.
#include <algorithm>
#include <array>
#include <cmath>

#include "assay/conformance/reference/interpreter.h"
#include "assay/conformance/suites/numerics/problem.h"

namespace assay::suite {
namespace {

using enum ElementType;
using ir::OpKind;
using ir::Value;
using ir::Values;

double UnitRoundoff(ElementType type) { return static_cast<double>(reference::Ulp(type, 1)) / 2; }

// Ones at about `count` places, and zeros elsewhere: sums stay exact even in i8 and bf16. The first
// and last places are always among them, since those are what a wrong loop bound drops.
HostArray FewOnes(Inputs& inputs, const ArrayType& type, int count) {
  HostArray array(type);
  if (array.size() == 0) return array;
  for (int i = 0; i < count; ++i)
    reference::Write(array, i < 2 ? i * (array.size() - 1) : inputs.Integer(0, array.size() - 1),
                     1);
  return array;
}

Problems Reducing(Inputs& inputs, ElementType type) {
  Arrays data = {FewOnes(inputs, {type, {7, 33, 5}}, 120), FewOnes(inputs, {type, {70'001}}, 120),
                 HostArray({type, {3, 4, 0}})};
  Problems problems = {ExactProblem(data, [](const Values& x) {
    return Values{Sum(x[0], {0}),       Sum(x[0], {2}), Sum(x[0], {0, 2}),
                  Sum(x[0], {0, 1, 2}), Sum(x[1], {0}), Sum(x[2], {2})};
  })};
  if (IsComplex(type)) return problems;
  // The greatest of each row, and where it first is.
  problems.push_back(
      ExactProblem({inputs.Integers({type, {6, 259}}, 1, 90)}, [type](const Values& x) {
        ir::Builder& builder = *x[0].builder;
        const Value least = ir::Splat(builder, {type, {}}, IsFloat(type) ? -HUGE_VAL : 0);
        return ir::Reduce(
            {x[0], ir::Iota(builder, {kI32, x[0].dims()}, 1)},
            {least, ir::Splat(builder, {kI32, {}}, INT32_MAX)}, {1}, [](const Values& p) {
              const Value earlier_tie =
                  Apply(OpKind::kAnd, {Compare(p[0], "EQ", p[2]), Compare(p[1], "LT", p[3])});
              const Value keep = Apply(OpKind::kOr, {Compare(p[0], "GT", p[2]), earlier_tie});
              return Values{Select(keep, p[0], p[2]), Select(keep, p[1], p[3])};
            });
      }));
  return problems;
}

Problems Pooling(Inputs& inputs, ElementType type) {
  return {ExactProblem({inputs.Integers({type, {9, 23}}, 1, 5)}, [type](const Values& x) {
    ir::Builder& builder = *x[0].builder;
    const auto pool = [&](const ir::Window& window) {
      ir::Attributes attributes;
      window.AddTo(attributes, OpKind::kReduceWindow);
      return builder.Emit(OpKind::kReduceWindow, {x[0], ir::Splat(builder, {type, {}}, 0)},
                          attributes, {}, {CombiningRegion(x, Combiner(OpKind::kAdd))})[0];
    };
    ir::Window running_sum = ir::Window::OfSize({1, 23});
    running_sum.low = {0, 22};
    return Values{pool({{2, 3}, {2, 1}, {1, 2}, {3, 1}, {1, 0}, {0, 2}}), pool(running_sum)};
  })};
}

// A sum of n terms, in any order, is within n roundings of the sum of their magnitudes. `body` is
// linear in each input, so running it on magnitudes gives that sum.
Problem WithinSummationBound(Arrays inputs, int64_t terms, const ir::RegionBody& body) {
  Arrays magnitudes;
  for (const HostArray& input : inputs) {
    HostArray& magnitude = magnitudes.emplace_back(ArrayType{kF64, input.dims()});
    for (int64_t i = 0; i < input.size(); ++i)
      reference::Write(magnitude, i, std::abs(reference::Read(input, i)));
  }
  const ElementType type = inputs[0].element();
  const double roundings =
      IsComplex(type) ? 2 * static_cast<double>(terms + 2) : static_cast<double>(terms);
  const double factor = std::expm1(roundings * UnitRoundoff(type));
  Array<double> allowance(std::move(reference::Evaluate(Trace(magnitudes, body), magnitudes)[0]));
  for (double& each : allowance) each *= factor;
  return BoundedProblem(std::move(inputs), body, allowance);
}

// Whole numbers, so no error is allowed; but a sum of zeros may come out with either sign.
Problem WithNoError(Arrays inputs, const ir::RegionBody& body) {
  const ir::Module module = Trace(inputs, body);
  const ir::Function& main = module.Entry();
  HostArray none({kF64, main.ArrayOf(main.body.results[0]).dims});
  return BoundedProblem(std::move(inputs), body, std::move(none));
}

Problems Multiplying(Inputs& inputs, ElementType type) {
  const ir::RegionBody plain = [](const Values& x) { return Values{MatrixProduct(x[0], x[1])}; };
  const ir::RegionBody batched = [](const Values& x) {
    return Values{Dot(x[0], x[1], {{1}, {0}, {0, 3}, {3, 1}})};
  };
  const auto small = [&](Dims dims) { return inputs.Integers({type, std::move(dims)}, -1, 1); };
  Problems problems = {WithNoError({small({33, 65}), small({65, 17})}, plain),
                       WithNoError({small({3, 0}), small({0, 5})}, plain),
                       WithNoError({small({4, 3, 9, 5}), small({3, 5, 7, 4})}, batched)};
  if (!IsInexact(type)) return problems;
  // Short sums keep the bound far below the error of operands that were cut to fewer bits.
  for (const auto& [rows, depth, columns] :
       {std::array<int64_t, 3>{1, 7, 9}, {2, 16, 24}, {65, 19, 67}}) {
    problems.push_back(WithinSummationBound({inputs.Uniform({type, {rows, depth}}, -1, 1),
                                             inputs.Uniform({type, {depth, columns}}, -1, 1)},
                                            depth, plain));
  }
  return problems;
}

Problems Convolving(Inputs& inputs, ElementType type) {
  const auto convolve = [](const ir::ConvolutionLayout& layout, const ir::Window& window,
                           int64_t groups) -> ir::RegionBody {
    return [=](const Values& x) {
      const ir::Attribute highest = ir::Attribute::Enum("precision", "HIGHEST");
      ir::Attributes attributes = {{"dimension_numbers", layout.ToAttribute()},
                                   {"feature_group_count", ir::Attribute::Integer(groups)},
                                   {"batch_group_count", ir::Attribute::Integer(1)},
                                   {"precision_config", ir::Attribute::List({highest, highest})}};
      window.AddTo(attributes, OpKind::kConvolution);
      return x[0].builder->Emit(OpKind::kConvolution, x, attributes);
    };
  };
  const auto small = [&](Dims dims) { return inputs.Integers({type, std::move(dims)}, -1, 2); };
  const ir::ConvolutionLayout features_last = {{0, 3, {1, 2}}, {3, 2, {0, 1}}, {0, 3, {1, 2}}};
  const ir::ConvolutionLayout features_first = {{0, 1, {2}}, {0, 1, {2}}, {0, 1, {2}}};
  return {WithNoError({small({2, 9, 11, 3}), small({3, 2, 3, 5})},
                      convolve(features_last, {{3, 2}, {2, 1}, {1, 1}, {1, 2}, {1, 0}, {2, 1}}, 1)),
          WithNoError({small({3, 4, 13}), small({6, 2, 3})},
                      convolve(features_first, {{3}, {1}, {2}, {1}, {-1}, {3}}, 2))};
}

// Each output of a transform of n points is within a few roundings for each of log2(n) passes of
// the outputs' root mean square.
Problem Transforming(HostArray input, std::string_view kind, const Dims& lengths) {
  const ir::RegionBody body = [&](const Values& x) { return Values{Fft(x[0], kind, lengths)}; };
  const Arrays inputs = {std::move(input)};
  const HostArray exact = std::move(reference::Evaluate(Trace(inputs, body), inputs)[0]);
  reference::Wide energy = 0;
  for (int64_t i = 0; i < exact.size(); ++i) energy += std::norm(reference::Read(exact, i));
  const double passes = std::log2(static_cast<double>(Product(lengths))) + 1;
  auto allowance = Array<double>::Zeros(exact.dims());
  std::ranges::fill(allowance, 8 * passes * UnitRoundoff(exact.element()) *
                                   std::sqrt(static_cast<double>(energy / exact.size())));
  return BoundedProblem(inputs, body, allowance);
}

void AddFftCases(Cases& cases, ElementType type) {
  const auto add = [&](const std::string& name, const Dims& lengths) {
    cases.push_back(NumericsCase(
        "fft/" + name, "NUM-10", {type},
        [=](Inputs& inputs, const Profile& /*profile*/) -> Problems {
          const Dims dims = ir::Concat({3}, lengths);
          // The inverse of a real transform is specified only for the spectrum of a real signal.
          const Arrays signal = {inputs.Uniform({PartType(type), dims}, -1, 1)};
          const Arrays spectrum = reference::Evaluate(
              Trace(signal, [&](const Values& x) { return Values{Fft(x[0], "RFFT", lengths)}; }),
              signal);
          return {Transforming(inputs.Uniform({type, dims}, -1, 1), "FFT", lengths),
                  Transforming(inputs.Uniform({type, dims}, -1, 1), "IFFT", lengths),
                  Transforming(signal[0], "RFFT", lengths),
                  Transforming(spectrum[0], "IRFFT", lengths)};
        }));
  };
  add("power_of_two", {128});
  add("mixed_radix", {150});
  add("small_prime", {13});
  add("large_prime", {211});
  add("three_axes", {4, 5, 6});
}

void AddSumCases(Cases& cases) {
  const auto add = [&](const char* name, const char* requirement, OpKind types_of,
                       Problems (*make)(Inputs&, ElementType)) {
    for (const ElementType type : TypesOf(types_of)) {
      cases.push_back(NumericsCase(
          name, requirement, {type},
          [=](Inputs& inputs, const Profile& /*profile*/) { return make(inputs, type); }));
    }
  };
  add("reduce", "NUM-8", OpKind::kReduce, Reducing);
  add("reduce_window", "NUM-8", OpKind::kReduceWindow, Pooling);
  add("dot_general", "NUM-9", OpKind::kSubtract, Multiplying);
  add("convolution", "NUM-9", OpKind::kSubtract, Convolving);
  for (const ElementType type : {kC64, kC128}) AddFftCases(cases, type);
}

const Registration kRegistration(AddSumCases);

}  // namespace
}  // namespace assay::suite
