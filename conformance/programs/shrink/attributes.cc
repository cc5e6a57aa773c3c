#include "assay/conformance/programs/shrink/attributes.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "assay/conformance/reference/scalar.h"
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

// Of each pair, the first gives way to the second.
constexpr std::array kPlainerWords = std::to_array<std::array<std::string_view, 3>>({
    {"compare_type", "TOTALORDER", "FLOAT"},
    {"comparison_direction", "GE", "GT"},
    {"comparison_direction", "LE", "LT"},
    {"comparison_direction", "NE", "LT"},
    {"comparison_direction", "NE", "GT"},
});

// The value of a constant that is one small whole number throughout.
std::optional<int64_t> SmallConstant(const ir::Op& op) {
  if (op.kind != ir::OpKind::kConstant) return std::nullopt;
  const HostArray& data = op.attributes.DenseArray("value").data;
  if (data.size() != 1) return std::nullopt;
  const reference::Scalar value = reference::Read(data, 0);
  if (!(Abs(value) < 1000) || value != Trunc(value.real())) return std::nullopt;
  return static_cast<int64_t>(value.real());
}

// From the boldest step towards zero to the least.
Dims Nearer(int64_t distance) {
  if (distance == 0) return {};
  const int64_t unit = distance > 0 ? 1 : -1;
  Dims steps = {0, unit, distance / 2, distance - unit};
  std::erase(steps, distance);
  std::ranges::sort(steps, {}, [](int64_t step) { return std::abs(step); });
  steps.erase(std::unique(steps.begin(), steps.end()), steps.end());
  return steps;
}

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

bool CountsAxisFromTheEnd(const ir::Op& op) {
  return op.kind == ir::OpKind::kSort && op.attributes.Integer("dimension", -1) < 0;
}

}  // namespace

std::vector<ir::Attributes> PlainerAttributes(const ir::Op& op, const ir::Function& function) {
  std::vector<ir::Attributes> whole;
  std::vector<ir::Attributes> entries;
  if (op.attributes.Find("precision_config") != nullptr)
    whole.emplace_back(op.attributes).Take("precision_config");
  for (const auto& [name, odd, plain] : kPlainerWords) {
    if (op.attributes.Text(name, "") == odd)
      whole.emplace_back(op.attributes)
          .Set(name, ir::Attribute::Enum(op.attributes.Find(name)->tag, std::string(plain)));
  }
  for (const int64_t value : Nearer(SmallConstant(op).value_or(0))) {
    const ArrayType& type = op.attributes.DenseArray("value").type;
    HostArray element({type.element, {}});
    reference::Write(element, 0, static_cast<reference::Wide>(value));
    whole.push_back({{"value", ir::Attribute::Splat(type, element)}});
  }
  for (const auto& [name, plain] : kPlainNumbers) {
    const Dims numbers = NumbersOf(op, name);
    if (std::ranges::count(numbers, plain) + 1 < std::ssize(numbers))
      whole.push_back(WithNumbers(op, name, Dims(numbers.size(), plain)));
    for (size_t i = 0; i < numbers.size(); ++i) {
      for (const int64_t step : Nearer(numbers[i] - plain)) {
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
  if (CountsAxisFromTheEnd(op)) {
    const int64_t axis =
        op.attributes.Integer("dimension", -1) + function.ArrayOf(op.operands[0]).rank();
    whole.emplace_back(op.attributes).Set("dimension", ir::Attribute::Integer(axis));
  }
  whole.insert(whole.end(), entries.begin(), entries.end());
  return whole;
}

int64_t Strangeness(const ir::Op& op) {
  int64_t strangeness = std::ranges::is_sorted(AxesOf(op)) ? 0 : 1;
  strangeness += CountsAxisFromTheEnd(op) ? 1 : 0;
  strangeness += op.attributes.Find("precision_config") != nullptr ? 1 : 0;
  strangeness += std::abs(SmallConstant(op).value_or(0));
  for (const auto& [name, odd, plain] : kPlainerWords)
    strangeness += op.attributes.Text(name, "") == odd ? 1 : 0;
  for (const auto& [name, plain] : kPlainNumbers) {
    for (const int64_t number : NumbersOf(op, name)) strangeness += std::abs(number - plain);
  }
  return strangeness;
}

}  // namespace assay::programs
