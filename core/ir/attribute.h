#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "assay/core/base/array.h"

namespace assay::ir {

// A constant array. One whose elements are all alike stores only one, however large its type.
struct Dense {
  ArrayType type;
  HostArray data;  // Of `type`, or of rank 0.

  bool is_splat() const { return data.dims().empty(); }
  HostArray Expand() const;
};

// The tag of a dense list of i64 whose type is written as "index", as a layout's is.
inline constexpr std::string_view kIndexTag = "index";
// The tag of an enum that is written #stablehlo.result_accuracy_mode<HIGHEST>.
inline constexpr std::string_view kAccuracyModeTag = "result_accuracy_mode";

struct Attribute;
struct NamedAttribute;

// A dictionary. The typed getters throw if the entry is of another kind, or is missing and has no
// fallback.
class Attributes {
 public:
  Attributes();
  Attributes(std::initializer_list<NamedAttribute> entries);
  Attributes(const Attributes&);
  Attributes(Attributes&&) noexcept;
  Attributes& operator=(const Attributes&);
  Attributes& operator=(Attributes&&) noexcept;
  ~Attributes();

  const std::vector<NamedAttribute>& entries() const { return entries_; }
  const Attribute* Find(std::string_view name) const;
  void Set(std::string_view name, Attribute value);
  std::optional<Attribute> Take(std::string_view name);

  bool Has(std::string_view name) const { return Find(name) != nullptr; }
  bool Bool(std::string_view name, std::optional<bool> fallback = {}) const;
  int64_t Integer(std::string_view name, std::optional<int64_t> fallback = {}) const;
  double Float(std::string_view name, std::optional<double> fallback = {}) const;
  // A string, a symbol or an enum's case.
  std::string_view Text(std::string_view name, std::optional<std::string_view> fallback = {}) const;
  // Any way of writing integers or bools in a row. A dense array is flattened.
  Dims Integers(std::string_view name, std::optional<Dims> fallback = {}) const;
  const Attributes& Fields(std::string_view name) const;
  const Dense& DenseArray(std::string_view name) const;

 private:
  std::vector<NamedAttribute> entries_;
};

struct Attribute {
  enum class Kind : uint8_t {
    kUnit,
    kBool,        // true                             integer
    kInteger,     // 3 : i64                          integer, tag
    kFloat,       // 0.5 : f32                        real, tag
    kString,      // "text"                           text
    kSymbol,      // @main                            text
    kList,        // [a, b]                           items
    kIntegers,    // array<i64: 1, 2>                 integers, tag
    kDense,       // dense<1> : tensor<2xi32>         dense
    kDictionary,  // {a = 1}                          fields
    kEnum,        // #stablehlo<precision HIGHEST>    tag, text
    kStruct,      // #stablehlo.dot<a = [1]>          tag, fields
    kRaw,         // Anything else, as it was written. text
  };

  static Attribute Bool(bool value);
  static Attribute Integer(int64_t value, std::string type = "i64");
  static Attribute Float(double value, std::string type = "f32");
  static Attribute String(std::string text);
  static Attribute Symbol(std::string name);
  static Attribute List(std::vector<Attribute> items);
  static Attribute Integers(Dims values, std::string type = "i64");
  static Attribute Array(HostArray array);
  // The value of a quantized constant. MLIR wants its bits in a signed type, whatever the storage.
  static Attribute Stored(const Dense& integers);
  static Attribute Splat(ArrayType type, HostArray scalar);
  static Attribute Enum(std::string name, std::string value);
  static Attribute Struct(std::string name, Attributes fields);
  static Attribute Raw(std::string text);

  Kind kind = Kind::kUnit;
  int64_t integer = 0;
  double real = 0;
  std::string text;
  std::string tag;
  Dims integers;
  std::vector<Attribute> items;
  Attributes fields;
  std::shared_ptr<const Dense> dense;
};

struct NamedAttribute {
  std::string name;
  Attribute value;
};

}  // namespace assay::ir
