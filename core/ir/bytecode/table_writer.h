// The tables of a portable artifact, as they are filled.
#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "assay/core/ir/bytecode/codes.h"
#include "assay/core/ir/bytecode/wire.h"
#include "assay/core/ir/module.h"

namespace assay::ir::bytecode {

// Each method adds an entry, unless it is there already, and gives its number. They throw
// UNIMPLEMENTED for what StableHLO 1.`minor` cannot hold.
class TableWriter {
 public:
  explicit TableWriter(int64_t minor) : minor_(minor) {}

  uint64_t AddOpName(Dialect dialect, std::string_view name);
  uint64_t AddProperties(Encoder properties) { return properties_.Add(properties.Take()); }
  uint64_t AddLocation(const std::string& file, Location location);
  uint64_t AddType(const Type& type);
  uint64_t AddFunctionType(const Types& parameters, const Types& results);

  // The module's attributes are builtin. Everything in it is VHLO's, but for the names of the
  // attributes that are not an op's own, and the dictionary that holds those.
  uint64_t AddAttribute(Dialect dialect, const Attribute& attribute);
  uint64_t AddDictionary(Dialect dialect, const Attributes& entries, Dialect of_values);
  uint64_t AddTypeAttribute(uint64_t type);

  // Appends the sections. The tables are then spent.
  void Finish(const Encoder& ops, Encoder& file);

 private:
  class Table {
   public:
    uint64_t Add(std::string item);
    const std::vector<std::string_view>& items() const { return items_; }

   private:
    std::unordered_map<std::string, uint64_t> numbers_;
    std::vector<std::string_view> items_;  // The keys of `numbers_`, in order.
  };

  // The items of these tables start with a byte for their dialect.
  template <typename Code>
  static Encoder Start(Dialect dialect, Code code) {
    Encoder entry;
    entry.Byte(static_cast<uint8_t>(dialect)).Number(static_cast<uint64_t>(code));
    return entry;
  }

  uint64_t AddScalarType(Dialect dialect, std::string_view name);
  uint64_t AddQuantizedType(const Quantization& quantization);
  uint64_t AddTensorType(const TensorParts& parts, uint64_t element);
  Encoder& AddTypes(Encoder& out, const Types& types);

  Encoder Encode(Dialect dialect, const Attribute& attribute);
  Encoder EncodeNumber(Dialect dialect, bool is_float, std::string_view type, uint64_t bits);
  Encoder EncodeTensor(const Dense& dense, bool of_indices = false);
  Encoder EncodeStruct(const Attribute& attribute);
  Encoder EncodeRaw(std::string_view text);

  int64_t minor_;
  Table strings_;
  Table op_names_;
  Table attributes_;
  Table types_;
  Table properties_;
};

}  // namespace assay::ir::bytecode
