// What Assay's own tests share.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <optional>
#include <string>

#include "assay/core/base/error.h"

namespace assay::testing_support {

// A new folder, which is removed with all that it holds.
class TempFolder {
 public:
  TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder();

  const std::string& path() const { return path_; }
  std::string operator/(const std::string& name) const { return path_ + "/" + name; }

  // Makes any folders on the way, and returns the file's path.
  std::string Write(const std::string& name, const std::string& contents) const;

 private:
  std::string path_;
};

// Sets an environment variable, or unsets it, while this lives.
class ScopedVariable {
 public:
  ScopedVariable(std::string name, const std::optional<std::string>& value);
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;
  ~ScopedVariable();

 private:
  std::string name_;
  std::optional<std::string> before_;
};

// The code and message of the Error that `action` throws, or "no error".
std::string ErrorOf(const std::function<void()>& action);

// Whether `text` holds every one of `parts`.
testing::AssertionResult Says(const std::string& text, std::initializer_list<std::string> parts);

}  // namespace assay::testing_support
