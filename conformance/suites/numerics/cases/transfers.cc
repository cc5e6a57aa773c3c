// Arrays of each type, to a device and back.
#include "assay/conformance/harness/held_buffer.h"
#include "assay/conformance/suites/case_fixture.h"
#include "assay/conformance/suites/numerics/terms.h"
#include "assay/core/base/elements.h"
#include "assay/core/ir/build_ops.h"
#include "assay/core/runtime/handles.h"

namespace assay::suite {
namespace {

class RoundTrip final : public CaseTest {
 public:
  explicit RoundTrip(ElementType type) : type_(type) {}

 private:
  void Body() override {
    Inputs inputs(context().seed);
    for (const Dims& dims : std::vector<Dims>{{}, {1}, {3, 5, 7}, {65'537}, {0}, {3, 4, 9, 0}}) {
      const HostArray array = inputs.AnyBits({type_, dims});
      EXPECT_TRUE(test::IsEqualTo(Put(array).ToHost(), array)) << "for " << array.type().ToString();
    }
  }

  ElementType type_;
};

// A plugin may keep a host array's layout, so a program reads each view too.
class StridedUpload final : public CaseTest {
 public:
  explicit StridedUpload(ElementType type) : type_(type) {}

 private:
  void Body() override {
    const ArrayType type{type_, {5, 17, 33}};
    const int64_t most = IsNarrow(type_) ? 7 : 120;
    const HostArray storage =
        Inputs(context().seed)
            .Integers({type_, {8 * type.size()}}, Info(type_).has.sign ? -most : 1, most);
    const Executable copy = Compile(Trace({HostArray(type)}, [](const ir::Values& x) {
      return ir::Values{Reverse(Reverse(x[0], {0, 1}), {1, 0})};
    }));
    const std::byte* const middle = storage.bytes().data() + storage.bytes().size() / 2;
    // Column-major, with two axes swapped, with gaps, and backwards.
    for (Dims strides :
         std::vector<Dims>{{1, 5, 85}, {561, 1, 17}, {1300, 70, 2}, {-561, 33, -1}}) {
      const std::string view = "for strides of " + ToString(strides) + " elements";
      for (int64_t& stride : strides) stride *= Info(type_).bytes;
      HostArray expected(type);
      GatherStrided(middle, strides, type, expected.bytes().data());
      const Buffer buffer =
          internal::StartUpload(device(), type, middle,
                                PJRT_HostBufferSemantics_kImmutableOnlyDuringCall, strides)
              .buffer;
      ASSERT_TRUE(test::BecomesEqualTo(buffer, expected)) << view;
      ASSERT_TRUE(test::BecomesEqualTo(copy(buffer).at(0), expected))
          << "through a program, " << view;
    }
  }

  ElementType type_;
};

// The transfer manager takes the device's own bytes. The header does not say how those are packed,
// but a host that was written for XLA packs them in its way.
class RawUpload final : public CaseTest {
 public:
  explicit RawUpload(ElementType type) : type_(type) {}

 private:
  void Body() override {
    const HostArray array = Inputs(context().seed).AnyBits({type_, {5, 27}});
    test::HeldBuffer held(device(), array, test::Environment().patience, /*may_block=*/true);
    held.Release();
    EXPECT_TRUE(test::BecomesEqualTo(held.buffer(), array));
  }

  ElementType type_;
};

void AddTransferCases(Cases& cases) {
  for (const ElementInfo& info : kAllElementTypes) {
    const Level level =
        IsNarrow(info.type) && info.type != ElementType::kI4 ? Level::kStandard : Level::kQuick;
    if (info.bits == 2 || info.bits == 4) {
      cases.push_back({.id = "numerics/raw_upload/" + std::string(info.name),
                       .requirement = "NUM-39",
                       .make = [type = info.type] { return new RawUpload(type); },
                       .level = level,
                       .needs = FeaturesOf(info.type)});
      cases.back().needs.insert(Feature::kHeldBuffers);
    }
    cases.push_back({.id = "numerics/round_trip/" + std::string(info.name),
                     .requirement = "NUM-1",
                     .make = [type = info.type] { return new RoundTrip(type); },
                     .level = level,
                     .needs = FeaturesOf(info.type)});
    cases.push_back({.id = "numerics/strided_upload/" + std::string(info.name),
                     .requirement = "ABI-6",
                     .make = [type = info.type] { return new StridedUpload(type); },
                     .level = Level::kStandard,
                     .needs = FeaturesOf(info.type)});
  }
}

const Registration kTransferCases(AddTransferCases);

}  // namespace
}  // namespace assay::suite
