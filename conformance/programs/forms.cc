#include "assay/conformance/programs/forms.h"

#include <algorithm>
#include <map>

#include "assay/conformance/reference/scalar.h"
#include "assay/core/base/text.h"
#include "assay/core/ir/op_attributes.h"

namespace assay::programs {
namespace {

using ir::OpKind;

// An axis that is longer has been kept so by some threshold.
constexpr int64_t kLongestShortAxis = 14;

bool AnyOver(const Dims& values, int64_t limit) {
  return std::ranges::any_of(values, [&](int64_t value) { return value > limit; });
}

bool AnyNegative(const Dims& values) {
  return std::ranges::any_of(values, [](int64_t value) { return value < 0; });
}

std::string_view ClassOf(ElementType type) {
  if (type == ElementType::kBool) return "bool";
  if (IsComplex(type)) return "complex";
  if (IsNarrow(type)) return Name(type);
  if (IsFloat(type)) return ByteWidth(type) == 2 ? "half" : ByteWidth(type) == 8 ? "f64" : "";
  if (IsUnsigned(type)) return "unsigned";
  return ByteWidth(type) < 4 ? "narrow" : ByteWidth(type) == 8 ? "i64" : "";
}

class FormFinder {
 public:
  FormFinder(const ir::Op& op, const ir::Function& function)
      : op_(op), attributes_(op.attributes), function_(function) {}

  std::vector<Form> Run() && {
    AddData();
    AddRegions();
    AddMovement();
    AddCombining();
    return std::move(forms_);
  }

 private:
  const Dims& DimsOf(size_t operand) const { return function_.ArrayOf(op_.operands[operand]).dims; }
  const Dims& ResultDims() const { return function_.ArrayOf(op_.results[0]).dims; }

  void Add(Form::Use use, bool holds, std::string_view name) {
    if (holds && !name.empty() && std::ranges::count(forms_, name, &Form::name) == 0)
      forms_.push_back({std::string(name), use});
  }
  void Detail(bool holds, std::string_view name) { Add(Form::kDetail, holds, name); }
  void Telling(bool holds, std::string_view name) { Add(Form::kOfOp, holds, name); }

  void AddData() {
    for (const auto* values : {&op_.operands, &op_.results}) {
      for (const ir::Type& type : function_.TypesOf(*values)) {
        if (!type.is_array()) continue;
        const ElementType element = type.array.element;
        const bool is_condition =
            op_.kind == OpKind::kSelect || op_.kind == OpKind::kIf || values == &op_.results;
        Add(Form::kOfData, element != ElementType::kBool || !is_condition, ClassOf(element));
        Add(Form::kOfData, type.array.size() == 0, "empty");
        Add(Form::kOfData, AnyOver(type.array.dims, kLongestShortAxis), "long");
        Detail(AnyOver(type.array.dims, kLongestModerateAxis), "huge");
        Detail(element == ElementType::kF32, "f32");
      }
    }
    if (op_.operands.empty() || !function_.types[op_.operands[0]].is_array()) return;
    Detail(DimsOf(0).empty(), "scalar");
    Detail(DimsOf(0).size() >= 5, "high_rank");
    Detail(ir::Contains(DimsOf(0), 1), "unit_axis");
  }

  void AddRegions() {
    if (op_.regions.empty() || op_.kind >= OpKind::kAfterAll) return;
    const ir::Region& body = op_.regions.back();
    Telling(op_.results.size() > 1, "variadic");
    for (size_t i = 0; op_.kind != OpKind::kMap && i < op_.results.size(); ++i)
      Telling(
          function_.ArrayOf(op_.results[i]).element != function_.ArrayOf(op_.operands[i]).element,
          "promoted");
    Detail(body.ops.empty(), "replaces");
    Detail(body.ops.size() > 1, "compound_body");
    Detail(std::ranges::any_of(body.ops, [](const ir::Op& op) { return !op.regions.empty(); }),
           "control_in_body");
  }

  void AddPadding(const Dims& low, const Dims& high) {
    Telling(AnyOver(ir::Concat(low, high), 0), "pads");
    Telling(AnyNegative(ir::Concat(low, high)), "crops");
    Detail(low != high, "lopsided");
  }

  void AddWindow(const ir::Window& window, const Dims& base) {
    AddPadding(window.low, window.high);
    Telling(AnyOver(window.strides, 1), "strided");
    Telling(AnyOver(window.base_dilations, 1), "base_dilated");
    Telling(AnyOver(window.window_dilations, 1), "window_dilated");
    Detail(!AnyOver(window.sizes, 1), "unit_window");
    for (size_t axis = 0; axis < base.size(); ++axis) {
      Detail(window.sizes[axis] == base[axis] && base[axis] > 1, "whole_axis");
      Detail(window.sizes[axis] > base[axis], "oversized");
    }
  }

  void AddIndexing(size_t indices) {
    const ir::IndexingAxes axes = ir::IndexingAxes::Of(op_);
    const auto rank = std::ssize(DimsOf(indices));
    Telling(!axes.operand_batch.empty(), "batched");
    Telling(attributes_.Bool("indices_are_sorted", false), "sorted");
    Telling(attributes_.Bool("unique_indices", false), "unique");
    Detail(axes.window.empty(), "no_window");
    Detail(axes.collapsed.empty(), "none_collapsed");
    Detail(ir::Contains(axes.window, 0) && rank > 1, "window_first");
    Detail(axes.index_vector == rank, "implicit_vector");
    Detail(axes.index_vector < rank - 1, "inner_vector");
    Detail(axes.index_map.empty(), "no_index");
    Detail(axes.index_map.size() > 1, "several_indices");
    Detail(!std::ranges::is_sorted(axes.index_map), "permuted");
    Detail(true, "by_" + std::string(Name(function_.ArrayOf(op_.operands[indices]).element)));
  }

  void AddAxes(const Dims& axes) {
    Detail(axes.empty(), "no_axes");
    Detail(axes.size() > 1, "several_axes");
    Detail(axes.size() == DimsOf(0).size(), "all_axes");
    Detail(!std::ranges::is_sorted(axes), "permuted");
  }

  void AddMovement() {
    switch (op_.kind) {
      case OpKind::kBroadcastInDim: {
        const Dims axes = attributes_.Integers("broadcast_dimensions");
        Detail(!std::ranges::is_sorted(axes), "permuted");
        Detail(ir::Pick(ResultDims(), axes) != DimsOf(0), "stretches");
        break;
      }
      case OpKind::kConcatenate:
        Detail(op_.operands.size() == 1, "one_piece");
        Detail(op_.operands.size() > 2, "many_pieces");
        break;
      case OpKind::kDynamicSlice:
      case OpKind::kDynamicUpdateSlice:
        Detail((op_.kind == OpKind::kDynamicSlice ? ResultDims() : DimsOf(1)) == DimsOf(0),
               "whole");
        if (!DimsOf(0).empty())
          Detail(true, "by_" + std::string(Name(function_.ArrayOf(op_.operands.back()).element)));
        break;
      case OpKind::kGather:
        AddIndexing(1);
        break;
      case OpKind::kPad:
        AddPadding(attributes_.Integers("edge_padding_low"),
                   attributes_.Integers("edge_padding_high"));
        Telling(AnyOver(attributes_.Integers("interior_padding"), 0), "interior");
        break;
      case OpKind::kReverse:
        AddAxes(attributes_.Integers("dimensions"));
        break;
      case OpKind::kSlice:
        Telling(AnyOver(attributes_.Integers("strides"), 1), "strided");
        Detail(AnyOver(attributes_.Integers("start_indices"), 0), "offset");
        Detail(ResultDims() == DimsOf(0), "whole");
        break;
      case OpKind::kTranspose:
        Detail(std::ranges::is_sorted(attributes_.Integers("permutation")), "identity");
        break;
      default:
        break;
    }
  }

  void AddConvolution() {
    const auto layout = ir::ConvolutionLayout::Of(attributes_.Fields("dimension_numbers"));
    AddWindow(ir::Window::OfConvolution(op_, ir::Pick(DimsOf(1), layout.kernel.spatial)),
              ir::Pick(DimsOf(0), layout.input.spatial));
    const int64_t groups = attributes_.Integer("feature_group_count");
    Telling(AnyOver(attributes_.Integers("window_reversal", Dims()), 0), "reversed");
    Telling(groups > 1, "feature_groups");
    Telling(attributes_.Integer("batch_group_count") > 1, "batch_groups");
    Detail(DimsOf(1)[layout.kernel.feature] == 1, groups > 1 ? "depthwise" : "one_feature");
    Detail(true, "spatial_" + std::to_string(std::min<size_t>(layout.input.spatial.size(), 3)));
    Detail(!std::ranges::is_sorted(layout.input.spatial), "permuted");
  }

  void AddDot() {
    const ir::DotAxes axes = ir::DotAxes::Of(op_);
    const size_t shared = axes.lhs_batch.size() + axes.lhs_contracting.size();
    Telling(function_.ArrayOf(op_.results[0]).element != function_.ArrayOf(op_.operands[0]).element,
            "wider");
    Detail(!axes.lhs_batch.empty(), "batched");
    Detail(axes.lhs_batch != ir::Range(std::ssize(axes.lhs_batch)), "inner_batch");
    Detail(axes.lhs_contracting.empty(), "no_contraction");
    Detail(axes.lhs_contracting.size() > 1, "several_contractions");
    Detail(!std::ranges::is_sorted(axes.rhs_contracting), "permuted");
    Detail(DimsOf(0).size() == shared, "no_rows");
    Detail(DimsOf(1).size() == shared, "no_columns");
  }

  // Whether the op adds or takes away a constant whole number over 1 from a parameter of its
  // region.
  bool IsLongStep(const ir::Op& op, const ir::Region& body) const {
    if (op.kind != OpKind::kAdd && op.kind != OpKind::kSubtract) return false;
    bool is_long = false;
    ir::Walk(function_.body, [&](const ir::Op& other) {
      if (other.kind != OpKind::kConstant || std::ranges::count(op.operands, other.results[0]) == 0)
        return;
      const HostArray& data = other.attributes.DenseArray("value").data;
      is_long = data.dims().empty() && Abs(reference::Read(data, 0)) > 1;
    });
    return is_long && std::ranges::find_first_of(op.operands, body.parameters) != op.operands.end();
  }

  void AddLoop() {
    for (const ir::Op& op : op_.regions[0].ops) {
      if (op.kind != OpKind::kCompare) continue;
      const std::string_view direction = op.attributes.Text("comparison_direction");
      Detail(true, direction);
      Telling(direction == "LE" || direction == "GE", "inclusive");
    }
    const ir::Region& body = op_.regions[1];
    for (const ir::Op& op : body.ops) Telling(IsLongStep(op, body), "long_step");
    Detail(op_.operands.size() > 2, "many_values");
    for (size_t i = 0; i < body.results.size(); ++i)
      Detail(body.results[i] == body.parameters[i], "invariant");
    Detail(std::ranges::count(body.ops, OpKind::kSubtract, &ir::Op::kind) > 0, "subtracts");
    Detail(std::ranges::count(body.ops, OpKind::kWhile, &ir::Op::kind) > 0, "nested");
  }

  void AddCombining() {
    switch (op_.kind) {
      case OpKind::kCase:
        Detail(true, "of_" + std::to_string(std::min<size_t>(op_.regions.size(), 3)));
        break;
      case OpKind::kCholesky:
        Detail(attributes_.Bool("lower", false), "lower");
        break;
      case OpKind::kClamp:
      case OpKind::kSelect:
        Detail(DimsOf(0) != ResultDims(), "by_scalar");
        break;
      case OpKind::kCompare:
        Detail(true, attributes_.Text("comparison_direction"));
        Telling(attributes_.Text("compare_type", "") == "TOTALORDER", "total_order");
        break;
      case OpKind::kConvolution:
        AddConvolution();
        break;
      case OpKind::kDotGeneral:
        AddDot();
        break;
      case OpKind::kFft:
        Telling(true, Lowercase(attributes_.Text("fft_type")));
        Detail(attributes_.Integers("fft_length").size() > 1, "several_axes");
        break;
      case OpKind::kReduce:
        AddAxes(attributes_.Integers("dimensions"));
        break;
      case OpKind::kReduceWindow:
      case OpKind::kSelectAndScatter:
        AddWindow(ir::Window::Of(op_), DimsOf(0));
        break;
      case OpKind::kScatter:
        AddIndexing(op_.results.size());
        break;
      case OpKind::kSort:
        Detail(!attributes_.Bool("is_stable", false), "unstable");
        Telling(attributes_.Integer("dimension", -1) < 0, "negative_axis");
        Detail(attributes_.Integer("dimension", -1) == 0 && DimsOf(0).size() > 1, "outer_axis");
        break;
      case OpKind::kTriangularSolve:
        for (const char* flag : {"left_side", "lower", "unit_diagonal"})
          Detail(attributes_.Bool(flag), flag);
        Detail(true, Lowercase(attributes_.Text("transpose_a")));
        break;
      case OpKind::kWhile:
        AddLoop();
        break;
      default:
        break;
    }
  }

  const ir::Op& op_;
  const ir::Attributes& attributes_;
  const ir::Function& function_;
  std::vector<Form> forms_;
};

// An op that says something of its program.
struct Node {
  const ir::Op* op;
  std::string name;
  std::vector<Form> forms;
};

// In the order in which they run, but for the ops of a region, which follow their own op.
void AddNodes(const ir::Function& function, const ir::Region& region, bool is_inner,
              std::set<ir::ValueId>& constants, std::vector<Node>& nodes) {
  for (const ir::Op& op : region.ops) {
    const bool is_folded = std::ranges::all_of(
        ir::UsedValues(op), [&](ir::ValueId id) { return constants.contains(id); });
    if (is_folded) constants.insert(op.results.begin(), op.results.end());
    if (op.kind == OpKind::kConstant || (is_inner && ir::IsElementwise(op.kind))) continue;
    Node& node =
        nodes.emplace_back(&op, std::string(Info(op.kind).short_name()), FormsOf(op, function));
    if (is_folded && !op.operands.empty()) node.forms.push_back({"constant", Form::kOfData});
    for (size_t i = 0; !is_folded && i < std::min<size_t>(op.operands.size(), 2); ++i) {
      if (constants.contains(op.operands[i]))
        node.forms.push_back({i == 0 ? "first_constant" : "second_constant"});
    }
    if (op.operands.size() > 1 && op.operands[0] == op.operands[1])
      node.forms.push_back({"same_operands"});
    for (const ir::Region& inner : op.regions)
      AddNodes(function, inner, /*is_inner=*/true, constants, nodes);
  }
}

std::vector<Node> NodesOf(const Problem& problem) {
  std::vector<Node> nodes;
  for (const ir::Function& function : problem.module.functions) {
    std::set<ir::ValueId> constants;
    AddNodes(function, function.body, /*is_inner=*/false, constants, nodes);
  }
  return nodes;
}

}  // namespace

std::vector<Form> FormsOf(const ir::Op& op, const ir::Function& function) {
  return FormFinder(op, function).Run();
}

Traits TraitsOf(const Problem& problem, bool with_details) {
  Traits traits;
  std::map<ir::ValueId, std::string> makers;
  for (const Node& node : NodesOf(problem)) {
    traits.insert(node.name);
    for (const Form& form : node.forms) {
      if (with_details || form.use != Form::kDetail) traits.insert(node.name + "." + form.name);
    }
    for (const ir::ValueId used : ir::UsedValues(*node.op)) {
      if (const auto maker = makers.find(used); maker != makers.end())
        traits.insert(maker->second + ">" + node.name);
    }
    for (const ir::ValueId result : node.op->results) makers[result] = node.name;
  }
  return traits;
}

std::vector<uint64_t> CombinationsOf(const Problem& problem) {
  constexpr uint64_t kOdd = 0x9e3779b97f4a7c15;
  std::vector<uint64_t> combinations;
  const auto combine = [&](const std::vector<uint64_t>& firsts,
                           const std::vector<uint64_t>& seconds, uint64_t salt) {
    for (const uint64_t first : firsts) {
      for (const uint64_t second : seconds) combinations.push_back(first * kOdd + second + salt);
    }
  };
  std::map<ir::ValueId, std::vector<uint64_t>> makers;
  for (const Node& node : NodesOf(problem)) {
    std::vector<uint64_t> all = {StableHash(node.name)};
    std::vector<uint64_t> telling = all;
    for (const Form& form : node.forms) {
      all.push_back(StableHash(node.name + form.name));
      if (form.use == Form::kOfOp) telling.push_back(all.back());
    }
    combine(all, all, 0);
    for (size_t i = 0; i < node.op->operands.size(); ++i) {
      if (const auto maker = makers.find(node.op->operands[i]); maker != makers.end())
        combine(maker->second, all, i + 1);
    }
    for (const ir::ValueId result : node.op->results) makers[result] = telling;
  }
  return combinations;
}

std::string RoughOutline(const Problem& problem) {
  const std::vector<Node> nodes = NodesOf(problem);
  std::set<std::string> names;
  for (const Node& node : nodes) {
    if (!node.op->regions.empty()) return "region";
    if (!ir::IsElementwise(node.op->kind)) names.insert(node.name);
  }
  return names.empty() ? "elementwise" : Join(std::vector(names.begin(), names.end()), "+");
}

std::string Outline(const Problem& problem, bool with_forms) {
  const std::vector<Node> nodes = NodesOf(problem);
  std::vector<std::string> ops;
  std::set<std::string> data;
  for (const Node& node : nodes) {
    std::string name = node.name;
    // There are many ways to come to an empty array.
    const bool is_empty = std::ranges::count(node.forms, "empty", &Form::name) > 0;
    for (const Form& form : node.forms) {
      if (with_forms && form.use == Form::kOfOp && !is_empty) name += "." + form.name;
      if (with_forms && form.use == Form::kOfData) data.insert(form.name);
    }
    if (std::ranges::count(ops, name) == 0) ops.push_back(name);
  }
  const std::string text = ops.empty() ? "no_op" : Join(ops, "+");
  return data.empty() ? text : text + "@" + Join(std::vector(data.begin(), data.end()), "@");
}

}  // namespace assay::programs
