#include "assay/conformance/policy/profile.h"

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "assay/conformance/policy/exact_ops.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"
#include "assay/core/config/catalogue.h"
#include "assay/core/config/install_paths.h"
#include "assay/core/config/toml_file.h"

namespace assay::policy {
namespace {

namespace fs = std::filesystem;

constexpr std::array kBoundNames = {"sum", "fft", "normwise"};
constexpr double kUsualCeiling = 0.5;  // For a profile that extends none and sets none.

std::vector<std::string> FeatureNames() {
  std::vector<std::string> names;
  for (const Feature feature : test::AllFeatures()) names.emplace_back(Name(feature));
  return names;
}

Features FeaturesNamed(std::string_view name) {
  Features features;
  for (const Feature feature : test::AllFeatures()) {
    if (Name(feature) == name) features.insert(feature);
  }
  return features;
}

std::vector<std::string> IdsThatStartWith(std::string_view prefix) {
  std::vector<std::string> ids;
  for (const Requirement& requirement : Requirements()) {
    if (requirement.id.starts_with(prefix)) ids.emplace_back(requirement.id);
  }
  return ids;
}

// The position of the value among `choices`.
size_t Choose(const TomlValue& value, std::string_view what,
              const std::vector<std::string>& choices) {
  const auto found = std::ranges::find(choices, value.String());
  if (found == choices.end()) value.Reject(UnknownName(what, value.String(), choices));
  return found - choices.begin();
}

std::string PathOf(const std::string& name, const fs::path& folder) {
  if (IsProfileFile(name)) return folder / name;
  const fs::path shipped = fs::path(DataFolder()) / "profiles";
  std::vector<std::string> names;
  std::error_code ignored;
  for (const fs::path& file : fs::directory_iterator(shipped, ignored))
    names.push_back(file.stem());
  std::ranges::sort(names);
  if (!std::ranges::binary_search(names, name)) Invalid("{}", UnknownName("profile", name, names));
  return shipped / (name + ".toml");
}

std::string TypeClass(ElementType type) {
  if (IsComplex(type)) return "complex";
  if (IsNarrow(type)) return "narrow";
  return ByteWidth(type) == 2 ? "half" : std::string(Name(type));
}

// Such an op is judged by no bound, so one that a profile gave it would do nothing.
bool IsExactIn(std::string_view type_class, std::string_view op_name) {
  return std::ranges::any_of(ir::KnownOps(), [&](const ir::OpInfo& op) {
    return op.short_name() == op_name &&
           std::ranges::any_of(kAllElementTypes, [&](const ElementInfo& info) {
             return IsInexact(info.type) && TypeClass(info.type) == type_class &&
                    IsExact(op.kind, info.type);
           });
  });
}

}  // namespace

Features FeaturesOf(ElementType type) {
  if (IsNarrow(type)) return FeaturesNamed(Name(type));
  Features features;
  if (PartType(type) == ElementType::kF64) features.insert(Feature::kF64);
  if (IsComplex(type)) features.insert(Feature::kComplex);
  if (type == ElementType::kF16) features.insert(Feature::kF16);
  if (type == ElementType::kBF16) features.insert(Feature::kBF16);
  if (IsInteger(type) && ByteWidth(type) == 8) features.insert(Feature::kInt64);
  return features;
}

Features FeaturesOf(ir::OpKind op) {
  if (op == ir::OpKind::kUniformQuantize || op == ir::OpKind::kUniformDequantize)
    return {Feature::kQuantized};
  return FeaturesNamed(Info(op).short_name());  // The op `complex` is among them.
}

Profile Profile::Load(const std::string& name_or_path) {
  Profile profile;
  // A profile that was written before these features must not come to demand them.
  std::ranges::copy_if(test::AllFeatures(),
                       std::inserter(profile.optional_, profile.optional_.end()), test::IsRecent);
  profile.ulp_["narrow"]["default"] = 1;
  const std::string path = PathOf(name_or_path, "");
  profile.Read(path, 0);
  for (const ElementInfo& info : kAllElementTypes) {
    if (IsInexact(info.type) && !profile.ulp_[TypeClass(info.type)].contains("default")) {
      Invalid("{}: ulp.{}.default is missing; set it, or write: extends = \"standard\"", path,
              TypeClass(info.type));
    }
  }
  return profile;
}

const std::vector<std::string>& Profile::ShippedNames() {
  static const std::vector<std::string> kNames = {"strict", "standard", "relaxed"};
  return kNames;
}

std::vector<Profile> Profile::WithShipped() const {
  std::vector<Profile> profiles = {*this};
  for (const std::string& name : ShippedNames()) profiles.push_back(Load(name));
  return profiles;
}

void Profile::Read(const std::string& path, int depth) {
  const TomlValue file = TomlValue::Load(path, kFormat);
  files_.push_back(path);
  file.AllowOnly({"format", "extends", "optional", "required", "subnormals", "part_windows",
                  "levels", "ceilings", "bounds", "ulp", "budgets"});
  if (const auto parent = file.Find("extends")) {
    if (depth > 16) parent->Reject("these profiles extend each other in a circle");
    std::string parent_path;
    try {
      parent_path = PathOf(parent->String(), fs::path(path).parent_path());
    } catch (const Error& error) {
      parent->Reject(error.what());
    }
    Read(parent_path, depth + 1);
  }
  if (const auto optional = file.Find("optional")) {
    std::erase_if(optional_, [](Feature feature) { return !IsRecent(feature); });
    for (const TomlValue& name : optional->List())
      optional_.insert(static_cast<Feature>(Choose(name, "feature", FeatureNames())));
  }
  if (const auto required = file.Find("required")) {
    for (const TomlValue& name : required->List())
      optional_.erase(static_cast<Feature>(Choose(name, "feature", FeatureNames())));
  }
  if (const auto subnormals = file.Find("subnormals"))
    may_flush_subnormals_ = Choose(*subnormals, "choice", {"keep", "keep_or_flush"}) == 1;
  if (const auto levels = file.Find("levels")) {
    levels->AllowOnly(IdsThatStartWith(""));
    for (const auto& [id, level] : levels->Entries()) {
      obligations_[id] =
          static_cast<Obligation>(Choose(level, "level", {"must", "should", "optional"}));
    }
    // A profile that was written before a requirement was split speaks for both parts.
    for (const auto& [whole, part] : {std::pair("NUM-5", "NUM-32"), {"ASYNC-2", "ASYNC-21"}}) {
      if (levels->Find(whole) && !levels->Find(part)) obligations_[part] = obligations_[whole];
    }
    // One that was written before the key `part_windows` says the same by this level.
    if (const auto level = levels->Find("NUM-23"); level && !file.Find("part_windows")) {
      may_drop_windows_ = level->String() == "should";
      if (may_drop_windows_) obligations_.erase("NUM-23");
    }
  }
  if (const auto way = file.Find("part_windows"))
    may_drop_windows_ = Choose(*way, "choice", {"clip", "clip_or_drop"}) == 1;
  if (const auto ceilings = file.Find("ceilings")) {
    ceilings->AllowOnly(IdsThatStartWith("NUM-"));
    for (const auto& [id, share] : ceilings->Entries()) {
      if (share.Number() > 1) share.Reject("a ceiling is a share of a result's bits, from 0 to 1");
      ceilings_[id] = share.Number();
    }
  }
  if (const auto bounds = file.Find("bounds")) {
    const std::vector<std::string> names(kBoundNames.begin(), kBoundNames.end());
    bounds->AllowOnly(names);
    for (const auto& [name, factor] : bounds->Entries())
      factors_[std::ranges::find(names, name) - names.begin()] = factor.Number();
  }
  if (const auto budgets = file.Find("budgets")) {
    for (const auto& [pattern, table] : budgets->Entries()) {
      table.AllowOnly({"run_seconds", "compile_seconds"});
      Budget budget{pattern, table.Place()};
      if (const auto run = table.Find("run_seconds")) budget.run_seconds = run->Number();
      if (const auto compile = table.Find("compile_seconds"))
        budget.compile_seconds = compile->Number();
      budgets_[pattern] = budget;
    }
  }
  if (const auto ulp = file.Find("ulp")) {
    ulp->AllowOnly({"narrow", "half", "f32", "f64", "complex"});
    std::vector<std::string> ops = {"default"};
    for (const ir::OpInfo& op : ir::KnownOps()) {
      if (ir::IsElementwise(op.kind)) ops.emplace_back(op.short_name());
    }
    for (const auto& [types, table] : ulp->Entries()) {
      table.AllowOnly(ops);
      if (table.Find("default")) ulp_[types].clear();
      for (const auto& [op, bound] : table.Entries()) {
        if (IsExactIn(types, op)) {
          bound.Reject(fmt::format(
              "{} must be exact under every profile, so it takes no bound; waive its cases instead",
              op));
        }
        ulp_[types][op] = bound.Number();
      }
    }
  }
}

std::vector<std::string> Profile::LooserThan(const Profile& other) const {
  std::vector<std::string> ways;
  for (const Feature feature : optional_) {
    if (!other.IsOptional(feature)) ways.push_back(fmt::format("{} is optional", Name(feature)));
  }
  if (may_flush_subnormals_ && !other.may_flush_subnormals_)
    ways.emplace_back("subnormals may be flushed");
  if (may_drop_windows_ && !other.may_drop_windows_)
    ways.emplace_back("a scatter may drop whole windows");
  for (const Requirement& requirement : Requirements()) {
    // A "should" forgives a wrong result, which "optional" does not.
    const Obligation own = ObligationOf(requirement);
    if (own != Obligation::kMust && own != other.ObligationOf(requirement) &&
        other.ObligationOf(requirement) != Obligation::kShould)
      ways.push_back(fmt::format("{} has the level {}", requirement.id, Name(own)));
    if (own == Obligation::kShould && other.ObligationOf(requirement) == own &&
        Ceiling(requirement) > other.Ceiling(requirement))
      ways.push_back(fmt::format("ceilings.{} is {}", requirement.id, Ceiling(requirement)));
  }
  for (size_t i = 0; i < factors_.size(); ++i) {
    if (factors_[i] > other.factors_[i])
      ways.push_back(fmt::format("bounds.{} is {}", kBoundNames[i], factors_[i]));
  }
  for (const ElementType type : {ElementType::kF8E4M3FN, ElementType::kF16, ElementType::kF32,
                                 ElementType::kF64, ElementType::kC64}) {
    for (const ir::OpInfo& op : ir::KnownOps()) {
      const auto& own = ulp_.at(TypeClass(type));
      if (!ir::IsElementwise(op.kind) || UlpBound(op.kind, type) <= other.UlpBound(op.kind, type))
        continue;
      const std::string way = fmt::format(
          "ulp.{}.{} is {}", TypeClass(type),
          own.contains(op.short_name()) ? op.short_name() : "default", UlpBound(op.kind, type));
      if (std::ranges::count(ways, way) == 0) ways.push_back(way);
    }
  }
  return ways;
}

std::string Profile::Digest() const {
  std::string text =
      fmt::format("{} {} {} {} {}", may_flush_subnormals_, may_drop_windows_, Factor(Bound::kSum),
                  Factor(Bound::kFft), Factor(Bound::kNormwise));
  for (const Feature feature : optional_) text += fmt::format(" {}?", Name(feature));
  for (const Requirement& requirement : Requirements())
    text += fmt::format(" {}={}<{}", requirement.id, Name(ObligationOf(requirement)),
                        Ceiling(requirement));
  for (const ElementInfo& type : kAllElementTypes) {
    for (const ir::OpInfo& op : ir::KnownOps()) {
      if (IsInexact(type.type) && ir::IsElementwise(op.kind))
        text += fmt::format(" {}", UlpBound(op.kind, type.type));
    }
  }
  return ShortDigest(text);
}

Obligation Profile::ObligationOf(const Requirement& requirement) const {
  const auto found = obligations_.find(requirement.id);
  return found == obligations_.end() ? requirement.obligation : found->second;
}

double Profile::Ceiling(const Requirement& requirement) const {
  if (const auto found = ceilings_.find(requirement.id); found != ceilings_.end())
    return found->second;
  // Those about asynchrony have one so that an error in place of the work's result is above it.
  const bool has_one = requirement.id.starts_with("NUM-") || requirement.id.starts_with("ASYNC-");
  return has_one && requirement.obligation == Obligation::kShould ? kUsualCeiling : HUGE_VAL;
}

double Profile::UlpBound(ir::OpKind op, ElementType type) const {
  const auto& bounds = ulp_.at(TypeClass(type));
  const auto found = bounds.find(Info(op).short_name());
  return found == bounds.end() ? bounds.at("default") : found->second;
}

}  // namespace assay::policy
