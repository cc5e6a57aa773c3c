// The versions of StableHLO's portable artifacts, which are MLIR bytecode in the VHLO dialect.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace assay::ir {

using BytecodeVersion = std::array<int64_t, 3>;

// What our plugins announce, and what the writer makes unless it is asked for an older one. It is
// the last version that holds VHLO alone, so any reader of it can take what Assay writes.
inline constexpr BytecodeVersion kBytecodeVersion = {1, 10, 0};
inline constexpr BytecodeVersion kOldestBytecodeVersion = {1, 0, 0};

inline constexpr std::string_view kBytecodeMagic = "ML\xefR";

constexpr bool IsBytecode(std::string_view code) { return code.starts_with(kBytecodeMagic); }

// From "1.10.0".
std::optional<BytecodeVersion> ParseBytecodeVersion(std::string_view text);

// Nothing unless `code` starts as a portable artifact does.
std::optional<BytecodeVersion> VersionOfBytecode(std::string_view code);

}  // namespace assay::ir
