#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

#pragma GCC visibility push(default)
namespace assay {

// PJRT's error codes, with PJRT's numbers.
enum class ErrorCode {
  kCancelled = 1,
  kUnknown,
  kInvalidArgument,
  kDeadlineExceeded,
  kNotFound,
  kAlreadyExists,
  kPermissionDenied,
  kResourceExhausted,
  kFailedPrecondition,
  kAborted,
  kOutOfRange,
  kUnimplemented,
  kInternal,
  kUnavailable,
  kDataLoss,
  kUnauthenticated,
};

// "INVALID_ARGUMENT" and so on. A number that PJRT does not define is "UNKNOWN".
std::string_view Name(ErrorCode code);

// The one exception type that Assay throws.
class Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}

  ErrorCode code() const { return code_; }

  // The code's name, then the message.
  std::string ToString() const;

 private:
  ErrorCode code_;
};

}  // namespace assay
#pragma GCC visibility pop
