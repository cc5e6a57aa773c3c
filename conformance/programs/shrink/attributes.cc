#include "assay/conformance/programs/shrink/attributes.h"

#include <algorithm>
#include <array>

#include "assay/core/ir/op_attributes.h"

namespace assay::programs {
namespace {

struct Plain {
  std::string_view name;
  int64_t value;
};

// Numbers, and lists of them.
constexpr std::array kPlainNumbers = std::to_array<Plain>({
    {"base_dilations", 1},
    {"batch_group_count", 1},
    {"edge_padding_high", 0},
    {"edge_padding_low", 0},
    {"feature_group_count", 1},
    {"indices_are_sorted", 0},
    {"interior_padding", 0},
    {"is_stable", 1},
    {"k", 1},
    {"lhs_dilation", 1},
    {"padding", 0},
    {"rhs_dilation", 1},
    {"slice_sizes", 1},
    {"start_indices", 0},
    {"strides", 1},
    {"unique_indices", 0},
    {"window_dilations", 1},
    {"window_dimensions", 1},
    {"window_reversal", 0},
    {"window_strides", 1},
});

constexpr std::array kOptional = {"compare_type", "precision_config"};

bool IsSingle(const ir::Attribute& attribute) {
  return attribute.kind == ir::Attribute::Kind::kInteger ||
         attribute.kind == ir::Attribute::Kind::kBool;
}

Dims NumbersOf(const ir::Op& op, std::string_view name) {
  const ir::Attribute* const attribute = op.attributes.Find(name);
  if (attribute == nullptr) return {};
  return IsSingle(*attribute) ? Dims{attribute->integer} : op.attributes.Integers(name);
}

ir::Attributes WithNumbers(const ir::Op& op, std::string_view name, const Dims& numbers) {
  ir::Attribute attribute = *op.attributes.Find(name);
  if (IsSingle(attribute)) {
    attribute.integer = numbers[0];
  } else {
    attribute = name == "padding"
                    ? ir::PaddingAttribute(numbers)
                    : ir::Attribute::Integers(numbers, name == "window_reversal" ? "i1" : "i64");
  }
  ir::Attributes attributes = op.attributes;
  attributes.Set(name, attribute);
  return attributes;
}

Dims AxesOf(const ir::Op& op) {
  return op.kind == ir::OpKind::kMap ? Dims() : NumbersOf(op, "dimensions");
}

}  // namespace

std::vector<ir::Attributes> PlainerAttributes(const ir::Op& op) {
  std::vector<ir::Attributes> whole;
  std::vector<ir::Attributes> entries;
  for (const char* name : kOptional) {
    if (op.attributes.Find(name) != nullptr) whole.emplace_back(op.attributes).Take(name);
  }
  for (const auto& [name, plain] : kPlainNumbers) {
    const Dims numbers = NumbersOf(op, name);
    if (std::ranges::count(numbers, plain) + 1 < std::ssize(numbers))
      whole.push_back(WithNumbers(op, name, Dims(numbers.size(), plain)));
    for (size_t i = 0; i < numbers.size(); ++i) {
      const int64_t distance = numbers[i] - plain;
      Dims steps = {0, distance / 2, distance - (distance > 0 ? 1 : -1)};
      steps.erase(std::unique(steps.begin(), steps.end()), steps.end());
      for (const int64_t step : distance == 0 ? Dims() : steps) {
        Dims plainer = numbers;
        plainer[i] = plain + step;
        entries.push_back(WithNumbers(op, name, plainer));
      }
    }
  }
  if (Dims axes = AxesOf(op); !std::ranges::is_sorted(axes)) {
    std::ranges::sort(axes);
    whole.push_back(WithNumbers(op, "dimensions", axes));
  }
  whole.insert(whole.end(), entries.begin(), entries.end());
  return whole;
}

int64_t Strangeness(const ir::Op& op) {
  int64_t strangeness = std::ranges::is_sorted(AxesOf(op)) ? 0 : 1;
  for (const char* name : kOptional) strangeness += op.attributes.Find(name) != nullptr ? 1 : 0;
  for (const auto& [name, plain] : kPlainNumbers) {
    for (const int64_t number : NumbersOf(op, name)) strangeness += std::abs(number - plain);
  }
  return strangeness;
}

}  // namespace assay::programs
