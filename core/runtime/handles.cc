#include "assay/core/runtime/handles.h"

#include "assay/core/base/fail.h"
#include "assay/core/base/pjrt_types.h"
#include "assay/core/runtime/recycling_allocator.h"

namespace assay::internal {

void Destroy(const Api& api, PJRT_Event* event) noexcept {
  api.Release(ASSAY_SLOT(PJRT_Event_Destroy), {.event = event});
}

void Destroy(const Api& api, PJRT_Buffer* buffer) noexcept {
  api.Release(ASSAY_SLOT(PJRT_Buffer_Destroy), {.buffer = buffer});
}

void Destroy(const Api& api, PJRT_Executable* executable) noexcept {
  api.Release(ASSAY_SLOT(PJRT_Executable_Destroy), {.executable = executable});
}

void Destroy(const Api& api, PJRT_LoadedExecutable* executable) noexcept {
  api.Release(ASSAY_SLOT(PJRT_LoadedExecutable_Destroy), {.executable = executable});
}

void Destroy(const Api& api, PJRT_AsyncHostToDeviceTransferManager* manager) noexcept {
  api.Release(ASSAY_SLOT(PJRT_AsyncHostToDeviceTransferManager_Destroy),
              {.transfer_manager = manager});
}

Shape::Shape(ArrayType array_type) : key(0), type(std::move(array_type)) {
  // The low byte has the element type and the rank, and the dimensions share the 55 bits above it.
  const int64_t width = 55 / std::max<int64_t>(type.rank(), 1);
  const bool fits = type.rank() < 8 &&
                    std::ranges::all_of(type.dims, [&](int64_t dim) { return dim >> width == 0; });
  for (const int64_t dim : type.dims) key = fits ? key << width | dim : MixHash(key, dim);
  key = key << 8 | (type.dims.size() & 7) << 5 | static_cast<uint64_t>(type.element) |
        (fits ? 0 : kHashed);
}

ArrayType BufferHandle::AskType() const {
  const auto element = api().Call(ASSAY_SLOT(PJRT_Buffer_ElementType), {.buffer = object}).type;
  if (element == PJRT_Buffer_Type_TOKEN) return TokenArrayType();
  const auto dims = api().Call(ASSAY_SLOT(PJRT_Buffer_Dimensions), {.buffer = object});
  return {FromPjrt(element), Dims(dims.dims, dims.dims + dims.num_dims)};
}

const Shape& BufferHandle::AskOnce() const {
  const Shape* first = asked_;
  if (first != nullptr) return *first;
  auto shape = std::make_unique<const Shape>(AskType());
  if (!asked_.compare_exchange_strong(first, shape.get())) return *first;
  asked_owner_ = std::move(shape);
  return *asked_owner_;
}

Future Adopt(const std::shared_ptr<const DeviceHandle>& device, PJRT_Event* event) {
  if (event == nullptr) return {};
  return Access::Wrap<Future>(std::make_shared<const EventHandle>(device, event));
}

Buffer Adopt(const std::shared_ptr<const DeviceHandle>& device, PJRT_Buffer* buffer,
             std::shared_ptr<const Shape> shape) {
  if (buffer == nullptr)
    Fail(ErrorCode::kInternal, "the plugin reported success but gave no buffer");
  return Access::Wrap<Buffer>(std::allocate_shared<BufferHandle>(RecyclingAllocator<BufferHandle>(),
                                                                 device, buffer, std::move(shape)));
}

Executable Adopt(const std::shared_ptr<const DeviceHandle>& device,
                 PJRT_LoadedExecutable* executable, std::shared_ptr<const Signature> signature) {
  if (executable == nullptr)
    Fail(ErrorCode::kInternal, "the plugin reported success but gave no executable");
  auto loaded = std::make_shared<ExecutableHandle>(device, executable);
  loaded->output_count =
      device->api()
          .Call(ASSAY_SLOT(PJRT_Executable_NumOutputs), {.executable = Describe(*loaded).object})
          .num_outputs;
  if (signature && signature->results.size() != loaded->output_count) {
    Fail(ErrorCode::kInternal, "the plugin's executable has {} outputs, and the program {}",
         loaded->output_count, signature->results.size());
  }
  loaded->options.value.struct_size =
      device->api().StructSize<PJRT_ExecuteOptions>(PJRT_ExecuteOptions_STRUCT_SIZE);
  loaded->signature = std::move(signature);
  return Access::Wrap<Executable>(std::move(loaded));
}

Owned<PJRT_Executable> Describe(const ExecutableHandle& loaded) {
  return {loaded.device, loaded.api()
                             .Call(ASSAY_SLOT(PJRT_LoadedExecutable_GetExecutable),
                                   {.loaded_executable = loaded.object})
                             .executable};
}

}  // namespace assay::internal
