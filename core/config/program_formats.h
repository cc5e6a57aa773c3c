#pragma once

#include <string>
#include <vector>

namespace assay {

// What a user may give for Config::program_format.
inline std::vector<std::string> ProgramFormatNames() { return {"text", "bytecode", "announced"}; }

}  // namespace assay
