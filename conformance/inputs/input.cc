#include "assay/conformance/inputs/input.h"

#include <algorithm>

#include "assay/conformance/inputs/convert.h"
#include "assay/core/base/elements.h"
#include "assay/core/base/fail.h"

namespace assay::inputs {

namespace {

HostArray WithBytesOf(const HostArray& bytes, const ArrayType& type) {
  HostArray array(type);
  std::ranges::copy(bytes.bytes(), array.bytes().begin());
  ClearUnusedBits(type.element, array.bytes());
  return array;
}

}  // namespace

Input Input::Of(StoredArray stored) {
  if (!stored.unsupported.empty()) Unimplemented("{}: {}", stored.Place(), stored.unsupported);
  ArrayType type = stored.type;
  return {std::move(stored), std::move(type)};
}

SharedArray Input::Load() const {
  try {
    SharedArray array = stored.load();
    if (stored.is_untyped && IsNarrow(type.element)) return Share(WithBytesOf(*array, type));
    if (stored.is_untyped) Unimplemented("the dtype 'V1' does not say what its bytes are");
    if (type.element == stored.type.element) return array;
    return Share(Convert(*array, type.element));
  } catch (const Error& error) {
    Fail(error.code(), "{}: {}", stored.Place(), error.what());
  }
}

std::string ArgumentName(const ir::Function& entry, size_t index) {
  return index < entry.parameter_names.size() ? entry.parameter_names[index] : "";
}

std::string DescribeArgument(const ir::Function& entry, size_t index) {
  const std::string name = Printable(ArgumentName(entry, index));
  return fmt::format("argument {} ({}{}a {})", index, name, name.empty() ? "" : ", ",
                     entry.types[entry.body.parameters[index]].ToString());
}

}  // namespace assay::inputs
