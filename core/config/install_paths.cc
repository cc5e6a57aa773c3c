#include "assay/core/config/install_paths.h"

#include <boost/dll/runtime_symbol_info.hpp>
#include <filesystem>

namespace assay {
namespace {

// Worked out at load time: the loader may know the library by a path that a later chdir breaks.
const std::filesystem::path kLibraryFolderAtLoad = [] {
  std::error_code ignored;
  return std::filesystem::canonical(boost::dll::this_line_location(ignored), ignored).parent_path();
}();

}  // namespace

std::string PluginFolder() { return kLibraryFolderAtLoad / "assay"; }

std::string DataFolder() { return kLibraryFolderAtLoad.parent_path() / "share" / "assay"; }

}  // namespace assay
