// Finding the tests in self-checking files.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "assay/conformance/check/self_check.h"
#include "assay/core/base/error.h"

namespace assay::check {

// One test function, or one part of a file that could not be read.
struct FileTest {
  std::string id;  // The path and, if the file has several tests, "#" and the function.
  std::string path;
  size_t section = 0;  // Files are split at lines of "// -----".
  std::string function;
  std::optional<Error> error;  // UNIMPLEMENTED if the file is valid but beyond us.
};

// The tests of each file, and of each .mlir file under each folder. A file that checks nothing
// gives a test with an error. Throws if a path is missing, or a folder has no such file.
std::vector<FileTest> FindTests(const std::vector<std::string>& paths);

// A relative `path` is taken from `folder`.
SelfCheck LoadTest(const std::filesystem::path& folder, const std::string& path, size_t section,
                   const std::string& function);

}  // namespace assay::check
