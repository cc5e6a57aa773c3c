#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <map>
#include <thread>

#include "assay/conformance/faults/planting.h"

namespace assay::faults {
namespace {

void RecompileOnEveryRun(PJRT_Api& api) {
  static std::map<PJRT_LoadedExecutable*, std::chrono::nanoseconds> costs;
  api.PJRT_Client_Compile = [](PJRT_Client_Compile_Args* args) {
    const auto start = std::chrono::steady_clock::now();
    PJRT_Error* const error = Inner().PJRT_Client_Compile(args);
    costs[args->executable] = std::chrono::steady_clock::now() - start;
    return error;
  };
  PlantEach(api, {ASSAY_BEFORE(PJRT_LoadedExecutable_Execute,
                               std::this_thread::sleep_for(costs[args->executable]))});
}

void Leak() {
  static std::atomic<void*> last;  // So that the compiler cannot drop the allocation.
  last = std::malloc(24);
}

void LeakIntoAList() {
  static std::vector<std::array<char, 32>> records;
  records.emplace_back();
}

void SlowDown() {
  static std::atomic<int> calls = 0;
  std::this_thread::sleep_for(std::chrono::nanoseconds(200) * std::max(++calls - 1000, 0));
}

void SleepForSquareOf(double size, double nanoseconds) {
  std::this_thread::sleep_for(std::chrono::duration<double, std::nano>(size * size * nanoseconds));
}

// Each run of a program with the op takes time that grows with the square of its argument's size.
template <ir::OpKind kOp>
void RunQuadratically(PJRT_Api& api) {
  static std::map<PJRT_LoadedExecutable*, bool> has_op;
  PlantEach(api, {
    ASSAY_AFTER(PJRT_Client_Compile, has_op[args->executable] = Mentions(*args, Info(kOp).name)),
        ASSAY_BEFORE(PJRT_LoadedExecutable_Execute,
                     if (has_op[args->executable]) SleepForSquareOf(
                         static_cast<double>(TypeOf(args->argument_lists[0][0]).size()), 0.2))
  });
}

// As a pass would that goes through the whole program once for each branch.
void VisitEachPairOfBranches(const PJRT_Client_Compile_Args& args) {
  const std::optional<ir::Module> module = ModuleWith(args, "if");
  if (!module) return;
  const auto branches =
      std::ranges::count(module->Entry().body.ops, ir::OpKind::kIf, &ir::Op::kind);
  SleepForSquareOf(static_cast<double>(branches), 100'000);
}

// As a compiler would that writes out code for each element, and then compares all the pieces.
void UnrollArrays(const PJRT_Client_Compile_Args& args) {
  const std::optional<ir::Module> module = ModuleWith(args, "multiply");
  if (!module || module->Entry().body.parameters.empty()) return;
  const ir::Function& entry = module->Entry();
  SleepForSquareOf(static_cast<double>(entry.ArrayOf(entry.body.parameters[0]).size()), 0.12);
}

PJRT_Error* ExecuteTwiceAsSlowly(PJRT_LoadedExecutable_Execute_Args* args) {
  const auto start = std::chrono::steady_clock::now();
  if (PJRT_Error* const error = Inner().PJRT_LoadedExecutable_Execute(args)) return error;
  AwaitBuffer(args->output_lists[0][0]);
  for (const auto end = start + 2 * (std::chrono::steady_clock::now() - start);
       std::chrono::steady_clock::now() < end;) {
  }
  return nullptr;
}

constexpr std::array kPerformanceDefects = std::to_array<Defect>({
    {"false_asynchrony", "synchronous_execute", "PERF-1",
     ASSAY_AFTER(PJRT_LoadedExecutable_Execute, AwaitBuffer(args->output_lists[0][0]))},
    {"overhead", "recompiles", "PERF-2", RecompileOnEveryRun},
    {"overhead", "slows_down", "PERF-3", ASSAY_BEFORE(PJRT_LoadedExecutable_Execute, SlowDown())},
    {"leaks", "leaks", "PERF-4", ASSAY_BEFORE(PJRT_LoadedExecutable_Execute, Leak())},
    {"leaks", "leaks_into_a_list", "PERF-4",
     ASSAY_BEFORE(PJRT_LoadedExecutable_Execute, LeakIntoAList())},
    {"overhead", "quadratic_arguments", "PERF-5",
     ASSAY_BEFORE(PJRT_LoadedExecutable_Execute,
                  SleepForSquareOf(static_cast<double>(args->num_args), 400))},
    {"overhead", "queue_on_every_call", "PERF-7",
     ASSAY_BEFORE(PJRT_LoadedExecutable_Execute,
                  std::this_thread::sleep_for(std::chrono::microseconds(500)))},
    {"overhead", "thread_on_every_call", "PERF-7",
     ASSAY_BEFORE(PJRT_LoadedExecutable_Execute, std::thread([] {}).join())},
    {"overhead", "quadratic_fft", "PERF-8", RunQuadratically<ir::OpKind::kFft>},
    {"overhead", "quadratic_running_sum", "PERF-8", RunQuadratically<ir::OpKind::kReduceWindow>},
    {"overhead", "compile_unrolls_arrays", "PERF-9",
     ASSAY_BEFORE(PJRT_Client_Compile, UnrollArrays(*args))},
    {"overhead", "quadratic_compile", "PERF-9",
     ASSAY_BEFORE(PJRT_Client_Compile, VisitEachPairOfBranches(*args))},
    // These two are for `assay bench`: one for its checks, and one that only a baseline shows.
    {"overhead", "products_subtract", "",
     ASSAY_MISCOMPILE("stablehlo.multiply", "stablehlo.subtract")},
    {"overhead", "twice_as_slow", "",
     ASSAY_REPLACE(PJRT_LoadedExecutable_Execute, return ExecuteTwiceAsSlowly(args);)},
    {"overhead", "quadratic_upload", "PERF-6",
     ASSAY_BEFORE(PJRT_Client_BufferFromHostBuffer,
                  SleepForSquareOf(static_cast<double>(args->dims[0]), 6e-7))},
});

}  // namespace

std::span<const Defect> PerformanceDefects() { return kPerformanceDefects; }

}  // namespace assay::faults
