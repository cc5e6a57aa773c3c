// What varies from one generated program to the next. A program that leans one way throughout meets
// what an even mixture seldom would.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string_view>

#include "assay/conformance/programs/generate/inputs.h"

namespace assay::programs {

// Where an operand comes from. Folders and simplifiers see each differently.
enum class Source {
  kArgument,
  kConstant,
  kSplat,
  kIota,
  kInUse,  // A value that the program already has, or a view of one.
  kMoved,  // A new operand, broadcast, transposed, reshaped, reversed, joined or converted.
};

struct Style {
  static Style Draw(Inputs& random);

  // The chance that an attribute is not the plain one.
  double unusual = 0;
  std::array<double, 6> sources = {};  // Weights, by Source.
  bool has_arguments = true;           // If not, a compiler can fold the whole program.

  // The one narrow type that the program may have. Its first operand is of that type if it can be.
  std::optional<ElementType> narrow;

  bool has_arrays = true;  // Not in a region over elements.

  // Ops mostly work along this axis, counted round from the last, so that they meet there.
  int64_t favourite_axis = 0;
  int64_t largest_size = 1;         // Of an ordinary axis.
  double empty_axes = 0;            // The chance that an axis has size 0.
  std::vector<int64_t> long_sizes;  // Each goes to one axis.

  int64_t magnitude = 1;  // Of ordinary values, before they are scaled.
  double scale = 1;       // For floats.
  bool is_positive = false;
  double zeros = 0;  // The chance of each for an element.
  double edges = 0;  // Limits of the type, infinities, NaN and -0.
};

// Sizes on either side of those at which backends change their method, in order.
std::span<const int64_t> ThresholdSizes();

// Those that programs are made of. A float with no sign is left out: a compiler that regroups a sum
// could make a negative number.
std::vector<ElementType> NarrowTypesToGenerate();

// `kinds` is as in ops.def. The commonest types are the likeliest.
ElementType DrawType(Inputs& random, std::string_view kinds);

// The values that an operand needs, if it is to be of use.
struct Range {
  int64_t least = 0;
  int64_t most = 0;
  bool is_nonzero = false;
};

// Small whole numbers and binary fractions, on which arithmetic is exact, and some edges.
HostArray DrawArray(Inputs& random, const Style& style, const ArrayType& type,
                    const std::optional<Range>& range);
// A value of the kind that rewrites look for: 0, 1, -1, a power of two or a limit.
reference::Scalar DrawNotable(Inputs& random, ElementType type, const std::optional<Range>& range);

}  // namespace assay::programs
