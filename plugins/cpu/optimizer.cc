#include "assay/plugins/cpu/optimizer.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Target/TargetMachine.h>

#include <deque>

#include "assay/core/base/fail.h"

namespace assay::cpu {
namespace {

// Kernels are plain loop nests with no calls to inline, so most of -O2 would only cost time.
constexpr const char* kPipeline =
    "function(sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,"
    "loop-mssa(loop-rotate,licm),simplifycfg,instcombine<no-verify-fixpoint>,"
    "loop(indvars,loop-deletion,loop-unroll-full),early-cse,simplifycfg,loop-simplify,lcssa,"
    "inject-tli-mappings,loop-vectorize,instcombine<no-verify-fixpoint>,simplifycfg,loop-mssa(licm)"
    ")";

}  // namespace

void Optimize(llvm::Module& module, llvm::TargetMachine& machine,
              const std::set<const MathRoutine*>& routines) {
  llvm::TargetLibraryInfoImpl library(machine.getTargetTriple());
  library.disableAllFunctions();
  std::deque<std::string> manglings;  // LLVM keeps only references to these.
  std::vector<llvm::VecDesc> vectorized;
  for (const MathRoutine* routine : routines) {
    const std::string& scalar = routine->variants[0].symbol;
    const llvm::Function* const declaration = module.getFunction(scalar);
    for (const MathRoutine::Variant& variant : routine->variants) {
      if (declaration == nullptr || variant.lanes == 1) continue;
      manglings.push_back(
          fmt::format("_ZGV_LLVM_N{}{}", variant.lanes, std::string(declaration->arg_size(), 'v')));
      vectorized.emplace_back(scalar, variant.symbol, llvm::ElementCount::getFixed(variant.lanes),
                              /*Masked=*/false, manglings.back());
    }
  }
  library.addVectorizableFunctions(vectorized);

  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager call_graph;
  llvm::ModuleAnalysisManager modules;
  functions.registerPass([&] { return llvm::TargetLibraryAnalysis(library); });
  llvm::PassBuilder builder(&machine);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(call_graph);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, call_graph, modules);

  llvm::ModulePassManager passes;
  if (llvm::Error error = builder.parsePassPipeline(passes, kPipeline)) {
    Fail(ErrorCode::kInternal, "LLVM: {}", llvm::toString(std::move(error)));
  }
  passes.run(module, modules);
}

}  // namespace assay::cpu
