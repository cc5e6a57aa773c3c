#include "assay/core/config/toml_file.h"

#include <toml++/toml.h>

#include <algorithm>
#include <sstream>

#include "assay/core/base/fail.h"
#include "assay/core/base/file.h"
#include "assay/core/base/text.h"

namespace assay {
namespace {

std::string PlaceOf(const toml::source_region& source) {
  return fmt::format("{}:{}:{}", source.path ? *source.path : "", source.begin.line,
                     source.begin.column);
}

}  // namespace

struct TomlValue::Node {
  std::shared_ptr<const toml::table> root;  // Owns `value`.
  const toml::node* value;
  std::string key;  // The dotted path from the root.

  TomlValue Child(const toml::node& child, std::string_view name) const {
    const std::string path =
        key.empty() || name.empty() ? key + std::string(name) : fmt::format("{}.{}", key, name);
    return TomlValue(std::make_shared<Node>(Node{root, &child, path}));
  }
};

TomlValue TomlValue::Load(const std::string& path, int64_t newest_format) {
  std::shared_ptr<const toml::table> root;
  try {
    root = std::make_shared<toml::table>(toml::parse(ReadTextFile(path), path));
  } catch (const toml::parse_error& error) {
    Invalid("{}: {}", PlaceOf(error.source()), error.description());
  }
  TomlValue file(std::make_shared<Node>(Node{root, root.get(), ""}));
  if (const auto format = file.Find("format"); format && format->Integer(1) > newest_format) {
    format->Reject(fmt::format("format {} needs a newer Assay; this one reads up to {}",
                               format->Integer(1), newest_format));
  }
  return file;
}

std::string TomlValue::Place() const { return PlaceOf(node_->value->source()); }

void TomlValue::Reject(const std::string& message) const { Invalid("{}: {}", Place(), message); }

void TomlValue::Expected(const std::string& kind) const {
  std::ostringstream found;
  found << node_->value->type();
  Reject(fmt::format("{} must be {} (found: {})", node_->key, kind, found.str()));
}

bool TomlValue::IsTable() const { return node_->value->is_table(); }

std::string TomlValue::String() const {
  if (!node_->value->is_string()) Expected("a string, in quotes");
  return node_->value->as_string()->get();
}

bool TomlValue::Bool() const {
  if (!node_->value->is_boolean()) Expected("true or false");
  return node_->value->as_boolean()->get();
}

int64_t TomlValue::Integer(int64_t least) const {
  if (!node_->value->is_integer()) Expected("an integer");
  const int64_t value = node_->value->as_integer()->get();
  if (value < least) Reject(fmt::format("{} must be at least {}", node_->key, least));
  return value;
}

double TomlValue::Number() const {
  if (node_->value->is_integer()) return static_cast<double>(Integer(0));
  if (!node_->value->is_floating_point()) Expected("a number");
  const double value = node_->value->as_floating_point()->get();
  if (!(value >= 0)) Reject(fmt::format("{} must be at least 0", node_->key));
  return value;
}

std::string TomlValue::Date() const {
  std::optional<toml::date> date = node_->value->value_exact<toml::date>();
  try {
    if (node_->value->is_string())
      date = toml::parse("date = " + String())["date"].value_exact<toml::date>();
  } catch (const toml::parse_error&) {  // NOLINT(bugprone-empty-catch): the next line reports it.
  }
  if (!date) Expected("a date, as in 2027-01-31");
  return fmt::format("{:04}-{:02}-{:02}", date->year, date->month, date->day);
}

OptionValue TomlValue::Option() const {
  const toml::node& value = *node_->value;
  if (value.is_string()) return String();
  if (value.is_boolean()) return Bool();
  if (value.is_integer()) return Integer(INT64_MIN);
  if (value.is_floating_point()) return value.as_floating_point()->get();
  if (!value.is_array()) Expected("a string, an integer, a float, a bool or a list of integers");
  std::vector<int64_t> integers;
  for (const TomlValue& item : List()) integers.push_back(item.Integer(INT64_MIN));
  return integers;
}

std::vector<TomlValue> TomlValue::List() const {
  if (node_->value->is_string()) return {*this};
  if (!node_->value->is_array()) Expected("a list");
  std::vector<TomlValue> items;
  for (const toml::node& item : *node_->value->as_array()) items.push_back(node_->Child(item, ""));
  return items;
}

std::vector<std::pair<std::string, TomlValue>> TomlValue::Entries() const {
  if (!IsTable()) Expected("a table");
  std::vector<std::pair<std::string, TomlValue>> entries;
  for (const auto& [key, value] : *node_->value->as_table()) {
    entries.emplace_back(key.str(), node_->Child(value, key.str()));
  }
  return entries;
}

std::optional<TomlValue> TomlValue::Find(const std::string& key) const {
  if (!IsTable()) Expected("a table");
  const toml::node* const value = node_->value->as_table()->get(key);
  if (value == nullptr) return std::nullopt;
  return node_->Child(*value, key);
}

void TomlValue::AllowOnly(const std::vector<std::string>& keys) const {
  if (!IsTable()) Expected("a table");
  for (const auto& [key, value] : *node_->value->as_table()) {
    if (std::ranges::find(keys, key.str()) == keys.end()) {
      Invalid("{}: {}", PlaceOf(key.source()), UnknownName("key", key.str(), keys));
    }
  }
}

}  // namespace assay
