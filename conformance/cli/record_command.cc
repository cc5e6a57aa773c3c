#include <algorithm>
#include <map>
#include <set>

#include "assay/conformance/cli/console.h"
#include "assay/conformance/cli/shared_flags.h"
#include "assay/conformance/engine/commands/record.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"

namespace assay::cli {
namespace {

std::string DescribeRecorded(const record::Entry& entry) {
  std::string text =
      entry.inputs ? Count(std::ssize(*entry.inputs), "input") : "no inputs: " + entry.note;
  if (entry.inputs && !entry.note.empty()) text += ", not of the latest run: " + entry.note;
  if (!entry.stage.empty()) text += "; the plugin had not finished " + entry.stage + " it";
  if (!entry.error.empty()) text += "; " + entry.error.substr(0, entry.error.find('\n'));
  return Printable(text);
}

bool HasFailed(const record::Entry& entry) { return !entry.stage.empty() || !entry.error.empty(); }

// A test suite may have thousands. Those that failed are always shown.
void ListRecorded(const std::vector<record::Entry>& programs) {
  constexpr int64_t kMostShown = 20;
  int64_t shown = 0;
  for (const record::Entry& entry : programs) {
    if (shown >= kMostShown && !HasFailed(entry)) continue;
    fmt::print("  {:<32} {}\n", entry.name, DescribeRecorded(entry));
    ++shown;
  }
  if (shown < std::ssize(programs))
    fmt::print("  and {} more, in recording.json\n", Grouped(std::ssize(programs) - shown));
}

double MebibytesOf(const std::vector<record::Entry>& programs) {
  int64_t bytes = 0;
  std::set<std::string> digests;
  for (const record::Entry& entry : programs) {
    bytes += entry.bytes;
    if (!entry.inputs) continue;
    for (const record::StoredArray& array : *entry.inputs)
      bytes += digests.insert(array.digest).second ? array.bytes : 0;
  }
  return static_cast<double>(bytes) / 0x1p20;
}

class Record final : public Command {
 public:
  explicit Record(CLI::App& app) : app_(app) {
    AddSelection(app, request_.selection);
    app.add_option("--out", request_.out, "Where to save the programs and their inputs")
        ->type_name("DIR")
        ->required();
    record::Policy& policy = request_.policy;
    AddCount(app, "--limit", int64_t{1} << 30,
             fmt::format("The size of the folder past which no inputs are saved [{}]",
                         policy.limit_bytes >> 20),
             [&policy](int64_t mebibytes) { policy.limit_bytes = mebibytes << 20; });
    app.get_option("--limit")->type_name("MIB");
    app.add_flag("--last-run", policy.last_run,
                 "Keep the inputs of each program's last run, or of the first that fails");
    AddSeconds(app, "--wait", "The longest wait for a run's inputs, and for its results",
               policy.wait_seconds);
    AddSeconds(app, "--timeout", "The limit for a trial start of the plugin",
               request_.settings.timeout_seconds);
    app.allow_extras();  // So that Run can say where a command goes.
    app.footer(
        "The command goes last, as in: assay record --out DIR --config cpu -- python train.py");
  }

  Exit Run(const Words& typed) override {
    const auto dashes = std::ranges::find(typed, "--");
    if (typed.end() - dashes < 2 || !app_.remaining().empty())
      Invalid("record needs a command after --, as in: assay record --out DIR -- python train.py");
    request_.command.assign(dashes + 1, typed.end());
    const engine::RecordObserver observer{
        .warned = [](const std::string& text) { fmt::print(stderr, "assay: warning: {}\n", text); },
        .recorded = [this](const engine::Recorded& recorded) { Summarise(recorded); }};
    return Show(engine::Record(request_, observer));
  }

 private:
  void Summarise(const engine::Recorded& recorded) const {
    std::vector<record::Entry> programs;
    std::map<std::string, int64_t> left_out;
    std::map<std::string, int64_t> without_inputs;
    for (const record::Entry& entry : recorded.entries) {
      if (entry.is_left_out()) {
        ++left_out[entry.note];
        continue;
      }
      programs.push_back(entry);
      if (!entry.inputs) ++without_inputs[entry.note];
    }
    fmt::print("recorded {} on {} in {} ({:.1f} MiB)\n", Count(std::ssize(programs), "program"),
               recorded.config, Printable(request_.out), MebibytesOf(programs));
    ListRecorded(programs);
    for (const auto& [why, count] : without_inputs)
      fmt::print("{} saved with no inputs: {}\n", Count(count, "program"), Printable(why));
    for (const auto& [why, count] : left_out)
      fmt::print("{} left out: {}\n", Count(count, "program"), Printable(why));
    const bool is_explained = std::ranges::any_of(programs, HasFailed);
    if (!recorded.end.succeeded && !is_explained && !request_.policy.last_run)
      fmt::print("no first run failed; if a later one did, --last-run keeps its inputs\n");
    if (!programs.empty()) fmt::print("next: {}\n", recorded.next_command);
    std::fflush(stdout);
  }

  CLI::App& app_;
  engine::RecordRequest request_;
};

}  // namespace

std::unique_ptr<Command> MakeRecord(CLI::App& app) { return std::make_unique<Record>(app); }

}  // namespace assay::cli
