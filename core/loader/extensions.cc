#include "assay/core/loader/extensions.h"

#include <cstring>

#include "assay/core/base/pjrt_warnings_extension.h"
#include "assay/core/base/warning.h"

namespace assay {
namespace {

static_assert(sizeof(ExtensionHeader) == sizeof(PJRT_Extension_Base));

const Assay_Warnings_Extension* FindWarnings(const Api& api) {
  for (const void* const extension : ListExtensions(api)) {
    const ExtensionHeader header = HeaderOf(extension);
    if (header.type != ASSAY_WARNINGS_EXTENSION_TYPE ||
        header.struct_size < sizeof(Assay_Warnings_Extension))
      continue;
    const auto* const found = static_cast<const Assay_Warnings_Extension*>(extension);
    if (found->set_callback != nullptr) return found;
  }
  return nullptr;
}

std::string Text(const char* data, size_t size) {
  return data == nullptr ? "" : std::string(data, size);
}

// An exception from the application's handler counts as an error too.
int Receive(const Assay_Warning* warning, void* /*user_arg*/) noexcept {
  if (warning == nullptr || warning->struct_size < sizeof(Assay_Warning)) return 0;
  try {
    Warn({Text(warning->category, warning->category_size),
          Text(warning->message, warning->message_size)});
    return 0;
  } catch (...) {
    return 1;
  }
}

}  // namespace

ExtensionHeader HeaderOf(const void* extension) {
  ExtensionHeader header{};
  std::memcpy(&header, extension, sizeof(header));
  return header;
}

std::vector<const void*> ListExtensions(const Api& api) {
  std::vector<const void*> extensions;
  for (const void* at = api.table().extension_start;
       at != nullptr && extensions.size() < kMostExtensions; at = HeaderOf(at).next)
    extensions.push_back(at);
  return extensions;
}

std::string NameOfExtension(int32_t type) {
  constexpr std::array kNames = {"gpu_custom_call",
                                 "profiler",
                                 "custom_partitioner",
                                 "stream",
                                 "layouts",
                                 "ffi",
                                 "memory_descriptions",
                                 "triton",
                                 "raw_buffer",
                                 "phase_compile",
                                 "example",
                                 "unknown",
                                 "cross_host_transfers",
                                 "executable_metadata",
                                 "callback",
                                 "host_allocator",
                                 "tpu_topology",
                                 "tpu_executable",
                                 "megascale",
                                 "shardings",
                                 "abi_version",
                                 "collectives",
                                 "multi_slice",
                                 "host_memory_allocator",
                                 "xla_transform"};
  if (type == ASSAY_WARNINGS_EXTENSION_TYPE) return "assay_warnings";
  return type >= 0 && type < std::ssize(kNames) ? kNames[type] : std::to_string(type);
}

bool HasWarningsExtension(const Api& api) { return FindWarnings(api) != nullptr; }

void ConnectWarnings(const Api& api) {
  if (const auto* const extension = FindWarnings(api)) extension->set_callback(Receive, nullptr);
}

}  // namespace assay
