// The callbacks by which a running program sends to the host, and receives from it.
#include <future>

#include "assay/conformance/suites/case_fixture.h"
#include "assay/conformance/suites/host_relay.h"
#include "assay/conformance/suites/raw_calls.h"
#include "assay/core/base/fail.h"

namespace assay::suite {
namespace {

constexpr int64_t kExchangedSize = 1024;

// It sends its argument on channel 5, and returns what it then receives on channel 6.
constexpr const char* kSendThenRecv = R"(func.func @main(%x: tensor<1024xi32>) -> tensor<1024xi32> {
  %0 = stablehlo.after_all : !stablehlo.token
  %1 = "stablehlo.send"(%x, %0) {is_host_transfer = true,
      channel_handle = #stablehlo.channel_handle<handle = 5, type = 2>}
      : (tensor<1024xi32>, !stablehlo.token) -> !stablehlo.token
  %2:2 = "stablehlo.recv"(%1) {is_host_transfer = true,
      channel_handle = #stablehlo.channel_handle<handle = 6, type = 3>}
      : (!stablehlo.token) -> (tensor<1024xi32>, !stablehlo.token)
  return %2#0 : tensor<1024xi32>
})";

// One run of that program. The case's own thread feeds the stream, after the callback has returned.
class Conversation {
 public:
  Conversation(const Device& device, std::string refusal)
      : api_(Raw(device).api()), refusal_(std::move(refusal)) {
    if (!api_.Has(ASSAY_SLOT(PJRT_CopyToDeviceStream_AddChunk)))
      throw Error(ErrorCode::kUnimplemented, "the plugin lacks PJRT_CopyToDeviceStream_AddChunk");
    const Executable executable = CompileIfWilling(device, kSendThenRecv);
    Padded<PJRT_ExecuteOptions> options = internal::Access::Handle(executable)->options;
    options.value.send_callbacks = &sends_;
    options.value.recv_callbacks = &recvs_;
    options.value.num_send_ops = options.value.num_recv_ops = 1;
    // A launch may wait for its run.
    result_ = std::async(std::launch::async, [device, executable, options]() mutable {
      return ExecuteUnchecked(executable, device.Put(test::Ramp<int32_t>(kExchangedSize)),
                              &options.value)
          .ToHost();
    });
  }

  // Null if the run has ended without asking for anything.
  PJRT_CopyToDeviceStream* AwaitStream() const {
    while (stream_ == nullptr &&
           result_.wait_for(std::chrono::milliseconds(1)) != std::future_status::ready) {
    }
    return stream_;
  }

  // In two chunks, if its granule allows.
  void Feed(PJRT_CopyToDeviceStream* stream, const HostArray& array, const Device& device) const {
    // The run would wait for ever for a stream that an error had left open.
    const std::shared_ptr<PJRT_CopyToDeviceStream> owned(
        stream, [&](PJRT_CopyToDeviceStream* /*stream*/) {
          api_.Release(ASSAY_SLOT(PJRT_CopyToDeviceStream_Destroy), {.stream = stream});
        });
    const int64_t size = std::ssize(array.bytes());
    EXPECT_EQ(
        api_.Call(ASSAY_SLOT(PJRT_CopyToDeviceStream_TotalBytes), {.stream = stream}).total_bytes,
        size);
    const int64_t granule =
        api_.Call(ASSAY_SLOT(PJRT_CopyToDeviceStream_GranuleSize), {.stream = stream})
            .granule_size_in_bytes;
    const int64_t first = granule > 0 && size % granule == 0 ? size / 2 / granule * granule : 0;
    for (const auto& [start, end] : {std::pair(int64_t{0}, first), {first, size}}) {
      EXPECT_EQ(api_.Call(ASSAY_SLOT(PJRT_CopyToDeviceStream_CurrentBytes), {.stream = stream})
                    .current_bytes,
                start);
      if (end == start) continue;
      internal::Adopt(internal::Access::Handle(device),
                      AddChunk(api_, stream, array.bytes().subspan(start, end - start)))
          .Wait();
    }
  }

  HostArray Result() { return result_.get(); }
  // These are for after that.
  const std::vector<std::byte>& sent() const { return sent_; }
  int last_chunks() const { return last_chunks_; }

 private:
  static PJRT_Error* OnSend(PJRT_Chunk* chunk, PJRT_CallbackError* make_error, size_t /*total*/,
                            bool done, void* argument) {
    auto& self = *static_cast<Conversation*>(argument);
    const auto* const data = static_cast<const std::byte*>(chunk->data);
    self.sent_.insert(self.sent_.end(), data, data + chunk->size);
    self.last_chunks_ += done ? 1 : 0;
    chunk->deleter(chunk->data, chunk->deleter_arg);
    if (self.refusal_.empty()) return nullptr;
    return (*make_error)(PJRT_Error_Code_DATA_LOSS, self.refusal_.data(), self.refusal_.size());
  }

  static void OnRecv(PJRT_CopyToDeviceStream* stream, void* argument) {
    static_cast<Conversation*>(argument)->stream_ = stream;
  }

  const Api& api_;
  std::string refusal_;  // The error that the send callback gives, if any.
  std::vector<std::byte> sent_;
  int last_chunks_ = 0;
  std::atomic<PJRT_CopyToDeviceStream*> stream_ = nullptr;
  PJRT_SendCallbackInfo send_{5, this, OnSend};
  PJRT_RecvCallbackInfo recv_{6, this, OnRecv};
  PJRT_SendCallbackInfo* sends_ = &send_;
  PJRT_RecvCallbackInfo* recvs_ = &recv_;
  std::future<HostArray> result_;
};

ASSAY_CASE("abi/host_callbacks/send_and_recv", "ABI-47", .isolation = Isolation::kFresh) {
  Conversation run(device(), "");
  context().WithDeadline("a run that sends to the host and receives from it", [&] {
    const HostArray answer = test::Ramp<int32_t>(kExchangedSize, 7);
    if (PJRT_CopyToDeviceStream* const stream = run.AwaitStream())
      run.Feed(stream, answer, device());
    EXPECT_TRUE(test::IsEqualTo(run.Result(), answer));
    EXPECT_TRUE(std::ranges::equal(run.sent(), test::Ramp<int32_t>(kExchangedSize).bytes()))
        << "the send callback was not given the array";
    EXPECT_EQ(run.last_chunks(), 1) << "one chunk must be marked as the last";
  });
}

ASSAY_CASE("abi/host_callbacks/send_fails", "ABI-47", .isolation = Isolation::kFresh) {
  Conversation run(device(), "planted by the suite");
  context().WithDeadline("a run whose send callback gave an error", [&] {
    // A plugin may go on, and report the error at the end.
    if (PJRT_CopyToDeviceStream* const stream = run.AwaitStream())
      ErrorFrom([&] { run.Feed(stream, test::Ramp<int32_t>(kExchangedSize), device()); });
    const std::optional<Error> error = ErrorFrom([&] { run.Result(); });
    ASSERT_TRUE(error) << "the run succeeded, though its send callback gave an error";
    if (run.sent().empty()) throw Error(*error);
    EXPECT_NE(std::string_view(error->what()).find("planted by the suite"), std::string_view::npos)
        << "the error is " << error->ToString();
  });
}

}  // namespace
}  // namespace assay::suite
