// Unlike defects, these meet the whole suite and each other. So each is safe for threads and for
// short structs, leaks nothing, and passes its call on.
#include "assay/conformance/faults/behaviours.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <mutex>
#include <utility>

#include "assay/conformance/faults/planting.h"
#include "assay/conformance/faults/removed_calls.h"
#include "assay/core/base/float_codec.h"
#include "assay/core/ir/bytecode/version.h"
#include "assay/core/ir/text/printer.h"

namespace assay::faults {
namespace {

// What a behaviour knows about some executables.
template <typename Fact>
class ByExecutable {
 public:
  void Set(PJRT_LoadedExecutable* executable, Fact fact) {
    const std::lock_guard lock(mutex_);
    facts_.insert_or_assign(executable, fact);
  }
  Fact Get(PJRT_LoadedExecutable* executable) {
    const std::lock_guard lock(mutex_);
    const auto found = facts_.find(executable);
    return found == facts_.end() ? Fact() : found->second;
  }
  Fact Take(PJRT_LoadedExecutable* executable) {
    const std::lock_guard lock(mutex_);
    const auto node = facts_.extract(executable);
    return node ? node.mapped() : Fact();
  }

 private:
  std::mutex mutex_;
  std::map<PJRT_LoadedExecutable*, Fact> facts_;
};

void AwaitArguments(const PJRT_LoadedExecutable_Execute_Args& args) {
  if (IsWhole(args)) std::ranges::for_each(ArgumentsOf(args), AwaitBuffer);
}

// The host reads the condition after each step, so Execute lasts as long as the loop.
void RunLoopsFromTheHost(PJRT_Api& api) {
  static auto& loops = *new ByExecutable<bool>;
  PlantEach(api, {
    ASSAY_AFTER(PJRT_Client_Compile,
                if (error == nullptr) loops.Set(
                    args->executable, CodeOf(*args).find("while") != std::string_view::npos)),
        ASSAY_AFTER(PJRT_LoadedExecutable_Execute,
                    if (error == nullptr && loops.Get(args->executable))
                        AwaitBuffer(args->output_lists[0][0]))
  });
}

template <int kLine>
void InformOnce() {
  static std::atomic<bool> has_informed = false;
  constexpr std::array kNews = {"service started", "loaded the math library", "made a stream",
                                "pinned some memory", "service stopped"};
  if (!has_informed.exchange(true))
    std::fprintf(stderr, "I1225 10:00:00.000000 1 service.cc:148] %s\n", kNews[kLine]);
}

void LogInformation(PJRT_Api& api) {
  PlantEach(api, {ASSAY_BEFORE(PJRT_Client_Create, InformOnce<0>()),
                  ASSAY_BEFORE(PJRT_Client_Compile, InformOnce<1>()),
                  ASSAY_BEFORE(PJRT_LoadedExecutable_Execute, InformOnce<2>()),
                  ASSAY_BEFORE(PJRT_Client_BufferFromHostBuffer, InformOnce<3>())});
  std::atexit(InformOnce<4>);
}

void ReportUnknownFlops(PJRT_Executable_GetCostAnalysis_Args& args) {
  static const PJRT_NamedValue kUnknown{.struct_size = PJRT_NamedValue_STRUCT_SIZE,
                                        .name = "flops",
                                        .name_size = 5,
                                        .type = PJRT_NamedValue_kFloat,
                                        .float_value = -1,
                                        .value_size = 1};
  args.properties = &kUnknown;
  args.num_properties = 1;
}

bool ConvolvesIntegers(const PJRT_Client_Compile_Args& args) {
  bool found = false;
  const ir::Module module = ModuleWith(args, "conv").value_or(ir::Module());
  for (const ir::Function& function : module.functions) {
    ir::Walk(function.body, [&](const ir::Op& op) {
      found |= op.kind == ir::OpKind::kConvolution &&
               !IsInexact(function.ArrayOf(op.operands[0]).element);
    });
  }
  return found;
}

bool HasF64OrComplex(const PJRT_Client_Compile_Args& args) {
  const ir::Module module = ModuleWith(args, "").value_or(ir::Module());
  return std::ranges::any_of(module.functions, [](const ir::Function& function) {
    return std::ranges::any_of(function.types, [](const ir::Type& type) {
      return type.is_array() &&
             (type.array.element == ElementType::kF64 || IsComplex(type.array.element));
    });
  });
}

template <bool (*kLacks)(const PJRT_Client_Compile_Args&)>
void RefusePrograms(PJRT_Api& api) {
  PlantEach(api, {
    ExplainRefusal, ASSAY_BEFORE(PJRT_Client_Compile, if (kLacks(*args)) return Refusal())
  });
}

ir::Values BackwardsIfAFloatSum(const ir::Op& reduce, ir::Values x) {
  const std::vector<ir::Op>& body = reduce.regions[0].ops;
  if (IsInexact(x[0].element()) && body.size() == 1 && body[0].kind == ir::OpKind::kAdd)
    x[0] = Reverse(x[0], reduce.attributes.Integers("dimensions"));
  return x;
}

// For each executable with a reduction, another that sums backwards.
ByExecutable<PJRT_LoadedExecutable*>& Twins() {
  static auto& twins = *new ByExecutable<PJRT_LoadedExecutable*>;
  return twins;
}

PJRT_Error* CompileWithTwin(PJRT_Client_Compile_Args& args, CompileCall next) {
  if (PJRT_Error* const error = next(&args)) return error;
  std::optional<ir::Module> module = ModuleWith(args, "reduce");
  if (!module || !WrapOps(*module, ir::OpKind::kReduce, /*before=*/true, BackwardsIfAFloatSum))
    return nullptr;
  // It would otherwise warn a second time of a donation that cannot be used.
  for (ir::Function& function : module->functions) function.parameter_attributes.clear();
  PJRT_LoadedExecutable* const first = args.executable;
  if (PJRT_Error* const error = CompileText(args, ir::Print(*module), next)) return error;
  Twins().Set(first, std::exchange(args.executable, first));
  return nullptr;
}

void SumInVaryingOrder(PJRT_Api& api) {
  static std::atomic<int> runs = 0;
  PlantEach(api, {
    ASSAY_REPLACE(PJRT_Client_Compile, return CompileWithTwin(*args, next);),
        ASSAY_BEFORE(
            PJRT_LoadedExecutable_Execute,
            if (auto* const twin = IsWhole(*args) ? Twins().Get(args->executable) : nullptr;
                twin != nullptr && ++runs % 2 == 0) args->executable = twin),
        ASSAY_AFTER(
            PJRT_LoadedExecutable_Destroy, if (auto* const twin = Twins().Take(args->executable)) {
              args->executable = twin;
              inner();
            })
  });
}

// An f64 holds the product of two f32s exactly.
void FuseMultiplyAdds(ir::Function& function, ir::Region& region) {
  std::map<ir::ValueId, std::vector<ir::ValueId>> factors;
  for (ir::Op& op : std::exchange(region.ops, {})) {
    for (ir::Region& inner : op.regions) FuseMultiplyAdds(function, inner);
    if (op.kind == ir::OpKind::kMultiply &&
        function.ArrayOf(op.results[0]).element == ElementType::kF32)
      factors[op.results[0]] = op.operands;
    const auto is_product = [&](ir::ValueId value) { return factors.contains(value); };
    const bool adds = op.kind == ir::OpKind::kAdd || op.kind == ir::OpKind::kSubtract;
    if (adds && std::ranges::any_of(op.operands, is_product)) {
      const ArrayType wide{ElementType::kF64, function.ArrayOf(op.results[0]).dims};
      const auto emit = [&](ir::OpKind kind, std::vector<ir::ValueId> operands) {
        region.ops.push_back(
            {.kind = kind, .operands = std::move(operands), .results = {function.NewValue(wide)}});
        return region.ops.back().results[0];
      };
      const auto widen = [&](ir::ValueId value) { return emit(ir::OpKind::kConvert, {value}); };
      const ir::ValueId product = *std::ranges::find_if(op.operands, is_product);
      const ir::ValueId exact =
          emit(ir::OpKind::kMultiply, {widen(factors[product][0]), widen(factors[product][1])});
      const bool is_first = op.operands[0] == product;
      const ir::ValueId other = widen(op.operands[is_first ? 1 : 0]);
      op.operands = {is_first ? emit(op.kind, {exact, other}) : emit(op.kind, {other, exact})};
      op.kind = ir::OpKind::kConvert;
    }
    region.ops.push_back(std::move(op));
  }
}

PJRT_Error* CompileFused(PJRT_Client_Compile_Args& args, CompileCall next) {
  std::optional<ir::Module> module = ModuleWith(args, "multiply");
  if (!module) return next(&args);
  for (ir::Function& function : module->functions) FuseMultiplyAdds(function, function.body);
  return CompileText(args, ir::Print(*module), next);
}

bool AllowsTf32(const ir::Op& op) {
  if (op.kind != ir::OpKind::kDotGeneral && op.kind != ir::OpKind::kConvolution) return false;
  if (op.attributes.Find("algorithm") != nullptr) return false;
  const ir::Attribute* const config = op.attributes.Find("precision_config");
  return config == nullptr || std::ranges::none_of(config->items, [](const ir::Attribute& each) {
           return each.text == "HIGHEST";
         });
}

ChosenOps ProductsThatAllowTf32(const ir::Function& function) {
  ChosenOps products;
  ir::Walk(function.body, [&](const ir::Op& op) {
    if (AllowsTf32(op) && function.ArrayOf(op.operands[0]).element == ElementType::kF32)
      products.insert(&op);
  });
  return products;
}

ir::Values RoundedToTf32(const ir::Op& /*product*/, ir::Values factors) {
  for (ir::Value& factor : factors) {
    if (factor.element() != ElementType::kF32) continue;
    // The largest numbers would round up to infinity.
    const ir::Value rounded = WithFractionBits(factor, 10);
    factor = Select(Apply(ir::OpKind::kIsFinite, rounded), rounded, factor);
  }
  return factors;
}

PJRT_Error* CompileWithTf32(PJRT_Client_Compile_Args& args, CompileCall next) {
  const auto edit = [](ir::Module& module) {
    return WrapOps(module, ProductsThatAllowTf32, /*before=*/true, RoundedToTf32);
  };
  return CompileEdited(args, edit, next);
}

// As the conversion instructions of GPUs do. A NaN stays one.
ir::Values Saturated(const ir::Op& /*convert*/, const ir::Values& x) {
  const ElementType to = x[1].element();
  if (x[0].element() != ElementType::kF32 || !IsNarrow(to) || !IsFloat(to)) return {x[1]};
  const double largest = DecodeFloat(to, LargestBits(to));
  const ir::Value clamped =
      Apply(ir::OpKind::kClamp, {Like(x[0], -largest), x[0], Like(x[0], largest)});
  const ir::Value saturated = Convert(clamped, to);
  return {Info(to).has.infinity ? Select(Apply(ir::OpKind::kIsFinite, x[0]), saturated, x[1])
                                : saturated};
}

PJRT_Error* CompileSaturating(PJRT_Client_Compile_Args& args, CompileCall next) {
  const auto edit = [](ir::Module& module) {
    return WrapOps(module, ir::OpKind::kConvert, /*before=*/false, Saturated);
  };
  return Mentions(args, "f8E") ? CompileEdited(args, edit, next) : next(&args);
}

PJRT_Error* CompileWithNoDonation(PJRT_Client_Compile_Args& args, CompileCall next) {
  std::optional<ir::Module> module = ModuleWith(args, "tf.aliasing_output");
  if (!module) return next(&args);
  for (ir::Function& function : module->functions) function.parameter_attributes.clear();
  return CompileText(args, ir::Print(*module), next);
}

// Only Assay's own plugins have the option. Another keeps its way.
PJRT_Error* CreateDroppingWindows(PJRT_Client_Create_Args& args,
                                  PJRT_Error* (*next)(PJRT_Client_Create_Args*)) {
  PJRT_Error* const error = CreateWith(args, "scatter_out_of_range", std::string("window"), next);
  if (error == nullptr) return nullptr;
  Discard(error);
  return next(&args);
}

void CopyDuringTheCall(PJRT_Client_BufferFromHostBuffer_Args& args) {
  if (args.struct_size >= PJRT_Client_BufferFromHostBuffer_Args_STRUCT_SIZE)
    args.host_buffer_semantics = PJRT_HostBufferSemantics_kImmutableOnlyDuringCall;
}

void AllowOneClient(PJRT_Api& api) {
  static std::atomic<int> clients = 0;
  PlantEach(api, {
    ASSAY_REPLACE(PJRT_Client_Create, if (clients > 0) return AnyError();
                  PJRT_Error* const error = inner(); clients += error == nullptr ? 1 : 0;
                  return error;),
        ASSAY_BEFORE(PJRT_Client_Destroy, clients -= args->client != nullptr ? 1 : 0)
  });
}

void PlantThoseOfXlaGpu(PJRT_Api& api);
void PlantAll(PJRT_Api& api);

constexpr size_t kOfXlaGpu = 9;
constexpr size_t kCombinations = 2;

// A program passes through these from the last to the first.
constexpr std::array kBehaviours = std::to_array<Behaviour>({
    // The first are those of XLA's client for GPUs.
    {"execute_waits_for_every_input", "abi async performance",
     ASSAY_BEFORE(PJRT_LoadedExecutable_Execute, AwaitArguments(*args))},
    {"loops_sync_with_the_host", "async performance", RunLoopsFromTheHost},
    {"information_is_logged", "abi warnings", LogInformation},
    {"flops_are_unknown", "abi",
     ASSAY_AFTER(PJRT_Executable_GetCostAnalysis, ReportUnknownFlops(*args))},
    {"sums_come_in_varying_order", "numerics", SumInVaryingOrder},
    {"multiply_adds_are_fused", "numerics",
     ASSAY_REPLACE(PJRT_Client_Compile, return CompileFused(*args, next);)},
    {"integer_convolution_is_refused", "numerics", RefusePrograms<ConvolvesIntegers>},
    {"part_windows_are_dropped", "numerics",
     ASSAY_REPLACE(PJRT_Client_Create, return CreateDroppingWindows(*args, next);)},
    {"buffers_are_off_the_host", "abi warnings",
     ASSAY_AFTER(PJRT_Buffer_IsOnCpu, args->is_on_cpu = false)},

    {"tf32_at_default", "numerics",
     ASSAY_REPLACE(PJRT_Client_Compile, return CompileWithTf32(*args, next);)},
    {"narrow_floats_saturate", "numerics",
     ASSAY_REPLACE(PJRT_Client_Compile, return CompileSaturating(*args, next);)},
    {"uploads_end_in_the_call", "abi async",
     [](PJRT_Api& api) {
       PlantEach(api, {
         ASSAY_BEFORE(PJRT_Client_BufferFromHostBuffer, CopyDuringTheCall(*args)),
             ASSAY_AFTER(PJRT_Client_BufferFromHostBuffer,
                         if (error == nullptr) AwaitBuffer(args->buffer))
       });
     }},
    {"copies_between_devices_wait", "abi async",
     ASSAY_BEFORE(PJRT_Buffer_CopyToDevice, AwaitBuffer(args->buffer))},
    {"donations_are_declined", "abi async warnings",
     ASSAY_REPLACE(PJRT_Client_Compile, return CompileWithNoDonation(*args, next);)},
    {"one_client_at_a_time", "abi", AllowOneClient},
    {"no_held_buffers", "async",
     [](PJRT_Api& api) { api.PJRT_Client_CreateBuffersForAsyncHostToDevice = nullptr; }},
    {"no_serialization", "abi",
     [](PJRT_Api& api) { RemoveCall(api, "unimplemented:PJRT_Executable_Serialize"); }},
    {"no_f64_or_complex", "", RefusePrograms<HasF64OrComplex>},
    {"text_refused", "abi",
     ASSAY_BEFORE(PJRT_Client_Compile, if (!ir::IsBytecode(CodeOf(*args))) return AnyError())},

    {"those_of_xla_gpu", "abi warnings async performance", PlantThoseOfXlaGpu},
    {"all_together", "", PlantAll},
});

void PlantFirst(PJRT_Api& api, size_t count) {
  for (const Behaviour& behaviour : std::span(kBehaviours).first(count)) behaviour.plant(api);
}

void PlantThoseOfXlaGpu(PJRT_Api& api) { PlantFirst(api, kOfXlaGpu); }
void PlantAll(PJRT_Api& api) { PlantFirst(api, kBehaviours.size() - kCombinations); }

}  // namespace

std::span<const Behaviour> AllBehaviours() { return kBehaviours; }

bool PlantBehaviour(PJRT_Api& api, std::string_view name) {
  const auto* const found = std::ranges::find(kBehaviours, name, &Behaviour::name);
  if (found != kBehaviours.end()) found->plant(api);
  return found != kBehaviours.end();
}

}  // namespace assay::faults
