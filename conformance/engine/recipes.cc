#include "assay/conformance/engine/recipes.h"

#include <cmath>
#include <filesystem>
#include <utility>

#include "assay/conformance/engine/bench/model.h"
#include "assay/conformance/runner/program_server.h"
#include "assay/conformance/runner/supervisor.h"
#include "assay/conformance/suites/case_fixture.h"
#include "assay/conformance/suites/performance/workload.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/npy.h"
#include "assay/core/base/text.h"
#include "assay/core/ir/collectives.h"
#include "assay/core/ir/text/printer.h"
#include "assay/core/ir/text/reader.h"
#include "assay/core/runtime/handles.h"

namespace assay::engine {
namespace {

// The first word of a recipe says what the rest are.
constexpr const char* kFileRecipe = "file";    // A self-checking file, a section and a function.
constexpr const char* kSweepRecipe = "sweep";  // The fields of a Sweep.
// These end with a user's program: its path, whether to convert, and then its inputs.
constexpr const char* kResultsRecipe = "results";  // First, the folder for the results.
constexpr const char* kCostRecipe = "cost";
constexpr const char* kModelRecipe = "model";  // First, the seed and the level.

constexpr const char* kConvert = "convert";

std::vector<std::string> WithProgram(std::vector<std::string> recipe, const UserProgram& program) {
  recipe.push_back(program.path);
  recipe.emplace_back(program.convert ? kConvert : "as they are");
  recipe.insert(recipe.end(), program.inputs.begin(), program.inputs.end());
  return recipe;
}

UserProgram ProgramAt(const std::vector<std::string>& recipe, int64_t start) {
  return {recipe[start], {recipe.begin() + start + 2, recipe.end()}, recipe[start + 1] == kConvert};
}

class RecipeTest final : public suite::CaseTest {
 public:
  explicit RecipeTest(std::vector<std::string> recipe) : recipe_(std::move(recipe)) {}

 private:
  void Body() override {
    if (recipe_[0] == kFileRecipe) {
      Check(check::LoadTest(context().folder, recipe_[1], std::stoul(recipe_[2]), recipe_[3]));
    } else if (recipe_[0] == runner::kProgramRecipe) {
      Check(check::Rewrite(ir::Read(recipe_[1]), "main"));
    } else if (recipe_[0] == runner::kHealthRecipe) {
      CheckHealth();
    } else {
      UseProgram();
    }
  }

  std::string Resolved(const std::string& path) const { return context().folder / path; }

  // This is no test, so its warnings are only shown.
  void UseProgram() const {
    const WarningHandler before = SetWarningHandler(nullptr);
    const std::shared_ptr<void> restore(nullptr,
                                        [&](void* /*none*/) { SetWarningHandler(before); });
    const bool runs = recipe_[0] == kResultsRecipe;
    const Reading reading =
        ReadProgram(ResolvedIn(context().folder, ProgramAt(recipe_, runs ? 2 : 1)), runs);
    if (runs) {
      RunProgram(reading, recipe_[1]);
    } else {
      ShowCost(device().Compile(reading.program));
    }
  }

  void RunProgram(const Reading& reading, const std::string& out) const {
    SharedArrays arrays;
    try {
      arrays = LoadInputs(reading);
    } catch (const Error& error) {
      GTEST_SKIP() << error.what();  // It is not the backend's failure.
    }
    const Executable executable = device().Compile(reading.program);
    std::vector<Buffer> arguments;
    arguments.reserve(arrays.size());
    for (SharedArray& array : arrays) arguments.push_back(Put(*std::exchange(array, nullptr)));
    std::vector<HostArray> results;
    for (const Buffer& output : executable(arguments)) results.push_back(output.ToHost());
    WriteResults(results, out);
  }

  // A wrong result is for other cases to judge, and a warning is no sign of a broken device.
  static void CheckHealth() {
    const ScopedWarningFilters quiet("ignore");
    const Program add_one(ir::Print(suite::AddOne({ElementType::kF32, {8}})));
    if (const std::optional<Executable> executable = CompileToRun(add_one))
      Run(*executable, {test::Ramp<float>(8)});
  }

  void ShowCost(const Executable& executable) const {
    for (const auto& [property, value] : internal::CostOf(executable)) {
      std::string name = property;
      std::ranges::replace_if(name, [](unsigned char c) { return std::isspace(c) != 0; }, '_');
      const auto* const real = std::get_if<double>(&value);
      const bool whole = real != nullptr && *real == std::floor(*real);
      findings().note +=
          fmt::format("{} {}\n", name, whole ? fmt::format("{:.0f}", *real) : ToString(value));
    }
  }

  static void Check(const check::SelfCheck& test) {
    // One device can run a program that only has shardings, as they change no result.
    const bool runs_alone = ir::Grid::Of(test.program).size() > std::ssize(devices()) &&
                            !ir::NeedsItsGrid(test.program);
    const Runner executable =
        runs_alone ? CompileForOne(test.program) : CompileForAll(test.program);
    for (int64_t run = 1; executable && run <= test.runs; ++run) {
      for (const std::vector<HostArray>& results : executable(test.inputs)) {
        if (const test::Mismatch mismatch = test.Judge(results))
          FAIL() << *mismatch << (run > 1 ? fmt::format("\non run {} of one executable", run) : "");
      }
    }
  }

  void WriteResults(const std::vector<HostArray>& results, const std::string& out) const {
    const auto path_of = [&](size_t i) -> std::string {
      return std::filesystem::path(out) / fmt::format("{}.npy", i);
    };
    for (size_t i = 0; i < results.size(); ++i) {
      const std::string path = path_of(i);
      try {
        WriteNpy(Resolved(path), results[i]);
      } catch (const Error& error) {
        GTEST_SKIP() << error.what();  // It is not the backend's failure.
      }
      findings().note += fmt::format("{}: {}\n", path, results[i].type().ToString());
    }
    // They may be the user's, so they stay.
    std::error_code ignored;
    for (size_t i = results.size(); std::filesystem::exists(Resolved(path_of(i)), ignored); ++i)
      fmt::print(stderr, "assay: warning: {} is not from this run\n", path_of(i));
  }

  std::vector<std::string> recipe_;
};

}  // namespace

suite::Case CheckCase(const check::FileTest& test) {
  return {.id = test.id,
          .recipe = {kFileRecipe, test.path, std::to_string(test.section), test.function}};
}

suite::Case RunCase(const UserProgram& program, const std::string& out) {
  return {.id = program.path, .recipe = WithProgram({kResultsRecipe, out}, program)};
}

suite::Case CostCase(const UserProgram& program) {
  return {.id = program.path, .recipe = WithProgram({kCostRecipe}, program)};
}

suite::Case ModelCase(const UserProgram& model, uint64_t seed, suite::Level level) {
  const std::string name = std::filesystem::path(model.path).stem();
  return {
      .id = kModelFamily + Printable(name),
      .recipe = WithProgram(
          {kModelRecipe, std::to_string(seed), std::to_string(static_cast<int>(level))}, model)};
}

suite::Case UlpCase(const suite::Sweep& sweep) {
  suite::Case ulp = SweepCase(sweep);
  ulp.recipe = {kSweepRecipe, std::to_string(static_cast<int>(sweep.op)),
                std::to_string(static_cast<int>(sweep.type)),
                std::to_string(static_cast<int>(sweep.kind)), std::to_string(sweep.samples)};
  return ulp;
}

suite::CaseTest* MakeFromRecipe(const std::vector<std::string>& recipe) {
  if (recipe[0] == suite::kWorkloadRecipe) return suite::MakeWorkloadTest(recipe);
  if (recipe[0] == runner::kServerRecipe) return runner::MakeProgramServer();
  if (recipe[0] == kModelRecipe) {
    return MakeModelTest(ProgramAt(recipe, 3), std::stoull(recipe[1]),
                         static_cast<suite::Level>(std::stoi(recipe[2])));
  }
  if (recipe[0] != kSweepRecipe) return new RecipeTest(recipe);
  return suite::SweepCase({static_cast<ir::OpKind>(std::stoi(recipe[1])),
                           static_cast<ElementType>(std::stoi(recipe[2])),
                           static_cast<suite::Sweep::Kind>(std::stoi(recipe[3])),
                           std::stoll(recipe[4])})
      .make();
}

}  // namespace assay::engine
