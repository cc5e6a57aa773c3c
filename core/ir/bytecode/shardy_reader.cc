// JAX leaves the attributes of Shardy, its partitioner, in their own dialect, whatever version a
// plugin announces. Each is decoded to the text that MLIR would print for it, and so are VHLO's
// attributes for meshes.
#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"
#include "assay/core/ir/bytecode/table_reader.h"
#include "assay/core/ir/text/printer.h"

namespace assay::ir::bytecode {
namespace {

// Inside another attribute, one is written without its name.
std::string Bare(const Attribute& attribute) {
  const std::string text = Print(attribute);
  return text.starts_with('#') ? text.substr(std::min(text.find('<'), text.size())) : text;
}

}  // namespace

Attribute TableReader::DecodeMeshPart(VhloAttribute code, Cursor& in) {
  const auto next = [&] { return Print(ReadAttribute(in)); };
  std::string text;
  if (code == VhloAttribute::kPartOfAxis) {
    text = fmt::format("({})", in.Signed());
    text += std::to_string(in.Signed());
  } else if (code == VhloAttribute::kAxis) {
    text = "#stablehlo.axis_ref<name = " + next();
    text += in.Number() != 0 ? ", sub_axis_info = " + next() + ">" : ">";
  } else if (code == VhloAttribute::kMeshAxis) {
    text = "#stablehlo.mesh_axis<name = " + next();
    text += fmt::format(", size = {}>", in.Signed());
  } else if (code == VhloAttribute::kMesh) {
    text = "#stablehlo.mesh<axes = " + next();
    const std::optional<Attribute> ids = ReadOptionalAttribute(in);
    text += ids ? ", device_ids = " + Print(*ids) + ">" : ">";
  } else {
    Attribute mesh = ReadAttribute(in);
    if (mesh.kind == Attribute::Kind::kString) mesh.kind = Attribute::Kind::kSymbol;
    text = "#stablehlo.replica_group_mesh_axes<mesh = " + Print(mesh);
    text += ", axes = " + next() + ">";
  }
  Spend(in, text.size());
  return Attribute::Raw(std::move(text));
}

Attribute TableReader::DecodeShardy(const Entry& entry, Cursor& in) {
  const auto name = [&] { return Print(Attribute::String(std::string(ReadString(in)))); };
  const auto list = [&] {
    std::vector<std::string> texts;
    for (const Attribute& item : DecodeList(in).items) texts.push_back(Bare(item));
    return Join(texts, ", ");
  };
  const auto axes_called = [&](std::string_view word) {
    const std::string axes = list();
    return axes.empty() ? "" : fmt::format(", {}={{{}}}", word, axes);
  };
  using enum ShardyAttribute;
  std::string text;
  switch (const auto code = static_cast<ShardyAttribute>(in.Code())) {
    case kManualAxes:
      text = "#sdy<manual_axes{" + list() + "}>";
      break;
    case kMeshAxis:
      text = name();
      text += fmt::format("={}", in.Signed());
      break;
    case kMesh: {
      text = "#sdy.mesh<[" + list() + "]";
      const Dims ids = in.SignedList();
      text += ids.empty() ? ">" : ", device_ids=" + assay::ToString(ids) + ">";
      break;
    }
    case kPartOfAxis:
      text = fmt::format(":({})", in.Signed());
      text += std::to_string(in.Signed());
      break;
    case kAxis:
      text = name();
      if (const std::optional<Attribute> part = ReadOptionalAttribute(in)) text += part->text;
      break;
    case kDimension: {
      const std::string axes = list();
      const char* const opening = axes.empty() ? "?" : ", ?";
      text = "{" + axes + (in.Byte() != 0 ? "" : opening) + "}";
      if (const auto [priority, is_there] = in.FlaggedNumber(); is_there)
        text += fmt::format("p{}", priority);
      break;
    }
    case kSharding:
    case kUnreducedSharding: {
      const Attribute mesh = ReadAttribute(in);
      text = (mesh.kind == Attribute::Kind::kSymbol ? "#sdy.sharding<" : "#sdy.sharding<mesh") +
             Bare(mesh);
      text += ", [" + list() + "]";
      text += axes_called("replicated");
      text += code == kSharding ? ">" : axes_called("unreduced") + ">";
      break;
    }
    case kShardings:
    case kUnreducedShardings:
      text = "#sdy.sharding_per_value<[" + list() + "]>";
      break;
    default:
      Unknown(entry, "attribute");
  }
  Spend(in, text.size());
  return Attribute::Raw(std::move(text));
}

}  // namespace assay::ir::bytecode
