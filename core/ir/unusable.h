// Files that are easily exported in place of a StableHLO program, and that no plugin should get.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "assay/core/base/array_type.h"

namespace assay::ir {

// Throws INVALID_ARGUMENT, with advice, for HLO text, for a program in MHLO, and for one that has
// an elided constant: a plugin might run that with made-up values. It does not need a program that
// Assay can read, and leaves every other fault to the reader. The arguments are those of ir::Read.
void RefuseUnusable(std::string_view code, const std::string& source, int first_line = 1);

// The messages for elided constants, which the readers give too.
std::string ExplainElided(std::string_view sign);
std::string ExplainMissingResource(std::string_view name);
std::string ExplainResourceSize(std::string_view name, const ArrayType& type, size_t bytes);

}  // namespace assay::ir
