// Buffers that do not start as a copy of a host array: blank ones, views and aliases.
#include "assay/core/ir/op_attributes.h"
#include "assay/plugins/sdk/ordering/callbacks.h"
#include "assay/plugins/sdk/pjrt/slots.h"

struct PJRT_FulfillAliasBufferCallback {  // NOLINT(readability-identifier-naming)
  assay::sdk::ContentsPtr alias;
  std::shared_ptr<assay::sdk::Stream> stream;
};

namespace assay::sdk {
namespace {

ArrayType RowMajorType(PJRT_Buffer_Type element, const int64_t* dims, size_t rank,
                       const PJRT_Buffer_MemoryLayout* layout) {
  ArrayType type = ArrayTypeOf(element, dims, rank);
  RequireRowMajor(layout, type);
  return type;
}

ContentsPtr Blank(const Stream& stream, ArrayType type) {
  ContentsPtr contents = stream.Promise(std::move(type));
  contents->memory = contents->device->Allocate(contents->type.bytes());
  contents->ready->Finish(std::nullopt);
  return contents;
}

PJRT_Buffer* CreateBlank(const PJRT_Client_CreateUninitializedBuffer_Args& args) {
  PJRT_Memory& memory = ChosenMemory(args.client, args.memory, args.device);
  return new PJRT_Buffer(
      &memory, Blank(*memory.stream, RowMajorType(args.shape_element_type, args.shape_dims,
                                                  args.shape_num_dims, args.shape_layout)));
}

PJRT_Buffer* CreateView(const PJRT_Client_CreateViewOfDeviceBuffer_Args& args) {
  PJRT_Memory& memory = ChosenMemory(args.client, args.memory, args.device);
  if (!memory.device->stream->device()->is_host())
    Unimplemented("the memory of {} has no address", memory.text);
  const ArrayType type = RowMajorType(args.element_type, args.dims, args.num_dims, args.layout);
  if (args.device_buffer_ptr == nullptr && type.size() > 0) Invalid("the address is null");
  const auto returned = type.size() == 0 ? Event::Finished() : std::make_shared<Event>();
  const ContentsPtr contents =
      type.size() == 0
          ? Blank(*memory.stream, type)
          : memory.stream->Borrow(type, static_cast<std::byte*>(args.device_buffer_ptr), returned);
  // JAX makes a copy instead if the message has the words "unaligned data".
  if (!contents) Invalid("there can be no view of unaligned data");
  if (const auto callback = args.on_delete_callback) {
    returned->Then([callback, data = args.device_buffer_ptr,
                    argument = args.on_delete_callback_arg](const Outcome& /*outcome*/) {
      PostCallback([=] { callback(data, argument); });
    });
  }
  return new PJRT_Buffer(&memory, contents);
}

void CreateAlias(PJRT_Client_CreateAliasBuffer_Args& args) {
  PJRT_Memory& memory = ChosenMemory(args.client, args.memory, nullptr);
  const ContentsPtr alias = memory.stream->Promise(RowMajorType(
      args.shape_element_type, args.shape_dims, args.shape_num_dims, args.shape_layout));
  args.alias_buffer = new PJRT_Buffer(&memory, alias);
  args.fulfill_alias_buffer_cb = new PJRT_FulfillAliasBufferCallback{alias, memory.stream};
}

// The callback is spent, and the alias has an outcome, whether or not this succeeds.
void FulfillAlias(const PJRT_Client_FulfillAliasBuffer_Args& args) {
  const std::unique_ptr<PJRT_FulfillAliasBufferCallback> pending(
      &Need(args.fulfill_alias_buffer_cb));
  const ContentsPtr alias = pending->alias;
  if (args.status_code != PJRT_Error_Code_OK) {
    alias->ready->Finish(Error(static_cast<ErrorCode>(args.status_code),
                               {args.error_message, args.error_message_size}));
    return;
  }
  const Outcome failure = Attempt([&] {
    ContentsPtr source = Need(args.buffer).contents.Require(kGoneBuffer);
    if (source->type != alias->type)
      Invalid("the alias is a {}, not a {}", alias->type.ToString(), source->type.ToString());
    if (source->device != alias->device) source = pending->stream->CopyFrom(source);
    source->ready->Then([alias, source](const Outcome& outcome) {
      alias->memory = source->memory;
      alias->ready->Finish(outcome);
    });
  });
  if (!failure) return;
  alias->ready->Finish(failure);
  throw Error(*failure);
}

}  // namespace

void BindMadeBuffers(PJRT_Api& api) {
  ASSAY_BIND(PJRT_Client_CreateUninitializedBuffer, buffer, args.buffer = CreateBlank(args));
  ASSAY_BIND(PJRT_Client_CreateViewOfDeviceBuffer, buffer, args.buffer = CreateView(args));
  ASSAY_BIND(PJRT_Client_CreateAliasBuffer, fulfill_alias_buffer_cb, CreateAlias(args));
  ASSAY_BIND(PJRT_Client_FulfillAliasBuffer, fulfill_alias_buffer_cb, FulfillAlias(args));
}

}  // namespace assay::sdk
