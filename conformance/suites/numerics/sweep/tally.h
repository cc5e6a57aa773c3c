// What a sweep has found so far. Each thread keeps one, and they are merged at the end.
#pragma once

#include <map>
#include <optional>

#include "assay/conformance/suites/numerics/sweep/screen.h"
#include "assay/conformance/suites/numerics/terms.h"

namespace assay::suite {

// Some of a sweep's inputs, and the backend's results for them.
struct SweepBatch {
  int64_t first = 0;  // Its place in the sweep.
  int64_t count = 0;  // The arrays may be longer.
  Arrays operands;
  HostArray results;
};

class Tally {
 public:
  struct Sample {
    int64_t index = 0;
    std::array<reference::Scalar, 2> operands;
    reference::Scalar actual;
    double ulp = -1;
  };

  // The inputs that one profile does not allow, within one corner or outside all.
  struct Misses {
    size_t profile;
    programs::Miss miss;
    Sample worst;
  };

  Tally(ir::OpKind op, ElementType type, std::span<const Profile> profiles);

  // Asks the reference about every input.
  void Measure(const SweepBatch& batch);
  // Asks it only where the screen leaves doubt, and to audit the screen.
  void MeasureThrough(const Screen& screen, const SweepBatch& batch);

  void Merge(const Tally& other);
  // After the last merge: has MPFR measure each worst input.
  void Finish();

  report::Accuracy accuracy() const;
  std::vector<Misses> misses() const;
  // How many batches failed their audit, and so were measured by the reference alone.
  int64_t distrusted() const { return distrusted_; }

 private:
  struct Group {
    int64_t count = 0;
    Sample worst;

    void Offer(const Sample& sample, double ulp);
  };

  // The misses of one kind.
  struct Kind {
    int64_t count = 0;
    programs::Gravity gravity;
    Sample worst;

    void Offer(const Sample& sample, const programs::Gravity& its_gravity);
  };
  using Kinds = std::array<Kind, programs::kMissKinds>;

  Scalars OperandsOf(const Sample& sample) const {
    return {sample.operands.data(), operand_count_};
  }
  size_t RangeOf(reference::Wide x) const;
  // 0 for none, and otherwise one more than the position in Corners().
  size_t CornerNumber(const Sample& sample) const;
  // `corner` is filled in when it is first needed.
  void Add(const Sample& sample, size_t range, const ElementError& error,
           std::optional<size_t>& corner);
  void AddMiss(const Sample& sample, const ElementError& error, size_t profile, size_t corner);
  void Examine(const SweepBatch& batch, int64_t start, const Estimates& estimates,
               int& close_calls);
  bool PassesAudit(float input, double value) const;

  ir::OpKind op_;
  ElementType type_;
  size_t operand_count_;
  ElementFunction function_;
  std::vector<Tolerance> tolerances_;
  std::vector<reference::Wide> edges_;  // Where each range of magnitudes starts.

  std::vector<Group> ranges_;               // The positive ones, and then the negative.
  std::vector<std::vector<Kinds>> misses_;  // By profile, and then by corner number.
  report::Subnormals subnormals_ = report::Subnormals::kNoneSeen;
  int64_t distrusted_ = 0;
};

}  // namespace assay::suite
