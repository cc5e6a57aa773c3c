// Debug locations, which are attributes of MLIR's builtin dialect.
#include <algorithm>

#include "assay/core/ir/bytecode/table_reader.h"

namespace assay::ir::bytecode {

std::shared_ptr<const Origin> TableReader::ReadOrigin(Cursor& in) {
  const size_t index = in.Index(attributes_.size(), "location");
  if (!origins_) {
    std::vector<LocationNode> nodes;
    nodes.reserve(attributes_.size());
    for (const Entry& entry : attributes_) {
      try {
        nodes.push_back(DecodeLocation(entry));
      } catch (const Error&) {
        nodes.emplace_back();  // The program means the same without it.
      }
    }
    origins_.emplace(std::move(nodes), file_size_);
  }
  return origins_->At(index);
}

// Gives an unknown location for an attribute that is not a location.
LocationNode TableReader::DecodeLocation(const Entry& entry) const {
  if (DialectOf(entry) != Dialect::kBuiltin) return {};
  Cursor in = entry.bytes;
  const auto part = [&] { return in.Index(attributes_.size(), "attribute"); };
  const auto text = [&] {
    const Entry& string = attributes_[part()];
    Cursor bytes = string.bytes;
    if (DialectOf(string) != Dialect::kBuiltin ||
        static_cast<BuiltinAttribute>(bytes.Code()) != BuiltinAttribute::kString)
      in.Damaged("a location's name is not a string");
    return strings_[bytes.Index(strings_.size(), "string")];
  };
  using enum BuiltinAttribute;
  switch (const auto code = static_cast<BuiltinAttribute>(in.Code())) {
    case kFileLocation:
    case kFileRange: {
      LocationNode file{.kind = LocationNode::Kind::kFile, .text = text()};
      // A range says how many numbers it has. The first is the line.
      if (code == kFileLocation || in.Number() > 0)
        file.line = static_cast<int>(std::min<uint64_t>(in.Number(), INT32_MAX));
      return file;
    }
    case kNameLocation:
      return {.kind = LocationNode::Kind::kName, .text = text(), .parts = {part()}};
    case kCallSiteLocation:
      return {.kind = LocationNode::Kind::kCallSite, .parts = {part(), part()}};
    case kFusedLocation:
    case kFusedLocationWithMetadata: {
      LocationNode fused{.kind = LocationNode::Kind::kFused};
      for (size_t count = in.Count(); count > 0; --count) fused.parts.push_back(part());
      return fused;
    }
    default:
      return {};
  }
}

}  // namespace assay::ir::bytecode
