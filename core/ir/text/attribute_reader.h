// The part of the reader that knows types and attributes.
#pragma once

#include <map>
#include <string_view>
#include <variant>

#include "assay/core/ir/module.h"
#include "assay/core/ir/text/location_reader.h"
#include "assay/core/ir/text/resource_reader.h"
#include "assay/core/ir/text/scanner.h"

namespace assay::ir {

struct Signature {
  Types operands;
  Types results;

  std::string ToString() const { return ir::ToString(operands) + " -> " + ir::ToString(results); }
};

class AttributeReader {
 public:
  static constexpr size_t kMaxDictionary = 1000;

  explicit AttributeReader(Scanner& scanner) : in_(scanner), resources_(scanner) {}

  Type ReadType();
  Types ReadBareTypes();      // T, T
  Types ReadResultTypes();    // T or (T, T)
  Signature ReadSignature();  // (T, T) -> T

  Attribute ReadAttribute();
  Dims ReadIntegers();                    // [1, 2]
  Attribute ReadStruct(std::string tag);  // <a = 1, b = [2]>
  // Adds the entries of a {dictionary}, if one is next.
  void ReadOptionalDictionary(Attributes& attributes);
  // [b, 0, f]x[0, i, o]->[b, 0, f]
  Attribute ReadConvolutionLayout();

  // #name = attribute, or !name = type. Returns false if neither is next.
  bool ReadAliasDefinition();
  // For a caller that goes token by token, and so may be at a use of an alias instead.
  bool ReadTypeAliasDefinition();
  // The "(...)" of a loc(...), if one is next, and otherwise nothing.
  std::string_view ReadLocation();
  LocationReader& locations() { return locations_; }
  ResourceReader& resources() { return resources_; }

 private:
  struct Alias {
    std::variant<Type, Attribute> value;
    size_t cost;  // The length of its text, with the aliases in that spelled out.
    int depth;
  };

  // type_reader.cc
  Type ReadTensorType(size_t start);
  // Returns false, and reads nothing, unless bounds are next.
  bool ReadBounds(Dims& bounds);
  // Nothing for a form that the specification lacks.
  std::optional<Quantization> ReadQuantization();
  // For tensor<2xindex> and the like: the same shape of i64.
  static std::optional<ArrayType> ReadIndexTensorType(Scanner& in);

  Attribute ReadNumber();
  Attribute ReadArray(size_t start);
  Attribute ReadDense(size_t start);
  Attribute ReadResource();
  Attribute ReadDialectAttribute(size_t start);
  Attributes ReadFields(std::string_view open, std::string_view close);
  const Alias* UseAlias(std::string_view name);

  Scanner& in_;
  std::map<std::string_view, Alias> aliases_;  // With their sigils.
  LocationReader locations_;
  ResourceReader resources_;
  size_t alias_cost_ = 0;
  int alias_depth_ = 0;
};

// Null unless Assay has the type that MLIR calls this.
const ElementInfo* FindElement(std::string_view mlir_name);

// Whether a constant of this type can be written as so many hexadecimal bytes.
bool HexFits(const ArrayType& type, size_t bytes);

// Reads the <...> of a dense attribute whose type is known.
Attribute ReadDenseElements(Scanner& in, const ArrayType& type);

}  // namespace assay::ir
