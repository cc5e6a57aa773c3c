// Reading the folder that `assay record` wrote.
#pragma once

#include <string>
#include <vector>

namespace assay::record {

struct RecordedProgram {
  std::string name;  // Its folder's: "003_jit_train_step".
  std::string path;
  std::vector<std::string> inputs;  // The .npy files, in order. Empty if none were saved.
};

bool IsRecording(const std::string& folder);

// In the order of compiling, and even if `assay record` was killed. A program whose file has been
// removed is left out. Throws if the folder is no recording, or is one of a newer format.
std::vector<RecordedProgram> ReadRecording(const std::string& folder);

}  // namespace assay::record
