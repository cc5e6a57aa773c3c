#include "assay/conformance/harness/held_buffer.h"

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "assay/conformance/harness/environment.h"
#include "assay/core/base/elements.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/pjrt_types.h"
#include "assay/core/runtime/handles.h"

namespace assay::test {
namespace {

using DevicePtr = std::shared_ptr<const internal::DeviceHandle>;

PJRT_AsyncHostToDeviceTransferManager* CreateManager(const DevicePtr& device,
                                                     const ArrayType& type) {
  const Api& api = device->api();
  PJRT_ShapeSpec shape{.struct_size = PJRT_ShapeSpec_STRUCT_SIZE,
                       .dims = type.dims.data(),
                       .num_dims = type.dims.size(),
                       .element_type = ToPjrt(type.element)};
  PJRT_Memory* const memory =
      api.Call(ASSAY_SLOT(PJRT_Device_DefaultMemory), {.device = device->device}).memory;
  return api
      .Call(ASSAY_SLOT(PJRT_Client_CreateBuffersForAsyncHostToDevice),
            {.client = device->client->client,
             .shape_specs = &shape,
             .num_shape_specs = 1,
             .memory = memory})
      .transfer_manager;
}

}  // namespace

struct HeldBuffer::State {
  State(const DevicePtr& device, HostArray array)
      : contents(std::move(array)),
        manager(device, CreateManager(device, contents.type())),
        buffer(internal::Adopt(
            device, device->api()
                        .Call(ASSAY_SLOT(PJRT_AsyncHostToDeviceTransferManager_RetrieveBuffer),
                              {.transfer_manager = manager.object})
                        .buffer_out)) {
    if (IsSubByte(contents.element()) && IsPacked()) {
      const std::vector<std::byte> packed = Pack(contents);
      contents = HostArray({ElementType::kU8, {std::ssize(packed)}});
      std::ranges::copy(packed, contents.bytes().begin());
    }
  }

  // A raw transfer is in the device's own layout.
  bool IsPacked() const {
    const auto out =
        manager.api().Call(ASSAY_SLOT(PJRT_AsyncHostToDeviceTransferManager_BufferSize),
                           {.transfer_manager = manager.object});
    return out.buffer_size != contents.bytes().size();
  }

  // True for the first caller only.
  bool Claim() {
    const std::lock_guard lock(mutex);
    changed.notify_all();
    return !std::exchange(ended, true);
  }

  void Feed(int64_t bytes, bool last) {
    const int64_t offset = fed.fetch_add(bytes);
    const auto out =
        manager.api().Call(ASSAY_SLOT(PJRT_AsyncHostToDeviceTransferManager_TransferData),
                           {.transfer_manager = manager.object,
                            .data = contents.bytes().data() + offset,
                            .offset = offset,
                            .transfer_size = bytes,
                            .is_last_transfer = last});
    Await(internal::Adopt(manager.device, out.done_with_h2d_transfer));
  }

  void Feed() { Feed(std::ssize(contents.bytes()) - fed, /*last=*/true); }

  void FeedOrReport() noexcept {
    try {
      Feed();
    } catch (...) {
      Environment().fail("feeding a held buffer failed: " + CurrentError().ToString());
    }
  }

  HostArray contents;
  internal::Owned<PJRT_AsyncHostToDeviceTransferManager> manager;
  Buffer buffer;
  std::mutex mutex;
  std::condition_variable changed;
  std::atomic<int64_t> fed = 0;  // In bytes.
  bool ended = false;
  std::thread watchdog;
};

HeldBuffer::HeldBuffer(const Device& device, HostArray contents, std::chrono::milliseconds limit,
                       bool may_block)
    : state_(std::make_unique<State>(internal::Access::Handle(device), std::move(contents))) {
  state_->watchdog = std::thread([state = state_.get(), limit, may_block] {
    std::unique_lock lock(state->mutex);
    state->changed.wait_for(lock, limit, [&] { return state->ended; });
    lock.unlock();
    if (!state->Claim()) return;
    if (!may_block)
      Environment().fail(
          fmt::format("a call blocked for {} ms on a buffer that had no data yet", limit.count()));
    state->FeedOrReport();
  });
}

HeldBuffer::~HeldBuffer() {
  if (state_->Claim()) state_->FeedOrReport();
  state_->watchdog.join();
}

const Buffer& HeldBuffer::buffer() const { return state_->buffer; }
const ArrayType& HeldBuffer::type() const { return state_->contents.type(); }

bool HeldBuffer::IsHeld() const {
  const std::lock_guard lock(state_->mutex);
  return !state_->ended;
}

void HeldBuffer::FeedPart(int64_t bytes) { state_->Feed(bytes, /*last=*/false); }

void HeldBuffer::Release() {
  if (state_->Claim()) state_->Feed();
}

void HeldBuffer::Poison(const Error& error) {
  if (!state_->Claim()) return;
  const std::string_view message = error.what();
  try {
    state_->manager.api().Call(ASSAY_SLOT(PJRT_AsyncHostToDeviceTransferManager_SetBufferError),
                               {.transfer_manager = state_->manager.object,
                                .error_code = static_cast<PJRT_Error_Code>(error.code()),
                                .error_message = message.data(),
                                .error_message_size = message.size()});
  } catch (const Error&) {
    state_->FeedOrReport();  // Otherwise the work that waits on it would never end.
    throw;
  }
}

}  // namespace assay::test
