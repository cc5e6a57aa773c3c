#include "assay/core/ir/bytecode/vhlo_ops.h"

#include <algorithm>
#include <map>

#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"
#include "assay/core/ir/bytecode/codes.h"
#include "assay/core/ir/op_attributes.h"
#include "assay/core/ir/precision_attributes.h"
#include "assay/core/ir/text/printer.h"

namespace assay::ir::bytecode {
namespace {

using Kind = Attribute::Kind;

// What an attribute is in StableHLO, where that is not what it is in VHLO.
enum class Form : uint8_t {
  kSame,
  kIntegers,  // array<i64>, for a tensor.
  kBools,
  kSymbols,     // For a string, or a list of them.
  kApiVersion,  // A number, for an enum.
  kFlag,        // A unit, for true.
  kStructs,     // Structs, for dictionaries.
};

// What VHLO holds when StableHLO leaves an attribute out. `rank` is that of the op's window.
using Default = Attribute (*)(size_t rank);

Attribute False(size_t /*rank*/) { return Attribute::Bool(false); }
Attribute Zero(size_t /*rank*/) { return Attribute::Integer(0); }
Attribute LastAxis(size_t /*rank*/) { return Attribute::Integer(-1); }
Attribute NoText(size_t /*rank*/) { return Attribute::String(""); }
Attribute NoItems(size_t /*rank*/) { return Attribute::List({}); }
Attribute NoFields(size_t /*rank*/) { return {.kind = Kind::kDictionary}; }
Attribute NoAxes(size_t /*rank*/) { return Attribute::Integers({}); }
Attribute NoneType(size_t /*rank*/) { return Attribute::Raw("none"); }
Attribute FirstApi(size_t /*rank*/) { return Attribute::Integer(1, "i32"); }
Attribute AnyComparison(size_t /*rank*/) { return Attribute::Enum("comparison_type", "NOTYPE"); }
Attribute Ones(size_t rank) { return Attribute::Integers(Dims(rank, 1)); }
Attribute Forwards(size_t rank) { return Attribute::Integers(Dims(rank), "i1"); }
Attribute NoPadding(size_t rank) { return PaddingAttribute(Dims(2 * rank)); }
Attribute AnyPrecision(size_t /*rank*/) {
  return Attribute::List(std::vector(2, Attribute::Enum("precision", "DEFAULT")));
}
Attribute AnyAccuracy(size_t /*rank*/) { return ResultAccuracy().ToAttribute(); }

// A struct of StableHLO's, whose fields are separate attributes in VHLO.
struct Group {
  std::string_view name;
  std::string_view tag;
  bool optional = false;  // Left out if every field has its default.
};

constexpr Group kDot = {"dot_dimension_numbers", "stablehlo.dot"};
constexpr Group kAlgorithm = {"algorithm", "stablehlo.dot_algorithm", true};
constexpr Group kGather = {"dimension_numbers", "stablehlo.gather"};
constexpr Group kScatter = {"scatter_dimension_numbers", "stablehlo.scatter"};
constexpr Group kConvolution = {"dimension_numbers", "stablehlo.conv"};
constexpr Group kChannel = {"channel_handle", "stablehlo.channel_handle", true};

// One attribute that several ops may have.
struct Row {
  std::string_view ops;
  std::string_view names;  // Several that are alike.
  Form form = Form::kSame;
  Default fallback = nullptr;
  const Group* group = nullptr;
  int version = 1;  // Of the op, from which it has the attribute.
};

using enum Form;

constexpr std::string_view kConvolutions = "convolution dynamic_conv";
constexpr std::string_view kGathers = "gather dynamic_gather";
constexpr std::string_view kCollectives =
    "all_gather all_reduce all_to_all collective_broadcast collective_reduce reduce_scatter";
constexpr std::string_view kApproximations =
    "cbrt cosine exponential exponential_minus_one log log_plus_one logistic rsqrt sine sqrt tan "
    "tanh";

// clang-format off
constexpr auto kRows = std::to_array<Row>({
    {kApproximations, "result_accuracy", kSame, AnyAccuracy, nullptr, 2},
    {"exp2 log2", "result_accuracy", kSame, AnyAccuracy},
    {"batch_norm_grad batch_norm_inference batch_norm_training", "epsilon feature_index"},
    {"broadcast", "broadcast_sizes", kIntegers},
    {"broadcast_in_dim dynamic_broadcast_in_dim", "broadcast_dimensions", kIntegers},
    {"call", "callee", kSymbols},
    {"cholesky", "lower", kSame, False},
    {"compare", "comparison_direction"},
    {"compare", "compare_type", kSame, AnyComparison},
    {"composite", "name"},
    {"composite", "decomposition", kSymbols},
    {"composite", "composite_attributes", kSame, NoFields},
    {"composite", "version", kSame, Zero},
    {"concatenate get_dimension_size set_dimension_size", "dimension"},
    {"constant", "value"},
    {kConvolutions, "feature_group_count batch_group_count"},
    {kConvolutions, "window_strides lhs_dilation rhs_dilation", kIntegers, Ones},
    {kConvolutions, "window_reversal", kBools, Forwards},
    {kConvolutions, "input_batch_dimension input_feature_dimension kernel_input_feature_dimension "
                    "kernel_output_feature_dimension output_batch_dimension output_feature_dimension", kSame, Zero, &kConvolution},
    {kConvolutions, "input_spatial_dimensions kernel_spatial_dimensions output_spatial_dimensions", kIntegers, NoAxes, &kConvolution},
    {"convolution reduce_window select_and_scatter", "padding", kSame, NoPadding},
    {"convolution dynamic_conv dot dot_general", "precision_config", kSame, AnyPrecision},
    {"custom_call", "call_target_name"},
    {"custom_call", "has_side_effect", kSame, False},
    {"custom_call", "backend_config", kSame, NoText},
    {"custom_call", "api_version", kApiVersion, FirstApi},
    {"custom_call", "called_computations", kSymbols, NoItems},
    {"custom_call", "operand_layouts result_layouts output_operand_aliases", kSame, NoItems},
    {"custom_call", "result_tilings", kSame, NoItems, nullptr, 2},
    {"dot_general", "lhs_batching_dimensions rhs_batching_dimensions lhs_contracting_dimensions rhs_contracting_dimensions", kIntegers, NoAxes, &kDot},
    {"dot_general", "lhs_precision_type rhs_precision_type accumulation_type lhs_component_count rhs_component_count "
                    "num_primitive_operations allow_imprecise_accumulation", kSame, NoneType, &kAlgorithm, 2},
    {"dot_general", "block_scaling_config sparsity_config", kStructs, NoneType, nullptr, 3},
    {"dynamic_broadcast_in_dim", "known_expanding_dimensions known_nonexpanding_dimensions", kIntegers, NoAxes},
    {"dynamic_slice gather", "slice_sizes", kIntegers},
    {"einsum unary_einsum", "einsum_config"},
    {"fft", "fft_type"},
    {"fft", "fft_length", kIntegers},
    {"func", "sym_name function_type sym_visibility arg_attrs res_attrs"},
    {kGathers, "offset_dims collapsed_slice_dims start_index_map", kIntegers, NoAxes, &kGather},
    {kGathers, "operand_batching_dims start_indices_batching_dims", kIntegers, NoAxes, &kGather, 2},
    {kGathers, "index_vector_dim", kSame, Zero, &kGather},
    {"gather dynamic_gather scatter", "indices_are_sorted", kSame, False},
    {"get_tuple_element", "index"},
    {"iota dynamic_iota", "iota_dimension"},
    {"map reduce reverse", "dimensions", kIntegers},
    {"pad", "edge_padding_low edge_padding_high interior_padding", kIntegers},
    {"reduce_precision", "exponent_bits mantissa_bits"},
    {"reduce_window", "base_dilations window_dilations", kIntegers, Ones},
    {"reduce_window select_and_scatter", "window_dimensions", kIntegers},
    {"reduce_window select_and_scatter", "window_strides", kIntegers, Ones},
    {"rng", "rng_distribution"},
    {"rng_bit_generator", "rng_algorithm"},
    {"scatter", "update_window_dims inserted_window_dims scatter_dims_to_operand_dims", kIntegers, NoAxes, &kScatter},
    {"scatter", "input_batching_dims scatter_indices_batching_dims", kIntegers, NoAxes, &kScatter, 2},
    {"scatter", "index_vector_dim", kSame, Zero, &kScatter},
    {"scatter", "unique_indices", kSame, False},
    {"slice", "start_indices limit_indices strides", kIntegers},
    {"sort", "dimension", kSame, LastAxis},
    {"sort", "is_stable", kSame, False},
    {"torch_index_select", "dim batch_dims"},
    {"transpose", "permutation", kIntegers},
    {"triangular_solve", "left_side lower unit_diagonal transpose_a"},
    {"real_dynamic_slice", ""},

    // Between devices, and with the host.
    {kCollectives, "replica_groups"},
    {kCollectives, "channel_id", kSame, Zero, &kChannel},
    {"all_gather", "all_gather_dim"},
    {"all_gather all_reduce collective_reduce reduce_scatter", "use_global_device_ids", kFlag, False},
    {"all_to_all", "split_dimension concat_dimension split_count"},
    {"collective_broadcast", "has_dynamic_root", kFlag, False, nullptr, 2},
    {"collective_reduce", "has_dynamic_root", kFlag, False},
    {"collective_permute", "source_target_pairs"},
    {"collective_permute recv send", "channel_id", kSame, Zero, &kChannel},
    {"reduce_scatter", "scatter_dimension"},
    {"infeed", "infeed_config", kSame, NoText},
    {"infeed", "layout", kSame, NoItems},
    {"outfeed", "outfeed_config", kSame, NoText},
    {"recv send", "channel_type", kSame, Zero, &kChannel},
    {"recv send", "is_host_transfer", kSame, False},
    {"recv send", "source_target_pairs", kSame, NoPadding, nullptr, 2},
});

// The minor version of StableHLO 1 from which these ops are at their second version. A later row wins.
constexpr auto kSecondVersions = std::to_array<std::pair<std::string_view, int>>({
    {"dynamic_conv", 0},
    {"dynamic_gather gather scatter", 1},
    {"all_gather all_reduce all_to_all", 5},
    {"dot_general", 6},
    {kApproximations, 10},
    {"exponential", 9},
    {"recv send", 12},
    {"composite", 14},
    {"custom_call", 18},
    {"collective_broadcast", 20},
});
// clang-format on

constexpr int kThirdDotSince = 26;

struct Field {
  std::string name;
  const Row* row;

  // Its name in its group.
  std::string_view member() const {
    if (row->group != &kChannel) return name;
    return name == "channel_id" ? "handle" : "type";
  }
};

struct Schema {
  std::vector<Field> fields;  // By name, which is the order in which MLIR stores them.
  std::vector<Field> listed;  // In the order of the rows, which is the one that MLIR's text needs.
  std::vector<int> later_since;  // For each version of the op after the first.
};

// Null for an op that has no attribute and one version.
const Schema* FindSchema(std::string_view op) {
  static const auto* const kSchemas = [] {
    auto* const schemas = new std::map<std::string, Schema, std::less<>>;
    for (const Row& row : kRows) {
      for (const std::string& each : SplitList(row.ops)) {
        std::vector<Field>& fields = (*schemas)[each].fields;
        for (const std::string& name : SplitList(row.names)) {
          fields.insert(std::ranges::lower_bound(fields, name, {}, &Field::name), {name, &row});
          (*schemas)[each].listed.push_back({name, &row});
        }
      }
    }
    for (const auto& [ops, minor] : kSecondVersions) {
      for (const std::string& each : SplitList(ops)) schemas->at(each).later_since = {minor};
    }
    schemas->at("dot_general").later_since.push_back(kThirdDotSince);
    return schemas;
  }();
  const auto found = kSchemas->find(op);
  return found == kSchemas->end() ? nullptr : &found->second;
}

// "gather_v2", taken apart.
struct Versioned {
  explicit Versioned(std::string_view vhlo_op)
      : name(vhlo_op.substr(0, vhlo_op.rfind("_v"))), schema(FindSchema(name)) {
    const int64_t newest = schema != nullptr ? 1 + std::ssize(schema->later_since) : 1;
    const std::string_view suffix = vhlo_op.substr(name.size());
    version = suffix.size() == 3 ? suffix.back() - '0' : 0;
    if (version < 1 || version > newest)
      Unimplemented("the op vhlo.{} is not supported", Printable(vhlo_op));
  }

  std::string_view name;
  const Schema* schema;
  int version;
};

Attribute Retagged(Attribute value, Kind from, Kind to) {
  if (value.kind == from) value.kind = to;
  for (Attribute& item : value.items) item = Retagged(std::move(item), from, to);
  return value;
}

// A config for each operand, each of which has its fields in the order that MLIR's text needs.
Attribute AsStructs(const std::string& tag, const Attribute& dictionary) {
  if (dictionary.kind != Kind::kDictionary) return dictionary;
  Attributes fields;
  for (const std::string& name : SplitList("lhs rhs scale_idx zero_idx strides steps num_non_zero "
                                           "block_size dimension stride idx")) {
    if (const Attribute* const field = dictionary.fields.Find(name))
      fields.Set(name, AsStructs("", *field));
  }
  return Attribute::Struct(tag, std::move(fields));
}

Attribute AsDictionaries(const Attribute& value) {
  if (value.kind != Kind::kStruct) return value;
  Attribute dictionary{.kind = Kind::kDictionary};
  for (const NamedAttribute& field : value.fields.entries())
    dictionary.fields.Set(field.name, AsDictionaries(field.value));
  return dictionary;
}

Attribute AsIntegers(const Field& field, Attribute value) {
  return Attribute::Integers(Attributes{{field.name, std::move(value)}}.Integers(field.name),
                             field.row->form == kBools ? "i1" : "i64");
}

Attribute AsStableHlo(const Field& field, Attribute value) {
  switch (field.row->form) {
    case kIntegers:
    case kBools:
      return AsIntegers(field, std::move(value));
    case kSymbols:
      return Retagged(std::move(value), Kind::kString, Kind::kSymbol);
    case kApiVersion:
      return Attribute::Integer(ParseInteger(value.text).value_or(-1), "i32");
    case kFlag:
      return value.integer != 0 ? Attribute() : value;
    case kStructs:
      return AsStructs("stablehlo." + field.name, value);
    case kSame:
      break;
  }
  return value;
}

// The encoder takes symbols for strings, and lists of integers for tensors.
Attribute AsVhlo(const Field& field, Attribute value) {
  switch (field.row->form) {
    case kIntegers:
    case kBools:
      return AsIntegers(field, std::move(value));
    case kApiVersion:
      return Attribute::Enum(std::string(kApiVersionTag), std::to_string(value.integer));
    case kFlag:
      return value.kind == Kind::kUnit ? Attribute::Bool(true) : value;
    case kStructs:
      return AsDictionaries(value);
    case kSymbols:
    case kSame:
      break;
  }
  return value;
}

bool IsDefault(const Field& field, const Attribute& value, size_t rank) {
  if (field.row->fallback == nullptr) return false;
  const Attribute fallback = field.row->fallback(rank);
  if (value.kind != fallback.kind) return false;
  if (value.kind == Kind::kInteger) return value.integer == fallback.integer;
  if (value.kind == Kind::kList && value.items.size() != fallback.items.size()) return false;
  if (value.kind == Kind::kDense) {
    return value.dense->type == fallback.dense->type &&
           std::ranges::all_of(value.dense->data.bytes(),
                               [](std::byte byte) { return byte == std::byte{0}; });
  }
  return Print(value) == Print(fallback);
}

// Of an op with attributes of either kind.
size_t WindowRank(const Attributes& attributes) {
  const Attribute* const layout = attributes.Find(kConvolution.name);
  const Attributes& fields = layout != nullptr ? layout->fields : attributes;
  return std::max(fields.Integers("input_spatial_dimensions", Dims()).size(),
                  attributes.Integers("window_dimensions", Dims()).size());
}

// Layouts come in pairs, though one list may be empty, and a channel always has both its fields.
void CompleteAttributes(Attributes& attributes) {
  const bool has_operands = attributes.Find("operand_layouts") != nullptr;
  if (has_operands != (attributes.Find("result_layouts") != nullptr))
    attributes.Set(has_operands ? "result_layouts" : "operand_layouts", NoItems(0));
  if (const Attribute* const channel = attributes.Find(kChannel.name)) {
    const auto field = [&](const char* name) {
      return NamedAttribute{name, Attribute::Integer(channel->fields.Integer(name, 0))};
    };
    attributes.Set(kChannel.name,
                   Attribute::Struct(std::string(kChannel.tag), {field("handle"), field("type")}));
  }
}

}  // namespace

std::vector<std::string_view> PropertyNames(std::string_view vhlo_op) {
  const Versioned op(vhlo_op);
  std::vector<std::string_view> names;
  if (op.schema == nullptr) return names;
  for (const Field& field : op.schema->fields) {
    if (field.row->version <= op.version) names.emplace_back(field.name);
  }
  return names;
}

void FromVhlo(std::string_view vhlo_op, Op& op) {
  const Versioned source(vhlo_op);
  const std::string name =
      fmt::format("{}.{}", source.name == "call" ? "func" : "stablehlo", Printable(source.name));
  op.kind = FindOp(name);
  if (op.kind == OpKind::kUnknown) op.unknown_name = name;
  if (source.schema == nullptr) return;

  const size_t rank = WindowRank(op.attributes);
  std::map<std::string_view, Attribute> groups;
  for (const Field& field : source.schema->listed) {
    if (field.row->version > source.version) continue;
    std::optional<Attribute> stored = op.attributes.Take(field.name);
    if (!stored) Invalid("the attribute {} is missing", field.name);
    Attribute value = AsStableHlo(field, std::move(*stored));
    const bool is_default = IsDefault(field, value, rank);
    const Group* const group = field.row->group;
    if (group == nullptr) {
      if (!is_default) op.attributes.Set(field.name, std::move(value));
    } else if (!is_default || !group->optional) {
      Attribute& fields =
          groups.try_emplace(group->name, Attribute::Struct(std::string(group->tag), {}))
              .first->second;
      fields.fields.Set(field.member(), std::move(value));
    }
  }
  for (auto& [group, fields] : groups) op.attributes.Set(group, std::move(fields));
  CompleteAttributes(op.attributes);
}

VhloOp ToVhlo(const Op& op, int64_t minor) {
  const std::string_view name = op.name().substr(op.name().find('.') + 1);
  const Schema* const schema = FindSchema(name);
  const bool is_stablehlo = op.name().starts_with("stablehlo.") && name != "call" &&
                            name != "func" && (op.kind != OpKind::kUnknown || schema != nullptr);
  if (!is_stablehlo && op.kind != OpKind::kCall)
    Unimplemented("StableHLO 1.{} has no such op", minor);
  if (minor < VersionOf(op.kind))
    Unimplemented("StableHLO 1.{} has no such op: it came in 1.{}", minor, VersionOf(op.kind));
  if (schema == nullptr) return {fmt::format("{}_v1", name), {}, op.attributes};

  const int64_t version =
      1 + std::ranges::count_if(schema->later_since, [&](int since) { return minor >= since; });
  VhloOp result{fmt::format("{}_v{}", name, version), {}, op.attributes};
  const size_t rank = WindowRank(op.attributes);
  for (const Field& field : schema->fields) {
    const Group* const group = field.row->group;
    const std::string_view outer = group != nullptr ? group->name : field.name;
    result.others.Take(outer);
    const Attribute* given = op.attributes.Find(outer);
    if (given != nullptr && group != nullptr)
      given = op.attributes.Fields(outer).Find(field.member());
    if (field.row->version > version) {
      if (given != nullptr && !IsDefault(field, *given, rank))
        Unimplemented("StableHLO 1.{} has no {}", minor, field.name);
    } else if (given != nullptr) {
      result.properties.push_back(AsVhlo(field, *given));
    } else if (field.row->fallback != nullptr) {
      result.properties.push_back(AsVhlo(field, field.row->fallback(rank)));
    } else {
      Invalid("the attribute {} is missing", field.name);
    }
  }
  return result;
}

}  // namespace assay::ir::bytecode
