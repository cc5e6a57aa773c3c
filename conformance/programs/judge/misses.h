// The wrong elements of some results, sorted into kinds so that the worst can lead.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "assay/conformance/reference/scalar.h"

namespace assay::programs {

// An element of a result, by its row-major position.
struct Place {
  size_t result = 0;
  int64_t element = 0;
};

// From the most harmless to the worst.
enum class MissKind { kZeroSign, kUlp, kNotFinite, kWrongValue };
inline constexpr size_t kMissKinds = 4;

// From the exact value, in units in its last place; for a complex number, in those of its modulus.
double UlpError(ElementType type, reference::Scalar actual, reference::Scalar exact);

// How wrong one element is.
struct Gravity {
  // A smaller value than `floor` counts as that large, as one that terms of that size cancel to.
  static Gravity Of(ElementType type, reference::Scalar actual, reference::Scalar exact,
                    reference::Wide floor = 1);

  bool IsWorseThan(const Gravity& other) const;
  // Whether a shrunk program that has this miss still shows the original's.
  bool CanStandFor(const Gravity& original) const;

  MissKind kind = MissKind::kZeroSign;
  // The share of its significant bits that are wrong, which a profile's ceilings limit. It is
  // infinite for an integer or a NaN, and zero for a result that the "should" which it misses is
  // known to lead to.
  double lost = 0;
  double ulp = 0;
};

struct Miss {
  struct Kind {
    Gravity gravity;  // Of the example.
    int64_t count = 0;
    std::string example;
  };

  const Gravity& gravity() const { return kinds.at(0).gravity; }
  // The headline and then, if there are several kinds, a line for each.
  std::string Text() const;
  // Adds the misses of other results, and says whether the worst is now one of those.
  bool Merge(const Miss& other);

  Place place;              // Of the worst.
  std::string headline;     // About the worst, and how many in its result differ.
  std::vector<Kind> kinds;  // The worst first.
  double lost = 0;          // The most that any has lost.
  std::string requirement;  // Empty for that of the case.
};

// For a run that gave an error in place of results.
Miss MissOfError(const std::string& message);

// Merges, if there is a miss already.
bool AddMiss(std::optional<Miss>& all, const Miss& more);

// Collects the wrong elements of one result.
class MissSorter {
 public:
  // Each kind's example is its worst element, or with kFirst its first, which shows where an array
  // starts to go wrong.
  enum Example { kWorst, kFirst };
  explicit MissSorter(Example example) : example_(example) {}

  void Add(const Gravity& gravity, int64_t element);

  // `count` gives the headline's ending, from how many are wrong.
  std::optional<Miss> Finish(size_t result, const std::function<std::string(int64_t)>& describe,
                             const std::function<std::string(int64_t)>& count) const;

 private:
  struct Group {
    int64_t count = 0;
    Gravity gravity;
    int64_t element = 0;
  };

  Example example_;
  std::array<Group, kMissKinds> groups_;
  double lost_ = 0;
};

// Gives the gravity of an element that is wrong, and nothing for one that is right.
using ElementJudge = std::function<std::optional<Gravity>(Place)>;

// For whole arrays, which have the right types. `tolerance` is put after an expected value.
std::optional<Miss> CompareResults(std::span<const HostArray> actual,
                                   const std::function<const HostArray&(size_t)>& expected,
                                   const ElementJudge& judge, const std::string& tolerance = "");

}  // namespace assay::programs
