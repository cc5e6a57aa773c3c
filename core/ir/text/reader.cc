#include "assay/core/ir/text/reader.h"

#include "assay/core/ir/bytecode/reader.h"
#include "assay/core/ir/bytecode/version.h"
#include "assay/core/ir/rules/verifier.h"
#include "assay/core/ir/text/function_reader.h"

namespace assay::ir {
namespace {

class ModuleReader {
 public:
  ModuleReader(std::string_view text, const std::string& source, int first_line, Bodies bodies)
      : in_(text, source, first_line), module_{.source = source}, bodies_(bodies) {}

  Module Read() && {
    while (!in_.AtEnd()) {
      if (!attributes_.ReadAliasDefinition() && !attributes_.resources().ReadSection(in_))
        ReadItem();
    }
    if (bodies_ == Bodies::kRead) attributes_.locations().Resolve(module_, in_.size());
    return std::move(module_);
  }

 private:
  void ReadItem() {
    const Location where = in_.Here();
    const size_t start = in_.Offset();
    if (in_.AcceptWord("func.func")) {
      module_.functions.push_back(FunctionReader(in_, attributes_, bodies_).ReadPretty(where));
    } else if (in_.Accept("\"func.func\"")) {
      module_.functions.push_back(FunctionReader(in_, attributes_, bodies_).ReadGeneric(where));
    } else if (in_.AcceptWord("module") || in_.AcceptWord("builtin.module")) {
      if (in_.Peek() == '@') module_.name = in_.Symbol();
      if (in_.AcceptWord("attributes")) attributes_.ReadOptionalDictionary(module_.attributes);
      ReadBody();
    } else if (in_.Accept("\"builtin.module\"")) {
      ReadGenericModule();
    } else if (in_.AcceptWord("sdy.mesh")) {
      in_.Symbol();
      in_.Expect("=");
      in_.Bracketed();
      if (in_.Peek() == '{') in_.Bracketed();
      module_.meshes.emplace_back(in_.TextSince(start));
    } else if (in_.Accept("\"sdy.mesh\"")) {
      while (!in_.Accept(":")) in_.Bracketed();
      attributes_.ReadSignature();
      module_.meshes.emplace_back(in_.TextSince(start));
    } else {
      in_.Expected("'module' or 'func.func'");
    }
    attributes_.ReadLocation();
  }

  void ReadGenericModule() {
    in_.Expect("(");
    in_.Expect(")");
    if (in_.Accept("<")) {
      attributes_.ReadOptionalDictionary(module_.attributes);
      in_.Expect(">");
    }
    in_.Expect("(");
    ReadBody();
    in_.Expect(")");
    attributes_.ReadOptionalDictionary(module_.attributes);
    in_.Expect(":");
    attributes_.ReadSignature();
    module_.name = module_.attributes.Take("sym_name").value_or(Attribute()).text;
  }

  void ReadBody() {
    const Scanner::Nested nested(in_, Scanner::kModules);
    in_.Expect("{");
    while (!in_.Accept("}")) ReadItem();
  }

  Scanner in_;
  AttributeReader attributes_{in_};
  Module module_;
  Bodies bodies_;
};

Module ReadEither(std::string_view text, const std::string& source, int first_line, Bodies bodies) {
  return IsBytecode(text) ? ReadBytecode(text, source, bodies)
                          : ModuleReader(text, source, first_line, bodies).Read();
}

// The storage type ui8 is written as u8, whose constants are of i8.
void SignQuantizedConstants(const Function& function, Region& region) {
  for (Op& op : region.ops) {
    for (Region& inner : op.regions) SignQuantizedConstants(function, inner);
    if (op.kind == OpKind::kConstant && function.types[op.results.at(0)].is_quantized())
      op.attributes.Set("value", Attribute::Stored(op.attributes.DenseArray("value")));
  }
}

}  // namespace

Module Read(std::string_view text, const std::string& source, int first_line) {
  Module module = ReadEither(text, source, first_line, Bodies::kRead);
  Verify(module);
  for (Function& function : module.functions) SignQuantizedConstants(function, function.body);
  return module;
}

Module ReadHeadings(std::string_view text) { return ReadEither(text, "", 1, Bodies::kSkip); }

}  // namespace assay::ir
