// What defects are written with. A plugin has one defect, or a few, so they keep their state in
// statics.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>

#include "assay/conformance/faults/defects.h"
#include "assay/core/base/option.h"
#include "assay/core/ir/build_ops.h"

// A defect that replaces one call. The body has `args`; `next`, which is what the table had before;
// and `inner`, which calls that with `args`.
#define ASSAY_REPLACE(name, ...)                                       \
  [](PJRT_Api& api) {                                                  \
    static const auto kNext = api.name;                                \
    api.name = []([[maybe_unused]] name##_Args* args) -> PJRT_Error* { \
      const auto next = kNext;                                         \
      [[maybe_unused]] const auto inner = [&] { return next(args); };  \
      __VA_ARGS__                                                      \
    };                                                                 \
  }
// One that changes what a call has done, and one that acts before it.
#define ASSAY_AFTER(name, ...) \
  ASSAY_REPLACE(name, PJRT_Error* const error = inner(); __VA_ARGS__; return error;)
#define ASSAY_BEFORE(name, ...) ASSAY_REPLACE(name, __VA_ARGS__; return inner();)
// One that compiles a program with some text changed.
#define ASSAY_MISCOMPILE(from, to) \
  ASSAY_REPLACE(PJRT_Client_Compile, return CompileChanged(*args, from, to);)
// One that compiles a program as a function has edited it.
#define ASSAY_EDIT(edit) \
  ASSAY_REPLACE(PJRT_Client_Compile, return CompileEdited(*args, edit, next);)

// Ones that pass an op's operands, or its first result, through further ops. The expression has
// `op` and its operands `x`, and the second has `result` too.
#define ASSAY_BEFORE_OP(kind, ...)                                                              \
  ASSAY_REPLACE(PJRT_Client_Compile, return CompileAround(*args, ir::OpKind::kind, true,        \
                                                          []([[maybe_unused]] const ir::Op& op, \
                                                             ir::Values x) -> ir::Values {      \
                                                            __VA_ARGS__;                        \
                                                            return x;                           \
                                                          });)
#define ASSAY_AFTER_OP(kind, ...)                                                              \
  ASSAY_REPLACE(                                                                               \
      PJRT_Client_Compile,                                                                     \
      return CompileAround(*args, ir::OpKind::kind, false,                                     \
                           []([[maybe_unused]] const ir::Op& op, ir::Values x) -> ir::Values { \
                             [[maybe_unused]] const ir::Value result = x.back();               \
                             return {__VA_ARGS__};                                             \
                           });)

#define ASSAY_ARGS(name, ...) \
  name##_Args { .struct_size = name##_Args_STRUCT_SIZE, __VA_ARGS__ }

namespace assay::faults {

// Plants them all.
void PlantEach(PJRT_Api& api, std::initializer_list<void (*)(PJRT_Api&)> parts);

std::string_view CodeOf(const PJRT_Client_Compile_Args& args);
// Bytecode is printed, so that a defect strikes in either format.
std::string TextOf(const PJRT_Client_Compile_Args& args);
bool Mentions(const PJRT_Client_Compile_Args& args, std::string_view text);
using CompileCall = PJRT_Error* (*)(PJRT_Client_Compile_Args*);
PJRT_Error* CompileText(PJRT_Client_Compile_Args& args, std::string text,
                        CompileCall next = Inner().PJRT_Client_Compile);
// The program, if it can be read and has this in it, as part of an op's or a type's name.
std::optional<ir::Module> ModuleWith(const PJRT_Client_Compile_Args& args, std::string_view word);
PJRT_Error* CompileChanged(PJRT_Client_Compile_Args& args, std::string_view from,
                           std::string_view to);

bool IsChloComposite(const ir::Op& op);
// The entry and all that it calls, but for the functions that a defect has added. A CHLO composite
// is one op, as it is once bytecode has been read, so its decomposition is left out too.
std::set<std::string> FunctionsToStrike(const ir::Module& module);

using ChosenOps = std::set<const ir::Op*>;
using OpChooser = std::function<ChosenOps(const ir::Function&)>;
using OpChange = std::function<ir::Values(const ir::Op&, ir::Values)>;
ChosenOps OpsOfKind(const ir::Function& function, ir::OpKind kind);

// Before each such op of those functions, `change` maps its operands to new ones. Or after it,
// `change` maps its operands and then its first result to a new result. These say whether there
// was any.
bool WrapOps(ir::Module& module, const OpChooser& choose, bool before, const OpChange& change);
bool WrapOps(ir::Module& module, ir::OpKind kind, bool before, const OpChange& change);
// The program goes on as it came if it cannot be read, or if `edit` throws or gives false.
PJRT_Error* CompileEdited(PJRT_Client_Compile_Args& args,
                          const std::function<bool(ir::Module&)>& edit, CompileCall next);
PJRT_Error* CompileAround(PJRT_Client_Compile_Args& args, ir::OpKind kind, bool before,
                          const OpChange& change);

// An f32, rounded. A compiler may drop a pair of conversions, but not this.
ir::Value WithFractionBits(ir::Value x, int64_t bits);

// Some error of the wrapped plugin's.
PJRT_Error* AnyError();
PJRT_Error_Code CodeOf(PJRT_Error* error);
void Discard(PJRT_Error* error);

// Of a struct that a case has not cut short.
bool IsWhole(const PJRT_LoadedExecutable_Execute_Args& args);

// Calls `next` with one more create option.
PJRT_Error* CreateWith(PJRT_Client_Create_Args& args, const std::string& name,
                       const OptionValue& value, PJRT_Error* (*next)(PJRT_Client_Create_Args*));

PJRT_Event* ReadyEvent(PJRT_Buffer* buffer);
bool IsReady(PJRT_Event* event);
PJRT_Error* Await(PJRT_Event* event);
void AwaitBuffer(PJRT_Buffer* buffer);
ArrayType TypeOf(PJRT_Buffer* buffer);

// The finished result of a copy to the host, or nothing if it failed or only asked for the size.
template <typename T>
std::span<T> Downloaded(const PJRT_Buffer_ToHostBuffer_Args& args) {
  if (args.dst == nullptr || Await(args.event) != nullptr) return {};
  return {static_cast<T*>(args.dst), args.dst_size / sizeof(T)};
}

// Uploads a changed copy of a dense array of this type. Any other goes as it is.
PJRT_Error* UploadChanged(PJRT_Client_BufferFromHostBuffer_Args& args, ElementType type,
                          void (*change)(HostArray&));

// Calls Execute with other arguments.
PJRT_Error* ExecuteWith(PJRT_LoadedExecutable_Execute_Args& args,
                        const std::vector<PJRT_Buffer*>& arguments);
std::vector<PJRT_Buffer*> ArgumentsOf(const PJRT_LoadedExecutable_Execute_Args& args);

}  // namespace assay::faults
