#include "assay/conformance/cli/shared_flags.h"

#include <charconv>

#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"
#include "assay/core/config/program_formats.h"

namespace assay::cli {

void AddRepeated(CLI::App& app, const std::string& name, const std::string& value_name,
                 std::vector<std::string>& values, const std::string& help) {
  app.add_option(name, help)
      ->type_name(value_name)
      ->expected(1)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
      ->each([&values](const std::string& value) { values.push_back(value); });
}

void AddSelection(CLI::App& app, engine::SelectionFlags& flags) {
  app.option_defaults()->group("Selection");
  app.add_option("--config-file", flags.config_file, "The catalogue, in place of the shipped one")
      ->type_name("FILE");
  AddRepeated(app, "--enable-backends", "A,B", flags.enable_backends,
              "Take the configs of these backends; \"\" for none");
  AddRepeated(app, "--disable-configs", "A,B", flags.disable_configs, "Then remove these configs");
  AddRepeated(app, "--enable-configs", "A,B", flags.enable_configs, "Then add these configs");
  AddRepeated(app, "--config", "NAME", flags.configs, "Exactly this config; repeatable");
  AddRepeated(app, "--plugin", "PATH", flags.plugins, "Exactly this PJRT plugin; repeatable");
  AddRepeated(app, "--adapter", "FILE.py", flags.adapters,
              "Exactly the compiler that this Python file drives; repeatable");
  app.add_option("--python", flags.python, "The interpreter for adapters")->type_name("PATH");
  AddRepeated(app, "--option", "K=V", flags.options, "A create option; repeatable");
  AddRepeated(app, "--option-file", "K=FILE", flags.option_files,
              "A create option whose value is the text of a file; repeatable");
  AddRepeated(app, "--compile-option", "K=V", flags.compile_options,
              "A compile option; repeatable");
  AddRepeated(app, "--env", "K=V", flags.env, "An environment variable for the plugin; repeatable");
  app.add_option("--profile", flags.profile, "strict, standard, relaxed, or a profile's file")
      ->type_name("NAME");
  app.option_defaults()->group("Options");
}

void AddDeviceSelection(CLI::App& app, engine::SelectionFlags& flags) {
  AddSelection(app, flags);
  const std::vector<std::string> formats = ProgramFormatNames();
  app.add_option("--program-format",
                 "How programs are sent [announced: bytecode if the plugin's versions allow it]")
      ->type_name(Join(formats, "|"))
      ->each([&flags, formats](const std::string& text) {
        if (std::ranges::count(formats, text) == 0)
          Invalid("--program-format: {}", UnknownName("program format", text, formats));
        flags.program_format = text;
      });
}

void AddCount(CLI::App& app, const std::string& name, int64_t most, const std::string& help,
              const std::function<void(int64_t)>& take) {
  app.add_option(name, help)->type_name("N")->each([name, most, take](const std::string& text) {
    const int64_t count = ParseInteger(text).value_or(0);
    if (count < 1 || count > most)
      Invalid("{} needs a whole number from 1 to {}, not '{}'", name, most, text);
    take(count);
  });
}

void AddLevel(CLI::App& app, suite::Level& level, const std::string& help) {
  const std::string described = fmt::format("{} [{}]", help, Name(level));
  app.add_option("--level", described)
      ->type_name(Join(suite::LevelNames(), "|"))
      ->each([&level](const std::string& text) {
        const std::vector<std::string>& names = suite::LevelNames();
        const auto found = std::ranges::find(names, text);
        if (found == names.end()) Invalid("--level: {}", UnknownName("level", text, names));
        level = static_cast<suite::Level>(found - names.begin());
      });
}

void AddSeconds(CLI::App& app, const std::string& name, const std::string& help, double& seconds) {
  const std::string described = fmt::format("{} [{}]", help, seconds);
  app.add_option(name, described)
      ->type_name("SECONDS")
      ->each([name, &seconds](const std::string& text) {
        const std::optional<double> given = ParseDouble(text);
        if (!given || !(*given > 0 && *given <= 1e9))
          Invalid("{} needs a positive number of seconds, not '{}'", name, text);
        seconds = *given;
      });
}

void AddTimeout(CLI::App& app, runner::Settings& settings) {
  AddSeconds(app, "--timeout", "The limit for starting, for each case, and for exiting",
             settings.timeout_seconds);
}

void AddCompileOnly(CLI::App& app, std::optional<std::string>& topology) {
  CLI::Option* const flag = app.add_flag_callback(
      "--compile-only", [&topology] { topology = topology.value_or(""); },
      "Only compile the programs, for a topology, which needs no device");
  app.add_option("--topology", "Its name, if the plugin wants one. The create options go to it")
      ->type_name("NAME")
      ->needs(flag)
      ->each([&topology](const std::string& name) { topology = name; });
}

void AddInputs(CLI::App& app, engine::UserProgram& program, const std::string& help) {
  app.add_option("--input", program.inputs, help + ": .npy, .npz, safetensors or folders of those")
      ->type_name("PATH");
  app.add_flag(
      "--convert-inputs", program.convert,
      "Convert an input whose floats or integers are of another width than its argument's");
}

void AddSeed(CLI::App& app, uint64_t& seed) {
  app.add_option("--seed", "Of the random inputs [0]")
      ->type_name("N")
      ->each([&seed](const std::string& text) {
        const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), seed);
        if (error != std::errc() || end != text.data() + text.size())
          Invalid("--seed needs a whole number from 0 to 2^64 - 1, not '{}'", text);
      });
}

void AddOut(CLI::App& app, std::string& out) {
  app.add_option("--out", out, "Where to write the reports")->type_name("DIR");
}

void AddShard(CLI::App& app, std::string& shard) {
  app.add_option("--shard", shard,
                 "Only the Ith of N shares, from 0 [from Bazel's or Slurm's variables]")
      ->type_name("I/N");
}

void AddFilterAndList(CLI::App& app, std::vector<std::string>& filters, bool& list) {
  AddRepeated(app, "--filter", "GLOB", filters,
              "Only the cases whose ids match, or lie under, this; repeatable");
  app.add_flag("--list", list, "Print the cases' ids, and run nothing");
}

void AddWaivers(CLI::App& app, engine::RunOptions& options) {
  AddRepeated(app, "--waivers", "FILE", options.waivers,
              "Known failures, which then do not fail the run; repeatable");
  app.add_option("--write-waivers", options.write_waivers,
                 "Start such a file from this run's failures")
      ->type_name("FILE");
}

void AddLongRunFlags(CLI::App& app, engine::RunOptions& options) {
  AddWaivers(app, options);
  app.add_flag("--resume", options.resume,
               "Go on with the run in --out, after a kill or a power cut");
  AddCount(app, "--jobs", 256, "How many workers may run at once [1]",
           [&options](int64_t count) { options.settings.jobs = count; });
  app.add_option("--memory-limit",
                 "The most host memory for one worker [its share of what is free]")
      ->type_name("GIB")
      ->each([&options](const std::string& text) {
        const double size = ParseDouble(text).value_or(0);
        if (!(size >= 0.01 && size < 1e9))
          Invalid("--memory-limit needs a number of GiB, not '{}'", text);
        options.settings.memory_bytes = static_cast<int64_t>(size * 0x1p30);
      });
}

Words WordsToRepeat(const Words& typed) {
  Words words;
  for (size_t i = 0; i < typed.size(); ++i) {
    const std::string& word = typed[i];
    if (word == "--out" || word == "--write-waivers") {
      ++i;
    } else if (word != "--resume") {
      words.push_back(word);
    }
  }
  return words;
}

}  // namespace assay::cli
