#include <array>

#include "assay/core/base/elements.h"
#include "assay/core/base/pjrt_types.h"
#include "assay/core/ir/op_attributes.h"
#include "assay/core/ir/rules/type_rules.h"
#include "assay/plugins/sdk/pjrt/slots.h"

namespace assay::sdk {
namespace {

void FromHost(PJRT_Client_BufferFromHostBuffer_Args& args) {
  PJRT_Memory& memory = ChosenMemory(args.client, args.memory, args.device);
  if (args.type == PJRT_Buffer_Type_TOKEN) {
    const ContentsPtr token = memory.stream->Upload(TokenArrayType(), nullptr, {}, /*now=*/true);
    args.done_with_host_buffer = new PJRT_Event{token->ready};
    args.buffer = new PJRT_Buffer(&memory, token, /*is_token=*/true);
    return;
  }
  ArrayType type = ArrayTypeOf(args.type, args.dims, args.num_dims);
  if (args.num_byte_strides != 0 && args.num_byte_strides != args.num_dims) {
    Invalid("there are {} strides for {} dimensions", args.num_byte_strides, args.num_dims);
  }
  if (args.data == nullptr && type.size() > 0) Invalid("the host data is null");
  RequireRowMajor(args.device_layout, type);

  const auto* const data = static_cast<const std::byte*>(args.data);
  Dims strides(args.byte_strides, args.byte_strides + args.num_byte_strides);
  const PJRT_HostBufferSemantics mode = args.host_buffer_semantics;
  if ((mode == PJRT_HostBufferSemantics_kImmutableZeroCopy ||
       mode == PJRT_HostBufferSemantics_kMutableZeroCopy) &&
      (strides.empty() || strides == ByteStrides(type))) {
    const auto returned = std::make_shared<Event>();
    if (const ContentsPtr contents = memory.stream->Borrow(type, data, returned)) {
      args.done_with_host_buffer = new PJRT_Event{returned};
      args.buffer = new PJRT_Buffer(&memory, contents);
      return;
    }
  }
  const ContentsPtr contents =
      memory.stream->Upload(std::move(type), data, std::move(strides),
                            mode == PJRT_HostBufferSemantics_kImmutableOnlyDuringCall);
  args.done_with_host_buffer = new PJRT_Event{contents->ready};
  args.buffer = new PJRT_Buffer(&memory, contents);
}

void ToHost(PJRT_Buffer_ToHostBuffer_Args& args) {
  const PJRT_Buffer& buffer = Need(args.src);
  const ContentsPtr contents = buffer.contents.Require(kGoneBuffer);
  if (args.dst == nullptr) {
    args.dst_size = buffer.type.bytes();
    args.event = nullptr;
    return;
  }
  if (args.dst_size < buffer.type.bytes()) {
    Invalid("{} needs {} bytes, and the destination has {}", buffer.type.ToString(),
            buffer.type.bytes(), args.dst_size);
  }
  args.event = new PJRT_Event{buffer.memory->stream->Download(
      contents, static_cast<std::byte*>(args.dst),
      MajorToMinor(buffer.is_token ? nullptr : args.host_layout, buffer.type))};
}

PJRT_Event* CopyRaw(const PJRT_Buffer_CopyRawToHost_Args& args) {
  const PJRT_Buffer& buffer = Need(args.buffer);
  const auto size = static_cast<int64_t>(PackedSize(buffer.type));
  if (args.offset < 0 || args.transfer_size < 0 || args.transfer_size > size - args.offset) {
    Invalid("{} has no {} bytes at offset {}", buffer.type.ToString(), args.transfer_size,
            args.offset);
  }
  if (args.dst == nullptr && args.transfer_size > 0) Invalid("the destination is null");
  return new PJRT_Event{buffer.memory->stream->DownloadRaw(
      buffer.contents.Require(kGoneBuffer), args.offset,
      {static_cast<std::byte*>(args.dst), static_cast<size_t>(args.transfer_size)})};
}

// The header refuses a copy to the memory that a buffer is in, but JAX asks for one, and XLA makes
// it.
PJRT_Buffer* CopyToMemory(const PJRT_Buffer& buffer, PJRT_Memory* destination) {
  PJRT_Memory& memory = ChosenMemory(buffer.memory->device->client, destination, nullptr);
  return new PJRT_Buffer(&memory, memory.stream->CopyFrom(buffer.contents.Require(kGoneBuffer)),
                         buffer.is_token);
}

PJRT_Buffer* CopyToDevice(const PJRT_Buffer& buffer, const PJRT_Device& device) {
  if (&device == buffer.memory->device)
    Invalid("the buffer is already on {}", device.description.text);
  return CopyToMemory(buffer, device.memory_list[0]);
}

PJRT_Event* ReadyEvent(const PJRT_Buffer& buffer) {
  const ContentsPtr contents = buffer.contents.Get();
  return new PJRT_Event{
      contents ? contents->ready
               : Event::Finished(Error(ErrorCode::kInvalidArgument, std::string(kGoneBuffer)))};
}

// Memory is set aside when its work runs, so this waits for that.
void* AddressOf(PJRT_Buffer& buffer) {
  const Device& device = *buffer.memory->stream->device();
  if (!device.is_host()) Unimplemented("the memory of {} has no address", buffer.memory->text);
  const ContentsPtr contents = buffer.contents.Require(kGoneBuffer);
  if (const Outcome failure = contents->ready->Wait()) throw Error(*failure);
  return device.AddressOf(*contents->memory);
}

void Lend(PJRT_Buffer& buffer) {
  const std::lock_guard lock(buffer.loans_mutex);
  buffer.loans.push_back(buffer.contents.Require(kGoneBuffer));
}

void EndLoan(PJRT_Buffer& buffer) {
  const std::lock_guard lock(buffer.loans_mutex);
  if (buffer.loans.empty()) Invalid("the buffer has no external reference");
  buffer.loans.pop_back();
}

PJRT_Buffer_MemoryLayout RowMajorLayout(size_t rank) {
  static constexpr auto kDescending = [] {
    std::array<int64_t, ArrayType::kMaxRank> axes{};
    for (int64_t i = 0; i < ArrayType::kMaxRank; ++i) axes[i] = ArrayType::kMaxRank - 1 - i;
    return axes;
  }();
  return {.struct_size = PJRT_Buffer_MemoryLayout_STRUCT_SIZE,
          .tiled = {.struct_size = PJRT_Buffer_MemoryLayout_Tiled_STRUCT_SIZE,
                    .minor_to_major = std::span(kDescending).last(rank).data(),
                    .minor_to_major_size = rank},
          .type = PJRT_Buffer_MemoryLayout_Type_Tiled};
}

}  // namespace

ArrayType ArrayTypeOf(PJRT_Buffer_Type element, const int64_t* dims, size_t rank) {
  if (dims == nullptr && rank > 0) Invalid("the dimensions are null");
  ArrayType type{FromPjrt(element), {dims, dims + rank}};
  type.Validate();
  return type;
}

Dims MajorToMinor(const PJRT_Buffer_MemoryLayout* layout, const ArrayType& type) {
  if (layout == nullptr) return ir::Range(type.rank());
  if (layout->type != PJRT_Buffer_MemoryLayout_Type_Tiled || layout->tiled.num_tiles > 0) {
    Unimplemented("a layout must be an order of dimensions, with no tiles or strides");
  }
  const std::span axes(layout->tiled.minor_to_major, layout->tiled.minor_to_major_size);
  Dims order(axes.rbegin(), axes.rend());
  ir::RequireAxes(order, type.rank(), "the layout");
  if (std::ssize(order) != type.rank())
    Invalid("the layout has {} dimensions, and the array {}", order.size(), type.rank());
  return order;
}

void RequireRowMajor(const PJRT_Buffer_MemoryLayout* layout, const ArrayType& type) {
  if (MajorToMinor(layout, type) != ir::Range(type.rank()))
    Unimplemented("device buffers are always row-major");
}

PJRT_Memory& ChosenMemory(const PJRT_Client* client, PJRT_Memory* memory, PJRT_Device* device) {
  PJRT_Memory& chosen = memory != nullptr ? *memory : Need(device).memories[0];
  if (chosen.device->client != client) Invalid("the device belongs to another client");
  return chosen;
}

void BindBuffers(PJRT_Api& api) {
  ASSAY_BIND(PJRT_Client_BufferFromHostBuffer, buffer, FromHost(args));
  ASSAY_BIND(PJRT_Buffer_ToHostBuffer, event, ToHost(args));
  ASSAY_BIND(PJRT_Buffer_CopyToDevice, dst_buffer,
             args.dst_buffer = CopyToDevice(Need(args.buffer), Need(args.dst_device)));
  ASSAY_BIND(PJRT_Buffer_CopyToMemory, dst_buffer,
             args.dst_buffer = CopyToMemory(Need(args.buffer), args.dst_memory));
  ASSAY_BIND(PJRT_Buffer_CopyRawToHost, event, args.event = CopyRaw(args));
  ASSAY_BIND(PJRT_Buffer_ReadyEvent, event, args.event = ReadyEvent(Need(args.buffer)));

  ASSAY_BIND(PJRT_Buffer_Destroy, buffer, delete args.buffer);
  ASSAY_BIND(PJRT_Buffer_Delete, buffer, Need(args.buffer).contents.Delete());
  ASSAY_BIND(PJRT_Buffer_IsDeleted, is_deleted,
             args.is_deleted = !Need(args.buffer).contents.Get());

  ASSAY_BIND(PJRT_Buffer_ElementType, type,
             args.type = Need(args.buffer).is_token ? PJRT_Buffer_Type_TOKEN
                                                    : ToPjrt(args.buffer->type.element));
  ASSAY_BIND(PJRT_Buffer_Dimensions, num_dims,
             Give(Need(args.buffer).dims(), args.dims, args.num_dims));
  ASSAY_BIND(PJRT_Buffer_UnpaddedDimensions, num_dims,
             Give(Need(args.buffer).dims(), args.unpadded_dims, args.num_dims));
  ASSAY_BIND(PJRT_Buffer_DynamicDimensionIndices, num_dynamic_dims,
             args.dynamic_dim_indices = nullptr;
             args.num_dynamic_dims = 0);
  ASSAY_BIND(PJRT_Buffer_OnDeviceSizeInBytes, on_device_size_in_bytes,
             args.on_device_size_in_bytes = PackedSize(Need(args.buffer).type));
  ASSAY_BIND(PJRT_Buffer_Device, device, args.device = Need(args.buffer).memory->device);
  ASSAY_BIND(PJRT_Buffer_Memory, memory, args.memory = Need(args.buffer).memory);
  ASSAY_BIND(PJRT_Buffer_GetMemoryLayout, layout,
             args.layout = RowMajorLayout(Need(args.buffer).dims().size()));

  ASSAY_BIND(PJRT_Buffer_IsOnCpu, is_on_cpu,
             args.is_on_cpu = Need(args.buffer).memory->stream->device()->is_host());
  ASSAY_BIND(PJRT_Buffer_IncreaseExternalReferenceCount, buffer, Lend(Need(args.buffer)));
  ASSAY_BIND(PJRT_Buffer_DecreaseExternalReferenceCount, buffer, EndLoan(Need(args.buffer)));
  ASSAY_BIND(PJRT_Buffer_OpaqueDeviceMemoryDataPointer, device_memory_ptr,
             args.device_memory_ptr = AddressOf(Need(args.buffer)));
  ASSAY_BIND(PJRT_Buffer_UnsafePointer, buffer_pointer,
             args.buffer_pointer = reinterpret_cast<uintptr_t>(AddressOf(Need(args.buffer))));
}

}  // namespace assay::sdk
