// What the op-by-op run of a model shows.
#pragma once

#include <map>
#include <set>

#include "assay/conformance/models/cause.h"
#include "assay/conformance/report/survey.h"

namespace assay::models {

class Survey {
 public:
  // `model` is the one that is walked, and must outlive this.
  Survey(const Model& model, const Profile& profile) : model_(model), profile_(profile) {}

  void Add(const Step& step);

  // Of the ops that are wrong by themselves, and of those that do not run by themselves.
  const std::vector<Cause>& causes() const { return causes_; }
  const std::vector<report::OpRecord>& records() const { return records_; }
  Factors factors() const { return factors_; }

  // Each is a sentence: how much was judged, which shortcuts the backend takes, and where values
  // stop being finite.
  std::vector<std::string> Notes() const;
  // A line for each reason for which some op was not judged.
  std::vector<std::string> Gaps() const;

 private:
  // Ops that have something in common.
  struct Group {
    void Add(const ir::Op& op, double its_error);

    std::set<const ir::Op*> ops;
    const ir::Op* first = nullptr;
    double error = 0;
  };

  void AddFailure(const Step& step, const Failure& failure);
  void NoteFiniteness(const Step& step, report::OpRecord& record);
  std::string Example(const Group& group) const;
  std::string NarrowSumsText() const;

  const Model& model_;
  const Profile& profile_;
  std::vector<report::OpRecord> records_;  // In the order of each op's first run.
  std::map<const ir::Op*, size_t> places_;
  std::vector<Cause> causes_;
  std::map<std::string, std::pair<size_t, std::set<const ir::Op*>>> known_;  // By key.
  int64_t runs_ = 0;
  Factors factors_ = Factors::kWhole;
  Group sampled_;
  Group short_factors_;
  Group narrow_sums_;
  std::map<std::string, Group> unjudged_;
  std::map<Finiteness, const ir::Op*> first_not_finite_;
};

}  // namespace assay::models
