// What the opaque types of the PJRT header are, in our plugins.
#pragma once

#include <pjrt_c_api.h>

#include <array>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "assay/core/base/compile_options.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/pjrt_extensions.h"
#include "assay/plugins/sdk/kernels/grid_compiler.h"
#include "assay/plugins/sdk/ordering/joint_run.h"

namespace assay::sdk {
inline constexpr auto kMemoryKinds =
    std::to_array<std::string_view>({"device", "pinned_host", "unpinned_host"});
}

// NOLINTBEGIN(readability-identifier-naming): the header chose these names.

struct PJRT_Error {
  assay::Error error;
};

struct PJRT_Event {
  std::shared_ptr<assay::sdk::Event> event;
};

struct PJRT_DeviceDescription {
  int id;
  std::string kind;
  std::string text;
  assay::Options attributes;
  std::vector<PJRT_NamedValue> attribute_values;  // They point into `attributes`.
};

struct PJRT_Memory {
  int id() const;

  PJRT_Device* device;
  size_t kind;  // A place in kMemoryKinds.
  std::string text;
  std::shared_ptr<assay::sdk::Stream> stream;  // Which holds its buffers.
};

struct PJRT_Device {
  PJRT_Client* client;
  PJRT_DeviceDescription description;
  std::shared_ptr<assay::sdk::Stream> stream;
  std::array<PJRT_Memory, assay::sdk::kMemoryKinds.size()> memories;
  std::vector<PJRT_Memory*> memory_list;  // The addresses of those.
};

inline int PJRT_Memory::id() const {
  return static_cast<int>(device->description.id * device->memories.size() + kind);
}

struct PJRT_Client {
  std::string platform;
  std::string version;
  std::shared_ptr<assay::sdk::Compiler> compiler;
  std::string fingerprint_suffix;
  assay::Options options;  // That it was created with.
  std::vector<std::unique_ptr<PJRT_Device>> owned_devices;
  std::vector<PJRT_Device*> devices;
  std::vector<PJRT_DeviceDescription*> descriptions;
  std::vector<PJRT_Memory*> memories;
  std::unique_ptr<PJRT_TopologyDescription> topology;
};

struct PJRT_TopologyDescription {
  PJRT_Client* client;
  std::unique_ptr<PJRT_Client> owned_client;  // Null for a client's own topology.
};

struct PJRT_ExecuteContext {
  assay::sdk::UserData user_data;
};

// NOLINTEND(readability-identifier-naming)

namespace assay::sdk {

// A reference that Delete can drop while other threads use it.
template <typename T>
class Deletable {
 public:
  explicit(false) Deletable(std::shared_ptr<T> value) : value_(std::move(value)) {}

  std::shared_ptr<T> Get() const {
    const std::lock_guard lock(mutex_);
    return value_;
  }
  std::shared_ptr<T> Require(std::string_view complaint) const {
    std::shared_ptr<T> value = Get();
    if (!value) Invalid("{}", complaint);
    return value;
  }
  // Returns the reference, so that it is dropped with no lock held.
  std::shared_ptr<T> Delete() {
    const std::lock_guard lock(mutex_);
    return std::move(value_);
  }

 private:
  mutable std::mutex mutex_;
  std::shared_ptr<T> value_;
};

// What PJRT can ask about a program.
struct ExecutableInfo {
  std::string name;
  std::string fingerprint;
  std::string code;
  std::string compile_options;
  std::string saved;
  CompileTarget target;  // It names its devices.
  std::string outline;   // See CompiledGrid.
  // On one device, in bytes.
  int64_t argument_size = 0;
  int64_t output_size = 0;
  int64_t donated_size = 0;
  int64_t peak_allocation = 0;
  Options cost;
  std::vector<PJRT_NamedValue> cost_values;  // They point into `cost`.
  std::vector<PJRT_Buffer_Type> output_types;
  Dims output_dims;  // Of all outputs, one after another.
  std::vector<size_t> output_ranks;
  std::vector<size_t> output_memories;  // Places in kMemoryKinds, and then their names.
  std::vector<const char*> memory_kinds;
  std::vector<size_t> memory_kind_sizes;
};

inline constexpr std::string_view kGoneBuffer = "the buffer has been deleted or donated";

}  // namespace assay::sdk

// NOLINTBEGIN(readability-identifier-naming)

struct PJRT_Buffer {
  PJRT_Buffer(PJRT_Memory* memory, const assay::sdk::ContentsPtr& contents, bool is_token = false)
      : memory(memory), type(contents->type), is_token(is_token), contents(contents) {}

  std::span<const int64_t> dims() const { return std::span(type.dims).subspan(is_token ? 1 : 0); }

  PJRT_Memory* memory;
  assay::ArrayType type;
  bool is_token;  // Its type is then that of an empty array.
  assay::sdk::Deletable<assay::sdk::Contents> contents;

  // One for each external reference. They keep the memory, and keep a run from writing to it.
  std::mutex loans_mutex;
  std::vector<assay::sdk::ContentsPtr> loans;
};

struct PJRT_Executable {
  std::shared_ptr<const assay::sdk::ExecutableInfo> info;

  std::once_flag layouts_made;
  std::vector<assay::pjrt::LayoutsExtension::Layout*> layouts;  // Of its outputs.
};

struct PJRT_LoadedExecutable {
  std::vector<PJRT_Device*> devices;  // Replica by replica.
  std::shared_ptr<const assay::sdk::ExecutableInfo> info;
  assay::sdk::Deletable<const assay::sdk::CompiledGrid> compiled;

  // The runs that are being launched one device at a time, oldest first.
  struct PartRun {
    int launch_id;
    std::unique_ptr<assay::sdk::JointRun> run;
  };
  std::mutex part_runs_mutex;
  std::list<PartRun> part_runs;
};

// NOLINTEND(readability-identifier-naming)
