// For cases that make PJRT calls which the runtime does not wrap.
#pragma once

#include "assay/core/runtime/handles.h"

namespace assay::suite {

inline const internal::DeviceHandle& Raw(const Device& device) {
  return *internal::Access::Handle(device);
}
inline PJRT_Buffer* Raw(const Buffer& buffer) { return internal::Access::Handle(buffer)->object; }
inline PJRT_LoadedExecutable* Raw(const Executable& executable) {
  return internal::Access::Handle(executable)->object;
}

// A copy to the host that is under way. If it has not ended when this is destroyed, its destination
// is leaked, so that a late write cannot damage another case.
class Download {
 public:
  explicit Download(const Buffer& source);
  Download(const Download&) = delete;
  Download& operator=(const Download&) = delete;
  ~Download();

  const Future& done() const { return done_; }
  const HostArray& array() const { return *array_; }

 private:
  std::unique_ptr<HostArray> array_;
  Future done_;
};

}  // namespace assay::suite
