#include "assay/plugins/compiler/footprint.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace assay::compiler {
namespace {

// Follows a plan with numbered blocks in place of memory.
class Walker {
 public:
  explicit Walker(const std::vector<Request>& requests) : requests_(&requests) {}

  size_t peak() const { return peak_; }

  void Walk(const Steps& steps) {
    for (const Step& step : steps) std::visit(*this, step.action);
  }

  void UnshareResults(const Plan& plan) {
    std::set<int> taken = {kNotOurs};
    for (size_t i = 0; i < plan.results.size(); ++i) {
      const bool is_first = taken.insert(BlockOf(plan.results[i])).second;
      if (!is_first) held_ += plan.result_types[i].bytes();
    }
    peak_ = std::max(peak_, held_);
  }

  void operator()(const Allocate& step) {
    blocks_[++last_block_] = {.bytes = step.bytes};
    held_ += step.bytes;
    peak_ = std::max(peak_, held_);
    Point(step.slot, last_block_);
  }
  void operator()(const LoadConstant& step) { Point(step.slot, kNotOurs); }
  void operator()(const Launch& /*step*/) {}
  void operator()(const Call& /*step*/) {}
  void operator()(const Serve& step) {
    for (size_t i = 0; i < step.results.size(); ++i)
      (*this)(Allocate{step.results[i], (*requests_)[step.request].results[i].bytes()});
  }
  void operator()(const Share& step) {
    std::vector<int> shared;
    for (const Slot slot : step.from) ++blocks_[shared.emplace_back(BlockOf(slot))].references;
    for (size_t i = 0; i < shared.size(); ++i) {
      Point(step.to[i], shared[i]);
      Drop(shared[i]);
    }
  }
  void operator()(const MakeWritable& step) {
    const int block = BlockOf(step.slot);
    if (block == kNotOurs || blocks_[block].references > 1)
      (*this)(Allocate{step.slot, step.bytes});
  }
  void operator()(const Release& step) {
    for (const Slot slot : step.slots) Point(slot, kNotOurs);
  }
  void operator()(const Loop& step) {
    Twice([&] {
      Walk(step.condition);
      Walk(step.body);
    });
  }
  void operator()(const Repeat& step) {
    Twice([&] { Walk(step.body); });
  }
  void operator()(const Branch& step) {
    for (size_t i = 1; i < step.branches.size(); ++i) {
      Walker other = *this;
      other.Walk(step.branches[i]);
      peak_ = other.peak_;
    }
    Walk(step.branches[0]);
  }

 private:
  static constexpr int kNotOurs = 0;

  struct Block {
    size_t bytes = 0;
    int references = 0;
  };

  // A second trip has the first one's results for its state. Loops inside it were seen twice in the
  // first, and doing so again would take exponential time.
  void Twice(const std::function<void()>& trip) {
    trip();
    if (std::exchange(repeating_, true)) return;
    trip();
    repeating_ = false;
  }

  int BlockOf(Slot slot) const {
    const auto found = slots_.find(slot);
    return found == slots_.end() ? kNotOurs : found->second;
  }

  void Point(Slot slot, int block) {
    ++blocks_[block].references;
    Drop(std::exchange(slots_[slot], block));
    if (block == kNotOurs) slots_.erase(slot);  // Each branch copies what is left.
  }

  void Drop(int block) {
    if (block == kNotOurs || --blocks_[block].references > 0) return;
    held_ -= blocks_[block].bytes;
    blocks_.erase(block);
  }

  std::map<Slot, int> slots_;
  std::map<int, Block> blocks_;
  int last_block_ = kNotOurs;
  size_t held_ = 0;
  size_t peak_ = 0;
  const std::vector<Request>* requests_;
  bool repeating_ = false;
};

}  // namespace

size_t PeakAllocation(const Plan& plan, bool unshares_results) {
  Walker walker(plan.requests);
  walker.Walk(plan.steps);
  if (unshares_results) walker.UnshareResults(plan);
  return walker.peak();
}

}  // namespace assay::compiler
