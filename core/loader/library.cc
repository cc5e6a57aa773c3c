#include "assay/core/loader/library.h"

#include <dlfcn.h>
#include <elf.h>

#include <boost/dll/shared_library.hpp>
#include <filesystem>
#include <fstream>

#include "assay/core/base/fail.h"

namespace assay {
namespace {

namespace dll = boost::dll;

// The loader's own words for these are obscure, and it dies of SIGBUS on a file that is cut short.
void RequireWholeLibrary(const std::string& path) {
  const auto reject = [&](std::string_view why) {
    Fail(ErrorCode::kFailedPrecondition, "{} is not a shared library: {}", path, why);
  };
  if (!std::filesystem::is_regular_file(path)) reject("it is not a regular file");
  std::ifstream file(path, std::ios::binary);
  if (!file) Fail(ErrorCode::kFailedPrecondition, "{} cannot be opened for reading", path);
  Elf64_Ehdr header{};
  file.read(reinterpret_cast<char*>(&header), sizeof(header));
  if (!file || std::string_view(reinterpret_cast<char*>(header.e_ident), SELFMAG) != ELFMAG) {
    reject("it has no ELF header");
  }
  if (header.e_ident[EI_CLASS] != ELFCLASS64) reject("it is not built for a 64-bit machine");
  if (header.e_type != ET_DYN) reject("it is a program or an object file");
  const uint64_t size = std::filesystem::file_size(path);
  file.seekg(static_cast<std::streamoff>(header.e_phoff));
  for (int i = 0; i < header.e_phnum; ++i) {
    Elf64_Phdr segment{};
    file.read(reinterpret_cast<char*>(&segment), sizeof(segment));
    if (!file || (segment.p_type == PT_LOAD && segment.p_offset + segment.p_filesz > size))
      reject("it is cut short");
  }
}

// Never unloaded: plugins leave threads and exit handlers behind.
dll::shared_library Open(const std::string& path, dll::load_mode::type extra) {
  const auto mode = dll::load_mode::rtld_now | dll::load_mode::rtld_local |
                    static_cast<dll::load_mode::type>(RTLD_NODELETE);
  std::error_code error;
  dll::shared_library library(path, error, mode | extra);
  if (!error) return library;
  // Boost.DLL may have consumed the loader's message, so ask again.
  dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  const char* const text = dlerror();
  const std::string reason = text != nullptr ? text : error.message();
  const bool dependency = !reason.starts_with(path + ": cannot open") &&
                          (reason.find("cannot open shared object") != std::string::npos ||
                           reason.find("undefined symbol") != std::string::npos ||
                           reason.find("not found (required by") != std::string::npos);
  Fail(ErrorCode::kFailedPrecondition, "{} {}: {}", path,
       dependency ? "has a missing dependency" : "does not load", reason);
}

}  // namespace

void* OpenLibrary(const std::string& path, const char* symbol) {
  RequireWholeLibrary(path);
  const dll::shared_library library = Open(path, dll::load_mode::default_mode);
  return library.has(symbol) ? &library.get<char>(symbol) : nullptr;
}

void PreloadLibrary(const std::string& name) { Open(name, dll::load_mode::search_system_folders); }

}  // namespace assay
