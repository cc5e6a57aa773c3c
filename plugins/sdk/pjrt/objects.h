// What the opaque types of the PJRT header are, in our plugins.
#pragma once

#include <pjrt_c_api.h>

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "assay/core/base/compile_options.h"
#include "assay/core/base/fail.h"
#include "assay/plugins/sdk/ordering/spread_program.h"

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

// Each device has one.
struct PJRT_Memory {
  PJRT_Device* device;
};

struct PJRT_Device {
  PJRT_Client* client;
  PJRT_DeviceDescription description;
  PJRT_Memory memory;
  PJRT_Memory* memory_list;  // &memory, where a list of one is asked for.
  std::shared_ptr<assay::sdk::Stream> stream;
};

struct PJRT_Client {
  std::string platform;
  std::string version;
  std::shared_ptr<assay::sdk::Compiler> compiler;
  std::string fingerprint_suffix;
  std::vector<std::unique_ptr<PJRT_Device>> owned_devices;
  std::vector<PJRT_Device*> devices;
  std::vector<PJRT_Memory*> memories;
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
  std::string outline;   // See SpreadProgram.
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
  std::vector<const char*> memory_kinds;
  std::vector<size_t> memory_kind_sizes;
};

inline constexpr std::string_view kMemoryKind = "device";
inline constexpr std::string_view kGoneBuffer = "the buffer has been deleted or donated";

}  // namespace assay::sdk

// NOLINTBEGIN(readability-identifier-naming)

struct PJRT_Buffer {
  PJRT_Buffer(PJRT_Device* device, const assay::sdk::ContentsPtr& contents)
      : device(device), type(contents->type), contents(contents) {}

  PJRT_Device* device;
  assay::ArrayType type;
  assay::sdk::Deletable<assay::sdk::Contents> contents;

  // One for each external reference. They keep the memory, and keep a run from writing to it.
  std::mutex loans_mutex;
  std::vector<assay::sdk::ContentsPtr> loans;
};

struct PJRT_Executable {
  std::shared_ptr<const assay::sdk::ExecutableInfo> info;
};

struct PJRT_LoadedExecutable {
  std::vector<PJRT_Device*> devices;  // Replica by replica.
  std::shared_ptr<const assay::sdk::ExecutableInfo> info;
  // It has the first for one device, and the second for several.
  assay::sdk::Deletable<const assay::sdk::Program> program;
  assay::sdk::Deletable<const assay::sdk::SpreadProgram> spread;
};

// NOLINTEND(readability-identifier-naming)
