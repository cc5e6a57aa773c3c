// A libFuzzer target, which ci/fuzz builds and runs. Any text or bytecode must give an Error, or a
// module that can be inlined, made static, printed and written; and what Assay prints of text, or
// writes of either, must read back.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <functional>

#include "assay/core/base/error.h"
#include "assay/core/ir/bytecode/writer.h"
#include "assay/core/ir/passes/inliner.h"
#include "assay/core/ir/resources.h"
#include "assay/core/ir/rules/verifier.h"
#include "assay/core/ir/symbolic/jax_export.h"
#include "assay/core/ir/symbolic/pattern.h"
#include "assay/core/ir/symbolic/specialize.h"
#include "assay/core/ir/text/printer.h"
#include "assay/core/ir/text/reader.h"
#include "assay/core/ir/unusable.h"

namespace assay::ir {
namespace {

bool Succeeds(const std::function<void()>& step) {
  try {
    step();
    return true;
  } catch (const Error&) {
    return false;
  }
}

void Insist(bool holds, const char* complaint, const std::string& printed) {
  if (holds) return;
  std::fprintf(stderr, "%s:\n%s", complaint, printed.c_str());
  std::abort();
}

void Try(std::string_view code) {
  Succeeds([&] { RefuseUnusable(code, ""); });
  WithResourcesInline(code);
  Module module;
  if (!Succeeds([&] { module = Read(ProgramInJaxExport(code).value_or(code)); })) return;
  const std::string printed = Print(module);
  if (IsSymbolic(module))
    Succeeds([&] { Print(Specialize(module, ArgumentsAt(module.Entry(), 3))); });
  const bool is_known = Succeeds([&] {
    Function function = Inline(module, module.Entry());
    RemoveDeadOps(function);
    RequireKnown(module, function);
  });
  if (!is_known) return;
  // Bytecode can hold names that text cannot.
  if (code.find(kBytecodeMagic) == std::string_view::npos)
    Insist(Print(Read(printed)) == printed, "this does not read back as it is", printed);
  if (std::string written; Succeeds([&] { written = WriteBytecode(module); }))
    Insist(Succeeds([&] { Read(written); }), "this does not read back from bytecode", printed);
}

}  // namespace
}  // namespace assay::ir

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  assay::ir::Try({reinterpret_cast<const char*>(data), size});
  return 0;
}
