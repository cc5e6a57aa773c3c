#include "assay/conformance/suites/numerics/sweep/tally.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"

namespace assay::suite {
namespace {

using reference::Scalar;
using reference::Wide;

// A backend can be at a limit for a billion inputs in a row, as one that gives the float below x
// for tanh(x) is. Past this many in a batch, a close call goes the backend's way.
constexpr int kMostCloseCalls = 64;
constexpr int64_t kBlocksPerAudit = 64;

// Any error under half an ULP is a correct rounding, which every tolerance allows.
double LimitOf(const Tolerance& tolerance) { return std::max(tolerance.ulp, 0.5); }

std::vector<Wide> RangeEdges(ElementType type) {
  const Wide normal = reference::SmallestNormal(type);
  std::vector<Wide> edges = {0, normal};
  for (const int exponent : {-24, -12, -4, -1, 0, 1, 2, 3, 4, 6, 7, 12, 24}) {
    const Wide edge = Ldexp(Wide{1}, exponent);
    if (edge > normal && edge < reference::LargestFinite(type)) edges.push_back(edge);
  }
  edges.push_back(HUGE_VAL);
  return edges;
}

std::string EdgeText(Wide edge, bool negative) {
  const bool long_decimal = edge > 0 && IsFinite(edge) && std::abs(Ilogb(edge)) > 7;
  return (negative ? "-" : "") + (long_decimal ? fmt::format("2^{}", Ilogb(edge))
                                               : fmt::format("{}", static_cast<double>(edge)));
}

const float* Floats(const HostArray& array) {
  return reinterpret_cast<const float*>(array.bytes().data());
}

}  // namespace

// Ties go to the earlier input, so that the threads' shares make no difference.
void Tally::Group::Offer(const Sample& sample, double ulp) {
  if (ulp < worst.ulp || (ulp == worst.ulp && sample.index >= worst.index)) return;
  worst = sample;
  worst.ulp = ulp;
}

void Tally::Kind::Offer(const Sample& sample, const programs::Gravity& its_gravity) {
  const bool keeps = gravity.IsWorseThan(its_gravity) ||
                     (!its_gravity.IsWorseThan(gravity) && sample.index >= worst.index);
  if (count > 0 && keeps) return;
  gravity = its_gravity;
  worst = sample;
}

Tally::Tally(ir::OpKind op, ElementType type, std::span<const Profile> profiles)
    : op_(op),
      type_(type),
      operand_count_(Info(op).operands),
      function_({.kind = op}, type, type),
      edges_(RangeEdges(type)),
      ranges_(2 * edges_.size()),
      misses_(profiles.size(), std::vector<Kinds>(Corners().size() + 1)) {
  for (const Profile& profile : profiles) tolerances_.push_back(function_.ToleranceIn(profile));
}

size_t Tally::RangeOf(Wide x) const {
  const size_t above = std::ranges::upper_bound(edges_, Abs(x)) - edges_.begin();
  return above - 1 + (SignBit(x) ? edges_.size() : 0);
}

size_t Tally::CornerNumber(const Sample& sample) const {
  const Corner* const corner = CornerOf(op_, type_, OperandsOf(sample));
  return corner == nullptr ? 0 : corner - Corners().data() + 1;
}

void Tally::Add(const Sample& sample, size_t range, const ElementError& error,
                std::optional<size_t>& corner) {
  subnormals_ = std::max(subnormals_, error.Shows());
  ranges_[range].Offer(sample, tolerances_[0].Of(error).ulp);
  for (size_t profile = 0; profile < tolerances_.size(); ++profile) {
    if (tolerances_[profile].Allows(error)) continue;
    if (!corner) corner = CornerNumber(sample);
    AddMiss(sample, error, profile, *corner);
  }
}

void Tally::AddMiss(const Sample& sample, const ElementError& error, size_t profile,
                    size_t corner) {
  const programs::Gravity gravity =
      function_.GravityOf(OperandsOf(sample), sample.actual, error, tolerances_[profile]);
  Kind& kind = misses_[profile][corner].at(static_cast<size_t>(gravity.kind));
  kind.Offer(sample, gravity);
  ++kind.count;
}

void Tally::Measure(const SweepBatch& batch) {
  for (int64_t i = 0; i < batch.count; ++i) {
    Sample sample{.index = batch.first + i, .actual = reference::Read(batch.results, i)};
    for (size_t k = 0; k < operand_count_; ++k)
      sample.operands[k] = reference::Read(batch.operands[k], i);
    const size_t range = RangeOf(sample.operands[0].real());
    std::optional<size_t> corner;
    ++ranges_[range].count;
    Add(sample, range, function_.Measure(OperandsOf(sample), sample.actual), corner);
  }
}

bool Tally::PassesAudit(float input, double value) const {
  const Scalar operand = input;
  const Wide exact = function_.Apply({&operand, 1}, /*precise=*/true).value.real();
  if (IsNan(exact) || std::isnan(value)) return IsNan(exact) && std::isnan(value);
  const auto in_range = [](Wide x) { return std::clamp<Wide>(x, -0x1p129, 0x1p129); };
  return Abs(in_range(exact) - in_range(value)) <=
         Estimates::kMargin * reference::Ulp(type_, exact);
}

// The inputs of one block whose error is not plainly within every limit.
void Tally::Examine(const SweepBatch& batch, int64_t start, const Estimates& estimates,
                    int& close_calls) {
  const float* const inputs = Floats(batch.operands[0]) + start;
  const float* const results = Floats(batch.results) + start;
  const size_t range = RangeOf(inputs[0]);
  std::optional<size_t> shared_corner;
  for (int64_t i = 0; i < Estimates::kSize; ++i) {
    if (estimates.plain[i] >= 0) continue;
    const Sample sample{batch.first + start + i, {inputs[i]}, results[i]};
    const double low = estimates.low[i] - Estimates::kMargin;
    const double high = estimates.high[i] + Estimates::kMargin;
    const bool close = estimates.high[i] > estimates.low[i] ||
                       std::ranges::any_of(tolerances_, [&](const Tolerance& tolerance) {
                         return low <= LimitOf(tolerance) && LimitOf(tolerance) <= high;
                       });
    const bool precise = close && close_calls++ < kMostCloseCalls;
    // The screen knows nothing of flushing, and takes infinities as large numbers.
    if (precise || std::abs(inputs[i]) < FLT_MIN || std::isinf(inputs[i]) ||
        (results[i] == 0 && std::abs(estimates.values[i]) < 2 * FLT_MIN)) {
      std::optional<size_t> corner;
      Add(sample, range, function_.Measure(OperandsOf(sample), sample.actual, precise), corner);
    } else {
      const Deviation deviation{low > 0.5 ? low : 0, estimates.low[i]};
      Add(sample, range, {deviation, deviation, false, estimates.values[i]}, shared_corner);
    }
  }
}

void Tally::MeasureThrough(const Screen& screen, const SweepBatch& batch) {
  const Tally before = *this;
  const float* const inputs = Floats(batch.operands[0]);
  const float* const results = Floats(batch.results);
  const double limit = LimitOf(std::ranges::min(tolerances_, {}, &Tolerance::ulp));
  Estimates estimates;  // NOLINT(cppcoreguidelines-pro-type-member-init): the screen fills it.
  int close_calls = 0;
  for (int64_t start = 0; start < batch.count; start += Estimates::kSize) {
    screen.Estimate(inputs + start, results + start, limit, estimates);
    if (const int64_t block = (batch.first + start) / Estimates::kSize;
        block % kBlocksPerAudit == 0) {
      const int64_t i = block / kBlocksPerAudit * 337 % Estimates::kSize;
      if (!PassesAudit(inputs[start + i], estimates.values[i])) {
        *this = before;
        ++distrusted_;
        Measure(batch);
        return;
      }
    }
    Group& range = ranges_[RangeOf(inputs[start])];
    range.count += Estimates::kSize;
    if (std::abs(inputs[start]) < FLT_MIN)
      subnormals_ = std::max(subnormals_, report::Subnormals::kKept);
    if (!estimates.all_plain) Examine(batch, start, estimates, close_calls);
    if (estimates.worst_plain <= range.worst.ulp) continue;
    const int64_t i =
        std::ranges::find(estimates.plain, estimates.worst_plain) - estimates.plain.begin();
    if (i < Estimates::kSize)
      range.Offer({batch.first + start + i, {inputs[start + i]}, results[start + i]},
                  estimates.worst_plain);
  }
}

void Tally::Merge(const Tally& other) {
  for (size_t i = 0; i < ranges_.size(); ++i) {
    ranges_[i].count += other.ranges_[i].count;
    ranges_[i].Offer(other.ranges_[i].worst, other.ranges_[i].worst.ulp);
  }
  const auto merge = [](Kinds& into, const Kinds& from) {
    for (size_t i = 0; i < into.size(); ++i) {
      if (from[i].count > 0) into[i].Offer(from[i].worst, from[i].gravity);
      into[i].count += from[i].count;
    }
  };
  for (size_t profile = 0; profile < misses_.size(); ++profile) {
    for (size_t corner = 0; corner < misses_[profile].size(); ++corner)
      merge(misses_[profile][corner], other.misses_[profile][corner]);
  }
  subnormals_ = std::max(subnormals_, other.subnormals_);
  distrusted_ += other.distrusted_;
}

void Tally::Finish() {
  for (Group& range : ranges_) {
    if (range.count == 0) continue;
    Sample& worst = range.worst;
    const ElementError error = function_.Measure(OperandsOf(worst), worst.actual, /*precise=*/true);
    worst.ulp = tolerances_[0].Of(error).ulp;
    // It may be one of the close calls that went the backend's way.
    for (size_t profile = 0; profile < tolerances_.size(); ++profile) {
      const size_t corner = CornerNumber(worst);
      const bool has_none =
          std::ranges::count(misses_[profile][corner], 0, &Kind::count) == programs::kMissKinds;
      if (has_none && !tolerances_[profile].Allows(error)) AddMiss(worst, error, profile, corner);
    }
  }
}

report::Accuracy Tally::accuracy() const {
  const auto summary = [&](const Group& group) -> report::WorstError {
    return {group.count, group.worst.ulp, function_.Format(OperandsOf(group.worst))};
  };
  report::Accuracy accuracy{.subnormals = subnormals_};
  Group all;
  for (size_t i = 0; i < ranges_.size(); ++i) {
    if (ranges_[i].count == 0) continue;
    const size_t edge = i % edges_.size();
    const bool negative = i >= edges_.size();
    accuracy.ranges.push_back(
        {EdgeText(edges_[edge], negative),
         edge + 1 < edges_.size() ? EdgeText(edges_[edge + 1], negative) : "nan",
         summary(ranges_[i])});
    all.count += ranges_[i].count;
    all.Offer(ranges_[i].worst, ranges_[i].worst.ulp);
  }
  accuracy.worst = summary(all);
  return accuracy;
}

std::vector<Tally::Misses> Tally::misses() const {
  int64_t inputs = 0;
  for (const Group& range : ranges_) inputs += range.count;
  std::vector<Misses> found;
  for (size_t profile = 0; profile < misses_.size(); ++profile) {
    for (size_t corner = 0; corner < misses_[profile].size(); ++corner) {
      std::optional<programs::Miss> all;
      Sample worst;
      int64_t wrong = 0;
      for (const Kind& kind : misses_[profile][corner]) {
        if (kind.count == 0) continue;
        const std::string example =
            function_.Describe(OperandsOf(kind.worst), kind.worst.actual, tolerances_[profile]);
        const programs::Miss miss{.headline = example,
                                  .kinds = {{kind.gravity, kind.count, example}},
                                  .lost = kind.gravity.lost};
        if (programs::AddMiss(all, miss)) worst = kind.worst;
        wrong += kind.count;
      }
      if (!all) continue;
      all->headline += HowManyDiffer(wrong, inputs);
      all->requirement =
          corner == 0 ? RequirementOf(op_, type_) : Corners()[corner - 1].requirement;
      found.push_back({profile, *all, worst});
    }
  }
  // The config's worst is shrunk.
  std::ranges::stable_sort(found, [](const Misses& a, const Misses& b) {
    return a.profile != b.profile ? a.profile < b.profile
                                  : a.miss.gravity().IsWorseThan(b.miss.gravity());
  });
  return found;
}

}  // namespace assay::suite
