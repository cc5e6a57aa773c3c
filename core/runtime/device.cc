#include "assay/core/runtime/device.h"

#include "assay/core/base/compile_options.h"
#include "assay/core/base/fail.h"
#include "assay/core/runtime/custom_calls.h"
#include "assay/core/runtime/executable_cache.h"
#include "assay/core/runtime/handles.h"
#include "assay/core/runtime/program_format.h"
#include "assay/core/runtime/support.h"

namespace assay {
namespace {

std::string OptionsFor(const Device& device) {
  const bool is_default = internal::Access::Handle(device)->is_default;
  return EncodeCompileOptions(is_default ? std::nullopt : std::optional(device.id()),
                              device.config().compile_options);
}

// Gives null for a topology.
PJRT_LoadedExecutable* Send(const Device& device, const std::string& code,
                            const std::string& options) {
  const auto& handle = internal::Access::Handle(device);
  const Api& api = handle->api();
  const std::string format = "mlir";
  const Padded<PJRT_Program> source{
      {.struct_size = api.StructSize<PJRT_Program>(PJRT_Program_STRUCT_SIZE),
       .code = const_cast<char*>(code.data()),  // Compile only reads it.
       .code_size = code.size(),
       .format = format.data(),
       .format_size = format.size()}};
  if (const PJRT_TopologyDescription* const topology = handle->client->topology) {
    const auto out = api.Call(ASSAY_SLOT(PJRT_Compile), {.topology = topology,
                                                         .program = &source.value,
                                                         .compile_options = options.data(),
                                                         .compile_options_size = options.size()});
    if (out.executable == nullptr)
      Fail(ErrorCode::kInternal, "the plugin reported success but gave no executable");
    internal::Destroy(api, out.executable);
    return nullptr;
  }
  return api
      .Call(ASSAY_SLOT(PJRT_Client_Compile), {.client = handle->client->client,
                                              .program = &source.value,
                                              .compile_options = options.data(),
                                              .compile_options_size = options.size()})
      .executable;
}

// What a plugin has refused, in a form that it may take. It need not read text, nor know CHLO.
std::optional<std::string> OtherForm(const Device& device, const std::string& code,
                                     std::string_view format) {
  if (format == "text") return internal::WithChloComposed(code);
  if (!format.empty() || !internal::SharedBytecodeVersion(device)) return std::nullopt;
  std::string bytecode = internal::InFormat(device, Program(code), "bytecode").code;
  return bytecode == code ? std::nullopt : std::optional(std::move(bytecode));
}

PJRT_LoadedExecutable* SendInSomeFormat(const Device& device, const Program& program,
                                        const std::string& options) {
  const std::string_view format = internal::ChosenFormat(device);
  const auto [code, obstacle] = internal::InFormat(device, program, format);
  try {
    return Send(device, code, options);
  } catch (const Error& first) {
    if (!obstacle.empty() && obstacle != first.what()) {
      Fail(first.code(), "{}; it was sent as it is, since Assay cannot turn it into {}: {}",
           first.what(), format, obstacle);
    }
    const std::optional<std::string> other = OtherForm(device, code, format);
    if (!other) throw;
    try {
      return Send(device, *other, options);
    } catch (const Error& second) {
      if (second.ToString() == first.ToString()) throw;
      Fail(second.code(), "{}; and {}: {}", first.what(),
           format.empty() ? "as bytecode" : "with composites", second.what());
    }
  }
}

PJRT_LoadedExecutable* SendIfDeclared(const Device& device, const Program& program,
                                      const std::string& options) {
  internal::RequireDeclared(device.config(), program);
  try {
    return SendInSomeFormat(device, program, options);
  } catch (const Error& error) {
    const std::string place = program.path().empty() ? "" : program.path() + ": ";
    // Such a plugin cannot know that the program is valid.
    if (const std::optional<std::string> why = internal::WhyTooNew(device, program.code()))
      Unimplemented("{}{}. The plugin said: {}", place, *why, error.what());
    Fail(internal::CodeOf(device.config(), error), "{}{}{}", place,
         internal::ExplainCustomCalls(program.code(), device.platform(), error.what()),
         error.what());
  }
}

}  // namespace

const Config& Device::config() const { return handle_->client->config; }
const std::string& Device::platform() const { return handle_->client->platform; }
const std::string& Device::kind() const { return handle_->kind; }
const std::string& Device::type() const { return handle_->type; }
const Options& Device::attributes() const { return handle_->attributes; }
int Device::id() const { return handle_->id; }
std::string Device::name() const { return fmt::format("{}:{}", config().name, handle_->index); }

Executable Device::Compile(const Program& program) const {
  return internal::Compile(*this, program, nullptr);
}

Executable Device::CompileCached(const Program& program) const {
  return internal::LoadOrCompile(*this, program, nullptr).executable;
}

Executable internal::Compile(const Device& device, const Program& program,
                             std::shared_ptr<const Signature> signature) {
  return Adopt(Access::Handle(device), SendIfDeclared(device, program, OptionsFor(device)),
               std::move(signature));
}

Executable internal::CompileFor(const Device& device, const Program& program,
                                const std::string& options) {
  return Adopt(Access::Handle(device), SendIfDeclared(device, program, options));
}

bool internal::ReadsText(const Device& device) try {
  const std::string text =
      "func.func @main(%x: tensor<f32>) -> tensor<f32> { return %x : tensor<f32> }";
  Adopt(Access::Handle(device), Send(device, text, OptionsFor(device)));
  return true;
} catch (const Error&) {
  return false;
}

void internal::CompileAhead(const Device& device, const Program& program) {
  SendIfDeclared(device, program, OptionsFor(device));
}

}  // namespace assay
