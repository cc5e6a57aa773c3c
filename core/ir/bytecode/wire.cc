#include "assay/core/ir/bytecode/wire.h"

#include <algorithm>
#include <bit>

#include "assay/core/base/fail.h"

namespace assay::ir::bytecode {

void Cursor::Damaged(std::string_view why) const {
  Invalid("the bytecode is damaged near byte {}: {}", rest_.data() - start_, why);
}

void Cursor::ExpectEnd(std::string_view what) const {
  if (!empty()) Damaged(fmt::format("{} goes on past its end", what));
}

std::string_view Cursor::Bytes(uint64_t count) {
  if (count > rest_.size()) {
    Damaged(fmt::format("it is cut short, with {} of {} bytes there", rest_.size(), count));
  }
  const std::string_view bytes = rest_.substr(0, count);
  rest_.remove_prefix(count);
  return bytes;
}

Cursor Cursor::Part(uint64_t count) {
  Cursor part = *this;
  part.rest_ = Bytes(count);
  return part;
}

std::string_view Cursor::TerminatedText() {
  const size_t length = std::min(rest_.find('\0'), rest_.size());
  return Bytes(length + 1).substr(0, length);
}

// The first byte has a trailing zero for each byte that follows it.
uint64_t Cursor::Number() {
  const uint8_t first = Byte();
  const int more = std::countr_zero(first);
  uint64_t rest = 0;
  for (int shift = 0; const char byte : Bytes(more)) {
    rest |= uint64_t{static_cast<uint8_t>(byte)} << shift;
    shift += 8;
  }
  return more == 8 ? rest : (rest << 8 | first) >> (more + 1);
}

Flagged Cursor::FlaggedNumber() {
  const uint64_t number = Number();
  return {number >> 1, (number & 1) != 0};
}

int64_t Cursor::Signed() {
  const auto [size, negative] = FlaggedNumber();
  return static_cast<int64_t>(negative ? ~size : size);
}

Dims Cursor::SignedList() {
  Dims values(Count());
  for (int64_t& value : values) value = Signed();
  return values;
}

size_t Cursor::CheckedCount(uint64_t count) const {
  if (count > rest_.size())
    Damaged(fmt::format("{} items cannot fit in the {} bytes left", count, rest_.size()));
  return count;
}

size_t Cursor::CheckedIndex(uint64_t index, size_t size, std::string_view what) const {
  if (index >= size) Damaged(fmt::format("there is no {} {}, among {}", what, index, size));
  return index;
}

Cursor Cursor::ReadSection(Section& id) {
  constexpr uint8_t kAligned = 0x80;
  const uint8_t mark = Byte();
  id = static_cast<Section>(CheckedIndex(mark & ~kAligned, kSectionCount, "kind of section"));
  const uint64_t size = Number();
  if ((mark & kAligned) != 0) {
    const uint64_t alignment = Number();
    if (!std::has_single_bit(alignment)) Damaged("an alignment is not a power of two");
    Bytes(-static_cast<uint64_t>(rest_.data() - start_) & (alignment - 1));
  }
  return Part(size);
}

Cursor Cursor::ExpectSection(Section id) {
  Section found{};
  const Cursor contents = ReadSection(found);
  if (found != id) contents.Damaged("this section is of the wrong kind");
  return contents;
}

Encoder& Encoder::Byte(uint8_t byte) {
  bytes_ += static_cast<char>(byte);
  return *this;
}

Encoder& Encoder::Bytes(std::string_view bytes) {
  bytes_ += bytes;
  return *this;
}

Encoder& Encoder::Number(uint64_t value) {
  int size = (static_cast<int>(std::bit_width(value | 1)) + 6) / 7;
  if (size > 8) {
    Byte(0);
    size = 8;
  } else {
    value = (value << 1 | 1) << (size - 1);
  }
  for (int i = 0; i < size; ++i) Byte(static_cast<uint8_t>(value >> (8 * i)));
  return *this;
}

Encoder& Encoder::Signed(int64_t value) {
  return FlaggedNumber(static_cast<uint64_t>(value < 0 ? ~value : value), value < 0);
}

Encoder& Encoder::SignedList(const Dims& values) {
  Number(values.size());
  for (const int64_t value : values) Signed(value);
  return *this;
}

Encoder& Encoder::AddSection(Section id, const Encoder& contents) {
  return Byte(static_cast<uint8_t>(id)).Blob(contents.bytes());
}

}  // namespace assay::ir::bytecode
