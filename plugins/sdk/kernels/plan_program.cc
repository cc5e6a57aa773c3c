#include "assay/plugins/sdk/kernels/plan_program.h"

#include <algorithm>

#include "assay/core/base/elements.h"
#include "assay/core/base/fail.h"
#include "assay/plugins/compiler/compile.h"
#include "assay/plugins/compiler/footprint.h"
#include "assay/plugins/sdk/kernels/donation.h"
#include "assay/plugins/sdk/kernels/requests.h"
#include "assay/plugins/sdk/ordering/event.h"
#include "assay/plugins/sdk/ordering/exit_guard.h"

namespace assay::sdk {
namespace {

// It starts the saved kernels of a program that drops whole windows. A backend need not check that
// what it restores was made from the same kernels, so it is never given those of the other way.
constexpr std::string_view kWindowMark = "scatter_out_of_range=window\n";

compiler::Target TargetOf(const Device& device, ScatterOutOfRange scatter) {
  compiler::Target target = device.target();
  target.drops_scatter_windows = scatter == ScatterOutOfRange::kWindow;
  return target;
}

std::unique_ptr<Kernels> CompileOrRestore(Device& device, const compiler::Plan& plan,
                                          ScatterOutOfRange scatter, std::string_view saved) {
  const bool is_marked = saved.starts_with(kWindowMark);
  if (saved.empty() || is_marked != (scatter == ScatterOutOfRange::kWindow))
    return device.Compile(plan.kernels);
  if (is_marked) saved.remove_prefix(kWindowMark.size());
  return device.Restore(plan.kernels, saved);
}

class PlanProgram final : public ProcessProgram {
 public:
  PlanProgram(std::shared_ptr<Device> device, compiler::Plan plan, std::vector<bool> donated,
              ScatterOutOfRange scatter, std::string_view saved, uint32_t process)
      : ProcessProgram(
            {plan.name, plan.parameter_types, plan.result_types, std::move(donated)},
            {plan.cost.flops, plan.cost.transcendentals, plan.cost.bytes, plan.cost.unknowns}),
        device_(std::move(device)),
        scatter_(scatter),
        plan_(std::move(plan)),
        kernels_(CompileOrRestore(*device_, plan_, scatter, saved)) {
    for (const compiler::Request& request : plan_.requests) servers_.emplace_back(request);
    if (plan_.process_constant) SetPartBits(plan_.constants[*plan_.process_constant], 0, process);
    for (const HostArray& constant : std::exchange(plan_.constants, {})) {
      constants_.push_back(device_->Allocate(constant.bytes().size()));
      device_->Write(*constants_.back(), 0, constant.bytes());
    }
  }

  bool communicates() const override { return !servers_.empty(); }

  // Each feeds the plan to the device's queue and waits for it.
  Memories Run(Memories arguments) const override;
  Memories RunAs(const Process& process, Memories arguments) const override;

  std::string Save() const override {
    std::string saved = kernels_->Save();
    if (scatter_ == ScatterOutOfRange::kWindow && !saved.empty()) saved.insert(0, kWindowMark);
    return saved;
  }

  size_t PeakAllocation() const override {
    return compiler::PeakAllocation(plan_, UnsharesResults());
  }

 private:
  class Runner;

  // Whether each result gets memory that no argument, constant or other result has. An application
  // can write to the host's memory, through an address or an array that it lent. Only a run writes
  // to any other, and it first copies what is shared.
  bool UnsharesResults() const { return device_->is_host(); }

  std::shared_ptr<Device> device_;
  ScatterOutOfRange scatter_;
  compiler::Plan plan_;
  std::unique_ptr<Kernels> kernels_;
  Memories constants_;
  std::vector<RequestServer> servers_;
};

// The slots of one run, and what each kind of step does to them.
class PlanProgram::Runner {
 public:
  Runner(const PlanProgram& program, const Process* process)
      : program_(program),
        process_(process),
        device_(*program.device_),
        slots_(program.plan_.slot_count) {}

  Memories Run(Memories arguments) {
    const compiler::Plan& plan = program_.plan_;
    for (size_t i = 0; i < arguments.size(); ++i) {
      if (arguments[i]->borrowed) borrowed_.push_back(arguments[i]);
      slots_[plan.parameters[i]] = std::move(arguments[i]);
    }
    Memories results = std::move(arguments);  // Only for its capacity.
    results.clear();
    try {
      RunSteps(plan.steps);
      TakeResults(results);
    } catch (...) {
      Attempt([&] { device_.Finish(); });  // What is queued must not outlive its kernels.
      throw;
    }
    device_.Finish();
    return results;
  }

  void operator()(const compiler::Allocate& step) {
    slots_[step.slot] = device_.AllocateInQueue(step.bytes);
  }
  void operator()(const compiler::LoadConstant& step) {
    slots_[step.slot] = program_.constants_[step.constant];
  }
  void operator()(const compiler::Call& step) { device_.Call(step.call, Buffers(step.buffers)); }
  void operator()(const compiler::Launch& step) {
    device_.Launch(*program_.kernels_, step.kernel, Buffers(step.buffers), step.parameter);
  }

  void operator()(const compiler::Serve& step) {
    device_.Finish();
    Memories operands;
    for (const compiler::Slot slot : step.operands) operands.push_back(slots_[slot]);
    Memories results = program_.servers_[step.request].Serve(program_.device_, *process_, operands);
    for (size_t i = 0; i < results.size(); ++i) slots_[step.results[i]] = std::move(results[i]);
  }

  void operator()(const compiler::Share& step) {
    for (const compiler::Slot slot : step.from) shared_.push_back(slots_[slot]);
    for (size_t i = 0; i < shared_.size(); ++i) slots_[step.to[i]] = std::move(shared_[i]);
    shared_.clear();
  }

  void operator()(const compiler::MakeWritable& step) { Unshare(slots_[step.slot], step.bytes); }

  void operator()(const compiler::Release& step) {
    for (const compiler::Slot slot : step.slots) slots_[slot] = nullptr;
  }

  void operator()(const compiler::Loop& step) {
    for (RunSteps(step.condition); ReadScalar(step.predicate, ElementType::kBool) != 0;
         RunSteps(step.condition)) {
      RunSteps(step.body);
    }
  }

  void operator()(const compiler::Repeat& step) {
    // Now and then the device catches up, which bounds its queue and the wait at exit.
    constexpr int64_t kTripsAhead = 256;
    for (int64_t trip = 0; trip < step.trips; ++trip) {
      RunSteps(step.body);
      if (++trips_ % kTripsAhead == 0) device_.Finish();
    }
  }

  void operator()(const compiler::Branch& step) {
    RunSteps(step.branches[std::min<size_t>(ReadScalar(step.selector, step.selector_type),
                                            step.branches.size() - 1)]);
  }

 private:
  void RunSteps(const compiler::Steps& steps) {
    for (const compiler::Step& step : steps) {
      ExitGuard::Check();
      std::visit(*this, step.action);
    }
  }

  // Points `memory` at a copy, unless it is the device's own and nothing else refers to it.
  void Unshare(std::shared_ptr<Memory>& memory, size_t bytes) {
    const bool alone = memory.use_count() == 1;
    // use_count orders nothing. Taking a reference puts other threads' last reads before our
    // writes.
    const std::shared_ptr<Memory> original = memory;
    if (alone && !original->borrowed) return;
    std::shared_ptr<Memory> copy = device_.AllocateInQueue(bytes);
    device_.Copy(*original, *copy, bytes);
    memory = std::move(copy);
  }

  void TakeResults(Memories& results) {
    const compiler::Plan& plan = program_.plan_;
    results.reserve(plan.results.size());
    for (const compiler::Slot slot : plan.results) results.push_back(slots_[slot]);
    slots_.clear();
    if (!program_.UnsharesResults()) return;
    for (size_t i = 0; i < results.size(); ++i) Unshare(results[i], plan.result_types[i].bytes());
  }

  std::span<Memory* const> Buffers(const compiler::Slots& slots) {
    buffers_.clear();
    for (const compiler::Slot slot : slots) buffers_.push_back(slots_[slot].get());
    return buffers_;
  }

  // A negative i32 comes out as a large number.
  uint32_t ReadScalar(compiler::Slot slot, ElementType type) {
    device_.Finish();
    uint32_t value = 0;
    device_.Read(*slots_[slot],
                 std::as_writable_bytes(std::span(&value, 1)).first(ByteWidth(type)));
    return value;
  }

  const PlanProgram& program_;
  const Process* process_;  // Null unless the program communicates.
  Device& device_;
  Memories slots_;
  Memories borrowed_;  // Dropping one gives its array back, so they outlast the queued work.
  int64_t trips_ = 0;  // Of all counted loops.
  // Kept between steps only for their capacity.
  Memories shared_;
  std::vector<Memory*> buffers_;
};

Memories PlanProgram::Run(Memories arguments) const {
  if (communicates()) Fail(ErrorCode::kFailedPrecondition, "the program must run as a process");
  return Runner(*this, nullptr).Run(std::move(arguments));
}

Memories PlanProgram::RunAs(const Process& process, Memories arguments) const {
  return Runner(*this, &process).Run(std::move(arguments));
}

}  // namespace

CompiledGrid CompilePlans(const std::vector<std::shared_ptr<Device>>& devices,
                          const ir::Module& module, const ir::Grid& grid, ScatterOutOfRange scatter,
                          std::string_view saved) {
  const auto plan_for = [&](const Device& device) {
    return compiler::Compile(module, TargetOf(device, scatter), {grid, HasHostFunction});
  };
  compiler::Plan plan = plan_for(*devices[0]);
  const std::vector<bool> donated = DonatedParameters(module.Entry(), plan);
  CompiledGrid compiled{.communicates = !plan.requests.empty()};
  for (const compiler::Request& request : plan.requests)
    compiled.exchanges |= std::holds_alternative<compiler::Exchange>(request.work);
  for (const bool is_token : plan.result_is_token) compiled.outputs.push_back({is_token});
  if (devices.size() == 1) {
    compiled.programs = {
        std::make_shared<PlanProgram>(devices[0], std::move(plan), donated, scatter, saved, 0)};
    return compiled;
  }
  // Devices of one kind have one plan, and restore the kernels that the first has compiled.
  std::string kernels(saved);
  for (uint32_t process = 0; process < devices.size(); ++process) {
    const std::shared_ptr<Device>& device = devices[process];
    const bool is_like_first = device->kind() == devices[0]->kind();
    compiled.programs.push_back(
        std::make_shared<PlanProgram>(device, is_like_first ? plan : plan_for(*device), donated,
                                      scatter, is_like_first ? kernels : "", process));
    if (process == 0) kernels = compiled.programs[0]->Save();
  }
  return compiled;
}

}  // namespace assay::sdk
