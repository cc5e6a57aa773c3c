// NumPy's .npz, which is a zip archive of .npy files.
#include <zip.h>

#include <algorithm>

#include "assay/conformance/inputs/files/formats.h"
#include "assay/core/base/fail.h"

namespace assay::inputs {
namespace {

constexpr uint64_t kDeflatesBestRatio = 1032;

// libzip does not say where a member's data lies. It reads through this class, which so learns
// that, and can leave a member that is not compressed where it is.
class ZipArchive {
 public:
  explicit ZipArchive(Bytes bytes) : bytes_(std::move(bytes)) {
    zip_error_init(&error_);
    zip_source_t* const source = zip_source_function_create(Serve, this, &error_);
    if (source != nullptr) zip_.reset(zip_open_from_source(source, ZIP_RDONLY, &error_));
    if (zip_) return;
    zip_source_free(source);
    const std::string reason = zip_error_strerror(&error_);
    zip_error_fini(&error_);
    Invalid("the zip archive is damaged or cut short ({})", reason);
  }
  ZipArchive(const ZipArchive&) = delete;
  ZipArchive& operator=(const ZipArchive&) = delete;

  int64_t size() const { return zip_get_num_entries(zip_.get(), 0); }

  zip_stat_t Member(int64_t index) const {
    zip_stat_t member;
    if (zip_stat_index(zip_.get(), index, 0, &member) != 0) Invalid("{}", zip_strerror(zip_.get()));
    return member;
  }

  ByteSource Open(const zip_stat_t& member) const {
    zip_file_t* const opened = zip_fopen_index(zip_.get(), member.index, 0);
    if (opened == nullptr) Invalid("{}", zip_strerror(zip_.get()));
    const std::shared_ptr<zip_file_t> file(opened, zip_fclose);
    return [file](std::span<std::byte> into) {
      // zlib counts in 32 bits.
      constexpr size_t kMostAtOnce = size_t{1} << 30;
      size_t done = 0;
      while (done < into.size()) {
        const int64_t count =
            zip_fread(file.get(), &into[done], std::min(into.size() - done, kMostAtOnce));
        if (count < 0) Invalid("it is damaged ({})", zip_file_strerror(file.get()));
        if (count == 0) break;
        done += count;
      }
      return done;
    };
  }

  SharedArray Load(const zip_stat_t& member) {
    const ByteSource source = Open(member);
    std::string header;
    const auto recording = [&](std::span<std::byte> into) {
      const size_t count = source(into);
      header.append(reinterpret_cast<const char*>(into.data()), count);
      return count;
    };
    const NpyLayout layout = ReadNpyLayout(recording, member.size);
    const bool data_is_next = member.comp_method == ZIP_CM_STORE &&
                              bytes_.view.substr(0, position_).ends_with(header) &&
                              layout.type.bytes() <= bytes_.view.size() - position_;
    if (data_is_next && IsInHostOrder(layout)) return bytes_.ArrayAt(position_, layout.type);
    return Share(ReadNpyData(layout, source));
  }

 private:
  static zip_int64_t Serve(void* archive, void* data, zip_uint64_t length,
                           zip_source_cmd_t command) {
    return static_cast<ZipArchive*>(archive)->Answer(command, data, length);
  }

  int64_t Answer(zip_source_cmd_t command, void* data, uint64_t length) {
    switch (command) {
      case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_SEEKABLE;
      case ZIP_SOURCE_STAT: {
        auto* const status = static_cast<zip_stat_t*>(data);
        zip_stat_init(status);
        status->size = bytes_.view.size();
        status->valid = ZIP_STAT_SIZE;
        return sizeof(zip_stat_t);
      }
      case ZIP_SOURCE_READ: {
        const size_t count = bytes_.view.copy(static_cast<char*>(data), length, position_);
        position_ += count;
        return static_cast<int64_t>(count);
      }
      case ZIP_SOURCE_SEEK: {
        const int64_t wanted =
            zip_source_seek_compute_offset(position_, bytes_.view.size(), data, length, &error_);
        if (wanted < 0) return -1;
        position_ = wanted;
        return 0;
      }
      case ZIP_SOURCE_TELL:
        return static_cast<int64_t>(position_);
      case ZIP_SOURCE_ERROR:
        return zip_error_to_data(&error_, data, length);
      default:  // Opening, closing and freeing need nothing done.
        return 0;
    }
  }

  Bytes bytes_;
  size_t position_ = 0;
  zip_error_t error_{};
  std::unique_ptr<zip_t, void (*)(zip_t*)> zip_{nullptr, zip_discard};
};

NpyLayout LayoutOfMember(const ZipArchive& archive, const zip_stat_t& member, size_t archive_size) {
  if (member.comp_method != ZIP_CM_STORE && member.comp_method != ZIP_CM_DEFLATE)
    Unimplemented("it is compressed in another way than by deflate");
  const uint64_t ratio = member.comp_method == ZIP_CM_STORE ? 1 : kDeflatesBestRatio;
  if (member.comp_size > archive_size || member.size > member.comp_size * ratio)
    Invalid("it claims to be {} bytes long, which the archive cannot hold", member.size);
  return ReadNpyLayout(archive.Open(member), member.size);
}

}  // namespace

StoredArrays ListNpz(const Bytes& bytes) {
  constexpr std::string_view kSuffix = ".npy";
  const auto archive = std::make_shared<ZipArchive>(bytes);
  StoredArrays arrays;
  for (int64_t index = 0; index < archive->size(); ++index) {
    const zip_stat_t member = archive->Member(index);
    const std::string name = member.name;
    if (name.ends_with("/data.pkl"))
      Invalid("it is a pickle from torch.save; save the tensors as safetensors");
    if (!name.ends_with(kSuffix) || name.starts_with("__MACOSX/")) continue;
    StoredArray& array = arrays.emplace_back();
    array.key = name.substr(0, name.size() - kSuffix.size());
    array.load = [archive, member] { return archive->Load(member); };
    try {
      const NpyLayout layout = LayoutOfMember(*archive, member, bytes.view.size());
      array.type = layout.type;
      array.is_untyped = layout.is_untyped;
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kUnimplemented)
        Fail(error.code(), "{}: {}", Printable(name), error.what());
      array.unsupported = error.what();
    }
  }
  return arrays;
}

}  // namespace assay::inputs
