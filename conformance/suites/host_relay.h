// The host's end of the sends and recvs of one run. It hands what a channel is sent to whoever next
// receives on that channel, as StableHLO's own interpreter does.
#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <set>
#include <vector>

#include "assay/core/runtime/handles.h"

namespace assay::suite {

// It must outlive the run.
class HostRelay {
 public:
  struct Channels {
    std::set<int64_t> sent;
    std::set<int64_t> received;
  };

  HostRelay(const Api& api, const Channels& channels, size_t devices);
  HostRelay(const HostRelay&) = delete;
  HostRelay& operator=(const HostRelay&) = delete;

  void AddTo(PJRT_ExecuteOptions& options);

  // The first thing that went wrong in a callback.
  std::optional<Error> failure();

 private:
  struct Channel {
    HostRelay* relay;
    std::deque<std::vector<std::byte>> arrays;
    std::deque<PJRT_CopyToDeviceStream*> streams;
  };
  // A device's own end of a channel, since an array may come in several chunks.
  struct Inlet {
    Channel* channel;
    std::vector<std::byte> so_far;
  };

  static PJRT_Error* OnSend(PJRT_Chunk* chunk, PJRT_CallbackError* make_error, size_t total,
                            bool done, void* inlet);
  static void OnRecv(PJRT_CopyToDeviceStream* stream, void* channel);
  void Deliver(Channel& channel, std::unique_lock<std::mutex> lock);

  const Api& api_;
  std::mutex mutex_;
  std::optional<Error> failure_;
  std::map<int64_t, Channel> channels_;
  std::deque<Inlet> inlets_;
  std::vector<std::vector<PJRT_SendCallbackInfo>> sends_;  // By device.
  std::vector<PJRT_RecvCallbackInfo> recvs_;
  std::vector<PJRT_SendCallbackInfo*> send_lists_;
  std::vector<PJRT_RecvCallbackInfo*> recv_lists_;
};

// Adds the bytes to the stream as one chunk, and gives the event of that, which the caller owns.
PJRT_Event* AddChunk(const Api& api, PJRT_CopyToDeviceStream* stream,
                     std::span<const std::byte> bytes);

}  // namespace assay::suite
