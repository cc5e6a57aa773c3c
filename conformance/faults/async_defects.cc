#include <unistd.h>

#include <array>
#include <atomic>
#include <cstring>
#include <mutex>

#include "assay/conformance/faults/planting.h"
#include "assay/core/base/pjrt_types.h"

namespace assay::faults {
namespace {

// Gives the source's own ready event, and never copies.
PJRT_Error* ReportCopyEarly(PJRT_Buffer_ToHostBuffer_Args& args) {
  AwaitBuffer(args.src);
  args.event = ReadyEvent(args.src);
  return nullptr;
}

PJRT_Error* LoseOneInAThousand(PJRT_Event_OnReady_Args& args) {
  static std::atomic<int> calls = 0;
  return ++calls % 1000 == 0 ? nullptr : Inner().PJRT_Event_OnReady(&args);
}

// As if all threads shared one staging area.
PJRT_Error* UploadThroughSharedMemory(PJRT_Client_BufferFromHostBuffer_Args& args) {
  static std::array<float, 1024> staging;
  if (args.num_dims == 1 && args.dims[0] == std::ssize(staging)) {
    std::memcpy(staging.data(), args.data, sizeof(staging));
    usleep(100);
    args.data = staging.data();
  }
  return Inner().PJRT_Client_BufferFromHostBuffer(&args);
}

// As if memory were reused while queued work still needed it.
void ReuseMemoryEarly(PJRT_Api& api) {
  static PJRT_Buffer* latest = nullptr;
  api.PJRT_Buffer_Destroy = nullptr;
  PlantEach(api, {
    ASSAY_AFTER(PJRT_Client_BufferFromHostBuffer, latest = args->buffer),
        ASSAY_REPLACE(PJRT_LoadedExecutable_Execute,
                      return args->num_args == 1 ? ExecuteWith(*args, {latest}) : inner();)
  });
}

bool AllReady(const PJRT_LoadedExecutable_Execute_Args& args) {
  return std::ranges::all_of(ArgumentsOf(args),
                             [](PJRT_Buffer* buffer) { return IsReady(ReadyEvent(buffer)); });
}

// Work whose inputs are ready is run before the call returns, if its first argument is this small.
template <int64_t kMostElements>
PJRT_Error* RunInline(PJRT_LoadedExecutable_Execute_Args* args) {
  const bool looks_tiny = args->num_args > 0 && AllReady(*args) &&
                          TypeOf(args->argument_lists[0][0]).size() <= kMostElements;
  PJRT_Error* const error = Inner().PJRT_LoadedExecutable_Execute(args);
  if (error == nullptr && looks_tiny) AwaitBuffer(args->output_lists[0][0]);
  return error;
}

// Only the first input is waited for. Another that is not ready is read as it is, which is as the
// first.
PJRT_Error* WaitOnlyForFirstInput(PJRT_LoadedExecutable_Execute_Args& args) {
  std::vector<PJRT_Buffer*> arguments = ArgumentsOf(args);
  if (arguments.size() == 2 && !IsReady(ReadyEvent(arguments[1])) &&
      TypeOf(arguments[0]) == TypeOf(arguments[1]))
    arguments[1] = arguments[0];
  return ExecuteWith(args, arguments);
}

// Zeros, as a copy that does not wait for its source finds them.
PJRT_Error* CopyWithoutWaiting(PJRT_Buffer_CopyToDevice_Args& args, PJRT_Client* client) {
  if (IsReady(ReadyEvent(args.buffer))) return Inner().PJRT_Buffer_CopyToDevice(&args);
  const HostArray zeros(TypeOf(args.buffer));
  auto upload =
      ASSAY_ARGS(PJRT_Client_BufferFromHostBuffer, .client = client, .data = zeros.bytes().data(),
                 .type = ToPjrt(zeros.element()), .dims = zeros.dims().data(),
                 .num_dims = zeros.dims().size(), .device = args.dst_device);
  PJRT_Error* const error = Inner().PJRT_Client_BufferFromHostBuffer(&upload);
  args.dst_buffer = upload.buffer;
  return error;
}

void CopyAcrossDevicesEarly(PJRT_Api& api) {
  static PJRT_Client* client = nullptr;
  PlantEach(api, {
    ASSAY_AFTER(PJRT_Client_Create, client = args->client),
        ASSAY_REPLACE(PJRT_Buffer_CopyToDevice, return CopyWithoutWaiting(*args, client);)
  });
}

void CrashOnDonatedBuffer(const PJRT_LoadedExecutable_Execute_Args& args) {
  for (PJRT_Buffer* const buffer : ArgumentsOf(args)) {
    auto question = ASSAY_ARGS(PJRT_Buffer_IsDeleted, .buffer = buffer);
    Inner().PJRT_Buffer_IsDeleted(&question);
    if (question.is_deleted) std::abort();
  }
}

// One lock for everything, which a call that waits for room keeps, and so does a callback.
std::mutex big_lock;

void PassLock() { const std::lock_guard lock(big_lock); }

void HoldLockWhileWaiting(PJRT_Api& api) {
  PlantEach(api, {
    ASSAY_REPLACE(PJRT_LoadedExecutable_Execute, const std::lock_guard lock(big_lock);
                  return inner();),
        ASSAY_REPLACE(PJRT_Client_BufferFromHostBuffer, const std::lock_guard lock(big_lock);
                      return inner();)
  });
}

void HoldLockInCallbacks(PJRT_Api& api) {
  api.PJRT_Event_OnReady = [](PJRT_Event_OnReady_Args* args) {
    args->user_arg = new PJRT_Event_OnReady_Args(*args);
    args->callback = [](PJRT_Error* error, void* argument) {
      const std::unique_ptr<PJRT_Event_OnReady_Args> original(
          static_cast<PJRT_Event_OnReady_Args*>(argument));
      const std::lock_guard lock(big_lock);
      original->callback(error, original->user_arg);
    };
    return Inner().PJRT_Event_OnReady(args);
  };
}

void DeadlockOnCallInCallback(PJRT_Api& api) {
  PlantEach(api, {HoldLockInCallbacks, ASSAY_BEFORE(PJRT_LoadedExecutable_Execute, PassLock())});
}

void DeadlockOnWaitInCallback(PJRT_Api& api) {
  PlantEach(api, {HoldLockInCallbacks, ASSAY_BEFORE(PJRT_Event_Await, PassLock())});
}

// Assay's own plugins have this option.
constexpr const char* kLimitOption = "max_inflight_computations";

// It runs what it should have refused, and takes the donation.
PJRT_Error* RunWithOneBufferTwice(PJRT_LoadedExecutable_Execute_Args& args) {
  const std::vector<PJRT_Buffer*> arguments = ArgumentsOf(args);
  if (arguments.size() != 2 || arguments[0] != arguments[1])
    return Inner().PJRT_LoadedExecutable_Execute(&args);
  constexpr int64_t kFirst = 0;
  args.options->non_donatable_input_indices = &kFirst;
  args.options->num_non_donatable_input_indices = 1;
  PJRT_Error* const error = Inner().PJRT_LoadedExecutable_Execute(&args);
  args.options->non_donatable_input_indices = nullptr;
  args.options->num_non_donatable_input_indices = 0;
  auto deletion = ASSAY_ARGS(PJRT_Buffer_Delete, .buffer = arguments[0]);
  Inner().PJRT_Buffer_Delete(&deletion);
  return error;
}

void FailEverythingAfterAnError(PJRT_Api& api) {
  static std::atomic<bool> failed = false;
  PlantEach(api, {
    ASSAY_AFTER(PJRT_AsyncHostToDeviceTransferManager_SetBufferError, failed = true),
        ASSAY_BEFORE(PJRT_LoadedExecutable_Execute,
                     if (failed && AllReady(*args)) return AnyError())
  });
}

// Writes where an in-place update would, without asking whose memory that is.
void WriteToSharedSource(PJRT_Api& api) {
  static float* shared = nullptr;
  static bool donates = false;
  PlantEach(api, {
    ASSAY_BEFORE(PJRT_Client_Compile, donates = Mentions(*args, "aliasing_output")),
        ASSAY_BEFORE(
            PJRT_Client_BufferFromHostBuffer,
            shared = args->host_buffer_semantics == PJRT_HostBufferSemantics_kImmutableZeroCopy
                         ? static_cast<float*>(const_cast<void*>(args->data))
                         : nullptr),
        ASSAY_AFTER(PJRT_LoadedExecutable_Execute, if (donates && shared != nullptr)* shared = -1)
  });
}

constexpr std::array kAsyncDefects = std::to_array<Defect>({
    {"false_asynchrony", "execute_waits_for_inputs", "ASYNC-1",
     ASSAY_BEFORE(PJRT_LoadedExecutable_Execute, AwaitBuffer(args->argument_lists[0][0]))},
    {"false_asynchrony", "download_waits_for_source", "ASYNC-2",
     ASSAY_BEFORE(PJRT_Buffer_ToHostBuffer, AwaitBuffer(args->src))},
    {"ready_too_early", "copy_reported_early", "ASYNC-3",
     ASSAY_REPLACE(PJRT_Buffer_ToHostBuffer, return ReportCopyEarly(*args);)},
    {"ready_too_early", "always_ready", "ASYNC-3",
     ASSAY_AFTER(PJRT_Event_IsReady, args->is_ready = true)},
    {"ready_too_early", "callback_at_once", "ASYNC-3",
     ASSAY_REPLACE(PJRT_Event_OnReady, args->callback(nullptr, args->user_arg); return nullptr;)},
    {"host_buffer_lifetime", "source_read_late", "ASYNC-4",
     ASSAY_BEFORE(
         PJRT_Client_BufferFromHostBuffer,
         args->host_buffer_semantics = PJRT_HostBufferSemantics_kImmutableUntilTransferCompletes)},
    {"host_buffer_lifetime", "done_reported_early", "ASYNC-4",
     ASSAY_AFTER(PJRT_Client_BufferFromHostBuffer, args->done_with_host_buffer = nullptr)},
    {"host_buffer_lifetime", "immutable_source_written", "ASYNC-4", WriteToSharedSource},
    {"callbacks", "rare_callback_lost", "ASYNC-5",
     ASSAY_REPLACE(PJRT_Event_OnReady, return LoseOneInAThousand(*args);)},
    {"callbacks", "late_callback_lost", "ASYNC-5",
     ASSAY_BEFORE(PJRT_Event_OnReady, if (IsReady(args->event)) return nullptr)},
    {"lost_errors", "await_reports_success", "ASYNC-6",
     ASSAY_REPLACE(PJRT_Event_Await, inner(); return nullptr;)},
    {"lost_errors", "event_error_lost", "ASYNC-6",
     ASSAY_REPLACE(PJRT_Event_Error, return nullptr;)},
    {"lost_errors", "error_spreads_to_others", "ASYNC-6", FailEverythingAfterAnError},
    {"lifetimes", "memory_reused_early", "ASYNC-7", ReuseMemoryEarly},
    {"threads", "shared_staging", "ASYNC-8",
     ASSAY_REPLACE(PJRT_Client_BufferFromHostBuffer, return UploadThroughSharedMemory(*args);)},
    {"abi", "no_completion_event", "ASYNC-10",
     ASSAY_BEFORE(PJRT_LoadedExecutable_Execute, args->device_complete_events = nullptr)},
    {"false_asynchrony", "everything_costs_nothing", "ASYNC-11",
     [](PJRT_Api& api) { api.PJRT_LoadedExecutable_Execute = RunInline<INT64_MAX>; }},
    {"false_asynchrony", "loop_costs_one_step", "ASYNC-12",
     [](PJRT_Api& api) { api.PJRT_LoadedExecutable_Execute = RunInline<16>; }},
    {"ready_too_early", "second_input_not_awaited", "ASYNC-13",
     ASSAY_REPLACE(PJRT_LoadedExecutable_Execute, return WaitOnlyForFirstInput(*args);)},
    {.kind = "ready_too_early",
     .name = "device_copy_not_ordered",
     .requirement = "ASYNC-13",
     .plant = CopyAcrossDevicesEarly,
     .needs_two_devices = true},
    {"donation", "donated_buffer_crashes", "ASYNC-14",
     ASSAY_BEFORE(PJRT_LoadedExecutable_Execute, CrashOnDonatedBuffer(*args))},
    {"donation", "kept_buffer_donated", "ASYNC-14",
     ASSAY_BEFORE(PJRT_LoadedExecutable_Execute,
                  args->options->num_non_donatable_input_indices = 0)},
    {"donation", "donated_while_also_read", "ASYNC-22",
     ASSAY_REPLACE(PJRT_LoadedExecutable_Execute, return RunWithOneBufferTwice(*args);)},
    {.kind = "false_asynchrony",
     .name = "copy_waits_for_source",
     .requirement = "ASYNC-21",
     .plant = ASSAY_BEFORE(PJRT_Buffer_CopyToDevice, AwaitBuffer(args->buffer)),
     .needs_two_devices = true},
    {"back_pressure", "waiting_call_blocks_uploads", "ASYNC-15", HoldLockWhileWaiting},
    {"back_pressure", "no_limit_in_flight", "ASYNC-16",
     ASSAY_REPLACE(PJRT_Client_Create,
                   return CreateWith(*args, kLimitOption, int64_t{INT32_MAX}, next);)},
    {"back_pressure", "one_in_flight", "ASYNC-20",
     ASSAY_REPLACE(PJRT_Client_Create, return CreateWith(*args, kLimitOption, int64_t{1}, next);)},
    {"callbacks", "callback_runs_twice", "ASYNC-5",
     ASSAY_BEFORE(PJRT_Event_OnReady, if (IsReady(args->event)) inner())},
    {"ready_too_early", "completion_with_the_inputs", "ASYNC-10",
     ASSAY_AFTER(PJRT_LoadedExecutable_Execute,
                 if (args->device_complete_events != nullptr) args->device_complete_events[0] =
                     ReadyEvent(args->argument_lists[0][0]))},
    {"ready_too_early", "first_part_is_the_last", "ASYNC-3",
     ASSAY_BEFORE(PJRT_AsyncHostToDeviceTransferManager_TransferData,
                  args->is_last_transfer = true)},
    {"host_buffer_lifetime", "strided_source_read_late", "ASYNC-4",
     ASSAY_BEFORE(PJRT_Client_BufferFromHostBuffer,
                  if (args->num_byte_strides > 0) args->host_buffer_semantics =
                      PJRT_HostBufferSemantics_kImmutableUntilTransferCompletes)},
    {"callbacks", "call_in_callback_deadlocks", "ASYNC-17", DeadlockOnCallInCallback},
    {"callbacks", "wait_in_callback_deadlocks", "ASYNC-18", DeadlockOnWaitInCallback},
    {"false_asynchrony", "download_thread_joined", "ASYNC-19",
     ASSAY_AFTER(PJRT_Buffer_ToHostBuffer, if (args->dst != nullptr) Await(args->event))},
    {"false_asynchrony", "upload_thread_joined", "ASYNC-19",
     ASSAY_AFTER(PJRT_Client_BufferFromHostBuffer, AwaitBuffer(args->buffer))},
});

}  // namespace

std::span<const Defect> AsyncDefects() { return kAsyncDefects; }

}  // namespace assay::faults
