// Products, transforms, solves and batch normalisation, each straight from its definition.
#include <array>
#include <cmath>
#include <numbers>

#include "assay/conformance/reference/ops.h"

namespace assay::reference {
namespace {

using ir::OpKind;

// A sum of products. Inexact ones stay wide; integers wrap in the result's type.
class ProductSum {
 public:
  explicit ProductSum(ElementType type) : type_(type) {}

  void Add(Scalar a, Scalar b) {
    if (IsFloat(type_)) {
      sum_ +=
          a.real() * b.real();  // A complex product would turn 0 * inf in the unused part into NaN.
    } else {
      sum_ = IsComplex(type_) ? sum_ + a * b
                              : Apply(OpKind::kAdd, sum_, Apply(OpKind::kMultiply, a, b));
    }
  }
  Scalar value() const { return sum_; }

 private:
  Scalar Apply(OpKind kind, Scalar a, Scalar b) const {
    return ApplyElementwise({.kind = kind}, std::array{a, b}, type_, type_).value;
  }

  ElementType type_;
  Scalar sum_;
};

// The index whose axes `order` have the coordinates `values`.
Dims Place(const Dims& order, const Dims& values) {
  Dims index(order.size());
  for (size_t i = 0; i < order.size(); ++i) index[order[i]] = values[i];
  return index;
}

void Dot(const Invocation& call, HostArray& result) {
  const HostArray& lhs = call.in(0);
  const HostArray& rhs = call.in(1);
  const ir::DotAxes axes = ir::DotAxes::Of(call.op);
  const Dims lhs_free =
      ir::OtherAxes(lhs.type().rank(), ir::Concat(axes.lhs_batch, axes.lhs_contracting));
  const Dims rhs_free =
      ir::OtherAxes(rhs.type().rank(), ir::Concat(axes.rhs_batch, axes.rhs_contracting));
  // The offsets, in one operand, of every index along some of its axes.
  const auto offsets = [](const HostArray& operand, const Dims& along) {
    const Dims strides = ir::Pick(RowMajorStrides(operand.dims()), along);
    Dims all;
    ForEachIndex(ir::Pick(operand.dims(), along), [&](const Dims& index) {
      all.push_back(0);
      for (size_t i = 0; i < index.size(); ++i) all.back() += index[i] * strides[i];
    });
    return all;
  };
  const Dims lhs_batches = offsets(lhs, axes.lhs_batch);
  const Dims rhs_batches = offsets(rhs, axes.rhs_batch);
  const Dims lhs_terms = offsets(lhs, axes.lhs_contracting);
  const Dims rhs_terms = offsets(rhs, axes.rhs_contracting);
  const Dims rows = offsets(lhs, lhs_free);
  const Dims columns = offsets(rhs, rhs_free);
  int64_t next = 0;
  for (size_t batch = 0; batch < lhs_batches.size(); ++batch) {
    for (const int64_t row : rows) {
      for (const int64_t column : columns) {
        ProductSum sum(result.element());
        for (size_t k = 0; k < lhs_terms.size(); ++k) {
          sum.Add(Read(lhs, lhs_batches[batch] + row + lhs_terms[k]),
                  Read(rhs, rhs_batches[batch] + column + rhs_terms[k]));
        }
        Write(result, next++, sum.value());
      }
    }
  }
}

void Convolution(const Invocation& call, HostArray& result) {
  const HostArray& input = call.in(0);
  const HostArray& kernel = call.in(1);
  const ir::Attributes& attributes = call.op.attributes;
  const auto layout = ir::ConvolutionLayout::Of(attributes.Fields("dimension_numbers"));
  ir::Window window =
      ir::Window::OfConvolution(call.op, ir::Pick(kernel.dims(), layout.kernel.spatial));
  if (call.op.kind == OpKind::kDynamicConv) {
    for (int64_t axis = 0; axis < std::ssize(window.low); ++axis)
      window.low[axis] = static_cast<int64_t>(Read(call.in(2), 2 * axis).real());
  }
  const Dims reversal = attributes.Integers("window_reversal", Dims());
  const int64_t outputs = result.dims()[layout.output.feature];
  const int64_t features = kernel.dims()[layout.kernel.feature];

  ForEachIndex(result.dims(), [&](const Dims& index) {
    const int64_t output = index[layout.output.feature];
    const int64_t batch_group = output / (outputs / attributes.Integer("batch_group_count"));
    const int64_t feature_group = output / (outputs / attributes.Integer("feature_group_count"));
    const int64_t batch =
        batch_group * result.dims()[layout.output.batch] + index[layout.output.batch];
    ProductSum sum(result.element());
    ForEachIndex(window.sizes, [&](const Dims& tap) {
      Dims input_tap = tap;
      for (size_t axis = 0; axis < reversal.size(); ++axis) {
        if (reversal[axis] != 0) input_tap[axis] = window.sizes[axis] - 1 - tap[axis];
      }
      const auto spatial = WindowElement(window, ir::Pick(index, layout.output.spatial), input_tap,
                                         ir::Pick(input.dims(), layout.input.spatial));
      for (int64_t feature = 0; feature < features; ++feature) {
        sum.Add(spatial ? At(input, Place(layout.input.All(),
                                          ir::Concat({batch, feature_group * features + feature},
                                                     *spatial)))
                        : 0,
                At(kernel, Place(layout.kernel.All(), ir::Concat({output, feature}, tap))));
      }
    });
    Write(result, Offset(index, result.dims()), sum.value());
  });
}

// An array of wide values.
struct Grid {
  Dims dims;
  std::vector<Scalar> values;
};

// The transform of `length` along an axis, of which the first `outputs` values are kept. If the
// axis is shorter than `length`, it is the first half of a spectrum whose signal is real.
Grid Transform(const Grid& input, size_t axis, int64_t length, int64_t outputs, bool inverse) {
  std::vector<Scalar> roots;
  roots.reserve(length);
  for (int64_t k = 0; k < length; ++k)
    roots.push_back(
        std::polar(Wide{1}, (inverse ? 2 : -2) * std::numbers::pi_v<Wide> * k / length));
  Grid output{input.dims};
  output.dims[axis] = outputs;
  const int64_t stride = RowMajorStrides(input.dims)[axis];
  ForEachIndex(output.dims, [&](const Dims& index) {
    Dims start = index;
    start[axis] = 0;
    const Scalar* const line = &input.values[Offset(start, input.dims)];
    Scalar sum;
    for (int64_t j = 0; j < length; ++j) {
      sum += (j < input.dims[axis] ? line[j * stride] : std::conj(line[(length - j) * stride])) *
             roots[j * index[axis] % length];
    }
    output.values.push_back(inverse ? sum / static_cast<Wide>(length) : sum);
  });
  return output;
}

void Fft(const Invocation& call, HostArray& result) {
  if (result.size() == 0) return;
  const Dims lengths = call.op.attributes.Integers("fft_length");
  const bool inverse = call.op.attributes.Text("fft_type").starts_with('I');
  Grid grid{call.in(0).dims()};
  for (int64_t i = 0; i < call.in(0).size(); ++i) grid.values.push_back(Read(call.in(0), i));
  for (size_t i = 0; i < lengths.size(); ++i) {
    const size_t axis = grid.dims.size() - lengths.size() + i;
    grid = Transform(grid, axis, lengths[i], result.dims()[axis], inverse);
  }
  for (int64_t i = 0; i < result.size(); ++i) Write(result, i, grid.values[i]);
}

void TriangularSolve(const Invocation& call, HostArray& result) {
  if (result.size() == 0) return;
  const ir::Attributes& attributes = call.op.attributes;
  const std::string_view transpose = attributes.Text("transpose_a");
  const bool left = attributes.Bool("left_side");
  const int64_t n = call.in(0).dims().back();
  const int64_t width = result.dims().back();
  const int64_t area = width * result.dims()[result.dims().size() - 2];
  // Equation i of a system is the sum over j of coefficient(i, j) * x[j].
  const bool swapped = (transpose != "NO_TRANSPOSE") == left;
  const bool forwards = attributes.Bool("lower") != swapped;
  for (int64_t batch = 0; batch < result.size() / area; ++batch) {
    const auto coefficient = [&](int64_t i, int64_t j) {
      if (i == j && attributes.Bool("unit_diagonal")) return Scalar(1);
      const Scalar value =
          Read(call.in(0), (batch * n + (swapped ? j : i)) * n + (swapped ? i : j));
      return transpose == "ADJOINT" ? std::conj(value) : value;
    };
    for (int64_t system = 0; system < area / n; ++system) {
      std::vector<Scalar> x(n);
      for (int64_t step = 0; step < n; ++step) {
        const int64_t i = forwards ? step : n - 1 - step;
        const int64_t offset = batch * area + (left ? i * width + system : system * width + i);
        Scalar rest = Read(call.in(1), offset);
        for (int64_t j = forwards ? 0 : i + 1; j < (forwards ? i : n); ++j)
          rest -= coefficient(i, j) * x[j];
        x[i] = rest / coefficient(i, i);
        Write(result, offset, x[i]);
      }
    }
  }
}

void Cholesky(const Invocation& call, HostArray& result) {
  const int64_t n = result.dims().back();
  const bool lower = call.op.attributes.Bool("lower", false);
  for (int64_t start = 0; start < result.size(); start += n * n) {
    std::vector<Scalar> factor(n * n);
    for (int64_t i = 0; i < n; ++i) {
      for (int64_t j = 0; j <= i; ++j) {
        const int64_t offset = start + (lower ? i * n + j : j * n + i);
        Scalar rest = Read(call.in(0), offset);
        for (int64_t k = 0; k < j; ++k) rest -= factor[i * n + k] * std::conj(factor[j * n + k]);
        factor[i * n + j] = i == j ? std::sqrt(rest.real()) : rest / factor[j * n + j].real();
        Write(result, offset, factor[i * n + j]);
      }
    }
  }
}

void BatchNorm(Invocation& call) {
  const OpKind kind = call.op.kind;
  const Dims& dims = call.in(0).dims();
  const int64_t axis = call.op.attributes.Integer("feature_index");
  const auto get = [&](size_t operand, int64_t offset) {
    return Read(call.in(operand), offset).real();
  };
  std::vector<Dims> members(dims[axis]);
  ForEachIndex(dims,
               [&](const Dims& index) { members[index[axis]].push_back(Offset(index, dims)); });
  for (int64_t feature = 0; feature < dims[axis]; ++feature) {
    const auto count = static_cast<Wide>(members[feature].size());
    const auto sum = [&](const std::function<Wide(int64_t)>& term) {
      Wide total = 0;
      for (const int64_t i : members[feature]) total += term(i);
      return total;
    };
    const bool training = kind == OpKind::kBatchNormTraining;
    const size_t statistics = kind == OpKind::kBatchNormGrad ? 2 : 3;
    const Wide mean =
        training ? sum([&](int64_t i) { return get(0, i); }) / count : get(statistics, feature);
    const Wide variance =
        training ? sum([&](int64_t i) { return std::pow(get(0, i) - mean, 2); }) / count
                 : get(statistics + 1, feature);
    const Wide deviation =
        std::sqrt(variance + static_cast<float>(call.op.attributes.Float("epsilon")));
    const auto normal = [&](int64_t i) { return (get(0, i) - mean) / deviation; };
    std::array<Wide, 2> extras = {mean, variance};
    if (kind == OpKind::kBatchNormGrad) {
      extras = {sum([&](int64_t i) { return get(4, i) * normal(i); }),
                sum([&](int64_t i) { return get(4, i); })};
    }
    for (const int64_t i : members[feature]) {
      Write(call.results[0], i,
            kind == OpKind::kBatchNormGrad
                ? get(1, feature) / deviation *
                      (get(4, i) - (extras[1] + normal(i) * extras[0]) / count)
                : get(1, feature) * normal(i) + get(2, feature));
    }
    for (size_t i = 1; i < call.results.size(); ++i) Write(call.results[i], feature, extras[i - 1]);
  }
}

}  // namespace

bool EvaluateLinearAlgebra(Invocation& call) {
  switch (call.op.kind) {
    case OpKind::kBatchNormGrad:
    case OpKind::kBatchNormInference:
    case OpKind::kBatchNormTraining:
      BatchNorm(call);
      break;
    case OpKind::kCholesky:
      Cholesky(call, call.results[0]);
      break;
    case OpKind::kConvolution:
    case OpKind::kDynamicConv:
      Convolution(call, call.results[0]);
      break;
    case OpKind::kDotGeneral:
      Dot(call, call.results[0]);
      break;
    case OpKind::kFft:
      Fft(call, call.results[0]);
      break;
    case OpKind::kTriangularSolve:
      TriangularSolve(call, call.results[0]);
      break;
    default:
      return false;
  }
  return true;
}

}  // namespace assay::reference
