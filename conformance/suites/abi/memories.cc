// A device's memories, and what is in them.
#include <map>

#include "assay/conformance/suites/case_fixture.h"
#include "assay/conformance/suites/raw_calls.h"
#include "assay/conformance/suites/workloads.h"
#include "assay/core/base/fail.h"

namespace assay::suite {
namespace {

std::vector<PJRT_Memory*> MemoriesOf(const Device& device) {
  const auto out = Raw(device).api().Call(ASSAY_SLOT(PJRT_Device_AddressableMemories),
                                          {.device = Raw(device).device});
  return {out.memories, out.memories + out.num_memories};
}

std::string KindOf(const Api& api, PJRT_Memory* memory) {
  const auto out = api.Call(ASSAY_SLOT(PJRT_Memory_Kind), {.memory = memory});
  return {out.kind, out.kind_size};
}

PJRT_Memory* MemoryOf(const Buffer& buffer) {
  return Raw(buffer.device())
      .api()
      .Call(ASSAY_SLOT(PJRT_Buffer_Memory), {.buffer = Raw(buffer)})
      .memory;
}

Buffer CopyToMemory(const Buffer& buffer, PJRT_Memory* memory) {
  const Device device = buffer.device();
  return internal::Adopt(
      internal::Access::Handle(device),
      Raw(device)
          .api()
          .Call(ASSAY_SLOT(PJRT_Buffer_CopyToMemory), {.buffer = Raw(buffer), .dst_memory = memory})
          .dst_buffer);
}

PJRT_Memory* PinnedMemoryOf(const Device& device) {
  for (PJRT_Memory* const memory : MemoriesOf(device)) {
    if (KindOf(Raw(device).api(), memory) == "pinned_host") return memory;
  }
  Unimplemented("the device has no memory of the kind pinned_host");
}

ASSAY_CASE("abi/memories/describe", "ABI-40") {
  const Api& api = Raw(device()).api();
  const auto all = api.Call(ASSAY_SLOT(PJRT_Client_AddressableMemories),
                            {.client = Raw(device()).client->client});
  const std::span of_client(all.addressable_memories, all.num_addressable_memories);
  std::map<std::pair<std::string, int>, PJRT_Memory*> by_id;
  std::map<int, std::string> kinds;
  for (const Device& each : devices()) {
    const std::vector<PJRT_Memory*> memories = MemoriesOf(each);
    EXPECT_EQ(std::ranges::count(memories, DefaultMemoryOf(each)), 1)
        << "the default memory of " << each.name() << " is not among its memories";
    for (PJRT_Memory* const memory : memories) {
      const std::string kind = KindOf(api, memory);
      SCOPED_TRACE(kind + " of " + each.name());
      EXPECT_EQ(std::ranges::count(of_client, memory), 1) << "the client must list it once";
      const int id = api.Call(ASSAY_SLOT(PJRT_Memory_Id), {.memory = memory}).id;
      EXPECT_TRUE(by_id.emplace(std::pair(kind, id), memory).first->second == memory)
          << "two memories of its kind have the id " << id;
      const int kind_id = api.Call(ASSAY_SLOT(PJRT_Memory_Kind_Id), {.memory = memory}).kind_id;
      EXPECT_EQ(kinds.emplace(kind_id, kind).first->second, kind) << "two kinds have one id";
      const auto users = api.Call(ASSAY_SLOT(PJRT_Memory_AddressableByDevices), {.memory = memory});
      EXPECT_EQ(std::ranges::count(std::span(users.devices, users.num_devices), Raw(each).device),
                1)
          << "it must list the device once";
      EXPECT_GT(api.Call(ASSAY_SLOT(PJRT_Memory_ToString), {.memory = memory}).to_string_size, 0);
      EXPECT_GT(api.Call(ASSAY_SLOT(PJRT_Memory_DebugString), {.memory = memory}).debug_string_size,
                0);
    }
  }
}

ASSAY_CASE("abi/memories/copy_between", "ABI-41") {
  const auto contents = test::Ramp<int32_t>(100'003);
  const Buffer own = Put(contents);
  std::vector<PJRT_Memory*> others = MemoriesOf(device());
  std::erase(others, MemoryOf(own));
  if (others.empty()) Unimplemented("the device has only one memory");
  for (PJRT_Memory* const memory : others) {
    SCOPED_TRACE(KindOf(Raw(device()).api(), memory));
    const Buffer there = CopyToMemory(own, memory);
    EXPECT_TRUE(MemoryOf(there) == memory) << "the copy is in another memory";
    EXPECT_TRUE(test::BecomesEqualTo(there, contents));
    const Buffer back = CopyToMemory(there, MemoryOf(own));
    EXPECT_TRUE(test::BecomesEqualTo(Compile(AddOne(contents.type()))(back)[0],
                                     test::Ramp<int32_t>(contents.size(), 1)));
  }
}

// As JAX writes a function whose argument and result are kept on the host.
ASSAY_CASE("abi/memories/offloaded_program", "ABI-41") {
  PJRT_Memory* const pinned = PinnedMemoryOf(device());
  const Executable executable = CompileIfWilling(device(), R"(
    func.func @main(%x: tensor<8xf32> {mhlo.memory_kind = "pinned_host"})
        -> (tensor<8xf32> {mhlo.memory_kind = "pinned_host"}) {
      %0 = stablehlo.custom_call @annotate_device_placement(%x) {has_side_effect = true,
          mhlo.frontend_attributes = {_xla_buffer_placement = "device"}} : (tensor<8xf32>) -> tensor<8xf32>
      %1 = stablehlo.reverse %0, dims = [0] : tensor<8xf32>
      %2 = stablehlo.custom_call @annotate_device_placement(%1) {has_side_effect = true,
          mhlo.frontend_attributes = {_xla_buffer_placement = "pinned_host"}} : (tensor<8xf32>) -> tensor<8xf32>
      return %2 : tensor<8xf32>
    })");
  const Buffer output = executable(CopyToMemory(Put(test::Ramp<float>(8)), pinned)).at(0);
  EXPECT_TRUE(test::BecomesEqualTo(output, Array<float>({8}, {7, 6, 5, 4, 3, 2, 1, 0})));
  // A plugin may keep the result elsewhere, so long as it says where.
  const Api& api = Raw(device()).api();
  const auto described = internal::Describe(*internal::Access::Handle(executable));
  const auto kinds =
      api.Call(ASSAY_SLOT(PJRT_Executable_OutputMemoryKinds), {.executable = described.object});
  ASSERT_EQ(kinds.num_outputs, 1);
  const std::string said(kinds.memory_kinds[0], kinds.memory_kind_sizes[0]);
  EXPECT_EQ(KindOf(api, MemoryOf(output)), said);
  if (said != "pinned_host") Unimplemented("the result is kept in the memory {}", said);
}

ASSAY_CASE("abi/memories/statistics", "ABI-46", .isolation = Isolation::kFresh) {
  constexpr int64_t kBytes = 8 << 20;
  const auto ask = [&] {
    return Raw(device()).api().Call(ASSAY_SLOT(PJRT_Device_MemoryStats),
                                    {.device = Raw(device()).device});
  };
  const int64_t before = ask().bytes_in_use;
  EXPECT_GE(before, 0);
  // A result, since a plugin may keep an upload on the host until it is needed.
  const HostArray zeros = Array<float>::Zeros({kBytes / 4});
  const Buffer buffer = Compile(AddOne(zeros.type()))(Put(zeros)).at(0);
  buffer.Ready().Wait();  // A simulator may need all of --timeout for so many elements.
  const PJRT_Device_MemoryStats_Args now = ask();
  EXPECT_GE(now.bytes_in_use, before + kBytes) << "with a result of " << kBytes << " bytes";
  EXPECT_TRUE(!now.peak_bytes_in_use_is_set || now.peak_bytes_in_use >= now.bytes_in_use)
      << "the peak is " << now.peak_bytes_in_use << ", with " << now.bytes_in_use << " in use";
  EXPECT_TRUE(!now.bytes_limit_is_set || now.bytes_limit >= now.bytes_in_use)
      << "the limit is " << now.bytes_limit << ", with " << now.bytes_in_use << " in use";
}

ASSAY_CASE("abi/memories/dma_map", "ABI-50", .isolation = Isolation::kFresh) {
  const Api& api = Raw(device()).api();
  PJRT_Client* const client = Raw(device()).client->client;
  const std::span<float> ramp = SharedRamp();
  api.Call(ASSAY_SLOT(PJRT_Client_DmaMap),
           {.client = client, .data = ramp.data(), .size = ramp.size_bytes()});
  EXPECT_TRUE(
      test::BecomesEqualTo(device().Put(ArrayView{{ElementType::kF32, {kSharedSize}},
                                                  reinterpret_cast<std::byte*>(ramp.data())}),
                           test::Ramp<float>(kSharedSize)));
  api.Call(ASSAY_SLOT(PJRT_Client_DmaUnmap), {.client = client, .data = ramp.data()});
}

}  // namespace
}  // namespace assay::suite
