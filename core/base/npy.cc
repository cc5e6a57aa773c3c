#include "assay/core/base/npy.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "assay/core/base/elements.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/file.h"
#include "assay/core/base/npy_layout.h"
#include "assay/core/base/text.h"

namespace assay {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";

// NumPy saves a type that it lacks as plain bytes. So a comment after the header names a narrow
// one.
constexpr std::string_view kTypeComment = "} # ";

// The dtype without its byte order: "f4".
std::string TypeCode(ElementType type) {
  if (type == ElementType::kBF16 || IsNarrow(type)) return fmt::format("V{}", ByteWidth(type));
  return fmt::format("{}{}", "biufc"[static_cast<int>(Info(type).kind)], ByteWidth(type));
}

// The header's text from the value of `key` onwards.
std::string_view ValueOf(std::string_view header, std::string_view key) {
  const size_t colon = header.find(':', header.find(key));
  if (colon == std::string_view::npos) Invalid("the .npy header has no '{}'", key);
  return Trim(header.substr(colon + 1));
}

Dims ParseShape(std::string_view value) {
  const size_t end = value.find(')');
  if (!value.starts_with('(') || end == std::string_view::npos)
    Invalid("the .npy shape is not a tuple");
  Dims dims;
  for (const std::string& piece : SplitList(value.substr(1, end - 1))) {
    const std::optional<int64_t> dim = ParseInteger(piece);
    if (!dim) Invalid("the .npy shape has the dimension '{}'", Printable(piece));
    dims.push_back(*dim);
  }
  return dims;
}

std::string ReadHeader(const ByteSource& source) {
  const auto take = [&](size_t count) {
    std::string text(count, '\0');
    text.resize(source(std::as_writable_bytes(std::span(text))));
    return text;
  };
  const std::string start = take(kMagic.size() + 2);
  if (!start.starts_with(kMagic) || start.size() < kMagic.size() + 2) Invalid("not a .npy file");
  const int version = static_cast<uint8_t>(start[kMagic.size()]);
  if (version < 1 || version > 3) Unimplemented(".npy version {} is not supported", version);
  const std::string digits = take(version == 1 ? 2 : 4);
  size_t length = 0;
  for (size_t at = digits.size(); at-- > 0;)
    length = length << 8 | static_cast<uint8_t>(digits[at]);
  constexpr size_t kLongestHeader = size_t{1} << 20;
  std::string header = take(std::min(length, kLongestHeader));
  if (header.empty() || header.size() < length) Invalid("the .npy header is cut short");
  return header;
}

// Nothing for plain bytes.
std::optional<ElementType> ElementOf(std::string_view dtype, std::string_view header) {
  const std::string_view code =
      dtype.substr(std::min(dtype.find_first_not_of("<>|="), dtype.size()));
  if (code == "f1") return ElementType::kF8E5M2;  // As ml_dtypes describes that one.
  const size_t comment = header.rfind(kTypeComment);
  const std::string_view named =
      comment == std::string_view::npos ? "" : Trim(header.substr(comment + kTypeComment.size()));
  for (const ElementInfo& info : kAllElementTypes) {
    if (TypeCode(info.type) == code && (!IsNarrow(info.type) || info.name == named))
      return info.type;
  }
  if (code != "V1") Unimplemented("the dtype '{}' is not supported", Printable(dtype));
  return std::nullopt;
}

HostArray ReadTyped(const ByteSource& source, std::optional<uint64_t> file_size) {
  const NpyLayout layout = ReadNpyLayout(source, file_size);
  if (layout.is_untyped) Unimplemented("the dtype 'V1' does not say what its bytes are");
  return ReadNpyData(layout, source);
}

void RequireDataSize(const ArrayType& type, uint64_t found) {
  if (found != type.bytes())
    Invalid("{} needs {} bytes of data, but the file has {}", type.ToString(), type.bytes(), found);
}

std::string HeaderOf(const HostArray& array) {
  // Just as Python writes a tuple, since IREE reads no other spelling.
  const std::string shape =
      fmt::format("{}{}", fmt::join(array.dims(), ", "), array.dims().size() == 1 ? "," : "");
  std::string header =
      fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}), }}",
                  ByteWidth(array.element()) == 1 ? '|' : '<', TypeCode(array.element()), shape);
  if (IsNarrow(array.element()))
    header.append(kTypeComment.substr(1)).append(Name(array.element()));
  header.append(63 - (10 + header.size()) % 64, ' ');  // The data starts at a multiple of 64.
  header += '\n';
  std::string bytes(kMagic);
  bytes += {1, 0, static_cast<char>(header.size()), static_cast<char>(header.size() >> 8)};
  return bytes + header;
}

std::string_view DataOf(const HostArray& array) {
  return {reinterpret_cast<const char*>(array.bytes().data()), array.bytes().size()};
}

}  // namespace

NpyLayout ReadNpyLayout(const ByteSource& source, std::optional<uint64_t> file_size) {
  NpyLayout layout;
  const std::string header = ReadHeader([&](std::span<std::byte> into) {
    const size_t count = source(into);
    layout.header_bytes += count;
    return count;
  });
  std::string_view dtype = ValueOf(header, "descr");
  if (!dtype.starts_with('\'') && !dtype.starts_with('"'))
    Unimplemented("structured dtypes are not supported");
  dtype = dtype.substr(1, dtype.find(dtype[0], 1) - 1);
  const std::optional<ElementType> element = ElementOf(dtype, header);
  layout.is_untyped = !element;
  layout.type = {element.value_or(ElementType::kU8), ParseShape(ValueOf(header, "shape"))};
  layout.type.Validate();
  layout.is_fortran_order = ValueOf(header, "fortran_order").starts_with("True");
  layout.is_big_endian = dtype.starts_with('>');
  if (file_size)
    RequireDataSize(layout.type, *file_size - std::min<uint64_t>(*file_size, layout.header_bytes));
  return layout;
}

// The data goes straight into the array, so a large one is not held twice.
HostArray ReadNpyData(const NpyLayout& layout, const ByteSource& source) {
  const ArrayType& type = layout.type;
  HostArray array(type);
  size_t found = source(array.bytes());
  std::array<std::byte, 4096> surplus;
  while (const size_t count = source(surplus)) found += count;
  RequireDataSize(type, found);

  if (layout.is_fortran_order) {
    Dims strides = ByteStrides({type.element, {type.dims.rbegin(), type.dims.rend()}});
    std::ranges::reverse(strides);
    const HostArray columns = std::exchange(array, HostArray(type));
    GatherStrided(columns.bytes().data(), strides, type, array.bytes().data());
  }
  const std::span<std::byte> out = array.bytes();
  if (layout.is_big_endian) {
    const size_t width = ByteWidth(PartType(type.element));
    for (size_t at = 0; at < out.size(); at += width) std::ranges::reverse(out.subspan(at, width));
  }
  return array;
}

ByteSource SourceOf(std::string_view bytes) {
  return [bytes](std::span<std::byte> into) mutable {
    const size_t count = bytes.copy(reinterpret_cast<char*>(into.data()), into.size());
    bytes.remove_prefix(count);
    return count;
  };
}

HostArray DecodeNpy(std::string_view bytes) { return ReadTyped(SourceOf(bytes), bytes.size()); }

std::string EncodeNpy(const HostArray& array) { return HeaderOf(array).append(DataOf(array)); }

HostArray ReadNpy(const std::string& path) {
  InputFile file(path);
  const ByteSource source = [&](std::span<std::byte> into) { return file.Read(into); };
  std::error_code no_size;  // A pipe has none.
  const uint64_t size = std::filesystem::file_size(path, no_size);
  try {
    return ReadTyped(source, no_size ? std::nullopt : std::optional(size));
  } catch (const Error& error) {
    if (error.code() == ErrorCode::kFailedPrecondition) throw;  // That names the file already.
    Fail(error.code(), "{}: {}", path, error.what());
  }
}

void WriteNpy(const std::string& path, const HostArray& array) {
  WriteFile(path, HeaderOf(array), DataOf(array));
}

}  // namespace assay
