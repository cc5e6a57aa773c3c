#include "assay/conformance/cli/options.h"

#include <CLI/CLI.hpp>
#include <charconv>

#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"
#include "assay/core/config/program_formats.h"

namespace assay::cli {
namespace {

// A flag that may be repeated, and takes one word each time so that it never swallows a path.
CLI::Option* AddRepeated(CLI::App& command, const std::string& name, const std::string& value_name,
                         std::vector<std::string>& values, const std::string& help) {
  return command.add_option(name, help)
      ->type_name(value_name)
      ->expected(1)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
      ->each([&values](const std::string& value) { values.push_back(value); });
}

CLI::App& AddCommand(CLI::App& app, const std::string& name, const std::string& help,
                     SelectionFlags& flags) {
  CLI::App& command = *app.add_subcommand(name, help);
  command.option_defaults()->group("Selection");
  command
      .add_option("--config-file", flags.config_file, "The catalogue, in place of the shipped one")
      ->type_name("FILE");
  AddRepeated(command, "--enable-backends", "A,B", flags.enable_backends,
              "Take the configs of these backends; \"\" for none");
  AddRepeated(command, "--disable-configs", "A,B", flags.disable_configs,
              "Then remove these configs");
  AddRepeated(command, "--enable-configs", "A,B", flags.enable_configs, "Then add these configs");
  AddRepeated(command, "--config", "NAME", flags.configs, "Exactly this config; repeatable");
  AddRepeated(command, "--plugin", "PATH", flags.plugins, "Exactly this PJRT plugin; repeatable");
  AddRepeated(command, "--option", "K=V", flags.options, "A create option; repeatable");
  AddRepeated(command, "--env", "K=V", flags.env,
              "An environment variable for the plugin; repeatable");
  command.add_option("--profile", flags.profile, "strict, standard, relaxed, or a profile's file")
      ->type_name("NAME");
  command.option_defaults()->group("Options");
  return command;
}

CLI::App& AddDeviceCommand(CLI::App& app, const std::string& name, const std::string& help,
                           SelectionFlags& flags) {
  CLI::App& command = AddCommand(app, name, help, flags);
  const std::vector<std::string> formats = ProgramFormatNames();
  command
      .add_option("--program-format",
                  "How programs are sent [announced: bytecode if the plugin's versions allow it]")
      ->type_name(Join(formats, "|"))
      ->each([&flags, formats](const std::string& text) {
        if (std::ranges::count(formats, text) == 0)
          Invalid("--program-format: {}", UnknownName("program format", text, formats));
        flags.program_format = text;
      });
  return command;
}

// A flag whose value is from 1 to `most`.
template <typename Number>
void AddCount(CLI::App& command, const std::string& name, Number& value, int64_t most,
              const std::string& help) {
  command.add_option(name, help)
      ->type_name("N")
      ->each([name, &value, most](const std::string& text) {
        const int64_t count = ParseInteger(text).value_or(0);
        if (count < 1 || count > most)
          Invalid("{} needs a whole number from 1 to {}, not '{}'", name, most, text);
        value = count;
      });
}

void AddTimeout(CLI::App& command, runner::Settings& settings) {
  const double usual = DefaultTimeout(command.get_name());
  command.preparse_callback(
      [&settings, usual](size_t /*words*/) { settings.timeout_seconds = usual; });
  const std::string help =
      fmt::format("The limit for starting, for each case, and for exiting [{}]", usual);
  command.add_option("--timeout", help)
      ->type_name("SECONDS")
      ->each([&settings](const std::string& text) {
        const std::optional<double> seconds = ParseDouble(text);
        if (!seconds || !(*seconds > 0 && *seconds <= 1e9))
          Invalid("--timeout needs a positive number of seconds, not '{}'", text);
        settings.timeout_seconds = *seconds;
      });
}

void AddSeed(CLI::App& command, runner::Settings& settings) {
  command.add_option("--seed", "Of the random inputs [0]")
      ->type_name("N")
      ->each([&settings](const std::string& text) {
        const auto [end, error] =
            std::from_chars(text.data(), text.data() + text.size(), settings.seed);
        if (error != std::errc() || end != text.data() + text.size())
          Invalid("--seed needs a whole number from 0 to 2^64 - 1, not '{}'", text);
      });
}

void AddOut(CLI::App& command, CommandLine& line) {
  command.add_option("--out", line.out, "Where to write the reports")->type_name("DIR");
}

void AddShard(CLI::App& command, CommandLine& line) {
  command
      .add_option("--shard", line.shard,
                  "Only the Ith of N shares, from 0 [from Bazel's or Slurm's variables]")
      ->type_name("I/N");
}

void AddCaseFlags(CLI::App& command, CommandLine& line) {
  AddOut(command, line);
  AddRepeated(command, "--filter", "GLOB", line.filters,
              "Only the cases whose ids match, or lie under, this; repeatable");
  command.add_flag("--list", line.list, "Print the cases' ids, and run nothing");
  AddTimeout(command, line.settings);
}

void AddRunFlags(CLI::App& command, CommandLine& line) {
  AddRepeated(command, "--waivers", "FILE", line.waivers,
              "Known failures, which then do not fail the run; repeatable");
  command
      .add_option("--write-waivers", line.write_waivers,
                  "Start such a file from this run's failures")
      ->type_name("FILE");
  command.add_flag("--resume", line.resume,
                   "Go on with the run in --out, after a kill or a power cut");
  AddCount(command, "--jobs", line.settings.jobs, 256, "How many workers may run at once [1]");
  command
      .add_option("--memory-limit",
                  "The most host memory for one worker [its share of what is free]")
      ->type_name("GIB")
      ->each([&line](const std::string& text) {
        const double size = ParseDouble(text).value_or(0);
        if (!(size >= 0.01 && size < 1e9))
          Invalid("--memory-limit needs a number of GiB, not '{}'", text);
        line.settings.memory_bytes = static_cast<int64_t>(size * 0x1p30);
      });
}

void AddCommands(CLI::App& app, CommandLine& line) {
  CLI::App& configs =
      AddCommand(app, "configs", "Print the selected configs, loading nothing", line.selection);
  configs.add_flag("--explain", line.explain, "Say why each config is in or out");
  configs.add_flag("--json", line.json, "Print every config, selected or not, as JSON");

  // It is what repeats a failed start, with the flags of the run.
  AddTimeout(AddDeviceCommand(app, "devices", "List devices, and why a config is unavailable",
                              line.selection),
             line.settings);

  CLI::App& run =
      AddDeviceCommand(app, "run", "Run a StableHLO program on .npy inputs", line.selection);
  run.add_option("program", line.program, "The .mlir file")->type_name("FILE")->required();
  run.add_option("--input", line.inputs, "The arguments, in order")->type_name("X.npy");
  run.add_option("--out", line.out, "Where to write 0.npy, 1.npy, ...")
      ->type_name("DIR")
      ->required();
  AddTimeout(run, line.settings);

  CLI::App& cost = AddDeviceCommand(app, "cost", "Print a backend's estimate of a program's cost",
                                    line.selection);
  cost.add_option("program", line.program, "The .mlir file")->type_name("FILE")->required();
  cost.add_option("--input", line.inputs, "Arguments, whose shapes fix any symbolic ones")
      ->type_name("X.npy");
  AddTimeout(cost, line.settings);

  CLI::App& check =
      AddDeviceCommand(app, "check", "Run self-checking StableHLO files", line.selection);
  check.add_option("paths", line.paths, "Files, or folders of .mlir files")
      ->type_name("PATH")
      ->required();
  check.add_flag("--allow-unsupported", line.allow_unsupported,
                 "Do not fail a test that the backend does not support");
  AddCaseFlags(check, line);
  AddShard(check, line);
  AddRunFlags(check, line);

  CLI::App& certify = AddDeviceCommand(app, "certify", "Run the conformance suite", line.selection);
  certify.add_option("--level", line.level, "How much to run [standard]")
      ->type_name("quick|standard|full");
  AddRepeated(certify, "--suite", "A,B", line.suites,
              "Of abi, numerics, warnings, async and performance");
  AddSeed(certify, line.settings);
  AddRepeated(certify, "--cases", "PATH", line.paths,
              "Your own self-checking .mlir files, as the suite 'vendor'; repeatable");
  AddCaseFlags(certify, line);
  AddShard(certify, line);
  AddRunFlags(certify, line);

  CLI::App& debug = AddDeviceCommand(
      app, "debug", "Run a case in this process, as under a debugger", line.selection);
  debug.add_option("case", line.program, "Its id, or a self-checking .mlir file")
      ->type_name("ID|FILE")
      ->required();
  AddSeed(debug, line.settings);

  CLI::App& bench = AddDeviceCommand(
      app, "bench", "Time the workloads, with the configs taking turns", line.selection);
  bench.add_option("--level", line.level, "How large the workloads are [standard]")
      ->type_name("quick|standard|full");
  bench
      .add_option("--baseline", line.baseline,
                  "Fail what is slower than this selected config, or this earlier --out folder")
      ->type_name("NAME|DIR");
  AddCount(bench, "--rounds", line.rounds, 1000,
           "How many turns each config has at each workload [5]");
  AddSeed(bench, line.settings);
  AddCaseFlags(bench, line);

  CLI::App& ulp = AddDeviceCommand(app, "ulp", "Measure one op's error", line.selection);
  ulp.add_option("op", line.op, "An elementwise op, such as tanh")->type_name("OP")->required();
  ulp.add_option("--type", line.type, "The operands' type [f32]")->type_name("f16|bf16|f32|f64");
  ulp.add_flag("--exhaustive", line.exhaustive, "Try every input; for one operand, up to f32");
  AddCount(ulp, "--samples", line.samples, int64_t{1} << 48,
           "Otherwise, this many random inputs beside the hard ones [262144]");
  AddSeed(ulp, line.settings);
  AddOut(ulp, line);
  AddShard(ulp, line);
  AddTimeout(ulp, line.settings);

  CLI::App& selftest = AddDeviceCommand(
      app, "selftest", "Plant known defects, and show that the suite catches each", line.selection);
  selftest.add_option("--level", line.level, "Whose cases must catch them [quick]")
      ->type_name("quick|standard|full");
  AddSeed(selftest, line.settings);
  AddCaseFlags(selftest, line);
  AddShard(selftest, line);

  CLI::App& merge = *app.add_subcommand("merge", "Join the reports of a run's shards");
  merge.add_option("folders", line.paths, "The shards' --out folders")
      ->type_name("DIR")
      ->required();
  merge.add_option("--out", line.out, "Where to write the whole report")
      ->type_name("DIR")
      ->required();

  app.add_subcommand("diff",
                     "Show what has changed between two reports; a regression gives status 1")
      ->add_option("folders", line.paths, "The earlier --out folder, and the later")
      ->type_name("DIR")
      ->expected(2)
      ->required();
  app.add_subcommand("verify", "Check that a report's folder is intact, and holds a certificate")
      ->add_option("folder", line.paths, "The --out folder")
      ->type_name("DIR")
      ->expected(1)
      ->required();
  app.add_subcommand("flags", "List the library's flags, with their values");
  app.add_subcommand("requirements", "Print the requirements that the cases cite, as Markdown");
}

// CLI11 would only list the words that it did not expect.
void RejectUnknownWords(CLI::App& app, const std::vector<std::string>& words) {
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

}  // namespace

double DefaultTimeout(std::string_view command) {
  // Some of selftest's defects hang, and each of those costs a time-out.
  return command == "selftest" ? 15 : runner::Settings().timeout_seconds;
}

std::vector<std::string> WordsToRepeat(const CommandLine& line) {
  std::vector<std::string> words;
  for (size_t i = 0; i < line.words.size(); ++i) {
    const std::string& word = line.words[i];
    if (word == "--out" || word == "--write-waivers") {
      ++i;
    } else if (word != "--resume") {
      words.push_back(word);
    }
  }
  return words;
}

std::optional<CommandLine> ParseCommandLine(int argc, char** argv) {
  CommandLine line;
  CLI::App app("Assay loads PJRT plugins and tests whether they are correct.", "assay");
  app.set_version_flag("--version", "assay " ASSAY_VERSION);
  app.footer("Exit status: 0 passed, 1 a backend failed, 2 could not run as asked.");
  app.require_subcommand(1);
  AddCommands(app, line);

  // "--flag=" must mean an empty value, where CLI11 would take the next word.
  std::vector<std::string> words;
  for (const std::string_view word : std::span(argv, argc).subspan(1)) {
    const size_t equals = word.starts_with("--") ? word.find('=') : std::string_view::npos;
    words.emplace_back(word.substr(0, equals));
    if (equals != std::string_view::npos) words.emplace_back(word.substr(equals + 1));
  }
  RejectUnknownWords(app, words);
  for (size_t i = 1; i < words.size(); ++i) {
    // Most likely a shell variable that is not set, which must not mean "the default".
    const std::string& flag = words[i - 1];
    if (words[i].empty() && flag.starts_with("--") && !flag.ends_with("-backends") &&
        !flag.ends_with("-configs"))
      Invalid("{} is empty", flag);
  }
  line.words = words;
  try {
    app.parse(std::vector(words.rbegin(), words.rend()));
  } catch (const CLI::Success& request) {
    app.exit(request);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    Invalid("{}", error.what());
  }
  line.command = app.get_subcommands()[0]->get_name();
  line.settings.shrink = !line.out.empty();
  if (line.level.empty()) line.level = line.command == "selftest" ? "quick" : "standard";
  return line;
}

}  // namespace assay::cli
