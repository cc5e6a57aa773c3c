// What a case measured of one op. Errors are in ULP of the exact value.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace assay::report {

// The worst error among some inputs. Where the profile allows flushing, that is not an error.
struct WorstError {
  int64_t inputs = 0;
  double ulp = 0;                  // Infinite for a wrong NaN, infinity or sign of zero.
  std::vector<std::string> input;  // One for each operand.
};

// The inputs whose first operand is between two values: from the one nearer to zero, and short of
// the other.
struct RangeError {
  std::string from;
  std::string to;
  WorstError worst;
};

enum class Subnormals { kNoneSeen, kKept, kFlushed };

// What a scatter does with a window that is partly out of range. The specification clips it, and
// XLA drops all of it.
enum class PartWindows { kClipped, kDropped };

struct Accuracy {
  WorstError worst;
  Subnormals subnormals = Subnormals::kNoneSeen;
  std::vector<RangeError> ranges;  // Only for a sweep.
};

}  // namespace assay::report
