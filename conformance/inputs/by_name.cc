#include "assay/conformance/inputs/by_name.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>
#include <span>

#include "assay/conformance/inputs/input.h"
#include "assay/conformance/inputs/names.h"
#include "assay/core/base/fail.h"

namespace assay::inputs {
namespace {

using NameView = std::span<const std::string>;

// One name may lack this many leading parts of the other.
constexpr size_t kLongestPrefix = 8;

// The arrays, by a name that they answer to.
using ArraysByName = std::map<NameParts, std::vector<const StoredArray*>>;

// A bare number says where an array is in some list, and not in which.
bool HasWord(NameView name) { return !std::ranges::all_of(name, IsNumber); }

NameParts Tail(const NameParts& name, size_t dropped) {
  return {name.begin() + static_cast<int64_t>(std::min(dropped, name.size())), name.end()};
}

// That of the archive that it is in or, for a .npy file, of the folder.
NameParts NameOfContainer(const StoredArray& array) {
  const std::filesystem::path file = std::filesystem::absolute(array.file).lexically_normal();
  return SplitName((array.key ? file.stem() : file.parent_path().filename()).string());
}

NameParts NameOfArgument(const ir::Function& entry, size_t index) {
  const std::string name = ArgumentName(entry, index);
  NameParts parts = SplitName(name);
  // Flax keeps each weight in a box, which checkpoints leave out.
  if (name.ends_with("].value") || name.ends_with("].raw_value")) parts.pop_back();
  return parts;
}

class NamePairer {
 public:
  NamePairer(const ir::Function& entry, const Sources& sources)
      : entry_(entry), pairing_(entry.body.parameters.size()) {
    for (size_t i = 0; i < pairing_.size(); ++i) {
      whole_names_.push_back(SplitName(ArgumentName(entry, i)));
      names_.push_back(NameOfArgument(entry, i));
    }
    for (const Source& source : sources) {
      for (const StoredArray& array : source.arrays) Index(array);
    }
  }

  Pairing Run() {
    // "params['w']" takes "params.w", or else the "w" in params.npz, or else any "w".
    Pair(whole_names_, 0, by_name_[0]);
    Pair(names_, 0, by_name_[0]);
    Pair(names_, 0, by_qualified_name_);
    for (size_t dropped = 1; dropped <= kLongestPrefix; ++dropped) {
      Pair(whole_names_, dropped, by_name_[0]);
      Pair(names_, dropped, by_name_[0]);
      Pair(names_, dropped, by_qualified_name_);
      // A key may have a prefix too, as "model.w" has. Then only the root of the argument's name
      // may go, or "encoder.w" would pass for "params['decoder']['w']".
      Pair(names_, 0, by_name_[dropped]);
      Pair(names_, 1, by_name_[dropped]);
    }
    return pairing_;
  }

 private:
  void Index(const StoredArray& array) {
    const NameParts name = NameOf(array);
    if (name.empty()) return;
    for (size_t dropped = 0; dropped < name.size() && dropped <= kLongestPrefix; ++dropped) {
      by_name_[dropped][Tail(name, dropped)].push_back(&array);
      if (IsNumber(name[dropped])) break;  // "h.0.w" is one layer's, and no model's own "w".
    }
    NameParts qualified = NameOfContainer(array);
    qualified.insert(qualified.end(), name.begin(), name.end());
    by_qualified_name_[qualified].push_back(&array);
  }

  // Pairs those that are both still free, where an argument's name, less its first parts, is a key.
  void Pair(const std::vector<NameParts>& names, size_t dropped, const ArraysByName& arrays) {
    std::map<const StoredArray*, size_t> claims;
    for (size_t argument = 0; argument < names.size(); ++argument) {
      if (pairing_[argument] != nullptr) continue;
      const NameParts name = Tail(names[argument], dropped);
      const auto found = arrays.find(name);
      if (found == arrays.end() || !HasWord(name)) continue;
      for (const StoredArray* const array : found->second) {
        if (!taken_.contains(array)) Claim(argument, array, claims);
      }
    }
    for (const auto& claim : claims) taken_.insert(claim.first);
  }

  void Claim(size_t argument, const StoredArray* array,
             std::map<const StoredArray*, size_t>& claims) {
    if (pairing_[argument] != nullptr) {
      Invalid("{} is ambiguous: both {} and {} have its name", DescribeArgument(entry_, argument),
              pairing_[argument]->Place(), array->Place());
    }
    const auto [claim, is_first] = claims.try_emplace(array, argument);
    if (!is_first) {
      Invalid("{} is ambiguous: its name fits both {} and {}; give it more of the one's name",
              array->Place(), DescribeArgument(entry_, claim->second),
              DescribeArgument(entry_, argument));
    }
    pairing_[argument] = array;
  }

  const ir::Function& entry_;
  std::vector<NameParts> whole_names_;
  std::vector<NameParts> names_;
  // By how many leading parts the names have lost.
  std::vector<ArraysByName> by_name_{kLongestPrefix + 1};
  ArraysByName by_qualified_name_;
  Pairing pairing_;
  std::set<const StoredArray*> taken_;
};

}  // namespace

Pairing PairByName(const ir::Function& entry, const Sources& sources) {
  return NamePairer(entry, sources).Run();
}

NameParts NameOf(const StoredArray& array) {
  if (array.key) return SplitName(*array.key);
  const std::filesystem::path file(array.file);
  const bool has_suffix = Lowercase(file.extension().string()) == ".npy";
  return SplitName((has_suffix ? file.stem() : file.filename()).string());
}

}  // namespace assay::inputs
