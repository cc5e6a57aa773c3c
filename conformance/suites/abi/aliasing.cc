// No output or copy is changed by what later happens to an input. Programs that compute nothing
// tempt a backend to hand the input's memory on.
#include <algorithm>

#include "assay/conformance/suites/case_fixture.h"
#include "assay/conformance/suites/raw_calls.h"
#include "assay/conformance/suites/workloads.h"
#include "assay/core/ir/build_ops.h"

namespace assay::suite {
namespace {

using test::BecomesEqualTo;
using test::Ramp;

struct PassingOn {
  const char* name;
  ir::Values (*body)(ir::Value x);  // Its last result has the values of `x`.
};

constexpr std::array kWaysToPassOn = std::to_array<PassingOn>({
    {"the identity", [](ir::Value x) { return ir::Values{x}; }},
    {"a reshape", [](ir::Value x) { return ir::Values{Reshape(x, {2, kSharedSize / 2})}; }},
    {"one value returned twice", [](ir::Value x) { return ir::Values{x, x}; }},
    {"a barrier",
     [](ir::Value x) { return x.builder->Emit(ir::OpKind::kOptimizationBarrier, {x}); }},
});

ir::Module ModuleOf(const PassingOn& way) {
  ir::Builder builder;
  return builder.Finish(way.body(builder.Parameter(ArrayType{ElementType::kF32, {kSharedSize}})));
}

testing::AssertionResult StillHasTheRamp(const Buffer& buffer) {
  return BecomesEqualTo(buffer, Array<float>(buffer.type().dims, Ramp<float>(kSharedSize)));
}

// The header lends the host's array for as long as its own buffer lives, and no longer. So the
// array is overwritten even if the plugin has not said that it is done with it, as NumPy's users
// do.
void CheckAfterOverwriting(const Device& device, const std::string& what,
                           const std::function<Buffer(const Buffer&)>& derive) {
  for (const PJRT_HostBufferSemantics semantics :
       {PJRT_HostBufferSemantics_kImmutableZeroCopy, PJRT_HostBufferSemantics_kMutableZeroCopy}) {
    const std::span<float> source = SharedRamp();
    const Buffer derived = derive(
        internal::StartUpload(device, {ElementType::kF32, {kSharedSize}}, source.data(), semantics)
            .buffer);
    test::Await(derived.Ready());
    std::ranges::fill(source, -1);
    // Not by BecomesEqualTo, as some plugins give a buffer only one ready event.
    const test::Download download(derived);
    test::Await(download.done());
    ASSERT_TRUE(test::IsEqualTo(download.array(),
                                Array<float>(download.array().dims(), Ramp<float>(kSharedSize))))
        << "for " << what << ", once the input had gone and its host array was overwritten";
  }
}

ASSAY_CASE("abi/aliasing/output_of_a_borrowed_array", "ABI-37") {
  for (const PassingOn& way : kWaysToPassOn) {
    const Executable pass_on = Compile(ModuleOf(way));
    CheckAfterOverwriting(device(), way.name,
                          [&](const Buffer& input) { return pass_on(input).back(); });
  }
}

ASSAY_CASE("abi/aliasing/copy_of_a_borrowed_array", "ABI-37", .needs = {Feature::kSeveralDevices}) {
  RequireSeveral(devices());
  CheckAfterOverwriting(device(), "a copy on another device",
                        [](const Buffer& input) { return CopyToDevice(input, devices()[1]); });
}

// The input is donated to a run that writes to it, and so is any other output.
ASSAY_CASE("abi/aliasing/input_donated_later", "ABI-37") {
  const ScopedWarningFilters filters("ignore:unused_donation");
  const Executable overwrite = Compile(Overwrite(kSharedSize));
  for (const PassingOn& way : kWaysToPassOn) {
    const Buffer input = Put(Ramp<float>(kSharedSize));
    std::vector<Buffer> others = Compile(ModuleOf(way))(input);
    const Buffer output = std::exchange(others.back(), input);
    for (const Buffer& other : others) test::Await(overwrite(other).at(0).Ready());
    EXPECT_TRUE(StillHasTheRamp(output)) << "for " << way.name << ", once the input was donated";
  }
}

}  // namespace
}  // namespace assay::suite
