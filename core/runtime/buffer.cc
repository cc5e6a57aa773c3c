#include "assay/core/runtime/buffer.h"

#include <numeric>

#include "assay/core/base/pjrt_types.h"
#include "assay/core/runtime/handles.h"

namespace assay {

using internal::Access;
using internal::Adopt;

Future internal::StartCopyToHost(const Buffer& buffer, HostArray& destination) {
  const BufferHandle& handle = *Access::Handle(buffer);
  // With no host layout a plugin uses the device's own, which need not be row-major.
  Dims minor_to_major(destination.dims().size());
  std::iota(minor_to_major.rbegin(), minor_to_major.rend(), 0);
  Padded<PJRT_Buffer_MemoryLayout> layout;
  layout.value.struct_size = PJRT_Buffer_MemoryLayout_STRUCT_SIZE;
  layout.value.type = PJRT_Buffer_MemoryLayout_Type_Tiled;
  layout.value.tiled = {.struct_size = PJRT_Buffer_MemoryLayout_Tiled_STRUCT_SIZE,
                        .minor_to_major = minor_to_major.data(),
                        .minor_to_major_size = minor_to_major.size()};
  PJRT_Buffer_ToHostBuffer_Args args{.src = handle.object,
                                     .host_layout = &layout.value,
                                     .dst = destination.bytes().data(),
                                     .dst_size = destination.bytes().size()};
  const auto slot = ASSAY_SLOT(PJRT_Buffer_ToHostBuffer);
  if (const auto out = handle.api().CallIfImplemented(slot, args))
    return Adopt(handle.device, out->event);
  args.host_layout = nullptr;  // A plugin that knows no layouts has only the row-major one.
  return Adopt(handle.device, handle.api().Call(slot, args).event);
}

ArrayType Buffer::type() const {
  const Api& api = handle_->api();
  const auto shape = api.Call(ASSAY_SLOT(PJRT_Buffer_Dimensions), {.buffer = handle_->object});
  return {FromPjrt(api.Call(ASSAY_SLOT(PJRT_Buffer_ElementType), {.buffer = handle_->object}).type),
          Dims(shape.dims, shape.dims + shape.num_dims)};
}

Device Buffer::device() const { return Access::Wrap<Device>(handle_->device); }

Future Buffer::Ready() const {
  return Adopt(
      handle_->device,
      handle_->api().Call(ASSAY_SLOT(PJRT_Buffer_ReadyEvent), {.buffer = handle_->object}).event);
}

HostArray Buffer::ToHost() const {
  HostArray array(type());
  internal::StartCopyToHost(*this, array).Wait();
  return array;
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
