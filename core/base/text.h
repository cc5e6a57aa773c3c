#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "assay/core/base/for_harness.h"

namespace assay {

inline bool IsDigit(char c) { return c >= '0' && c <= '9'; }

std::string_view Trim(std::string_view text);
std::string_view StripByteOrderMark(std::string_view text);
std::string Lowercase(std::string_view text);

// Every piece between separators, trimmed, empty ones included.
std::vector<std::string> Split(std::string_view text, char separator);

// A list as people type one: commas or spaces between names. Empty pieces are dropped.
std::vector<std::string> SplitList(std::string_view text);

ASSAY_FOR_HARNESS std::string Join(std::span<const std::string> pieces, std::string_view separator);

// The whole text as a number, or nothing.
ASSAY_FOR_HARNESS std::optional<int64_t> ParseInteger(std::string_view text);
std::optional<double> ParseDouble(std::string_view text);

// `*` matches any run of characters, slashes too, and `?` matches any one.
bool MatchesGlob(std::string_view pattern, std::string_view text);

// "unknown backend 'cdua'; did you mean 'cuda'? (known: cpu, cuda)"
ASSAY_FOR_HARNESS std::string UnknownName(std::string_view what, std::string_view name,
                                          std::span<const std::string> known);

// Replaces each byte that is not part of well-formed UTF-8, and each control character other than
// tab and newline, with "\xNN". The result is safe in JSON, in XML and on a terminal.
ASSAY_FOR_HARNESS std::string Printable(std::string_view text);

// "1,204"
std::string Grouped(int64_t number);

// "1 case", "1,204 cases"
ASSAY_FOR_HARNESS std::string Count(int64_t count, std::string_view noun);

// FNV-1a: the same in every process and release.
uint64_t StableHash(std::string_view text);

// That hash, as 16 hexadecimal digits.
std::string ShortDigest(std::string_view text);

// Each line of `text`, after `indent` and with a newline at its end.
std::string Indent(const std::string& text, const std::string& indent);

template <typename Map>
std::vector<std::string> Keys(const Map& map) {
  std::vector<std::string> keys;
  keys.reserve(map.size());
  for (const auto& entry : map) keys.emplace_back(entry.first);
  return keys;
}

}  // namespace assay
