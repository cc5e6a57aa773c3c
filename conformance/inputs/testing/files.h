// Files of arrays, as tests write them.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "assay/core/base/array.h"

namespace assay::testing_support {

using NamedArrays = std::vector<std::pair<std::string, HostArray>>;

// A safetensors file with just this header, which is padded as the format's library pads it.
std::string SafetensorsWith(std::string header, const std::string& data);
std::string EncodeSafetensors(const NamedArrays& arrays);

// As numpy.savez or savez_compressed does, but with any members.
void WriteZip(const std::string& path,
              const std::vector<std::pair<std::string, std::string>>& members, bool compress);
void WriteNpz(const std::string& path, const NamedArrays& arrays, bool compress = false);

}  // namespace assay::testing_support
