#include "assay/core/ir/resources.h"

#include "assay/core/base/text.h"
#include "assay/core/ir/bytecode/table_reader.h"
#include "assay/core/ir/bytecode/version.h"
#include "assay/core/ir/text/attribute_reader.h"
#include "assay/core/ir/text/printer.h"

namespace assay::ir {
namespace {

std::optional<std::string> ReplaceResources(std::string_view text) {
  Scanner in(text, "", 1);
  AttributeReader attributes(in);
  std::string result;
  result.reserve(text.size());
  size_t copied = 0;
  bool has_constant = false;
  while (!in.AtEnd()) {
    if (attributes.ReadTypeAliasDefinition()) continue;
    const size_t start = in.Offset();
    std::string replacement;
    if (in.AtKeyword("dense_resource")) {
      replacement = Print(attributes.ReadAttribute());
      has_constant = true;
    } else if (!attributes.resources().ReadSection(in)) {
      in.Token();
      continue;
    }
    result.append(text.substr(copied, start - copied)).append(replacement);
    copied = start + in.TextSince(start).size();
    // Each use of a blob becomes a copy.
    if (result.size() > 16 * text.size()) return std::nullopt;
  }
  if (!has_constant) return std::nullopt;
  result += text.substr(copied);
  return result;
}

}  // namespace

std::optional<std::string> WithResourcesInline(std::string_view code) {
  if (IsBytecode(code) || code.find("{-#") == std::string_view::npos) return std::nullopt;
  try {
    return ReplaceResources(StripByteOrderMark(code));
  } catch (const Error&) {
    return std::nullopt;
  }
}

bool IsBytecodeWithResources(std::string_view code) {
  try {
    return IsBytecode(code) && !bytecode::TableReader(code).Resources().empty();
  } catch (const Error&) {
    return false;
  }
}

}  // namespace assay::ir
