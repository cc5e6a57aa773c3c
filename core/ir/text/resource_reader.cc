#include "assay/core/ir/text/resource_reader.h"

#include "assay/core/base/elements.h"
#include "assay/core/base/fail.h"
#include "assay/core/ir/text/attribute_reader.h"
#include "assay/core/ir/unusable.h"

namespace assay::ir {
namespace {

// A blob starts with "0x" and four bytes that give its alignment.
constexpr size_t kBlobPrefix = 10;

std::string ReadResourceKey(Scanner& in) {
  return in.Peek() == '"' ? in.String() : std::string(in.Word("a resource's name"));
}

// `open`, any number of "key: value", and `close`. `value` reads one, and is given its key.
void ReadKeyed(Scanner& in, std::string_view open, std::string_view close,
               const std::function<void(const std::string&)>& value) {
  in.List(open, close, [&] {
    const std::string key = ReadResourceKey(in);
    in.Expect(":");
    value(key);
  });
}

}  // namespace

bool ResourceReader::ReadSection(Scanner& in) {
  if (!in.Accept("{-#")) return false;
  ReadKeyed(in, "", "#-}", [&](const std::string& group) {
    ReadKeyed(in, "{", "}", [&](const std::string& owner) {
      ReadKeyed(in, "{", "}", [&](const std::string& name) {
        const std::string_view value = in.Peek() == '"' ? in.RawString() : in.Word("a value");
        if (group == "dialect_resources" && owner == "builtin") blobs_[name] = value;
      });
    });
  });
  return true;
}

std::string ResourceReader::ReadName(Scanner& in) {
  in.Expect("<");
  std::string name = ReadResourceKey(in);
  in.Expect(">");
  return name;
}

// They come after the constants that use them.
void ResourceReader::FindSections() {
  Scanner in = start_;
  while (!in.AtEnd()) {
    if (!ReadSection(in)) in.Token();
  }
  has_searched_ = true;
}

std::string_view ResourceReader::DigitsOf(const std::string& name, const Type& type,
                                          Location where) {
  if (!has_searched_) FindSections();
  const auto found = blobs_.find(name);
  if (found == blobs_.end()) start_.Reject(where, ExplainMissingResource(name));
  const std::string_view blob = found->second;
  if (blob.size() < kBlobPrefix || !blob.starts_with("0x") || blob.size() % 2 != 0 ||
      blob.ends_with(".")) {
    start_.Reject(where, ExplainElided(fmt::format("the resource {} is not a whole blob",
                                                   name.substr(0, 80))));
  }
  const std::string_view digits = blob.substr(kBlobPrefix);
  if (type.is_array() && digits.size() / 2 != type.array.bytes()) {
    start_.Reject(where, ExplainResourceSize(name, type.array, digits.size() / 2));
  }
  return digits;
}

Attribute ResourceReader::ConstantOf(const std::string& name, const Type& type, Location where) {
  const std::pair key(name, type.ToString());
  if (const auto found = constants_.find(key); found != constants_.end()) return found->second;
  const std::string_view digits = DigitsOf(name, type, where);
  digits_used_ += digits.size();
  if (digits_used_ > 16 * start_.size())
    start_.Reject(where, "resources make the text over 16 times as long");
  if (!type.is_array())
    return Attribute::Raw(fmt::format("dense<\"0x{}\"> : {}", digits, key.second));

  HostArray array(type.array);
  if (DecodeHex(digits, array.bytes()) != array.bytes().size())
    start_.Reject(where, fmt::format("the resource {} is not hexadecimal", name.substr(0, 80)));
  if (array.element() == ElementType::kBool) {
    for (std::byte& byte : array.bytes()) byte = byte == std::byte{0} ? std::byte{0} : std::byte{1};
  }
  ClearUnusedBits(array.element(), array.bytes());
  return constants_[key] = Attribute::Array(std::move(array));
}

}  // namespace assay::ir
