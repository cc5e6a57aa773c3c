#include "assay/core/runtime/buffer.h"

#include "assay/core/base/elements.h"
#include "assay/core/base/fail.h"
#include "assay/core/runtime/handles.h"

namespace assay {

using internal::Access;
using internal::Adopt;

Future internal::StartCopyToHost(const Buffer& buffer, HostArray& destination) {
  return StartCopyToHost(buffer, destination.type().rank(), destination.bytes());
}

Future internal::StartCopyToHost(const Buffer& buffer, int64_t rank,
                                 std::span<std::byte> destination) {
  const BufferHandle& handle = *Access::Handle(buffer);
  return Adopt(handle.device, handle.api().StartCopyToHost(handle.object, rank, destination));
}

std::shared_ptr<void> internal::BorrowHostMemory(const Buffer& buffer) {
  const std::shared_ptr<const BufferHandle>& handle = Access::Handle(buffer);
  const Api& api = handle->api();
  PJRT_Buffer* const object = handle->object;
  const auto place = api.CallIfImplemented(ASSAY_SLOT(PJRT_Buffer_IsOnCpu), {.buffer = object});
  if (!place || !place->is_on_cpu) return nullptr;
  buffer.Ready().Wait();
  if (handle->shape().type.rank() > 1) {
    const auto out =
        api.CallIfImplemented(ASSAY_SLOT(PJRT_Buffer_GetMemoryLayout), {.buffer = object});
    if (!out || out->layout.type != PJRT_Buffer_MemoryLayout_Type_Tiled) return nullptr;
    const PJRT_Buffer_MemoryLayout_Tiled& layout = out->layout.tiled;
    const std::span axes(layout.minor_to_major, layout.minor_to_major_size);
    if (layout.num_tiles > 0 || !std::ranges::is_sorted(axes, std::greater())) return nullptr;
  }
  if (!api.CallIfImplemented(ASSAY_SLOT(PJRT_Buffer_IncreaseExternalReferenceCount),
                             {.buffer = object}))
    return nullptr;
  const std::shared_ptr<void> loan(nullptr, [handle](void* /*nothing*/) {
    handle->api().Release(ASSAY_SLOT(PJRT_Buffer_DecreaseExternalReferenceCount),
                          {.buffer = handle->object});
  });
  const auto out = api.CallIfImplemented(ASSAY_SLOT(PJRT_Buffer_OpaqueDeviceMemoryDataPointer),
                                         {.buffer = object});
  return out ? std::shared_ptr<void>(loan, out->device_memory_ptr) : nullptr;
}

ArrayType Buffer::type() const { return handle_->AskType(); }

Device Buffer::device() const { return Access::Wrap<Device>(handle_->device); }

Future Buffer::Ready() const {
  return Adopt(
      handle_->device,
      handle_->api().Call(ASSAY_SLOT(PJRT_Buffer_ReadyEvent), {.buffer = handle_->object}).event);
}

HostArray Buffer::ToHost() const {
  HostArray array(type());
  internal::StartCopyToHost(*this, array).Wait();
  ClearUnusedBits(array.element(), array.bytes());
  return array;
}

void Buffer::ReadBytes(ElementType element, std::span<std::byte> bytes) const {
  const ArrayType own = type();
  if (element != own.element) Invalid("{} cannot be read as {}", own.ToString(), Name(element));
  internal::RequireSize(own, bytes.size() / ByteWidth(element));
  (bytes.empty() ? Ready() : internal::StartCopyToHost(*this, own.rank(), bytes)).Wait();
}

Buffer Buffer::CopyTo(const Device& target) const {
  const auto& destination = Access::Handle(target);
  if (destination == handle_->device) return *this;
  if (destination->client == handle_->device->client) {
    const auto out = handle_->api().CallIfImplemented(
        ASSAY_SLOT(PJRT_Buffer_CopyToDevice),
        {.buffer = handle_->object, .dst_device = destination->device});
    if (out) return Adopt(destination, out->dst_buffer);
  }
  return target.Put(ToHost());
}

}  // namespace assay
