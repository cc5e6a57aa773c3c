// Converts programs, for the checks that compare our reader and writer with jaxlib's.
// Usage: convert_programs text|VERSION FOLDER FILE...    where VERSION is such as 1.10.0
#include <filesystem>

#include "assay/core/base/fail.h"
#include "assay/core/base/file.h"
#include "assay/core/base/text.h"
#include "assay/core/ir/bytecode/writer.h"
#include "assay/core/ir/text/printer.h"
#include "assay/core/ir/text/reader.h"

namespace assay {
namespace {

void ConvertAll(int count, char** words) {
  if (count < 4) Invalid("usage: convert_programs text|VERSION FOLDER FILE...");
  const std::optional<ir::BytecodeVersion> version = ir::ParseBytecodeVersion(words[1]);
  if (!version && std::string_view(words[1]) != "text") Invalid("{} is no format", words[1]);
  MakeFolder(words[2]);
  for (const char* const path : std::span(words, count).subspan(3)) {
    const ir::Module module = ir::Read(ReadTextFile(path), path);
    WriteFile(words[2] / std::filesystem::path(path).filename().replace_extension(
                             version ? ".mlirbc" : ".mlir"),
              version ? ir::WriteBytecode(module, *version) : ir::Print(module));
  }
}

}  // namespace
}  // namespace assay

int main(int count, char** words) try {
  assay::ConvertAll(count, words);
  return 0;
} catch (...) {
  std::fputs((assay::CurrentError().ToString() + "\n").c_str(), stderr);
  return 2;
}
