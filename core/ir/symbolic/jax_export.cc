#include "assay/core/ir/symbolic/jax_export.h"

#include "assay/core/base/fail.h"
#include "assay/core/ir/bytecode/version.h"

namespace assay::ir {
namespace {

constexpr int64_t kProgramField = 13;  // mlir_module_serialized, in JAX's table Exported.

[[noreturn]] void Damaged() {
  Fail(ErrorCode::kDataLoss,
       "it looks like what JAX's Exported.serialize() gives, but is damaged or cut short; save it "
       "again, or save the Exported's mlir_module_serialized");
}

int64_t LittleEndian(std::string_view bytes, int64_t at, int width) {
  if (at < 0 || at + width > std::ssize(bytes)) Damaged();
  int64_t number = 0;
  for (int i = width - 1; i >= 0; --i) number = number << 8 | static_cast<uint8_t>(bytes[at + i]);
  return number;
}

}  // namespace

std::optional<std::string_view> ProgramInJaxExport(std::string_view bytes) {
  // It has no mark of its own. It starts with a short offset in four bytes, as no text does.
  constexpr std::string_view kHighBytes("\0\0\0", 3);
  if (bytes.size() < 4 || bytes.substr(1, 3) != kHighBytes ||
      bytes.find(kBytecodeMagic) == std::string_view::npos)
    return std::nullopt;
  const int64_t table = LittleEndian(bytes, 0, 4);
  const int64_t directory = table - static_cast<int32_t>(LittleEndian(bytes, table, 4));
  const int64_t slot = 4 + 2 * kProgramField;
  if (LittleEndian(bytes, directory, 2) < slot + 2) Damaged();
  const int64_t field = table + LittleEndian(bytes, directory + slot, 2);
  const int64_t vector = field + LittleEndian(bytes, field, 4);
  const int64_t size = LittleEndian(bytes, vector, 4);
  const std::string_view program = bytes.substr(vector + 4, size);
  if (std::ssize(program) != size || !IsBytecode(program)) Damaged();
  return program;
}

}  // namespace assay::ir
