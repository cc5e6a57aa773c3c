// Dense constants: nested lists, one value for all elements, or the bytes in hexadecimal.
#include <charconv>
#include <cstdlib>

#include "assay/core/base/elements.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"
#include "assay/core/ir/text/attribute_reader.h"

namespace assay::ir {
namespace {

// from_chars refuses what overflows or underflows, and MLIR rounds it.
std::optional<double> ParseDecimal(std::string_view number) {
  if (const auto value = ParseDouble(number)) return value;
  long double wide = 0;
  const auto [end, error] = std::from_chars(number.data(), number.data() + number.size(), wide);
  if (error != std::errc() || end != number.data() + number.size()) return std::nullopt;
  return static_cast<double>(wide);
}

uint64_t ReadPart(Scanner& in, ElementType type) {
  if (type == ElementType::kBool) {
    if (in.AcceptWord("true")) return 1;
    if (in.AcceptWord("false")) return 0;
  }
  const Location where = in.Here();
  const std::string_view number = in.Number();
  const bool negative = number.starts_with('-');
  const bool hex = number.find('x') != std::string_view::npos;
  if (IsFloat(type) && !hex) {
    if (const auto value = ParseDecimal(number)) return EncodeFloat(type, *value);
  } else {
    const std::string_view digits = number.substr((negative ? 1 : 0) + (hex ? 2 : 0));
    uint64_t magnitude = 0;
    const auto [end, error] =
        std::from_chars(digits.data(), digits.data() + digits.size(), magnitude, hex ? 16 : 10);
    // StableHLO's signed types are MLIR's signless ones, which take the unsigned range too.
    const uint64_t most = ~uint64_t{0} >> (64 - BitWidth(type));
    const uint64_t most_negative = IsSigned(type) ? most / 2 + 1 : 0;
    if (error == std::errc() && end == digits.data() + digits.size() &&
        magnitude <= (negative ? most_negative : most)) {
      return negative ? 0 - magnitude : magnitude;
    }
  }
  in.Reject(where, fmt::format("{} is not a value of type {}", number.substr(0, 40),
                               Info(type).mlir_name));
}

void ReadElement(Scanner& in, HostArray& array, int64_t index) {
  const ElementType part = PartType(array.element());
  if (!IsComplex(array.element())) {
    SetPartBits(array, index, ReadPart(in, part));
    return;
  }
  in.Expect("(");
  SetPartBits(array, 2 * index, ReadPart(in, part));
  in.Expect(",");
  SetPartBits(array, 2 * index + 1, ReadPart(in, part));
  in.Expect(")");
}

void ReadNested(Scanner& in, HostArray& array, size_t axis, int64_t& next) {
  if (axis == array.dims().size()) {
    ReadElement(in, array, next++);
    return;
  }
  const Location where = in.Here();
  const auto mismatch = [&] {
    in.Reject(where, fmt::format("this list must have {}, for {}",
                                 Count(array.dims()[axis], "item"), array.type().ToString()));
  };
  int64_t count = 0;
  in.List("[", "]", [&] {
    if (++count > array.dims()[axis]) mismatch();
    ReadNested(in, array, axis + 1, next);
  });
  if (count != array.dims()[axis]) mismatch();
}

// MLIR has written bools both as a bit each and as a byte each. The length tells which.
bool IsPacked(const ArrayType& type, size_t bytes) {
  return type.element == ElementType::kBool && bytes != type.bytes() &&
         bytes == (type.bytes() + 7) / 8;
}

Attribute ReadHex(Scanner& in, const ArrayType& type) {
  const Location where = in.Here();
  const std::string_view text = in.RawString();
  if (!text.starts_with("0x") || text.size() % 2 != 0)
    in.Reject(where, "expected \"0x\" and two digits for each byte");
  const size_t count = text.size() / 2 - 1;
  if (!HexFits(type, count)) {
    in.Reject(where, fmt::format("{} needs {} bytes, and this has {}", type.ToString(),
                                 type.bytes(), count));
  }
  const bool packed = IsPacked(type, count);
  HostArray array(packed || count == type.bytes() ? type : ArrayType{type.element, {}});
  const std::span<std::byte> bytes = array.bytes();
  if (const size_t good = DecodeHex(text.substr(2), bytes.first(count)); good != count) {
    in.Reject({where.line, where.column + 3 + static_cast<int>(2 * good)},
              "expected a hexadecimal byte");
  }
  ClearUnusedBits(type.element, bytes);
  if (type.element == ElementType::kBool) {
    // Backwards, so that no packed byte is overwritten before its bits are out.
    for (size_t i = bytes.size(); i-- > 0;)
      bytes[i] = (packed ? bytes[i / 8] >> (i % 8) : bytes[i]) & std::byte{1};
  }
  return Attribute::Splat(type, std::move(array));
}

Attribute ReadContents(Scanner& in, const ArrayType& type) {
  if (in.Peek() == '"') return ReadHex(in, type);
  if (in.Peek() == '>' && type.size() == 0) return Attribute::Array(HostArray(type));
  const bool nested = in.Peek() == '[';
  if (nested && std::cmp_greater(type.size(), in.size())) {
    in.Reject(in.Here(), fmt::format("this list is too short for {}", type.ToString()));
  }
  HostArray array(nested ? type : ArrayType{type.element, {}});
  int64_t next = 0;
  ReadNested(in, array, 0, next);
  return Attribute::Splat(type, std::move(array));
}

}  // namespace

bool HexFits(const ArrayType& type, size_t bytes) {
  return bytes == type.bytes() || bytes == ByteWidth(type.element) || IsPacked(type, bytes);
}

Attribute ReadDenseElements(Scanner& in, const ArrayType& type) {
  in.Expect("<");
  Attribute attribute = ReadContents(in, type);
  in.Expect(">");
  return attribute;
}

}  // namespace assay::ir
