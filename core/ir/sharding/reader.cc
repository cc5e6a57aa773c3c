#include "assay/core/ir/sharding/reader.h"

#include <algorithm>
#include <set>

#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"
#include "assay/core/ir/sharding/gspmd.h"
#include "assay/core/ir/sharding/mesh.h"

namespace assay::ir {
namespace {

using AxisNames = std::set<std::string>;
using Port = ManualComputation::Port;

std::string_view TextOf(const Attributes& attributes, std::string_view name) {
  const Attribute* const found = attributes.Find(name);
  if (found == nullptr) Invalid("the attribute {} is missing", name);
  return found->text;
}

// The names in `#sdy<manual_axes{"a", "b"}>`.
AxisNames ReadAxisNames(std::string_view text) {
  Scanner in(text.substr(std::min(text.find('{'), text.size())), "a list of axes", 1);
  AxisNames names;
  in.List("{", "}", [&] { names.insert(in.String()); });
  return names;
}

// Reads an `#sdy.sharding` or an `#sdy.sharding_per_value`.
class ShardyText {
 public:
  ShardyText(std::string_view text, const Module& module, int64_t partitions,
             const AxisNames& manual_axes)
      : in_(text, "a sharding", 1), module_(module), partitions_(partitions), manual_(manual_axes) {
    in_.Expect("#");
    if (in_.AcceptWord("sdy.sharding")) {
      ReadOne();
      return;
    }
    in_.ExpectWord("sdy.sharding_per_value");
    in_.Expect("<");
    in_.List("[", "]", [&] { ReadOne(); });
  }

  const std::vector<Port>& ports() const { return ports_; }
  const Cut& instances() const { return instances_; }

 private:
  // <@mesh, [{"a", "b"}, {?}p1], replicated={"c"}, unreduced={"d"}>
  void ReadOne() {
    in_.Expect("<");
    const Mesh mesh = Mesh::Read(in_, module_);
    if (mesh.size() != 0 && mesh.size() != partitions_) {
      Invalid("the mesh has {}, and the program {}", Count(mesh.size(), "device"),
              Count(partitions_, "partition"));
    }
    Port port{.rest = {.only_partition = mesh.only_device()}};
    in_.Expect(",");
    in_.List("[", "]", [&] {
      port.rest.open.push_back(
          ReadAxes(mesh, port.manual.dims.emplace_back(), port.rest.sharding.dims.emplace_back()));
      if (in_.Peek() == 'p') in_.Word("a priority");
    });
    while (in_.Accept(",")) {
      const std::string_view word = in_.Word("a list of axes");
      in_.Expect("=");
      if (word == "replicated") {
        in_.Bracketed();
      } else if (word == "unreduced" && (in_.Peek() == '{' || in_.AcceptWord("sum"))) {
        ReadAxes(mesh, port.manual.terms, port.rest.sharding.terms);
      } else {
        Unimplemented("a sharding with such {} axes is not supported", word);
      }
    }
    in_.Expect(">");
    if (!AreIndependent(port.Whole().AllCuts())) Invalid("the sharding uses an axis twice");
    ports_.push_back(std::move(port));
    if (mesh.size() == 0) return;
    instances_ = {};
    for (const std::string& name : manual_) instances_ = instances_.Then(mesh.Axis(name));
  }

  // {"a", "b":(2)4, ?}. Returns whether it is open.
  bool ReadAxes(const Mesh& mesh, Cut& manual, Cut& rest) {
    bool is_open = false;
    in_.List("{", "}", [&] {
      if (in_.Accept("?")) {
        is_open = true;
        return;
      }
      const std::string name = in_.String();
      Cut axis = mesh.Axis(name);
      if (in_.Accept(":")) {
        in_.Expect("(");
        const int64_t before = in_.Integer();
        in_.Expect(")");
        axis = mesh.PartOfAxis(name, before, in_.Integer());
      }
      Cut& cut = manual_.contains(name) ? manual : rest;
      if (!AreIndependent({cut, axis})) Invalid("the sharding uses an axis twice");
      cut = cut.Then(axis);
    });
    return is_open;
  }

  Scanner in_;
  const Module& module_;
  int64_t partitions_;
  const AxisNames& manual_;
  std::vector<Port> ports_;
  Cut instances_;
};

int64_t RankOf(const Type& type) { return type.is_tensor() ? type.array.rank() : 0; }

// One that cuts nothing may leave out its dimensions.
Annotation Fitted(Annotation annotation, const Type& type) {
  std::vector<Cut>& dims = annotation.sharding.dims;
  if (dims.empty()) dims.resize(RankOf(type));
  if (std::ssize(dims) != RankOf(type))
    Invalid("{} has a sharding of {}", type.ToString(), Count(std::ssize(dims), "dimension"));
  annotation.open.resize(dims.size());
  return annotation;
}

// As XLA's own export has them, a program may keep Shardy's attributes among others, as strings.
const Attribute* FindShardy(const Attributes& attributes) {
  if (const Attribute* const found = attributes.Find("sdy.sharding")) return found;
  const Attribute* const exported = attributes.Find("mhlo.frontend_attributes");
  if (exported != nullptr && exported->fields.Has("xla.sdy.sharding")) {
    Unimplemented(
        "Shardy's shardings are supported as sdy.sharding attributes, and not as strings among "
        "mhlo.frontend_attributes");
  }
  return nullptr;
}

std::vector<Annotation> ReadAll(const Attribute* shardy, const Attributes& attributes,
                                const Module& module, int64_t partitions) {
  std::vector<Annotation> annotations;
  if (shardy != nullptr) {
    const AxisNames none;
    const ShardyText text(shardy->text, module, partitions, none);
    for (const Port& port : text.ports()) annotations.push_back(port.rest);
  } else if (const std::string_view text = attributes.Text("mhlo.sharding", ""); !text.empty()) {
    annotations = ReadGspmd(text, partitions);
  }
  for (const Annotation& annotation : annotations) {
    if (const int64_t only = annotation.only_partition.value_or(0); only < 0 || only >= partitions)
      Invalid("a sharding names partition {} of {}", only, partitions);
  }
  return annotations;
}

}  // namespace

Sharding Port::Whole() const {
  Sharding whole{manual.dims, manual.terms.Then(rest.sharding.terms)};
  for (size_t axis = 0; axis < whole.dims.size(); ++axis)
    whole.dims[axis] = manual.dims[axis].Then(rest.sharding.dims[axis]);
  return whole;
}

bool IsPlacement(const Op& op) {
  if (op.operands.size() != 1 || op.results.size() != 1) return false;
  return op.kind == OpKind::kShardingConstraint || op.kind == OpKind::kReshard ||
         (op.kind == OpKind::kCustomCall && op.attributes.Text("call_target_name") == "Sharding");
}

std::optional<Annotation> ShardingReader::OfPort(const std::vector<Attributes>& all, size_t index,
                                                 const Type& type) const {
  if (index >= all.size()) return std::nullopt;
  const std::vector<Annotation> found =
      ReadAll(FindShardy(all[index]), all[index], module_, partitions_);
  if (found.size() > 1) Invalid("an array has {} shardings", found.size());
  return found.empty() ? std::nullopt : std::optional(Fitted(found[0], type));
}

std::vector<Annotation> ShardingReader::OfResults(const Op& op, const Function& function) const {
  const bool is_own = op.kind == OpKind::kShardingConstraint || op.kind == OpKind::kReshard;
  std::vector<Annotation> found =
      ReadAll(is_own ? op.attributes.Find("sharding") : FindShardy(op.attributes), op.attributes,
              module_, partitions_);
  if (found.empty() || op.results.empty()) return found;
  if (found.size() == 1) found.resize(op.results.size(), Annotation(found[0]));
  // The results of an op that gives one tuple have no sharding of their own.
  found.resize(op.results.size());
  for (size_t i = 0; i < found.size(); ++i) {
    const Type& type = function.types[op.results[i]];
    if (!type.is_tensor()) found[i].sharding = {};
    found[i] = Fitted(std::move(found[i]), type);
  }
  if (IsPlacement(op)) {
    for (const int64_t axis : UnspecifiedDims(op.attributes, RankOf(function.types[op.results[0]])))
      found[0].open[axis] = true;
  }
  return found;
}

ManualComputation ShardingReader::OfManual(const Op& op, const Function& function) const {
  const AxisNames axes = ReadAxisNames(TextOf(op.attributes, "manual_axes"));
  ManualComputation manual;
  const auto read = [&](std::string_view name, const std::vector<ValueId>& outer,
                        const std::vector<ValueId>& inner) {
    const ShardyText text(TextOf(op.attributes, name), module_, partitions_, axes);
    if (!text.instances().is_whole()) manual.instances = text.instances();
    std::vector<Port> ports = text.ports();
    if (ports.size() != outer.size()) Invalid("{} must have a sharding for each value", name);
    for (size_t i = 0; i < ports.size(); ++i) {
      const Type& type = function.types[outer[i]];
      ports[i].rest = Fitted(std::move(ports[i].rest), type);
      ports[i].manual.dims.resize(RankOf(type));
      if (type.is_tensor() && ports[i].manual.TileOf(type.array) != function.ArrayOf(inner[i])) {
        Invalid("{} make a {} where the body has a {}", name,
                ports[i].manual.TileOf(type.array).ToString(), function.types[inner[i]].ToString());
      }
    }
    return ports;
  };
  manual.operands = read("in_shardings", op.operands, op.regions[0].parameters);
  manual.results = read("out_shardings", op.results, op.regions[0].results);
  return manual;
}

}  // namespace assay::ir
