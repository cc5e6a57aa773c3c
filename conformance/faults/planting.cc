#include "assay/conformance/faults/planting.h"

#include <cstring>
#include <utility>

#include "assay/core/base/fail.h"
#include "assay/core/base/pjrt_types.h"
#include "assay/core/ir/bytecode/version.h"
#include "assay/core/ir/text/printer.h"
#include "assay/core/ir/text/reader.h"

namespace assay::faults {
namespace {

constexpr std::string_view kAddedPrefix = "defect_";

// Adds each change as a function of its own, and a call of that beside the op.
class Wrapper {
 public:
  // `names` has every function's in the module, and gets those that are added.
  Wrapper(ir::Function& function, ChosenOps chosen, bool before, const OpChange& change,
          std::set<std::string>& names)
      : function_(function),
        chosen_(std::move(chosen)),
        before_(before),
        change_(change),
        names_(names) {}

  // Taking a region's ops leaves each at its address, by which it was chosen.
  void Wrap(ir::Region& region) {
    for (ir::Op& op : std::exchange(region.ops, {})) {
      for (ir::Region& inner : op.regions) Wrap(inner);
      if (chosen_.erase(&op) == 0) {
        region.ops.push_back(std::move(op));
      } else if (before_) {
        ir::Op call = Call(op, op.operands);
        for (ir::ValueId& operand : op.operands) call.results.push_back(operand = Twin(operand));
        region.ops.insert(region.ops.end(), {call, op});
      } else {
        const ir::ValueId result = std::exchange(op.results[0], Twin(op.results[0]));
        std::vector<ir::ValueId> arguments = op.operands;
        arguments.push_back(op.results[0]);
        region.ops.insert(region.ops.end(), {op, Call(op, arguments)});
        region.ops.back().results = {result};
      }
    }
  }

  std::vector<ir::Function> added;

 private:
  ir::ValueId Twin(ir::ValueId value) { return function_.NewValue(function_.types[value]); }

  ir::Op Call(const ir::Op& op, const std::vector<ir::ValueId>& arguments) {
    ir::Builder builder;
    ir::Values parameters;
    for (const ir::Type& type : function_.TypesOf(arguments))
      parameters.push_back(builder.Parameter(type));
    ir::Function& callee = added.emplace_back(builder.Finish(change_(op, parameters)).functions[0]);
    size_t number = names_.size();
    do {
      callee.name = fmt::format("{}{}_{}", kAddedPrefix, Info(op.kind).short_name(), number++);
    } while (!names_.insert(callee.name).second);
    callee.is_public = false;
    return {.kind = ir::OpKind::kCall,
            .operands = arguments,
            .attributes = {{"callee", ir::Attribute::Symbol(callee.name)}}};
  }

  ir::Function& function_;
  ChosenOps chosen_;
  bool before_;
  const OpChange& change_;
  std::set<std::string>& names_;
};

}  // namespace

PJRT_Api& Inner() {
  static PJRT_Api api{};
  return api;
}

std::vector<Defect> AllDefects() {
  std::vector<Defect> defects;
  for (const auto list :
       {ProcessDefects, AbiDefects, OptionalCallDefects, GridDefects, NumericsDefects,
        NarrowDefects, WarningDefects, AsyncDefects, PerformanceDefects, ModelDefects})
    std::ranges::copy(list(), std::back_inserter(defects));
  return defects;
}

void PlantEach(PJRT_Api& api, std::initializer_list<void (*)(PJRT_Api&)> parts) {
  for (const auto plant : parts) plant(api);
}

std::string_view CodeOf(const PJRT_Client_Compile_Args& args) {
  if (args.struct_size < PJRT_Client_Compile_Args_STRUCT_SIZE) return {};
  return {args.program->code, args.program->code_size};
}

std::string TextOf(const PJRT_Client_Compile_Args& args) {
  const std::string_view code = CodeOf(args);
  try {
    return ir::IsBytecode(code) ? ir::Print(ir::Read(code)) : std::string(code);
  } catch (const std::exception&) {
    return std::string(code);
  }
}

bool Mentions(const PJRT_Client_Compile_Args& args, std::string_view text) {
  return TextOf(args).find(text) != std::string::npos;
}

PJRT_Error* CompileText(PJRT_Client_Compile_Args& args, std::string text, CompileCall next) {
  PJRT_Program program = *args.program;
  program.code = text.data();
  program.code_size = text.size();
  const PJRT_Program* const original = std::exchange(args.program, &program);
  PJRT_Error* const error = next(&args);
  args.program = original;
  return error;
}

std::optional<ir::Module> ModuleWith(const PJRT_Client_Compile_Args& args, std::string_view word) {
  if (CodeOf(args).find(word) == std::string_view::npos) return std::nullopt;
  try {
    return ir::Read(CodeOf(args));
  } catch (const Error&) {
    return std::nullopt;
  }
}

PJRT_Error* CompileChanged(PJRT_Client_Compile_Args& args, std::string_view from,
                           std::string_view to) {
  std::string text = TextOf(args);
  if (text.find(from) == std::string::npos) return Inner().PJRT_Client_Compile(&args);
  for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
  return CompileText(args, std::move(text));
}

bool IsChloComposite(const ir::Op& op) {
  return op.kind == ir::OpKind::kComposite && op.attributes.Text("name").starts_with("chlo.");
}

std::set<std::string> FunctionsToStrike(const ir::Module& module) {
  std::set<std::string> names = {module.Entry().name};
  for (std::vector<const ir::Function*> left = {&module.Entry()}; !left.empty();) {
    const ir::Function& function = *left.back();
    left.pop_back();
    ir::Walk(function.body, [&](const ir::Op& op) {
      const std::string_view callee = op.callee();
      if (callee.empty() || callee.starts_with(kAddedPrefix) || IsChloComposite(op)) return;
      if (names.emplace(callee).second) left.push_back(module.Find(callee));
    });
  }
  return names;
}

ChosenOps OpsOfKind(const ir::Function& function, ir::OpKind kind) {
  ChosenOps ops;
  ir::Walk(function.body, [&](const ir::Op& op) {
    if (op.kind == kind) ops.insert(&op);
  });
  return ops;
}

bool WrapOps(ir::Module& module, const OpChooser& choose, bool before, const OpChange& change) {
  const std::set<std::string> struck = FunctionsToStrike(module);
  std::set<std::string> names;
  for (const ir::Function& function : module.functions) names.insert(function.name);
  std::vector<ir::Function> added;
  for (ir::Function& function : module.functions) {
    if (!struck.contains(function.name)) continue;
    Wrapper wrapper(function, choose(function), before, change, names);
    wrapper.Wrap(function.body);
    std::ranges::move(wrapper.added, std::back_inserter(added));
  }
  module.functions.insert(module.functions.end(), added.begin(), added.end());
  return !added.empty();
}

bool WrapOps(ir::Module& module, ir::OpKind kind, bool before, const OpChange& change) {
  const auto choose = [kind](const ir::Function& function) { return OpsOfKind(function, kind); };
  return WrapOps(module, choose, before, change);
}

PJRT_Error* CompileEdited(PJRT_Client_Compile_Args& args,
                          const std::function<bool(ir::Module&)>& edit, CompileCall next) {
  try {
    ir::Module module = ir::Read(CodeOf(args));
    if (edit(module)) return CompileText(args, ir::Print(module), next);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the defect does not fit this
                                     // program.
  }
  return next(&args);
}

PJRT_Error* CompileAround(PJRT_Client_Compile_Args& args, ir::OpKind kind, bool before,
                          const OpChange& change) {
  const auto edit = [&](ir::Module& module) { return WrapOps(module, kind, before, change); };
  return CompileEdited(args, edit, Inner().PJRT_Client_Compile);
}

ir::Value WithFractionBits(ir::Value x, int64_t bits) {
  return x.builder->Emit(ir::OpKind::kReducePrecision, {x},
                         {{"exponent_bits", ir::Attribute::Integer(8, "i32")},
                          {"mantissa_bits", ir::Attribute::Integer(bits, "i32")}})[0];
}

PJRT_Error* AnyError() {
  PJRT_Client_PlatformName_Args too_short{};
  return Inner().PJRT_Client_PlatformName(&too_short);
}

PJRT_Error_Code CodeOf(PJRT_Error* error) {
  auto args = ASSAY_ARGS(PJRT_Error_GetCode, .error = error);
  if (error != nullptr) Inner().PJRT_Error_GetCode(&args);
  return args.code;
}

void Discard(PJRT_Error* error) {
  auto args = ASSAY_ARGS(PJRT_Error_Destroy, .error = error);
  Inner().PJRT_Error_Destroy(&args);
}

bool IsWhole(const PJRT_LoadedExecutable_Execute_Args& args) {
  return args.struct_size >= PJRT_LoadedExecutable_Execute_Args_STRUCT_SIZE;
}

PJRT_Error* CreateWith(PJRT_Client_Create_Args& args, const std::string& name,
                       const OptionValue& value, PJRT_Error* (*next)(PJRT_Client_Create_Args*)) {
  Options options = FromPjrt({args.create_options, args.num_options});
  options[name] = value;
  const std::vector<PJRT_NamedValue> values = ToPjrt(options);
  const PJRT_NamedValue* const original = std::exchange(args.create_options, values.data());
  const size_t original_count = std::exchange(args.num_options, values.size());
  PJRT_Error* const error = next(&args);
  args.create_options = original;
  args.num_options = original_count;
  return error;
}

PJRT_Event* ReadyEvent(PJRT_Buffer* buffer) {
  auto args = ASSAY_ARGS(PJRT_Buffer_ReadyEvent, .buffer = buffer);
  Inner().PJRT_Buffer_ReadyEvent(&args);
  return args.event;
}

bool IsReady(PJRT_Event* event) {
  auto args = ASSAY_ARGS(PJRT_Event_IsReady, .event = event);
  Inner().PJRT_Event_IsReady(&args);
  return args.is_ready;
}

PJRT_Error* Await(PJRT_Event* event) {
  auto args = ASSAY_ARGS(PJRT_Event_Await, .event = event);
  return Inner().PJRT_Event_Await(&args);
}

void AwaitBuffer(PJRT_Buffer* buffer) {
  auto args = ASSAY_ARGS(PJRT_Event_Destroy, .event = ReadyEvent(buffer));
  if (args.event == nullptr) return;
  Discard(Await(args.event));
  Inner().PJRT_Event_Destroy(&args);
}

ArrayType TypeOf(PJRT_Buffer* buffer) {
  auto element = ASSAY_ARGS(PJRT_Buffer_ElementType, .buffer = buffer);
  auto shape = ASSAY_ARGS(PJRT_Buffer_Dimensions, .buffer = buffer);
  Inner().PJRT_Buffer_ElementType(&element);
  Inner().PJRT_Buffer_Dimensions(&shape);
  return {FromPjrt(element.type), {shape.dims, shape.dims + shape.num_dims}};
}

PJRT_Error* UploadChanged(PJRT_Client_BufferFromHostBuffer_Args& args, ElementType type,
                          void (*change)(HostArray&)) {
  if (args.type != ToPjrt(type) || args.num_byte_strides != 0)
    return Inner().PJRT_Client_BufferFromHostBuffer(&args);
  HostArray copy({type, {args.dims, args.dims + args.num_dims}});
  std::memcpy(copy.bytes().data(), args.data, copy.bytes().size());
  change(copy);
  args.data = copy.bytes().data();
  args.host_buffer_semantics = PJRT_HostBufferSemantics_kImmutableOnlyDuringCall;
  return Inner().PJRT_Client_BufferFromHostBuffer(&args);
}

PJRT_Error* ExecuteWith(PJRT_LoadedExecutable_Execute_Args& args,
                        const std::vector<PJRT_Buffer*>& arguments) {
  PJRT_Buffer* const* const list = arguments.data();
  const auto* const original = std::exchange(args.argument_lists, &list);
  PJRT_Error* const error = Inner().PJRT_LoadedExecutable_Execute(&args);
  args.argument_lists = original;
  return error;
}

std::vector<PJRT_Buffer*> ArgumentsOf(const PJRT_LoadedExecutable_Execute_Args& args) {
  return {args.argument_lists[0], args.argument_lists[0] + args.num_args};
}

}  // namespace assay::faults
