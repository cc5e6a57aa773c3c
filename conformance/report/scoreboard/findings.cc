#include "assay/conformance/report/scoreboard/findings.h"

#include <algorithm>
#include <array>
#include <utility>

#include "assay/core/base/error.h"
#include "assay/core/base/text.h"

namespace assay::report::scoreboard {
namespace {

// The statuses `waived` and `flaky` hide how a case failed, and `fail` has several ways.
Outcome OutcomeOfMessage(std::string_view message) {
  if (message.starts_with("it passed when run again alone"))
    message.remove_prefix(message.find('\n') + 1);
  message = Trim(message);
  const std::string line(message.substr(0, message.find('\n')));
  const auto says = [&](const std::string& words) {
    return line.starts_with(words) || line.find(", " + words) != std::string::npos ||
           line.find(": " + words) != std::string::npos;
  };
  if (says(std::string(kRequiredPrefix)) || says("UNIMPLEMENTED:")) return Outcome::kUnsupported;
  for (int code = 1; code <= static_cast<int>(ErrorCode::kUnauthenticated); ++code) {
    if (says(std::string(assay::Name(static_cast<ErrorCode>(code))) + ":"))
      return Outcome::kRefused;
  }
  const bool has_died = says("the process was ") || says("the process exited ") ||
                        says("the process took more than ");
  return has_died ? Outcome::kCrash : Outcome::kWrong;
}

Outcome OutcomeOfFinding(Status status, std::string_view signature, std::string_view message) {
  constexpr auto kKinds = std::to_array<std::pair<std::string_view, Outcome>>({
      {"fuzz/wrong/", Outcome::kWrong},
      {"fuzz/crash/", Outcome::kCrash},
      {"fuzz/timeout/", Outcome::kCrash},
      {"fuzz/error/", Outcome::kRefused},
      {"fuzz/unsupported/", Outcome::kUnsupported},
  });
  // The bridge can give a result of the wrong shape or type only as an error.
  if (message.find("INTERNAL: the adapter returned the wrong ") != std::string_view::npos)
    return Outcome::kWrong;
  for (const auto& [prefix, outcome] : kKinds) {
    if (signature.starts_with(prefix)) return outcome;
  }
  if (status == Status::kCrash || status == Status::kTimeout) return Outcome::kCrash;
  return status == Status::kUnsupported ? Outcome::kUnsupported : OutcomeOfMessage(message);
}

// The case's message has a part for each signature, which starts a line with it. What was not
// shrunk comes first.
std::string MessageOfSignature(const CaseResult& result, const std::string& signature) {
  const std::string text = "\n" + result.message;
  const std::string heading = signature.empty() ? "\n" : "\n" + signature + ": ";
  const size_t found = text.find(heading);
  if (found == std::string::npos) return result.message;
  const size_t start = found + heading.size();
  return text.substr(start, text.find("\n" + std::string(kSignaturePrefix), start) - start);
}

// A cause's file is named after its signature.
std::string ReproOfSignature(const CaseResult& result, const std::string& signature) {
  if (signature.empty()) return "";
  std::string name = signature.substr(signature.find('/') + 1) + ".mlir";
  std::ranges::replace(name, '/', '_');
  for (const std::string& file : result.files) {
    if (file.starts_with("repro/") && file.ends_with("/" + name)) return file;
  }
  return "";
}

}  // namespace

std::string_view Name(Outcome outcome) {
  constexpr std::array<std::string_view, kOutcomeCount> kNames = {"skipped", "pass",  "unsupported",
                                                                  "refused", "crash", "wrong"};
  return kNames.at(static_cast<size_t>(outcome));
}

std::vector<Finding> FindingsOf(const CaseResult& result) {
  const Status status = result.status;
  if (status == Status::kPass || status == Status::kUnexpectedPass || status == Status::kSkipped)
    return {};
  if (result.signatures.empty()) {
    const bool is_signature = result.id.starts_with(kSignaturePrefix) && result.id != kSearchCase;
    const std::string signature = is_signature ? result.id : "";
    return {{OutcomeOfFinding(status, signature, result.message), signature, result.message,
             result.repro, result.waiver}};
  }
  std::vector<Finding> findings;
  for (const std::string& signature : result.signatures) {
    const std::string message = MessageOfSignature(result, signature);
    // The case's status is that of just one of its findings, and so is its waiver.
    findings.push_back({OutcomeOfFinding(Status::kFail, signature, message), signature, message,
                        ReproOfSignature(result, signature),
                        findings.empty() ? result.waiver : ""});
  }
  return findings;
}

Outcome OutcomeOf(const CaseResult& result) {
  Outcome gravest = result.status == Status::kSkipped ? Outcome::kSkipped : Outcome::kPass;
  for (const Finding& finding : FindingsOf(result)) gravest = std::max(gravest, finding.outcome);
  return gravest;
}

void RestateFileCase(CaseResult& result) {
  if (IsOutsideAnyCase(result.id) || OutcomeOf(result) <= Outcome::kPass) return;
  // A file that Assay cannot read never reaches the backend, and so takes no time.
  if (result.seconds == 0) result.status = Status::kSkipped;
  // Only the status said that it was unsupported. Every wrong result says what was expected.
  if (result.status == Status::kWaived && OutcomeOf(result) == Outcome::kWrong &&
      result.message.find(", expected ") == std::string::npos)
    result.message.insert(0, kRequiredPrefix);
}

}  // namespace assay::report::scoreboard
