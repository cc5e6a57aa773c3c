// Reading TOML files that people write: every error gives the file, line and column, and a key
// that nothing reads is an error. Catalogues and profiles share this.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "assay/core/base/option.h"

namespace assay {

// A value in a file. Each accessor throws if the value is of another kind.
class TomlValue {
 public:
  // The file's top-level table. Throws if its `format` is newer than `newest_format`.
  static TomlValue Load(const std::string& path, int64_t newest_format);

  // "file:line:column"
  std::string Place() const;
  [[noreturn]] void Reject(const std::string& message) const;

  bool IsTable() const;

  std::string String() const;
  bool Bool() const;
  int64_t Integer(int64_t least) const;
  double Number() const;  // An integer or a float, not below zero.
  OptionValue Option() const;
  std::string Date() const;  // "2027-01-31", which may be written with quotes or without.

  // A lone string is taken as a list of one.
  std::vector<TomlValue> List() const;

  // A table's entries, in order of their keys.
  std::vector<std::pair<std::string, TomlValue>> Entries() const;
  std::optional<TomlValue> Find(const std::string& key) const;
  void AllowOnly(const std::vector<std::string>& keys) const;

 private:
  struct Node;
  explicit TomlValue(std::shared_ptr<const Node> node) : node_(std::move(node)) {}
  [[noreturn]] void Expected(const std::string& kind) const;

  std::shared_ptr<const Node> node_;
};

}  // namespace assay
