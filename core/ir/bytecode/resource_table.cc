// Resources, which an artifact has only if it was written with other dialects allowed.
#include "assay/core/base/fail.h"
#include "assay/core/ir/bytecode/table_reader.h"
#include "assay/core/ir/unusable.h"

namespace assay::ir::bytecode {
namespace {

constexpr uint8_t kBlobKind = 0;

// An alignment, a size, padding, and then the bytes.
std::string_view BytesOfBlob(Cursor in) {
  in.Number();
  const size_t size = in.Count();
  return in.rest().substr(in.rest().size() - size);
}

}  // namespace

const std::vector<TableReader::Resource>& TableReader::Resources() {
  if (resources_) return *resources_;
  if (!sections_[static_cast<size_t>(Section::kResourceSizes)]) return resources_.emplace();
  Cursor sizes = SectionOf(Section::kResourceSizes);
  Cursor contents = SectionOf(Section::kResources);
  std::vector<Resource> resources;
  // The groups of tools come first. Attributes number only those of dialects.
  const size_t groups_of_tools = sizes.Count();
  for (size_t group = 0; !sizes.empty(); ++group) {
    sizes.Number();  // Its owner.
    for (size_t count = sizes.Count(); count > 0; --count) {
      Resource resource{strings_[sizes.Index(strings_.size(), "string")]};
      const Cursor entry = contents.Part(sizes.Number());
      if (sizes.Byte() == kBlobKind && !entry.empty()) resource.bytes = BytesOfBlob(entry);
      if (group >= groups_of_tools) resources.push_back(resource);
    }
  }
  return resources_.emplace(std::move(resources));
}

Attribute TableReader::DecodeResource(Cursor& in) {
  const Type type = ReadType(in);
  const Resource& resource = Resources()[in.Index(Resources().size(), "resource")];
  if (!resource.bytes) Invalid("{}", ExplainMissingResource(resource.name));
  const std::string_view bytes = *resource.bytes;
  if (type.is_array() && bytes.size() != type.array.bytes())
    Invalid("{}", ExplainResourceSize(resource.name, type.array, bytes.size()));
  // Many constants may name one blob, and each gets a copy.
  resource_bytes_used_ += bytes.size();
  if (resource_bytes_used_ > 16 * file_size_)
    Invalid("resources make the program over 16 times as large");
  return ConstantOf(in, type, bytes);
}

}  // namespace assay::ir::bytecode
