#include "assay/core/ir/bytecode/version.h"

#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"
#include "assay/core/ir/bytecode/wire.h"

namespace assay::ir {

std::string ToString(const BytecodeVersion& version) {
  return fmt::format("{}.{}.{}", version[0], version[1], version[2]);
}

std::optional<BytecodeVersion> ParseBytecodeVersion(std::string_view text) {
  const std::vector<std::string> parts = Split(text, '.');
  BytecodeVersion version{};
  if (parts.size() != version.size()) return std::nullopt;
  for (size_t i = 0; i < version.size(); ++i) {
    const std::optional<int64_t> number = ParseInteger(parts[i]);
    if (!number) return std::nullopt;
    version[i] = *number;
  }
  return version;
}

std::optional<BytecodeVersion> VersionOfBytecode(std::string_view code) {
  const size_t start = kBytecodeMagic.size() + 1;  // MLIR's own version takes a byte.
  if (!IsBytecode(code) || code.size() < start) return std::nullopt;
  const std::string_view producer = code.substr(start, code.find('\0', start) - start);
  if (!producer.starts_with(bytecode::kProducerPrefix)) return std::nullopt;
  return ParseBytecodeVersion(producer.substr(bytecode::kProducerPrefix.size()));
}

}  // namespace assay::ir
