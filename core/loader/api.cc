#include "assay/core/loader/api.h"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "assay/core/base/fail.h"
#include "assay/core/base/warning.h"

namespace assay {
namespace {

constexpr size_t kFirstSlot = offsetof(PJRT_Api, PJRT_Error_Destroy) / sizeof(void*);

}  // namespace

Api::Api(const PJRT_Api& table) {
  WatchForForks();
  const size_t whole_slots = table.struct_size / sizeof(void*) * sizeof(void*);
  std::memcpy(&table_, &table, std::min(whole_slots, sizeof(table_)));
  // A size that is no table's must not lead far past the plugin's.
  const size_t end = std::clamp(whole_slots / sizeof(void*), kFirstSlot, kFirstSlot + kMostSlots);
  const auto* const words = reinterpret_cast<void* const*>(&table);
  slots_.assign(words + kFirstSlot, words + end);
}

void Api::RedirectCalls(Redirect redirect) {
  for (size_t place = 0; place < slots_.size(); ++place) {
    if (slots_[place] != nullptr) slots_[place] = redirect(place, slots_[place]);
  }
  const size_t known = std::min(slots_.size(), sizeof(table_) / sizeof(void*) - kFirstSlot);
  std::memcpy(reinterpret_cast<std::byte*>(&table_) + kFirstSlot * sizeof(void*),
              static_cast<void*>(slots_.data()), known * sizeof(void*));
}

size_t Api::StructSize(size_t header_size, KnownSizes known) const {
  // Plugins refuse a struct that is shorter than theirs, and structs only grow at the end. So a
  // plugin newer than any we know gets all the padding, whichever struct has grown.
  if (minor_version() > std::max(KnownSizes::kNewMinor, PJRT_API_MINOR))
    return header_size + kStructPadding;
  if (minor_version() > PJRT_API_MINOR) return std::max(header_size, known.new_size);
  if (minor_version() <= KnownSizes::kOldMinor && known.old_size != 0) return known.old_size;
  return header_size;
}

PJRT_Event* Api::StartCopyToHost(PJRT_Buffer* buffer, int64_t rank,
                                 std::span<std::byte> destination) const {
  // With no host layout a plugin uses the device's own, which need not be row-major.
  std::vector<int64_t> minor_to_major(rank);
  std::iota(minor_to_major.rbegin(), minor_to_major.rend(), 0);
  Padded<PJRT_Buffer_MemoryLayout> layout;
  layout.value.struct_size = PJRT_Buffer_MemoryLayout_STRUCT_SIZE;
  layout.value.type = PJRT_Buffer_MemoryLayout_Type_Tiled;
  layout.value.tiled = {.struct_size = PJRT_Buffer_MemoryLayout_Tiled_STRUCT_SIZE,
                        .minor_to_major = minor_to_major.data(),
                        .minor_to_major_size = minor_to_major.size()};
  PJRT_Buffer_ToHostBuffer_Args args{.src = buffer,
                                     .host_layout = &layout.value,
                                     .dst = destination.data(),
                                     .dst_size = destination.size()};
  const auto slot = ASSAY_SLOT(PJRT_Buffer_ToHostBuffer);
  if (const auto out = CallIfImplemented(slot, args)) return out->event;
  args.host_layout = nullptr;  // A plugin that knows no layouts has only the row-major one.
  return Call(slot, args).event;
}

Error Api::TakeError(PJRT_Error* error) const {
  const auto destroy = [&](PJRT_Error* victim) {
    Padded<PJRT_Error_Destroy_Args> args{
        {.struct_size = StructSize(PJRT_Error_Destroy_Args_STRUCT_SIZE, {}), .error = victim}};
    if (table_.PJRT_Error_Destroy != nullptr) table_.PJRT_Error_Destroy(&args.value);
  };

  std::string message = "the plugin gave an error with no message";
  if (table_.PJRT_Error_Message != nullptr) {
    Padded<PJRT_Error_Message_Args> args{
        {.struct_size = StructSize(PJRT_Error_Message_Args_STRUCT_SIZE, {}), .error = error}};
    table_.PJRT_Error_Message(&args.value);
    if (args.value.message != nullptr) message.assign(args.value.message, args.value.message_size);
  }

  ErrorCode code = ErrorCode::kUnknown;
  if (table_.PJRT_Error_GetCode != nullptr) {
    Padded<PJRT_Error_GetCode_Args> args{
        {.struct_size = StructSize(PJRT_Error_GetCode_Args_STRUCT_SIZE, {}), .error = error}};
    if (PJRT_Error* const second = table_.PJRT_Error_GetCode(&args.value)) {
      destroy(second);
    } else {
      code = static_cast<ErrorCode>(args.value.code);
    }
  }
  destroy(error);
  return {code, message};
}

void Api::Refuse(std::string_view name) const {
  if (IsInherited()) {
    Fail(ErrorCode::kFailedPrecondition,
         "the plugin was loaded before this process was forked, and cannot be used in it; fork "
         "before the first device is looked for, or exec");
  }
  Unimplemented("the plugin does not provide {}", name);
}

void Api::WarnOfCurrentError(std::string_view name) noexcept {
  internal::WarnWithoutFailing(
      {warning_category::kPlugin, fmt::format("{} failed: {}", name, CurrentError().ToString())});
}

}  // namespace assay
