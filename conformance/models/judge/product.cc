// dot_general and convolution. Of a large one, only some elements are worked out. A checksum over
// every element chooses them, so it needs no bound of its own.
#include <cmath>
#include <numeric>
#include <queue>
#include <set>

#include "assay/conformance/models/judge/judges.h"
#include "assay/conformance/reference/product_layout.h"
#include "assay/core/ir/text/printer.h"

namespace assay::models {
namespace {

// A cell is this many columns of one row.
constexpr int64_t kCellWidth = 64;
// About this many terms are worked out, and never fewer than twice this many cells.
constexpr int64_t kMostTerms = 4'000'000;
constexpr int64_t kLeastCells = 8;

// One way in which hardware cuts a factor short.
struct Cut {
  double Of(double factor) const {
    const uint64_t dropped = (uint64_t{1} << (52 - fraction_bits)) - 1;
    auto bits = std::bit_cast<uint64_t>(factor);
    if (rounds) bits += dropped / 2 + (bits >> (52 - fraction_bits) & 1);
    return std::bit_cast<double>(bits & ~dropped);
  }

  Factors factors;
  int fraction_bits;
  bool rounds;
};

constexpr std::array kCuts = std::to_array<Cut>({{Factors::kTf32, 10, true},
                                                 {Factors::kTf32, 10, false},
                                                 {Factors::kBf16, 7, true},
                                                 {Factors::kBf16, 7, false}});

double DotOf(std::span<const double> a, std::span<const double> b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0);
}

// From 1 to 2, with either sign.
double WeightOf(int64_t column) {
  const uint64_t bits = Scrambled(column + 1);
  return (1 + static_cast<double>(bits >> 40) * 0x1p-24) * ((bits >> 39 & 1) != 0 ? -1 : 1);
}

class ProductJudge {
 public:
  // Without `narrow`, sums must be kept in f32.
  ProductJudge(const Operation& operation, Factors least, NarrowSums* narrow,
               const Profile& profile)
      : least_(least),
        narrow_(narrow),
        profile_(profile),
        factor_type_(operation.operands[0]->element()),
        type_(operation.results[0]->element()),
        layout_(operation.op(), Pointers(operation.operands), operation.results[0]->dims()),
        lhs_(*operation.operands[0]),
        rhs_(*operation.operands[1]),
        result_(*operation.results[0]),
        scorer_(operation, 0, "NUM-9"),
        blocks_((layout_.columns() + kCellWidth - 1) / kCellWidth),
        left_(layout_.terms()),
        right_(left_),
        terms_(left_) {
    // A convolution by Winograd's method or by FFT errs in proportion to a whole tile.
    if (operation.op().kind != ir::OpKind::kDotGeneral) tile_error_ = 0x1p-12 * result_.Typical();
  }

  Verdict Run() && {
    const int64_t cells = layout_.rows() * layout_.groups() * blocks_;
    const int64_t cell_terms = std::min(layout_.columns(), kCellWidth) * layout_.terms();
    const int64_t most = std::max(kLeastCells, kMostTerms / 2 / std::max<int64_t>(cell_terms, 1));
    if (cells <= 2 * most) {
      for (int64_t cell = 0; cell < cells; ++cell) JudgeCell(cell);
    } else {
      std::set<int64_t> chosen = MostSuspect(most);
      VisitSample(cells, most, [&](int64_t cell) { chosen.insert(cell); });
      for (const int64_t cell : chosen) JudgeCell(cell);
    }
    verdict_.terms = layout_.terms();
    scorer_.AddTo(verdict_);
    // A shortcut explains some elements of any wrong product, by chance.
    if (!verdict_.misses.empty()) {
      verdict_.factors = Factors::kWhole;
      verdict_.has_narrow_sums = false;
    }
    return verdict_;
  }

 private:
  static std::vector<const HostArray*> Pointers(const SharedArrays& arrays) {
    std::vector<const HostArray*> pointers;
    for (const SharedArray& array : arrays) pointers.push_back(array.get());
    return pointers;
  }

  template <typename Visit>
  void ForEachColumn(int64_t block, const Visit& visit) const {
    const int64_t end = std::min((block + 1) * kCellWidth, layout_.columns());
    for (int64_t column = block * kCellWidth; column < end; ++column) visit(column);
  }

  void LoadRow(int64_t group, int64_t row) { lhs_.Gather(0, layout_.LeftTerms(group, row), left_); }
  void LoadColumn(int64_t group, int64_t column) {
    rhs_.Gather(layout_.RightStart(group, column), layout_.right_terms(), right_);
  }

  // A weighted sum of a block's columns. A row times that is the same sum of the cell's results.
  struct Checksum {
    std::vector<double> column;
    double norm = 0;
  };

  Checksum ChecksumOf(int64_t group, int64_t block) {
    Checksum checksum{std::vector<double>(right_.size())};
    ForEachColumn(block, [&](int64_t column) {
      LoadColumn(group, column);
      const double weight = WeightOf(column);
      for (size_t k = 0; k < right_.size(); ++k) checksum.column[k] += weight * right_[k];
      checksum.norm += DotOf(right_, right_);
    });
    checksum.norm = std::sqrt(checksum.norm);
    return checksum;
  }

  // The cells whose checksums are furthest off, for the size of their terms.
  std::set<int64_t> MostSuspect(int64_t count) {
    std::vector<Checksum> checksums;
    checksums.reserve(layout_.groups() * blocks_);
    for (int64_t i = 0; i < layout_.groups() * blocks_; ++i)
      checksums.push_back(ChecksumOf(i / blocks_, i % blocks_));
    using Suspect = std::pair<double, int64_t>;
    std::priority_queue<Suspect, std::vector<Suspect>, std::greater<>> suspects;
    std::vector<double> given(layout_.columns());
    std::vector<double> weights(given.size());
    for (int64_t column = 0; column < layout_.columns(); ++column)
      weights[column] = WeightOf(column);
    const int64_t step = given.size() > 1 ? layout_.Place(0, 0, 1) - layout_.Place(0, 0, 0) : 0;
    for (int64_t line = 0; line < layout_.rows() * layout_.groups(); ++line) {
      const auto [row, group] = std::div(line, layout_.groups());
      LoadRow(group, row);
      result_.Load(layout_.Place(group, row, 0), step, given);
      const double norm = std::sqrt(DotOf(left_, left_));
      for (int64_t block = 0; block < blocks_; ++block) {
        const Checksum& checksum = checksums[group * blocks_ + block];
        double rest = DotOf(left_, checksum.column);
        if (!std::isfinite(rest)) continue;
        ForEachColumn(block, [&](int64_t column) { rest -= weights[column] * given[column]; });
        const double doubt =
            std::isnan(rest) ? HUGE_VAL : std::abs(rest) / (norm * checksum.norm + 1e-300);
        if (std::ssize(suspects) == count && doubt <= suspects.top().first) continue;
        suspects.emplace(doubt, line * blocks_ + block);
        if (std::ssize(suspects) > count) suspects.pop();
      }
    }
    std::set<int64_t> cells;
    for (; !suspects.empty(); suspects.pop()) cells.insert(suspects.top().second);
    return cells;
  }

  void JudgeCell(int64_t cell) {
    const int64_t row = cell / blocks_ / layout_.groups();
    const int64_t group = cell / blocks_ % layout_.groups();
    LoadRow(group, row);
    ForEachColumn(cell % blocks_, [&](int64_t column) {
      LoadColumn(group, column);
      JudgeElement(layout_.Place(group, row, column));
    });
  }

  void JudgeElement(int64_t place) {
    std::ranges::transform(left_, right_, terms_.begin(), std::multiplies());
    std::optional<Estimate> estimate = SumOf(terms_, type_, profile_);
    verdict_.is_sampled |= !estimate;
    if (!estimate) return;
    if (const double actual = scorer_.Actual(place); IsFloat(type_) && !estimate->Allows(actual))
      estimate->bound = BoundWithShortcuts(*estimate, actual);
    scorer_.Add(place, *estimate);
  }

  template <typename Change>
  double SumWithFactors(const Change& change) const {
    double sum = 0;
    for (size_t k = 0; k < left_.size(); ++k) sum += change(left_[k]) * change(right_[k]);
    return sum;
  }

  // Tries each shortcut that is allowed, and notes the first that explains the result. A bound that
  // covered them all at once would hide errors of several percent.
  double BoundWithShortcuts(const Estimate& exact, double actual) {
    const double distance = std::abs(actual - exact.value);
    double bound = exact.bound;
    if (const double least = Format(factor_type_).least_normal; profile_.may_flush_subnormals()) {
      const auto flush = [&](double factor) { return std::abs(factor) < least ? 0 : factor; };
      bound += std::abs(SumWithFactors(flush) - exact.value);
    }
    if (distance <= bound) return bound;
    const int fraction_bits = Info(factor_type_).fraction_bits;
    if (least_ >= Factors::kTf32 && fraction_bits > kCuts[0].fraction_bits) {
      bound += 0x1p-9 * (std::abs(exact.value) + 1.5 * exact.scale) + tile_error_;
      if (distance <= bound) return Explained(Factors::kTf32, bound);
    }
    for (const Cut& cut : kCuts) {
      if (cut.factors > least_ || cut.fraction_bits >= fraction_bits) continue;
      const double sum = SumWithFactors([&](double factor) { return cut.Of(factor); });
      if (std::abs(actual - sum) <= bound)
        return Explained(cut.factors, bound + std::abs(sum - exact.value));
    }
    if (narrow_ == nullptr) return bound;
    bound = narrow_->Add(terms_, {exact.value, bound}, actual);
    verdict_.has_narrow_sums |= distance <= bound;
    return bound;
  }

  double Explained(Factors factors, double bound) {
    verdict_.factors = std::max(verdict_.factors, factors);
    return bound;
  }

  Factors least_;
  NarrowSums* narrow_;
  const Profile& profile_;
  ElementType factor_type_;
  ElementType type_;
  reference::ProductLayout layout_;
  Numbers lhs_;
  Numbers rhs_;
  Numbers result_;
  Scorer scorer_;
  int64_t blocks_;
  double tile_error_ = 0;
  std::vector<double> left_;
  std::vector<double> right_;
  std::vector<double> terms_;
  Verdict verdict_;
};

std::optional<Factors> FactorsOfAlgorithm(const ir::Attributes& fields) {
  const auto type_of = [&](const char* name) {
    const ir::Attribute* const field = fields.Find(name);
    return field != nullptr ? ir::Print(*field) : "";
  };
  const std::string sums = type_of("accumulation_type");
  if (sums != "f32" && sums != "f64") return std::nullopt;
  Factors least = Factors::kWhole;
  for (const std::string& type : {type_of("lhs_precision_type"), type_of("rhs_precision_type")}) {
    if (type == "bf16" && fields.Integer("num_primitive_operations", 1) == 1) {
      least = Factors::kBf16;
    } else if (type == "bf16" || type == "tf32" || type == "f16") {
      least = std::max(least, Factors::kTf32);
    } else if (type != "f32" && type != "f64") {
      return std::nullopt;
    }
  }
  return least;
}

}  // namespace

std::optional<Factors> LeastFactorsOf(const ir::Op& product) {
  if (const ir::Attribute* const algorithm = product.attributes.Find("algorithm"))
    return FactorsOfAlgorithm(algorithm->fields);
  const ir::Attribute* const config = product.attributes.Find("precision_config");
  if (config == nullptr || config->items.empty()) return Factors::kBf16;
  Factors least = Factors::kWhole;
  for (const ir::Attribute& each : config->items) {
    if (each.text != "HIGHEST")
      least = std::max(least, each.text == "HIGH" ? Factors::kTf32 : Factors::kBf16);
  }
  return least;
}

std::optional<Verdict> JudgeProduct(const Operation& operation, const Profile& profile) {
  if (!IsProduct(operation.op().kind)) return std::nullopt;
  const auto all_are = [&](bool (*is)(ElementType)) {
    return is(operation.operands[0]->element()) && is(operation.operands[1]->element()) &&
           is(operation.results[0]->element());
  };
  if (!all_are(IsFloat) && !all_are(IsInteger)) return std::nullopt;
  const std::optional<Factors> least = LeastFactorsOf(operation.op());
  if (!least) return Verdict{.why_unjudged = "its algorithm has no bound", .is_open = true};
  return JudgeSums(operation, profile, [&](NarrowSums* narrow) {
    return ProductJudge(operation, *least, narrow, profile).Run();
  });
}

}  // namespace assay::models
