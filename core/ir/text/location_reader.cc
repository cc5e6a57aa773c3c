#include "assay/core/ir/text/location_reader.h"

#include <algorithm>
#include <deque>

#include "assay/core/ir/origin_table.h"
#include "assay/core/ir/text/scanner.h"

namespace assay::ir {
namespace {

// Turns the texts of locations into nodes. The nodes refer to strings that this owns.
class LocationParser {
 public:
  size_t Parse(std::string_view text) {
    if (text.empty()) return kNowhere;
    Scanner in(text, "", 1);
    try {
      in.Expect("(");
      const size_t node = ParseNode(in, 0);
      in.Expect(")");
      return node;
    } catch (const Error&) {
      return kNowhere;
    }
  }

  std::vector<size_t> ParseEach(const std::vector<std::string_view>& texts) {
    std::vector<size_t> nodes;
    nodes.reserve(texts.size());
    for (const std::string_view text : texts) nodes.push_back(Parse(text));
    return nodes;
  }

  void Define(std::string_view alias, std::string_view text) {
    const size_t target = Parse(text);
    const size_t node = NodeOfAlias(alias);
    nodes_[node].parts[0] = target;
  }

  std::vector<LocationNode> TakeNodes() { return std::move(nodes_); }

 private:
  using NodeKind = LocationNode::Kind;
  static constexpr size_t kNowhere = 0;

  size_t Add(LocationNode node) {
    nodes_.push_back(std::move(node));
    return nodes_.size() - 1;
  }

  size_t NodeOfAlias(std::string_view alias) {
    const auto [entry, is_new] = aliases_.try_emplace(alias);
    if (is_new) entry->second = Add({.kind = NodeKind::kAlias, .parts = {kNowhere}});
    return entry->second;
  }

  // What is too deep is passed over, so that the frames before it are kept.
  static bool SkipsDeepPart(Scanner& in, int depth) {
    if (depth < Scanner::kMaxDepth) return false;
    in.Bracketed();
    return true;
  }

  size_t ParseNode(Scanner& in, int depth) {
    if (in.Peek() == '"') return ParseFileOrName(in, depth);
    if (in.AcceptWord("callsite")) return ParseCallSite(in, depth);
    if (in.AcceptWord("fused")) return ParseFused(in, depth);
    if (in.AcceptWord("unknown")) return kNowhere;
    const size_t start = in.Offset();
    in.Identifier('#', "a location");
    return NodeOfAlias(in.TextSince(start));
  }

  size_t ParseFileOrName(Scanner& in, int depth) {
    const std::string_view text = strings_.emplace_back(in.String());
    if (in.Accept(":")) {
      const auto line = static_cast<int>(std::min<int64_t>(in.Digits(), INT32_MAX));
      if (in.Accept(":")) in.Number();
      if (in.AcceptWord("to")) {
        if (in.Peek() != ':') in.Number();
        in.Expect(":");
        in.Number();
      }
      return Add({.kind = NodeKind::kFile, .text = text, .line = line});
    }
    LocationNode name{.kind = NodeKind::kName, .text = text};
    if (in.Peek() == '(' && !SkipsDeepPart(in, depth)) {
      in.Expect("(");
      name.parts = {ParseNode(in, depth + 1)};
      in.Expect(")");
    }
    return Add(std::move(name));
  }

  size_t ParseCallSite(Scanner& in, int depth) {
    if (SkipsDeepPart(in, depth)) return kNowhere;
    in.Expect("(");
    const size_t callee = ParseNode(in, depth + 1);
    in.ExpectWord("at");
    const size_t caller = ParseNode(in, depth + 1);
    in.Expect(")");
    return Add({.kind = NodeKind::kCallSite, .parts = {callee, caller}});
  }

  size_t ParseFused(Scanner& in, int depth) {
    if (in.Peek() == '<') in.Bracketed();  // Its metadata.
    if (SkipsDeepPart(in, depth)) return kNowhere;
    LocationNode fused{.kind = NodeKind::kFused};
    in.List("[", "]", [&] { fused.parts.push_back(ParseNode(in, depth + 1)); });
    return Add(std::move(fused));
  }

  std::vector<LocationNode> nodes_{LocationNode()};
  std::unordered_map<std::string_view, size_t> aliases_;
  std::deque<std::string> strings_;
};

struct PendingOrigin : Origin {
  size_t index = 0;  // Among the locations that ops use.
};

void ReplaceStandIns(Region& region, const std::vector<size_t>& nodes, OriginTable& table) {
  for (Op& op : region.ops) {
    if (op.origin) op.origin = table.At(nodes[static_cast<const PendingOrigin&>(*op.origin).index]);
    for (Region& inner : op.regions) ReplaceStandIns(inner, nodes, table);
  }
}

}  // namespace

std::shared_ptr<const Origin> LocationReader::StandIn(std::string_view text) {
  if (text.empty()) return nullptr;
  std::shared_ptr<const Origin>& stand_in = stand_ins_[text];
  if (!stand_in) {
    stand_in = std::make_shared<const PendingOrigin>(PendingOrigin{{}, used_.size()});
    used_.push_back(text);
  }
  return stand_in;
}

void LocationReader::Resolve(Module& module, size_t input_size) const {
  LocationParser parser;
  for (const auto& [alias, text] : definitions_) parser.Define(alias, text);
  const std::vector<size_t> nodes_of_ops = parser.ParseEach(used_);
  std::vector<std::vector<size_t>> nodes_of_parameters;
  nodes_of_parameters.reserve(parameters_.size());
  for (const std::vector<std::string_view>& texts : parameters_)
    nodes_of_parameters.push_back(parser.ParseEach(texts));

  OriginTable table(parser.TakeNodes(), input_size);
  for (size_t i = 0; i < module.functions.size(); ++i) {
    Function& function = module.functions[i];
    for (const size_t node : nodes_of_parameters[i]) {
      const std::shared_ptr<const Origin> origin = table.At(node);
      function.parameter_names.push_back(origin ? origin->name : "");
    }
    if (!used_.empty()) ReplaceStandIns(function.body, nodes_of_ops, table);
  }
  CompleteParameterNames(module);
}

}  // namespace assay::ir
