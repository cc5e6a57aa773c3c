#include "assay/core/runtime/program_format.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "assay/core/base/fail.h"
#include "assay/core/base/pjrt_types.h"
#include "assay/core/ir/bytecode/writer.h"
#include "assay/core/ir/chlo/composites.h"
#include "assay/core/ir/resources.h"
#include "assay/core/ir/text/printer.h"
#include "assay/core/ir/text/reader.h"
#include "assay/core/runtime/handles.h"

namespace assay::internal {
namespace {

// A plugin whose attributes are missing or malformed announces nothing.
std::optional<ir::BytecodeVersion> Announced(const Device& device, std::string_view name) {
  std::span<const PJRT_NamedValue> values;
  try {
    const auto out = Access::Handle(device)->api().Call(ASSAY_SLOT(PJRT_Plugin_Attributes), {});
    if (out.attributes != nullptr) values = {out.attributes, out.num_attributes};
  } catch (const Error&) {
    return std::nullopt;
  }
  for (const PJRT_NamedValue& value : values) {
    if (value.name != nullptr && std::string_view(value.name, value.name_size) == name &&
        value.type == PJRT_NamedValue_kInt64List && value.value_size == 3 &&
        value.int64_array_value != nullptr) {
      return {{value.int64_array_value[0], value.int64_array_value[1], value.int64_array_value[2]}};
    }
  }
  return std::nullopt;
}

constexpr std::string_view kNewest = "stablehlo_current_version";
constexpr std::string_view kOldest = "stablehlo_minimum_version";

bool IsTooNew(const Device& device, std::string_view bytecode) {
  const std::optional<ir::BytecodeVersion> newest = Announced(device, kNewest);
  return newest && ir::VersionOfBytecode(bytecode) > newest;
}

std::string WithoutResources(const std::string& code) {
  if (std::optional<std::string> plain = ir::WithResourcesInline(code)) return std::move(*plain);
  return code;
}

// What is left has the same StableHLO ops, and can be written, though it could not run.
void UnwrapManualComputations(ir::Region& region) {
  for (ir::Op& op : std::exchange(region.ops, {})) {
    for (ir::Region& inner : op.regions) UnwrapManualComputations(inner);
    if (op.kind == ir::OpKind::kManualComputation) {
      std::ranges::move(op.regions[0].ops, std::back_inserter(region.ops));
    } else {
      region.ops.push_back(std::move(op));
    }
  }
}

}  // namespace

std::optional<ir::BytecodeVersion> SharedBytecodeVersion(const Device& device) {
  const std::optional<ir::BytecodeVersion> newest = Announced(device, kNewest);
  if (!newest) return std::nullopt;
  const ir::BytecodeVersion version = std::min(*newest, ir::kBytecodeVersion);
  if (version < ir::kOldestBytecodeVersion || version < Announced(device, kOldest))
    return std::nullopt;
  return version;
}

std::string_view ChosenFormat(const Device& device) {
  const std::string& format = device.config().program_format;
  if (format == "announced") return SharedBytecodeVersion(device) ? "bytecode" : "text";
  if (!format.empty() && format != "text" && format != "bytecode")
    Invalid("program_format must be text, bytecode or announced, not \"{}\"", format);
  return format;
}

Converted InFormat(const Device& device, const Program& program, std::string_view format) {
  const std::string& code = program.code();
  const bool is_bytecode = ir::IsBytecode(code);
  try {
    if (format == "text" && is_bytecode) return {ir::Print(ir::Read(code))};
    if (format == "bytecode" &&
        (!is_bytecode || IsTooNew(device, code) || ir::IsBytecodeWithResources(code))) {
      const std::optional<ir::BytecodeVersion> shared = SharedBytecodeVersion(device);
      return {shared ? ir::WriteBytecode(ir::Read(code), *shared)
                     : ir::WriteOldestBytecode(ir::Read(code))};
    }
  } catch (const Error& error) {
    return {WithoutResources(code), error.what()};
  }
  return {WithoutResources(code)};
}

std::optional<std::string> WhyTooNew(const Device& device, ElementType type) {
  const int minor = Access::Handle(device)->api().minor_version();
  // The newest StableHLO came after every one of the types.
  if (minor >= PjrtVersionOf(type) || SharedBytecodeVersion(device) == ir::kBytecodeVersion)
    return std::nullopt;
  return fmt::format("the plugin has PJRT 0.{}, which is too old for the type {}", minor,
                     Name(type));
}

std::optional<std::string> WhyTooNew(const Device& device, const std::string& code) {
  const ir::BytecodeVersion version =
      SharedBytecodeVersion(device).value_or(ir::kPlainBytecodeVersion);
  if (version == ir::kBytecodeVersion) return std::nullopt;
  ir::Module module;
  try {
    module = ir::Read(code);
    module.attributes.Take("mhlo.num_partitions");  // The writer then leaves out shardings.
    for (ir::Function& function : module.functions) UnwrapManualComputations(function.body);
    ir::WriteBytecode(module);
  } catch (const Error&) {
    return std::nullopt;
  }
  for (const ir::Function& function : module.functions) {
    for (const ir::Type& type : function.types) {
      if (auto why = WhyTooNew(device, type.array.element)) return why;
    }
  }
  try {
    ir::WriteBytecode(std::move(module), version);
    return std::nullopt;
  } catch (const Error& error) {
    return fmt::format("the plugin announces no StableHLO that has this: {}", error.what());
  }
}

std::optional<std::string> WithChloComposed(const std::string& text) {
  if (text.find("chlo.") == std::string::npos) return std::nullopt;
  try {
    ir::Module module = ir::Read(text);
    const size_t functions = module.functions.size();
    ir::WrapChlo(module);
    return module.functions.size() > functions ? std::optional(ir::Print(module)) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace assay::internal
