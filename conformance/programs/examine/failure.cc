#include "assay/conformance/programs/examine/failure.h"

#include <algorithm>
#include <array>

#include "assay/conformance/programs/forms.h"
#include "assay/conformance/programs/shrink/edits.h"
#include "assay/conformance/report/case_id.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"

namespace assay::programs {
namespace {

constexpr size_t kDigestDigits = 6;

bool IsSourceFile(std::string_view name) {
  return name.ends_with(".cc") || name.ends_with(".h") || name.ends_with(".cpp");
}

// A backend that lacks such a feature fails in many ops and many ways, all for that one cause.
std::string FeatureOf(const Candidate& shrunk, Failure::Kind kind) {
  using enum reference::Caveat;
  const reference::Caveats& caveats = shrunk.expected.caveats;
  if (caveats.contains(kComplexTie)) return "complex_tie";
  if (caveats.contains(kOrderedReduction)) return "";
  if (caveats.contains(kShapeOperand) && kind != Failure::Kind::kWrong) return "shape_operand";
  if (caveats.contains(kPartWindow)) return "part_window";
  if (kind == Failure::Kind::kUnsupported && shrunk.problem.HasIntegerConvolution())
    return "integer_convolution";
  const auto is_promoted = [](const std::string& trait) { return trait.ends_with(".promoted"); };
  return std::ranges::any_of(TraitsOf(shrunk.problem, /*with_details=*/false), is_promoted)
             ? "promoted_region"
             : "";
}

std::string NameOfCause(const Candidate& shrunk, const std::string& gist) {
  constexpr size_t kLongest = 120;  // It names files.
  if (shrunk.expected.caveats.contains(reference::Caveat::kOrderedReduction))
    return "order_in_" + Outline(shrunk.problem, /*with_forms=*/false);
  if (gist.empty()) {
    const std::string name = Outline(shrunk.problem, /*with_forms=*/true);
    return name.size() <= kLongest
               ? name
               : name.substr(0, kLongest) + "-" + ShortDigest(name).substr(0, kDigestDigits);
  }
  // The message is not enough, since one check can catch the faults of many rewrites.
  return RoughOutline(shrunk.problem).substr(0, kLongest) + "-" +
         ShortDigest(gist).substr(0, kDigestDigits);
}

}  // namespace

Failure Failure::OfMiss(const Miss& miss, Arrays results) {
  return {.message = miss.Text(), .miss = miss, .results = std::move(results)};
}

Failure Failure::OfWrongTypes() {
  const std::string message = "the results are not of the types that the program declares";
  return {Kind::kError, message, message};
}

bool Failure::IsLike(const Failure& original) const {
  if (kind != original.kind || gist != original.gist) return false;
  // With the whole numbers of these programs, the other kinds turn into each other by chance.
  const auto is_harmless = [](const Miss& each) {
    return each.gravity().kind == MissKind::kZeroSign;
  };
  return kind != Kind::kWrong || !is_harmless(miss) || is_harmless(original.miss);
}

std::string GistOfError(std::string_view message) {
  constexpr size_t kLeastWords = 6;
  constexpr size_t kMostWords = 14;
  std::vector<std::string> words;
  message = Trim(message);
  for (const std::string& word : SplitList(message.substr(0, message.find('\n')))) {
    const std::string name = word.substr(0, word.find(':'));
    const bool is_label = word.starts_with('[') || word.ends_with("]:");
    if (IsSourceFile(name)) {
      words.push_back(name.substr(name.rfind('/') + 1));
    } else if (word.find_first_of(is_label ? "0123456789" : "0123456789[]{}%<>'\"") ==
               std::string::npos) {
      words.push_back(word);
    } else if (words.size() >= kLeastWords) {
      break;
    }
    if (words.size() == kMostWords) break;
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

// It must also tell apart what a profile judges differently.
std::string Signature(const Candidate& shrunk, const Failure& failure) {
  constexpr std::array kKinds = {"wrong", "error", "unsupported", "crash", "timeout"};
  const std::string feature = FeatureOf(shrunk, failure.kind);
  const bool has_died =
      failure.kind == Failure::Kind::kCrash || failure.kind == Failure::Kind::kTimeout;
  std::string name = feature.empty() || (has_died && !shrunk.expected.caveats.empty())
                         ? fmt::format("{}/{}", kKinds[static_cast<size_t>(failure.kind)],
                                       NameOfCause(shrunk, failure.gist))
                         : "feature/" + feature;
  if (shrunk.expected.caveats.contains(reference::Caveat::kComposedOp)) name += "@chlo";
  for (const ElementType type : TypesIn(shrunk.problem)) {
    const bool may_be_optional = !policy::FeaturesOf(type).empty() && feature != "shape_operand" &&
                                 feature != "integer_convolution";
    if (failure.kind == Failure::Kind::kUnsupported && may_be_optional)
      name += fmt::format("@{}", Name(type));
  }
  return std::string(report::kSignaturePrefix) + name;
}

}  // namespace assay::programs
