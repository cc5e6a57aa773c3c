#include "assay/conformance/suites/numerics/sweep/sweep.h"

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <mutex>
#include <thread>

#include "assay/conformance/suites/host.h"
#include "assay/conformance/suites/numerics/operands.h"
#include "assay/conformance/suites/numerics/problem_case.h"
#include "assay/conformance/suites/numerics/sweep/tally.h"
#include "assay/conformance/suites/numerics/terms.h"
#include "assay/core/base/elements.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"
#include "assay/core/ir/build_ops.h"
#include "assay/core/runtime/handles.h"

namespace assay::suite {
namespace {

using Kind = Sweep::Kind;
using Clock = std::chrono::steady_clock;

// Each takes well under a second to judge, and the first is large enough to hide the cost of a
// call.
constexpr int64_t kScreenedBatch = int64_t{1} << 18;
constexpr int64_t kPlainBatch = int64_t{1} << 12;
// More threads would only wait for the device.
constexpr int kMostThreads = 32;

// The sweep's inputs, by batch. A batch is the same whichever thread makes it.
class Source {
 public:
  Source(const Sweep& sweep, uint64_t seed) : sweep_(sweep), seed_(seed) {
    if (sweep.kind == Kind::kSampled) hard_ = HardOperands(sweep.op, sweep.type);
  }

  bool screened() const {
    return sweep_.kind != Kind::kSampled && sweep_.type == ElementType::kF32 &&
           Screen::Covers(sweep_.op);
  }

  int64_t size() const {
    if (sweep_.kind == Kind::kSampled) return hard_[0].size() + sweep_.samples;
    return int64_t{1} << (BitWidth(sweep_.type) - (sweep_.kind == Kind::kSpread ? 8 : 0));
  }

  ArrayType type() const { return {sweep_.type, {screened() ? kScreenedBatch : kPlainBatch}}; }

  SweepBatch NewBatch() const {
    return {.operands = Arrays(Info(sweep_.op).operands, HostArray(type())),
            .results = HostArray(type())};
  }

  void Fill(int64_t first, SweepBatch& batch) const {
    batch.first = first;
    batch.count = std::min(batch.results.size(), size() - first);
    if (sweep_.kind == Kind::kSampled) {
      Inputs inputs(CaseSeed(seed_, std::to_string(first)));
      batch.operands = RandomOperands(inputs, sweep_.op, type());
      for (int64_t i = first; i < std::min(hard_[0].size(), first + batch.count); ++i) {
        for (size_t k = 0; k < hard_.size(); ++k)
          SetPartBits(batch.operands[k], i - first, PartBits(hard_[k], i));
      }
    } else if (sweep_.type == ElementType::kF32) {
      Count32(static_cast<uint32_t>(first), batch.count,
              reinterpret_cast<uint32_t*>(batch.operands[0].bytes().data()));
    } else {
      for (int64_t i = 0; i < batch.count; ++i) SetPartBits(batch.operands[0], i, first + i);
    }
  }

 private:
  void Count32(uint32_t first, int64_t count, uint32_t* bits) const {
    for (int64_t i = 0; i < count; ++i) bits[i] = first + static_cast<uint32_t>(i);
    if (sweep_.kind == Kind::kExhaustive) return;
    // The low byte takes every value in turn, and is zero for zeros, infinities and powers of two.
    for (int64_t i = 0; i < count; ++i) bits[i] = bits[i] << 8 | (bits[i] * 157 & 0xff);
  }

  Sweep sweep_;
  uint64_t seed_;
  Arrays hard_;
};

class SweepTest final : public NumericsTest {
 public:
  explicit SweepTest(const Sweep& sweep) : sweep_(sweep) {}

 private:
  // What the threads share.
  struct Run {
    Source source;
    Executable executable;
    Part part;
    std::atomic<int64_t> next = 0;  // Counts this part's batches.
    std::atomic<bool> stopped = false;
    // Held for each call to the plugin: whether it is safe for threads is another case's to say.
    std::mutex mutex;
    std::exception_ptr error;
    // What each thread had found after its latest batch.
    std::mutex tallies_mutex;
    std::vector<Tally> tallies;
  };

  struct Slot {
    SweepBatch batch;
    std::vector<Buffer> buffers;  // The operands, and then the result. None once the sweep is over.
  };

  ir::RegionBody body() const {
    return [op = sweep_.op](const ir::Values& x) { return ir::Values{Apply(op, x)}; };
  }

  void Body() override {
    const Source source(sweep_, context().seed);
    Run run{source, Compile(Trace(source.NewBatch().operands, body())), context().part};
    const size_t threads = std::min(AvailableThreads(), kMostThreads);
    run.tallies.assign(threads, NewTally());
    {
      std::vector<std::jthread> helpers;
      for (size_t i = 1; i < threads; ++i) helpers.emplace_back([&, i] { Work(run, i); });
      Work(run, 0);
    }
    if (run.error) {
      findings() = {};
      std::rethrow_exception(run.error);
    }
    const std::vector<Tally::Misses> misses = Record(run);
    if (!misses.empty() && misses[0].profile == 0) AddReproOf(misses[0]);
  }

  Tally NewTally() const { return {sweep_.op, sweep_.type, context().profiles}; }

  static void Submit(Run& run, Slot& slot) {
    const int64_t first =
        (run.next++ * run.part.count + run.part.index) * slot.batch.results.size();
    if (run.stopped || first >= run.source.size()) return;
    run.source.Fill(first, slot.batch);
    const std::lock_guard lock(run.mutex);
    for (const HostArray& operand : slot.batch.operands) slot.buffers.push_back(Put(operand));
    const std::vector<Buffer> outputs = run.executable(slot.buffers);
    if (outputs.size() != 1 || outputs[0].type() != slot.batch.results.type())
      Fail(ErrorCode::kInternal, "the result is not one {}", slot.batch.results.type().ToString());
    slot.buffers.push_back(outputs[0]);
  }

  static void Fetch(Run& run, Slot& slot) {
    const std::lock_guard lock(run.mutex);
    internal::StartCopyToHost(slot.buffers.back(), slot.batch.results).Wait();
    slot.buffers.clear();
  }

  // The device works on one batch while this thread judges the one before. Thread 0 reports.
  void Work(Run& run, size_t thread) const {
    Tally tally = NewTally();
    Slot current{run.source.NewBatch()};
    Slot following{run.source.NewBatch()};
    try {
      std::optional<Screen> screen;
      if (run.source.screened()) screen.emplace(sweep_.op);
      Clock::time_point reported = Clock::now();
      for (Submit(run, current); !current.buffers.empty(); std::swap(current, following)) {
        Fetch(run, current);
        Submit(run, following);
        std::fesetenv(FE_DFL_ENV);  // A plugin may have left this thread flushing subnormals.
        if (screen) {
          tally.MeasureThrough(*screen, current.batch);
        } else {
          tally.Measure(current.batch);
        }
        Publish(run, thread, tally);
        if (thread != 0 || Clock::now() - reported < std::chrono::milliseconds(200)) continue;
        Record(run);
        context().progress(static_cast<double>(current.batch.first) /
                           static_cast<double>(run.source.size()));
        reported = Clock::now();
      }
    } catch (...) {
      const std::lock_guard lock(run.mutex);
      if (!run.error) run.error = std::current_exception();
      run.stopped = true;
      current = {};
      following = {};
    }
  }

  static void Publish(Run& run, size_t thread, const Tally& tally) {
    const std::lock_guard lock(run.tallies_mutex);
    run.tallies[thread] = tally;
  }

  // Makes the findings those of all the batches so far.
  std::vector<Tally::Misses> Record(Run& run) const {
    Tally tally = NewTally();
    {
      const std::lock_guard lock(run.tallies_mutex);
      for (const Tally& each : run.tallies) tally.Merge(each);
    }
    tally.Finish();
    findings() = {};
    findings().accuracy = tally.accuracy();
    if (tally.distrusted() > 0) {
      findings().note = fmt::format(
          "the host's C library disagreed with MPFR, so the reference alone judged {} of the "
          "batches",
          Grouped(tally.distrusted()));
    }
    std::vector<Tally::Misses> misses = tally.misses();
    for (const Tally::Misses& each : misses)
      findings().shortfalls.push_back(
          {each.profile, each.miss.requirement, each.miss.Text(), each.miss.lost});
    return misses;
  }

  void AddReproOf(const Tally::Misses& misses) const {
    // Many copies, since a backend may go wrong only on its path for long arrays.
    Arrays operands(Info(sweep_.op).operands, HostArray({sweep_.type, {kPlainBatch}}));
    for (size_t k = 0; k < operands.size(); ++k) {
      for (int64_t i = 0; i < kPlainBatch; ++i)
        reference::Write(operands[k], i, misses.worst.operands[k]);
    }
    AddRepro(ElementwiseProblem(std::move(operands), body()), /*runs=*/1, misses.miss.gravity());
  }

  Sweep sweep_;
};

// One part for each batch, of a sweep that takes long.
int64_t MostParts(const Sweep& sweep) {
  if (sweep.kind == Kind::kExhaustive && sweep.type == ElementType::kF32)
    return (int64_t{1} << 32) / kScreenedBatch;
  return sweep.samples > int64_t{1} << 18 ? sweep.samples / kPlainBatch : 1;
}

}  // namespace

Case SweepCase(const Sweep& sweep) {
  constexpr std::array kKinds = {"exhaustive", "spread", "sampled"};
  return {.id = fmt::format("numerics/{}/{}/{}", CaseName(sweep.op),
                            kKinds[static_cast<size_t>(sweep.kind)], Name(sweep.type)),
          .requirement = RequirementOf(sweep.op, sweep.type),
          .make = [sweep] { return new SweepTest(sweep); },
          .needs = FeaturesOf(sweep.type),
          .most_parts = MostParts(sweep)};
}

}  // namespace assay::suite
