// Throwing an Error with a formatted message. Apart from error.h so that users need no fmt.
#pragma once

#include <fmt/core.h>

#include "assay/core/base/error.h"
#include "assay/core/base/for_harness.h"

namespace assay {

[[noreturn]] ASSAY_FOR_HARNESS void ThrowFormatted(ErrorCode code, fmt::string_view format,
                                                   fmt::format_args args);

template <typename... Args>
[[noreturn]] void Fail(ErrorCode code, fmt::format_string<const Args&...> format,
                       const Args&... args) {
  ThrowFormatted(code, format, fmt::make_format_args(args...));
}

template <typename... Args>
[[noreturn]] void Invalid(fmt::format_string<const Args&...> format, const Args&... args) {
  ThrowFormatted(ErrorCode::kInvalidArgument, format, fmt::make_format_args(args...));
}

template <typename... Args>
[[noreturn]] void Unimplemented(fmt::format_string<const Args&...> format, const Args&... args) {
  ThrowFormatted(ErrorCode::kUnimplemented, format, fmt::make_format_args(args...));
}

// The exception being handled, as an Error. Call it only inside a catch block.
ASSAY_FOR_HARNESS Error CurrentError();

}  // namespace assay
