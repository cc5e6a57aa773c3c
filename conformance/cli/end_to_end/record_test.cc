// `assay record`. Most tests record `assay run`, which starts much sooner than JAX does.
#include <filesystem>

#include "assay/conformance/cli/testing/adapters.h"
#include "assay/conformance/cli/testing/command.h"
#include "assay/conformance/harness/held_buffer.h"
#include "assay/conformance/record/folder.h"
#include "assay/conformance/record/recording.h"
#include "assay/conformance/record/settings.h"
#include "assay/core/assay.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/file.h"
#include "assay/core/runtime/start.h"

namespace assay::testing_support {
namespace {

using record::ReadRecording;
using record::RecordedProgram;

class Record : public CommandTest {
 protected:
  static constexpr int64_t kLength = 100'000;  // Two such arrays fit in a MiB, and three do not.

  Record() {
    for (const char* const op : {"abs", "negate", "tanh"})
      folder_.Write(fmt::format("{}.mlir", op), ProgramOf(op, op));
    for (const int value : {1, 2, 3}) WriteNpy(folder_ / fmt::format("{}.npy", value), All(value));
    // send OP INPUT
    folder_.Write("send", R"(assay run "$1.mlir" --input "$2.npy" --out "result$1$2" \
        --plugin libassay_record.so --program-format text)");
  }

  static std::string ProgramOf(const std::string& name, const std::string& op,
                               const std::string& location = "a.py") {
    return fmt::format(R"(module @"{0}" {{ func.func @main(%x: {2}) -> {2} {{
      %0 = stablehlo.{1} %x : {2} loc("{3}":1:1)
      return %0 : {2}
    }} }})",
                       name, op, fmt::format("tensor<{}xf32>", kLength), location);
  }

  static HostArray All(float value) {
    Array<float> array = Array<float>::Zeros({kLength});
    std::ranges::fill(array, value);
    return array;
  }

  Outcome Recording(const std::string& script, const std::string& flags = "--config cpu") const {
    folder_.Write("script", "set -e; send() { sh send \"$@\"; }\n" + script);
    return Shell("assay record --out out " + flags + " -- bash script");
  }

  std::vector<RecordedProgram> Programs() const { return ReadRecording(folder_ / "out"); }

  std::vector<std::string> Names() const {
    std::vector<std::string> names;
    for (const RecordedProgram& program : Programs()) names.push_back(program.name);
    return names;
  }
};

TEST_F(Record, SavesEachProgramOnceWithItsFirstInputs) {
  folder_.Write("moved.mlir", ProgramOf("abs", "abs", "b.py"));
  const Outcome outcome = Recording("send abs 1; send negate 1; send moved 2; send tanh 2",
                                    "--config cpu --option device_count=2");
  EXPECT_TRUE(Exits(outcome, 0));
  EXPECT_TRUE(Says(outcome.out, {"recorded 3 programs on cpu",
                                 "next: assay compare out --config cpu --option device_count=2"}));
  ASSERT_EQ(Names(), (std::vector<std::string>{"000_abs", "001_negate", "002_tanh"}));
  const std::vector<RecordedProgram> programs = Programs();
  EXPECT_EQ(ReadFile(programs[0].path), ReadFile(folder_ / "abs.mlir"));
  EXPECT_TRUE(ReadNpy(programs[0].inputs.at(0)) == All(1));
  EXPECT_TRUE(ReadNpy(programs[2].inputs.at(0)) == All(2));
  EXPECT_TRUE(std::filesystem::equivalent(programs[0].inputs[0], programs[1].inputs.at(0)));
  EXPECT_TRUE(ReadNpy(folder_ / "resultnegate1/0.npy") == All(-1));
}

TEST_F(Record, ProcessesShareTheFolderAndItsLimit) {
  const Outcome outcome =
      Recording("send abs 1 & send negate 2 & send tanh 3 & wait", "--config cpu --limit 1");
  EXPECT_TRUE(Exits(outcome, 0));
  EXPECT_TRUE(Says(outcome.out, {"1 program saved with no inputs", "--limit"}));
  std::string numbers;
  size_t inputs = 0;
  for (const RecordedProgram& program : Programs()) {
    numbers += program.name.substr(0, 4);
    inputs += program.inputs.size();
  }
  EXPECT_EQ(numbers, "000_001_002_");
  EXPECT_EQ(inputs, 2);
}

TEST_F(Record, ACrashLeavesTheProgramThatCausedIt) {
  const Outcome outcome =
      Recording("send abs 1; send tanh 1", "--plugin $FAULTS --env ASSAY_FAULT=abort_in_tanh");
  EXPECT_TRUE(Exits(outcome, 1));
  EXPECT_TRUE(Says(outcome.out, {"001_tanh", "had not finished compiling it"}));
  EXPECT_TRUE(Says(outcome.err, {"the command exited with status 1"}));
  EXPECT_EQ(ReadFile(Programs().at(1).path), ReadFile(folder_ / "tanh.mlir"));
}

TEST_F(Record, KeepsTheInputsOfALaterRunThatIsRefused) {
  const Outcome outcome =
      Recording("send abs 1; touch state; send abs 2 || rm state; send abs 3",
                "--plugin $FAULTS --env ASSAY_FAULT=device_breaks_in_tanh --env "
                "ASSAY_FAULT_STATE=state");
  EXPECT_TRUE(Says(outcome.out, {"1 input; INVALID_ARGUMENT"}));
  EXPECT_TRUE(ReadNpy(Programs().at(0).inputs.at(0)) == All(2));
}

TEST_F(Record, KeepsTheLastRunOnAnAdapterUntilOneFails) {
  folder_.Write("picky.py", R"(
def compile(program):
    def run(x):
        assert x[0] != 2, "two is refused"
        return [x]
    return run
)");
  const Outcome outcome =
      Recording("send abs 1; send abs 2 || send abs 3",
                fmt::format("--adapter picky.py --python {} --last-run", kPython));
  EXPECT_TRUE(Exits(outcome, 0));
  EXPECT_TRUE(Says(ReadFile(folder_ / "out/recording.json"), {"two is refused"}));
  EXPECT_TRUE(ReadNpy(Programs().at(0).inputs.at(0)) == All(2));
}

TEST_F(Record, ReplacesAnOldRecordingButNoOtherFile) {
  EXPECT_TRUE(Exits(Recording("send abs 1; send negate 2"), 0));
  folder_.Write("out/notes.txt", "mine");
  folder_.Write("out/000_abs/inputs/1.npy", "mine");
  EXPECT_TRUE(Exits(Recording("send abs 3"), 0));
  EXPECT_EQ(Shell("cd out; find . -type f | LC_ALL=C sort | xargs").out,
            "./000_abs/inputs/1.npy ./001_abs/inputs/0.npy ./001_abs/program.mlir ./notes.txt "
            "./recording.json ./recording.jsonl\n");

  folder_.Write("out/recording.json", R"({"format": 2})");
  EXPECT_TRUE(Says(ErrorOf([&] { Programs(); }), {"has format 2"}));
  folder_.Write("out/recording.json", "mine");
  EXPECT_TRUE(Exits(Recording("send abs 1"), 2));
  EXPECT_EQ(ReadFile(folder_ / "out/recording.json"), "mine");
}

TEST_F(Record, AProgramsNameCannotLeadOutOfTheFolder) {
  folder_.Write("odd.mlir", ProgramOf("../../a b", "abs"));
  EXPECT_TRUE(Exits(Recording("send odd 1"), 0));
  EXPECT_EQ(Names(), std::vector<std::string>{"000_______a_b"});
}

TEST_F(Record, LeavesTheCommandsWordsAndInputAlone) {
  const Outcome outcome = Shell(
      R"(echo in | assay record --out=out --config cpu -- sh -c 'cat; printf "<%s>" "$@"' sh \
         --a=b --out '' '[1,2]' -- --help)");
  EXPECT_EQ(outcome.out, "in\n<--a=b><--out><><[1,2]><--><--help>");
  EXPECT_TRUE(Exits(outcome, 2));
  EXPECT_TRUE(Says(outcome.err, {"sent the plugin no program"}));
}

TEST_F(Record, SaysWhyItCannotRun) {
  for (const auto& [words, why] : std::map<std::string, std::string>{
           {"--config cpu", "a command after --"},
           {"--config cpu python train.py", "a command after --"},
           {"-- true", "name one with --config"},
           {"--config cpu -- ./missing", "cannot run './missing'"},
           {"--plugin ./missing.so -- true", "was not found"},
           {"--config cpu -- assay record --out out --config cpu -- true",
            "another 'assay record'"}}) {
    const Outcome outcome = Shell("assay record --out out " + words);
    EXPECT_TRUE(Exits(outcome, 2));
    EXPECT_TRUE(Says(outcome.err, {why}));
  }
}

TEST_F(Record, PassesASignalOnAndSurvivesBeingKilled) {
  const Outcome outcome = Recording("send abs 1; kill -TERM $PPID; exec sleep 60");
  EXPECT_TRUE(Exits(outcome, 2));
  EXPECT_TRUE(Says(outcome.err, {"killed by SIGTERM"}));

  EXPECT_TRUE(Exits(Recording("send negate 2; kill -KILL $PPID"), 137));
  EXPECT_TRUE(record::IsRecording(folder_ / "out"));
  EXPECT_FALSE(record::IsRecording(folder_.path()));
  ASSERT_EQ(Names(), std::vector<std::string>{"000_negate"});
  EXPECT_TRUE(ReadNpy(Programs()[0].inputs.at(0)) == All(2));
}

TEST_F(Record, GivesThePluginItsConfigsOptionsAndLibraries) {
  folder_.Write("needy.toml", fmt::format(R"(
    backends.needy.plugin = "libassay_faults_needy.so"
    backends.needy.preload = ["{}/conformance/faults/libassay_absent_dependency.so"]
    configs.needy = {{ backend = "needy", options = {{ platform_name = "a \"b\" c" }} }})",
                                          ASSAY_BUILD_DIR));
  EXPECT_TRUE(
      Says(Recording("assay devices --plugin libassay_record.so", "--config-file needy.toml").out,
           {"a \"b\" c"}));
  EXPECT_TRUE(Says(Recording("send abs 1", "--config xla_cpu --compile-option no_such=1").out,
                   {"000_abs", "no_such"}));
}

// The thread that runs the program is the one that would feed its input.
TEST_F(Record, DoesNotWaitForEverForAnInput) {
  const std::string out = folder_ / "out";
  const ScopedVariable settings(
      record::kSettingsVariable,
      record::EncodeSettings({.folder = out,
                              .id = record::StartRecording(out),
                              .policy = {.wait_seconds = 0.3},
                              .plugin = ASSAY_BUILD_DIR "/lib/assay/libassay_cpu.so"}));
  const Device device =
      StartConfig(assay::Config::ForPlugin(ASSAY_BUILD_DIR "/lib/assay/libassay_record.so"))
          .devices.at(0);
  const Executable negate = device.Compile(Program(ProgramOf("negate", "negate")));
  test::HeldBuffer input(device, All(1), std::chrono::seconds(60));
  const Buffer output = negate(input.buffer())[0];
  input.Release();
  EXPECT_TRUE(output.ToHost() == All(-1));
  EXPECT_TRUE(Programs().at(0).inputs.empty());

  negate(output);
  EXPECT_TRUE(ReadNpy(Programs().at(0).inputs.at(0)) == All(-1));
}

}  // namespace
}  // namespace assay::testing_support
