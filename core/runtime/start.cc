#include "assay/core/runtime/start.h"

#include <algorithm>
#include <cstdlib>
#include <functional>

#include "assay/core/base/fail.h"
#include "assay/core/base/pjrt_types.h"
#include "assay/core/base/text.h"
#include "assay/core/base/warning.h"
#include "assay/core/config/adapter.h"
#include "assay/core/config/variables.h"
#include "assay/core/runtime/handles.h"

namespace assay {
namespace {

using internal::ClientHandle;
using internal::DeviceHandle;

std::string Text(const char* data, size_t size) {
  return data == nullptr ? "" : Printable({data, size});
}

std::string TypeOfPlatform(const std::string& platform) {
  const std::string name = Lowercase(platform);
  if (name == "host" || name.find("cpu") != std::string::npos) return "cpu";
  for (const char* const word : {"gpu", "cuda", "rocm", "sycl", "metal"}) {
    if (name.find(word) != std::string::npos) return "gpu";
  }
  return "accelerator";
}

// Small plugins describe little, so each fact has a default.
DeviceHandle Undescribed(const ClientHandle& client, PJRT_Device* device, int position) {
  return {&client,
          device,
          position,
          position,
          position == 0,
          "unknown",
          TypeOfPlatform(client.platform)};
}

void AddDescription(PJRT_DeviceDescription* description, DeviceHandle& handle) {
  const Api& api = handle.api();
  if (const auto out = api.CallIfImplemented(ASSAY_SLOT(PJRT_DeviceDescription_Id),
                                             {.device_description = description})) {
    handle.id = out->id;
  }
  if (const auto out = api.CallIfImplemented(ASSAY_SLOT(PJRT_DeviceDescription_Kind),
                                             {.device_description = description})) {
    handle.kind = Text(out->device_kind, out->device_kind_size);
  }
  if (const auto out = api.CallIfImplemented(ASSAY_SLOT(PJRT_DeviceDescription_Attributes),
                                             {.device_description = description})) {
    handle.attributes = FromPjrt({out->attributes, out->num_attributes});
  }
  // One platform, such as OpenCL, may have devices of several types.
  if (const auto found_type = handle.attributes.find("device_type");
      found_type != handle.attributes.end()) {
    const auto* const type = std::get_if<std::string>(&found_type->second);
    if (type != nullptr && IsDeviceType(*type)) handle.type = *type;
  }
}

DeviceHandle Describe(const ClientHandle& client, PJRT_Device* device, int position) {
  DeviceHandle handle = Undescribed(client, device, position);
  if (const auto out = handle.api().CallIfImplemented(ASSAY_SLOT(PJRT_Device_GetDescription),
                                                      {.device = device})) {
    AddDescription(out->device_description, handle);
  }
  return handle;
}

void RequireEnvironment(const Config& config) {
  for (const auto& [name, text] : config.env) {
    const std::string wanted = ExpandVariables(text);
    const char* const actual = std::getenv(name.c_str());
    if (actual == nullptr || wanted != actual) {
      Fail(ErrorCode::kUnavailable,
           "it needs {}={} in the environment, which must be set before the process starts", name,
           wanted);
    }
  }
}

std::vector<Device> ListDevices(const std::shared_ptr<ClientHandle>& client) {
  const Api& api = client->plugin.api;
  if (const auto out =
          api.CallIfImplemented(ASSAY_SLOT(PJRT_Client_PlatformName), {.client = client->client})) {
    client->platform = Text(out->platform_name, out->platform_name_size);
  }
  std::span<PJRT_Device* const> list;
  if (const auto out = api.CallIfImplemented(ASSAY_SLOT(PJRT_Client_AddressableDevices),
                                             {.client = client->client})) {
    list = {out->addressable_devices, out->num_addressable_devices};
  } else {
    const auto all = api.Call(ASSAY_SLOT(PJRT_Client_Devices), {.client = client->client});
    list = {all.devices, all.num_devices};
  }
  for (size_t i = 0; i < list.size(); ++i)
    client->devices.push_back(Describe(*client, list[i], static_cast<int>(i)));

  std::vector<Device> devices;
  for (const DeviceHandle& handle : client->devices) {
    devices.push_back(
        internal::Access::Wrap<Device>(std::shared_ptr<const DeviceHandle>(client, &handle)));
  }
  return devices;
}

std::vector<Device> ApplyFilter(const Config& config, const std::vector<Device>& devices) {
  if (config.device.empty()) return devices;
  for (DeviceTerm term : ParseDeviceFilter(config.device)) {
    if (!term.name.empty() && term.name != config.name && term.name != config.backend) {
      if (!term.type.empty() || !IsDeviceType(term.name)) continue;
      term.type = term.name;
    }
    if (std::vector<Device> matches = MatchDevices(devices, term); !matches.empty()) return matches;
  }
  return {};
}

// The devices that the config's `device` and `requires` leave. Throws if they are too few.
std::vector<Device> ChooseDevices(const Config& config, const std::vector<Device>& all) {
  if (all.empty()) Fail(ErrorCode::kUnavailable, "the plugin found no device");
  std::vector<Device> chosen = ApplyFilter(config, all);
  if (chosen.empty()) {
    Fail(ErrorCode::kUnavailable, "the filter \"{}\" matches none of the plugin's {}",
         config.device, Count(std::ssize(all), "device"));
  }
  const std::string first_kind = chosen[0].kind();
  const std::string pattern = "*" + Lowercase(config.required_device_kind) + "*";
  std::erase_if(chosen, [&](const Device& device) {
    return !MatchesGlob(pattern, Lowercase(device.kind()));
  });
  if (chosen.empty()) {
    Fail(ErrorCode::kUnavailable, "it requires a device of kind \"{}\", and found \"{}\"",
         config.required_device_kind, first_kind);
  }
  if (std::ssize(chosen) < config.required_device_count) {
    Fail(ErrorCode::kUnavailable, "it requires {}, and found {}",
         Count(config.required_device_count, "device"), chosen.size());
  }
  return chosen;
}

void WarnIfOld(const Plugin& plugin) {
  if (plugin.api.minor_version() >= KnownSizes::kOldMinor) return;
  Warn({warning_category::kPluginVersion,
        fmt::format("{} implements PJRT 0.{}, and Assay knows the structs only from 0.{}",
                    plugin.path, plugin.api.minor_version(), KnownSizes::kOldMinor)});
}

PJRT_Client* CreateClient(const Api& api, const Options& options) {
  const std::vector<PJRT_NamedValue> values = ToPjrt(options);
  PJRT_Client* client = nullptr;
  try {
    client = api.Call(ASSAY_SLOT(PJRT_Client_Create),
                      {.create_options = values.data(), .num_options = values.size()})
                 .client;
  } catch (const Error& error) {
    throw StartError("PJRT_Client_Create", error);
  }
  if (client == nullptr)
    Fail(ErrorCode::kFailedPrecondition, "PJRT_Client_Create reported success but gave no client");
  return client;
}

PJRT_TopologyDescription* CreateTopology(const Api& api, const std::string& name,
                                         const Options& options) {
  const std::vector<PJRT_NamedValue> values = ToPjrt(options);
  PJRT_TopologyDescription* topology = nullptr;
  try {
    topology =
        api.Call(ASSAY_SLOT(PJRT_TopologyDescription_Create), {.topology_name = name.data(),
                                                               .topology_name_size = name.size(),
                                                               .create_options = values.data(),
                                                               .num_options = values.size()})
            .topology;
  } catch (const Error& error) {
    throw StartError("PJRT_TopologyDescription_Create", error);
  }
  if (topology == nullptr) {
    Fail(ErrorCode::kFailedPrecondition,
         "PJRT_TopologyDescription_Create reported success but gave no topology");
  }
  return topology;
}

Device FirstDeviceOfTopology(const std::shared_ptr<ClientHandle>& client) {
  const Api& api = client->plugin.api;
  if (const auto out = api.CallIfImplemented(ASSAY_SLOT(PJRT_TopologyDescription_PlatformName),
                                             {.topology = client->topology})) {
    client->platform = Text(out->platform_name, out->platform_name_size);
  }
  const auto all = api.CallIfImplemented(ASSAY_SLOT(PJRT_TopologyDescription_GetDeviceDescriptions),
                                         {.topology = client->topology});
  DeviceHandle& handle = client->devices.emplace_back(Undescribed(*client, nullptr, 0));
  if (all && all->num_descriptions > 0) AddDescription(all->descriptions[0], handle);
  return internal::Access::Wrap<Device>(std::shared_ptr<const DeviceHandle>(client, &handle));
}

std::vector<Device> StartClient(const Plugin& plugin, const Config& config) {
  const auto client = std::make_shared<ClientHandle>(plugin, config);
  std::vector<Device> devices = ChooseDevices(config, ListDevices(client));
  int index = 0;
  for (DeviceHandle& handle : client->devices) {
    const auto chosen = [&](const Device& device) {
      return internal::Access::Handle(device).get() == &handle;
    };
    handle.index = std::ranges::any_of(devices, chosen) ? index++ : -1;
  }
  return devices;
}

ConfigStatus LoadAndStart(const Config& config,
                          const std::function<std::vector<Device>(const Plugin&)>& start) {
  ConfigStatus status{.name = config.name};
  try {
    FindPlugin(config);  // "Not installed" says more than "a variable is missing".
    RequireEnvironment(config);
    const Plugin& plugin = LoadPlugin(config);
    WarnIfOld(plugin);
    status.devices = start(plugin);
    status.state = ConfigStatus::State::kReady;
  } catch (...) {
    const Error error = CurrentError();
    const bool absent =
        error.code() == ErrorCode::kNotFound || error.code() == ErrorCode::kUnavailable;
    status.state = absent ? ConfigStatus::State::kAbsent : ConfigStatus::State::kBroken;
    status.cause = error.what();
  }
  return status;
}

}  // namespace

ClientHandle::ClientHandle(const Plugin& plugin, Config config)
    : plugin(plugin),
      config(std::move(config)),
      client(CreateClient(plugin.api, CreateOptionsOf(this->config))) {}

ClientHandle::ClientHandle(const Plugin& plugin, Config config, const std::string& topology_name)
    : plugin(plugin),
      config(std::move(config)),
      topology(CreateTopology(plugin.api, topology_name, this->config.options)) {}

ClientHandle::~ClientHandle() {
  if (topology != nullptr) {
    plugin.api.Release(ASSAY_SLOT(PJRT_TopologyDescription_Destroy), {.topology = topology});
  } else {
    plugin.api.Release(ASSAY_SLOT(PJRT_Client_Destroy), {.client = client});
  }
}

std::vector<Device> MatchDevices(const std::vector<Device>& devices, const DeviceTerm& term) {
  std::vector<Device> matches = devices;
  std::erase_if(matches, [&](const Device& device) {
    return !term.type.empty() && device.type() != term.type;
  });
  if (!term.index) return matches;
  if (*term.index >= std::ssize(matches)) return {};
  return {matches[*term.index]};
}

ConfigStatus StartConfig(const Config& config) {
  return LoadAndStart(config, [&](const Plugin& plugin) { return StartClient(plugin, config); });
}

ConfigStatus StartTopology(const Config& config, const std::string& name) {
  return LoadAndStart(config, [&](const Plugin& plugin) {
    return std::vector{FirstDeviceOfTopology(std::make_shared<ClientHandle>(plugin, config, name))};
  });
}

}  // namespace assay
