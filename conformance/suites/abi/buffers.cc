#include "assay/conformance/suites/case_fixture.h"
#include "assay/conformance/suites/raw_calls.h"

namespace assay::suite {
namespace {

using test::Ramp;

ASSAY_CASE("abi/buffer/description", "ABI-4") {
  for (const ArrayType& type : {ArrayType{ElementType::kF32, {2, 3, 5}},
                                {ElementType::kI32, {}},
                                {ElementType::kBool, {7}}}) {
    const Buffer buffer = Put(HostArray(type));
    EXPECT_EQ(buffer.type().ToString(), type.ToString());
    EXPECT_TRUE(
        Raw(device()).api().Call(ASSAY_SLOT(PJRT_Buffer_Device), {.buffer = Raw(buffer)}).device ==
        Raw(device()).device);
  }
}

ASSAY_CASE("abi/buffer/host_size", "ABI-5") {
  const Buffer buffer = Put(Ramp<float>(15));
  // The header does not say whether there is an event when nothing is copied, so none is destroyed.
  EXPECT_EQ(
      Raw(device()).api().Call(ASSAY_SLOT(PJRT_Buffer_ToHostBuffer), {.src = Raw(buffer)}).dst_size,
      15 * sizeof(float));
}

// Uploads a 3 x 4 view of 0, 1, 2, ... whose strides, in elements, are given.
void CheckView(const Device& device, int64_t first, int64_t row_stride, int64_t column_stride) {
  const auto storage = Ramp<int32_t>(64);
  auto expected = Array<int32_t>::Zeros({3, 4});
  for (int64_t i = 0; i < expected.size(); ++i)
    expected[i] = storage[first + i / 4 * row_stride + i % 4 * column_stride];
  const internal::Upload upload = internal::StartUpload(
      device, expected.type(), &storage[first], PJRT_HostBufferSemantics_kImmutableOnlyDuringCall,
      {4 * row_stride, 4 * column_stride});
  EXPECT_TRUE(test::BecomesEqualTo(upload.buffer, expected));
}

ASSAY_CASE("abi/buffer/strides/transposed", "ABI-6") { CheckView(device(), 0, 1, 3); }
ASSAY_CASE("abi/buffer/strides/with_gaps", "ABI-6") { CheckView(device(), 1, 11, 2); }
ASSAY_CASE("abi/buffer/strides/negative", "ABI-6") { CheckView(device(), 8, -4, 1); }

ASSAY_CASE("abi/buffer/host_layout", "ABI-29") {
  const Buffer buffer = Put(Array<int32_t>({2, 3}, {0, 1, 2, 3, 4, 5}));
  const Dims minor_to_major = {0, 1};
  Padded<PJRT_Buffer_MemoryLayout> layout{{.struct_size = PJRT_Buffer_MemoryLayout_STRUCT_SIZE}};
  layout.value.tiled = {.struct_size = PJRT_Buffer_MemoryLayout_Tiled_STRUCT_SIZE,
                        .minor_to_major = minor_to_major.data(),
                        .minor_to_major_size = 2};
  auto columns = Array<int32_t>::Zeros({6});
  const auto out = Raw(device()).api().Call(ASSAY_SLOT(PJRT_Buffer_ToHostBuffer),
                                            {.src = Raw(buffer),
                                             .host_layout = &layout.value,
                                             .dst = columns.begin(),
                                             .dst_size = columns.bytes().size()});
  internal::Adopt(internal::Access::Handle(device()), out.event).Wait();
  EXPECT_TRUE(test::IsEqualTo(columns, Array<int32_t>({6}, {0, 3, 1, 4, 2, 5})))
      << "in column-major order";
}

ASSAY_CASE("abi/buffer/ready_event_twice", "ABI-38") {
  const Buffer buffer = Put(Ramp<float>(8));
  const Future first = buffer.Ready();
  const Future second = buffer.Ready();
  test::Await(first);
  test::Await(second);
  test::Await(buffer.Ready());
}

ASSAY_CASE("abi/buffer/delete", "ABI-7") {
  const Buffer buffer = Put(Ramp<float>(8));
  EXPECT_FALSE(IsDeleted(buffer));
  Delete(buffer);
  EXPECT_TRUE(IsDeleted(buffer));
  EXPECT_TRUE(ErrorFrom([&] { buffer.Ready().Wait(); }))
      << "the ready event of a deleted buffer reported success";
}

}  // namespace
}  // namespace assay::suite
