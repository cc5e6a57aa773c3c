#include "assay/core/runtime/sharded_array.h"

#include <cstring>
#include <numeric>
#include <set>

#include "assay/core/base/elements.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"
#include "assay/core/runtime/handles.h"

namespace assay {
namespace {

using internal::Access;

void RequireRank(const ArrayType& type, const Dims& parts) {
  if (std::ssize(parts) > type.rank())
    Invalid("a {} has too few axes to be cut into {} parts", type.ToString(), ToString(parts));
}

// The distinct shards, in order.
std::vector<Shard> Cut(const ArrayType& whole, const Sharding& sharding) {
  whole.Validate();
  Dims parts = sharding.parts();
  RequireRank(whole, parts);
  parts.resize(whole.dims.size(), 1);
  ArrayType type = whole;
  for (size_t axis = 0; axis < parts.size(); ++axis) {
    if (type.dims[axis] % parts[axis] != 0)
      Invalid("axis {} of a {} does not divide into {} equal parts", axis, whole.ToString(),
              parts[axis]);
    type.dims[axis] /= parts[axis];
  }
  std::vector<Shard> shards;
  for (int64_t i = 0; i < Product(parts); ++i) {
    Shard& shard = shards.emplace_back(Unravel(i, parts), type);
    for (size_t axis = 0; axis < parts.size(); ++axis) shard.starts[axis] *= type.dims[axis];
  }
  return shards;
}

int64_t Offset(const Dims& index, const Dims& strides) {
  return std::inner_product(index.begin(), index.end(), strides.begin(), int64_t{0});
}

// Rows are copied whole: every axis from the last one that is cut is contiguous on both sides.
void Paste(const HostArray& piece, const Dims& starts, size_t cut_axes, HostArray& whole) {
  if (piece.size() == 0) return;
  const Dims strides = ByteStrides(whole.type());
  const Dims rows(piece.dims().begin(),
                  piece.dims().begin() + static_cast<ptrdiff_t>(cut_axes) - 1);
  const size_t row_bytes = piece.bytes().size() / Product(rows);
  std::byte* const corner = whole.bytes().data() + Offset(starts, strides);
  for (int64_t row = 0; row < Product(rows); ++row) {
    std::memcpy(corner + Offset(Unravel(row, rows), strides), &piece.bytes()[row * row_bytes],
                row_bytes);
  }
}

}  // namespace

Sharding::Sharding(std::vector<Device> devices, Dims parts)
    : devices_(std::move(devices)), parts_(std::move(parts)) {
  if (devices_.empty()) Invalid("a sharding needs at least one device");
  std::set<const void*> seen;
  for (const Device& device : devices_) {
    if (!seen.insert(Access::Handle(device).get()).second)
      Invalid("a sharding has {} twice", device.name());
  }
  int64_t left = std::ssize(devices_);
  for (const int64_t count : parts_) {
    if (count < 1 || left % count != 0) {
      Invalid(
          "{} cannot hold an array that is cut into {} parts: the number of shards must divide "
          "the number of devices",
          Count(std::ssize(devices_), "device"), ToString(parts_));
    }
    left /= count;
  }
  while (!parts_.empty() && parts_.back() == 1) parts_.pop_back();
}

Sharding Sharding::Along(int64_t axis, std::vector<Device> devices) {
  if (axis < 0 || axis >= ArrayType::kMaxRank) Invalid("no array has the axis {}", axis);
  Dims parts(axis + 1, 1);
  parts.back() = std::ssize(devices);
  return {std::move(devices), std::move(parts)};
}

ShardedArray::ShardedArray(Sharding sharding, std::vector<Buffer> shards)
    : sharding_(std::move(sharding)), shards_(std::move(shards)) {
  const std::vector<Device>& devices = sharding_.devices();
  if (shards_.size() != devices.size()) {
    Invalid("the sharding has {}, and was given {}", Count(std::ssize(devices), "device"),
            Count(std::ssize(shards_), "buffer"));
  }
  type_ = Access::Handle(shards_[0])->shape().type;
  for (size_t i = 0; i < shards_.size(); ++i) {
    const internal::BufferHandle& shard = *Access::Handle(shards_[i]);
    if (shard.device != Access::Handle(devices[i]))
      Invalid("shard {} is on {}, and belongs on {}", i, shards_[i].device().name(),
              devices[i].name());
    if (shard.shape().type != type_)
      Invalid("shard {} is a {}, and shard 0 a {}", i, shard.shape().type.ToString(),
              type_.ToString());
  }
  RequireRank(type_, sharding_.parts());
  for (size_t axis = 0; axis < sharding_.parts().size(); ++axis)
    type_.dims[axis] *= sharding_.parts()[axis];
}

ShardedArray ShardedArray::Put(const HostArray& array, const Sharding& sharding) {
  const Dims strides = ByteStrides(array.type());
  std::vector<Buffer> buffers;
  for (const Shard& shard : Cut(array.type(), sharding)) {
    const int64_t offset = array.size() == 0 ? 0 : Offset(shard.starts, strides);
    const ArrayView view{shard.type, array.bytes().data() + offset, strides};
    for (int64_t copy = 0; copy < sharding.copies(); ++copy)
      buffers.push_back(sharding.devices()[buffers.size()].Put(view));
  }
  return {sharding, std::move(buffers)};
}

ShardedArray ShardedArray::FromCallback(const ArrayType& type, const Sharding& sharding,
                                        const std::function<HostArray(const Shard&)>& make) {
  std::vector<Buffer> buffers;
  for (const Shard& shard : Cut(type, sharding)) {
    const auto piece = std::make_shared<const HostArray>(make(shard));
    if (piece->type() != shard.type) {
      Invalid("the callback gave a {} for the shard at {}, which is a {}", piece->type().ToString(),
              ToString(shard.starts), shard.type.ToString());
    }
    const ArrayView view{shard.type, piece->bytes().data()};
    for (int64_t copy = 0; copy < sharding.copies(); ++copy)
      buffers.push_back(sharding.devices()[buffers.size()].Put(view, piece));
  }
  return {sharding, std::move(buffers)};
}

HostArray ShardedArray::ToHost() const {
  if (sharding_.parts().empty()) return shards_[0].ToHost();
  HostArray whole(type_);
  const std::vector<Shard> shards = Cut(type_, sharding_);
  for (size_t i = 0; i < shards.size(); ++i)
    Paste(shards_[i * sharding_.copies()].ToHost(), shards[i].starts, sharding_.parts().size(),
          whole);
  return whole;
}

}  // namespace assay
