// For cases that make PJRT calls which the runtime does not wrap.
#pragma once

#include <functional>
#include <optional>

#include "assay/core/runtime/handles.h"

namespace assay::suite {

inline const internal::DeviceHandle& Raw(const Device& device) {
  return *internal::Access::Handle(device);
}
inline PJRT_Buffer* Raw(const Buffer& buffer) { return internal::Access::Handle(buffer)->object; }
inline PJRT_LoadedExecutable* Raw(const Executable& executable) {
  return internal::Access::Handle(executable)->object;
}

inline const internal::ExecutableHandle& Raw(const GridExecutable& executable) {
  return *internal::Access::Handle(executable)->loaded;
}

// What the work throws, if anything.
std::optional<Error> ErrorFrom(const std::function<void()>& work);

// The error of a call of the executable, whether that comes from the call or from its first result.
std::optional<Error> ErrorOfRun(const Executable& executable, const std::vector<Buffer>& arguments);

// For a program that no specification obliges a plugin to take. Any error is then UNIMPLEMENTED.
Executable CompileIfWilling(const Device& device, const std::string& text);

// Runs an executable of one argument and one result, with none of the runtime's own checks. With
// null `options`, it passes the usual ones.
Buffer ExecuteUnchecked(const Executable& executable, const Buffer& argument,
                        PJRT_ExecuteOptions* options = nullptr);

// What PJRT_Event_Error gives for a ready event.
std::optional<Error> ErrorOfEvent(const Future& ready);

// As Buffer::CopyTo, but it never passes through the host.
Buffer CopyToDevice(const Buffer& buffer, const Device& target);

PJRT_Memory* DefaultMemoryOf(const Device& device);

void Delete(const Buffer& buffer);
bool IsDeleted(const Buffer& buffer);

// Throws UNIMPLEMENTED if there is only one.
void RequireSeveral(const std::vector<Device>& devices);

}  // namespace assay::suite
