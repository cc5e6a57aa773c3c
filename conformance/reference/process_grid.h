// The specification's grid of processes, and how they meet.
#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "assay/conformance/reference/tensor.h"
#include "assay/core/ir/collectives.h"

namespace assay::reference {

using SharedTensors = std::vector<std::shared_ptr<const Tensor>>;

// Each process has a thread, but only one runs at a time, until it has to wait for another.
class ProcessGrid {
 public:
  static constexpr int64_t kMostProcesses = 256;

  ProcessGrid(const ir::Module& module, ir::Grid grid);

  const ir::Module& module() const { return module_; }
  const ir::Grid& grid() const { return grid_; }

  // Throws the first error of any process, or FAILED_PRECONDITION if they would wait for ever.
  void RunAll(const std::function<void(int64_t process)>& run);

  // The rest are for the processes.
  //
  // The processes that an op brings together, by the specification's four strategies.
  std::vector<Dims> GroupsOf(const ir::Op& op) const;

  struct Arrival {
    const ir::Op* op = nullptr;
    SharedTensors arrays;
  };
  // Waits for all of the group, and gives what each has brought.
  std::vector<Arrival> Meet(int64_t process, const Dims& group, const Arrival& own);

  // What is put under one key is taken in order.
  void Put(const Dims& key, SharedTensors arrays);
  SharedTensors Take(const Dims& key);

 private:
  void WaitUntil(const std::function<bool()>& is_met);
  void NoteChange();

  const ir::Module& module_;
  ir::Grid grid_;

  std::mutex turn_;
  std::condition_variable_any changed_;
  int64_t running_ = 0;
  uint64_t changes_ = 0;
  int64_t stuck_ = 0;  // How many have waited in vain since anything changed.
  std::exception_ptr failure_;
  // By the group, and the place in it of the one who is to have them, and then of the bringer.
  std::map<std::tuple<Dims, size_t, size_t>, std::deque<Arrival>> arrivals_;
  std::map<Dims, std::deque<SharedTensors>> messages_;
};

struct Process {
  int64_t replica() const { return number / grid->grid().partitions; }
  int64_t partition() const { return number % grid->grid().partitions; }

  ProcessGrid* grid;
  int64_t number;
  bool is_manual = false;  // It is inside an sdy.manual_computation.
};

}  // namespace assay::reference
