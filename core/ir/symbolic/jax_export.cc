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

bool TakesPlatformIndex(const Module& module) {
  const std::vector<Attributes>& marks = module.Entry().parameter_attributes;
  const Attribute* const name = marks.empty() ? nullptr : marks[0].Find("jax.global_constant");
  return name != nullptr && name->text == "_platform_index";
}

void FixPlatformIndex(Module& module, const HostArray& index) {
  Function& entry = module.functions[&module.Entry() - module.functions.data()];
  ValueId& parameter = entry.body.parameters.at(0);
  Op constant{.kind = OpKind::kConstant,
              .results = {parameter},
              .attributes = {{"value", Attribute::Array(index)}}};
  entry.body.ops.insert(entry.body.ops.begin(), std::move(constant));
  parameter = entry.NewValue(entry.types[parameter]);
}

std::string_view ExplainArgumentCount(const Module& module, size_t given) {
  if (given > module.Entry().body.parameters.size() && module.name.starts_with("jit_"))
    return "; JAX leaves out the arguments that a function does not use, unless its jit has "
           "keep_unused=True";
  if (!TakesPlatformIndex(module)) return "";
  return "; it was exported for several platforms, so its first argument is the place of one in "
         "that list. Give that, or export it for one platform";
}

}  // namespace assay::ir
