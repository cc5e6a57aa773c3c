#include "assay/core/ir/unusable.h"

#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"
#include "assay/core/ir/bytecode/table_reader.h"
#include "assay/core/ir/bytecode/version.h"
#include "assay/core/ir/text/attribute_reader.h"

namespace assay::ir {
namespace {

constexpr std::string_view kJaxExport = "jax.jit(f).lower(*args).as_text(debug_info=True)";

// Looks at text token by token. An Error from Find means only that the text is beyond it.
class UnusableFinder {
 public:
  UnusableFinder(std::string_view text, const std::string& source, int first_line)
      : in_(text, source, first_line) {}

  std::optional<Error> Find() {
    if (in_.PeekWord() == "HloModule") {
      return in_.ErrorAt(in_.Here(),
                         fmt::format("this is HLO text, not StableHLO; in JAX, save {}, with no "
                                     "compile() and no dialect=\"hlo\"",
                                     kJaxExport));
    }
    while (!in_.AtEnd()) {
      std::optional<Error> refusal;
      if (in_.AtKeyword("dense_resource")) {
        refusal = CheckResource();
      } else if (in_.AtKeyword("dense")) {
        refusal = CheckDense();
      } else if (in_.AtKeyword("opaque")) {
        refusal = CheckOpaque();
      } else if (!attributes_.ReadTypeAliasDefinition() && in_.Token() == "=") {
        refusal = CheckOpName();
      }
      if (refusal) return refusal;
    }
    return std::nullopt;
  }

 private:
  Type ReadStatedType() {
    in_.Expect(":");
    return attributes_.ReadType();
  }

  std::optional<Error> CheckResource() {
    const Location where = in_.Here();
    in_.Token();
    const std::string name = ResourceReader::ReadName(in_);
    const Type type = ReadStatedType();
    try {
      attributes_.resources().DigitsOf(name, type, where);
    } catch (const Error& error) {
      return error;
    }
    return std::nullopt;
  }

  std::optional<Error> CheckDense() {
    const Location where = in_.Here();
    in_.Token();
    Scanner elements = in_;
    if (in_.Bracketed().find("...") != std::string_view::npos)
      return in_.ErrorAt(where, ExplainElided("it has \"...\" among its elements"));
    elements.Expect("<");
    if (elements.Peek() != '"') return std::nullopt;
    const std::string_view hex = elements.RawString();
    const Type type = ReadStatedType();
    if (!type.is_array() || !hex.starts_with("0x")) return std::nullopt;
    const size_t bytes = hex.size() / 2 - 1;
    if (bytes >= type.array.bytes() || (hex.size() % 2 == 0 && HexFits(type.array, bytes)))
      return std::nullopt;
    return in_.ErrorAt(where, ExplainElided(fmt::format("it has {} of the {} bytes of a {}", bytes,
                                                        type.array.bytes(), type.ToString())));
  }

  // What MLIR printed for an elided constant before it had resources.
  std::optional<Error> CheckOpaque() {
    const Location where = in_.Here();
    in_.Token();
    const std::string_view contents = in_.Bracketed();
    if (!contents.starts_with("<\"elided_large_const\"") && !contents.ends_with("\"0xDEADBEEF\">"))
      return std::nullopt;
    return in_.ErrorAt(where, ExplainElided(fmt::format("it is opaque{}", contents.substr(0, 80))));
  }

  // After an "=", only an op's name starts with "mhlo." or is a string before a "(". An op that
  // StableHLO lacks, such as mhlo.topk, may be in a StableHLO program, and is the plugin's to
  // judge.
  std::optional<Error> CheckOpName() {
    constexpr std::string_view kMhlo = "mhlo.";
    const Location where = in_.Here();
    std::string_view name = in_.PeekWord();
    if (in_.Peek() == '"') {
      name = in_.RawString();
      if (in_.Peek() != '(') return std::nullopt;
    }
    if (!name.starts_with(kMhlo) ||
        FindOp(fmt::format("stablehlo.{}", name.substr(kMhlo.size()))) == OpKind::kUnknown)
      return std::nullopt;
    return in_.ErrorAt(where,
                       fmt::format("{} is an op of MHLO, not of StableHLO; export the program "
                                   "as StableHLO, which in JAX is {}",
                                   name, kJaxExport));
  }

  Scanner in_;
  AttributeReader attributes_{in_};
};

std::optional<Error> FindMissingBlob(std::string_view code, const std::string& source) {
  bytecode::TableReader tables(code);
  for (const bytecode::TableReader::Resource& resource : tables.Resources()) {
    if (resource.bytes) continue;
    return Error(ErrorCode::kInvalidArgument,
                 Module{.source = source}.Prefix({}) + ExplainMissingResource(resource.name));
  }
  return std::nullopt;
}

}  // namespace

void RefuseUnusable(std::string_view code, const std::string& source, int first_line) {
  std::optional<Error> refusal;
  try {
    refusal = IsBytecode(code) ? FindMissingBlob(code, source)
                               : UnusableFinder(code, source, first_line).Find();
  } catch (const Error&) {
    return;
  }
  if (refusal) throw Error(*refusal);
}

std::string ExplainElided(std::string_view sign) {
  return fmt::format(
      "a constant was elided, so its values are not in the file: {}; print the program with no "
      "large_elements_limit, large_resource_limit or --mlir-elide-* flag, as JAX's {} does, or "
      "make "
      "the weights arguments",
      sign, kJaxExport);
}

std::string ExplainMissingResource(std::string_view name) {
  return ExplainElided(
      fmt::format("there is no blob for dense_resource<{}>", Printable(name.substr(0, 80))));
}

std::string ExplainResourceSize(std::string_view name, const ArrayType& type, size_t bytes) {
  const std::string sizes =
      fmt::format("the resource {} has {} bytes, and a {} needs {}", Printable(name.substr(0, 80)),
                  bytes, type.ToString(), type.bytes());
  return bytes < type.bytes() ? ExplainElided(sizes) : sizes;
}

}  // namespace assay::ir
