// The ordering of work on one device. Work joins a queue only when its inputs are there, so work
// that waits never holds up the transfer that will feed it.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "assay/plugins/sdk/ordering/event.h"
#include "assay/plugins/sdk/ordering/usage.h"
#include "assay/plugins/sdk/ordering/work_queue.h"
#include "assay/plugins/sdk/program.h"

namespace assay::sdk {

// An array on a device, or the promise of one.
struct Contents {
  ArrayType type;
  std::shared_ptr<Event> ready;
  // Declared before the memory, so that the device outlives it.
  std::shared_ptr<Device> device;
  Usage::Share share;
  // Set before `ready` succeeds, and not changed after.
  std::shared_ptr<Memory> memory;
};

using ContentsPtr = std::shared_ptr<Contents>;

struct Job;

// Any thread may call any method. Pending work keeps its stream alive.
class Stream : public std::enable_shared_from_this<Stream> {
 public:
  Stream(std::unique_ptr<Device> device, int64_t most_in_flight, double most_inline_work);

  const std::shared_ptr<Device>& device() const { return device_; }
  const Usage& usage() const { return *usage_; }

  // Contents that have no memory yet.
  ContentsPtr Promise(ArrayType type,
                      std::shared_ptr<Event> ready = std::make_shared<Event>()) const;

  // Copies a host array, whose strides are in bytes, or empty if it is dense. The host array is
  // needed until the result is ready, which with `now` is before this returns.
  ContentsPtr Upload(ArrayType type, const std::byte* data, Dims strides, bool now);

  // Contents that are a dense host array itself, or null if the device needs a copy. `returned`
  // finishes once nothing refers to the array.
  ContentsPtr Borrow(const ArrayType& type, const std::byte* data,
                     std::shared_ptr<Event> returned) const;

  // Copies to a host array whose axes, from major to minor, are `order`.
  std::shared_ptr<Event> Download(const ContentsPtr& source, std::byte* data, Dims order);

  // Copies some of the bytes of the array's packed form.
  std::shared_ptr<Event> DownloadRaw(const ContentsPtr& source, size_t offset,
                                     std::span<std::byte> to);

  // `source` may be on any device.
  ContentsPtr CopyFrom(const ContentsPtr& source);

  struct Execution {
    std::vector<ContentsPtr> outputs;
    std::shared_ptr<Event> done;
  };
  // Waits first, if the most computations are already pending. Transfers have no such limit.
  Execution Execute(std::shared_ptr<const Program> program, std::vector<ContentsPtr> arguments);

  // The steps of Execute, for a JointRun. A job with an error in its inputs only ends with that.
  void TakePlace();
  void GivePlaceBack();
  void Enqueue(std::shared_ptr<Job> job, Outcome inputs);

  // Waits for the work that has joined a queue.
  void Drain();

 private:
  // Runs `work` once `after` has succeeded, and then finishes `done` with the error of either.
  void Transfer(const std::shared_ptr<Event>& after, size_t bytes, std::shared_ptr<Event> done,
                std::function<void()> work);

  std::shared_ptr<Device> device_;
  Usage* usage_;  // It lives as long as the device does.
  double most_inline_work_;

  std::mutex places_mutex_;
  std::condition_variable place_freed_;
  int64_t free_places_;

  std::mutex feeding_;  // Held by whichever thread is feeding the device's queue.
  WorkQueue compute_{1};
  WorkQueue transfers_{1};
};

}  // namespace assay::sdk
