// The Level Zero backend: every GPU of every driver that the loader finds.
#include <algorithm>

#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"
#include "assay/plugins/accelerator/device.h"
#include "assay/plugins/level_zero/driver.h"
#include "assay/plugins/level_zero/ocloc.h"

namespace assay::level_zero {
namespace {

// What a call that takes a count and a place for that many gives. Each starts as `blank`.
template <typename T, typename Query>
std::vector<T> List(std::string_view call, const T& blank, Query query) {
  uint32_t count = 0;
  Check(query(&count, nullptr), call);
  std::vector<T> list(count, blank);
  if (count > 0) Check(query(&count, list.data()), call);
  return list;
}

void ChooseGroups(DeviceFacts& facts) {
  using Group = ze_command_queue_group_properties_t;
  const std::vector groups =
      List("zeDeviceGetCommandQueueGroupProperties",
           Group{.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES}, [&](auto... rest) {
             return Ze().zeDeviceGetCommandQueueGroupProperties(facts.device, rest...);
           });
  const auto computes = [](const Group& group) {
    return (group.flags & ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE) != 0;
  };
  const auto compute = std::ranges::find_if(groups, computes);
  const auto copy = std::ranges::find_if(groups, [&](const Group& group) {
    return !computes(group) && (group.flags & ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY) != 0;
  });
  if (compute == groups.end()) Fail(ErrorCode::kUnavailable, "it has no queue for kernels");
  facts.compute_group = compute - groups.begin();
  facts.copy_group = copy == groups.end() ? facts.compute_group : copy - groups.begin();
}

size_t MemoryBytes(ze_device_handle_t device) {
  size_t bytes = 0;
  for (const auto& memory :
       List("zeDeviceGetMemoryProperties",
            ze_device_memory_properties_t{.stype = ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES},
            [&](auto... rest) { return Ze().zeDeviceGetMemoryProperties(device, rest...); }))
    bytes += memory.totalSize;
  return bytes;
}

accelerator::Adapter Describe(ze_driver_handle_t driver, ze_device_handle_t device) {
  ze_driver_properties_t of_driver{.stype = ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES};
  ASSAY_ZE(zeDriverGetProperties, driver, &of_driver);
  ze_device_properties_t properties{.stype = ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES};
  ASSAY_ZE(zeDeviceGetProperties, device, &properties);
  if (properties.type != ZE_DEVICE_TYPE_GPU)
    Fail(ErrorCode::kUnavailable, "{} is not a GPU", properties.name);
  ze_device_compute_properties_t compute{.stype = ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES};
  ASSAY_ZE(zeDeviceGetComputeProperties, device, &compute);
  ze_device_module_properties_t modules{.stype = ZE_STRUCTURE_TYPE_DEVICE_MODULE_PROPERTIES};
  ASSAY_ZE(zeDeviceGetModuleProperties, device, &modules);

  Options attributes = {{"device_type", "gpu"},
                        {"driver_version", fmt::format("{:#x}", of_driver.driverVersion)}};
  ze_pci_ext_properties_t pci{.stype = ZE_STRUCTURE_TYPE_PCI_EXT_PROPERTIES};
  if (Ze().zeDevicePciGetPropertiesExt(device, &pci) == ZE_RESULT_SUCCESS) {
    attributes["pci_bus_id"] = accelerator::PciAddress(pci.address.domain, pci.address.bus,
                                                       pci.address.device, pci.address.function);
  }
  DeviceFacts facts{driver, device, fmt::format("{:#06x}", properties.deviceId),
                    properties.maxMemAllocSize};
  facts.build_flags = "-ze-opt-greater-than-4GB-buffer-required";
  if ((modules.fp32flags & ZE_DEVICE_FP_FLAG_ROUNDED_DIVIDE_SQRT) != 0)
    facts.build_flags += " -cl-fp32-correctly-rounded-divide-sqrt";
  ChooseGroups(facts);
  return {.kind = properties.name,
          .attributes = std::move(attributes),
          .target = {.has_f64 = (modules.flags & ZE_DEVICE_MODULE_FLAG_FP64) != 0,
                     .group_size = accelerator::GroupSizeWithin(
                         std::min(compute.maxTotalGroupSize, compute.maxGroupSizeX)),
                     .most_buffers = accelerator::BuffersWithin(modules.maxArgumentsSize),
                     .atomic_sums = {ElementType::kI32, ElementType::kU32}},
          .toolchain =
              fmt::format("level_zero; Assay {}; {}; {}; {:#x}; {}", ASSAY_VERSION, properties.name,
                          facts.ocloc_device, of_driver.driverVersion, facts.build_flags),
          .memory_bytes = MemoryBytes(device),
          .shares_host_memory = (properties.flags & ZE_DEVICE_PROPERTY_FLAG_INTEGRATED) != 0,
          .open = [facts] { return OpenDriver(facts); }};
}

}  // namespace
}  // namespace assay::level_zero

assay::sdk::Backend assay::sdk::CreateBackend(CreateOptions& options) {
  using level_zero::List;
  using level_zero::Ze;
  const accelerator::Settings settings(options);
  options.RejectUnknown();

  const ze_result_t started = Ze().zeInit(ZE_INIT_FLAG_GPU_ONLY);
  level_zero::Check(started, "zeInit",
                    started == ZE_RESULT_ERROR_UNINITIALIZED ? "no driver has a GPU" : "");
  std::vector<accelerator::Adapter> adapters;
  std::vector<std::string> refusals;
  for (ze_driver_handle_t driver : List("zeDriverGet", ze_driver_handle_t(), Ze().zeDriverGet)) {
    for (ze_device_handle_t device : List("zeDeviceGet", ze_device_handle_t(), [&](auto... rest) {
           return Ze().zeDeviceGet(driver, rest...);
         })) {
      try {
        adapters.push_back(level_zero::Describe(driver, device));
      } catch (const Error& error) {
        refusals.push_back(fmt::format("; a device is left out: {}", error.what()));
      }
    }
  }
  if (adapters.empty())
    Fail(ErrorCode::kUnavailable, "no Level Zero driver has a GPU to use{}", Join(refusals, ""));
  const std::string ocloc_version = level_zero::OclocVersion();
  for (accelerator::Adapter& adapter : adapters) adapter.toolchain += "; ocloc " + ocloc_version;
  return {.platform = "level_zero",
          .version = fmt::format("Assay {}{}", ASSAY_VERSION, Join(refusals, "")),
          .devices = accelerator::MakeDevices(std::move(adapters), settings)};
}
