// The framing of MLIR bytecode: numbers of variable length, blobs and sections.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

#include "assay/core/base/array_type.h"
#include "assay/core/base/error.h"

namespace assay::ir::bytecode {

// Of MLIR's format. StableHLO has kept to it since 0.15.
inline constexpr uint64_t kFormatVersion = 6;
inline constexpr std::string_view kProducerPrefix = "StableHLO_v";

enum class Section : uint8_t {
  kStrings,
  kDialects,
  kEntries,  // Attributes, and then types.
  kEntrySizes,
  kOps,
  kResources,
  kResourceSizes,
  kDialectVersion,
  kProperties,
};
inline constexpr size_t kSectionCount = 9;

// The bits that say which parts an op has.
namespace op_has {
inline constexpr uint8_t kAttributes = 0x01;
inline constexpr uint8_t kResults = 0x02;
inline constexpr uint8_t kOperands = 0x04;
inline constexpr uint8_t kRegions = 0x10;
inline constexpr uint8_t kUseOrders = 0x20;
inline constexpr uint8_t kProperties = 0x40;
inline constexpr uint8_t kKnown =
    kAttributes | kResults | kOperands | kRegions | kUseOrders | kProperties;
}  // namespace op_has

// A number whose lowest bit is a flag.
struct Flagged {
  uint64_t value;
  bool flag;
};

// Reads a stretch of a file, which must outlive it. Each error gives the offset in the file.
class Cursor {
 public:
  Cursor() = default;
  explicit Cursor(std::string_view file) : start_(file.data()), rest_(file) {}

  bool empty() const { return rest_.empty(); }
  std::string_view rest() const { return rest_; }

  uint8_t Byte() { return static_cast<uint8_t>(Bytes(1)[0]); }
  std::string_view Bytes(uint64_t count);
  Cursor Part(uint64_t count);
  Cursor Blob() { return Part(Number()); }
  std::string_view TerminatedText();

  uint64_t Number();
  // What kind an attribute or a type is. No code is near 255, so a larger number matches nothing.
  uint8_t Code() { return static_cast<uint8_t>(std::min<uint64_t>(Number(), 255)); }
  Flagged FlaggedNumber();
  int64_t Signed();
  Dims SignedList();
  // How many items follow. Each takes a byte at least, so damage cannot ask for much memory.
  size_t Count() { return CheckedCount(Number()); }
  size_t CheckedCount(uint64_t count) const;
  // Throws unless `index` is below `size`. `what` names the table's items.
  size_t CheckedIndex(uint64_t index, size_t size, std::string_view what) const;
  size_t Index(size_t size, std::string_view what) { return CheckedIndex(Number(), size, what); }

  Cursor ReadSection(Section& id);
  Cursor ExpectSection(Section id);

  void ExpectEnd(std::string_view what) const;
  [[noreturn]] void Damaged(std::string_view why) const;

 private:
  const char* start_ = nullptr;
  std::string_view rest_;
};

// The other direction. Each method appends.
class Encoder {
 public:
  const std::string& bytes() const { return bytes_; }
  std::string Take() { return std::move(bytes_); }

  Encoder& Byte(uint8_t byte);
  Encoder& Bytes(std::string_view bytes);
  Encoder& Blob(std::string_view bytes) { return Number(bytes.size()).Bytes(bytes); }
  Encoder& Number(uint64_t value);
  Encoder& FlaggedNumber(uint64_t value, bool flag) { return Number(value << 1 | (flag ? 1 : 0)); }
  Encoder& Signed(int64_t value);
  Encoder& SignedList(const Dims& values);
  Encoder& AddSection(Section id, const Encoder& contents);

 private:
  std::string bytes_;
};

}  // namespace assay::ir::bytecode
