#include "assay/core/base/compile_options.h"

#include <algorithm>
#include <array>
#include <bit>
#include <functional>

#include "assay/core/base/fail.h"

namespace assay {
namespace {

// Protobuf's wire format is handled here, not by libprotobuf: XLA's schema is not packaged, and a
// second libprotobuf in a process clashes with the one that many plugins carry.
enum WireType { kVarint = 0, kFixed64 = 1, kBytes = 2, kFixed32 = 5 };

// Field numbers, by message.
enum CompileOptionsField { kBuildOptions = 3, kOverrides = 7 };
enum BuildOptionsField {
  kReplicas = 4,
  kPartitions = 5,
  kUsesSpmd = 6,
  kAssignment = 9,
  kMayShardResults = 12,
  kUsesShardy = 19
};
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

OptionValue DecodeOverride(std::string_view bytes) {
  OptionValue value;
  ForEachField(bytes, kString, [&](std::string_view v) { value = std::string(v); });
  ForEachField(bytes, kBool, [&](std::string_view v) { value = TakeVarint(v) != 0; });
  ForEachField(bytes, kInteger,
               [&](std::string_view v) { value = static_cast<int64_t>(TakeVarint(v)); });
  ForEachField(bytes, kDouble, [&](std::string_view v) {
    std::array<char, 8> bits{};
    Take(v, bits.size()).copy(bits.data(), bits.size());
    value = std::bit_cast<double>(bits);
  });
  return value;
}

}  // namespace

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
  if (target.partitions > 1) build += Field(kUsesSpmd, 1);
  if (target.uses_shardy) build += Field(kUsesShardy, 1);
  std::string bytes = Field(kBuildOptions, build);
  for (const auto& [name, value] : target.overrides)
    bytes += Field(kOverrides, Field(1, name) + Field(2, EncodeOverride(name, value)));
  return bytes;
}

std::string EncodeCompileOptions(std::optional<int> device_id, const Options& overrides) {
  CompileTarget target{.overrides = overrides};
  if (device_id) target.device_ids = {*device_id};
  return EncodeCompileOptions(target);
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
    ForEachField(build, kUsesShardy,
                 [&](std::string_view v) { target.uses_shardy = TakeVarint(v) != 0; });
    ForEachField(build, kAssignment, [&](std::string_view assignment) {
      std::ranges::copy(DecodeDeviceAssignment(assignment), std::back_inserter(target.device_ids));
    });
  });
  ForEachField(bytes, kOverrides, [&](std::string_view entry) {
    std::string name;
    OptionValue value;
    ForEachField(entry, 1, [&](std::string_view v) { name = v; });
    ForEachField(entry, 2, [&](std::string_view v) { value = DecodeOverride(v); });
    target.overrides[name] = value;
  });
  return target;
}

}  // namespace assay
