// The file is a heading and then StableHLO text. The heading is a comment, so the file is a program
// too: "// assay-export FORMAT BYTES CHECKSUM", where the last two are of the text.
#include "assay/core/trace/exported.h"

#include "assay/core/base/file.h"
#include "assay/core/base/text.h"
#include "assay/core/ir/reader.h"
#include "assay/core/trace/dispatcher.h"

namespace assay {

struct internal::ExportedHandle {
  TracedPtr traced;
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
    Invalid("it is not an exported function; for plain StableHLO, use Exported::FromProgram");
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
  return internal::MakeExported(
      std::make_shared<const internal::Traced>(ir::Read(text, path, 2), Program(std::string(text))),
      name);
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
  return Access::Wrap<Exported>(std::make_shared<ExportedHandle>(
      std::move(traced), std::make_unique<Dispatcher>(check, std::move(name))));
}

Exported Exported::FromProgram(const Program& program) {
  return internal::MakeExported(
      std::make_shared<const internal::Traced>(ir::Read(program.code(), program.path()), program),
      program.path().empty() ? "the program" : program.path());
}

Exported Exported::Load(const std::string& path) { return Unpack(ReadFile(path), path); }
Exported Exported::Deserialize(std::string_view bytes) { return Unpack(bytes, ""); }

void Exported::Save(const std::string& path) const { WriteFile(path, Serialize()); }

std::string Exported::Serialize() const {
  const std::string text = Normalised(program().code());
  return fmt::format("{}{} {} {}\n{}", kMagic, kFormat, text.size(), Checksum(text), text);
}

std::vector<ArrayType> Exported::parameter_types() const {
  return TypesOf(handle_->traced->signature()->parameters);
}
std::vector<ArrayType> Exported::result_types() const {
  return TypesOf(handle_->traced->signature()->results);
}
const Program& Exported::program() const { return handle_->traced->program(); }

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
  return handle_->dispatcher->Call({arguments}).leaves;
}

}  // namespace assay
