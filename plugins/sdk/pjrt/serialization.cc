// A serialized executable is its compile options, its program, and whatever the backend saves of
// it. Loading one gives all three to the compiler, which need do only what was not saved. The
// first line is the format, a checksum, and the sizes of the first two parts.
#include "assay/core/base/text.h"
#include "assay/plugins/sdk/pjrt/slots.h"

struct PJRT_SerializedExecutable {  // NOLINT(readability-identifier-naming)
  std::string bytes;
};

namespace assay::sdk {
namespace {

constexpr std::string_view kFormat = "assay-executable-2";

std::string Heading(std::string_view body, size_t options_size, size_t code_size) {
  const std::string sizes = fmt::format("{} {}", options_size, code_size);
  return fmt::format("{} {:016x} {}\n", kFormat, StableHash(body) ^ StableHash(sizes), sizes);
}

void Serialize(PJRT_Executable_Serialize_Args& args) {
  const ExecutableInfo& info = *Need(args.executable).info;
  const std::string body = info.compile_options + info.code + info.saved;
  args.serialized_executable = new PJRT_SerializedExecutable{
      Heading(body, info.compile_options.size(), info.code.size()) + body};
  args.serialized_executable_deleter = [](PJRT_SerializedExecutable* serialized) {
    delete serialized;
  };
  Give(args.serialized_executable->bytes, args.serialized_bytes, args.serialized_bytes_size);
}

PJRT_LoadedExecutable* Load(const PJRT_Executable_DeserializeAndLoad_Args& args) {
  const std::string_view bytes(args.serialized_executable, args.serialized_executable_size);
  if (!bytes.starts_with(kFormat))
    Invalid("the bytes are not an executable in the format {}", kFormat);
  const std::string_view heading = bytes.substr(0, bytes.find('\n') + 1);
  const std::string_view body = bytes.substr(heading.size());
  std::vector<std::string> fields = Split(heading, ' ');
  fields.resize(4);
  const auto options_size = static_cast<size_t>(ParseInteger(fields[2]).value_or(-1));
  const auto code_size = static_cast<size_t>(ParseInteger(fields[3]).value_or(-1));
  if (options_size > body.size() || code_size > body.size() - options_size ||
      heading != Heading(body, options_size, code_size))
    Fail(ErrorCode::kDataLoss, "the serialized executable is damaged, or cut short");
  const std::string_view overridden(args.overridden_serialized_compile_options,
                                    args.overridden_serialized_compile_options_size);
  return CompileExecutable(Need(args.client),
                           Source(body.substr(options_size, code_size),
                                  overridden.empty() ? body.substr(0, options_size) : overridden,
                                  body.substr(options_size + code_size)));
}

}  // namespace

void BindSerialization(PJRT_Api& api) {
  ASSAY_BIND(PJRT_Executable_Serialize, serialized_executable_deleter, Serialize(args));
  ASSAY_BIND(PJRT_Executable_DeserializeAndLoad, loaded_executable,
             args.loaded_executable = Load(args));
}

}  // namespace assay::sdk
