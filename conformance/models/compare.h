// Whether a backend computes a model rightly, and if not, where. docs/models.md gives the method.
#pragma once

#include "assay/conformance/models/cause.h"
#include "assay/conformance/report/survey.h"

namespace assay::models {

struct Judgement {
  std::vector<Cause> causes;
  std::vector<report::OpRecord> ops;
  std::vector<std::string> notes;
  std::vector<std::string> gaps;  // What could not be judged.
};

struct Effort {
  std::chrono::duration<double> time;  // For narrowing one failure.
  std::function<void(const std::string&)> progress = [](const std::string& /*what*/) {};
};

// `code` is the model as its user would send it, and `model` is that, Prepared.
Judgement Compare(Machine& machine, Inspector& inspector, const Profile& profile,
                  std::string_view code, const Model& model, const Effort& effort);

}  // namespace assay::models
