// Topologies, and compiling ahead of time. A backend compiles only for a device that it has, so a
// topology is a client that runs nothing, and its serialized form is that client's options.
#include "assay/core/base/pjrt_types.h"
#include "assay/core/base/text.h"
#include "assay/plugins/sdk/pjrt/slots.h"

struct PJRT_SerializedTopology {  // NOLINT(readability-identifier-naming)
  std::string bytes;
};

namespace assay::sdk {
namespace {

constexpr std::string_view kTopologyFormat = "assay-topology-1";
constexpr char kSeparator = 0;

PJRT_TopologyDescription* TopologyFor(const Options& options) {
  std::unique_ptr<PJRT_Client> client = MakeClient(options);
  PJRT_Client* const borrowed = client.get();
  return new PJRT_TopologyDescription{borrowed, std::move(client)};
}

PJRT_TopologyDescription* CreateTopology(const PJRT_TopologyDescription_Create_Args& args) {
  std::unique_ptr<PJRT_TopologyDescription> topology(
      TopologyFor(FromPjrt({args.create_options, args.num_options})));
  const std::string_view name(args.topology_name, args.topology_name_size);
  if (!name.empty() && name != topology->client->platform) {
    Invalid("the only topology is \"{}\", which has this machine's devices, and not \"{}\"",
            topology->client->platform, Printable(name));
  }
  return topology.release();
}

// The fields are the format, the devices, and then each option's name and value.
std::string SerializedForm(const PJRT_Client& client) {
  std::string devices = client.version;
  for (const PJRT_DeviceDescription* description : client.descriptions)
    devices += ", " + description->kind;
  std::string bytes = fmt::format("{}{}{}", kTopologyFormat, kSeparator, devices);
  for (const auto& [name, value] : client.options)
    bytes += fmt::format("{0}{1}{0}{2}", kSeparator, name, ToString(value));
  return bytes;
}

void SerializeTopology(PJRT_TopologyDescription_Serialize_Args& args) {
  args.serialized_topology =
      new PJRT_SerializedTopology{SerializedForm(*Need(args.topology).client)};
  args.serialized_topology_deleter = [](PJRT_SerializedTopology* serialized) { delete serialized; };
  Give(args.serialized_topology->bytes, args.serialized_bytes, args.serialized_bytes_size);
}

PJRT_TopologyDescription* DeserializeTopology(std::string_view bytes) {
  const std::vector<std::string> fields = Split(bytes, kSeparator);
  if (fields.size() < 2 || fields.size() % 2 != 0 || fields[0] != kTopologyFormat)
    Invalid("the bytes are not a topology in the format {}", kTopologyFormat);
  Options options;
  for (size_t i = 2; i < fields.size(); i += 2)
    options[fields[i]] = ParseOptionValue(fields[i + 1]);
  return TopologyFor(options);
}

PJRT_Executable* CompileAhead(const PJRT_Compile_Args& args) {
  const std::unique_ptr<PJRT_LoadedExecutable> loaded(CompileExecutable(
      *Need(args.topology).client,
      SourceOf(Need(args.program), {args.compile_options, args.compile_options_size})));
  return new PJRT_Executable{loaded->info};
}

const PJRT_Client& ClientOf(const PJRT_TopologyDescription* topology) {
  return *Need(topology).client;
}

// A client has only its own process, whose state it has no need to be told.
void TakeProcessInfo(const PJRT_Client_UpdateGlobalProcessInfo_Args& args) {
  Need(args.client);
  for (size_t i = 0; i < args.num_process_infos; ++i) {
    if (const int task = (&Need(args.process_infos))[i].task_id; task != 0)
      Unimplemented("there is no task {}: several hosts are not supported", task);
  }
}

}  // namespace

void BindTopologies(PJRT_Api& api) {
  ASSAY_BIND(PJRT_Client_UpdateGlobalProcessInfo, num_process_infos, TakeProcessInfo(args));
  ASSAY_BIND(PJRT_Client_TopologyDescription, topology,
             args.topology = Need(args.client).topology.get());
  ASSAY_BIND(PJRT_TopologyDescription_Create, topology, args.topology = CreateTopology(args));
  ASSAY_BIND(PJRT_TopologyDescription_Destroy, topology, delete args.topology);
  ASSAY_BIND(PJRT_TopologyDescription_PlatformName, platform_name_size,
             Give(ClientOf(args.topology).platform, args.platform_name, args.platform_name_size));
  ASSAY_BIND(
      PJRT_TopologyDescription_PlatformVersion, platform_version_size,
      Give(ClientOf(args.topology).version, args.platform_version, args.platform_version_size));
  ASSAY_BIND(PJRT_TopologyDescription_GetDeviceDescriptions, num_descriptions,
             Give(ClientOf(args.topology).descriptions, args.descriptions, args.num_descriptions));
  ASSAY_BIND(PJRT_TopologyDescription_Attributes, num_attributes, args.attributes = nullptr;
             args.num_attributes = 0);
  ASSAY_BIND(PJRT_TopologyDescription_Serialize, serialized_topology_deleter,
             SerializeTopology(args));
  ASSAY_BIND(PJRT_TopologyDescription_Deserialize, topology,
             args.topology =
                 DeserializeTopology({args.serialized_topology, args.serialized_topology_size}));
  ASSAY_BIND(PJRT_Compile, executable, args.executable = CompileAhead(args));
}

}  // namespace assay::sdk
