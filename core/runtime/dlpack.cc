#include "assay/core/runtime/dlpack.h"

#include <dlpack/dlpack.h>

#include "assay/core/base/elements.h"
#include "assay/core/base/fail.h"
#include "assay/core/runtime/handles.h"

namespace assay {
namespace {

constexpr uint8_t kBoolCode = 6;  // kDLBool, which headers before 0.8 lack.

DLDataType ToDataType(ElementType type) {
  if (IsNarrow(type)) Unimplemented("DLPack cannot carry the type {}", Name(type));
  constexpr std::array<uint8_t, 5> kCodes = {kBoolCode, kDLInt, kDLUInt, kDLFloat, kDLComplex};
  const uint8_t code = type == ElementType::kBF16 ? uint8_t{kDLBfloat}
                                                  : kCodes[static_cast<size_t>(Info(type).kind)];
  return {code, static_cast<uint8_t>(8 * ByteWidth(type)), 1};
}

ElementType FromDataType(DLDataType type) {
  for (const ElementInfo& info : kElementTypes) {
    const DLDataType known = ToDataType(info.type);
    if (known.code == type.code && known.bits == type.bits && type.lanes == 1) return info.type;
  }
  Unimplemented("the DLPack type with code {}, {} bits and {} lanes is not supported", type.code,
                type.bits, type.lanes);
}

struct Context {
  Dims dims;
  Dims strides;
  std::shared_ptr<const void> owner;
  DLManagedTensor tensor;
};

void DeleteContext(DLManagedTensor* self) { delete static_cast<Context*>(self->manager_ctx); }

DLManagedTensor* Describe(const ArrayType& type, void* data, std::shared_ptr<const void> owner) {
  const DLDataType element = ToDataType(type.element);
  auto* const context = new Context{type.dims, RowMajorStrides(type.dims), std::move(owner)};
  context->tensor = {{data,
                      {kDLCPU, 0},
                      static_cast<int>(type.rank()),
                      element,
                      context->dims.data(),
                      context->strides.data(),
                      0},
                     context,
                     DeleteContext};
  return &context->tensor;
}

}  // namespace

Buffer FromDLPack(DLManagedTensor* tensor, const Device& device) {
  if (tensor == nullptr) Invalid("the DLPack tensor is null");
  const std::shared_ptr<DLManagedTensor> owner(tensor, [](DLManagedTensor* self) {
    if (self->deleter != nullptr) self->deleter(self);
  });
  const DLTensor& source = tensor->dl_tensor;
  if (const DLDeviceType place = source.device.device_type;
      place != kDLCPU && place != kDLCUDAHost && place != kDLROCMHost) {
    Unimplemented("the DLPack tensor is on a device of type {}; copy it to the host first",
                  static_cast<int>(place));
  }
  if (source.ndim < 0 || source.ndim > ArrayType::kMaxRank ||
      (source.ndim > 0 && source.shape == nullptr))
    Invalid("the DLPack tensor has no valid shape: its rank is {}", source.ndim);
  ArrayView view{{FromDataType(source.dtype), {source.shape, source.shape + source.ndim}}};
  if (source.data != nullptr)
    view.data = static_cast<const std::byte*>(source.data) + source.byte_offset;
  for (int axis = 0; source.strides != nullptr && axis < source.ndim; ++axis)
    view.byte_strides.push_back(source.strides[axis] * Info(view.type.element).bytes);
  // One of ours may hold a client, which the plugin's own thread must not be the last to drop.
  return tensor->deleter == DeleteContext ? device.Put(view) : device.Put(view, owner);
}

DLManagedTensor* ToDLPack(const Buffer& buffer) {
  if (const std::shared_ptr<void> memory = internal::BorrowHostMemory(buffer))
    return Describe(buffer.type(), memory.get(), memory);
  return ToDLPack(buffer.ToHost());
}

DLManagedTensor* ToDLPack(HostArray array) {
  const auto owner = std::make_shared<HostArray>(std::move(array));
  return Describe(owner->type(), owner->bytes().data(), owner);
}

}  // namespace assay
