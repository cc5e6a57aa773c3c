#include "assay/conformance/engine/repeat.h"

#include "assay/core/base/fail.h"

namespace assay::engine {
namespace {

// A time-out, or a kill for memory, would not recur without these.
void AddTimeLimit(const runner::Settings& settings, double usual_seconds, Words& words) {
  if (settings.timeout_seconds == usual_seconds) return;
  words.insert(words.end(), {"--timeout", fmt::format("{}", settings.timeout_seconds)});
}

void AddMemoryLimit(const runner::Settings& settings, Words& words) {
  if (settings.memory_bytes == 0) return;
  const double gibibytes = static_cast<double>(settings.memory_bytes) / 0x1p30;
  words.insert(words.end(), {"--memory-limit", fmt::format("{:g}", gibibytes)});
}

void AddTopology(const runner::Settings& settings, Words& words) {
  if (!settings.topology) return;
  words.emplace_back("--compile-only");
  if (!settings.topology->empty()) words.insert(words.end(), {"--topology", *settings.topology});
}

// A fault at exit, a broken device or a flake may need any of the cases before it.
std::optional<Words> WordsForCases(const Batch& batch, const runner::Ending& ending) {
  const std::string& id = ending.result.id;
  if (report::IsOutsideAnyCase(id)) return std::nullopt;
  if (ending.result.status != report::Status::kFlaky) return batch.repeat({id});
  if (ending.after.empty()) return std::nullopt;
  return batch.repeat({id, ending.after});
}

}  // namespace

std::string RepeatCommand(const Batch& batch, const RunOptions& options, const Target& target,
                          const runner::Ending& ending) {
  if (ending.result.id == report::kStartCase && !options.settings.topology) {
    Words words = {"devices"};
    AddTimeLimit(options.settings, runner::Settings().timeout_seconds, words);
    return AssayCommand(words, target.flags);
  }
  std::optional<Words> words = WordsForCases(batch, ending);
  if (!words) return AssayCommand(options.whole_run);
  AddTimeLimit(options.settings, batch.usual_timeout_seconds, *words);
  AddMemoryLimit(options.settings, *words);
  AddTopology(options.settings, *words);
  return AssayCommand(*words, target.flags);
}

std::string ReproFlags(const Batch& batch, const runner::Settings& settings, const Target& target) {
  Words words = target.flags;
  AddTimeLimit(settings, batch.usual_timeout_seconds, words);
  AddMemoryLimit(settings, words);
  AddTopology(settings, words);
  return ShellCommand(words);
}

}  // namespace assay::engine
