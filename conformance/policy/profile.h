// A profile says what the PJRT header and the StableHLO specification leave open: how accurate a
// function must be, and what a plugin may lack. docs/profiles.md describes the file.
#pragma once

#include <array>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "assay/conformance/harness/features.h"
#include "assay/conformance/policy/requirements.h"
#include "assay/core/ir/ops.h"

namespace assay::policy {

using test::Feature;
using Features = std::set<Feature>;

// What arrays of this type need.
Features FeaturesOf(ElementType type);
// What the op needs, whatever its types.
Features FeaturesOf(ir::OpKind op);

// The derived bounds on forward error. docs/suite.md gives their formulas.
enum class Bound { kSum, kFft, kNormwise };

// The most that the workloads which match a pattern may take. Zero is no limit.
struct Budget {
  std::string pattern;
  std::string place;  // In the profile's file.
  double run_seconds = 0;
  double compile_seconds = 0;
};

class Profile {
 public:
  static constexpr int64_t kFormat = 1;

  // A shipped profile's name, or a file's path.
  static Profile Load(const std::string& name_or_path);

  // The shipped profiles, strictest first.
  static const std::vector<std::string>& ShippedNames();
  // This one, and then those.
  std::vector<Profile> WithShipped() const;

  Obligation ObligationOf(const Requirement& requirement) const;
  bool IsOptional(Feature feature) const { return optional_.contains(feature); }
  bool may_flush_subnormals() const { return may_flush_subnormals_; }
  // Whether a scatter may drop the whole of a window that is partly out of range.
  bool may_drop_windows() const { return may_drop_windows_; }

  // The greatest share of its significant bits that a result may lose, for its miss of a "should"
  // to be only an advisory. It is infinite for a requirement that has none.
  double Ceiling(const Requirement& requirement) const;

  // The greatest error of a function, in units in the last place of its exact value.
  double UlpBound(ir::OpKind op, ElementType type) const;

  // The constant in front of the bound's formula.
  double Factor(Bound bound) const { return factors_[static_cast<size_t>(bound)]; }

  // Each way in which it asks less than `other` does, in words.
  std::vector<std::string> LooserThan(const Profile& other) const;

  const std::map<std::string, Budget>& budgets() const { return budgets_; }

  // Of all that it asks of a case, whichever files that came from.
  std::string Digest() const;

  // Its own file, and those that it extends.
  const std::vector<std::string>& files() const { return files_; }

 private:
  void Read(const std::string& path, int depth);

  std::vector<std::string> files_;
  std::map<std::string, Budget> budgets_;  // By pattern.
  Features optional_;
  bool may_flush_subnormals_ = false;
  bool may_drop_windows_ = true;
  std::array<double, 3> factors_ = {1, 8, 4};  // For a profile that extends none and sets none.
  std::map<std::string, Obligation, std::less<>> obligations_;
  std::map<std::string, double, std::less<>> ceilings_;
  // By class of types, and then by op.
  std::map<std::string, std::map<std::string, double, std::less<>>> ulp_;
};

}  // namespace assay::policy
