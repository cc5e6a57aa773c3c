#include "assay/conformance/reference/process_grid.h"

#include <algorithm>
#include <chrono>
#include <thread>

#include "assay/core/base/fail.h"

namespace assay::reference {

ProcessGrid::ProcessGrid(const ir::Module& module, ir::Grid grid) : module_(module), grid_(grid) {
  if (grid.size() > kMostProcesses)
    Unimplemented("the reference runs at most {} processes", kMostProcesses);
}

void ProcessGrid::RunAll(const std::function<void(int64_t)>& run) {
  running_ = grid_.size();
  const auto take_part = [&](int64_t process) {
    const std::lock_guard lock(turn_);
    try {
      if (!failure_) run(process);
    } catch (...) {
      if (!failure_) failure_ = std::current_exception();
    }
    --running_;
    NoteChange();
  };
  {
    std::vector<std::jthread> others;
    for (int64_t process = 1; process < grid_.size(); ++process)
      others.emplace_back(take_part, process);
    take_part(0);
  }
  if (failure_) std::rethrow_exception(failure_);
}

void ProcessGrid::WaitUntil(const std::function<bool()>& is_met) {
  while (!is_met()) {
    if (++stuck_ == running_)
      Fail(ErrorCode::kFailedPrecondition, "the processes would wait for each other for ever");
    const uint64_t seen = changes_;
    // The plain wait would need the libstdc++ of GCC 12, which the kit does without.
    while (changes_ == seen) changed_.wait_for(turn_, std::chrono::hours(1));
    if (failure_) Fail(ErrorCode::kCancelled, "another process has failed");
  }
}

void ProcessGrid::NoteChange() {
  ++changes_;
  stuck_ = 0;
  changed_.notify_all();
}

std::vector<Dims> ProcessGrid::GroupsOf(const ir::Op& op) const {
  const auto process = [&](int64_t replica, int64_t partition) {
    return replica * grid_.partitions + partition;
  };
  std::vector<Dims> groups;
  for (const Dims& ids : ir::IdGroups(op, module_, grid_)) {
    switch (ir::GroupingOf(op)) {
      case ir::Grouping::kCrossReplica:
        for (int64_t partition = 0; partition < grid_.partitions; ++partition) {
          groups.emplace_back();
          for (const int64_t replica : ids) groups.back().push_back(process(replica, partition));
        }
        break;
      case ir::Grouping::kCrossPartition:
        for (int64_t replica = 0; replica < grid_.replicas; ++replica) {
          groups.emplace_back();
          for (const int64_t partition : ids) groups.back().push_back(process(replica, partition));
        }
        break;
      case ir::Grouping::kCrossReplicaAndPartition:
        groups.emplace_back();
        for (int64_t partition = 0; partition < grid_.partitions; ++partition) {
          for (const int64_t replica : ids) groups.back().push_back(process(replica, partition));
        }
        break;
      case ir::Grouping::kFlattenedIds:
        groups.push_back(ids);
        break;
    }
  }
  return groups;
}

std::vector<ProcessGrid::Arrival> ProcessGrid::Meet(int64_t process, const Dims& group,
                                                    const Arrival& own) {
  const size_t place = std::ranges::find(group, process) - group.begin();
  for (size_t other = 0; other < group.size(); ++other)
    arrivals_[{group, other, place}].push_back(own);
  NoteChange();
  std::vector<Arrival> all;
  for (size_t other = 0; other < group.size(); ++other) {
    std::deque<Arrival>& waiting = arrivals_[{group, place, other}];
    WaitUntil([&] { return !waiting.empty(); });
    all.push_back(std::move(waiting.front()));
    waiting.pop_front();
  }
  return all;
}

void ProcessGrid::Put(const Dims& key, SharedTensors arrays) {
  messages_[key].push_back(std::move(arrays));
  NoteChange();
}

SharedTensors ProcessGrid::Take(const Dims& key) {
  std::deque<SharedTensors>& waiting = messages_[key];
  WaitUntil([&] { return !waiting.empty(); });
  SharedTensors arrays = std::move(waiting.front());
  waiting.pop_front();
  return arrays;
}

}  // namespace assay::reference
