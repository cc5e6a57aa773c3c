// The tables of a portable artifact, which its ops refer to by number.
#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "assay/core/ir/bytecode/codes.h"
#include "assay/core/ir/bytecode/wire.h"
#include "assay/core/ir/module.h"
#include "assay/core/ir/origin_table.h"
#include "assay/core/ir/text/scanner.h"

namespace assay::ir::bytecode {

// An attribute or a type is decoded only when it is used, so one that Assay does not know costs
// nothing until then. Each method reads a number from `in`, and gives the entry that it names.
class TableReader {
 public:
  // Of attributes and types, and of regions. Whatever the text reader takes is within it.
  static constexpr int kMaxDepth = 3 * Scanner::kMaxDepth;

  struct OpName {
    std::string_view dialect;
    std::string_view name;
  };

  struct Resource {
    std::string_view name;
    std::optional<std::string_view> bytes;  // Nothing if it was elided.
  };

  // `file` must outlive this.
  explicit TableReader(std::string_view file);

  Cursor ops() const { return SectionOf(Section::kOps); }

  const std::vector<Resource>& Resources();

  OpName ReadOpName(Cursor& in) const { return op_names_[in.Index(op_names_.size(), "op name")]; }
  Cursor ReadProperties(Cursor& in) const;
  Type ReadType(Cursor& in) { return TypeAt(in, in.Number()); }
  Type TypeAt(const Cursor& in, uint64_t index);  // For a number that has been read.
  Types ReadTypes(Cursor& in);
  Attribute ReadAttribute(Cursor& in) { return AttributeAt(in, in.Number()); }
  std::optional<Attribute> ReadOptionalAttribute(Cursor& in);
  // Only a line and a column of MLIR text are kept. A place in other code, such as Python, is not.
  Location ReadLocation(Cursor& in) const;
  // The other reading of a location: the place in such code. Null if it gives none.
  std::shared_ptr<const Origin> ReadOrigin(Cursor& in);

 private:
  struct Entry {
    size_t dialect;
    Cursor bytes;
    bool is_text;                        // As MLIR prints it, for want of an encoding.
    std::shared_ptr<const Dense> dense;  // Once decoded, so that its uses share it.
  };
  class Nested;

  Cursor SectionOf(Section id) const;
  void ReadStrings(Cursor in);
  void ReadDialects(Cursor in);
  void ReadEntries(Cursor sizes, Cursor contents);

  std::string_view ReadString(Cursor& in);
  Dialect DialectOf(const Entry& entry) const;
  [[noreturn]] void Unknown(const Entry& entry, std::string_view what) const;
  void Spend(const Cursor& in, size_t bytes);

  Attribute AttributeAt(const Cursor& in, uint64_t index);
  Attribute DecodeBuiltin(Entry& entry, Cursor& in);
  Attribute DecodeVhlo(Entry& entry, Cursor& in);
  Attribute DecodeMeshPart(VhloAttribute code, Cursor& in);
  Attribute DecodeShardy(const Entry& entry, Cursor& in);
  Attribute DecodeList(Cursor& in);
  Attribute DecodeDictionary(Cursor& in);
  Attribute DecodeNumber(Cursor& in, bool is_float);
  Attribute DecodeTensor(Cursor& in);
  Attribute DecodeResource(Cursor& in);
  Attribute ConstantOf(const Cursor& in, const Type& type, std::string_view bytes);
  LocationNode DecodeLocation(const Entry& entry) const;

  // type_table.cc
  Type DecodeBuiltinType(const Entry& entry, Cursor& in);
  Type DecodeVhloType(const Entry& entry, Cursor& in);
  Type DecodeTensorType(Cursor& in, TensorParts parts);
  Type DecodeQuantizedType(Cursor& in, bool has_axis);

  std::array<std::optional<Cursor>, kSectionCount> sections_;
  Cursor end_;
  std::vector<std::string_view> strings_;
  std::vector<std::string_view> dialects_;
  std::vector<OpName> op_names_;
  std::vector<Entry> attributes_;
  std::vector<Entry> types_;
  std::vector<Cursor> properties_;
  std::optional<OriginTable> origins_;              // Made when it is first needed.
  std::optional<std::vector<Resource>> resources_;  // Likewise.
  size_t resource_bytes_used_ = 0;
  size_t file_size_;
  int depth_ = 0;
  size_t budget_;  // Entries that use entries can double in size at every step.
};

}  // namespace assay::ir::bytecode
