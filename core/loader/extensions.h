// The extensions in a plugin's table.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "assay/core/loader/api.h"

namespace assay {

// PJRT_Extension_Base, with room for a type that our header does not know.
struct ExtensionHeader {
  size_t struct_size;
  int32_t type;
  const void* next;
};

// A chain that is longer than this runs in a circle.
inline constexpr size_t kMostExtensions = 256;

// Where each one is, up to that many.
std::vector<const void*> ListExtensions(const Api& api);
ExtensionHeader HeaderOf(const void* extension);

// "layouts", or a number for a type that is not known.
std::string NameOfExtension(int32_t type);

bool HasWarningsExtension(const Api& api);

// If the plugin has that extension, has its warnings go to Warn.
void ConnectWarnings(const Api& api);

}  // namespace assay
