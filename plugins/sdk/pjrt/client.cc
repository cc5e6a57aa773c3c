// Clients and devices.
#include "assay/core/base/pjrt_types.h"
#include "assay/core/base/text.h"
#include "assay/plugins/sdk/ordering/exit_guard.h"
#include "assay/plugins/sdk/pjrt/slots.h"

namespace assay::sdk {
namespace {

void DestroyClient(PJRT_Client* client) {
  const std::unique_ptr<PJRT_Client> owned(client);
  if (client == nullptr) return;
  for (const PJRT_Memory* memory : client->memories) memory->stream->Drain();
}

PJRT_Device* Lookup(const PJRT_Client& client, int id) {
  if (id < 0 || id >= std::ssize(client.devices))
    Invalid("there is no device {}; the client has {}", id, client.devices.size());
  return client.devices[id];
}

void AssignDevices(const PJRT_Client_DefaultDeviceAssignment_Args& args) {
  const int64_t count = int64_t{args.num_replicas} * args.num_partitions;
  if (count < 1 || count > std::ssize(Need(args.client).devices) ||
      std::cmp_greater(count, args.default_assignment_size)) {
    Invalid("cannot assign {} replicas of {} partitions", args.num_replicas, args.num_partitions);
  }
  for (int i = 0; i < count; ++i) args.default_assignment[i] = i;
}

void BindDescriptions(PJRT_Api& api) {
  ASSAY_BIND(PJRT_DeviceDescription_Id, id, args.id = Need(args.device_description).id);
  ASSAY_BIND(PJRT_DeviceDescription_ProcessIndex, process_index, args.process_index = 0);
  ASSAY_BIND(
      PJRT_DeviceDescription_Attributes, attributes,
      Give(Need(args.device_description).attribute_values, args.attributes, args.num_attributes));
  ASSAY_BIND(PJRT_DeviceDescription_Kind, device_kind_size,
             Give(Need(args.device_description).kind, args.device_kind, args.device_kind_size));
  ASSAY_BIND(PJRT_DeviceDescription_DebugString, debug_string_size,
             Give(Need(args.device_description).text, args.debug_string, args.debug_string_size));
  ASSAY_BIND(PJRT_DeviceDescription_ToString, to_string_size,
             Give(Need(args.device_description).text, args.to_string, args.to_string_size));
}

void BindDevices(PJRT_Api& api) {
  ASSAY_BIND(PJRT_Device_GetDescription, device_description,
             args.device_description = &Need(args.device).description);
  ASSAY_BIND(PJRT_Device_IsAddressable, is_addressable, args.is_addressable = true);
  ASSAY_BIND(PJRT_Device_LocalHardwareId, local_hardware_id,
             args.local_hardware_id = Need(args.device).description.id);
}

}  // namespace

std::unique_ptr<PJRT_Client> MakeClient(const Options& given) {
  ExitGuard::WatchThisThread();
  CreateOptions options(given);
  const int64_t most_in_flight = options.Integer("max_inflight_computations", 32, 1, INT32_MAX);
  // These are used below. They are asked for now, because a backend may refuse unknown options
  // before it looks for its driver.
  for (const char* const name : {"platform_name", "scatter_out_of_range"}) options.Text(name, "");
  Backend backend = CreateBackend(options);
  // JAX chooses its lowering rules by this name, and whether to donate.
  backend.platform = options.Text("platform_name", backend.platform);
  auto* const own = dynamic_cast<GridCompiler*>(&Need(backend.compiler.get()));
  const std::string suffix = own == nullptr ? "" : own->Configure(options);
  options.RejectUnknown();

  auto client = std::make_unique<PJRT_Client>(backend.platform, backend.version, backend.compiler,
                                              suffix, given);
  for (std::unique_ptr<Device>& backend_device : backend.devices) {
    const int id = static_cast<int>(client->devices.size());
    PJRT_Device& device = *client->owned_devices.emplace_back(std::make_unique<PJRT_Device>());
    device = {client.get(),
              {id, backend_device->kind(), fmt::format("{}:{}", backend.platform, id),
               backend_device->attributes()},
              std::make_shared<Stream>(std::move(backend_device), most_in_flight,
                                       backend.most_inline_work)};
    device.description.attribute_values = ToPjrt(device.description.attributes);
    client->devices.push_back(&device);
    client->descriptions.push_back(&device.description);
    AddMemories(device);
    std::ranges::copy(device.memory_list, std::back_inserter(client->memories));
  }
  client->topology = std::make_unique<PJRT_TopologyDescription>(client.get());
  return client;
}

void BindClient(PJRT_Api& api) {
  ASSAY_BIND(PJRT_Client_Create, client,
             args.client = MakeClient(FromPjrt({args.create_options, args.num_options})).release());
  ASSAY_BIND(PJRT_Client_Destroy, client, DestroyClient(args.client));
  ASSAY_BIND(PJRT_Client_PlatformName, platform_name_size,
             Give(Need(args.client).platform, args.platform_name, args.platform_name_size));
  ASSAY_BIND(PJRT_Client_PlatformVersion, platform_version_size,
             Give(Need(args.client).version, args.platform_version, args.platform_version_size));
  ASSAY_BIND(PJRT_Client_ProcessIndex, process_index, args.process_index = 0);
  ASSAY_BIND(PJRT_Client_Devices, num_devices,
             Give(Need(args.client).devices, args.devices, args.num_devices));
  ASSAY_BIND(
      PJRT_Client_AddressableDevices, num_addressable_devices,
      Give(Need(args.client).devices, args.addressable_devices, args.num_addressable_devices));
  ASSAY_BIND(
      PJRT_Client_AddressableMemories, num_addressable_memories,
      Give(Need(args.client).memories, args.addressable_memories, args.num_addressable_memories));
  ASSAY_BIND(PJRT_Client_LookupDevice, device, args.device = Lookup(Need(args.client), args.id));
  ASSAY_BIND(PJRT_Client_LookupAddressableDevice, addressable_device,
             args.addressable_device = Lookup(Need(args.client), args.local_hardware_id));
  ASSAY_BIND(PJRT_Client_DefaultDeviceAssignment, default_assignment, AssignDevices(args));
  BindDescriptions(api);
  BindDevices(api);
}

}  // namespace assay::sdk
