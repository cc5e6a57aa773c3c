// Objects that the caller gives up while work still needs them.
#include "assay/conformance/suites/async/gate.h"
#include "assay/conformance/suites/async/small_array.h"
#include "assay/conformance/suites/raw_calls.h"
#include "assay/conformance/suites/workloads.h"

namespace assay::suite {
namespace {

using test::BecomesEqualTo;
using test::Ramp;
using enum Gate::Calls;

Array<float> Overwritten() {
  auto array = Ramp<float>(kSize);
  array[0] = -1;
  return array;
}

ASSAY_CASE("async/lifetime/destroyed_inputs", "ASYNC-7") {
  constexpr int64_t kLarge = 1 << 18;
  constexpr int kLinks = 24;
  const Executable add_one = Compile(AddOne({ElementType::kF32, {kLarge}}));
  const auto decoy = Ramp<float>(kLarge, -1e6F);
  Buffer last = Put(Ramp<float>(kLarge));
  for (int i = 0; i < kLinks; ++i) {
    last = add_one(last)[0];  // This destroys the input of work that has only just been queued.
    Put(decoy);               // Memory that was freed too soon would be overwritten.
  }
  EXPECT_TRUE(BecomesEqualTo(last, Ramp<float>(kLarge, kLinks)));
}

ASSAY_CASE("async/lifetime/deleted_inputs", "ASYNC-7") {
  const Executable add = Compile(AddTwo(kSize));
  Gate::Around(context(), Array<float>::Zeros({kSize}), kMayBlock, [&](Gate& gate) {
    const Buffer input = Put(Ramp<float>(kSize));
    const Buffer sum = add(gate.buffer(), input)[0];
    const Future ready = sum.Ready();
    const test::Download download(sum);
    Delete(input);
    Delete(sum);
    const std::array decoys = {Put(Ramp<float>(kSize, -1e6F)), Put(Ramp<float>(kSize, -1e6F))};

    gate.Open();
    test::Await(ready);  // An event from before the deletion does not turn into an error.
    test::Await(download.done());
    EXPECT_TRUE(test::IsEqualTo(download.array(), Ramp<float>(kSize)));
  });
}

ASSAY_CASE("async/lifetime/destroyed_executable", "ASYNC-7") {
  auto add_one = std::make_unique<Executable>(Compile(AddOne(kType)));
  Gate::Around(context(), Ramp<float>(kSize), kMayBlock, [&](Gate& gate) {
    const Buffer output = (*add_one)(gate.buffer())[0];
    add_one.reset();
    gate.Open();
    EXPECT_TRUE(BecomesEqualTo(output, Ramp<float>(kSize, 1)));
  });
}

// A plugin need not take a donation. If it does not, the buffer is as it was.
ASSAY_CASE("async/donation/used_again", "ASYNC-14") {
  const ScopedWarningFilters filters("ignore:unused_donation");
  const Executable overwrite = Compile(Overwrite(kSize));
  const Buffer input = Put(Ramp<float>(kSize));
  EXPECT_TRUE(BecomesEqualTo(overwrite(input)[0], Overwritten()));
  if (ErrorFrom([&] { test::Await(input.Ready()); })) {
    EXPECT_TRUE(ErrorOfRun(overwrite, {input})) << "a run on a donated buffer reported success";
    auto room = Array<float>::Zeros({kSize});
    EXPECT_TRUE(ErrorFrom([&] { test::Await(internal::StartCopyToHost(input, room)); }))
        << "a copy of a donated buffer reported success";
    ExpectWorking(device(), "after that");
  } else {
    findings().note = "the plugin did not take the donation";
    EXPECT_TRUE(BecomesEqualTo(input, Ramp<float>(kSize))) << "for a buffer that is still valid";
  }
}

ASSAY_CASE("async/donation/in_use", "ASYNC-14") {
  const ScopedWarningFilters filters("ignore:unused_donation");
  const Executable overwrite = Compile(Overwrite(kSize));
  const Executable add = Compile(AddTwo(kSize));
  Gate::Around(context(), Array<float>::Zeros({kSize}), kMayBlock, [&](Gate& gate) {
    const Buffer input = Put(Ramp<float>(kSize));
    const Buffer reader = add(gate.buffer(), input)[0];
    const Buffer writer = overwrite(input)[0];
    gate.Open();
    EXPECT_TRUE(BecomesEqualTo(writer, Overwritten()));
    EXPECT_TRUE(BecomesEqualTo(reader, Ramp<float>(kSize)))
        << "for work that had the buffer before it was donated";
  });
}

ir::Module AddToDonated() {
  ir::Module module = AddTwo(kSize);
  module.functions[0].parameter_attributes[0].Set("tf.aliasing_output",
                                                  ir::Attribute::Integer(0, "i32"));
  return module;
}

// If it runs, the result must be right.
ASSAY_CASE("async/donation/passed_twice", "ASYNC-14") {
  const ScopedWarningFilters filters("ignore:unused_donation");
  const Executable add = Compile(AddToDonated());
  const Buffer input = Put(Ramp<float>(kSize));
  auto doubled = Ramp<float>(kSize);
  for (float& each : doubled) each *= 2;
  ErrorFrom([&] { EXPECT_TRUE(BecomesEqualTo(add(input, input)[0], doubled)); });
  ExpectWorking(device(), "after that");
}

ASSAY_CASE("async/donation/passed_twice_is_refused", "ASYNC-22") {
  const ScopedWarningFilters filters("ignore:unused_donation");
  const Buffer input = Put(Ramp<float>(kSize));
  if (ErrorOfRun(Compile(AddToDonated()), {input, input})) return;
  EXPECT_TRUE(!IsDeleted(input)) << "the run took the donation of a buffer that it also reads";
  findings().note = "it is not refused";
}

ASSAY_CASE("async/donation/withheld", "ASYNC-14") {
  const ScopedWarningFilters filters("ignore:unused_donation");
  const Buffer input = Put(Ramp<float>(kSize));
  const Executable::Execution execution =
      internal::LaunchKeeping(Compile(Overwrite(kSize)), {&input, 1}, {0});
  EXPECT_TRUE(BecomesEqualTo(execution.outputs[0], Overwritten()));
  EXPECT_TRUE(BecomesEqualTo(input, Ramp<float>(kSize)))
      << "for a buffer in non_donatable_input_indices";
}

}  // namespace
}  // namespace assay::suite
