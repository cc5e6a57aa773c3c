// The file is a heading and then StableHLO text. The heading is a comment, so the file is a program
// too: "// assay-export FORMAT BYTES CHECKSUM", where the last two are of the text.
#include "assay/core/trace/exported.h"

#include "assay/core/base/file.h"
#include "assay/core/base/text.h"
#include "assay/core/ir/bytecode/version.h"
#include "assay/core/ir/symbolic/pattern.h"
#include "assay/core/ir/symbolic/specialize.h"
#include "assay/core/ir/text/printer.h"
#include "assay/core/ir/text/reader.h"
#include "assay/core/trace/dispatcher.h"
#include "assay/core/trace/sizes.h"
#include "assay/core/trace/symbolic_call.h"

namespace assay {

struct internal::ExportedHandle {
  const Traced& Static() const {
    if (symbolic) {
      const ir::Function& entry = symbolic->Entry();
      Fail(ErrorCode::kFailedPrecondition,
           "{} takes {}, so its types depend on the call; Specialize it first", name,
           ir::ToString(entry.TypesOf(entry.body.parameters)));
    }
    return *traced;
  }

  std::string name;
  std::shared_ptr<const Program> program;
  // It has one of these two.
  TracedPtr traced;
  std::shared_ptr<const ir::Module> symbolic;
  std::unique_ptr<Dispatcher> dispatcher;
};

namespace {

using internal::Flat;

constexpr std::string_view kMagic = "// assay-export ";
constexpr int64_t kFormat = 1;

// Editors and version control may add a byte order mark, or change the ends of lines.
std::string Normalised(std::string_view bytes) {
  std::string text = DecodeText(std::string(bytes));
  std::erase(text, '\r');
  return text;
}

std::string Checksum(std::string_view text) { return fmt::format("{:016x}", StableHash(text)); }

std::string_view CheckedText(std::string_view file) {
  if (!file.starts_with(kMagic) && !kMagic.starts_with(file))
    Invalid(
        "it is not an exported function; for StableHLO or a file that JAX saved, use "
        "Exported::FromProgram");
  const size_t end = file.find('\n');
  if (end == std::string_view::npos)
    Fail(ErrorCode::kDataLoss, "it is cut short, within its heading");
  const std::vector<std::string> fields =
      SplitList(file.substr(kMagic.size(), end - kMagic.size()));
  const int64_t format = fields.empty() ? 0 : ParseInteger(fields[0]).value_or(0);
  if (format > kFormat)
    Unimplemented("it is in format {}, and this Assay reads only up to {}", format, kFormat);
  const int64_t size = fields.size() == 3 ? ParseInteger(fields[1]).value_or(-1) : -1;
  if (format < 1 || size < 0) Fail(ErrorCode::kDataLoss, "its heading is damaged");
  const std::string_view text = file.substr(end + 1);
  if (std::ssize(text) < size) {
    Fail(ErrorCode::kDataLoss, "it is cut short: its program has {} of {} bytes",
         Grouped(std::ssize(text)), Grouped(size));
  }
  if (std::ssize(text) > size || Checksum(text) != fields[2])
    Fail(ErrorCode::kDataLoss, "it is damaged or has been edited: its checksum does not match");
  return text;
}

Exported Unpack(std::string_view bytes, const std::string& path) {
  const std::string name = path.empty() ? "the exported function" : path;
  const std::string file = Normalised(bytes);
  std::string_view text;
  try {
    text = CheckedText(file);
  } catch (const Error& error) {
    Fail(error.code(), "cannot load {}: {}", name, error.what());
  }
  return internal::MakeExported(ir::Read(text, path, 2), Program(std::string(text)), name);
}

internal::TracedPtr MakeStatic(const ir::Module& module, const std::vector<ArrayType>& types) {
  ir::Module made = ir::Specialize(module, types);
  Program program(ir::Print(made));
  return std::make_shared<const internal::Traced>(std::move(made), std::move(program));
}

std::vector<ArrayType> TypesOf(const std::vector<internal::Shape>& shapes) {
  std::vector<ArrayType> types;
  std::ranges::transform(shapes, std::back_inserter(types), &internal::Shape::type);
  return types;
}

}  // namespace

Exported internal::MakeExported(TracedPtr traced, std::string name) {
  const auto check = [traced](const Flat<ArrayType>& given) {
    const std::vector<ArrayType> wanted = TypesOf(traced->signature()->parameters);
    if (given.leaves.size() != wanted.size())
      Invalid("it takes {}, and was given {}", Count(std::ssize(wanted), "argument"),
              given.leaves.size());
    const auto [have, want] = std::ranges::mismatch(given.leaves, wanted);
    if (want != wanted.end())
      Invalid("argument {} must be a {}, not a {}", want - wanted.begin(), want->ToString(),
              have->ToString());
    return traced;
  };
  const std::shared_ptr<const Program> program(traced, &traced->program());
  auto dispatcher = std::make_unique<Dispatcher>(check, name);
  return Access::Wrap<Exported>(std::make_shared<ExportedHandle>(
      std::move(name), program, std::move(traced), nullptr, std::move(dispatcher)));
}

Exported internal::MakeExported(ir::Module module, Program program, std::string name) {
  if (!ir::IsSymbolic(module))
    return MakeExported(std::make_shared<const Traced>(std::move(module), std::move(program)),
                        std::move(name));
  std::vector<ArrayType> fixed;
  const ir::Types parameters = module.Entry().TypesOf(module.Entry().body.parameters);
  for (const ir::Type& type : parameters) {
    if (type.is_array()) fixed.push_back(type.array);
  }
  // A function of fixed types may still call a symbolic one.
  if (fixed.size() == parameters.size())
    return MakeExported(MakeStatic(module, fixed), std::move(name));

  module.source.clear();  // The dispatcher puts the name before each error.
  const auto symbolic = std::make_shared<const ir::Module>(std::move(module));
  auto dispatcher = std::make_unique<Dispatcher>(
      [symbolic](const Flat<ArrayType>& given) { return MakeStatic(*symbolic, given.leaves); },
      name);
  return Access::Wrap<Exported>(std::make_shared<ExportedHandle>(
      std::move(name), std::make_shared<const Program>(std::move(program)), nullptr, symbolic,
      std::move(dispatcher)));
}

Exported Exported::FromProgram(const Program& program) {
  return internal::MakeExported(ir::Read(program.code(), program.path()), program,
                                program.path().empty() ? "the program" : program.path());
}

Exported Exported::Load(const std::string& path) { return Unpack(ReadFile(path), path); }
Exported Exported::Deserialize(std::string_view bytes) { return Unpack(bytes, ""); }

void Exported::Save(const std::string& path) const { WriteFile(path, Serialize()); }

std::string Exported::Serialize() const {
  const std::string& code = program().code();
  const std::string text = ir::IsBytecode(code) ? ir::Print(ir::Read(code)) : Normalised(code);
  return fmt::format("{}{} {} {}\n{}", kMagic, kFormat, text.size(), Checksum(text), text);
}

std::vector<ArrayType> Exported::parameter_types() const {
  return TypesOf(handle_->Static().signature()->parameters);
}
std::vector<ArrayType> Exported::result_types() const {
  return TypesOf(handle_->Static().signature()->results);
}
const Program& Exported::program() const { return *handle_->program; }

bool Exported::is_symbolic() const { return handle_->symbolic != nullptr; }

Exported Exported::Specialize(const std::vector<ArrayType>& types) const {
  internal::TracedPtr traced = handle_->dispatcher->Trace({types});
  return is_symbolic() ? internal::MakeExported(std::move(traced), handle_->name) : *this;
}

Executable Exported::Compile(const Device& device) const {
  return handle_->dispatcher->Compile(device, {parameter_types()});
}

std::vector<Buffer> Exported::Run(std::vector<const Buffer*> arguments) const {
  return handle_->dispatcher->Run({std::move(arguments)}).leaves;
}

std::vector<Buffer> Exported::operator()(const std::vector<Buffer>& arguments) const {
  Flat<const Buffer*> flat;
  for (const Buffer& argument : arguments) flat.Add(argument);
  return Run(std::move(flat.leaves));
}

std::vector<Tensor> Exported::operator()(const std::vector<Tensor>& arguments) const {
  if (is_symbolic() && std::ranges::any_of(arguments, internal::HasSymbolicShape))
    return internal::CallSymbolic(*handle_->symbolic, arguments, handle_->name);
  return handle_->dispatcher->Call({arguments}).leaves;
}

}  // namespace assay
