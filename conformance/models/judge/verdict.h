// Judging one op of a model, on the operands that it really got. docs/models.md gives the bounds.
#pragma once

#include <optional>
#include <string>

#include "assay/conformance/models/model.h"

namespace assay::models {

using programs::Miss;
using programs::Profile;

// How many bits of their factors a backend's products keep, from the most to the fewest.
enum class Factors { kWhole, kTf32, kBf16 };

struct Operation {
  // The program is one op, after any constants that are its operands.
  const ir::Op& op() const { return alone.ops().back(); }

  const Model& alone;
  const SharedArrays& operands;  // All of them, constants too.
  const SharedArrays& results;
};

struct Verdict {
  std::vector<Miss> misses;  // One for each requirement that it misses.
  // The largest error, over the size of the right element or, for a sum, of its terms.
  double error = 0;
  // The largest error that is allowed at the first miss's place, and at any place.
  double bound = 0;
  double widest_bound = 0;

  bool is_sampled = false;   // Only some elements were looked at.
  std::string why_unjudged;  // Empty if it was judged.
  bool is_open = false;      // Another run of a sound backend may give quite another result.
  // A "should" without which its results would be open, as those of a body that does not commute.
  std::string rests_on;
  int64_t terms = 1;             // In each of its sums.
  double ulp = 0;                // The largest error of a function.
  bool has_narrow_sums = false;  // It adds in a 16-bit type, and not in f32.
  Factors factors = Factors::kWhole;
};

// With `is_wary`, it looks for what the specification leaves open even in a result that is the
// oracle's, which is slower.
Verdict JudgeOp(const Operation& operation, const Profile& profile, bool is_wary = false);

// The fewest bits that a product's attributes let it keep. Nothing if that is fewer than bf16's.
std::optional<Factors> LeastFactorsOf(const ir::Op& product);

}  // namespace assay::models
