// Whole models, judged as `assay compare` judges a user's.
#include "assay/conformance/models/compare.h"
#include "assay/conformance/models/zoo/zoo.h"
#include "assay/conformance/suites/case_fixture.h"
#include "assay/core/base/fail.h"
#include "assay/core/ir/text/printer.h"

namespace assay::suite {
namespace {

using SubjectMaker = std::function<models::Subject(uint64_t seed)>;

// Only `assay debug` runs a model in the plugin's own process.
class ModelTest final : public CaseTest, private models::Machine {
 public:
  explicit ModelTest(SubjectMaker make) : make_(std::move(make)) {}

 private:
  void Body() override {
    const models::Subject subject = make_(context().seed);
    models::Inspector inspector(*this, profile(), context().seed);
    const models::Judgement judgement = Compare(*this, inspector, profile(), subject.code,
                                                subject.model, {std::chrono::minutes(1)});
    for (const models::Cause& cause : judgement.causes) {
      const programs::Failure& failure = cause.part.failure;
      const bool is_wrong = failure.kind == programs::Failure::Kind::kWrong;
      if (failure.kind == programs::Failure::Kind::kUnsupported) {
        findings().unsupported = cause.Text();
      } else {
        findings().shortfalls.push_back(
            {0, cause.Requirement(), cause.Text(), is_wrong ? failure.miss.lost : HUGE_VAL});
      }
    }
  }

  Execution Execute(std::string_view code, const SharedArrays& inputs, Manner manner) override try {
    const std::string text(code);
    if (!manner.recurs || !executables_.contains(text))
      executables_.insert_or_assign(text, CompileToRun(Program(text)));
    const std::optional<Executable>& executable = executables_.at(text);
    if (!executable) return {.has_run = false};
    std::vector<HostArray> arguments;
    for (const SharedArray& input : inputs) arguments.push_back(AliasOf(*input));
    Execution execution;
    for (HostArray& result : Run(*executable, arguments))
      execution.results.push_back(Share(std::move(result)));
    return execution;
  } catch (const Error& error) {
    using enum programs::Failure::Kind;
    return {.failure =
                programs::Failure{error.code() == ErrorCode::kUnimplemented ? kUnsupported : kError,
                                  error.ToString(), programs::GistOfError(error.what())}};
  }

  void Restart() override { executables_.clear(); }

  SubjectMaker make_;
  std::map<std::string, std::optional<Executable>> executables_;
};

void AddModels(Cases& cases) {
  for (const models::Specimen& specimen : models::Zoo()) {
    for (const ElementType type : {ElementType::kF32, ElementType::kBF16}) {
      const SubjectMaker make = [&specimen, type](uint64_t seed) -> models::Subject {
        const models::Model model = models::Model::Of(specimen.make(type, seed));
        return {ir::Print(model.module), models::Prepared(model.module, model.inputs)};
      };
      const bool is_quick = &specimen == models::Zoo().data() && type == ElementType::kF32;
      cases.push_back({.id = fmt::format("numerics/models/{}/{}", specimen.name, Name(type)),
                       .requirement = "NUM-17",
                       .make = [make] { return new ModelTest(make); },
                       .level = is_quick ? Level::kQuick : Level::kStandard,
                       .needs = FeaturesOf(type),
                       .model = make,
                       .is_of_programs = true});
    }
  }
}

const Registration kModels(AddModels);

}  // namespace
}  // namespace assay::suite
