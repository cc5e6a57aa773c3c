#include "assay/core/testing/support.h"

#include <cstdlib>
#include <filesystem>

#include "assay/core/base/fail.h"
#include "assay/core/base/file.h"

namespace assay::testing_support {
namespace {

void Set(const std::string& name, const std::optional<std::string>& value) {
  if (value) {
    setenv(name.c_str(), value->c_str(), 1);
  } else {
    unsetenv(name.c_str());
  }
}

}  // namespace

TempFolder::TempFolder()
    : path_(std::filesystem::canonical(std::filesystem::temp_directory_path()) / "assay-XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr) Fail(ErrorCode::kInternal, "cannot make {}", path_);
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string TempFolder::Write(const std::string& name, const std::string& contents) const {
  std::string path = *this / name;
  MakeFolder(std::filesystem::path(path).parent_path());
  WriteFile(path, contents);
  return path;
}

ScopedVariable::ScopedVariable(std::string name, const std::optional<std::string>& value)
    : name_(std::move(name)) {
  if (const char* const before = std::getenv(name_.c_str())) before_ = before;
  Set(name_, value);
}

ScopedVariable::~ScopedVariable() { Set(name_, before_); }

std::string ErrorOf(const std::function<void()>& action) {
  try {
    action();
    return "no error";
  } catch (const Error& error) {
    return error.ToString();
  }
}

testing::AssertionResult Says(const std::string& text, std::initializer_list<std::string> parts) {
  for (const std::string& part : parts) {
    if (text.find(part) == std::string::npos)
      return testing::AssertionFailure() << "there is no \"" << part << "\" in:\n" << text;
  }
  return testing::AssertionSuccess();
}

}  // namespace assay::testing_support
