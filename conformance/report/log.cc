#include "assay/conformance/report/log.h"

#include <algorithm>
#include <array>
#include <map>

#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"

namespace assay::report {
namespace {

using enum LogLevel;

bool IsLetter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

// Drops the colour codes, whose escape Printable has already spelt out.
std::string WithoutColours(std::string line) {
  for (size_t at = 0; (at = line.find("\\x1b[", at)) != std::string::npos;)
    line.erase(at, std::min(line.find('m', at), line.size()) + 1 - at);
  return line;
}

// A level is a word among the first few, as in "[warn] slow" and "acme: error: bad". Or it is a
// capital that starts the line, or follows its time, as in glog's "W1225 10:00" and TensorFlow's
// "10:00: W".
LogLevel LevelOf(const std::string& line) {
  static const std::map<std::string, LogLevel> kWords = {
      {"trace", kDebug}, {"debug", kDebug}, {"verbose", kDebug},  {"info", kInfo},
      {"note", kInfo},   {"notice", kInfo}, {"warn", kWarning},   {"warning", kWarning},
      {"err", kError},   {"error", kError}, {"critical", kError}, {"fatal", kError}};
  static const std::map<char, LogLevel> kCapitals = {
      {'D', kDebug}, {'I', kInfo}, {'W', kWarning}, {'E', kError}, {'F', kError}};
  // Abseil says this before its first line of any level.
  if (line.starts_with("WARNING: All log messages before absl::InitializeLog")) return kInfo;
  auto at = line.begin();
  for (int words = 0; words < 4 && (at = std::find_if(at, line.end(), IsLetter)) != line.end();
       ++words) {
    const auto end = std::find_if_not(at, line.end(), IsLetter);
    const std::string word(at, end);
    const char next = end == line.end() ? ' ' : *end;
    if (words == 0 && word.size() == 1 && kCapitals.contains(word[0]) &&
        (at != line.begin() || IsDigit(next)))
      return kCapitals.at(word[0]);
    // In a sentence, as in "no error was found", such a word is no level.
    const bool stands_out =
        words == 0 || next == ':' || next == ']' || next == '|' || word[word.size() - 1] <= 'Z';
    if (const auto found = kWords.find(Lowercase(word)); found != kWords.end() && stands_out)
      return found->second;
    at = end;
  }
  return kPlain;
}

// The line with each number, decimal or hexadecimal, as one mark.
std::string Shape(std::string_view line) {
  std::string shape;
  for (size_t at = 0; at < line.size();) {
    if (!IsDigit(line[at])) {
      if (line[at] != ' ') shape += line[at];  // Numbers are often padded.
      ++at;
      continue;
    }
    shape += '#';
    at = line.substr(at).starts_with("0x")
             ? line.find_first_not_of("0123456789abcdefABCDEF", at + 2)
             : line.find_first_not_of("0123456789", at);
  }
  return shape;
}

}  // namespace

std::string_view Name(LogLevel level) {
  constexpr std::array<std::string_view, 5> kNames = {"debug", "info", "plain", "warning", "error"};
  return kNames.at(static_cast<size_t>(level));
}

std::vector<LogLine> DigestLog(std::string_view output) {
  std::vector<LogLine> lines;
  std::map<std::string, size_t> places;
  for (const std::string& raw : Split(output, '\n')) {
    const std::string line = WithoutColours(Printable(raw));
    if (line.empty()) continue;
    const auto [place, is_new] = places.try_emplace(Shape(line), lines.size());
    if (is_new) {
      lines.push_back({LevelOf(line), line});
    } else {
      ++lines[place->second].count;
    }
  }
  return lines;
}

std::vector<LogLine> AtLeast(LogLevel level, std::vector<LogLine> lines) {
  std::erase_if(lines, [&](const LogLine& line) { return line.level < level; });
  return lines;
}

std::string Describe(const std::vector<LogLine>& lines) {
  constexpr size_t kMostLines = 8;
  constexpr size_t kMostBytes = 300;
  std::vector<std::string> rows;
  for (const LogLine& line : std::span(lines).first(std::min(lines.size(), kMostLines))) {
    rows.push_back(fmt::format(
        "{}, {}: {}{}", Name(line.level), line.count == 1 ? "once" : Count(line.count, "time"),
        line.text.substr(0, kMostBytes), line.text.size() > kMostBytes ? "..." : ""));
  }
  if (lines.size() > kMostLines)
    rows.push_back("and " + Count(std::ssize(lines) - std::ssize(rows), "other line"));
  return Join(rows, "\n");
}

}  // namespace assay::report
