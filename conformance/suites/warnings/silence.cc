// Valid use writes nothing to the application's stdout or stderr, and raises no warning.
//
// Each case has a process of its own, because much noise comes only the first time.
#include "assay/conformance/suites/warnings/listener.h"
#include "assay/conformance/suites/workloads.h"

namespace assay::suite {
namespace {

using test::Ramp;

void ExpectSilence(const std::vector<report::LogLine>& lines) {
  if (!lines.empty()) ADD_FAILURE() << "the plugin wrote:\n" << Describe(lines);
}

// Frameworks hide lines of information, so those are for WARN-11, unless they keep coming.
void ExpectNoNoise(std::vector<report::LogLine> lines) {
  constexpr int kMostRepeats = 3;
  std::erase_if(lines, [](const report::LogLine& line) {
    return line.level < report::LogLevel::kPlain && line.count <= kMostRepeats;
  });
  ExpectSilence(lines);
}

ASSAY_CASE("warnings/silence/load", "WARN-1", .isolation = Isolation::kFresh) {
  ExpectSilence(AtLeast(report::LogLevel::kPlain, Listener(context()).AtStart()));
}

ASSAY_CASE("warnings/silence/compile", "WARN-2", .isolation = Isolation::kFresh) {
  Listener listener(context());
  for (int i = 0; i < 2; ++i) Compile(AddOne({ElementType::kF32, {8}}));
  Compile(Spin(64));
  Compile(Assortment());
  ExpectNoNoise(listener.Take());
}

ASSAY_CASE("warnings/silence/run", "WARN-3", .isolation = Isolation::kFresh) {
  Listener listener(context());
  const Buffer matrix = Put(Array<float>::Zeros({32, 32}));
  const Executable add_one = Compile(AddOne(matrix.type()));
  const Executable assortment = Compile(Assortment());
  const Executable overwrite = Compile(Overwrite(64));
  const Buffer donated = Put(Ramp<float>(64));
  test::Await(matrix.Ready());
  listener.Take();
  test::Await(overwrite(donated)[0].Ready());
  // Enough for noise that comes once in a thousand runs, unless the device is slow.
  const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(3);
  for (int i = 0; i < 2100 && (i < 100 || std::chrono::steady_clock::now() < end); ++i)
    (i % 100 == 0 ? assortment : add_one)(matrix)[0].Ready().Wait();
  ExpectNoNoise(listener.Take());
}

ASSAY_CASE("warnings/silence/transfer", "WARN-4", .isolation = Isolation::kFresh) {
  Listener listener(context());
  for (const int64_t size : {0, 1, 1000, 1 << 20}) {
    for (const Device& each : devices()) Put(Ramp<float>(size)).CopyTo(each).ToHost();
  }
  ExpectNoNoise(listener.Take());
}

// The supervisor judges what is written after this returns. The body gives the plugin something to
// tear down.
ASSAY_CASE("warnings/silence/exit", "WARN-5", .isolation = Isolation::kSilentExit) {
  const Listener listener(context());
  ExpectWorking(device(), "before the exit");
}

ASSAY_CASE("warnings/silence/information", "WARN-11", .isolation = Isolation::kFresh) {
  Listener listener(context());
  Run(Assortment(), {Array<float>::Zeros({32, 32})});
  std::vector<report::LogLine> lines = listener.AtStart();
  std::ranges::move(listener.Take(), std::back_inserter(lines));
  std::erase_if(lines,
                [](const report::LogLine& line) { return line.level > report::LogLevel::kInfo; });
  ExpectSilence(lines);
}

// The supervisor holds every numerics case to this too.
ASSAY_CASE("warnings/levels/assorted_ops", "WARN-6", .isolation = Isolation::kFresh) {
  Listener listener(context());
  Run(Assortment(), {Array<float>::Zeros({32, 32})});
  ExpectSilence(AtLeast(report::LogLevel::kWarning, listener.Take()));
}

}  // namespace
}  // namespace assay::suite
