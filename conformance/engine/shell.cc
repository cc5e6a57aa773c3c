#include "assay/conformance/engine/shell.h"

#include <algorithm>
#include <cctype>

#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"

namespace assay::engine {
namespace {

bool IsPlain(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 ||
         std::string_view("_-+=/.,:@%").find(c) != std::string_view::npos;
}

// A report cannot hold a Latin-1 name or a control character, so the shell makes the bytes.
std::string ThroughPrintf(const std::string& word) {
  // The shell would drop newlines from the end of what printf gives.
  if (word.ends_with('\n')) return ThroughPrintf(word.substr(0, word.size() - 1)) + "'\n'";
  std::string format;
  for (const char c : word) {
    const bool is_special = c == '%' || (c == '-' && format.empty());
    if (IsPlain(c) && !is_special) {
      format += c;
    } else {
      format += fmt::format("\\{:03o}", static_cast<unsigned char>(c));
    }
  }
  return fmt::format(R"sh("$(printf '{}')")sh", format);
}

std::string Quoted(const std::string& word) {
  if (!word.empty() && std::ranges::all_of(word, IsPlain)) return word;
  if (Printable(word) != word) return ThroughPrintf(word);
  std::string text;
  for (const char c : word) text += c == '\'' ? "'\\''" : std::string(1, c);
  return fmt::format("'{}'", text);
}

}  // namespace

std::string ShellCommand(const Words& words) {
  Words quoted(words.size());
  std::ranges::transform(words, quoted.begin(), Quoted);
  return Join(quoted, " ");
}

std::string AssayCommand(Words words, const Words& flags) {
  words.insert(words.begin(), "assay");
  words.insert(words.end(), flags.begin(), flags.end());
  return ShellCommand(words);
}

std::string AfterWords(const std::string& command, int count) {
  char quote = 0;
  for (size_t at = 0; at < command.size(); ++at) {
    const char c = command[at];
    if (quote != 0) {
      if (c == quote) quote = 0;
    } else if (c == '\'' || c == '"') {
      quote = c;
    } else if (c == '\\') {
      ++at;
    } else if (c == ' ' && --count == 0) {
      return command.substr(at + 1);
    }
  }
  return "";
}

}  // namespace assay::engine
