#include "assay/core/base/file.h"

#include <array>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <random>
#include <system_error>

#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"

namespace assay {
namespace {

struct Close {
  void operator()(std::FILE* file) const { std::fclose(file); }
};

[[noreturn]] void FailOnFile(std::string_view verb, const std::string& path, int number) {
  Fail(number == ENOENT ? ErrorCode::kNotFound : ErrorCode::kFailedPrecondition, "cannot {} {}: {}",
       verb, path, std::generic_category().message(number));
}

void AppendUtf8(uint32_t code, std::string& text) {
  const int trailing = static_cast<int>(code >= 0x80) + static_cast<int>(code >= 0x800) +
                       static_cast<int>(code >= 0x10000);
  constexpr std::array<uint32_t, 4> kLead = {0, 0xc0, 0xe0, 0xf0};
  text += static_cast<char>(kLead[trailing] | code >> (6 * trailing));
  for (int i = trailing - 1; i >= 0; --i)
    text += static_cast<char>(0x80 | (code >> (6 * i) & 0x3f));
}

}  // namespace

InputFile::InputFile(std::string path)
    : path_(std::move(path)),
      file_(std::fopen(path_.c_str(), "rbe"), [](std::FILE* file) { Close()(file); }) {
  if (!file_) FailOnFile("read", path_, errno);
}

size_t InputFile::Read(std::span<std::byte> into) {
  const size_t count = std::fread(into.data(), 1, into.size(), file_.get());
  if (std::ferror(file_.get()) != 0) FailOnFile("read", path_, errno);
  return count;
}

std::string ReadFile(const std::string& path) {
  InputFile file(path);
  std::string contents;
  // A string that grew step by step would copy a model's weights again and again.
  std::error_code has_no_size;
  if (const uintmax_t size = std::filesystem::file_size(path, has_no_size); !has_no_size)
    contents.reserve(size);
  std::array<char, 1 << 16> block;
  while (const size_t count = file.Read(std::as_writable_bytes(std::span(block))))
    contents.append(block.data(), count);
  return contents;
}

std::string DecodeText(std::string bytes) {
  const bool little = bytes.starts_with("\xff\xfe");
  if (!little && !bytes.starts_with("\xfe\xff")) {
    bytes.erase(0, bytes.size() - StripByteOrderMark(bytes).size());
    return bytes;
  }
  const auto unit = [&](size_t at) -> uint32_t {
    return static_cast<uint8_t>(bytes[little ? at + 1 : at]) << 8 |
           static_cast<uint8_t>(bytes[little ? at : at + 1]);
  };
  std::string text;
  for (size_t at = 2; at + 1 < bytes.size(); at += 2) {
    uint32_t code = unit(at);
    if (code >> 10 == 0x36 && at + 3 < bytes.size() && unit(at + 2) >> 10 == 0x37) {
      at += 2;
      code = 0x10000 + ((code & 0x3ff) << 10 | (unit(at) & 0x3ff));
    }
    AppendUtf8(code, text);
  }
  return text;
}

std::string ReadTextFile(const std::string& path) { return DecodeText(ReadFile(path)); }

void WriteFile(const std::string& path, std::string_view contents, std::string_view more) {
  // A process id would not tell threads apart, nor containers that share a folder.
  std::random_device random;
  const std::string partial = fmt::format("{}.{:08x}{:08x}.partial", path, random(), random());
  std::unique_ptr<std::FILE, Close> file(std::fopen(partial.c_str(), "wbe"));
  if (!file) FailOnFile("write", path, errno);
  const auto write = [&](std::string_view piece) {
    return piece.empty() || std::fwrite(piece.data(), piece.size(), 1, file.get()) == 1;
  };
  if (!write(contents) || !write(more) || std::fclose(file.release()) != 0 ||
      std::rename(partial.c_str(), path.c_str()) != 0) {
    const int number = errno;
    std::remove(partial.c_str());
    FailOnFile("write", path, number);
  }
}

void RequireRereadable(const std::string& path) {
  std::error_code ignored;
  // Names such as /dev/stdin mean another file in another process.
  if (std::filesystem::is_other(path, ignored) || path.starts_with("/dev/std") ||
      path.starts_with("/dev/fd/")) {
    Invalid("{} is a pipe or a device; save it to a file first", path);
  }
}

void MakeFolder(const std::string& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  if (error) FailOnFile("make the folder", path, error.value());
}

}  // namespace assay
