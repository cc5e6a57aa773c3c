#include <dlpack/dlpack.h>

#include <future>
#include <numeric>

#include "assay/core/testing/config_test.h"

namespace assay {
namespace {

using testing_support::ErrorOf;
using testing_support::Holds;
using testing_support::Says;

constexpr int64_t kLarge = 100'000;

Array<float> Counting(Dims dims) {
  auto array = Array<float>::Zeros(std::move(dims));
  std::iota(array.begin(), array.end(), 0.0F);
  return array;
}

class Transfers : public testing_support::ConfigTest {
 protected:
  std::vector<Device> Devices(size_t count) const {
    std::vector<Device> devices = runtime_.Status(GetParam()).devices;
    devices.erase(devices.begin() + static_cast<ptrdiff_t>(count), devices.end());
    return devices;
  }
};

TEST_P(Transfers, ManyArraysAndTheCallersOwnMemory) {
  const std::vector<Buffer> buffers =
      device().Put(Counting({2}), Counting({kLarge}), Array<int8_t>({1}, {7}));
  EXPECT_TRUE(buffers[1].ToHost() == Counting({kLarge}));
  EXPECT_TRUE(Holds<int8_t>(buffers[2], {1}, {7}));

  std::vector<float> values = {1, 2, 3, 4, 5, 6};
  ArrayView view = ArrayView::Of({2, 3}, values);
  view.byte_strides = {4, 8};
  device().Put(view).ReadInto(values);
  EXPECT_EQ(values, std::vector<float>({1, 3, 5, 2, 4, 6}));
  EXPECT_TRUE(Says(ErrorOf([&] { buffers[0].ReadInto(values); }), {"needs 2 values, not 6"}));
  EXPECT_TRUE(Says(ErrorOf([&] { buffers[2].ReadInto(values); }), {"cannot be read as f32"}));
  EXPECT_TRUE(Says(ErrorOf([&] { ArrayView::Of({7}, values); }), {"needs 7 values"}));
}

TEST_P(Transfers, ALargeArrayGoesInAndOutWithNoCopyAndIsThenFreed) {
  static std::promise<void> freed;
  freed = {};
  auto array = Counting({kLarge / 4, 4});
  Dims dims = array.dims();
  DLManagedTensor given{{array.begin(), {kDLCPU, 0}, 2, {kDLFloat, 32, 1}, dims.data(), nullptr, 0},
                        nullptr,
                        [](DLManagedTensor* /*self*/) { freed.set_value(); }};
  const std::future<void> is_freed = freed.get_future();
  DLManagedTensor* const taken = ToDLPack(FromDLPack(&given, device()));
  EXPECT_EQ(taken->dl_tensor.data, array.begin());
  EXPECT_EQ(Dims(taken->dl_tensor.strides, taken->dl_tensor.strides + 2), Dims({4, 1}));
  EXPECT_EQ(is_freed.wait_for(std::chrono::seconds(0)), std::future_status::timeout);
  taken->deleter(taken);
  EXPECT_EQ(is_freed.wait_for(std::chrono::minutes(1)), std::future_status::ready);

  const void* const address = array.begin();
  DLManagedTensor* const moved = ToDLPack(device().Put(std::move(array)));
  EXPECT_EQ(moved->dl_tensor.data, address);
  moved->deleter(moved);
}

TEST_P(Transfers, DLPackCarriesEveryTypeAndAnyStrides) {
  for (const ElementInfo& info : kElementTypes) {
    for (const Dims& dims : {Dims{}, Dims{0, 2}, Dims{2, 3}}) {
      HostArray array({info.type, dims});
      if (array.size() > 0) array.bytes().back() = std::byte{1};
      EXPECT_TRUE(FromDLPack(ToDLPack(device().Put(array)), device()).ToHost() == array)
          << array.type().ToString();
    }
  }
  DLManagedTensor* const reversed = ToDLPack(Counting({2, 3}));
  reversed->dl_tensor.byte_offset = 8;
  reversed->dl_tensor.strides[1] = -1;
  EXPECT_TRUE(Holds(FromDLPack(reversed, device()), {2, 3}, {2, 1, 0, 5, 4, 3}));
  DLManagedTensor* const elsewhere = ToDLPack(Counting({2}));
  elsewhere->dl_tensor.device.device_type = kDLCUDA;
  EXPECT_TRUE(
      Says(ErrorOf([&] { FromDLPack(elsewhere, device()); }), {"copy it to the host first"}));
}

TEST_P(Transfers, MapRunsOnEveryShard) {
  const Sharding columns = Sharding::Along(1, Devices(2));
  const ShardedArray x = ShardedArray::Put(Counting({2, 4}), columns);
  const ShardedArray ten =
      ShardedArray::Put(Array<float>::Scalar(10), Sharding::Replicated(Devices(2)));
  const Jit sums([](const Tensor& a, const Tensor& b) { return Sum(a * b, Axes(1).Keep()); });
  EXPECT_TRUE(sums.Map(ten, x).ToHost() == Array<float>({2, 2}, {10, 50, 90, 130}));
  EXPECT_EQ(sums.counters().traces, 1);

  const ShardedArray rows = ShardedArray::Put(Counting({4, 2}), Sharding::Along(0, Devices(2)));
  EXPECT_TRUE(Says(ErrorOf([&] { sums.Map(x, rows); }), {"MapTo"}));
  EXPECT_TRUE(sums.MapTo(rows.sharding(), x, rows).ToHost() ==
              Array<float>({4, 1}, {1, 23, 23, 85}));
  EXPECT_TRUE(Says(ErrorOf([&] {
                     sums.Map(x, ShardedArray::Put(Counting({}), Sharding::Replicated(Devices(1))));
                   }),
                   {"array 1 is not on the same devices"}));
  EXPECT_TRUE(Says(ErrorOf([&] { ShardedArray::Put(Counting({2, 3}), columns); }),
                   {"axis 1", "2 equal parts"}));
  EXPECT_TRUE(Says(ErrorOf([&] { Sharding(Devices(2), {3}); }), {"must divide"}));
}

TEST_P(Transfers, ACallbackMakesEachDistinctShardOnce) {
  const Sharding sharding(runtime_.Status("cpu_x8").devices, {2, 1, 2});
  std::vector<Dims> asked;
  const auto make = [&](const Shard& shard) {
    asked.push_back(shard.starts);
    auto piece = Array<float>::Zeros(shard.type.dims);
    for (int64_t i = 0; i < piece.size(); ++i) {
      const int64_t place = shard.starts[0] * 12 + i / 2 * 4 + shard.starts[2] + i % 2;
      piece[i] = static_cast<float>(place);
    }
    return piece;
  };
  const ShardedArray array =
      ShardedArray::FromCallback({ElementType::kF32, {2, 3, 4}}, sharding, make);
  EXPECT_EQ(asked, std::vector<Dims>({{0, 0, 0}, {0, 0, 2}, {1, 0, 0}, {1, 0, 2}}));
  EXPECT_TRUE(array.ToHost() == Counting({2, 3, 4}));
  EXPECT_TRUE(array.shards()[2].ToHost() == array.shards()[3].ToHost());
  EXPECT_TRUE(Says(
      ErrorOf([&] { ShardedArray::FromCallback({ElementType::kI32, {2, 3, 4}}, sharding, make); }),
      {"the callback gave a tensor<1x3x2xf32>"}));
}

ASSAY_ON_EACH_CONFIG(Transfers);

}  // namespace
}  // namespace assay
