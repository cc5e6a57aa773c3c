// Assay's own compiler, behind the SDK's interface for any.
#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"
#include "assay/core/ir/text/printer.h"
#include "assay/core/ir/text/reader.h"
#include "assay/plugins/compiler/partition/partition.h"
#include "assay/plugins/sdk/kernels/plan_program.h"
#include "assay/plugins/sdk/warn.h"

namespace assay::sdk {
namespace {

// JAX passes on the layouts that its user asks for, as XLA writes them: "{1,0}".
void RequireRowMajor(const std::vector<ir::Attributes>& marks) {
  for (const ir::Attributes& mark : marks) {
    const std::string_view layout = mark.Text("mhlo.layout_mode", "default");
    if (!layout.starts_with('{')) continue;
    const std::vector<std::string> axes = SplitList(layout.substr(1, layout.size() - 2));
    for (size_t i = 0; i < axes.size(); ++i) {
      if (axes[i] != std::to_string(axes.size() - 1 - i))
        Unimplemented("device buffers are always row-major, and never {}", Printable(layout));
    }
  }
}

ir::Module ReadModule(const Source& source) {
  ir::Module module = ir::Read(source.code());
  RequireRowMajor(module.Entry().parameter_attributes);
  RequireRowMajor(module.Entry().result_attributes);
  return module;
}

// This compiler has no settings. A script that was written for XLA may still give that one's.
// Any other is a mistake, and a host that takes warnings has filters to say how grave.
void CheckCompileOptions(const Options& overrides) {
  for (const auto& [name, value] : overrides) {
    const bool is_xla =
        name.starts_with("xla_") || name.ends_with("_effort") || name.ends_with("_level");
    // The words are XLA's, which JAX's users may look for.
    if (!is_xla && !HostTakesWarnings()) Invalid("No such compile option: '{}'", Printable(name));
    WarnHost({warning_category::kIgnoredOption,
              fmt::format("the compile option {} has no effect here", Printable(name))});
  }
}

class PlanCompiler final : public GridCompiler {
 public:
  std::string Configure(CreateOptions& options) override {
    const std::string value = options.Text("scatter_out_of_range", "element");
    if (value == "element") return "";
    if (value != "window") {
      Invalid(R"(the option scatter_out_of_range must be "element" or "window", not "{}")",
              Printable(value));
    }
    scatter_ = ScatterOutOfRange::kWindow;
    return "-window";
  }

  std::unique_ptr<Program> Compile(std::shared_ptr<Device> device, const Source& source) override {
    // A backend's own compiler may hand programs on to this one.
    class Alone final : public Program {
     public:
      explicit Alone(std::shared_ptr<const Program> inner)
          : Program(inner->signature(), inner->cost()), inner_(std::move(inner)) {}
      Memories Run(Memories arguments) const override { return inner_->Run(std::move(arguments)); }
      std::string Save() const override { return inner_->Save(); }
      size_t PeakAllocation() const override { return inner_->PeakAllocation(); }

     private:
      std::shared_ptr<const Program> inner_;
    };
    const CompiledGrid compiled = CompileGrid({std::move(device)}, {}, source);
    if (compiled.communicates)
      Unimplemented("a program that calls on the host needs this compiler to be the backend's own");
    return std::make_unique<Alone>(compiled.programs[0]);
  }

  CompiledGrid CompileGrid(const std::vector<std::shared_ptr<Device>>& devices,
                           const CompileTarget& target, const Source& source) override {
    CheckCompileOptions(target.overrides);
    ir::Module module = ReadModule(source);
    const std::vector<ir::Attributes> marks = module.Entry().result_attributes;
    std::string outline;
    if (target.partitions > 1 || compiler::HasManualComputation(module)) {
      compiler::Partitioned partitioned = compiler::Partition(module, target);
      if (target.partitions > 1) outline = ir::Print(compiler::Outline(partitioned));
      module = std::move(partitioned.module);
    }
    CompiledGrid compiled = CompilePlans(devices, module, {target.replicas, target.partitions},
                                         scatter_, source.saved());
    compiled.outline = std::move(outline);
    for (size_t i = 0; i < std::min(marks.size(), compiled.outputs.size()); ++i)
      compiled.outputs[i].memory_kind = marks[i].Text("mhlo.memory_kind", "");
    return compiled;
  }

 private:
  ScatterOutOfRange scatter_ = ScatterOutOfRange::kElement;
};

}  // namespace

std::shared_ptr<Compiler> KernelCompiler() { return std::make_shared<PlanCompiler>(); }

}  // namespace assay::sdk
