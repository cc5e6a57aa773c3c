#include "assay/core/base/npy.h"

#include <algorithm>

#include "assay/core/base/elements.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/file.h"
#include "assay/core/base/text.h"

namespace assay {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";

// The dtype without its byte order: "f4".
std::string TypeCode(ElementType type) {
  if (type == ElementType::kBF16) return "V2";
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

}  // namespace

HostArray DecodeNpy(std::string_view bytes) {
  if (!bytes.starts_with(kMagic) || bytes.size() < 12) Invalid("not a .npy file");
  const int version = static_cast<uint8_t>(bytes[6]);
  if (version < 1 || version > 3) Unimplemented(".npy version {} is not supported", version);
  const size_t start = version == 1 ? 10 : 12;
  size_t length = 0;
  for (size_t at = start; at-- > 8;) length = length << 8 | static_cast<uint8_t>(bytes[at]);
  if (length > bytes.size() - start) Invalid("the .npy header is cut short");
  const std::string_view header = bytes.substr(start, length);
  const std::string_view data = bytes.substr(start + length);

  std::string_view dtype = ValueOf(header, "descr");
  if (!dtype.starts_with('\'') && !dtype.starts_with('"'))
    Unimplemented("structured dtypes are not supported");
  dtype = dtype.substr(1, dtype.find(dtype[0], 1) - 1);
  const std::string_view code =
      dtype.substr(std::min(dtype.find_first_not_of("<>|="), dtype.size()));
  const auto* const info =
      std::ranges::find(kElementTypes, code, [](const ElementInfo& i) { return TypeCode(i.type); });
  if (info == kElementTypes.end())
    Unimplemented("the dtype '{}' is not supported", Printable(dtype));

  const ArrayType type{info->type, ParseShape(ValueOf(header, "shape"))};
  type.Validate();
  if (data.size() != type.bytes()) {
    Invalid("{} needs {} bytes of data, but the file has {}", type.ToString(), type.bytes(),
            data.size());
  }

  Dims strides = RowMajorStrides(type.dims);
  if (ValueOf(header, "fortran_order").starts_with("True")) {
    strides = RowMajorStrides(Dims(type.dims.rbegin(), type.dims.rend()));
    std::ranges::reverse(strides);
  }
  for (int64_t& stride : strides) stride *= info->bytes;
  HostArray array(type);
  const std::span<std::byte> out = array.bytes();
  GatherStrided(reinterpret_cast<const std::byte*>(data.data()), strides, type, out.data());
  if (dtype.starts_with('>')) {
    const size_t width = ByteWidth(PartType(type.element));
    for (size_t at = 0; at < out.size(); at += width) std::ranges::reverse(out.subspan(at, width));
  }
  return array;
}

std::string EncodeNpy(const HostArray& array) {
  std::string shape;
  for (const int64_t dim : array.dims()) shape += fmt::format("{}, ", dim);
  std::string header =
      fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}), }}",
                  ByteWidth(array.element()) == 1 ? '|' : '<', TypeCode(array.element()), shape);
  header.append(63 - (10 + header.size()) % 64, ' ');  // The data starts at a multiple of 64.
  header += '\n';
  std::string bytes(kMagic);
  bytes += {1, 0, static_cast<char>(header.size()), static_cast<char>(header.size() >> 8)};
  bytes += header;
  return bytes.append(reinterpret_cast<const char*>(array.bytes().data()), array.bytes().size());
}

HostArray ReadNpy(const std::string& path) {
  const std::string bytes = ReadFile(path);
  try {
    return DecodeNpy(bytes);
  } catch (const Error& error) {
    Fail(error.code(), "{}: {}", path, error.what());
  }
}

void WriteNpy(const std::string& path, const HostArray& array) {
  WriteFile(path, EncodeNpy(array));
}

}  // namespace assay
