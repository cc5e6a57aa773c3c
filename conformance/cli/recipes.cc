#include "assay/conformance/cli/recipes.h"

#include <cmath>
#include <filesystem>

#include "assay/conformance/runner/supervisor.h"
#include "assay/conformance/suites/case_fixture.h"
#include "assay/conformance/suites/performance/workload.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/npy.h"
#include "assay/core/ir/reader.h"
#include "assay/core/runtime/handles.h"

namespace assay::cli {
namespace {

class RecipeTest final : public suite::CaseTest {
 public:
  explicit RecipeTest(std::vector<std::string> recipe) : recipe_(std::move(recipe)) {}

 private:
  void Body() override {
    if (recipe_[0] == "check") {
      Check(check::LoadTest(recipe_[1], std::stoul(recipe_[2]), recipe_[3]));
    } else if (recipe_[0] == runner::kProgramRecipe) {
      Check(check::Rewrite(ir::Read(recipe_[1]), "main"));
    } else if (recipe_[0] == runner::kHealthRecipe) {
      CheckHealth();
    } else {
      // These two are no tests, so their warnings are only shown.
      const WarningHandler before = SetWarningHandler(nullptr);
      const std::shared_ptr<void> restore(nullptr,
                                          [&](void* /*none*/) { SetWarningHandler(before); });
      recipe_[0] == "cost" ? ShowCost(recipe_[1])
                           : RunFile(recipe_[1], recipe_[2], std::span(recipe_).subspan(3));
    }
  }

  // A wrong result is for other cases to judge, and a warning is no sign of a broken device.
  static void CheckHealth() {
    const ScopedWarningFilters quiet("ignore");
    Run(suite::AddOne({ElementType::kF32, {8}}), {test::Ramp<float>(8)});
  }

  void ShowCost(const std::string& program) const {
    for (const auto& [property, value] :
         internal::CostOf(device().Compile(Program::FromFile(program)))) {
      std::string name = property;
      std::ranges::replace_if(name, [](unsigned char c) { return std::isspace(c) != 0; }, '_');
      const auto* const real = std::get_if<double>(&value);
      const bool whole = real != nullptr && *real == std::floor(*real);
      findings().note +=
          fmt::format("{} {}\n", name, whole ? fmt::format("{:.0f}", *real) : ToString(value));
    }
  }

  static void Check(const check::SelfCheck& test) {
    const Executable executable = Compile(test.program);
    for (int64_t run = 1; run <= test.runs; ++run) {
      if (const test::Mismatch mismatch = test.Judge(Run(executable, test.inputs)))
        FAIL() << *mismatch << (run > 1 ? fmt::format("\non run {} of one executable", run) : "");
    }
  }

  void RunFile(const std::string& program, const std::string& out,
               std::span<const std::string> inputs) const {
    std::vector<HostArray> arguments;
    for (const std::string& input : inputs) arguments.push_back(ReadNpy(input));
    const std::vector<HostArray> results =
        Run(device().Compile(Program::FromFile(program)), arguments);
    for (size_t i = 0; i < results.size(); ++i) {
      const std::string path = std::filesystem::path(out) / fmt::format("{}.npy", i);
      try {
        WriteNpy(path, results[i]);
      } catch (const Error& error) {
        GTEST_SKIP() << error.what();  // It is not the backend's failure.
      }
      findings().note += fmt::format("{}: {}\n", path, results[i].type().ToString());
    }
  }

  std::vector<std::string> recipe_;
};

}  // namespace

suite::Case CheckCase(const check::FileTest& test) {
  return {.id = test.id,
          .recipe = {"check", test.path, std::to_string(test.section), test.function}};
}

suite::Case RunCase(const std::string& program, const std::vector<std::string>& inputs,
                    const std::string& out) {
  suite::Case run{.id = program, .recipe = {"run", program, out}};
  run.recipe.insert(run.recipe.end(), inputs.begin(), inputs.end());
  return run;
}

suite::Case CostCase(const std::string& program) {
  return {.id = program, .recipe = {"cost", program}};
}

suite::Case UlpCase(const suite::Sweep& sweep) {
  suite::Case ulp = SweepCase(sweep);
  ulp.recipe = {"ulp", std::to_string(static_cast<int>(sweep.op)),
                std::to_string(static_cast<int>(sweep.type)),
                std::to_string(static_cast<int>(sweep.kind)), std::to_string(sweep.samples)};
  return ulp;
}

suite::CaseTest* MakeFromRecipe(const std::vector<std::string>& recipe) {
  if (recipe[0] == suite::kWorkloadRecipe) return suite::MakeWorkloadTest(recipe);
  if (recipe[0] != "ulp") return new RecipeTest(recipe);
  return suite::SweepCase({static_cast<ir::OpKind>(std::stoi(recipe[1])),
                           static_cast<ElementType>(std::stoi(recipe[2])),
                           static_cast<suite::Sweep::Kind>(std::stoi(recipe[3])),
                           std::stoll(recipe[4])})
      .make();
}

}  // namespace assay::cli
