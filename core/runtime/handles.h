// The PJRT objects behind the runtime's classes. Not a public header: the suite uses it to make
// calls that the classes do not wrap.
#pragma once

#include <atomic>
#include <bit>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "assay/core/base/compile_options.h"
#include "assay/core/base/for_harness.h"
#include "assay/core/config/config.h"
#include "assay/core/loader/plugin.h"
#include "assay/core/runtime/access.h"
#include "assay/core/runtime/grid_executable.h"

namespace assay::internal {

struct ClientHandle;

struct DeviceHandle {
  const ClientHandle* client;
  PJRT_Device* device;
  int id;
  int index;        // Among the config's devices.
  bool is_default;  // The one that the plugin compiles for unless told otherwise.
  std::string kind;
  std::string type;
  Options attributes;

  const Api& api() const;
};

// Owns a PJRT_Client. A shared_ptr to one of its devices shares in the ownership of all of it.
struct ClientHandle {
  ClientHandle(const Plugin& plugin, Config config);
  // This one has a topology and no client, so all that it can do is CompileAhead.
  ClientHandle(const Plugin& plugin, Config config, const std::string& topology_name);
  ClientHandle(const ClientHandle&) = delete;
  ClientHandle& operator=(const ClientHandle&) = delete;
  ~ClientHandle();

  const Plugin& plugin;
  Config config;
  PJRT_Client* client = nullptr;
  PJRT_TopologyDescription* topology = nullptr;
  std::string platform;
  std::vector<DeviceHandle> devices;
};

inline const Api& DeviceHandle::api() const { return client->plugin.api; }

void Destroy(const Api& api, PJRT_Event* event) noexcept;
void Destroy(const Api& api, PJRT_Buffer* buffer) noexcept;
void Destroy(const Api& api, PJRT_Executable* executable) noexcept;
void Destroy(const Api& api, PJRT_LoadedExecutable* executable) noexcept;
ASSAY_FOR_HARNESS void Destroy(const Api& api,
                               PJRT_AsyncHostToDeviceTransferManager* manager) noexcept;

// Owns one of the objects above, and keeps its client alive.
template <typename Object>
struct Owned {
  Owned(std::shared_ptr<const DeviceHandle> device, Object* object)
      : device(std::move(device)), object(object) {}
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() {
    if (object != nullptr) Destroy(api(), object);
  }

  const Api& api() const { return device->api(); }

  std::shared_ptr<const DeviceHandle> device;
  Object* object;
};

struct EventHandle : Owned<PJRT_Event> {
  using Owned::Owned;
};

inline uint64_t MixHash(uint64_t hash, uint64_t word) {
  return (std::rotl(hash, 29) + word) * 0x9e3779b97f4a7c15;
}

// A type, and one word that stands for it, so that a list of types can be looked up quickly.
struct Shape {
  explicit Shape(ArrayType array_type);

  // The key of most types holds all of the type. That of the others is a hash.
  bool operator==(const Shape& other) const {
    return key == other.key && ((key & kHashed) == 0 || type == other.type);
  }

  static constexpr uint64_t kHashed = uint64_t{1} << 63;
  uint64_t key;
  ArrayType type;
};

class BufferHandle : public Owned<PJRT_Buffer> {
 public:
  // `shape` is null if whoever made the buffer does not know it.
  BufferHandle(std::shared_ptr<const DeviceHandle> device, PJRT_Buffer* object,
               std::shared_ptr<const Shape> shape)
      : Owned(std::move(device), object), known_(std::move(shape)) {}

  ArrayType AskType() const;
  // Asks the plugin once at most.
  const Shape& shape() const { return known_ ? *known_ : AskOnce(); }

 private:
  const Shape& AskOnce() const;

  std::shared_ptr<const Shape> known_;
  mutable std::atomic<const Shape*> asked_ = nullptr;
  mutable std::unique_ptr<const Shape> asked_owner_;
};

// What a traced function takes and gives. PJRT cannot be asked for the first.
struct Signature {
  std::vector<Shape> parameters;
  std::vector<Shape> results;
};

struct ExecutableHandle : Owned<PJRT_LoadedExecutable> {
  using Owned::Owned;
  size_t output_count = 0;
  Padded<PJRT_ExecuteOptions> options;         // Those of an ordinary run.
  std::shared_ptr<const Signature> signature;  // Null for a program that was passed on unread.
};

struct GridHandle {
  std::shared_ptr<const ExecutableHandle> loaded;
  std::vector<Device> devices;
};

// Each takes ownership. A null event counts as ready; anything else that is null is the plugin's
// error.
ASSAY_FOR_HARNESS Future Adopt(const std::shared_ptr<const DeviceHandle>& device,
                               PJRT_Event* event);
ASSAY_FOR_HARNESS Buffer Adopt(const std::shared_ptr<const DeviceHandle>& device,
                               PJRT_Buffer* buffer, std::shared_ptr<const Shape> shape = nullptr);
Executable Adopt(const std::shared_ptr<const DeviceHandle>& device,
                 PJRT_LoadedExecutable* executable,
                 std::shared_ptr<const Signature> signature = nullptr);

Executable Compile(const Device& device, const Program& program,
                   std::shared_ptr<const Signature> signature);

// With these serialized compile options, which may name other devices of the same client.
Executable CompileFor(const Device& device, const Program& program, const std::string& options);

// Whether the plugin compiles the simplest program, if that is sent as text.
bool ReadsText(const Device& device);
// The compile options of a GridExecutable.
CompileTarget TargetFor(const Program& program, const std::vector<Device>& devices,
                        int64_t partitions);

// For a device from StartTopology: compiles through PJRT_Compile, and drops the result.
void CompileAhead(const Device& device, const Program& program);

// Each throws UNIMPLEMENTED if the plugin lacks the call.
std::string Serialize(const Executable& executable);
Executable Deserialize(const Device& device, std::string_view bytes,
                       std::shared_ptr<const Signature> signature = nullptr);

// The part of an executable that describes it.
Owned<PJRT_Executable> Describe(const ExecutableHandle& loaded);

// What the plugin says that one run costs. Throws UNIMPLEMENTED if it does not say.
Options CostOf(const Executable& executable);

// Throws unless the argument at this place is on the executable's device.
PJRT_Buffer* ArgumentFor(const ExecutableHandle& executable, const Buffer& argument, size_t place);

// Starts a run, and appends its outputs to `results`. `buffers` has the arguments, then room for
// the outputs, then one spare entry that keeps the pointers to those from being null.
void Submit(const ExecutableHandle& executable, std::span<PJRT_Buffer*> buffers,
            std::vector<Buffer>& results, Future* done = nullptr,
            const PJRT_ExecuteOptions* options = nullptr);

// As Executable::Launch, but the arguments at these places are not donated.
Executable::Execution LaunchKeeping(const Executable& executable, std::span<const Buffer> arguments,
                                    const Dims& not_donated);

// As GridExecutable::Launch, with other options than those of an ordinary run.
std::vector<Executable::Execution> LaunchGrid(const GridExecutable& executable,
                                              std::span<const std::vector<Buffer>> arguments,
                                              Padded<PJRT_ExecuteOptions> options);

struct Upload {
  Buffer buffer;
  Future done_with_host_array;
};

// `byte_strides` is empty for a dense array.
Upload StartUpload(const Device& device, const ArrayType& type, const void* data,
                   PJRT_HostBufferSemantics semantics, const Dims& byte_strides = {});

// Waits for the buffer, and gives its own memory, which stays as it is while the result lives. Null
// unless that is host memory, in row-major order, which the plugin lends.
std::shared_ptr<void> BorrowHostMemory(const Buffer& buffer);

// Starts copying `buffer` to `destination`, which must have its type and outlive the copy.
ASSAY_FOR_HARNESS Future StartCopyToHost(const Buffer& buffer, HostArray& destination);
Future StartCopyToHost(const Buffer& buffer, int64_t rank, std::span<std::byte> destination);

}  // namespace assay::internal
