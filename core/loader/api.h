// Calling a plugin's PJRT_Api safely, whichever version it was built against:
//
//   auto out = api.Call(ASSAY_SLOT(PJRT_Client_Devices), {.client = client});
#pragma once

#include <pjrt_c_api.h>

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include "assay/core/base/error.h"
#include "assay/core/base/for_harness.h"
#include "assay/core/loader/process.h"

namespace assay {

// One entry of the table, with the facts that only the preprocessor can join to it.
template <typename Args>
struct Slot {
  PJRT_Error* (*PJRT_Api::*function)(Args*);
  std::string_view name;
  size_t struct_size;
};

#define ASSAY_SLOT(name) \
  (::assay::Slot<name##_Args>{&PJRT_Api::name, #name, name##_Args_STRUCT_SIZE})

// A struct with zeros after it, where a newer plugin expects fields that our header lacks.
inline constexpr size_t kStructPadding = 128;
template <typename Struct>
struct Padded {
  Struct value{};
  std::array<std::byte, kStructPadding> zeros{};
};

// The struct_size that plugins of other versions expect, for the structs that are known to differ.
struct KnownSizes {
  static constexpr int kOldMinor = 67;
  static constexpr int kNewMinor = 114;
  size_t old_size = 0;
  size_t new_size = 0;
};
template <typename Struct>
inline constexpr KnownSizes kKnownSizes;
template <>
inline constexpr KnownSizes kKnownSizes<PJRT_Plugin_Attributes_Args> = {24, 32};
template <>
inline constexpr KnownSizes kKnownSizes<PJRT_ExecuteOptions> = {80, 144};
template <>
inline constexpr KnownSizes kKnownSizes<PJRT_Executable_DeserializeAndLoad_Args> = {48, 72};
template <>
inline constexpr KnownSizes kKnownSizes<PJRT_Device_MemoryStats_Args> = {185, 201};
template <>
inline constexpr KnownSizes kKnownSizes<PJRT_Executable_GetCompiledMemoryStats_Args> = {104, 144};

class Api {
 public:
  static constexpr size_t kMostSlots = 160;  // PJRT 0.118 has 138.
  // Two of those that our header lacks.
  static constexpr size_t kGetAttributesPlace = 128;
  static constexpr size_t kForEachPayloadPlace = 132;

  // Copies as much of the table as the plugin says it has. Slots beyond that are null.
  explicit Api(const PJRT_Api& table);

  const PJRT_Api& table() const { return table_; }
  int minor_version() const { return table_.pjrt_api_version.minor_version; }

  // The slot at this place among the table's calls, which may be past those of our header. Nothing
  // if the table ends before it.
  std::optional<void*> RawSlot(size_t place) const {
    return place < slots_.size() ? std::optional(slots_[place]) : std::nullopt;
  }

  // Gives what to call in place of the function at a place among the table's calls.
  using Redirect = void* (*)(size_t place, void* function);
  void RedirectCalls(Redirect redirect);

  template <typename Args>
  bool Has(const Slot<Args>& slot) const {
    return table_.*slot.function != nullptr;
  }

  // The struct_size to claim for a Padded<Struct> whose size in our header is `header_size`.
  template <typename Struct>
  size_t StructSize(size_t header_size) const {
    return StructSize(header_size, kKnownSizes<Struct>);
  }

  // Fills in struct_size, calls, and returns the arguments with their outputs set. Throws the
  // plugin's error, UNIMPLEMENTED if the slot is null, or FAILED_PRECONDITION in a forked child.
  template <typename Args>
  Args Call(const Slot<Args>& slot, const std::type_identity_t<Args>& args) const {
    if (!Has(slot) || IsInherited()) Refuse(slot.name);
    const auto call = [&](Args& given) {
      if (PJRT_Error* const error = (table_.*slot.function)(&given)) throw TakeError(error);
      return given;
    };
    // Filling the padding would be a fair part of the cost of a launch.
    if (minor_version() == PJRT_API_MINOR) {
      Args plain = args;
      plain.struct_size = slot.struct_size;
      return call(plain);
    }
    Padded<Args> padded{args};
    padded.value.struct_size = StructSize<Args>(slot.struct_size);
    return call(padded.value);
  }

  // For calls that a plugin may lack: gives nothing where Call would throw UNIMPLEMENTED.
  template <typename Args>
  std::optional<Args> CallIfImplemented(const Slot<Args>& slot,
                                        const std::type_identity_t<Args>& args) const {
    if (!Has(slot)) return std::nullopt;
    try {
      return Call(slot, args);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kUnimplemented) throw;
      return std::nullopt;
    }
  }

  // For destructors: a missing slot leaks the object, and an error becomes a warning.
  template <typename Args>
  void Release(const Slot<Args>& slot, const std::type_identity_t<Args>& args) const noexcept {
    if (IsInherited()) return;
    try {
      CallIfImplemented(slot, args);
    } catch (...) {
      WarnOfCurrentError(slot.name);
    }
  }

  // In row-major order. The caller owns the event, which a small plugin may leave null.
  PJRT_Event* StartCopyToHost(PJRT_Buffer* buffer, int64_t rank,
                              std::span<std::byte> destination) const;

  // Reads and frees an error that the plugin handed over.
  ASSAY_FOR_HARNESS Error TakeError(PJRT_Error* error) const;

 private:
  ASSAY_FOR_HARNESS size_t StructSize(size_t header_size, KnownSizes known) const;
  // A forked child has the plugin's locks and queues, but none of its threads.
  bool IsInherited() const { return fork_depth_ != fork_depth.load(std::memory_order_relaxed); }
  [[noreturn]] ASSAY_FOR_HARNESS void Refuse(std::string_view name) const;
  static void WarnOfCurrentError(std::string_view name) noexcept;

  PJRT_Api table_{};
  std::vector<void*> slots_;
  int fork_depth_ = fork_depth;
};

}  // namespace assay
