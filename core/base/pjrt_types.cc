#include "assay/core/base/pjrt_types.h"

#include <algorithm>
#include <array>
#include <climits>

#include "assay/core/base/fail.h"

namespace assay {
namespace {

struct BufferType {
  int code;
  int since = 0;  // The minor version of PJRT that brought it.
};

// In the order of ElementType. The plain numbers are of types that are newer than our header.
constexpr std::array<BufferType, kAllElementTypes.size()> kBufferTypes = {{
    {PJRT_Buffer_Type_PRED},
    {PJRT_Buffer_Type_S8},
    {PJRT_Buffer_Type_S16},
    {PJRT_Buffer_Type_S32},
    {PJRT_Buffer_Type_S64},
    {PJRT_Buffer_Type_U8},
    {PJRT_Buffer_Type_U16},
    {PJRT_Buffer_Type_U32},
    {PJRT_Buffer_Type_U64},
    {PJRT_Buffer_Type_F16},
    {PJRT_Buffer_Type_BF16},
    {PJRT_Buffer_Type_F32},
    {PJRT_Buffer_Type_F64},
    {PJRT_Buffer_Type_C64},
    {PJRT_Buffer_Type_C128},
    {PJRT_Buffer_Type_S2, 54},
    {PJRT_Buffer_Type_S4},
    {PJRT_Buffer_Type_U2, 54},
    {PJRT_Buffer_Type_U4},
    {PJRT_Buffer_Type_F4E2M1FN, 63},
    {32, 114},
    {33, 114},
    {PJRT_Buffer_Type_F8E3M4, 55},
    {PJRT_Buffer_Type_F8E4M3, 55},
    {PJRT_Buffer_Type_F8E4M3FN},
    {PJRT_Buffer_Type_F8E4M3FNUZ},
    {PJRT_Buffer_Type_F8E4M3B11FNUZ},
    {PJRT_Buffer_Type_F8E5M2},
    {PJRT_Buffer_Type_F8E5M2FNUZ},
    {34, INT_MAX},
    {PJRT_Buffer_Type_F8E8M0FNU, 63},
}};

}  // namespace

PJRT_Buffer_Type ToPjrt(ElementType type) {
  return static_cast<PJRT_Buffer_Type>(kBufferTypes[static_cast<size_t>(type)].code);
}

int PjrtVersionOf(ElementType type) { return kBufferTypes[static_cast<size_t>(type)].since; }

ElementType FromPjrt(PJRT_Buffer_Type type) {
  const auto* const found = std::ranges::find(kBufferTypes, type, &BufferType::code);
  if (found == kBufferTypes.end()) {
    Fail(type == PJRT_Buffer_Type_INVALID ? ErrorCode::kInvalidArgument : ErrorCode::kUnimplemented,
         "PJRT element type {} is not supported", static_cast<int>(type));
  }
  return static_cast<ElementType>(found - kBufferTypes.begin());
}

std::vector<PJRT_NamedValue> ToPjrt(const Options& options) {
  std::vector<PJRT_NamedValue> values;
  for (const auto& [name, option] : options) {
    PJRT_NamedValue& value = values.emplace_back();
    value.struct_size = PJRT_NamedValue_STRUCT_SIZE;
    value.name = name.c_str();
    value.name_size = name.size();
    value.value_size = 1;
    if (const auto* text = std::get_if<std::string>(&option)) {
      value.type = PJRT_NamedValue_kString;
      value.string_value = text->c_str();
      value.value_size = text->size();
    } else if (const auto* integer = std::get_if<int64_t>(&option)) {
      value.type = PJRT_NamedValue_kInt64;
      value.int64_value = *integer;
    } else if (const auto* list = std::get_if<std::vector<int64_t>>(&option)) {
      value.type = PJRT_NamedValue_kInt64List;
      value.int64_array_value = list->data();
      value.value_size = list->size();
    } else if (const auto* real = std::get_if<double>(&option)) {
      value.type = PJRT_NamedValue_kFloat;
      value.float_value = static_cast<float>(*real);
    } else {
      value.type = PJRT_NamedValue_kBool;
      value.bool_value = std::get<bool>(option);
    }
  }
  return values;
}

Options FromPjrt(std::span<const PJRT_NamedValue> values) {
  Options options;
  for (const PJRT_NamedValue& value : values) {
    const std::string name(value.name, value.name_size);
    switch (value.type) {
      case PJRT_NamedValue_kString:
        options[name] = std::string(value.string_value, value.value_size);
        break;
      case PJRT_NamedValue_kInt64:
        options[name] = value.int64_value;
        break;
      case PJRT_NamedValue_kInt64List:
        options[name] =
            std::vector(value.int64_array_value, value.int64_array_value + value.value_size);
        break;
      case PJRT_NamedValue_kFloat:
        options[name] = double{value.float_value};
        break;
      case PJRT_NamedValue_kBool:
        options[name] = value.bool_value;
        break;
    }
  }
  return options;
}

}  // namespace assay
