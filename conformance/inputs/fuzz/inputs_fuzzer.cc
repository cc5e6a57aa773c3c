// A libFuzzer target, which ci/fuzz builds and runs. Any bytes must give an Error, or arrays that
// load with the types that were listed, and whose keys can be matched to arguments.
#include <cstdint>
#include <cstdlib>

#include "assay/conformance/inputs/files/formats.h"
#include "assay/conformance/inputs/match.h"
#include "assay/core/base/error.h"

namespace assay::inputs {
namespace {

void TryBytes(std::string_view view) {
  Source source{.path = "f", .arrays = ListAnyFormat({.view = view})};
  ir::Module module{.functions = {{.name = "main"}}};
  ir::Function& entry = module.functions[0];
  for (StoredArray& array : source.arrays) {
    array.file = source.path;
    if (!array.unsupported.empty()) continue;
    // The copy reads every byte, where the sanitizer can see it.
    if (HostArray(*array.load()).type() != array.type) std::abort();
    entry.body.parameters.push_back(entry.NewValue(array.type));
    entry.parameter_names.push_back("params['" + array.key.value_or("") + "']");
  }
  MatchArguments(module, {source}, /*convert=*/false);
}

}  // namespace
}  // namespace assay::inputs

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    assay::inputs::TryBytes({reinterpret_cast<const char*>(data), size});
  } catch (const assay::Error&) {  // NOLINT(bugprone-empty-catch): that is a right answer.
  }
  return 0;
}
