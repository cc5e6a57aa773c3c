// Each device has three memories: its own, and the two kinds of the host's that JAX can name.
#include "assay/core/base/text.h"
#include "assay/plugins/sdk/pjrt/slots.h"

namespace assay::sdk {
namespace {

// The host's memory, for a device that has another. None of it is in fact pinned.
class HostSide final : public DeviceWithoutKernels {
 public:
  std::string kind() const override { return "host"; }
  bool is_host() const override { return true; }

  std::unique_ptr<Memory> Allocate(size_t bytes) override { return std::make_unique<Block>(bytes); }
  void* AddressOf(const Memory& memory) const override { return BytesOf(memory); }
  void Write(Memory& to, size_t offset, std::span<const std::byte> from) override {
    std::copy(from.data(), from.data() + from.size(), BytesOf(to) + offset);
  }
  void Read(const Memory& from, std::span<std::byte> to) override {
    std::copy_n(BytesOf(from), to.size(), to.data());
  }

 private:
  struct Block final : Memory {
    explicit Block(size_t bytes) : array({ElementType::kU8, {static_cast<int64_t>(bytes)}}) {}

    mutable HostArray array;
  };

  static std::byte* BytesOf(const Memory& memory) {
    return static_cast<const Block&>(memory).array.bytes().data();
  }
};

void GiveDeviceStats(PJRT_Device_MemoryStats_Args& args) {
  const Usage& usage = Need(args.device).stream->usage();
  const int64_t bytes = usage.bytes;
  args = {.struct_size = args.struct_size,
          .extension_start = args.extension_start,
          .device = args.device,
          .bytes_in_use = bytes,
          .peak_bytes_in_use = std::max<int64_t>(bytes, usage.peak_bytes),
          .peak_bytes_in_use_is_set = true};
}

// A device that is the host reaches any of its memory already.
void MapForDma(const PJRT_Client& client, const void* data) {
  if (!client.devices.at(0)->stream->device()->is_host())
    Unimplemented("the host's memory cannot be mapped for this device");
  if (data == nullptr) Invalid("the address is null");
}

}  // namespace

void AddMemories(PJRT_Device& device) {
  const std::shared_ptr<Stream> host_stream =
      device.stream->device()->is_host()
          ? device.stream
          : std::make_shared<Stream>(std::make_unique<HostSide>(), 1, -1);
  for (size_t kind = 0; kind < kMemoryKinds.size(); ++kind) {
    const std::string& name = device.description.text;
    device.memories[kind] = {&device, kind,
                             kind == 0 ? name : fmt::format("{} {}", name, kMemoryKinds[kind]),
                             kind == 0 ? device.stream : host_stream};
    device.memory_list.push_back(&device.memories[kind]);
  }
}

size_t MemoryKindCalled(std::string_view name) {
  const auto* const found = std::ranges::find(kMemoryKinds, name.empty() ? kMemoryKinds[0] : name);
  if (found == kMemoryKinds.end())
    Invalid("{}", UnknownName("memory kind", name,
                              std::vector<std::string>(kMemoryKinds.begin(), kMemoryKinds.end())));
  return found - kMemoryKinds.begin();
}

void BindMemories(PJRT_Api& api) {
  ASSAY_BIND(PJRT_Device_DefaultMemory, memory, args.memory = Need(args.device).memory_list[0]);
  ASSAY_BIND(PJRT_Device_AddressableMemories, num_memories,
             Give(Need(args.device).memory_list, args.memories, args.num_memories));
  ASSAY_BIND(PJRT_Device_MemoryStats, bytes_in_use, GiveDeviceStats(args));
  ASSAY_BIND(PJRT_Client_DmaMap, size, MapForDma(Need(args.client), args.data));
  ASSAY_BIND(PJRT_Client_DmaUnmap, data, MapForDma(Need(args.client), args.data));

  ASSAY_BIND(PJRT_Memory_Id, id, args.id = Need(args.memory).id());
  ASSAY_BIND(PJRT_Memory_Kind, kind_size,
             Give(kMemoryKinds[Need(args.memory).kind], args.kind, args.kind_size));
  ASSAY_BIND(PJRT_Memory_Kind_Id, kind_id, args.kind_id = static_cast<int>(Need(args.memory).kind));
  ASSAY_BIND(PJRT_Memory_DebugString, debug_string_size,
             Give(Need(args.memory).text, args.debug_string, args.debug_string_size));
  ASSAY_BIND(PJRT_Memory_ToString, to_string_size,
             Give(Need(args.memory).text, args.to_string, args.to_string_size));
  ASSAY_BIND(PJRT_Memory_AddressableByDevices, num_devices,
             args.devices = &Need(args.memory).device;
             args.num_devices = 1);
}

}  // namespace assay::sdk
