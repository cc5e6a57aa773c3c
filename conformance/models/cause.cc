#include "assay/conformance/models/cause.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <set>

#include "assay/conformance/programs/judge/functions.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"
#include "assay/core/ir/origin.h"

namespace assay::models {
namespace {

constexpr size_t kMostOpsNamed = 6;
constexpr size_t kMostOpsListed = 12;
constexpr size_t kMostCallers = 2;

// Exporters give whole paths. One that lies under the current folder is shown from there.
std::string_view Shortened(std::string_view path) {
  std::error_code ignored;
  static const std::string kHere = (std::filesystem::current_path(ignored) / "").string();
  return path.substr(kHere.size() > 1 && path.starts_with(kHere) ? kHere.size() : 0);
}

std::string TextOf(const ir::SourceLine& line) {
  return Printable(fmt::format("{}:{}{}{}", Shortened(line.file), line.line,
                               line.function.empty() ? "" : ", in ", line.function));
}

std::string LineOf(const Model& part, const ir::Op& op) {
  const std::string where = Site::Of(part.module, op).Full();
  const ir::Types results = part.main().TypesOf(op.results);
  return fmt::format("{}{}{}\n  {} -> {}", NameOf(op), where.empty() ? "" : " at ", where,
                     ToString(part.main().TypesOf(op.operands)),
                     results.size() == 1 ? results[0].ToString() : ToString(results));
}

// "model.py:41 (5 times), model.py:44"
std::string Tallied(const std::vector<Site>& sites) {
  std::vector<std::string> all;
  all.reserve(sites.size());
  for (const Site& site : sites) all.push_back(site.Brief());
  std::vector<std::string> shown;
  while (!all.empty() && shown.size() < kMostOpsNamed) {
    const std::string first = all[0];
    const size_t count = std::erase(all, first);
    if (!first.empty())
      shown.push_back(first + (count > 1 ? fmt::format(" ({} times)", count) : ""));
  }
  if (!all.empty()) shown.emplace_back("...");
  return Join(shown, "; ");
}

std::string Circumstances(const Cause& cause, size_t ops) {
  std::vector<std::string> places;
  places.reserve(cause.part.enclosures.size() + 1);
  for (const ir::OpKind kind : cause.part.enclosures)
    places.emplace_back(kind == ir::OpKind::kWhile ? "inside a loop" : "inside a branch");
  const auto is_constant = [](const ir::Op& op) { return op.kind == ir::OpKind::kConstant; };
  if (ops > 1) {
    places.insert(places.begin(), "together");
  } else if (places.empty() && std::ranges::any_of(cause.part.ops.ops(), is_constant) &&
             !RunsOtherOps(cause.part.ops.ops().back().kind)) {
    places.emplace_back("with the model's constants");
  }
  if (places.empty()) return "";
  return fmt::format("{} only {}\n", ops > 1 ? "these ops fail" : "it fails", Join(places, ", "));
}

// The names of its blamed ops, each once.
std::vector<std::string> KindsOf(const Model& part) {
  std::vector<std::string> kinds;
  for (const ir::Op* op : BlamedOps(part)) {
    if (std::ranges::count(kinds, NameOf(*op)) == 0) kinds.push_back(NameOf(*op));
  }
  return kinds;
}

std::string NameFrom(const Cause& cause, const std::vector<std::string>& kinds) {
  if (cause.scope == Cause::Scope::kModel || kinds.empty() || kinds.size() > kMostOpsNamed)
    return "whole";
  const Model& part = cause.part.ops;
  return fmt::format("{}/{}", Join(kinds, "+"), Name(TypeOf(part.main(), *BlamedOps(part).back())));
}

}  // namespace

Site Site::Of(const ir::Module& module, const ir::Op& op) {
  Site site;
  if (op.location.line > 0 && !module.source.empty())
    site.program = Printable(fmt::format("{}:{}", module.source, op.location.line));
  if (!op.origin) return site;
  site.name = Printable(op.origin->name);
  const std::vector<ir::SourceLine> lines = ir::UsersLines(*op.origin);
  if (!lines.empty()) site.source = TextOf(lines[0]);
  for (size_t i = 1; i < lines.size() && i <= kMostCallers; ++i)
    site.callers.push_back(TextOf(lines[i]));
  return site;
}

std::string Site::Brief() const {
  if (!source.empty()) return source;
  return program.empty() ? name : program;
}

std::string Site::Full() const {
  std::vector<std::string> more = {name, program};
  std::erase(more, "");
  std::erase(more, Brief());
  return Brief() + (more.empty() ? "" : " (" + Join(more, ", ") + ")");
}

std::vector<const ir::Op*> BlamedOps(const Model& part) {
  std::vector<const ir::Op*> ops;
  std::set<ir::ValueId> constants;
  for (const ir::Op& op : part.ops()) {
    using enum ir::OpKind;
    const bool only_recasts =
        op.kind == kBroadcastInDim || op.kind == kReshape || op.kind == kConvert;
    const bool is_constant = op.kind == kConstant || (only_recasts && &op != &part.ops().back() &&
                                                      constants.contains(op.operands[0]));
    if (is_constant) {
      constants.insert(op.results[0]);
    } else {
      ops.push_back(&op);
    }
  }
  return ops;
}

ElementType TypeOf(const ir::Function& function, const ir::Op& op) {
  const ElementType result =
      op.results.empty() ? ElementType::kBool : function.ArrayOf(op.results[0]).element;
  return result != ElementType::kBool || op.operands.empty()
             ? result
             : function.ArrayOf(op.operands[0]).element;
}

std::string NameOf(const ir::Op& op) {
  std::string name =
      op.kind == ir::OpKind::kUnknown ? op.unknown_name : programs::CaseName(op.kind);
  if (op.kind == ir::OpKind::kCustomCall || op.kind == ir::OpKind::kComposite) {
    name += ".";
    name += op.attributes.Text(op.kind == ir::OpKind::kComposite ? "name" : "call_target_name");
  }
  // It names cases and files.
  std::ranges::replace_if(
      name, [](unsigned char c) { return std::isalnum(c) == 0 && c != '.'; }, '_');
  return name.substr(0, 40);
}

std::string Cause::Name() const { return NameFrom(*this, KindsOf(part.ops)); }

std::string Cause::Key() const {
  // Ops that do not feed each other may come in any order.
  std::vector<std::string> kinds = KindsOf(part.ops);
  std::ranges::sort(kinds);
  return fmt::format("{} {} {} {}", NameFrom(*this, kinds), static_cast<int>(part.failure.kind),
                     Requirement(), part.failure.gist);
}

std::string Cause::Requirement() const {
  return part.failure.kind == Failure::Kind::kWrong ? part.failure.miss.requirement : "NUM-17";
}

bool Cause::IsGrave(const Profile& profile) const {
  const policy::Requirement& requirement = policy::FindRequirement(Requirement());
  return profile.ObligationOf(requirement) != policy::Obligation::kShould ||
         part.failure.miss.lost > profile.Ceiling(requirement);
}

std::string Cause::Text() const {
  std::string text;
  const std::vector<const ir::Op*> ops = BlamedOps(part.ops);
  if (scope == Scope::kModel) {
    text = "the model fails as it was given, but no part of it does, and nor does a plain copy\n";
  } else {
    for (const ir::Op* op : std::span(ops).first(std::min(ops.size(), kMostOpsListed)))
      text += LineOf(part.ops, *op) + "\n";
    if (ops.size() > kMostOpsListed) {
      text += fmt::format("and {} more ops\n", ops.size() - kMostOpsListed);
    } else if (!ops.empty()) {
      for (const std::string& caller : Site::Of(part.ops.module, *ops.back()).callers)
        text += fmt::format("  called from {}\n", caller);
    }
    if (scope == Scope::kOps) text += Circumstances(*this, ops.size());
  }
  text += Trim(part.failure.message);
  if (error > 0 && std::isfinite(error))
    text += fmt::format("\nthe largest relative error is {:.2g}", error);
  if (others.empty()) return text;
  const std::string places = Tallied(others);
  return fmt::format(
      "{}\n{} like it{}{}", text,
      others.size() == 1 ? "1 more op fails" : Grouped(std::ssize(others)) + " more ops fail",
      places.empty() ? "" : ": ", places);
}

}  // namespace assay::models
