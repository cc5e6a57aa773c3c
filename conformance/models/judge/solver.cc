// FFTs, factorisations, solves and batch norms, whose errors are of the size of a whole result.
#include <cmath>
#include <complex>

#include "assay/conformance/models/judge/judges.h"
#include "assay/conformance/models/judge/nudge.h"
#include "assay/conformance/reference/interpreter.h"
#include "assay/core/ir/build_ops.h"

namespace assay::models {
namespace {

using ir::OpKind;

// In the oracle's operations on elements, which comes to about ten seconds.
constexpr int64_t kMostSolverWork = 400'000'000;

int64_t LargestPrimeFactor(int64_t number) {
  for (int64_t factor = 2; factor * factor <= number; ++factor) {
    while (number % factor == 0 && number > factor) number /= factor;
  }
  return number;
}

// Of an inverse FFT with a real result. Libraries differ on any other spectrum.
bool IsOfARealSignal(const Operation& operation) {
  ir::Builder builder;
  const ir::Value given = builder.Parameter(operation.operands[0]->type());
  const Dims lengths = operation.op().attributes.Integers("fft_length");
  const ir::Module there_and_back =
      builder.Finish({Fft(Fft(given, "IRFFT", lengths), "RFFT", lengths)});
  const SharedArray again = reference::EvaluateShared(there_and_back, operation.operands)[0];
  const Numbers before(*operation.operands[0]);
  const Numbers after(*again);
  double largest = 0;
  double lost = 0;
  for (int64_t i = 0; i < before.size(); ++i) {
    largest = std::max(largest, std::abs(before.At(i)));
    lost = std::max(lost, std::abs(before.At(i) - after.At(i)));
  }
  return lost <= 16 * Format(again->element()).Ulp(largest);
}

Verdict JudgeFft(const Operation& operation, const Profile& profile) {
  const HostArray& actual = *operation.results[0];
  const Dims lengths = operation.op().attributes.Integers("fft_length");
  for (const int64_t length : lengths) {
    if (actual.size() * (LargestPrimeFactor(length) + 16) > kMostSolverWork)
      return {.why_unjudged = "it is too large for the oracle"};
  }
  const SharedArray exact =
      reference::EvaluateShared(operation.alone.module, operation.operands)[0];
  const Format format(actual.element());
  const double passes = std::log2(std::max<int64_t>(Product(lengths), 1)) + 1;
  const double share = profile.Factor(policy::Bound::kFft) * passes * format.epsilon / 2;
  const int parts = PartCount(actual.element());
  std::vector<double> line(parts * Product(std::span(actual.dims()).last(lengths.size())));
  Verdict verdict{.terms = static_cast<int64_t>(passes * passes)};
  Scorer scorer(operation, 0, "NUM-10");
  for (int64_t start = 0; start < actual.size() * parts; start += std::ssize(line)) {
    Numbers(*exact).Load(start, 1, line);
    double energy = 0;
    for (const double value : line) energy += value * value;
    verdict.is_sampled |= !std::isfinite(energy);
    const double size = std::sqrt(energy * parts / static_cast<double>(line.size()));
    for (int64_t i = 0; std::isfinite(energy) && i < std::ssize(line); ++i) {
      // The kit is for glibc 2.34, and hypot would need 2.35.
      const double scale = size + std::abs(std::complex(line[i], parts == 2 ? line[i ^ 1] : 0.0));
      scorer.Add(start + i, {line[i], share * scale + format.least_normal * passes, scale});
    }
  }
  scorer.AddTo(verdict);
  if (!verdict.misses.empty() && !IsComplex(actual.element()) && !IsOfARealSignal(operation))
    return {.why_unjudged = "its spectrum is not that of a real signal", .is_open = true};
  return verdict;
}

// The specification leaves the other triangle of a Cholesky factor open.
bool IsOpenInFactor(const Operation& operation, int64_t element) {
  if (operation.op().kind != OpKind::kCholesky) return false;
  const int64_t n = operation.results[0]->dims().back();
  const int64_t row = element / n % n;
  const int64_t column = element % n;
  return operation.op().attributes.Bool("lower", false) ? column > row : column < row;
}

// A stable method gives the exact result of operands that are off by some roundings. So the bound
// is how far the oracle's own result moves for such operands, which holds at any condition number.
Verdict JudgeByConditioning(const Operation& operation, const Profile& profile) {
  const ElementType type = operation.results[0]->element();
  int64_t longest = 1;
  for (const int64_t size : operation.operands[0]->dims()) longest = std::max(longest, size);
  const bool is_norm = operation.op().kind < OpKind::kCholesky;
  if (operation.results[0]->size() * (is_norm ? 16 : longest) * 3 > kMostSolverWork)
    return {.why_unjudged = "it is too large for the oracle"};
  const int64_t ulps = std::min<int64_t>(longest, int64_t{1} << (Info(type).fraction_bits - 5));
  std::vector<SharedArrays> runs;
  for (uint64_t run = 0; run < 3; ++run) {
    SharedArrays operands = operation.operands;
    for (size_t i = 0; run > 0 && i < operands.size(); ++i)
      operands[i] = Nudged(operands[i], {.ulps = ulps, .seed = Scrambled(run * 8 + i)});
    runs.push_back(reference::EvaluateShared(operation.alone.module, operands));
  }
  Verdict verdict{.terms = longest * longest};
  for (size_t k = 0; k < operation.results.size(); ++k) {
    const Numbers exact(*runs[0][k]);
    double largest = 0;
    double moved = 0;
    for (int64_t i = 0; i < exact.size(); ++i) {
      largest = std::max(largest, std::abs(exact.At(i)));
      for (const SharedArrays& run : runs) {
        const double distance = std::abs(Numbers(*run[k]).At(i) - exact.At(i));
        if (!std::isfinite(distance))
          return {.why_unjudged = "its operands have no finite result", .is_open = true};
        moved = std::max(moved, distance);
      }
    }
    const double rounding = static_cast<double>(ulps) * Format(type).Ulp(largest);
    const double bound = profile.Factor(policy::Bound::kNormwise) * (moved + rounding);
    Scorer scorer(operation, k, "NUM-20");
    for (int64_t i = 0; i < exact.size(); ++i) {
      if (!IsOpenInFactor(operation, i / PartCount(type)))
        scorer.Add(i, {exact.At(i), bound, largest});
    }
    scorer.AddTo(verdict);
  }
  return verdict;
}

}  // namespace

std::optional<Verdict> JudgeSolver(const Operation& operation, const Profile& profile) {
  switch (operation.op().kind) {
    case OpKind::kFft:
      return JudgeFft(operation, profile);
    case OpKind::kBatchNormGrad:
    case OpKind::kBatchNormInference:
    case OpKind::kBatchNormTraining:
    case OpKind::kCholesky:
    case OpKind::kTriangularSolve:
      return JudgeByConditioning(operation, profile);
    default:
      return std::nullopt;
  }
}

}  // namespace assay::models
