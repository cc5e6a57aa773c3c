#include "assay/core/sparse/array.h"

#include <functional>

#include "assay/core/base/elements.h"
#include "assay/core/base/fail.h"

namespace assay {
namespace {

std::span<const int32_t> Integers(const HostArray& array) {
  return {reinterpret_cast<const int32_t*>(array.bytes().data()),
          static_cast<size_t>(array.size())};
}

// Checks each entry that is in use, and gives `visit` its number and its indices.
void ForEachEntry(const SparseArray& array,
                  const std::function<void(int64_t, const Dims&)>& visit) {
  internal::RequireSound(TypeOf(array));
  const std::span<const int32_t> indices = Integers(array.indices);
  const std::span<const int32_t> offsets = Integers(array.offsets);
  const int64_t capacity = array.values.size();
  const bool compressed = array.format == SparseFormat::kCsr;
  if (compressed && offsets[0] != 0) Invalid("the first offset is {}, and must be 0", offsets[0]);
  if (const auto fall = std::ranges::is_sorted_until(offsets); fall != offsets.end())
    Invalid("offset {} is {}, which is less than the one before it", fall - offsets.begin(), *fall);
  if (offsets.back() < 0 || offsets.back() > capacity)
    Invalid("{} entries are said to be in use, and there are {}", offsets.back(), capacity);
  Dims place(array.dims.size());
  for (int64_t entry = 0; entry < offsets.back(); ++entry) {
    while (compressed && entry >= offsets[place[0] + 1]) ++place[0];
    for (int64_t axis = compressed ? 1 : 0; axis < std::ssize(place); ++axis) {
      place[axis] = indices[compressed ? entry : axis * capacity + entry];
      if (place[axis] < 0 || place[axis] >= array.dims[axis]) {
        Invalid("entry {} has the index {} on axis {}, which is outside the shape {}", entry,
                place[axis], axis, ToString(array.dims));
      }
    }
    if (visit) visit(entry, place);
  }
}

SparseArray Checked(SparseArray array) {
  ForEachEntry(array, nullptr);
  return array;
}

}  // namespace

void internal::RequireSound(const SparseType& type) {
  const bool compressed = type.format == SparseFormat::kCsr;
  const auto fits = [](int64_t dim) { return dim >= 0 && dim < INT32_MAX; };
  if (type.dims.empty() || (compressed && type.dims.size() != 2) ||
      !std::ranges::all_of(type.dims, fits))
    Invalid("a {} array cannot have the shape {}", compressed ? "CSR" : "COO", ToString(type.dims));
  if (!IsFloat(type.values.element) || type.values.rank() != 1 || !fits(type.values.size()))
    Invalid("a sparse array's values are a list of floats, not a {}", type.values.ToString());
  const int64_t capacity = type.values.size();
  const auto require = [](std::string_view what, const ArrayType& given, const Dims& dims) {
    if (const ArrayType wanted{ElementType::kI32, dims}; given != wanted)
      Invalid("the sparse array's {} must be a {}, not a {}", what, wanted.ToString(),
              given.ToString());
  };
  require("indices", type.indices,
          compressed ? Dims{capacity} : Dims{std::ssize(type.dims), capacity});
  require("offsets", type.offsets, compressed ? Dims{type.dims[0] + 1} : Dims{});
}

SparseArray MakeCoo(Dims dims, HostArray values, const std::vector<std::vector<int32_t>>& indices) {
  auto table = Array<int32_t>::Zeros({std::ssize(indices), values.size()});
  for (int64_t axis = 0; axis < std::ssize(indices); ++axis) {
    if (std::ssize(indices[axis]) != values.size())
      Invalid("axis {} has {} indices, for {} values", axis, indices[axis].size(), values.size());
    std::ranges::copy(indices[axis], table.begin() + axis * values.size());
  }
  auto count = Array<int32_t>::Scalar(static_cast<int32_t>(values.size()));
  return Checked(
      {SparseFormat::kCoo, std::move(dims), std::move(values), std::move(table), std::move(count)});
}

SparseArray MakeCsr(Dims dims, HostArray values, const std::vector<int32_t>& columns,
                    const std::vector<int32_t>& offsets) {
  return Checked({SparseFormat::kCsr, std::move(dims), std::move(values),
                  Array<int32_t>({std::ssize(columns)}, columns),
                  Array<int32_t>({std::ssize(offsets)}, offsets)});
}

SparseBuffer Put(const Device& device, const SparseArray& array) {
  ForEachEntry(array, nullptr);
  const std::vector<Buffer> parts = device.Put(array.values, array.indices, array.offsets);
  return {array.format, array.dims, parts[0], parts[1], parts[2]};
}

SparseArray ToHost(const SparseBuffer& buffer) {
  SparseArray array{buffer.format, buffer.dims, buffer.values.ToHost(), buffer.indices.ToHost(),
                    buffer.offsets.ToHost()};
  internal::RequireSound(TypeOf(array));
  if (Integers(array.offsets).back() == -1) {
    Fail(ErrorCode::kOutOfRange,
         "the op that made this sparse array was given a bad index, or room for too few entries "
         "({})",
         array.values.size());
  }
  return Checked(std::move(array));
}

HostArray ToDense(const SparseArray& array) {
  const ElementType type = array.values.element();
  HostArray dense({type, array.dims});
  ForEachEntry(array, [&](int64_t entry, const Dims& place) {
    int64_t at = 0;
    for (size_t axis = 0; axis < place.size(); ++axis) at = at * array.dims[axis] + place[axis];
    const double sum =
        DecodeFloat(type, PartBits(dense, at)) + DecodeFloat(type, PartBits(array.values, entry));
    SetPartBits(dense, at, EncodeFloat(type, sum));
  });
  return dense;
}

SparseType TypeOf(const SparseArray& array) {
  return {array.format, array.dims, array.values.type(), array.indices.type(),
          array.offsets.type()};
}

SparseType TypeOf(const SparseBuffer& buffer) {
  return {buffer.format, buffer.dims, buffer.values.type(), buffer.indices.type(),
          buffer.offsets.type()};
}

}  // namespace assay
