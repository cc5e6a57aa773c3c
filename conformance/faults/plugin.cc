// A plugin that wraps another and plants one defect, or one allowed behaviour. Its settings are in
// the environment, because some defects strike before there are any create options:
//
// - ASSAY_FAULT is the defect's name, or several with commas between. "null:CALL" and
//   "unimplemented:CALL" take away any one call. Unset, or empty, plants nothing. Of two that
//   replace the same call, the later comes first. A behaviour then passes the call on to the
//   earlier, which a defect need not.
// - ASSAY_FAULT_PLUGIN is the path of the plugin to wrap; by default, libassay_cpu.so beside this.
#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>

#include "assay/conformance/faults/behaviours.h"
#include "assay/conformance/faults/defects.h"
#include "assay/conformance/faults/removed_calls.h"
#include "assay/core/base/text.h"

namespace assay::faults {
namespace {

std::string WrappedPath() {
  if (const char* const path = std::getenv("ASSAY_FAULT_PLUGIN")) return path;
  Dl_info self{};
  dladdr(reinterpret_cast<void*>(&WrappedPath), &self);
  const std::string path = self.dli_fname;
  return path.substr(0, path.rfind('/') + 1) + "libassay_cpu.so";
}

const PJRT_Api* Wrap() {
  void* const library = dlopen(WrappedPath().c_str(), RTLD_NOW | RTLD_LOCAL);
  void* const entry_point = library != nullptr ? dlsym(library, "GetPjrtApi") : nullptr;
  if (entry_point == nullptr) {
    std::fprintf(stderr, "the faults plugin has nothing to wrap: %s\n", dlerror());
    return nullptr;
  }
  const PJRT_Api* const inner = reinterpret_cast<const PJRT_Api* (*)()>(entry_point)();
  const size_t size = std::min(inner->struct_size, sizeof(PJRT_Api));
  std::memcpy(&Inner(), inner, size);
  Inner().struct_size = size;

  // Null slots follow, for a defect that claims a longer table.
  static std::pair<PJRT_Api, std::array<void*, kSpareSlots>> table(Inner(), {});
  PJRT_Api& api = table.first;
  const char* const names = std::getenv("ASSAY_FAULT");
  const std::vector<Defect> defects = AllDefects();
  for (const std::string& name : SplitList(names != nullptr ? names : "")) {
    if (RemoveCall(api, name) || PlantBehaviour(api, name)) continue;
    const auto found = std::ranges::find(defects, name, &Defect::name);
    if (found == defects.end()) {
      std::fprintf(stderr, "the faults plugin has no defect called '%s'\n", name.c_str());
      return nullptr;
    }
    if (found->plant != nullptr) found->plant(api);
  }
  return &api;
}

}  // namespace
}  // namespace assay::faults

extern "C" __attribute__((visibility("default"))) const PJRT_Api* GetPjrtApi() {
  static const PJRT_Api* const kApi = assay::faults::Wrap();
  return kApi;
}
