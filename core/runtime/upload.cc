// Every way of putting host arrays on a device.
#include "assay/core/base/elements.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/pjrt_types.h"
#include "assay/core/runtime/handles.h"
#include "assay/core/runtime/program_format.h"
#include "assay/core/runtime/support.h"

namespace assay {
namespace {

using internal::Access;
using internal::Shape;
using ShapePtr = std::shared_ptr<const Shape>;

// Below this, copying at once costs less than keeping track of the array would.
constexpr size_t kLargeBytes = size_t{256} * 1024;

PJRT_Client_BufferFromHostBuffer_Args Send(const Device& device, const ArrayType& type,
                                           const void* data, PJRT_HostBufferSemantics semantics,
                                           const Dims& byte_strides) {
  const auto& handle = Access::Handle(device);
  internal::RequireDeclared(device.config(), type.element);
  if (IsNarrow(type.element)) {
    if (const auto why = internal::WhyTooNew(device, type.element)) Unimplemented("{}", *why);
  }
  return internal::WithDeclaredErrors(device.config(), [&] {
    return handle->api().Call(ASSAY_SLOT(PJRT_Client_BufferFromHostBuffer),
                              {.client = handle->client->client,
                               .data = data,
                               .type = ToPjrt(type.element),
                               .dims = type.dims.data(),
                               .num_dims = type.dims.size(),
                               .byte_strides = byte_strides.data(),
                               .num_byte_strides = byte_strides.size(),
                               .host_buffer_semantics = semantics,
                               .device = handle->device});
  });
}

Buffer PutNow(const Device& device, const ShapePtr& shape, const void* data,
              const Dims& byte_strides = {}) {
  const auto& handle = Access::Handle(device);
  const auto out = Send(device, shape->type, data,
                        PJRT_HostBufferSemantics_kImmutableOnlyDuringCall, byte_strides);
  if (out.done_with_host_buffer != nullptr)
    internal::Destroy(handle->api(), out.done_with_host_buffer);
  return internal::Adopt(handle, out.buffer, shape);
}

// Gives nothing if the plugin has only the mode that copies during the call.
std::optional<internal::Upload> PutLater(const Device& device, const ArrayType& type,
                                         const void* data, PJRT_HostBufferSemantics semantics) {
  try {
    return internal::StartUpload(device, type, data, semantics);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kUnimplemented) throw;
    return std::nullopt;
  }
}

bool IsDense(const ArrayView& array) {
  array.type.Validate();
  if (array.data == nullptr && array.type.size() > 0)
    Invalid("the view of a {} has no data", array.type.ToString());
  if (array.byte_strides.empty()) return true;
  if (array.byte_strides.size() != array.type.dims.size())
    Invalid("a {} cannot have the strides {}", array.type.ToString(), ToString(array.byte_strides));
  const Dims dense = ByteStrides(array.type);
  for (size_t axis = 0; axis < dense.size(); ++axis) {
    if (array.type.dims[axis] > 1 && array.byte_strides[axis] != dense[axis])
      return array.type.size() == 0;
  }
  return true;
}

// Transfers that are reading the caller's arrays. However the call ends, it must wait for them.
struct Borrowings {
  Borrowings() = default;
  Borrowings(const Borrowings&) = delete;
  Borrowings& operator=(const Borrowings&) = delete;
  ~Borrowings() {
    for (const Future& future : done) {
      try {
        future.Wait();
      } catch (...) {  // NOLINT(bugprone-empty-catch): the buffer carries the error.
      }
    }
  }

  std::vector<Future> done;
};

}  // namespace

internal::Upload internal::StartUpload(const Device& device, const ArrayType& type,
                                       const void* data, PJRT_HostBufferSemantics semantics,
                                       const Dims& byte_strides) {
  const auto out = Send(device, type, data, semantics, byte_strides);
  const auto& handle = Access::Handle(device);
  return {Adopt(handle, out.buffer, std::make_shared<const Shape>(type)),
          Adopt(handle, out.done_with_host_buffer)};
}

Buffer Device::Put(const HostArray& array) const {
  return PutNow(*this, std::make_shared<const Shape>(array.type()), array.bytes().data());
}

Buffer Device::Put(const ArrayView& array) const {
  const bool dense = IsDense(array);
  if (array.type.size() == 0) return Put(HostArray(array.type));
  return PutNow(*this, std::make_shared<const Shape>(array.type), array.data,
                dense ? Dims() : array.byte_strides);
}

Buffer Device::Put(HostArray&& array) const {
  if (array.bytes().size() < kLargeBytes) return Put(array);
  const auto owner = std::make_shared<const HostArray>(std::move(array));
  return Put({owner->type(), owner->bytes().data()}, owner);
}

Buffer Device::Put(const ArrayView& array, std::shared_ptr<const void> owner) const {
  if (!IsDense(array) || array.type.bytes() < kLargeBytes) return Put(array);
  const auto upload =
      PutLater(*this, array.type, array.data, PJRT_HostBufferSemantics_kImmutableZeroCopy);
  if (!upload) return Put(array);
  // The callback holds the array for the plugin. If adding it fails, the array is never freed.
  auto* const held = new std::shared_ptr<const void>(std::move(owner));
  upload->done_with_host_array.OnReady([held](const Error* /*error*/) { delete held; });
  return upload->buffer;
}

std::vector<Buffer> Device::PutEach(const std::vector<const HostArray*>& arrays) const {
  std::vector<Buffer> buffers;
  buffers.reserve(arrays.size());
  Borrowings borrowings;
  ShapePtr shape;
  for (const HostArray* const array : arrays) {
    const std::span<const std::byte> bytes = array->bytes();
    if (bytes.size() >= kLargeBytes) {
      if (auto upload = PutLater(*this, array->type(), bytes.data(),
                                 PJRT_HostBufferSemantics_kImmutableUntilTransferCompletes)) {
        borrowings.done.push_back(std::move(upload->done_with_host_array));
        buffers.push_back(std::move(upload->buffer));
        continue;
      }
    }
    if (!shape || shape->type != array->type())
      shape = std::make_shared<const Shape>(array->type());
    buffers.push_back(PutNow(*this, shape, bytes.data()));
  }
  return buffers;
}

}  // namespace assay
