// Buffers that are made, or read, in other ways than by a plain copy.
#include <functional>
#include <future>

#include "assay/conformance/suites/async/gate.h"
#include "assay/conformance/suites/case_fixture.h"
#include "assay/conformance/suites/raw_calls.h"
#include "assay/conformance/suites/workloads.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/pjrt_types.h"

namespace assay::suite {
namespace {

constexpr int64_t kMadeSize = 1000;
const ArrayType kMadeType{ElementType::kF32, {kMadeSize}};

Buffer AdoptOn(const Device& device, PJRT_Buffer* buffer) {
  return internal::Adopt(internal::Access::Handle(device), buffer);
}

ASSAY_CASE("abi/made/unpadded_dimensions", "ABI-45") {
  const Buffer buffer = Put(Array<float>::Zeros({3, 5}));
  const auto out =
      Raw(device()).api().Call(ASSAY_SLOT(PJRT_Buffer_UnpaddedDimensions), {.buffer = Raw(buffer)});
  EXPECT_EQ(ToString(Dims(out.unpadded_dims, out.unpadded_dims + out.num_dims)), "[3, 5]");
  if (const auto dynamic = Raw(device()).api().CallIfImplemented(
          ASSAY_SLOT(PJRT_Buffer_DynamicDimensionIndices), {.buffer = Raw(buffer)})) {
    EXPECT_EQ(dynamic->num_dynamic_dims, 0);
  }
}

// `counts` is 1, 2, 3 and so on: a vector, since a device may lay out any other shape as it likes.
void CheckRawCopy(const Buffer& counts, const std::function<void()>& once_started) {
  const Device device = counts.device();
  auto part = Array<float>::Zeros({7});
  const auto out = Raw(device).api().Call(
      ASSAY_SLOT(PJRT_Buffer_CopyRawToHost),
      {.buffer = Raw(counts), .dst = part.begin(), .offset = 40, .transfer_size = 24});
  once_started();
  internal::Adopt(internal::Access::Handle(device), out.event).Wait();
  EXPECT_TRUE(test::IsEqualTo(part, Array<float>({7}, {11, 12, 13, 14, 15, 16, 0})));
}

ASSAY_CASE("abi/made/raw_copy", "ABI-45") {
  const Buffer counts = Compile(AddOne(kMadeType))(Put(test::Ramp<float>(kMadeSize))).at(0);
  test::Await(counts.Ready());
  CheckRawCopy(counts, [] {});
}

ASSAY_CASE("abi/made/raw_copy_of_pending", "ABI-45") {
  const Executable add_one = Compile(AddOne(kMadeType));
  Gate::Around(context(), test::Ramp<float>(kMadeSize), Gate::Calls::kMayBlock, [&](Gate& gate) {
    CheckRawCopy(add_one(gate.buffer()).at(0), [&] { gate.Open(); });
  });
}

ASSAY_CASE("abi/made/uninitialized", "ABI-45") {
  const auto out = Raw(device()).api().Call(ASSAY_SLOT(PJRT_Client_CreateUninitializedBuffer),
                                            {.client = Raw(device()).client->client,
                                             .shape_dims = kMadeType.dims.data(),
                                             .shape_num_dims = 1,
                                             .shape_element_type = PJRT_Buffer_Type_F32,
                                             .device = Raw(device()).device,
                                             .memory = DefaultMemoryOf(device())});
  const Buffer blank = AdoptOn(device(), out.buffer);
  EXPECT_EQ(blank.type().ToString(), kMadeType.ToString());
  const Buffer written = Compile(Overwrite(kMadeSize))(blank).at(0);
  test::Await(written.Ready());
  EXPECT_TRUE(
      test::IsEqualTo(Array<float>::Scalar(written.Get<float>()[0]), Array<float>::Scalar(-1)));
}

ASSAY_CASE("abi/made/view", "ABI-45") {
  const Api& api = Raw(device()).api();
  const Buffer owner = Put(test::Ramp<float>(kMadeSize));
  test::Await(owner.Ready());
  // Without that, the plugin may move the memory.
  api.Call(ASSAY_SLOT(PJRT_Buffer_IncreaseExternalReferenceCount), {.buffer = Raw(owner)});
  const std::shared_ptr<PJRT_Buffer> pinned(Raw(owner), [&](PJRT_Buffer* buffer) {
    api.Release(ASSAY_SLOT(PJRT_Buffer_DecreaseExternalReferenceCount), {.buffer = buffer});
  });
  void* const address =
      api.Call(ASSAY_SLOT(PJRT_Buffer_OpaqueDeviceMemoryDataPointer), {.buffer = Raw(owner)})
          .device_memory_ptr;
  // That may be another address than the device's own, so nothing more is known of it.
  if (const auto unsafe =
          api.CallIfImplemented(ASSAY_SLOT(PJRT_Buffer_UnsafePointer), {.buffer = Raw(owner)})) {
    EXPECT_NE(unsafe->buffer_pointer, 0);
  }
  // The callback frees it, and may never come.
  auto* const released = new std::promise<void*>;
  std::future<void*> release = released->get_future();
  {
    const auto out = api.Call(
        ASSAY_SLOT(PJRT_Client_CreateViewOfDeviceBuffer),
        {.client = Raw(device()).client->client,
         .device_buffer_ptr = address,
         .dims = kMadeType.dims.data(),
         .num_dims = 1,
         .element_type = PJRT_Buffer_Type_F32,
         .device = Raw(device()).device,
         .on_delete_callback =
             [](void* data, void* promise) {
               std::unique_ptr<std::promise<void*>>(static_cast<std::promise<void*>*>(promise))
                   ->set_value(data);
             },
         .on_delete_callback_arg = released,
         .memory = DefaultMemoryOf(device())});
    const Buffer view = AdoptOn(device(), out.buffer);
    EXPECT_TRUE(test::BecomesEqualTo(Compile(AddOne(kMadeType))(view).at(0),
                                     test::Ramp<float>(kMadeSize, 1)));
    ASSERT_NE(release.wait_for(std::chrono::seconds(0)), std::future_status::ready)
        << "it called back while the view was in use";
  }
  ASSERT_EQ(release.wait_for(test::Environment().patience), std::future_status::ready)
      << "it never said that it was done with the memory";
  EXPECT_EQ(release.get(), address);
  EXPECT_TRUE(test::BecomesEqualTo(owner, test::Ramp<float>(kMadeSize)));
}

ASSAY_CASE("abi/made/alias", "ABI-45") {
  const Api& api = Raw(device()).api();
  PJRT_Client* const client = Raw(device()).client->client;
  const Buffer source = Put(test::Ramp<float>(kMadeSize));
  // The header does not say that it may be left out.
  const int64_t only_axis = 0;
  Padded<PJRT_Buffer_MemoryLayout> layout{
      {.struct_size = PJRT_Buffer_MemoryLayout_STRUCT_SIZE,
       .tiled = {.struct_size = PJRT_Buffer_MemoryLayout_Tiled_STRUCT_SIZE,
                 .minor_to_major = &only_axis,
                 .minor_to_major_size = 1},
       .type = PJRT_Buffer_MemoryLayout_Type_Tiled}};
  for (const PJRT_Error_Code code : {PJRT_Error_Code_OK, PJRT_Error_Code_DATA_LOSS}) {
    const auto made = api.Call(ASSAY_SLOT(PJRT_Client_CreateAliasBuffer),
                               {.client = client,
                                .memory = DefaultMemoryOf(device()),
                                .shape_dims = kMadeType.dims.data(),
                                .shape_num_dims = 1,
                                .shape_element_type = PJRT_Buffer_Type_F32,
                                .shape_layout = &layout.value});
    const Buffer alias = AdoptOn(device(), made.alias_buffer);
    EXPECT_TRUE(test::IsPending(alias));
    const std::string message = code == PJRT_Error_Code_OK ? "" : "planted by the suite";
    // The header does not say whether the call returns the error that it is given.
    const std::optional<Error> error = ErrorFrom([&] {
      api.Call(ASSAY_SLOT(PJRT_Client_FulfillAliasBuffer),
               {.client = client,
                .buffer = Raw(source),
                .status_code = code,
                .error_message = message.data(),
                .error_message_size = message.size(),
                .fulfill_alias_buffer_cb = made.fulfill_alias_buffer_cb});
    });
    if (error && message.empty()) throw Error(*error);
    EXPECT_TRUE(message.empty() ? test::BecomesEqualTo(alias, test::Ramp<float>(kMadeSize))
                                : test::FailsWith(alias.Ready(), message));
  }
}

ASSAY_CASE("abi/made/transfer_manager", "ABI-45") {
  const Api& api = Raw(device()).api();
  const std::array<Dims, 2> dims = {Dims{256}, Dims{1024}};
  std::array<PJRT_ShapeSpec, 2> shapes{};
  for (size_t i = 0; i < shapes.size(); ++i) {
    shapes[i] = {.struct_size = PJRT_ShapeSpec_STRUCT_SIZE,
                 .dims = dims[i].data(),
                 .num_dims = 1,
                 .element_type = PJRT_Buffer_Type_F32};
  }
  const internal::Owned manager(internal::Access::Handle(device()),
                                api.Call(ASSAY_SLOT(PJRT_Client_CreateBuffersForAsyncHostToDevice),
                                         {.client = Raw(device()).client->client,
                                          .shape_specs = shapes.data(),
                                          .num_shape_specs = shapes.size(),
                                          .memory = DefaultMemoryOf(device())})
                                    .transfer_manager);
  EXPECT_TRUE(api.Call(ASSAY_SLOT(PJRT_AsyncHostToDeviceTransferManager_Device),
                       {.transfer_manager = manager.object})
                  .device_out == Raw(device()).device);
  EXPECT_EQ(api.Call(ASSAY_SLOT(PJRT_AsyncHostToDeviceTransferManager_BufferCount),
                     {.transfer_manager = manager.object})
                .buffer_count,
            2);
  const Options metadata = {{"assay.note", std::string("of no meaning")}};
  const std::vector<PJRT_NamedValue> values = ToPjrt(metadata);
  api.CallIfImplemented(ASSAY_SLOT(PJRT_AsyncHostToDeviceTransferManager_AddMetadata),
                        {.transfer_manager = manager.object,
                         .transfer_metadata = values.data(),
                         .num_metadata = values.size()});
  for (int i = 0; i < 2; ++i) {
    const HostArray contents = test::Ramp<float>(dims[i][0]);
    EXPECT_GE(api.Call(ASSAY_SLOT(PJRT_AsyncHostToDeviceTransferManager_BufferSize),
                       {.transfer_manager = manager.object, .buffer_index = i})
                  .buffer_size,
              contents.bytes().size());
    const auto fed = api.Call(ASSAY_SLOT(PJRT_AsyncHostToDeviceTransferManager_TransferData),
                              {.transfer_manager = manager.object,
                               .buffer_index = i,
                               .data = contents.bytes().data(),
                               .transfer_size = std::ssize(contents.bytes()),
                               .is_last_transfer = true});
    internal::Adopt(manager.device, fed.done_with_h2d_transfer).Wait();
    const auto made = api.Call(ASSAY_SLOT(PJRT_AsyncHostToDeviceTransferManager_RetrieveBuffer),
                               {.transfer_manager = manager.object, .buffer_index = i});
    EXPECT_TRUE(test::BecomesEqualTo(AdoptOn(device(), made.buffer_out), contents));
  }
}

// A token goes from one run to the next, as those of JAX's ordered effects do.
ASSAY_CASE("abi/made/tokens", "ABI-52") {
  const Buffer token = CompileIfWilling(device(), R"(func.func @main() -> !stablehlo.token {
      %0 = stablehlo.after_all : !stablehlo.token
      return %0 : !stablehlo.token
    })")()
                           .at(0);
  test::Await(token.Ready());
  const std::vector<Buffer> outputs = device().Compile(Program(R"(
    func.func @main(%t: !stablehlo.token, %x: tensor<2xf32>) -> (!stablehlo.token, tensor<2xf32>) {
      %0 = stablehlo.negate %x : tensor<2xf32>
      return %t, %0 : !stablehlo.token, tensor<2xf32>
    })"))(token, Put(Array<float>({2}, {1, 2})));
  ASSERT_EQ(outputs.size(), 2);
  test::Await(outputs[0].Ready());
  EXPECT_TRUE(test::BecomesEqualTo(outputs[1], Array<float>({2}, {-1, -2})));
}

}  // namespace
}  // namespace assay::suite
