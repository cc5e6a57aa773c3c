#include "assay/conformance/suites/host.h"

#include <elf.h>
#include <malloc.h>
#include <sched.h>

#include <algorithm>
#include <fstream>
#include <string>
#include <thread>

#include "assay/core/base/fail.h"
#include "assay/core/base/spare_memory.h"

namespace assay::suite {
namespace {

template <typename T>
std::vector<T> ReadAt(std::ifstream& file, uint64_t offset, uint64_t count) {
  constexpr uint64_t kMostBytes = uint64_t{1} << 30;
  std::vector<T> items(std::min(count, kMostBytes / sizeof(T)));
  file.seekg(static_cast<std::streamoff>(offset))
      .read(reinterpret_cast<char*>(items.data()), items.size() * sizeof(T));
  if (!file) Unimplemented("the library's table of sections cannot be read");
  return items;
}

int64_t StatusBytes(std::string_view field) {
  std::ifstream status("/proc/self/status");
  int64_t kibibytes = 0;
  for (std::string word; status >> word;) {
    if (word == field) status >> kibibytes;
  }
  return kibibytes << 10;
}

}  // namespace

int AvailableThreads() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof(allowed), &allowed) == 0) return CPU_COUNT(&allowed);
  return std::max(static_cast<int>(std::thread::hardware_concurrency()), 1);
}

int64_t AvailableMemory() {
  auto available = static_cast<int64_t>(SpareHostMemory());
  if (const char* const limit = std::getenv("ASSAY_WORKER_MEMORY"))
    available = std::min<int64_t>(available, std::strtoll(limit, nullptr, 10));
  return std::max<int64_t>(available, 0);
}

int64_t ResidentRise(const std::function<void()>& work) {
  malloc_trim(0);  // Or the work could reuse what was freed before it, unseen.
  const bool is_reset =
      static_cast<bool>(std::ofstream("/proc/self/clear_refs") << "5" << std::flush);
  const int64_t before = StatusBytes("VmRSS:");
  work();
  return is_reset ? std::max<int64_t>(StatusBytes("VmHWM:") - before, 0) : 0;
}

std::vector<std::string> ExportedSymbols(const std::string& library) {
  std::ifstream file(library, std::ios::binary);
  const Elf64_Ehdr header = ReadAt<Elf64_Ehdr>(file, 0, 1)[0];
  const auto sections = ReadAt<Elf64_Shdr>(file, header.e_shoff, header.e_shnum);
  const auto table = std::ranges::find(sections, Elf64_Word{SHT_DYNSYM}, &Elf64_Shdr::sh_type);
  if (table == sections.end() || table->sh_link >= sections.size())
    Unimplemented("the library has no section for its symbols");
  std::vector<char> names =
      ReadAt<char>(file, sections[table->sh_link].sh_offset, sections[table->sh_link].sh_size);
  names.push_back('\0');
  std::vector<std::string> symbols;
  for (const Elf64_Sym& symbol :
       ReadAt<Elf64_Sym>(file, table->sh_offset, table->sh_size / sizeof(Elf64_Sym))) {
    if (symbol.st_shndx != SHN_UNDEF && ELF64_ST_BIND(symbol.st_info) != STB_LOCAL &&
        symbol.st_name < names.size())
      symbols.emplace_back(&names[symbol.st_name]);
  }
  return symbols;
}

}  // namespace assay::suite
