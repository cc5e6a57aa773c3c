#include <array>
#include <cfenv>
#include <cstdlib>
#include <cstring>
#include <map>
#include <set>
#include <stdexcept>

#include "assay/conformance/faults/planting.h"
#include "assay/conformance/faults/removed_calls.h"
#include "assay/core/base/pjrt_types.h"
#include "assay/core/ir/bytecode/version.h"
#include "assay/core/ir/chlo/composites.h"
#include "assay/core/ir/text/printer.h"
#include "assay/core/ir/text/reader.h"

namespace assay::faults {
namespace {

// A run that the plugin refuses gets the arguments of the last one that it took.
PJRT_Error* AcceptAnyArguments(PJRT_LoadedExecutable_Execute_Args& args,
                               bool (*overlooks)(PJRT_Buffer* given, PJRT_Buffer* wanted)) {
  static std::map<PJRT_LoadedExecutable*, std::vector<PJRT_Buffer*>> accepted;
  PJRT_Error* const error = Inner().PJRT_LoadedExecutable_Execute(&args);
  std::vector<PJRT_Buffer*>& last = accepted[args.executable];
  if (error == nullptr) last = ArgumentsOf(args);
  return error != nullptr && last.size() == 1 && overlooks(args.argument_lists[0][0], last[0])
             ? ExecuteWith(args, last)
             : error;
}

bool IsLarger(PJRT_Buffer* given, PJRT_Buffer* wanted) {
  return TypeOf(given).bytes() > TypeOf(wanted).bytes();
}
bool HasSameSize(PJRT_Buffer* given, PJRT_Buffer* wanted) {
  return TypeOf(given).bytes() == TypeOf(wanted).bytes();
}
bool HasSameType(PJRT_Buffer* given, PJRT_Buffer* wanted) {
  return TypeOf(given) == TypeOf(wanted);
}

PJRT_Error* UploadWithPositiveStrides(PJRT_Client_BufferFromHostBuffer_Args& args) {
  Dims strides(args.byte_strides, args.byte_strides + args.num_byte_strides);
  for (int64_t& stride : strides) stride = std::abs(stride);
  args.byte_strides = strides.data();
  return Inner().PJRT_Client_BufferFromHostBuffer(&args);
}

bool HasUnknownOption(const PJRT_Client_Create_Args& args) {
  return std::ranges::any_of(
      std::span(args.create_options, args.num_options), [](const PJRT_NamedValue& option) {
        return std::string_view(option.name, option.name_size).starts_with("assay_");
      });
}

void ReplaceTheOnlyClient(PJRT_Api& api) {
  static PJRT_Client* only = nullptr;
  PlantEach(api, {
    ASSAY_AFTER(PJRT_Client_Create, only = args->client),
        ASSAY_BEFORE(PJRT_Client_Compile, if (args->client != only) return AnyError())
  });
}

void ShareOneMessage(PJRT_Api& api) {
  api.PJRT_Error_Message = [](PJRT_Error_Message_Args* args) {
    static std::array<char, 4096> shared;
    Inner().PJRT_Error_Message(args);
    args->message_size =
        std::string_view(args->message, args->message_size).copy(shared.data(), shared.size());
    args->message = shared.data();
  };
}

void StayOutOfMemory(PJRT_Api& api) {
  static bool exhausted = false;
  PlantEach(api, {
    ASSAY_AFTER(PJRT_Event_Await, exhausted |= CodeOf(error) == PJRT_Error_Code_RESOURCE_EXHAUSTED),
        ASSAY_BEFORE(PJRT_Client_BufferFromHostBuffer, if (exhausted) return AnyError())
  });
}

void LoadTheLatestProgram(PJRT_Api& api) {
  static std::string text;
  static std::string options;
  PlantEach(api, {
    ASSAY_BEFORE(PJRT_Client_Compile, text = CodeOf(*args);
                 options.assign(args->compile_options, args->compile_options_size))
  });
  api.PJRT_Executable_DeserializeAndLoad = [](PJRT_Executable_DeserializeAndLoad_Args* args) {
    if (PJRT_Error* const error = Inner().PJRT_Executable_DeserializeAndLoad(args)) return error;
    const PJRT_Program program{
        .struct_size = PJRT_Program_STRUCT_SIZE, .format = "mlir", .format_size = 4};
    auto compile =
        ASSAY_ARGS(PJRT_Client_Compile, .client = args->client, .program = &program,
                   .compile_options = options.data(), .compile_options_size = options.size());
    PJRT_Error* const error = CompileText(compile, text);
    args->loaded_executable = compile.executable;
    return error;
  };
}

void ReportNoFlops(PJRT_Executable_GetCostAnalysis_Args& args) {
  static const PJRT_NamedValue kNone{.struct_size = PJRT_NamedValue_STRUCT_SIZE,
                                     .name = "flops",
                                     .name_size = 5,
                                     .type = PJRT_NamedValue_kFloat,
                                     .value_size = 1};
  args.properties = &kNone;
  args.num_properties = 1;
}

void ChainInACircle(PJRT_Api& api) {
  static PJRT_Extension_Base circle{
      .struct_size = sizeof(circle), .type = PJRT_Extension_Type_Example, .next = &circle};
  api.extension_start = &circle;
}

PJRT_Error* CompileByFormulas(PJRT_Client_Compile_Args& args) {
  if (!Mentions(args, "\"chlo.")) return Inner().PJRT_Client_Compile(&args);
  ir::Module module = ir::Read(CodeOf(args));
  ir::WrapChlo(module);
  return CompileText(args, ir::Print(module));
}

// The output of a run on a borrowed array is read from that array.
void HandOnBorrowedMemory(PJRT_Api& api) {
  static const void* borrowed = nullptr;
  PlantEach(api, {
    ASSAY_BEFORE(
        PJRT_Client_BufferFromHostBuffer,
        borrowed = args->host_buffer_semantics == PJRT_HostBufferSemantics_kImmutableZeroCopy
                       ? args->data
                       : nullptr),
        ASSAY_AFTER(PJRT_Buffer_ToHostBuffer,
                    if (const auto all = Downloaded<char>(*args); borrowed != nullptr)
                        std::memcpy(all.data(), borrowed, all.size()))
  });
}

// As a plugin does that keeps one event for each buffer, and checks that with a C++ exception.
void ThrowOnSecondReadyEvent(PJRT_Api& api) {
  static std::set<PJRT_Buffer*> asked;
  PlantEach(api, {
    ASSAY_BEFORE(
        PJRT_Buffer_ReadyEvent,
        if (!asked.insert(args->buffer).second) throw std::logic_error("it has an event already")),
        ASSAY_BEFORE(PJRT_Buffer_Destroy, asked.erase(args->buffer))
  });
}

// A client stands for the topology.
void CompileAheadByAClient(PJRT_Api& api) {
  static PJRT_Api earlier;
  static PJRT_Client* client = nullptr;
  earlier = api;
  api.PJRT_TopologyDescription_Create = [](PJRT_TopologyDescription_Create_Args* args) {
    auto create = ASSAY_ARGS(PJRT_Client_Create, .create_options = args->create_options,
                             .num_options = args->num_options);
    PJRT_Error* const error = earlier.PJRT_Client_Create(&create);
    client = create.client;
    args->topology = reinterpret_cast<PJRT_TopologyDescription*>(client);
    return error;
  };
  api.PJRT_TopologyDescription_Destroy = [](PJRT_TopologyDescription_Destroy_Args* /*args*/) {
    auto destroy = ASSAY_ARGS(PJRT_Client_Destroy, .client = client);
    return earlier.PJRT_Client_Destroy(&destroy);
  };
  api.PJRT_TopologyDescription_PlatformName = nullptr;
  api.PJRT_TopologyDescription_PlatformVersion = nullptr;
  api.PJRT_TopologyDescription_GetDeviceDescriptions = nullptr;
  api.PJRT_Compile = [](PJRT_Compile_Args* args) {
    auto compile = ASSAY_ARGS(PJRT_Client_Compile, .client = client, .program = args->program,
                              .compile_options = args->compile_options,
                              .compile_options_size = args->compile_options_size);
    if (PJRT_Error* const error = earlier.PJRT_Client_Compile(&compile)) return error;
    auto get =
        ASSAY_ARGS(PJRT_LoadedExecutable_GetExecutable, .loaded_executable = compile.executable);
    PJRT_Error* const error = earlier.PJRT_LoadedExecutable_GetExecutable(&get);
    args->executable = get.executable;
    auto destroy = ASSAY_ARGS(PJRT_LoadedExecutable_Destroy, .executable = compile.executable);
    earlier.PJRT_LoadedExecutable_Destroy(&destroy);
    return error;
  };
  api.PJRT_Client_Create = [](PJRT_Client_Create_Args* /*args*/) { return AnyError(); };
}

void AnnounceOldStableHlo(PJRT_Plugin_Attributes_Args& args) {
  static const Options kVersions = {{"stablehlo_current_version", Dims{1, 20, 0}},
                                    {"stablehlo_minimum_version", Dims{1, 0, 0}}};
  static const std::vector<PJRT_NamedValue> kValues = ToPjrt(kVersions);
  args.attributes = kValues.data();
  args.num_attributes = kValues.size();
}

constexpr std::array kAbiDefects = std::to_array<Defect>({
    {"abi", "null_slot", "ABI-2", [](PJRT_Api& api) { api.PJRT_Event_OnReady = nullptr; }},
    {"abi", "old_short_table", "ABI-2",
     [](PJRT_Api& api) { api.struct_size = offsetof(PJRT_Api, PJRT_Buffer_ReadyEvent); }},
    {"abi", "wrong_lookup", "ABI-3", ASSAY_AFTER(PJRT_Client_LookupDevice, args->device = nullptr)},
    {"abi", "bool_reported_as_u8", "ABI-4",
     ASSAY_AFTER(PJRT_Buffer_ElementType,
                 if (args->type == PJRT_Buffer_Type_PRED) args->type = PJRT_Buffer_Type_U8)},
    {"abi", "size_in_elements", "ABI-5",
     ASSAY_AFTER(PJRT_Buffer_ToHostBuffer, if (args->dst == nullptr) args->dst_size /= 4)},
    {"host_strides", "strides_ignored", "ABI-6",
     ASSAY_BEFORE(PJRT_Client_BufferFromHostBuffer, args->num_byte_strides = 0)},
    {"host_strides", "stride_signs_lost", "ABI-6",
     ASSAY_REPLACE(PJRT_Client_BufferFromHostBuffer, return UploadWithPositiveStrides(*args);)},
    {"abi", "delete_ignored", "ABI-7", ASSAY_REPLACE(PJRT_Buffer_Delete, return nullptr;)},
    {"abi", "null_destroy_crashes", "ABI-8",
     ASSAY_BEFORE(PJRT_Event_Destroy, if (args->event == nullptr) std::abort())},
    {"abi", "output_types_short", "ABI-9",
     ASSAY_AFTER(PJRT_Executable_OutputElementTypes, --args->num_output_types)},
    {"abi", "larger_struct_refused", "ABI-10",
     ASSAY_BEFORE(
         PJRT_Buffer_Dimensions,
         if (args->struct_size > PJRT_Buffer_Dimensions_Args_STRUCT_SIZE) return AnyError())},
    {"abi", "larger_options_refused", "ABI-10",
     ASSAY_BEFORE(
         PJRT_LoadedExecutable_Execute,
         if (args->options->struct_size > PJRT_ExecuteOptions_STRUCT_SIZE) return AnyError())},
    {"abi", "larger_create_refused", "ABI-10",
     ASSAY_BEFORE(PJRT_Client_Create,
                  if (args->struct_size > PJRT_Client_Create_Args_STRUCT_SIZE) return AnyError())},
    {"abi", "bad_program_accepted", "ABI-11",
     ASSAY_REPLACE(PJRT_Client_Compile,
                   return inner() == nullptr
                              ? nullptr
                              : CompileText(*args, "func.func @main() { return }");)},
    {"abi", "extra_arguments_ignored", "ABI-12",
     ASSAY_BEFORE(PJRT_LoadedExecutable_Execute, if (args->num_args > 1) args->num_args = 1)},
    {"abi", "wrong_device_reported", "ABI-13",
     ASSAY_AFTER(PJRT_Buffer_Device, args->device = nullptr)},
    {"abi", "attributes_miscounted", "ABI-14",
     ASSAY_AFTER(PJRT_Plugin_Attributes, args->attributes = nullptr; args->num_attributes = 1)},
    {"abi", "smaller_struct_overrun", "ABI-15",
     ASSAY_BEFORE(PJRT_Buffer_Dimensions,
                  args->struct_size = PJRT_Buffer_Dimensions_Args_STRUCT_SIZE)},
    {"abi", "unknown_extension_refused", "ABI-16",
     ASSAY_BEFORE(PJRT_Client_Compile, if (args->extension_start != nullptr) return AnyError())},
    {"abi", "extensions_in_a_circle", "ABI-16", ChainInACircle},
    {"abi", "unknown_option_crashes", "ABI-17",
     ASSAY_BEFORE(PJRT_Client_Create, if (HasUnknownOption(*args)) std::abort())},
    {"abi", "unknown_option_ignored", "ABI-18",
     ASSAY_BEFORE(PJRT_Client_Create, if (HasUnknownOption(*args)) args->num_options = 0)},
    {"abi", "second_client_replaces_first", "ABI-19", ReplaceTheOnlyClient},
    {"abi", "errors_share_a_message", "ABI-20", ShareOneMessage},
    {"abi", "error_code_is_ok", "ABI-20",
     ASSAY_AFTER(PJRT_Error_GetCode, args->code = PJRT_Error_Code_OK)},
    {"abi", "larger_argument_accepted", "ABI-21",
     ASSAY_REPLACE(PJRT_LoadedExecutable_Execute, return AcceptAnyArguments(*args, IsLarger);)},
    {"abi", "destination_size_ignored", "ABI-21",
     ASSAY_BEFORE(PJRT_Buffer_ToHostBuffer, args->dst_size = TypeOf(args->src).bytes())},
    {.kind = "abi",
     .name = "argument_device_unchecked",
     .requirement = "ABI-21",
     .plant = ASSAY_REPLACE(PJRT_LoadedExecutable_Execute,
                            return AcceptAnyArguments(*args, HasSameType);),
     .needs_two_devices = true},
    {"abi", "argument_type_unchecked", "ABI-22",
     ASSAY_REPLACE(PJRT_LoadedExecutable_Execute, return AcceptAnyArguments(*args, HasSameSize);)},
    {"abi", "no_recovery_of_memory", "ABI-23", StayOutOfMemory},
    {"abi", "wrong_executable_loaded", "ABI-24", LoadTheLatestProgram},
    {.kind = "loading", .name = "llvm_exported", .requirement = "ABI-25", .library = "_exporting"},
    {"loading", "rounding_mode_changed", "ABI-26",
     [](PJRT_Api& /*api*/) { std::fesetround(FE_TOWARDZERO); }},
    {"abi", "product_costs_nothing", "ABI-27",
     ASSAY_AFTER(PJRT_Executable_GetCostAnalysis, ReportNoFlops(*args))},
    {"abi", "host_layout_ignored", "ABI-29",
     ASSAY_BEFORE(PJRT_Buffer_ToHostBuffer, args->host_layout = nullptr)},
    {"abi", "argument_list_overwritten", "ABI-30",
     ASSAY_AFTER(PJRT_LoadedExecutable_Execute,
                 if (error == nullptr && args->num_args == 2) const_cast<PJRT_Buffer**>(
                     args->argument_lists[0])[1] = args->argument_lists[0][0])},
    {"abi", "unknown_custom_call_ignored", "ABI-31",
     ASSAY_MISCOMPILE("stablehlo.custom_call", "stablehlo.abs")},
    {"abi", "nothing_compiles", "ABI-33", ASSAY_REPLACE(PJRT_Client_Compile, return AnyError();)},
    {"abi", "wrong_address_lent", "ABI-32",
     ASSAY_AFTER(PJRT_Buffer_OpaqueDeviceMemoryDataPointer,
                 args->device_memory_ptr = std::calloc(1 << 20, 1))},
    {"abi", "memory_error_is_internal", "ABI-28",
     ASSAY_AFTER(PJRT_Error_GetCode, if (args->code == PJRT_Error_Code_RESOURCE_EXHAUSTED)
                                         args->code = PJRT_Error_Code_INTERNAL)},
    {"jax", "memories_unlisted", "ABI-34",
     ASSAY_AFTER(PJRT_Client_AddressableMemories, args->num_addressable_memories = 0)},
    {"jax", "null_slot_that_jax_tries", "ABI-34",
     [](PJRT_Api& api) { api.PJRT_Client_TopologyDescription = nullptr; }},
    {"jax", "newer_slots_null", "ABI-34",
     [](PJRT_Api& api) {
       // JAX reads any error with one of them, even an error that it goes on from.
       RemoveCall(api, "unimplemented:PJRT_Client_TopologyDescription");
       api.struct_size += kSpareSlots * sizeof(void*);
     }},
    {"jax", "assignment_garbled", "ABI-36",
     ASSAY_AFTER(PJRT_LoadedExecutable_GetDeviceAssignment, args->serialized_bytes_size = 1)},
    {"jax", "output_in_unknown_memory", "ABI-36",
     ASSAY_AFTER(PJRT_Executable_OutputMemoryKinds, static const size_t kShort = 1;
                 args->memory_kind_sizes = &kShort)},
    {"jax", "fingerprint_fails", "ABI-36",
     ASSAY_REPLACE(PJRT_Executable_Fingerprint, return AnyError();)},
    {"jax", "buffer_has_no_memory", "ABI-35",
     [](PJRT_Api& api) { RemoveCall(api, "unimplemented:PJRT_Buffer_Memory"); }},
    {"jax", "bytecode_refused", "ABI-36",
     ASSAY_BEFORE(PJRT_Client_Compile, if (ir::IsBytecode(CodeOf(*args))) return AnyError())},
    {"jax", "long_compile_options_refused", "ABI-36",
     ASSAY_BEFORE(PJRT_Client_Compile, if (args->compile_options_size > 32) return AnyError())},
    {"jax", "announces_an_old_stablehlo", "ABI-39",
     ASSAY_AFTER(PJRT_Plugin_Attributes, AnnounceOldStableHlo(*args))},
    {"aliasing", "output_shares_a_borrowed_array", "ABI-37", HandOnBorrowedMemory},
    {"abi", "second_ready_event_throws", "ABI-38", ThrowOnSecondReadyEvent},
    // These are no defects. A plugin need not know CHLO's ops, nor have a device to compile.
    {"", "chlo_refused", "",
     ASSAY_BEFORE(PJRT_Client_Compile,
                  if (Mentions(*args, "= \"chlo.top_k\"(")) return AnyError())},
    {"", "chlo_by_formulas", "",
     ASSAY_REPLACE(PJRT_Client_Compile, return CompileByFormulas(*args);)},
    {"", "only_compiles", "", CompileAheadByAClient},
});

}  // namespace

std::span<const Defect> AbiDefects() { return kAbiDefects; }

}  // namespace assay::faults
