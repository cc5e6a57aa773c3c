// A plugin that does less than it was asked says so, and says so once.
#include <algorithm>

#include "assay/conformance/reference/scalar.h"
#include "assay/conformance/suites/raw_calls.h"
#include "assay/conformance/suites/warnings/listener.h"
#include "assay/conformance/suites/workloads.h"
#include "assay/core/base/text.h"
#include "assay/core/ir/build_ops.h"
#include "assay/core/loader/extensions.h"

namespace assay::suite {
namespace {

using report::LogLevel;
using report::LogLine;
using test::Ramp;

constexpr int kRuns = 10;

std::string Repeats(std::vector<LogLine> lines) {
  std::erase_if(lines, [](const LogLine& line) { return line.count == 1; });
  return lines.empty() ? "" : "for one executable, the plugin repeated itself:\n" + Describe(lines);
}

// Whether one of the lines is a warning, or a plain line that has one of these words. A banner is
// none.
bool Warns(const std::vector<LogLine>& lines, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(AtLeast(LogLevel::kPlain, lines), [&](const LogLine& line) {
    return line.level >= LogLevel::kWarning ||
           std::ranges::any_of(words, [text = Lowercase(line.text)](std::string_view word) {
             return text.find(word) != std::string::npos;
           });
  });
}

bool WarnsOfNarrowing(const std::vector<LogLine>& lines) {
  return Warns(lines, {"f32", "f64", "fp32", "fp64", "float", "double", "i64", "int64", "64-bit",
                       "32-bit", "precision"});
}

bool WarnsOfFallback(const std::vector<LogLine>& lines) {
  return Warns(lines, {"cpu", "host", "fall"});
}

// Each result needs all of the type's width. An error is as good as a warning, and a wrong result
// with a warning is for the numerics suite to fail.
class NarrowedType final : public CaseTest {
 public:
  explicit NarrowedType(ElementType type) : type_(type) {}

 private:
  void Body() override {
    constexpr reference::Wide kWide = 0x1p40 + 1;
    HostArray input({type_, {2, 2}});
    for (int64_t i = 0; i < input.size(); ++i) reference::Write(input, i, kWide);
    const std::vector<std::pair<const char*, ir::Value (*)(ir::Value)>> doublings = {
        {"add", [](ir::Value x) { return x + x; }},
        {"dot_general", [](ir::Value x) { return MatrixProduct(x, Like(x, 1)); }},
        {"reduce", [](ir::Value x) { return Sum(x, {0}); }}};
    Listener listener(context());
    bool warned = WarnsOfNarrowing(listener.AtStart());
    for (const auto& [op, doubling] : doublings) {
      ir::Builder builder;
      const ir::Module program = builder.Finish({doubling(builder.Parameter(input.type()))});
      HostArray result;
      const auto error = ErrorFrom([&] {
        const Executable executable = Compile(program);
        for (int run = 0; run < kRuns; ++run) result = Run(executable, {input}).at(0);
      });
      const std::vector<LogLine> said = AtLeast(LogLevel::kPlain, listener.Take());
      warned |= WarnsOfNarrowing(said);
      if (error || (result.element() == type_ && result.size() > 0 &&
                    reference::Read(result, 0) == 2 * kWide))
        continue;
      findings().note += std::string(findings().note.empty() ? "it loses bits in: " : ", ") + op;
      if (!warned)
        ADD_FAILURE() << op << " lost the low bits of " << Name(type_)
                      << ", with no warning and no error";
      if (const std::string repeats = Repeats(said); !repeats.empty())
        context().Miss("WARN-9", repeats);
    }
  }

  ElementType type_;
};

const Registration kNarrowedTypes([](Cases& cases) {
  for (const ElementType type : {ElementType::kF64, ElementType::kI64, ElementType::kC128}) {
    cases.push_back({.id = "warnings/degraded/" + std::string(Name(type)),
                     .requirement = "WARN-7",
                     .make = [type] { return new NarrowedType(type); },
                     .isolation = Isolation::kFresh});
  }
});

// The plugin, or the catalogue, says that the device is a GPU or the like. Does anything say
// otherwise?
ASSAY_CASE("warnings/degraded/host_fallback", "WARN-8", .isolation = Isolation::kFresh) {
  const std::vector<std::string> accelerators = {"cuda", "gpu", "level_zero", "rocm", "tpu"};
  Listener listener(context());
  const Buffer input = Put(Ramp<float>(8));
  const Buffer output = Compile(AddOne(input.type()))(input).at(0);
  test::Await(output.Ready());
  const auto on_cpu = Raw(device()).api().CallIfImplemented(ASSAY_SLOT(PJRT_Buffer_IsOnCpu),
                                                            {.buffer = Raw(output)});
  const bool claims =
      device().type() == "gpu" || std::ranges::count(accelerators, device().config().backend) > 0;
  const bool on_host = device().type() == "cpu" || Lowercase(device().kind()) == "cpu" ||
                       (on_cpu && on_cpu->is_on_cpu);
  if (!claims || !on_host || WarnsOfFallback(listener.AtStart()) ||
      WarnsOfFallback(listener.Take()))
    return;
  FAIL() << "the backend " << device().config().backend << " has the platform "
         << device().platform() << ", but its work ran on the CPU, with no warning";
}

// Whatever the plugin has to say about a donation that it cannot use, if anything.
ASSAY_CASE("warnings/repeats/unused_donation", "WARN-9", .isolation = Isolation::kFresh) {
  Listener listener(context());
  ErrorFrom([&] {
    const Executable sum = Compile(DonateInVain(64));
    for (int run = 0; run < kRuns; ++run) Run(sum, {Ramp<float>(64)});
  });
  if (const std::string repeats = Repeats(AtLeast(LogLevel::kWarning, listener.Take()));
      !repeats.empty())
    FAIL() << repeats;
}

ASSAY_CASE("warnings/extension/unused_donation", "WARN-10", .isolation = Isolation::kFresh) {
  if (!HasWarningsExtension(Raw(device()).api()))
    throw Error(ErrorCode::kUnimplemented, "the plugin has no warnings extension");
  {
    const ScopedWarningFilters filters("ignore,always:unused_donation");
    Run(DonateInVain(64), {Ramp<float>(64)});
    EXPECT_EQ(TakeWarnings().size(), 1) << "is the number of unused_donation warnings";
    const auto written = AtLeast(LogLevel::kPlain, report::DigestLog(context().take_output()));
    EXPECT_TRUE(written.empty()) << "it was written as well as sent:\n" << Describe(written);
  }
  const ScopedWarningFilters filters("ignore,error:unused_donation");
  const auto error = ErrorFrom([&] { Run(DonateInVain(65), {Ramp<float>(65)}); });
  EXPECT_TRUE(error && error->code() == ErrorCode::kFailedPrecondition)
      << "the host took the warning as an error, and the plugin gave "
      << (error ? error->ToString() : "none");
  ExpectWorking(device(), "after that");
}

}  // namespace
}  // namespace assay::suite
