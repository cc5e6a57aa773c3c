#include "assay/core/config/install_paths.h"

#include <dlfcn.h>
#include <link.h>

#include <boost/dll/runtime_symbol_info.hpp>
#include <filesystem>

#include "assay/core/base/declare_flag.h"

namespace assay {
namespace {

ASSAY_FLAG(std::string, kPrefix, "prefix", "",
           "The folder that has lib/assay and share/assay. Unset is the one above libassay, or "
           "above a statically linked program");

// libassay, or the program that it is linked into. The loader knows a program only by its argv[0],
// which is no path if it was found on PATH.
std::filesystem::path FileOfThisCode() {
  Dl_info symbol{};
  link_map* file = nullptr;
  dladdr1(&kPrefix, &symbol, reinterpret_cast<void**>(&file), RTLD_DL_LINKMAP);
  const bool is_program = file == nullptr || file->l_name[0] == '\0';
  std::error_code ignored;
  return is_program ? boost::dll::program_location(ignored) : file->l_name;
}

const std::filesystem::path& FolderOfThisCode() {
  static const auto* const kFolder = [] {
    std::error_code ignored;
    return new std::filesystem::path(
        std::filesystem::canonical(FileOfThisCode(), ignored).parent_path());
  }();
  return *kFolder;
}

// Worked out at load time: the loader may know the library by a path that a later chdir breaks.
[[maybe_unused]] const std::filesystem::path& folder_at_load = FolderOfThisCode();

std::filesystem::path Prefix() {
  const std::string chosen = kPrefix.Get();
  return chosen.empty() ? FolderOfThisCode().parent_path() : std::filesystem::absolute(chosen);
}

}  // namespace

std::string PluginFolder() {
  std::error_code ignored;
  const std::filesystem::path beside = FolderOfThisCode() / "assay";
  return kPrefix.Get().empty() && is_directory(beside, ignored) ? beside
                                                                : Prefix() / "lib" / "assay";
}

std::string DataFolder() { return Prefix() / "share" / "assay"; }

}  // namespace assay
