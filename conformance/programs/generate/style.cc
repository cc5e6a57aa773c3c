#include "assay/conformance/programs/generate/style.h"

#include <algorithm>
#include <cmath>

#include "assay/core/ir/ops.h"

namespace assay::programs {
namespace {

using reference::Scalar;
using reference::Wide;

constexpr std::array kThresholds =
    std::to_array<int64_t>({15,   16,   17,   31,    32,    33,    63,    64,    65,     100,
                            127,  128,  129,  200,   255,   256,   257,   513,   1024,   1025,
                            2049, 4096, 4097, 16385, 32768, 32769, 65536, 65537, 131071, 131072});
constexpr int64_t kModerateThresholds = 17;

Wide EdgeValue(Inputs& random, ElementType type) {
  if (IsFloat(type))
    return random.Pick<Wide>({HUGE_VAL, -HUGE_VAL, NAN, -0.0, reference::LargestFinite(type)});
  const Wide least = reference::LeastInteger(type);
  const Wide greatest = reference::GreatestInteger(type);
  return random.Pick({least, least + 1, greatest, greatest - 1, (greatest + 1) / 2});
}

bool Holds(const std::optional<Range>& range, Wide value) {
  return !range ||
         (value >= range->least && value <= range->most && (value != 0 || !range->is_nonzero));
}

Wide OrdinaryValue(Inputs& random, const Style& style, ElementType type,
                   const std::optional<Range>& range) {
  const bool has_sign = IsSigned(type) || IsInexact(type);
  if (range) {
    const int64_t least = has_sign ? range->least : std::max<int64_t>(range->least, 0);
    const int64_t value = random.Integer(least, std::max(least, range->most));
    return static_cast<Wide>(value == 0 && range->is_nonzero ? range->most : value);
  }
  if (type == ElementType::kBool) return random.Integer(0, 1);
  if (random.Chance(style.zeros)) return 0;
  // The small types have little room for sums and products.
  const int64_t room = IsNarrow(type) ? 3 : ByteWidth(type) <= 2 ? 7 : style.magnitude;
  const int64_t most = std::min(style.magnitude, room);
  const double size =
      static_cast<double>(random.Integer(1, most)) * (IsInexact(type) ? style.scale : 1);
  return has_sign && !style.is_positive && random.Chance(0.4) ? -size : size;
}

}  // namespace

std::span<const int64_t> ThresholdSizes() { return kThresholds; }

Style Style::Draw(Inputs& random) {
  Style style{.unusual = random.Pick({0.05, 0.15, 0.2, 0.35, 0.5})};
  for (double& weight : style.sources) weight = random.Pick({0, 1, 1, 2});
  style.sources[static_cast<size_t>(Source::kArgument)] = random.Pick({1, 4, 8, 16});
  style.has_arguments = random.Chance(0.88);

  style.favourite_axis = random.Pick({0, 0, 1, 2});
  style.largest_size = random.Pick({2, 3, 3, 4, 5, 6, 9});
  style.empty_axes = random.Chance(0.04) ? 0.25 : 0;
  if (random.Chance(0.01)) {
    style.long_sizes = {
        kThresholds[random.Integer(kModerateThresholds, std::ssize(kThresholds) - 1)]};
  } else if (random.Chance(0.15)) {
    style.long_sizes.resize(random.Pick({1, 1, 1, 2, 3}));
    const int64_t choices = style.long_sizes.size() == 1 ? kModerateThresholds : 9;
    for (int64_t& size : style.long_sizes) size = kThresholds[random.Integer(0, choices - 1)];
  }

  style.magnitude = style.long_sizes.empty() ? random.Pick({3, 5, 9, 9, 40}) : random.Pick({3, 9});
  style.scale = random.Pick({1.0, 1.0, 1.0, 0.5, 0.25, 0.125});
  style.is_positive = random.Chance(0.25);
  style.zeros = style.is_positive ? 0 : random.Pick({0.0, 0.1, 0.1, 0.5});
  style.edges = random.Chance(0.15) ? 0.2 : 0;
  return style;
}

std::vector<ElementType> NarrowTypesToGenerate() {
  std::vector<ElementType> types;
  for (const ElementInfo& info : kAllElementTypes) {
    if (IsNarrow(info.type) && info.has.sign) types.push_back(info.type);
  }
  return types;
}

ElementType DrawType(Inputs& random, std::string_view kinds) {
  // In the order of kElementTypes.
  std::array<double, kElementTypes.size()> weights = {5, 6, 2, 30, 4, 4, 1, 5,
                                                      2, 3, 5, 24, 3, 5, 2};
  for (const ElementInfo& info : kElementTypes) {
    if (!ir::OpInfo{.types = kinds}.Accepts(info.type)) weights[static_cast<size_t>(info.type)] = 0;
  }
  return kElementTypes[random.Weighted(weights)].type;
}

HostArray DrawArray(Inputs& random, const Style& style, const ArrayType& type,
                    const std::optional<Range>& range) {
  const ElementType element = type.element;
  const bool has_edges = !range && !IsComplex(element) && element != ElementType::kBool;
  // A long array would otherwise have every edge in every window.
  const double edges =
      has_edges ? style.edges * std::min(1.0, 16.0 / static_cast<double>(type.size())) : 0;
  const bool counts = !range && random.Chance(0.03);
  HostArray array(type);
  for (int64_t i = 0, size = type.size(); i < size; ++i) {
    Wide real = counts ? static_cast<Wide>(i % 100) : OrdinaryValue(random, style, element, range);
    if (random.Chance(edges)) real = EdgeValue(random, element);
    const Wide imaginary = IsComplex(element) ? OrdinaryValue(random, style, element, range) : 0;
    reference::Write(array, i, {real, imaginary});
  }
  return array;
}

Scalar DrawNotable(Inputs& random, ElementType type, const std::optional<Range>& range) {
  if (!range && !IsComplex(type) && random.Chance(0.12))
    return reference::Round(type, EdgeValue(random, type));
  for (int tries = 0; tries < 8; ++tries) {
    const Wide value =
        random.Pick<Wide>({0, 0, 0, 0, 1, 1, 1, -1, -1, 2, 2, 3, 4, 8, -2, -4, 0.5, 5});
    if (reference::Round(type, value) == value && Holds(range, value)) return value;
  }
  return range ? static_cast<Wide>(range->most) : 1;
}

}  // namespace assay::programs
