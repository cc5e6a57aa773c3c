#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <system_error>
#include <utility>

#include "assay/core/base/fail.h"

namespace assay::bridge {

// Gives what a system call returned, and throws if that is negative.
template <typename Result>
Result Checked(Result result, std::string_view call) {
  if (result < 0) {
    Fail(ErrorCode::kResourceExhausted, "the bridge's {} failed: {}", call,
         std::generic_category().message(errno));
  }
  return result;
}

class Descriptor {
 public:
  Descriptor() = default;
  // Takes it over, under a number that is clear of those which a child's descriptors get.
  explicit Descriptor(int number) : number_(fcntl(number, F_DUPFD_CLOEXEC, kFirstNumber)) {
    close(number);
    Checked(number_, "fcntl");
  }
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  int number() const { return number_; }

 private:
  static constexpr int kFirstNumber = 10;

  int number_ = -1;
};

}  // namespace assay::bridge
