// The versions of StableHLO's portable artifacts, which are MLIR bytecode in the VHLO dialect.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace assay::ir {

using BytecodeVersion = std::array<int64_t, 3>;

// The newest that Assay reads and writes, which its plugins announce.
inline constexpr BytecodeVersion kBytecodeVersion = {1, 27, 0};
// The last version that holds VHLO alone, and which nearly every compiler reads.
inline constexpr BytecodeVersion kPlainBytecodeVersion = {1, 10, 0};
inline constexpr BytecodeVersion kOldestBytecodeVersion = {1, 0, 0};

inline constexpr std::string_view kBytecodeMagic = "ML\xefR";

constexpr bool IsBytecode(std::string_view code) { return code.starts_with(kBytecodeMagic); }

std::string ToString(const BytecodeVersion& version);

// From "1.10.0".
std::optional<BytecodeVersion> ParseBytecodeVersion(std::string_view text);

// Nothing unless `code` starts as a portable artifact does.
std::optional<BytecodeVersion> VersionOfBytecode(std::string_view code);

}  // namespace assay::ir
