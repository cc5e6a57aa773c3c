// Transforms, solves and batch normalisation, each straight from its definition.
#include <algorithm>
#include <array>
#include <cmath>
#include <complex>

#include "assay/conformance/reference/ops.h"

namespace assay::reference {
namespace {

using ir::OpKind;

// The greatest magnitude and radius in some arrays, all of whose elements must be finite.
struct Extent {
  void Add(const Tensor& tensor) {
    for (int64_t i = 0; i < tensor.size(); ++i) {
      const Element element = tensor.Get(i);
      radius = std::max(radius, TermsOf(element).radius);
      size = std::max(size, static_cast<double>(Abs(element.value)));
    }
  }

  double size = 1;
  double radius = 0;
};

// What a few dozen roundings come to, as a share of a value.
double RoundingShare(ElementType type) { return static_cast<double>(64 * Ulp(type, 1)); }

void Blur(Tensor& result, double radius) {
  for (int64_t i = 0; i < result.size(); ++i)
    result.Set(i, Blurred(result.element(), Read(result, i), radius));
}

// An array of wide values.
struct Grid {
  Dims dims;
  std::vector<Scalar> values;
};

// The transform of every `step`th value from `first` on. It is split by the least factor of its
// length, so only a prime length is summed straight from the definition.
template <typename Number>
std::vector<Number> TransformLine(const std::vector<Number>& line, const std::vector<Number>& roots,
                                  int64_t first, int64_t step) {
  const int64_t length = std::ssize(line) / step;
  if (length == 1) return {line[first]};
  int64_t factor = 2;
  while (length % factor != 0) ++factor;
  std::vector<Number> sums(length);
  for (int64_t j = 0; j < factor; ++j) {
    const std::vector<Number> part = TransformLine(line, roots, first + j * step, step * factor);
    for (int64_t k = 0; k < length; ++k)
      sums[k] += part[k % std::ssize(part)] * roots[j * k % length * step];
  }
  return sums;
}

// Transforms lines of one length. Doubles are many times as fast, and are enough for c64.
class LineTransform {
 public:
  LineTransform(int64_t length, bool inverse, ElementType type) {
    const int turn = inverse ? 2 : -2;
    for (int64_t k = 0; k < length; ++k) {
      const Wide angle = turn * Pi() * k / length;
      if (PartType(type) == ElementType::kF64) {
        roots_.push_back(Polar(1, angle));
      } else {
        double_roots_.push_back(std::polar(1.0, static_cast<double>(angle)));
      }
    }
  }

  std::vector<Scalar> operator()(const std::vector<Scalar>& line) const {
    if (!roots_.empty()) return TransformLine(line, roots_, 0, 1);
    std::vector<std::complex<double>> doubles;
    doubles.reserve(line.size());
    for (const Scalar& z : line)
      doubles.emplace_back(static_cast<double>(z.real()), static_cast<double>(z.imag()));
    std::vector<Scalar> sums;
    sums.reserve(line.size());
    for (const std::complex<double> z : TransformLine(doubles, double_roots_, 0, 1))
      sums.emplace_back(z.real(), z.imag());
    return sums;
  }

 private:
  std::vector<Scalar> roots_;
  std::vector<std::complex<double>> double_roots_;
};

// The transform of `length` along an axis, of which the first `outputs` values are kept. If the
// axis is shorter than `length`, it is the first half of a spectrum whose signal is real.
Grid Transform(const Grid& input, size_t axis, int64_t length, int64_t outputs, bool inverse,
               ElementType type) {
  const LineTransform transform(length, inverse, type);
  Grid output{input.dims};
  output.dims[axis] = outputs;
  const int64_t stride = RowMajorStrides(input.dims)[axis];
  output.values.resize(Product(output.dims));
  Dims lines = input.dims;
  lines[axis] = 1;
  std::vector<Scalar> line(length);
  ForEachIndex(lines, [&](const Dims& start) {
    const Scalar* const from = &input.values[Offset(start, input.dims)];
    for (int64_t j = 0; j < length; ++j)
      line[j] = j < input.dims[axis] ? from[j * stride] : Conj(from[(length - j) * stride]);
    const std::vector<Scalar> sums = transform(line);
    Scalar* const to = &output.values[Offset(start, output.dims)];
    for (int64_t k = 0; k < outputs; ++k)
      to[k * stride] = inverse ? sums[k] / static_cast<Wide>(length) : sums[k];
  });
  return output;
}

void Fft(const Invocation& call, Tensor& result) {
  if (result.size() == 0) return;
  const Dims lengths = call.op.attributes.Integers("fft_length");
  const bool inverse = call.op.attributes.Text("fft_type").starts_with('I');
  Grid grid{call.in(0).dims()};
  for (int64_t i = 0; i < call.in(0).size(); ++i) grid.values.push_back(Read(call.in(0), i));
  for (size_t i = 0; i < lengths.size(); ++i) {
    const size_t axis = grid.dims.size() - lengths.size() + i;
    call.Spend(std::max(result.size(), call.in(0).size()) * lengths[i] /
               (PartType(result.element()) == ElementType::kF64 ? 1 : 4));
    grid = Transform(grid, axis, lengths[i], result.dims()[axis], inverse, result.element());
  }
  for (int64_t i = 0; i < result.size(); ++i) Write(result, i, grid.values[i]);
  if (!call.is_tracked()) return;
  Extent operand;
  operand.Add(call.in(0));
  const double terms = inverse ? 2 : static_cast<double>(Product(lengths));
  const double radius = terms * (operand.radius + RoundingShare(result.element()) * operand.size);
  for (const Scalar value : grid.values) {
    call.OpenIf(IsFloat(result.element()) && Abs(value.imag()) > radius,
                "the spectrum is not that of a real signal");
  }
  Blur(result, radius);
}

void TriangularSolve(const Invocation& call, Tensor& result) {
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
  call.Spend(result.size() * n);
  // Backends invert whole blocks, so what bounds the error is the growth with no cancelling.
  double growth = 1;
  for (int64_t batch = 0; batch < result.size() / area; ++batch) {
    const auto coefficient = [&](int64_t i, int64_t j) {
      const Element element =
          call.in(0).Get((batch * n + (swapped ? j : i)) * n + (swapped ? i : j));
      call.OpenIf(element.doubt.radius > 0, "a coefficient is rounded");
      const Scalar value = element.value;
      if (i == j && attributes.Bool("unit_diagonal")) {
        call.OpenIf(value != Scalar(1), "the diagonal is not of ones");
        return Scalar(1);
      }
      return transpose == "ADJOINT" ? Conj(value) : value;
    };
    for (int64_t system = 0; system < area / n; ++system) {
      std::vector<Scalar> x(n);
      std::vector<Wide> gains(n, 1);
      for (int64_t step = 0; step < n; ++step) {
        const int64_t i = forwards ? step : n - 1 - step;
        const int64_t offset = batch * area + (left ? i * width + system : system * width + i);
        Scalar rest = Read(call.in(1), offset);
        for (int64_t j = forwards ? 0 : i + 1; j < (forwards ? i : n); ++j) {
          rest -= coefficient(i, j) * x[j];
          gains[i] += Abs(coefficient(i, j)) * gains[j];
        }
        x[i] = rest / coefficient(i, i);
        gains[i] /= Abs(coefficient(i, i));
        growth = std::max(growth, static_cast<double>(gains[i]));
        Write(result, offset, x[i]);
      }
    }
  }
  if (!call.is_tracked()) return;
  Extent all;
  for (const Tensor* operand : call.operands) all.Add(*operand);
  const double rounding = RoundingShare(result.element()) * all.size * all.size * growth;
  Blur(result, growth * (all.radius + rounding));
}

// The matrices must be Hermitian and positive definite. A dominant diagonal shows that, and keeps
// the error small. The factor's other triangle may hold anything.
void TrackCholesky(const Invocation& call, Tensor& result) {
  const Tensor& matrices = call.in(0);
  const int64_t n = result.dims().back();
  Extent extent;
  extent.Add(matrices);
  call.OpenIf(extent.radius > 0 && n > 1, "rounding may leave a matrix not Hermitian");
  Blur(result, 2 * extent.radius + RoundingShare(result.element()) * extent.size);
  const bool lower = call.op.attributes.Bool("lower", false);
  for (int64_t row = 0; row * n < result.size(); ++row) {
    const int64_t i = row % n;
    Wide others = 0;
    for (int64_t j = 0; j < n; ++j) {
      const Scalar value = Read(matrices, row * n + j);
      call.OpenIf(value != Conj(Read(matrices, (row - i + j) * n + i)),
                  "a matrix is not Hermitian");
      if (j != i) others += Abs(value);
      if (j != i && (j < i) != lower) result.SetDoubt(row * n + j, {.radius = HUGE_VAL});
    }
    call.OpenIf(Read(matrices, row * n + i).real() < std::max<Wide>(2 * others, 1),
                "a matrix may not be positive definite");
  }
}

void Cholesky(const Invocation& call, Tensor& result) {
  if (result.size() == 0) return;
  call.Spend(result.size() * result.dims().back());
  const int64_t n = result.dims().back();
  const bool lower = call.op.attributes.Bool("lower", false);
  for (int64_t start = 0; start < result.size(); start += n * n) {
    std::vector<Scalar> factor(n * n);
    for (int64_t i = 0; i < n; ++i) {
      for (int64_t j = 0; j <= i; ++j) {
        const int64_t offset = start + (lower ? i * n + j : j * n + i);
        Scalar rest = Read(call.in(0), offset);
        for (int64_t k = 0; k < j; ++k) rest -= factor[i * n + k] * Conj(factor[j * n + k]);
        factor[i * n + j] = i == j ? Sqrt(rest.real()) : rest / factor[j * n + j].real();
        Write(result, offset, factor[i * n + j]);
      }
    }
  }
  if (call.is_tracked()) TrackCholesky(call, result);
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
        training ? sum([&](int64_t i) { return Norm(Scalar(get(0, i) - mean)); }) / count
                 : get(statistics + 1, feature);
    const Wide deviation =
        Sqrt(variance + double{static_cast<float>(call.op.attributes.Float("epsilon"))});
    call.OpenIf(!(deviation >= 0.5), "a batch norm divides by a small deviation");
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
  if (!call.is_tracked()) return;
  // A result is a product of up to five operands, or a sum of such products.
  Extent all;
  for (const Tensor* operand : call.operands) all.Add(*operand);
  const bool is_gradient = kind == OpKind::kBatchNormGrad;
  const double terms = is_gradient && !members.empty() ? static_cast<double>(members[0].size()) : 1;
  const double gain = 8 * terms * std::pow(all.size, is_gradient ? 4 : 3);
  for (Tensor& result : call.results)
    Blur(result, gain * (all.radius + RoundingShare(result.element()) * all.size / 8));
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
