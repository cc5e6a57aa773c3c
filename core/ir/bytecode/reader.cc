#include "assay/core/ir/bytecode/reader.h"

#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"
#include "assay/core/ir/bytecode/table_reader.h"
#include "assay/core/ir/bytecode/version.h"
#include "assay/core/ir/bytecode/vhlo_ops.h"
#include "assay/core/ir/chlo/composites.h"
#include "assay/core/ir/text/printer.h"

namespace assay::ir {
namespace {

using bytecode::Cursor;
using bytecode::TableReader;
namespace op_has = bytecode::op_has;

// The order in which MLIR lists each value's uses, which means nothing to a program.
void SkipUseOrders(Cursor& in, size_t values) {
  for (size_t count = values > 1 ? in.Count() : 1; count > 0; --count) {
    if (values > 1) in.Number();
    for (size_t uses = in.CheckedCount(in.FlaggedNumber().value); uses > 0; --uses) in.Number();
  }
}

class OpReader {
 public:
  OpReader(std::string_view code, Module& module, Bodies bodies)
      : tables_(code), module_(module), bodies_(bodies) {}

  void Read() {
    Cursor in = tables_.ops();
    const auto [count, has_parameters] = in.FlaggedNumber();
    if (count != 1 || has_parameters) in.Damaged("it must hold one module");
    Region top;
    ReadOp(in, top, Place::kTop);
    in.ExpectEnd("the module");
  }

  // Of the op that was read last.
  Location location() const { return location_; }

 private:
  // What the ops of a region may be.
  enum class Place : uint8_t { kTop, kModule, kFunction };
  static constexpr int kDepthOfBodies = 2;  // The module's region is the first.

  // Operands are numbered within the nearest op that is isolated. On entry, a region sets aside a
  // number for each of its own values, so those of the regions in it come after them all.
  struct Scope {
    static constexpr ValueId kUndefined = -1;
    std::vector<ValueId> values;
    size_t next = 0;
  };

  void Define(const Cursor& in, ValueId value) {
    scope_.values[in.CheckedIndex(scope_.next++, scope_.values.size(), "room for value")] = value;
  }

  ValueId ReadOperand(Cursor& in) {
    const ValueId value = scope_.values[in.Index(scope_.values.size(), "value")];
    if (value == Scope::kUndefined) in.Damaged("a value is used before it is defined");
    return value;
  }

  std::shared_ptr<const Origin> ReadOrigin(Cursor& in) {
    if (bodies_ == Bodies::kRead) return tables_.ReadOrigin(in);
    tables_.ReadLocation(in);
    return nullptr;
  }

  void ReadParameters(Cursor& in, Region& region) {
    for (size_t count = in.Count(); count > 0; --count) {
      const auto [type, has_location] = in.FlaggedNumber();
      region.parameters.push_back(function_.NewValue(tables_.TypeAt(in, type)));
      Define(in, region.parameters.back());
      const std::shared_ptr<const Origin> origin = has_location ? ReadOrigin(in) : nullptr;
      if (depth_ == kDepthOfBodies) function_.parameter_names.push_back(origin ? origin->name : "");
    }
    if (in.Byte() != 0) SkipUseOrders(in, region.parameters.size());
  }

  Region ReadRegion(Cursor& in, Place place) {
    if (const uint64_t blocks = in.Number(); blocks != 1)
      Invalid("a region must have one block, not {}", blocks);
    if (++depth_ > TableReader::kMaxDepth)
      Invalid("regions nest over {} deep", TableReader::kMaxDepth);
    const size_t outer_size = scope_.values.size();
    const size_t outer_next = std::exchange(scope_.next, outer_size);
    scope_.values.resize(outer_size + in.Count(), Scope::kUndefined);

    Region region;
    const auto [count, has_parameters] = in.FlaggedNumber();
    if (has_parameters) ReadParameters(in, region);
    bool returned = false;
    for (size_t left = in.CheckedCount(count); left > 0; --left) {
      if (returned) in.Damaged("an op follows a return");
      returned = ReadOp(in, region, place);
    }
    if (!returned && place == Place::kFunction) in.Damaged("a region has no return");
    if (scope_.next != scope_.values.size()) in.Damaged("a region's number of values is wrong");

    scope_.values.resize(outer_size);
    scope_.next = outer_next;
    --depth_;
    return region;
  }

  std::vector<Region> ReadRegions(Cursor& in, Place place) {
    const auto [count, is_isolated] = in.FlaggedNumber();
    const auto read = [&, count = count](Cursor& from) {
      std::vector<Region> regions;
      for (size_t left = from.CheckedCount(count); left > 0; --left)
        regions.push_back(ReadRegion(from, place));
      return regions;
    };
    if (!is_isolated) return read(in);
    Cursor section = in.ExpectSection(bytecode::Section::kOps);
    if (bodies_ == Bodies::kSkip && place == Place::kFunction) return {Region()};
    Scope outer = std::exchange(scope_, {});
    std::vector<Region> regions = read(section);
    section.ExpectEnd("an op");
    scope_ = std::move(outer);
    return regions;
  }

  void ReadProperties(Cursor in, TableReader::OpName name, Attributes& attributes) {
    if (name.dialect == "vhlo") {
      const std::vector<std::string_view> names = bytecode::PropertyNames(name.name);
      if (names.empty() && !in.empty())
        Unimplemented("the op vhlo.{} is not supported", Printable(name.name.substr(0, 80)));
      for (const std::string_view property : names)
        attributes.Set(property, tables_.ReadAttribute(in));
    } else if (name.name == "manual_computation") {
      for (const char* const property : {"in_shardings", "manual_axes", "out_shardings"})
        attributes.Set(property, tables_.ReadAttribute(in));
    } else if (name.name == "sharding_constraint" || name.name == "reshard") {
      attributes.Set("sharding", tables_.ReadAttribute(in));
    } else if (name.name == "mesh") {
      const std::string mesh = tables_.ReadAttribute(in).text;
      module_.meshes.push_back(fmt::format("sdy.mesh {} = {}",
                                           Print(Attribute::Symbol(tables_.ReadAttribute(in).text)),
                                           mesh.substr(std::min(mesh.find('<'), mesh.size()))));
    } else if (name.name == "module") {
      module_.name = tables_.ReadOptionalAttribute(in).value_or(Attribute()).text;
      tables_.ReadOptionalAttribute(in);  // Its visibility.
    } else {
      return;
    }
    in.ExpectEnd("a set of properties");
  }

  // Adds to `region`, or to the module. Returns whether the op is a return.
  bool ReadOp(Cursor& in, Region& region, Place place) {
    const TableReader::OpName name = tables_.ReadOpName(in);
    const auto is = [&](std::string_view dialect, std::string_view op) {
      return name.dialect == dialect && name.name == op;
    };
    const uint8_t parts = in.Byte();
    if ((parts & ~op_has::kKnown) != 0) in.Damaged("an op has parts that StableHLO's never do");
    Cursor at_location = in;
    location_ = tables_.ReadLocation(in);
    Op op{.location = location_, .origin = ReadOrigin(at_location)};

    // Shardy's ops take builtin types, so they are among casts.
    const bool is_cast = is("builtin", "unrealized_conversion_cast");
    const bool is_return = is("vhlo", "return_v1") || is("sdy", "return");
    if (name.dialect == "sdy") op.kind = FindOp(fmt::format("sdy.{}", name.name));
    const bool is_kept = name.dialect == "vhlo" || op.kind != OpKind::kUnknown;
    const bool fits = place == Place::kTop ? is("builtin", "module")
                      : place == Place::kModule
                          ? is("vhlo", "func_v1") || is("sdy", "mesh")
                          : is_kept || is_cast || is_return || is("sdy", "sharding_group");
    if (!fits) {
      Unimplemented("the op {}.{} is not supported here", Printable(name.dialect.substr(0, 40)),
                    Printable(name.name.substr(0, 80)));
    }

    if ((parts & op_has::kAttributes) != 0) op.attributes = tables_.ReadAttribute(in).fields;
    if ((parts & op_has::kProperties) != 0)
      ReadProperties(tables_.ReadProperties(in), name, op.attributes);
    Types results;
    if ((parts & op_has::kResults) != 0) results = tables_.ReadTypes(in);
    if ((parts & op_has::kOperands) != 0) {
      for (size_t count = in.Count(); count > 0; --count) op.operands.push_back(ReadOperand(in));
    }
    if ((parts & op_has::kUseOrders) != 0) SkipUseOrders(in, results.size());
    if ((parts & op_has::kRegions) != 0)
      op.regions = ReadRegions(in, place == Place::kTop ? Place::kModule : Place::kFunction);
    location_ = op.location;

    if (place != Place::kFunction) {
      if (!results.empty()) in.Damaged("an op outside any function has results");
      if (place == Place::kTop) module_.attributes = std::move(op.attributes);
      if (name.dialect == "vhlo") AddFunction(in, std::move(op));
    } else if (is_return) {
      region.results = std::move(op.operands);
      return true;
    } else if (is_cast) {
      if (results != function_.TypesOf(op.operands)) in.Damaged("a cast changes a type");
      for (const ValueId value : op.operands) Define(in, value);
    } else if (is_kept) {
      if (name.dialect == "vhlo") bytecode::FromVhlo(name.name, op);
      for (Type& type : results)
        Define(in, op.results.emplace_back(function_.NewValue(std::move(type))));
      region.ops.push_back(std::move(op));
    }
    return false;
  }

  void AddFunction(const Cursor& in, Op op) {
    if (op.regions.size() != 1) in.Damaged("a function must have one body");
    Function function = std::exchange(function_, {});
    function.body = std::move(op.regions[0]);
    function.location = op.location;
    function.attributes = std::move(op.attributes);
    if (bodies_ == Bodies::kSkip && function.types.empty()) DeclareStatedValues(function);
    ApplyFunctionAttributes(function);
    module_.functions.push_back(std::move(function));
  }

  TableReader tables_;
  Module& module_;
  Bodies bodies_;
  Function function_;
  Scope scope_;
  Location location_;
  int depth_ = 0;
};

}  // namespace

Module ReadBytecode(std::string_view code, const std::string& source, Bodies bodies) {
  Module module{.source = source};
  std::optional<OpReader> reader;
  try {
    reader.emplace(code, module, bodies).Read();
    UnwrapChlo(module);
    CompleteParameterNames(module);
  } catch (const Error& error) {
    Fail(error.code(), "{}{}", module.Prefix(reader ? reader->location() : Location()),
         error.what());
  }
  return module;
}

}  // namespace assay::ir
