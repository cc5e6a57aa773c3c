#pragma once

#include <cstddef>
#include <filesystem>

namespace assay {

// The bytes that the host has to spare now, within the limits of the process's control groups.
// `root` holds /proc and /sys.
size_t SpareHostMemory(const std::filesystem::path& root = "/");

}  // namespace assay
