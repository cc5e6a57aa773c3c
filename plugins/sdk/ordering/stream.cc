#include "assay/plugins/sdk/ordering/stream.h"

#include <algorithm>

#include "assay/core/base/elements.h"
#include "assay/core/base/fail.h"
#include "assay/core/ir/op_attributes.h"
#include "assay/core/ir/passes/cost.h"
#include "assay/plugins/sdk/ordering/exit_guard.h"
#include "assay/plugins/sdk/ordering/job.h"
#include "assay/plugins/sdk/ordering/wait.h"

namespace assay::sdk {
namespace {

// Copying this much takes less time than waking a thread to do it.
constexpr size_t kInlineTransferBytes = size_t{64} * 1024;

Outcome AttemptGuarded(const std::function<void()>& work) {
  return Attempt([&] {
    const ExitGuard guard;
    work();
  });
}

double WorkOf(const Cost& cost) {
  return ir::Cost{cost.flops, cost.transcendentals, cost.bytes, cost.unknowns}.Work();
}

HostArray ReadAll(const Contents& source) {
  HostArray array(source.type);
  source.device->Read(*source.memory, array.bytes());
  return array;
}

void WriteAll(Contents& target, const std::byte* data) {
  target.memory = target.device->Allocate(target.type.bytes());
  target.device->Write(*target.memory, 0, {data, target.type.bytes()});
}

}  // namespace

Stream::Stream(std::unique_ptr<Device> device, int64_t most_in_flight, double most_inline_work)
    : most_inline_work_(most_inline_work), free_places_(most_in_flight) {
  struct Counted {
    std::unique_ptr<Device> device;
    Usage usage;
  };
  const auto counted = std::make_shared<Counted>();
  counted->device = std::move(device);
  device_ = {counted, counted->device.get()};
  usage_ = &counted->usage;
}

ContentsPtr Stream::Promise(ArrayType type, std::shared_ptr<Event> ready) const {
  Usage::Share share = usage_->Take(static_cast<int64_t>(type.bytes()));
  return std::make_shared<Contents>(std::move(type), std::move(ready), device_, std::move(share));
}

void Stream::Transfer(const std::shared_ptr<Event>& after, size_t bytes,
                      std::shared_ptr<Event> done, std::function<void()> work) {
  if (bytes <= kInlineTransferBytes && after->Succeeded()) {
    done->Finish(Attempt(work));
    return;
  }
  // Errors go through the queue too: finishing them in place would recurse along a long chain.
  after->Then([self = shared_from_this(), done = std::move(done),
               work = std::move(work)](const Outcome& outcome) {
    self->transfers_.Post(
        [self, done, work, outcome] { done->Finish(outcome ? outcome : AttemptGuarded(work)); });
  });
}

ContentsPtr Stream::Upload(ArrayType type, const std::byte* data, Dims strides, bool now) {
  ContentsPtr contents = Promise(std::move(type));
  const auto work = [contents, data, strides = std::move(strides)] {
    if (strides.empty() || strides == ByteStrides(contents->type)) {
      WriteAll(*contents, data);
      return;
    }
    HostArray dense(contents->type);
    GatherStrided(data, strides, contents->type, dense.bytes().data());
    WriteAll(*contents, dense.bytes().data());
  };
  if (now || contents->type.bytes() <= kInlineTransferBytes) {
    work();
    contents->ready->Finish(std::nullopt);
  } else {
    Transfer(Event::Finished(), contents->type.bytes(), contents->ready, work);
  }
  return contents;
}

ContentsPtr Stream::Borrow(const ArrayType& type, const std::byte* data,
                           std::shared_ptr<Event> returned) const {
  std::unique_ptr<Memory> memory = type.size() == 0 ? nullptr : device_->Borrow(data);
  if (!memory) return nullptr;
  memory->borrowed = true;
  ContentsPtr contents = Promise(type);
  contents->memory = {memory.release(), [returned = std::move(returned)](const Memory* old) {
                        delete old;
                        returned->Finish(std::nullopt);
                      }};
  contents->ready->Finish(std::nullopt);
  return contents;
}

std::shared_ptr<Event> Stream::Download(const ContentsPtr& source, std::byte* data, Dims order) {
  auto done = std::make_shared<Event>();
  Transfer(source->ready, source->type.bytes(), done, [source, data, order = std::move(order)] {
    const ArrayType& type = source->type;
    if (order == ir::Range(type.rank())) {
      source->device->Read(*source->memory, {data, type.bytes()});
    } else {
      GatherStrided(ReadAll(*source).bytes().data(), ir::Pick(ByteStrides(type), order),
                    {type.element, ir::Pick(type.dims, order)}, data);
    }
  });
  return done;
}

std::shared_ptr<Event> Stream::DownloadRaw(const ContentsPtr& source, size_t offset,
                                           std::span<std::byte> to) {
  auto done = std::make_shared<Event>();
  Transfer(source->ready, source->type.bytes(), done, [source, offset, to] {
    std::copy_n(Pack(ReadAll(*source)).data() + offset, to.size(), to.data());
  });
  return done;
}

ContentsPtr Stream::CopyFrom(const ContentsPtr& source) {
  ContentsPtr copy = Promise(source->type);
  Transfer(source->ready, source->type.bytes(), copy->ready,
           [source, copy] { WriteAll(*copy, ReadAll(*source).bytes().data()); });
  return copy;
}

void Stream::TakePlace() {
  std::unique_lock lock(places_mutex_);
  WaitUntil(place_freed_, lock, [&] { return free_places_ > 0; });
  --free_places_;
}

void Stream::GivePlaceBack() {
  {
    const std::lock_guard lock(places_mutex_);
    ++free_places_;
  }
  place_freed_.notify_one();
}

void Stream::Enqueue(std::shared_ptr<Job> job, Outcome inputs) {
  compute_.Post([job = std::move(job), outcome = std::move(inputs)]() mutable {
    if (!outcome) {
      const std::lock_guard lock(job->stream->feeding_);
      outcome = job->Run();
    }
    job->End(std::move(outcome));
  });
}

Stream::Execution Stream::Execute(std::shared_ptr<const Program> program,
                                  std::vector<ContentsPtr> arguments) {
  ExitGuard::WatchThisThread();
  Job job(shared_from_this(), std::move(program), std::move(arguments));
  std::vector<std::shared_ptr<Event>> inputs = job.PendingInputs();
  const bool may_run_here = inputs.empty() && WorkOf(job.program->cost()) <= most_inline_work_;

  TakePlace();
  job.has_place = true;
  if (std::unique_lock lock(feeding_, std::defer_lock); may_run_here && lock.try_lock()) {
    Outcome outcome = job.Run();
    lock.unlock();
    job.End(std::move(outcome));
    return std::move(job.execution);
  }
  const auto later = std::make_shared<Job>(std::move(job));
  WhenAll(std::move(inputs),
          [later](const Outcome& given) { later->stream->Enqueue(later, given); });
  return later->execution;
}

void Stream::Drain() {
  transfers_.Drain();
  compute_.Drain();
  transfers_.Drain();
}

}  // namespace assay::sdk
