// The two halves of reading a .npy file, for callers that map its data or get it from an archive.
#pragma once

#include <functional>
#include <optional>
#include <span>

#include "assay/core/base/array.h"

namespace assay {

// Fills as much as it can, and says how much that was.
using ByteSource = std::function<size_t(std::span<std::byte>)>;

struct NpyLayout {
  ArrayType type;
  bool is_untyped = false;  // Plain bytes, as NumPy saves a narrow type. `type` then says u8.
  bool is_fortran_order = false;
  bool is_big_endian = false;
  size_t header_bytes = 0;  // All that comes before the data.
};

// Reads up to the data. If the file's size is known, throws unless the data fills the rest of it.
NpyLayout ReadNpyLayout(const ByteSource& source, std::optional<uint64_t> file_size);

// Reads the rest, and puts it in row-major order and the host's byte order.
HostArray ReadNpyData(const NpyLayout& layout, const ByteSource& source);

// `bytes` must outlive it.
ByteSource SourceOf(std::string_view bytes);

}  // namespace assay
