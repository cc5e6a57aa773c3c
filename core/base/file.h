// Whole files. Errors name the file and the system's reason.
#pragma once

#include <cstdio>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace assay {

// A file or a pipe, read from its start.
class InputFile {
 public:
  explicit InputFile(std::string path);

  // Gives how many bytes it read, which is fewer than asked only at the end.
  size_t Read(std::span<std::byte> into);

 private:
  std::string path_;
  std::unique_ptr<std::FILE, void (*)(std::FILE*)> file_;
};

std::string ReadFile(const std::string& path);

// A text file as UTF-8 with no byte order mark, whether it was saved as UTF-8 or as UTF-16.
std::string ReadTextFile(const std::string& path);
// The same for contents that are already in memory.
std::string DecodeText(std::string bytes);

// Writes beside `path` and renames, so that no reader sees half a file.
void WriteFile(const std::string& path, std::string_view contents, std::string_view more = {});

// For a file that will be read twice, as a pipe cannot be. One that is missing is left for the read
// to report.
void RequireRereadable(const std::string& path);

// Makes the folder and its parents, if they are missing.
void MakeFolder(const std::string& path);

}  // namespace assay
