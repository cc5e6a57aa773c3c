// Making sense of what a plugin writes to stdout and stderr.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace assay::report {

// kPlain is a line that states no level.
enum class LogLevel { kDebug, kInfo, kPlain, kWarning, kError };

std::string_view Name(LogLevel level);

struct LogLine {
  LogLevel level = LogLevel::kPlain;
  std::string text;  // As it first was.
  int64_t count = 1;
};

// The distinct lines, in order. Lines that differ only in numbers, such as times, are repeats.
std::vector<LogLine> DigestLog(std::string_view output);

// Those of this level or above.
std::vector<LogLine> AtLeast(LogLevel level, std::vector<LogLine> lines);

// A line for each of the first few: "warning, 3 times: W1225 slow".
std::string Describe(const std::vector<LogLine>& lines);

}  // namespace assay::report
