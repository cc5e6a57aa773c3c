// junit.xml: one testsuite for each config.
#include "assay/conformance/report/markup.h"
#include "assay/conformance/report/report.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"

namespace assay::report {
namespace {

class SuiteWriter {
 public:
  explicit SuiteWriter(const ConfigReport& config) : config_(config) {}

  // `tag` is "failure", "error" or "skipped", or empty for a pass.
  void Add(const CaseResult& result, std::string_view tag, std::string_view type) {
    ++tests_;
    failures_ += tag == "failure" ? 1 : 0;
    errors_ += tag == "error" ? 1 : 0;
    skipped_ += tag == "skipped" ? 1 : 0;
    seconds_ += result.seconds;
    body_ += fmt::format(R"(    <testcase classname="{}" name="{}" time="{:.3f}">)",
                         Escape(config_.name), Escape(result.id), result.seconds);
    const std::string headline = Escape(result.message.substr(0, result.message.find('\n')));
    if (tag == "skipped") {
      body_ += fmt::format(R"(<skipped message="{}: {}"/>)", type, headline);
    } else if (!tag.empty()) {
      body_ += fmt::format(
          R"(<{0} type="{1}" message="{2}">{3}</{0}>)", tag, type, headline,
          Escape(result.message + (result.repeat.empty() ? "" : "\nrepeat: " + result.repeat)));
    }
    if (!result.advisory.empty())
      body_ += "<system-out>advisory: " + Escape(result.advisory) + "</system-out>";
    if (!result.output.empty()) body_ += "<system-err>" + Escape(result.output) + "</system-err>";
    body_ += "</testcase>\n";
  }

  std::string Finish(Verdict verdict) const {
    return fmt::format(
        R"(  <testsuite name="{}" tests="{}" failures="{}" errors="{}" skipped="{}" time="{:.3f}">
    <properties><property name="verdict" value="{}"/><property name="emulated" value="{}"/>{}</properties>
{}  </testsuite>
)",
        Escape(config_.name), tests_, failures_, errors_, skipped_, seconds_, Name(verdict),
        config_.emulated,
        config_.compiler_only ? R"(<property name="compiler_only" value="true"/>)" : "", body_);
  }

 private:
  const ConfigReport& config_;
  std::string body_;
  int tests_ = 0;
  int failures_ = 0;
  int errors_ = 0;
  int skipped_ = 0;
  double seconds_ = 0;
};

std::string_view TagFor(const Report& report, Status status) {
  if (status == Status::kPass) return "";
  if (status == Status::kCrash || status == Status::kTimeout) return "error";
  return report.Fails(status) ? "failure" : "skipped";
}

}  // namespace

std::string ToJUnit(const Report& report) {
  std::string xml =
      fmt::format("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"assay {}{}\">\n",
                  report.command, report.compile_only ? " --compile-only" : "");
  for (const ConfigReport& config : report.configs) {
    SuiteWriter suite(config);
    for (const CaseResult& result : config.cases)
      suite.Add(result, TagFor(report, result.status), Name(result.status));
    // A CI page shows only test cases, so a config that did not run to its end needs one to say so.
    const Verdict verdict = report.VerdictOf(config);
    if (verdict == Verdict::kIncomplete) {
      suite.Add({.id = "run", .message = "the run was interrupted"}, "error", Name(verdict));
    } else if (const std::optional<Startup>& startup = config.startup;
               startup && verdict == Verdict::kUnavailable) {
      suite.Add({.id = "start", .message = startup->cause},
                startup->state == Startup::State::kBroken ? "error" : "skipped",
                Name(startup->state));
    }
    xml += suite.Finish(verdict);
  }
  return xml + "</testsuites>\n";
}

}  // namespace assay::report
