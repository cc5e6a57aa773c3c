#include "assay/plugins/cpu/jit.h"

#include <llvm/Config/llvm-config.h>
#include <llvm/ExecutionEngine/Orc/CompileUtils.h>
#include <llvm/ExecutionEngine/Orc/LLJIT.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/TargetParser/Host.h>

#include <array>
#include <atomic>
#include <bit>
#include <map>
#include <mutex>
#include <numeric>

#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"
#include "assay/plugins/cpu/codegen.h"
#include "assay/plugins/cpu/optimizer.h"

namespace assay::cpu {
namespace {

namespace orc = llvm::orc;

// Below this cost a kernel runs for microseconds, and optimising it would take milliseconds.
constexpr double kWorthOptimizing = 20'000;
// Optimising takes longer the more code there is, so each instruction must earn its share too.
constexpr double kWorthOptimizingEach = 2'000;

void Check(llvm::Error error) {
  if (error) Fail(ErrorCode::kInternal, "LLVM: {}", llvm::toString(std::move(error)));
}

template <typename T>
T Unwrap(llvm::Expected<T> expected) {
  Check(expected.takeError());
  return std::forward<T>(*expected);
}

// What the process shares. It is never destroyed, because kernels may still be running at exit.
class Engine {
 public:
  static Engine& Get() {
    static auto* const engine = new Engine;
    return *engine;
  }

  orc::LLJIT& jit() { return *jit_; }
  const std::string& features() const { return features_; }

  // A TargetMachine is costly to make and is not thread-safe, so each is lent to one caller at a
  // time.
  std::shared_ptr<llvm::TargetMachine> BorrowMachine(bool optimizing) {
    std::vector<std::unique_ptr<llvm::TargetMachine>>& idle = idle_[optimizing ? 1 : 0];
    const std::lock_guard lock(mutex_);
    if (idle.empty()) {
      host_.setCodeGenOptLevel(optimizing ? llvm::CodeGenOptLevel::Default
                                          : llvm::CodeGenOptLevel::None);
      idle.push_back(Unwrap(host_.createTargetMachine()));
    }
    llvm::TargetMachine* const machine = idle.back().release();
    idle.pop_back();
    return {machine, [this, &idle](llvm::TargetMachine* returned) {
              const std::lock_guard relock(mutex_);
              idle.emplace_back(returned);
            }};
  }

 private:
  static orc::JITTargetMachineBuilder DetectHost() {
    llvm::InitializeNativeTarget();
    llvm::InitializeNativeTargetAsmPrinter();
    orc::JITTargetMachineBuilder host = Unwrap(orc::JITTargetMachineBuilder::detectHost());
    host.getOptions().AllowFPOpFusion = llvm::FPOpFusion::Strict;
    host.setRelocationModel(llvm::Reloc::PIC_).setCodeModel(llvm::CodeModel::Small);
    return host;
  }

  std::string SortedFeatures() const {
    std::vector<std::string> features = host_.getFeatures().getFeatures();
    std::ranges::sort(features);
    return Join(features, ",");
  }

  Engine()
      : host_(DetectHost()),
        features_(SortedFeatures()),
        jit_(Unwrap(orc::LLJITBuilder()
                        .setJITTargetMachineBuilder(host_)
                        .setPlatformSetUp(orc::setUpInactivePlatform)
                        .create())) {
    // Failures reach the caller of lookup. By default they would be printed as well.
    jit_->getExecutionSession().setErrorReporter(llvm::consumeError);
  }

  orc::JITTargetMachineBuilder host_;
  std::string features_;
  std::unique_ptr<orc::LLJIT> jit_;
  std::mutex mutex_;
  std::array<std::vector<std::unique_ptr<llvm::TargetMachine>>, 2> idle_;
};

std::string KernelName(size_t index) { return fmt::format("kernel{}", index); }

double CostOfRun(const compiler::Kernel& kernel) {
  constexpr double kAssumedTrips = 100;
  return kernel.cost() * (kernel.in_loop ? kAssumedTrips : 1);
}

std::unique_ptr<llvm::Module> NewModule(llvm::LLVMContext& context,
                                        const llvm::TargetMachine& machine) {
  auto module = std::make_unique<llvm::Module>("kernels", context);
  module->setDataLayout(machine.createDataLayout());
  module->setTargetTriple(machine.getTargetTriple().str());
  return module;
}

// For each kernel, the one whose machine code it runs. Kernels that differ only in the size of
// their grids share that of the costliest.
std::vector<size_t> Representatives(std::span<const compiler::Kernel> kernels) {
  std::vector<size_t> order(kernels.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](size_t i) { return CostOfRun(kernels[i]); });
  std::map<std::tuple<bool, bool, int, const std::vector<compiler::Instruction>&>, size_t> first;
  std::vector<size_t> representatives(kernels.size());
  for (const size_t i : order) {
    const compiler::Kernel& kernel = kernels[i];
    representatives[i] =
        first
            .try_emplace({kernel.rows == 1, kernel.columns == 1, kernel.buffer_count, kernel.code},
                         i)
            .first->second;
  }
  return representatives;
}

// The object file of the kernels that are worth optimising, or of those that are not. Empty if
// there are none.
std::string CompileTier(std::span<const compiler::Kernel> kernels,
                        std::span<const size_t> representatives, bool optimizing) {
  const auto in_tier = [&](const compiler::Kernel& kernel) {
    const double worth =
        std::max(kWorthOptimizing, kWorthOptimizingEach * static_cast<double>(kernel.code.size()));
    return (CostOfRun(kernel) >= worth) == optimizing;
  };
  if (std::ranges::none_of(representatives, [&](size_t i) { return in_tier(kernels[i]); }))
    return "";
  const std::shared_ptr<llvm::TargetMachine> machine = Engine::Get().BorrowMachine(optimizing);
  llvm::LLVMContext context;
  context.setDiscardValueNames(true);
  const std::unique_ptr<llvm::Module> module = NewModule(context, *machine);
  for (size_t i = 0; i < kernels.size(); ++i) {
    if (representatives[i] == i && in_tier(kernels[i]))
      EmitKernel(kernels[i], KernelName(i), *module);
  }
  if (optimizing) Optimize(*module, *machine, RoutinesOf(kernels));
  return Unwrap(orc::SimpleCompiler(*machine)(*module))->getBuffer().str();
}

// Of all that the machine code depends on.
std::string Fingerprint(std::span<const compiler::Kernel> kernels) {
  std::vector<int64_t> words;
  for (const compiler::Kernel& kernel : kernels) {
    words.insert(words.end(), {kernel.rows, kernel.columns, kernel.buffer_count,
                               std::ssize(kernel.code), std::bit_cast<int64_t>(CostOfRun(kernel))});
    for (const auto& [opcode, type, operands, immediate] : kernel.code) {
      words.insert(words.end(),
                   {static_cast<int64_t>(opcode), static_cast<int64_t>(type), operands[0],
                    operands[1], operands[2], static_cast<int64_t>(immediate)});
    }
  }
  return fmt::format(
      "{} {} {:016x} {:016x}\n", ASSAY_VERSION, CompilerDescription(),
      StableHash(Engine::Get().features()),
      StableHash({reinterpret_cast<const char*>(words.data()), sizeof(words[0]) * words.size()}));
}

}  // namespace

struct CompiledCode::Library {
  Library()
      : dylib(Unwrap(Engine::Get().jit().createJITDylib(fmt::format("program{}", next_id++)))) {}
  Library(const Library&) = delete;
  Library& operator=(const Library&) = delete;
  ~Library() { llvm::consumeError(dylib.getExecutionSession().removeJITDylib(dylib)); }

  static inline std::atomic<uint64_t> next_id = 0;
  orc::JITDylib& dylib;
};

// What is saved is the fingerprint, a line with the size of the first tier, and the two tiers.
CompiledCode::CompiledCode(std::span<const compiler::Kernel> kernels, std::string_view saved) {
  if (kernels.empty()) return;
  const std::string fingerprint = Fingerprint(kernels);
  const std::vector<size_t> representatives = Representatives(kernels);
  if (saved.starts_with(fingerprint)) {
    saved_ = saved;
  } else {
    const std::string plain = CompileTier(kernels, representatives, /*optimizing=*/false);
    saved_ = fmt::format("{}{}\n{}{}", fingerprint, plain.size(), plain,
                         CompileTier(kernels, representatives, /*optimizing=*/true));
  }
  const auto [size, tiers] = llvm::StringRef(saved_).substr(fingerprint.size()).split('\n');
  const auto first_size = static_cast<size_t>(ParseInteger(size).value_or(0));
  orc::LLJIT& jit = Engine::Get().jit();
  library_ = std::make_unique<Library>();
  for (const llvm::StringRef object : {tiers.take_front(first_size), tiers.substr(first_size)}) {
    if (!object.empty())
      Check(jit.addObjectFile(library_->dylib, llvm::MemoryBuffer::getMemBufferCopy(object)));
  }
  orc::SymbolMap symbols;
  for (const MathRoutine* routine : RoutinesOf(kernels)) {
    for (const MathRoutine::Variant& variant : routine->variants) {
      symbols[jit.mangleAndIntern(variant.symbol)] = {orc::ExecutorAddr::fromPtr(variant.address),
                                                      llvm::JITSymbolFlags::Exported};
    }
  }
  if (!symbols.empty()) Check(library_->dylib.define(orc::absoluteSymbols(std::move(symbols))));
  for (const size_t i : representatives) {
    functions_.push_back(
        Unwrap(jit.lookup(library_->dylib, KernelName(i))).toPtr<KernelFunction>());
  }
}

CompiledCode::~CompiledCode() = default;

std::string CompilerDescription() {
  return fmt::format("LLVM {} for {}", LLVM_VERSION_STRING, llvm::sys::getHostCPUName().str());
}

std::string OptimizedIr(const compiler::Kernel& kernel) {
  const std::shared_ptr<llvm::TargetMachine> machine =
      Engine::Get().BorrowMachine(/*optimizing=*/true);
  llvm::LLVMContext context;
  const std::unique_ptr<llvm::Module> module = NewModule(context, *machine);
  EmitKernel(kernel, KernelName(0), *module);
  Optimize(*module, *machine, RoutinesOf({&kernel, 1}));
  std::string text;
  llvm::raw_string_ostream stream(text);
  module->print(stream, nullptr);
  return text;
}

}  // namespace assay::cpu
