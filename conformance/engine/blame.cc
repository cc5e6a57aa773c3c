#include "assay/conformance/engine/blame.h"

#include <algorithm>

#include "assay/core/base/text.h"

namespace assay::engine {
namespace {

using report::CaseResult;
using report::Reach;

bool Mentions(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

std::string_view FirstLine(std::string_view text) { return text.substr(0, text.find('\n')); }

bool DoesTheSame(const CaseResult& result, const std::string& smoke) {
  if (smoke.ends_with("_compile")) return result.reach >= Reach::kCompiled;
  if (smoke.ends_with("_run")) return result.reach == Reach::kExecuted;
  if (report::IsBasicSmoke(smoke)) return true;
  const std::vector<std::string> parts = Split(result.id, '/');
  return parts[0] == "numerics" &&
         std::ranges::count(parts, smoke.substr(report::kTypeSmoke.size())) > 0;
}

// Whether one line of a case's message is the smoke case's complaint again.
bool IsEcho(std::string_view line, const CaseResult& result, const CaseResult& smoke) {
  constexpr std::string_view kOfAValue = ", expected ";
  const std::string_view complaint = FirstLine(smoke.message);
  const size_t colon = complaint.find(": ");
  const std::string_view code = complaint.substr(0, colon);
  const bool is_error = colon != std::string_view::npos && !Mentions(code, kOfAValue);
  if (!is_error) {
    const bool is_alike =
        Mentions(complaint, kOfAValue) ? Mentions(line, kOfAValue) : Mentions(smoke.message, line);
    return is_alike && DoesTheSame(result, smoke.id);
  }
  // A call that the plugin lacks is never reached, but its error reads the same everywhere.
  if (report::IsBasicSmoke(smoke.id) && Mentions(line, complaint.substr(colon + 2))) return true;
  return DoesTheSame(result, smoke.id) && (Mentions(line, code) || Mentions(smoke.message, line));
}

bool Explains(const CaseResult& smoke, const CaseResult& result) {
  std::vector<std::string> lines =
      Split(result.message.empty() ? result.advisory : result.message, '\n');
  // The rest of such a case's message is about its first line.
  if (result.id.starts_with("numerics/")) lines.resize(1);
  return std::ranges::all_of(lines,
                             [&](const std::string& line) { return IsEcho(line, result, smoke); });
}

}  // namespace

void Blame::Note(const CaseResult& result) {
  if (result.status == report::Status::kFail && report::IsSmoke(result.id) &&
      result.blocked_by.empty())
    failed_smoke_.push_back(result);
}

std::string Blame::BlockerOf(const CaseResult& result) const {
  const bool has_died =
      result.status == report::Status::kCrash || result.status == report::Status::kTimeout;
  const bool only_reads_the_table = result.id.starts_with("abi/table/");
  if (has_died || only_reads_the_table || report::IsOutsideAnyCase(result.id)) return "";
  const auto found = std::ranges::find_if(
      failed_smoke_, [&](const CaseResult& smoke) { return Explains(smoke, result); });
  return found == failed_smoke_.end() ? "" : found->id;
}

}  // namespace assay::engine
