// The extensions for layouts and for foreign functions.
#include "assay/core/loader/extensions.h"

#include "assay/conformance/suites/case_fixture.h"
#include "assay/conformance/suites/raw_calls.h"
#include "assay/conformance/suites/workloads.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/pjrt_extensions.h"
#include "assay/core/base/text.h"
#include "assay/core/base/xla_ffi.h"

namespace assay::suite {
namespace {

template <typename Extension>
class ExtensionOf {
 public:
  // Throws UNIMPLEMENTED if the plugin lacks it.
  explicit ExtensionOf(const Device& device) : api_(Raw(device).api()) {
    for (const void* const each : ListExtensions(api_)) {
      const ExtensionHeader header = HeaderOf(each);
      if (header.type != Extension::kType) continue;
      std::memcpy(&table_, each, std::min(header.struct_size, sizeof(table_)));
      return;
    }
    Unimplemented("the plugin lacks the {} extension", NameOfExtension(Extension::kType));
  }

  // As Api::Call.
  template <typename Args>
  Args Call(PJRT_Error* (*Extension::*slot)(Args*), const std::type_identity_t<Args>& args) const {
    if (table_.*slot == nullptr) Unimplemented("the plugin's extension lacks a call");
    Padded<Args> padded{args};
    padded.value.struct_size = sizeof(Args);
    if (PJRT_Error* const error = (table_.*slot)(&padded.value)) throw api_.TakeError(error);
    return padded.value;
  }

 private:
  const Api& api_;
  Extension table_{};
};

using Layouts = pjrt::LayoutsExtension;
using Ffi = pjrt::FfiExtension;

// The axes from minor to major, which are what the text starts with.
std::string AxesOf(const ExtensionOf<Layouts>& extension, Layouts::Layout* layout, bool is_owned) {
  const auto out = extension.Call(&Layouts::serialize, {.layout = layout});
  const std::string text(out.bytes, out.size);
  out.free_owner(out.owner);
  if (is_owned) extension.Call(&Layouts::destroy, {.layout = layout});
  return text.substr(0, text.find_first_of(":}")) + "}";
}

ASSAY_CASE("abi/extensions/layouts", "ABI-49") {
  const ExtensionOf<Layouts> extension(device());
  const HostArray zeros = Array<float>::Zeros({3, 5});
  const auto of_buffer = [&](const Buffer& buffer) {
    return AxesOf(extension, extension.Call(&Layouts::of_buffer, {.buffer = Raw(buffer)}).layout,
                  true);
  };
  const Buffer input = Put(zeros);
  const std::string usual =
      AxesOf(extension,
             extension
                 .Call(&Layouts::default_of_client, {.owner = Raw(device()).client->client,
                                                     .type = PJRT_Buffer_Type_F32,
                                                     .dims = zeros.dims().data(),
                                                     .rank = 2})
                 .layout,
             true);
  EXPECT_TRUE(usual == "{1,0}" || usual == "{0,1}")
      << "a matrix has the layout " << Printable(usual);
  EXPECT_EQ(of_buffer(input), usual) << "an upload that names no layout must have the default";

  const Executable add_one = Compile(AddOne(zeros.type()));
  const auto described = internal::Describe(*internal::Access::Handle(add_one));
  const auto outputs = extension.Call(&Layouts::of_outputs, {.executable = described.object});
  ASSERT_EQ(outputs.count, 1);
  EXPECT_EQ(of_buffer(add_one(input).at(0)), AxesOf(extension, outputs.layouts[0], false))
      << "a result must have the layout that its executable says";
}

void PutInLayout(const Device& device, const Dims& minor_to_major) {
  const Array<int32_t> matrix({2, 3}, {1, 2, 3, 4, 5, 6});
  Padded<PJRT_Buffer_MemoryLayout> layout{
      {.struct_size = PJRT_Buffer_MemoryLayout_STRUCT_SIZE,
       .tiled = {.struct_size = PJRT_Buffer_MemoryLayout_Tiled_STRUCT_SIZE,
                 .minor_to_major = minor_to_major.data(),
                 .minor_to_major_size = 2},
       .type = PJRT_Buffer_MemoryLayout_Type_Tiled}};
  const auto out = Raw(device).api().Call(
      ASSAY_SLOT(PJRT_Client_BufferFromHostBuffer),
      {.client = Raw(device).client->client,
       .data = matrix.bytes().data(),
       .type = PJRT_Buffer_Type_S32,
       .dims = matrix.dims().data(),
       .num_dims = 2,
       .host_buffer_semantics = PJRT_HostBufferSemantics_kImmutableOnlyDuringCall,
       .device = Raw(device).device,
       .device_layout = &layout.value});
  const auto& handle = internal::Access::Handle(device);
  const Buffer buffer = internal::Adopt(handle, out.buffer);
  internal::Adopt(handle, out.done_with_host_buffer).Wait();
  EXPECT_TRUE(test::BecomesEqualTo(buffer, matrix));
}

// The layout is the device's business: the values must come back as they went in. A device need not
// have every layout.
ASSAY_CASE("abi/extensions/device_layout", "ABI-49") {
  PutInLayout(device(), {1, 0});
  const std::optional<Error> refusal = ErrorFrom([&] { PutInLayout(device(), {0, 1}); });
  if (!refusal) return;
  if (refusal->code() != ErrorCode::kUnimplemented) throw Error(*refusal);
  findings().note = "it has no column-major layout";
}

std::atomic<int64_t> offset_type_id = 0;

// The result is an alias of the first operand. To it is added the second times the attribute
// `factor`, and the number that the run's user data points to.
ffi::Failure* ScaleAndOffset(ffi::CallFrame* frame) {
  if (const auto* const asked = static_cast<ffi::MetadataExtension*>(frame->header.extensions);
      asked != nullptr && asked->type == ffi::MetadataExtension::kType) {
    asked->metadata->major_version = frame->api->major_version;
    asked->metadata->minor_version = frame->api->minor_version;
    asked->metadata->traits = 0;
    return nullptr;
  }
  const int64_t type_id = offset_type_id;
  ffi::UserDataArgs user{{sizeof(user)}, frame->context, &type_id};
  if (ffi::Failure* const failure = frame->api->get_user_data(&user)) return failure;
  const int32_t offset = *static_cast<const int32_t*>(user.data);
  if (offset < 0 || frame->operands.count != 2 || frame->results.count != 1 ||
      frame->attributes.count != 1) {
    ffi::CreateFailureArgs args{{sizeof(args)},
                                offset < 0 ? "planted by the suite" : "the frame is not the call's",
                                PJRT_Error_Code_DATA_LOSS};
    return frame->api->create_failure(&args);
  }
  const int32_t factor = *static_cast<const int32_t*>(
      static_cast<const ffi::Scalar*>(frame->attributes.values[0])->value);
  const ffi::Buffer& in = *frame->operands.buffers[1];
  for (int64_t i = 0; i < in.dims[0]; ++i) {
    static_cast<int32_t*>(frame->results.buffers[0]->data)[i] +=
        static_cast<const int32_t*>(in.data)[i] * factor + offset;
  }
  return nullptr;
}

ASSAY_CASE("abi/extensions/ffi", "ABI-48", .isolation = Isolation::kFresh) {
  const ExtensionOf<Ffi> extension(device());
  const Api& api = Raw(device()).api();
  const std::string_view target = "assay_scale_and_offset";
  extension.Call(&Ffi::register_handler, {.target = target.data(),
                                          .target_size = target.size(),
                                          .handler = reinterpret_cast<void*>(ScaleAndOffset),
                                          .platform = "Host",
                                          .platform_size = 4});
  const std::array<void*, 3> type_info{};  // It has no deleter: the case owns the data.
  offset_type_id = extension
                       .Call(&Ffi::register_type,
                             {.name = "assay.offset", .name_size = 12, .type_info = &type_info})
                       .type_id;
  EXPECT_NE(offset_type_id, 0) << "it chose no id for a new type";

  std::optional<Executable> executable;
  const std::optional<Error> refusal = ErrorFrom([&] {
    executable = device().Compile(Program(R"(func.func @main(%x: tensor<3xi32>) -> tensor<3xi32> {
      %0 = stablehlo.custom_call @assay_scale_and_offset(%x, %x)
          {api_version = 4 : i32, backend_config = {factor = 2 : i32}, output_operand_aliases = [
              #stablehlo.output_operand_alias<output_tuple_indices = [], operand_index = 0, operand_tuple_indices = []>]}
          : (tensor<3xi32>, tensor<3xi32>) -> tensor<3xi32>
      return %0 : tensor<3xi32>
    })"));
  });
  // Any other device may look only for handlers of its own, which would have to launch kernels.
  if (refusal)
    Fail(device().type() == "cpu" ? refusal->code() : ErrorCode::kUnimplemented, "{}",
         refusal->what());
  const auto run = [&](int32_t offset) {
    const std::shared_ptr<PJRT_ExecuteContext> attached(
        api.Call(ASSAY_SLOT(PJRT_ExecuteContext_Create), {}).context,
        [&](PJRT_ExecuteContext* made) {
          api.Release(ASSAY_SLOT(PJRT_ExecuteContext_Destroy), {.context = made});
        });
    extension.Call(&Ffi::add_user_data,
                   {.context = attached.get(), .type_id = offset_type_id, .data = &offset});
    Padded<PJRT_ExecuteOptions> options = internal::Access::Handle(*executable)->options;
    options.value.context = attached.get();
    return ExecuteUnchecked(*executable, Put(Array<int32_t>({3}, {1, 2, 3})), &options.value)
        .ToHost();
  };
  EXPECT_TRUE(test::IsEqualTo(run(100), Array<int32_t>({3}, {103, 106, 109})));
  const std::optional<Error> error = ErrorFrom([&] { run(-1); });
  if (!error) FAIL() << "the run succeeded, though its handler gave an error";
  EXPECT_NE(std::string_view(error->what()).find("planted by the suite"), std::string_view::npos)
      << "the error is " << error->ToString();
}

}  // namespace
}  // namespace assay::suite
