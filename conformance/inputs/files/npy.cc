#include "assay/conformance/inputs/files/formats.h"
#include "assay/core/base/error.h"

namespace assay::inputs {

StoredArray ListNpy(const Bytes& bytes) {
  NpyLayout layout;
  try {
    layout = ReadNpyLayout(SourceOf(bytes.view), bytes.view.size());
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kUnimplemented) throw;
    return {.unsupported = error.what()};
  }
  const auto load = [bytes, layout] {
    if (IsInHostOrder(layout)) return bytes.ArrayAt(layout.header_bytes, layout.type);
    return Share(ReadNpyData(layout, SourceOf(bytes.view.substr(layout.header_bytes))));
  };
  return {.type = layout.type, .is_untyped = layout.is_untyped, .load = load};
}

}  // namespace assay::inputs
