#include "assay/core/base/pjrt_types.h"

#include <algorithm>
#include <array>
#include <bit>
#include <functional>

#include "assay/core/base/fail.h"

namespace assay {
namespace {

// In the order of ElementType.
constexpr std::array<PJRT_Buffer_Type, kElementTypes.size()> kBufferTypes = {
    PJRT_Buffer_Type_PRED, PJRT_Buffer_Type_S8,  PJRT_Buffer_Type_S16,  PJRT_Buffer_Type_S32,
    PJRT_Buffer_Type_S64,  PJRT_Buffer_Type_U8,  PJRT_Buffer_Type_U16,  PJRT_Buffer_Type_U32,
    PJRT_Buffer_Type_U64,  PJRT_Buffer_Type_F16, PJRT_Buffer_Type_BF16, PJRT_Buffer_Type_F32,
    PJRT_Buffer_Type_F64,  PJRT_Buffer_Type_C64, PJRT_Buffer_Type_C128};

// Protobuf's wire format is handled here, not by libprotobuf: XLA's schema is not packaged, and a
// second libprotobuf in a process clashes with the one that many plugins carry.
enum WireType { kVarint = 0, kFixed64 = 1, kBytes = 2, kFixed32 = 5 };

// Field numbers, by message.
enum CompileOptionsField { kBuildOptions = 3, kOverrides = 7 };
enum BuildOptionsField { kReplicas = 4, kPartitions = 5, kAssignment = 9, kMayShardResults = 12 };
enum AssignmentField { kReplicaCount = 1, kComputationCount = 2, kComputationDevices = 3 };
enum OverrideField { kString = 1, kBool = 2, kInteger = 3, kDouble = 4 };

std::string Varint(uint64_t value) {
  std::string bytes;
  for (; value >= 0x80; value >>= 7) bytes += static_cast<char>(value | 0x80);
  return bytes + static_cast<char>(value);
}

std::string Field(int number, uint64_t value) {
  return Varint(number << 3 | kVarint) + Varint(value);
}

std::string Field(int number, const std::string& bytes) {
  return Varint(number << 3 | kBytes) + Varint(bytes.size()) + bytes;
}

std::string EncodeOverride(const std::string& name, const OptionValue& value) {
  if (const auto* text = std::get_if<std::string>(&value)) return Field(kString, *text);
  if (const auto* flag = std::get_if<bool>(&value)) return Field(kBool, *flag ? 1 : 0);
  if (const auto* integer = std::get_if<int64_t>(&value)) return Field(kInteger, *integer);
  const auto* real = std::get_if<double>(&value);
  if (real == nullptr) Invalid("the compile option '{}' is a list, which PJRT cannot carry", name);
  return Varint(int{kDouble} << 3 | kFixed64)
      .append(std::bit_cast<std::array<char, 8>>(*real).data(), 8);
}

std::string_view Take(std::string_view& bytes, uint64_t count) {
  if (count > bytes.size()) Invalid("the compile options are not a valid CompileOptionsProto");
  const std::string_view taken = bytes.substr(0, count);
  bytes.remove_prefix(count);
  return taken;
}

uint64_t TakeVarint(std::string_view& bytes) {
  uint64_t value = 0;
  for (int shift = 0; shift < 64; shift += 7) {
    const auto byte = static_cast<uint8_t>(Take(bytes, 1)[0]);
    value |= static_cast<uint64_t>(byte & 0x7f) << shift;
    if (byte < 0x80) break;
  }
  return value;
}

// Visits each field called `number`. A varint is handed over still encoded, as if it were packed.
void ForEachField(std::string_view bytes, uint64_t number,
                  const std::function<void(std::string_view)>& visit) {
  while (!bytes.empty()) {
    const uint64_t tag = TakeVarint(bytes);
    std::string_view value = bytes;
    switch (tag & 7) {
      case kVarint:
        TakeVarint(bytes);
        value.remove_suffix(bytes.size());
        break;
      case kBytes:
        value = Take(bytes, TakeVarint(bytes));
        break;
      case kFixed64:
        value = Take(bytes, 8);
        break;
      case kFixed32:
        value = Take(bytes, 4);
        break;
      default:
        Invalid("the compile options are not a valid CompileOptionsProto");
    }
    if (tag >> 3 == number) visit(value);
  }
}

}  // namespace

PJRT_Buffer_Type ToPjrt(ElementType type) { return kBufferTypes[static_cast<size_t>(type)]; }

ElementType FromPjrt(PJRT_Buffer_Type type) {
  const auto* const found = std::ranges::find(kBufferTypes, type);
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

std::string EncodeDeviceAssignment(const CompileTarget& target) {
  std::string bytes =
      Field(kReplicaCount, target.replicas) + Field(kComputationCount, target.partitions);
  for (int64_t partition = 0; partition < target.partitions; ++partition) {
    std::string ids;
    for (int64_t replica = 0; replica < target.replicas; ++replica)
      ids += Varint(target.device_ids.at(partition * target.replicas + replica));
    bytes += Field(kComputationDevices, Field(1, ids));
  }
  return bytes;
}

std::vector<int64_t> DecodeDeviceAssignment(std::string_view bytes) {
  std::vector<int64_t> devices;
  const auto add = [&](std::string_view ids) {
    while (!ids.empty()) devices.push_back(static_cast<int64_t>(TakeVarint(ids)));
  };
  ForEachField(bytes, kComputationDevices, [&](std::string_view v) { ForEachField(v, 1, add); });
  return devices;
}

std::string EncodeCompileOptions(const CompileTarget& target) {
  std::string build = Field(kReplicas, target.replicas) + Field(kPartitions, target.partitions);
  if (!target.device_ids.empty()) build += Field(kAssignment, EncodeDeviceAssignment(target));
  for (const bool may : target.may_shard_results) build += Field(kMayShardResults, may ? 1 : 0);
  return Field(kBuildOptions, build);
}

std::string EncodeCompileOptions(std::optional<int> device_id, const Options& overrides) {
  CompileTarget target;
  if (device_id) target.device_ids = {*device_id};
  std::string bytes = EncodeCompileOptions(target);
  for (const auto& [name, value] : overrides) {
    bytes += Field(kOverrides, Field(1, name) + Field(2, EncodeOverride(name, value)));
  }
  return bytes;
}

CompileTarget DecodeCompileOptions(std::string_view bytes) {
  CompileTarget target;
  const auto count = [](std::string_view v) {
    return std::max<int64_t>(1, static_cast<int64_t>(TakeVarint(v)));
  };
  ForEachField(bytes, kBuildOptions, [&](std::string_view build) {
    ForEachField(build, kReplicas, [&](std::string_view v) { target.replicas = count(v); });
    ForEachField(build, kPartitions, [&](std::string_view v) { target.partitions = count(v); });
    ForEachField(build, kMayShardResults, [&](std::string_view flags) {
      while (!flags.empty()) target.may_shard_results.push_back(TakeVarint(flags) != 0);
    });
    ForEachField(build, kAssignment, [&](std::string_view assignment) {
      std::ranges::copy(DecodeDeviceAssignment(assignment), std::back_inserter(target.device_ids));
    });
  });
  return target;
}

}  // namespace assay
