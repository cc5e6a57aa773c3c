// The callbacks by which a running program sends to the host, and receives from it.
#include "assay/core/base/elements.h"
#include "assay/plugins/sdk/ordering/callbacks.h"
#include "assay/plugins/sdk/pjrt/slots.h"

namespace assay::sdk {

// What a recv waits for. Its data is packed, as XLA's is.
struct Delivery {
  std::mutex mutex;
  std::vector<std::byte> bytes;
  size_t total = 0;
  size_t granule = 1;
  bool is_closed = false;
  Event done;
};

}  // namespace assay::sdk

struct PJRT_CopyToDeviceStream {  // NOLINT(readability-identifier-naming)
  std::shared_ptr<assay::sdk::Delivery> delivery;
};

namespace assay::sdk {
namespace {

template <typename Info>
const Info& ForChannel(const std::vector<Info>& callbacks, int64_t channel, std::string_view op) {
  const auto found = std::ranges::find(callbacks, channel, &Info::channel_id);
  if (found == callbacks.end())
    Invalid("the run was given no {} callback for channel {}", op, channel);
  return *found;
}

void SendToHost(const PJRT_SendCallbackInfo& info, const HostArray& array) {
  RunCallback([info, bytes = Pack(array)]() mutable {
    auto* const owned = new std::vector(std::move(bytes));
    PJRT_Chunk chunk{
        owned->data(), owned->size(),
        [](void* /*data*/, void* owner) { delete static_cast<std::vector<std::byte>*>(owner); },
        owned};
    PJRT_CallbackError make_error = [](PJRT_Error_Code code, const char* message, size_t size) {
      return new PJRT_Error{{static_cast<ErrorCode>(code), std::string(message, size)}};
    };
    const std::unique_ptr<PJRT_Error> failure(
        info.send_callback(&chunk, &make_error, chunk.size, /*done=*/true, info.user_arg));
    if (failure) throw Error(failure->error);
  });
}

HostArray ReceiveFromHost(const PJRT_RecvCallbackInfo& info, const ArrayType& type) {
  const auto delivery = std::make_shared<Delivery>();
  delivery->total = PackedSize(type);
  delivery->granule = ByteWidth(type.element);
  if (delivery->total == 0) {
    delivery->is_closed = true;
    delivery->done.Finish(std::nullopt);
  }
  RunCallback([info, delivery] {
    info.recv_callback(new PJRT_CopyToDeviceStream{delivery}, info.user_arg);
  });
  WaitUnlessExiting(delivery->done);
  if (IsSubByte(type.element)) return Unpack(delivery->bytes, type);
  HostArray array(type);
  std::ranges::copy(delivery->bytes, array.bytes().begin());
  return array;
}

void Append(Delivery& delivery, std::span<const std::byte> data) {
  {
    const std::lock_guard lock(delivery.mutex);
    const size_t room = delivery.total - delivery.bytes.size();
    if (delivery.is_closed) Fail(ErrorCode::kFailedPrecondition, "the stream is already complete");
    if (data.size() > room || data.size() % delivery.granule != 0) {
      Invalid("a chunk must be a multiple of {} bytes, up to the {} that are left, and not {}",
              delivery.granule, room, data.size());
    }
    delivery.bytes.insert(delivery.bytes.end(), data.begin(), data.end());
    if (data.size() < room) return;
    delivery.is_closed = true;
  }
  delivery.done.Finish(std::nullopt);
}

PJRT_Event* AddChunk(Delivery& delivery, const PJRT_Chunk& chunk) {
  Outcome outcome =
      Attempt([&] { Append(delivery, {static_cast<const std::byte*>(chunk.data), chunk.size}); });
  if (chunk.deleter != nullptr) chunk.deleter(chunk.data, chunk.deleter_arg);
  return new PJRT_Event{Event::Finished(std::move(outcome))};
}

void DestroyStream(PJRT_CopyToDeviceStream* stream) {
  const std::unique_ptr<PJRT_CopyToDeviceStream> owned(stream);
  if (stream == nullptr) return;
  Delivery& delivery = *stream->delivery;
  {
    const std::lock_guard lock(delivery.mutex);
    if (std::exchange(delivery.is_closed, true)) return;
  }
  delivery.done.Finish(
      Error(ErrorCode::kCancelled, "the host destroyed a recv's stream before it was complete"));
}

int64_t CurrentBytes(Delivery& delivery) {
  const std::lock_guard lock(delivery.mutex);
  return std::ssize(delivery.bytes);
}

template <typename Info>
std::vector<Info> CallbacksOf(Info* const* lists, size_t list, size_t count) {
  if (count == 0) return {};
  const Info* const first = &Need((&Need(lists))[list]);
  return {first, first + count};
}

}  // namespace

HostLink LinkToHost(const PJRT_ExecuteOptions& options, size_t list) {
  auto sends = CallbacksOf(options.send_callbacks, list, options.num_send_ops);
  auto recvs = CallbacksOf(options.recv_callbacks, list, options.num_recv_ops);
  return {[sends = std::move(sends)](int64_t channel, const HostArray& array) {
            SendToHost(ForChannel(sends, channel, "send"), array);
          },
          [recvs = std::move(recvs)](int64_t channel, const ArrayType& type) {
            return ReceiveFromHost(ForChannel(recvs, channel, "recv"), type);
          },
          options.context != nullptr ? options.context->user_data : UserData()};
}

void BindHostTransfers(PJRT_Api& api) {
  ASSAY_BIND(PJRT_CopyToDeviceStream_Destroy, stream, DestroyStream(args.stream));
  ASSAY_BIND(PJRT_CopyToDeviceStream_AddChunk, transfer_complete,
             args.transfer_complete = AddChunk(*Need(args.stream).delivery, Need(args.chunk)));
  ASSAY_BIND(PJRT_CopyToDeviceStream_TotalBytes, total_bytes,
             args.total_bytes = static_cast<int64_t>(Need(args.stream).delivery->total));
  ASSAY_BIND(
      PJRT_CopyToDeviceStream_GranuleSize, granule_size_in_bytes,
      args.granule_size_in_bytes = static_cast<int64_t>(Need(args.stream).delivery->granule));
  ASSAY_BIND(PJRT_CopyToDeviceStream_CurrentBytes, current_bytes,
             args.current_bytes = CurrentBytes(*Need(args.stream).delivery));
}

}  // namespace assay::sdk
