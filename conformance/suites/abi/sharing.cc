// The runtime's other ways of moving arrays: many at once, with no copy, and across devices.
#include "assay/conformance/suites/case_fixture.h"
#include "assay/conformance/suites/raw_calls.h"
#include "assay/core/trace/jit.h"

namespace assay::suite {
namespace {

using test::BecomesEqualTo;
using test::Ramp;

constexpr int64_t kLarge = 100'003;

ASSAY_CASE("abi/upload/many_at_once", "ASYNC-4") {
  const auto make = [](int i) {
    return Ramp<float>(i % 16 == 0 ? kLarge : i % 5, static_cast<float>(i));
  };
  std::vector<Array<float>> arrays;
  arrays.reserve(100);
  for (int i = 0; i < 100; ++i) arrays.push_back(make(i));
  std::vector<Buffer> buffers;
  context().WithDeadline("waiting for the uploads", [&] { buffers = device().Put(arrays); });
  for (Array<float>& array : arrays) std::ranges::fill(array, -1);
  for (int i = 0; i < 100; ++i) ASSERT_TRUE(BecomesEqualTo(buffers[i], make(i))) << "array " << i;
}

ASSAY_CASE("abi/upload/shared_array_is_not_written", "ASYNC-14") {
  const auto array = std::make_shared<const Array<float>>(Ramp<float>(kLarge));
  const Buffer output =
      Compile(Overwrite(kLarge))(device().Put({array->type(), array->begin()}, array)).at(0);
  auto expected = Ramp<float>(kLarge);
  expected[0] = -1;
  EXPECT_TRUE(BecomesEqualTo(output, expected));
  EXPECT_EQ((*array)[0], 0) << "donating the buffer changed the host's immutable array";
}

ASSAY_CASE("abi/buffer/external_reference", "ABI-32") {
  const auto expected = Ramp<float>(kLarge, 1);
  const Executable add_one = Compile(AddOne(expected.type()));
  const Buffer output = add_one(Put(Ramp<float>(kLarge))).at(0);
  test::Await(output.Ready());
  const std::shared_ptr<void> memory = internal::BorrowHostMemory(output);
  if (!memory) throw Error(ErrorCode::kUnimplemented, "the plugin does not lend host memory");
  // Memory that had been freed would now be used again.
  Raw(device()).api().Call(ASSAY_SLOT(PJRT_Buffer_Delete), {.buffer = Raw(output)});
  for (int i = 0; i < 4; ++i) test::Await(add_one(Put(Ramp<float>(kLarge, 7))).at(0).Ready());
  EXPECT_TRUE(test::IsEqualTo(
      Array<float>({kLarge}, std::span(static_cast<const float*>(memory.get()), kLarge)),
      expected));
}

ASSAY_CASE("abi/devices/map", "ABI-13", .needs = {Feature::kSeveralDevices}) {
  RequireSeveral(devices());
  const auto count = static_cast<int64_t>(devices().size());
  const auto ramp = Ramp<int32_t>(3 * count * 5);
  const Array<int32_t> x({3, count * 5}, ramp);
  const Jit shift([](const Tensor& shard, const Tensor& amount) { return shard + amount; });
  const ShardedArray y =
      shift.Map(ShardedArray::Put(x, Sharding::Along(1, devices())),
                ShardedArray::Put(Array<int32_t>::Scalar(7), Sharding::Replicated(devices())));
  for (const Buffer& shard : y.shards()) test::Await(shard.Ready());
  EXPECT_TRUE(test::IsEqualTo(y.ToHost(), Array<int32_t>(x.dims(), Ramp<int32_t>(x.size(), 7))));
}

}  // namespace
}  // namespace assay::suite
