#pragma once

#include <memory>
#include <string>
#include <utility>

#include "assay/core/base/array.h"
#include "assay/core/config/config.h"
#include "assay/core/runtime/buffer.h"
#include "assay/core/runtime/executable.h"
#include "assay/core/runtime/program.h"

#pragma GCC visibility push(default)
namespace assay {

namespace internal {
struct DeviceHandle;
}

// One device of a started config. Copies share it, and any thread may use them. The plugin's client
// lives as long as any of its devices, buffers, executables and futures do.
class Device {
 public:
  const Config& config() const;
  const std::string& platform() const;  // The plugin's name for itself: "cpu", "cuda".
  const std::string& kind() const;      // The model: "NVIDIA H100 80GB HBM3".
  const std::string& type() const;      // "cpu", "gpu" or "accelerator".
  const Options& attributes() const;    // Whatever else the plugin says of it.
  int id() const;                       // The plugin's number for it.

  // "cpu_x8:3", which Runtime::FindDevice takes.
  std::string name() const;

  // `array` may be changed or destroyed as soon as this returns.
  Buffer Put(const HostArray& array) const;
  Buffer Put(const ArrayView& array) const;

  // These two keep a large array, or its `owner`, for as long as the plugin needs it. They return
  // before it is copied, and a device that is the host need not copy it at all. Nothing may change
  // the memory until `owner` has been dropped, which any thread may do.
  Buffer Put(HostArray&& array) const;
  Buffer Put(const ArrayView& array, std::shared_ptr<const void> owner) const;

  // Many arrays, whose transfers overlap. Each may be changed as soon as this returns.
  template <std::derived_from<HostArray> Each>
  std::vector<Buffer> Put(const std::vector<Each>& arrays) const {
    std::vector<const HostArray*> list;
    list.reserve(arrays.size());
    for (const HostArray& array : arrays) list.push_back(&array);
    return PutEach(list);
  }
  template <std::derived_from<HostArray>... Rest>
  std::vector<Buffer> Put(const HostArray& first, const HostArray& second,
                          const Rest&... rest) const {
    return PutEach({&first, &second, &rest...});
  }

  Executable Compile(const Program& program) const;

  // As Compile, but through the disk cache, where the plugin can serialize executables.
  Executable CompileCached(const Program& program) const;

  bool operator==(const Device&) const = default;

 private:
  friend struct internal::Access;
  explicit Device(std::shared_ptr<const internal::DeviceHandle> handle)
      : handle_(std::move(handle)) {}

  std::vector<Buffer> PutEach(const std::vector<const HostArray*>& arrays) const;

  std::shared_ptr<const internal::DeviceHandle> handle_;
};

}  // namespace assay
#pragma GCC visibility pop
