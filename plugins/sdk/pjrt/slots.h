// Filling the PJRT_Api table. Each file of this folder binds its own calls:
//
//   ASSAY_BIND(PJRT_Buffer_Device, device, args.device = Need(args.buffer).device);
//
// The second argument is the last field that the call needs. A caller's struct may be longer than
// ours, or as short as that: missing fields read as zero, and are not written.
#pragma once

#include <algorithm>
#include <cstring>
#include <string_view>

#include "assay/core/base/pjrt_warnings_extension.h"
#include "assay/plugins/sdk/pjrt/objects.h"

namespace assay::sdk {

PJRT_Error* CurrentPjrtError() noexcept;
[[noreturn]] void RejectShortStruct(const char* name, size_t size, size_t needed);

template <typename Args, typename Body>
PJRT_Error* Serve(Args* given, const char* name, size_t needed, size_t known, Body body) noexcept {
  try {
    if (given == nullptr || given->struct_size < needed)
      RejectShortStruct(name, given == nullptr ? 0 : given->struct_size, needed);
    if (given->struct_size >= known) {
      body(*given);
    } else {
      Args whole{};
      std::memcpy(&whole, given, given->struct_size);
      body(whole);
      std::memcpy(given, &whole, whole.struct_size);
    }
    return nullptr;
  } catch (...) {
    return CurrentPjrtError();
  }
}

// NOLINTBEGIN(bugprone-macro-parentheses,bugprone-sizeof-expression)
#define ASSAY_BIND(name, last_needed, ...)                                 \
  api.name = [](name##_Args* given) noexcept {                             \
    return Serve(given, #name, PJRT_STRUCT_SIZE(name##_Args, last_needed), \
                 name##_Args_STRUCT_SIZE,                                  \
                 []([[maybe_unused]] name##_Args& args) { __VA_ARGS__; }); \
  }

// The same for a call of an extension, as a function pointer.
#define ASSAY_EXTENSION_CALL(Args, last_needed, ...)                                    \
  [](Args* given) noexcept {                                                            \
    return Serve(given, #Args, PJRT_STRUCT_SIZE(Args, last_needed),                     \
                 PJRT_STRUCT_SIZE(Args, last_needed), [](Args& args) { __VA_ARGS__; }); \
  }
// NOLINTEND(bugprone-macro-parentheses,bugprone-sizeof-expression)

template <typename T>
T& Need(T* object) {
  if (object == nullptr) Invalid("a required pointer is null");
  return *object;
}

// Sets a pair of output fields. The text must outlive the call.
inline void Give(std::string_view text, const char*& data, size_t& size) {
  data = text.data();
  size = text.size();
}

template <typename Items, typename Pointer>
  requires(!std::convertible_to<Items, std::string_view>)
void Give(const Items& items, Pointer& data, size_t& size) {
  data = const_cast<Pointer>(items.data());  // The header leaves const off a few read-only outputs.
  size = items.size();
}

// A checked type, from the fields that PJRT spreads one over.
ArrayType ArrayTypeOf(PJRT_Buffer_Type element, const int64_t* dims, size_t rank);

// The axes of a layout from major to minor. Null means row-major.
Dims MajorToMinor(const PJRT_Buffer_MemoryLayout* layout, const ArrayType& type);

void RequireRowMajor(const PJRT_Buffer_MemoryLayout* layout, const ArrayType& type);

std::unique_ptr<PJRT_Client> MakeClient(const Options& given);
void AddMemories(PJRT_Device& device);
// A place in kMemoryKinds. Empty means the device's own.
size_t MemoryKindCalled(std::string_view name);
// `memory`, or else the device's own. It must be the client's.
PJRT_Memory& ChosenMemory(const PJRT_Client* client, PJRT_Memory* memory, PJRT_Device* device);

Source SourceOf(const PJRT_Program& program, std::string_view compile_options);
PJRT_LoadedExecutable* CompileExecutable(const PJRT_Client& client, const Source& source);

// For the device that has this place among a launch's lists. It keeps nothing of `options`.
HostLink LinkToHost(const PJRT_ExecuteOptions& options, size_t list);

void BindEvents(PJRT_Api& api);
void BindClient(PJRT_Api& api);
void BindMemories(PJRT_Api& api);
void BindTopologies(PJRT_Api& api);
void BindBuffers(PJRT_Api& api);
void BindMadeBuffers(PJRT_Api& api);
void BindTransferManager(PJRT_Api& api);
void BindExecutables(PJRT_Api& api);
void BindExecute(PJRT_Api& api);
void BindExecuteContexts(PJRT_Api& api);
void BindHostTransfers(PJRT_Api& api);
void BindSerialization(PJRT_Api& api);

// Each is called once, and gives its extension, which leads on to `next`.
PJRT_Extension_Base* ChainFfiExtension(PJRT_Extension_Base* next);
PJRT_Extension_Base* ChainLayoutsExtension(PJRT_Extension_Base* next);
Assay_Warnings_Extension& WarningsExtension();

}  // namespace assay::sdk
