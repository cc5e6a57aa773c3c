// Buffers that exist before their data does.
#include "assay/core/base/elements.h"
#include "assay/plugins/sdk/pjrt/slots.h"

struct PJRT_AsyncHostToDeviceTransferManager {  // NOLINT(readability-identifier-naming)
  struct Entry {
    assay::sdk::ContentsPtr contents;
    bool retrieved = false;
    bool closed = false;  // Its last transfer, or an error, has been given.
  };

  PJRT_Memory* memory = nullptr;
  std::mutex mutex;
  std::vector<Entry> entries;
};

namespace assay::sdk {
namespace {

using Manager = PJRT_AsyncHostToDeviceTransferManager;

Manager* Create(const PJRT_Client_CreateBuffersForAsyncHostToDevice_Args& args) {
  auto manager = std::make_unique<Manager>();
  manager->memory = &Need(args.memory);
  if (args.shape_specs == nullptr && args.num_shape_specs > 0) Invalid("the shapes are null");
  for (const PJRT_ShapeSpec& shape : std::span(args.shape_specs, args.num_shape_specs)) {
    const ContentsPtr contents = manager->memory->stream->Promise(
        ArrayTypeOf(shape.element_type, shape.dims, shape.num_dims));
    contents->memory = contents->device->Allocate(contents->type.bytes());
    manager->entries.push_back({contents});
  }
  return manager.release();
}

void Destroy(Manager* manager) {
  const std::unique_ptr<Manager> owned(manager);
  if (manager == nullptr) return;
  for (const Manager::Entry& entry : manager->entries) {
    if (!entry.closed)
      entry.contents->ready->Finish(
          Error(ErrorCode::kCancelled,
                "the transfer manager was destroyed before the buffer was filled"));
  }
}

Manager::Entry& EntryAt(Manager* manager, int index) {
  if (index < 0 || index >= std::ssize(Need(manager).entries))
    Invalid("the transfer manager has no buffer {}", index);
  return manager->entries[index];
}

// Runs `work` on an entry that is still open. With an outcome, that also ends the entry.
void Feed(Manager* manager, int index, const std::optional<Outcome>& end,
          const std::function<void(Contents&)>& work) {
  Manager::Entry& entry = EntryAt(manager, index);
  const ContentsPtr contents = entry.contents;
  {
    const std::lock_guard lock(manager->mutex);
    if (entry.closed)
      Fail(ErrorCode::kFailedPrecondition, "buffer {} has had its last transfer", index);
    work(*contents);
    entry.closed = end.has_value();
  }
  if (end) contents->ready->Finish(*end);
}

// Raw transfers are packed, as XLA's are, though a device keeps each element in a byte of its own.
void WritePacked(Contents& contents, int64_t offset, std::span<const std::byte> data) {
  const int width = BitWidth(contents.type.element);
  const int64_t first = 8 * offset / width;
  const int64_t count = std::min(8 * std::ssize(data) / width, contents.type.size() - first);
  const bool ends_whole = 8 * data.size() % width == 0 || first + count == contents.type.size();
  if (8 * offset % width != 0 || !ends_whole)
    Unimplemented("a transfer cannot split an element of {}", Name(contents.type.element));
  if (count > 0)
    contents.device->Write(*contents.memory, first,
                           Unpack(data, {contents.type.element, {count}}).bytes());
}

void TransferData(PJRT_AsyncHostToDeviceTransferManager_TransferData_Args& args) {
  Feed(args.transfer_manager, args.buffer_index,
       args.is_last_transfer ? std::optional<Outcome>(std::in_place) : std::nullopt,
       [&](Contents& contents) {
         const auto size = static_cast<int64_t>(PackedSize(contents.type));
         if (args.offset < 0 || args.transfer_size < 0 || args.transfer_size > size - args.offset) {
           Invalid("{} bytes at offset {} do not fit in {}", args.transfer_size, args.offset,
                   contents.type.ToString());
         }
         if (args.data == nullptr && args.transfer_size > 0) Invalid("the host data is null");
         const std::span data(static_cast<const std::byte*>(args.data),
                              static_cast<size_t>(args.transfer_size));
         if (IsSubByte(contents.type.element)) {
           WritePacked(contents, args.offset, data);
         } else {
           contents.device->Write(*contents.memory, args.offset, data);
         }
       });
  args.done_with_h2d_transfer = new PJRT_Event{Event::Finished()};
}

void SetError(const PJRT_AsyncHostToDeviceTransferManager_SetBufferError_Args& args) {
  if (args.error_code == PJRT_Error_Code_OK) Invalid("OK is not an error");
  const Error error(static_cast<ErrorCode>(args.error_code),
                    {args.error_message, args.error_message_size});
  Feed(args.transfer_manager, args.buffer_index, Outcome(error), [](Contents& /*contents*/) {});
}

PJRT_Buffer* Retrieve(Manager* manager, int index) {
  Manager::Entry& entry = EntryAt(manager, index);
  const std::lock_guard lock(manager->mutex);
  if (std::exchange(entry.retrieved, true))
    Fail(ErrorCode::kFailedPrecondition, "buffer {} has already been retrieved", index);
  return new PJRT_Buffer(manager->memory, entry.contents);
}

}  // namespace

void BindTransferManager(PJRT_Api& api) {
  ASSAY_BIND(PJRT_Client_CreateBuffersForAsyncHostToDevice, transfer_manager,
             args.transfer_manager = Create(args));
  ASSAY_BIND(PJRT_AsyncHostToDeviceTransferManager_Destroy, transfer_manager,
             Destroy(args.transfer_manager));
  ASSAY_BIND(PJRT_AsyncHostToDeviceTransferManager_TransferData, done_with_h2d_transfer,
             TransferData(args));
  ASSAY_BIND(PJRT_AsyncHostToDeviceTransferManager_SetBufferError, error_message_size,
             SetError(args));
  ASSAY_BIND(PJRT_AsyncHostToDeviceTransferManager_RetrieveBuffer, buffer_out,
             args.buffer_out = Retrieve(args.transfer_manager, args.buffer_index));
  ASSAY_BIND(PJRT_AsyncHostToDeviceTransferManager_Device, device_out,
             args.device_out = Need(args.transfer_manager).memory->device);
  // Metadata is advice, which these transfers have no use for.
  ASSAY_BIND(PJRT_AsyncHostToDeviceTransferManager_AddMetadata, num_metadata,
             Need(args.transfer_manager));
  ASSAY_BIND(PJRT_AsyncHostToDeviceTransferManager_BufferCount, buffer_count,
             args.buffer_count = Need(args.transfer_manager).entries.size());
  ASSAY_BIND(PJRT_AsyncHostToDeviceTransferManager_BufferSize, buffer_size,
             args.buffer_size =
                 PackedSize(EntryAt(args.transfer_manager, args.buffer_index).contents->type));
}

}  // namespace assay::sdk
