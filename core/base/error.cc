#include "assay/core/base/error.h"

#include <array>
#include <new>

#include "assay/core/base/fail.h"

namespace assay {

std::string_view Name(ErrorCode code) {
  static constexpr std::array<std::string_view, 16> kNames = {"CANCELLED",
                                                              "UNKNOWN",
                                                              "INVALID_ARGUMENT",
                                                              "DEADLINE_EXCEEDED",
                                                              "NOT_FOUND",
                                                              "ALREADY_EXISTS",
                                                              "PERMISSION_DENIED",
                                                              "RESOURCE_EXHAUSTED",
                                                              "FAILED_PRECONDITION",
                                                              "ABORTED",
                                                              "OUT_OF_RANGE",
                                                              "UNIMPLEMENTED",
                                                              "INTERNAL",
                                                              "UNAVAILABLE",
                                                              "DATA_LOSS",
                                                              "UNAUTHENTICATED"};
  const size_t index = static_cast<size_t>(code) - 1;
  return index < kNames.size() ? kNames[index] : "UNKNOWN";
}

std::string Error::ToString() const { return fmt::format("{}: {}", Name(code_), what()); }

void ThrowFormatted(ErrorCode code, fmt::string_view format, fmt::format_args args) {
  throw Error(code, fmt::vformat(format, args));
}

Error CurrentError() {
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return {ErrorCode::kResourceExhausted, "out of host memory"};
  } catch (const std::exception& error) {
    return {ErrorCode::kInternal, error.what()};
  } catch (...) {
    return {ErrorCode::kUnknown, "an exception of unknown type"};
  }
}

}  // namespace assay
