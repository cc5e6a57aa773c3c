#pragma once

#include <string>
#include <utility>

#pragma GCC visibility push(default)
namespace assay {

// A StableHLO module, as text or as MLIR bytecode. It may be converted for a plugin that takes
// only the other form; docs/programs.md says when.
class Program {
 public:
  explicit Program(std::string code) : code_(std::move(code)) {}

  // Text that was saved as UTF-16 or with a byte order mark is turned into plain UTF-8.
  static Program FromFile(const std::string& path);

  const std::string& code() const { return code_; }

  // The file it came from, if any. Compile errors name it.
  const std::string& path() const { return path_; }

 private:
  std::string code_;
  std::string path_;
};

}  // namespace assay
#pragma GCC visibility pop
