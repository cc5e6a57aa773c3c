#include <algorithm>
#include <array>
#include <map>
#include <span>
#include <string_view>

#include "assay/conformance/cli/command.h"
#include "assay/conformance/cli/console.h"
#include "assay/conformance/engine/recipes.h"
#include "assay/conformance/runner/supervisor.h"
#include "assay/conformance/runner/worker.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"
#include "assay/core/base/warning.h"

namespace assay::cli {
namespace {

struct Entry {
  const char* name;
  CommandMaker* make;
  const char* help;
};

// In the order of --help.
constexpr std::array kCommands = std::to_array<Entry>({
    {"configs", MakeConfigs, "Print the selected configs, loading nothing"},
    {"devices", MakeDevices, "List devices, and why a config is unavailable"},
    {"run", MakeRunProgram, "Run a StableHLO program on .npy inputs"},
    {"cost", MakeCost, "Print a backend's estimate of a program's cost"},
    {"check", MakeCheck, "Run self-checking StableHLO files"},
    {"certify", MakeCertify, "Run the conformance suite"},
    {"fuzz", MakeFuzz, "Run generated programs for a given time, and shrink those that fail"},
    {"record", MakeRecord, "Save the programs and inputs that a JAX command sends to a plugin"},
    {"compare", MakeCompare,
     "Judge a whole model, and name the op that is to blame if it is wrong"},
    {"debug", MakeDebug, "Run a case in this process, as under a debugger"},
    {"bench", MakeBench, "Time the workloads, with the configs taking turns"},
    {"ulp", MakeUlp, "Measure one op's error"},
    {"selftest", MakeSelftest, "Plant known defects, and show that the suite catches each"},
    {"merge", MakeMerge, "Join the reports of a run's shards"},
    {"diff", MakeDiff, "Show what has changed between two reports; a regression gives status 1"},
    {"scoreboard", MakeScoreboard, "Join the reports of several backends into one page"},
    {"verify", MakeVerify, "Check that a report's folder is intact, and holds a certificate"},
    {"flags", MakeFlags, "List the library's flags, with their values"},
    {"requirements", MakeRequirements, "Print the requirements that the cases cite, as Markdown"},
});

// "--flag=" must mean an empty value, where CLI11 would take the next word.
Words SplitAtEquals(std::span<char*> arguments) {
  Words words;
  bool has_flags_ended = false;
  for (const std::string_view word : arguments) {
    has_flags_ended |= word == "--";
    const bool is_flag = !has_flags_ended && word.starts_with("--");
    const size_t equals = is_flag ? word.find('=') : std::string_view::npos;
    words.emplace_back(word.substr(0, equals));
    if (equals != std::string_view::npos) words.emplace_back(word.substr(equals + 1));
  }
  return words;
}

// CLI11 would only list the words that it did not expect.
void RejectUnknownWords(CLI::App& app, const Words& words) {
  std::vector<std::string> known;
  for (const CLI::App* command : app.get_subcommands({})) known.push_back(command->get_name());
  if (words.empty()) Invalid("a command is needed: {}. Try 'assay --help'.", Join(known, ", "));
  if (words[0].starts_with('-')) return;
  if (std::ranges::count(known, words[0]) == 0)
    Invalid("{}", UnknownName("command", words[0], known));
  known.clear();
  for (const CLI::Option* option : app.get_subcommand(words[0])->get_options()) {
    for (const std::string& name : option->get_lnames()) known.push_back("--" + name);
  }
  for (const std::string& word : words) {
    if (word == "--") break;
    if (word.starts_with("--") && std::ranges::count(known, word) == 0)
      Invalid("{}", UnknownName("flag", word, known));
  }
}

// One is most likely a shell variable that is not set, which must not mean "the default".
void RejectEmptyValues(const Words& words) {
  for (size_t i = 1; i < words.size(); ++i) {
    const std::string& flag = words[i - 1];
    if (flag == "--") break;
    const bool may_be_empty = flag.ends_with("-backends") || flag.ends_with("-configs");
    if (words[i].empty() && flag.starts_with("--") && !may_be_empty) Invalid("{} is empty", flag);
  }
}

// What follows "--" in `record` is another program's, and CLI11 would split a word such as "[1,2]".
Words WordsToParse(const Words& words) {
  if (words[0] != "record") return words;
  return {words.begin(), std::ranges::find(words, "--")};
}

Exit ParseAndRun(const Words& words) {
  CLI::App app("Assay loads PJRT plugins and tests whether they are correct.", "assay");
  app.set_version_flag("--version", "assay " ASSAY_VERSION);
  app.footer("Exit status: 0 passed, 1 a backend failed, 2 could not run as asked.");
  app.require_subcommand(1);
  std::map<const CLI::App*, std::unique_ptr<Command>> commands;
  for (const Entry& entry : kCommands) {
    CLI::App* const parser = app.add_subcommand(entry.name, entry.help);
    commands[parser] = entry.make(*parser);
  }
  RejectUnknownWords(app, words);
  RejectEmptyValues(words);
  try {
    const Words own = WordsToParse(words);
    app.parse(Words(own.rbegin(), own.rend()));
  } catch (const CLI::Success& request) {
    app.exit(request);  // It prints the help or the version.
    return Exit::kPassed;
  } catch (const CLI::ParseError& error) {
    Invalid("{}", error.what());
  }
  internal::CheckSettings();
  const Exit status = commands.at(app.get_subcommands()[0])->Run(words);
  if (std::fflush(stdout) != 0) Fail(ErrorCode::kDataLoss, "cannot write to stdout");
  return status;
}

}  // namespace
}  // namespace assay::cli

int main(int argc, char** argv) {
  namespace cli = assay::cli;
  try {
    const cli::Words words = cli::SplitAtEquals(std::span(argv, argc).subspan(1));
    if (words == cli::Words{assay::runner::kWorkerCommand})
      return assay::runner::RunWorker(assay::engine::MakeFromRecipe);
    return static_cast<int>(cli::ParseAndRun(words));
  } catch (...) {
    cli::PrintError(assay::CurrentError().what());
    return static_cast<int>(cli::Exit::kCouldNotRun);
  }
}
