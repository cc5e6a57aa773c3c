#include "assay/conformance/suites/host_relay.h"

#include "assay/core/base/fail.h"

namespace assay::suite {

PJRT_Event* AddChunk(const Api& api, PJRT_CopyToDeviceStream* stream,
                     std::span<const std::byte> bytes) {
  auto* const owned = new std::vector(bytes.begin(), bytes.end());
  PJRT_Chunk chunk{
      owned->data(), owned->size(),
      [](void* /*data*/, void* owner) { delete static_cast<std::vector<std::byte>*>(owner); },
      owned};
  return api.Call(ASSAY_SLOT(PJRT_CopyToDeviceStream_AddChunk), {.stream = stream, .chunk = &chunk})
      .transfer_complete;
}

HostRelay::HostRelay(const Api& api, const Channels& channels, size_t devices)
    : api_(api), sends_(devices) {
  const auto channel = [&](int64_t id) { return &channels_.try_emplace(id, this).first->second; };
  for (const int64_t id : channels.received) recvs_.push_back({id, channel(id), OnRecv});
  for (std::vector<PJRT_SendCallbackInfo>& own : sends_) {
    for (const int64_t id : channels.sent)
      own.push_back({id, &inlets_.emplace_back(channel(id)), OnSend});
    send_lists_.push_back(own.data());
    recv_lists_.push_back(recvs_.data());
  }
}

void HostRelay::AddTo(PJRT_ExecuteOptions& options) {
  options.num_send_ops = sends_[0].size();
  options.num_recv_ops = recvs_.size();
  if (options.num_send_ops > 0) options.send_callbacks = send_lists_.data();
  if (options.num_recv_ops > 0) options.recv_callbacks = recv_lists_.data();
}

std::optional<Error> HostRelay::failure() {
  const std::lock_guard lock(mutex_);
  return failure_;
}

PJRT_Error* HostRelay::OnSend(PJRT_Chunk* chunk, PJRT_CallbackError* /*make_error*/,
                              size_t /*total*/, bool done, void* inlet) {
  auto& [channel, so_far] = *static_cast<Inlet*>(inlet);
  std::unique_lock lock(channel->relay->mutex_);
  const auto* const data = static_cast<const std::byte*>(chunk->data);
  so_far.insert(so_far.end(), data, data + chunk->size);
  chunk->deleter(chunk->data, chunk->deleter_arg);
  if (done) channel->arrays.push_back(std::exchange(so_far, {}));
  channel->relay->Deliver(*channel, std::move(lock));
  return nullptr;
}

void HostRelay::OnRecv(PJRT_CopyToDeviceStream* stream, void* channel) {
  Channel& own = *static_cast<Channel*>(channel);
  std::unique_lock lock(own.relay->mutex_);
  own.streams.push_back(stream);
  own.relay->Deliver(own, std::move(lock));
}

void HostRelay::Deliver(Channel& channel, std::unique_lock<std::mutex> lock) {
  if (channel.arrays.empty() || channel.streams.empty()) return;
  const std::vector<std::byte> bytes = std::move(channel.arrays.front());
  PJRT_CopyToDeviceStream* const stream = channel.streams.front();
  channel.arrays.pop_front();
  channel.streams.pop_front();
  // Once it has the data the run may end, and the relay with it.
  const Api& api = api_;
  lock.unlock();
  try {
    if (PJRT_Event* const event = bytes.empty() ? nullptr : AddChunk(api, stream, bytes))
      api.Release(ASSAY_SLOT(PJRT_Event_Destroy), {.event = event});
  } catch (const Error& error) {
    lock.lock();
    if (!failure_) failure_ = error;
    lock.unlock();
  }
  api.Release(ASSAY_SLOT(PJRT_CopyToDeviceStream_Destroy), {.stream = stream});
}

}  // namespace assay::suite
