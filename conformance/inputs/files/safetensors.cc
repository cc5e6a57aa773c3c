// safetensors: the length of a JSON header in eight bytes, the header, and then the data.
#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "assay/conformance/inputs/files/formats.h"
#include "assay/core/base/elements.h"
#include "assay/core/base/fail.h"

namespace assay::inputs {
namespace {

using Json = nlohmann::json;

constexpr size_t kLengthBytes = 8;
constexpr uint64_t kLongestJson = 100'000'000;  // As the format's own library has it.

uint64_t JsonLength(std::string_view file) {
  if (file.size() < kLengthBytes) Invalid("the safetensors header is cut short");
  uint64_t length = 0;
  for (size_t at = kLengthBytes; at-- > 0;) length = length << 8 | static_cast<uint8_t>(file[at]);
  if (length > file.size() - kLengthBytes) {
    Invalid("the safetensors header claims {} bytes, but the file has {}; it is cut short", length,
            file.size());
  }
  if (length > kLongestJson)
    Invalid("the safetensors header has {} bytes, and the limit is {}", length, kLongestJson);
  return length;
}

Json ParseJsonHeader(std::string_view text) {
  Json header = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (!header.is_object()) Invalid("the safetensors header is not a JSON object");
  return header;
}

Dims SizesIn(const Json& entry, const char* field) {
  const auto list = entry.find(field);
  const auto is_size = [](const Json& item) {
    return item.is_number_unsigned() && item.get<int64_t>() >= 0;
  };
  if (list == entry.end() || !list->is_array() || !std::all_of(list->begin(), list->end(), is_size))
    Invalid("its '{}' is not a list of sizes", field);
  return list->get<Dims>();
}

// The format's names are Assay's, in capitals, but for those of the narrow floats.
std::optional<ElementType> ElementNamed(const std::string& name) {
  using enum ElementType;
  for (const auto& [own, type] : {std::pair("F4", kF4E2M1FN),
                                  {"F6_E2M3", kF6E2M3FN},
                                  {"F6_E3M2", kF6E3M2FN},
                                  {"F8_E4M3", kF8E4M3FN},
                                  {"F8_E4M3FNUZ", kF8E4M3FNUZ},
                                  {"F8_E5M2", kF8E5M2},
                                  {"F8_E5M2FNUZ", kF8E5M2FNUZ},
                                  {"F8_E8M0", kF8E8M0FNU}}) {
    if (name == own) return type;
  }
  const auto* const info = std::ranges::find(kElementTypes, Lowercase(name), &ElementInfo::name);
  return info == kElementTypes.end() ? std::nullopt : std::optional(info->type);
}

StoredArray DescribeTensor(const Json& entry, const Bytes& bytes, size_t data_start) {
  const auto dtype = entry.find("dtype");
  if (dtype == entry.end() || !dtype->is_string()) Invalid("it has no 'dtype'");
  const Dims offsets = SizesIn(entry, "data_offsets");
  if (offsets.size() != 2 || offsets[0] > offsets[1])
    Invalid("its 'data_offsets' are not a start and an end");
  const size_t available = bytes.view.size() - data_start;
  if (std::cmp_greater(offsets[1], available)) {
    Invalid("it ends at byte {} of the data, but the file has only {}; the file is cut short",
            offsets[1], available);
  }

  const std::string name = dtype->get<std::string>();
  const std::optional<ElementType> element = ElementNamed(name);
  if (!element)
    return {.unsupported = fmt::format("the dtype '{}' is not supported", Printable(name))};
  const ArrayType type{*element, SizesIn(entry, "shape")};
  type.Validate();
  const int64_t found = offsets[1] - offsets[0];
  if (std::cmp_not_equal(found, PackedSize(type)))
    Invalid("{} needs {} bytes of data, but it has {}", type.ToString(), PackedSize(type), found);
  const size_t start = data_start + offsets[0];
  const auto load = [bytes, start, type, found] {
    if (!IsSubByte(type.element)) return bytes.ArrayAt(start, type);
    return Share(Unpack(std::as_bytes(std::span(bytes.view.substr(start, found))), type));
  };
  return {.type = type, .load = load};
}

}  // namespace

StoredArrays ListSafetensors(const Bytes& bytes) {
  const uint64_t length = JsonLength(bytes.view);
  const Json header = ParseJsonHeader(bytes.view.substr(kLengthBytes, length));
  StoredArrays arrays;
  for (const auto& item : header.items()) {
    if (item.key() == "__metadata__") continue;
    try {
      arrays.push_back(DescribeTensor(item.value(), bytes, kLengthBytes + length));
    } catch (const Error& error) {
      Fail(error.code(), "tensor '{}': {}", Printable(item.key()), error.what());
    }
    arrays.back().key = item.key();
  }
  return arrays;
}

}  // namespace assay::inputs
