// The part of the reader that knows resources. They are blobs in a {-# ... #-} section, which a
// constant names as dense_resource<name>. The exporters of PyTorch keep weights there.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "assay/core/ir/text/scanner.h"

namespace assay::ir {

class ResourceReader {
 public:
  // `start` is at the start of the text.
  explicit ResourceReader(const Scanner& start) : start_(start) {}

  // Passes over a section. Returns false if none is next.
  bool ReadSection(Scanner& in);

  // The <name> after the word dense_resource.
  static std::string ReadName(Scanner& in);

  // The hexadecimal digits of the elements of the constant at `where`. Throws unless there is such
  // a blob, and it is of the type's size.
  std::string_view DigitsOf(const std::string& name, const Type& type, Location where);

  // Those elements, as an ordinary constant. Uses of one blob at one type share it.
  Attribute ConstantOf(const std::string& name, const Type& type, Location where);

 private:
  void FindSections();

  Scanner start_;
  bool has_searched_ = false;
  std::map<std::string, std::string_view> blobs_;
  std::map<std::pair<std::string, std::string>, Attribute> constants_;  // By name and type.
  size_t digits_used_ = 0;
};

}  // namespace assay::ir
