// Folders that are found from where libassay itself is, so that an installed tree can be moved.
// The flag `prefix` overrides that.
#pragma once

#include <string>

namespace assay {

std::string PluginFolder();  // <prefix>/lib/assay
std::string DataFolder();    // <prefix>/share/assay: the contents of configs/.

}  // namespace assay
