#pragma once

#include <string>

namespace assay::runner {

// A shared library that a worker has loaded.
struct Library {
  std::string path;
  bool replaced = false;  // The file at that path is no longer the one that was loaded.
};

}  // namespace assay::runner
