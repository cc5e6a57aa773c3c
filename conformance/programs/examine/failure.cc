#include "assay/conformance/programs/examine/failure.h"

#include <algorithm>
#include <array>

#include "assay/conformance/programs/forms.h"
#include "assay/conformance/report/case_id.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"

namespace assay::programs {

std::string GistOfError(std::string_view message) {
  constexpr size_t kMostWords = 10;
  std::vector<std::string> words;
  message = Trim(message);
  for (const std::string& word : SplitList(message.substr(0, message.find('\n')))) {
    // A place in the source is kept, without its line.
    const std::string name = word.substr(0, word.find(':'));
    const bool is_file = name.ends_with(".cc") || name.ends_with(".h") || name.ends_with(".cpp");
    if (is_file) {
      words.push_back(name.substr(name.rfind('/') + 1));
    } else if (word.find_first_of("0123456789[]{}%<>") == std::string::npos &&
               words.size() < kMostWords) {
      words.push_back(word);
    }
  }
  return Join(words, " ");
}

std::string GistOfCrash(std::string_view output) {
  constexpr std::array kMarks = {
      "check failed", "assert", "fatal", "what():", "error", "unreachable", "panic"};
  const std::vector<std::string> lines = Split(output, '\n');
  for (const std::string& line : lines) {
    // As glog marks a fatal line.
    if (line.size() > 1 && line[0] == 'F' && IsDigit(line[1])) return GistOfError(line);
  }
  for (const std::string& line : lines) {
    const std::string lower = Lowercase(line);
    if (std::ranges::any_of(
            kMarks, [&](const char* mark) { return lower.find(mark) != std::string::npos; }))
      return GistOfError(line);
  }
  return "";
}

std::string Signature(const Problem& shrunk, const Failure& failure) {
  constexpr std::array kKinds = {"wrong", "error", "unsupported", "crash", "timeout"};
  constexpr size_t kLongest = 120;  // It names files.
  constexpr size_t kDigits = 6;
  std::string name = Outline(shrunk, /*with_forms=*/failure.gist.empty());
  if (name.size() > kLongest)
    name = name.substr(0, kLongest) + "-" + ShortDigest(name).substr(0, kDigits);
  if (!failure.gist.empty()) name += "-" + ShortDigest(failure.gist).substr(0, kDigits);
  return fmt::format("{}{}/{}", report::kSignaturePrefix, kKinds[static_cast<size_t>(failure.kind)],
                     name);
}

}  // namespace assay::programs
