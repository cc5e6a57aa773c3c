// Assay's own compiler, behind the SDK's interface for any.
#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"
#include "assay/core/ir/text/reader.h"
#include "assay/plugins/sdk/kernels/spread_plans.h"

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

class PlanCompiler final : public SpreadingCompiler {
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
    ir::Module module = ReadModule(source);
    if (compiler::HasShardyOps(module))
      module = std::move(compiler::Partition(module, CompileTarget()).pieces[0].module);
    return CompilePlan(std::move(device), module, scatter_, source.saved());
  }

  std::unique_ptr<SpreadProgram> Spread(std::vector<std::shared_ptr<Stream>> streams,
                                        const CompileTarget& target,
                                        const Source& source) override {
    return std::make_unique<SpreadPlans>(std::move(streams), ReadModule(source), target, scatter_,
                                         source.saved());
  }

 private:
  ScatterOutOfRange scatter_ = ScatterOutOfRange::kElement;
};

}  // namespace

std::shared_ptr<Compiler> KernelCompiler() { return std::make_shared<PlanCompiler>(); }

}  // namespace assay::sdk
