#include "assay/core/ir/bytecode/writer.h"

#include <algorithm>

#include "assay/core/base/fail.h"
#include "assay/core/ir/bytecode/table_writer.h"
#include "assay/core/ir/bytecode/vhlo_ops.h"
#include "assay/core/ir/chlo/composites.h"

namespace assay::ir {
namespace {

using bytecode::Dialect;
using bytecode::Encoder;
namespace op_has = bytecode::op_has;

// An op, with its parts as numbers in the tables.
struct Record {
  Dialect dialect = Dialect::kVhlo;
  std::string name;
  Location location;
  Attributes attributes;
  Encoder properties;
  std::vector<uint64_t> results;
  std::vector<uint64_t> operands;
  size_t region_count = 0;
  Encoder regions;
  bool is_isolated = false;
};

class OpWriter {
 public:
  OpWriter(const Module& module, int64_t minor)
      : module_(module),
        minor_(minor),
        tables_(minor),
        is_sharded_(module.attributes.Integer("mhlo.num_partitions", 1) != 1) {}

  void Write(Encoder& file) {
    Record record{Dialect::kBuiltin, "module", {}, module_.attributes};
    record.properties.FlaggedNumber(
        module_.name.empty()
            ? 0
            : tables_.AddAttribute(Dialect::kBuiltin, Attribute::String(module_.name)),
        !module_.name.empty());
    record.properties.Number(0);  // It has no visibility.
    record.region_count = 1;
    record.is_isolated = true;
    record.regions.Number(1).Number(0).FlaggedNumber(module_.functions.size(), false);
    for (const Function& function : module_.functions) WriteFunction(function, record.regions);

    Encoder ops;
    ops.FlaggedNumber(1, false);
    where_ = {};
    WriteRecord(std::move(record), ops);
    tables_.Finish(ops, file);
  }

  // What was being written last.
  std::string Place() const {
    return module_.Prefix(where_) + (op_name_.empty() ? "" : std::string(op_name_) + ": ");
  }

 private:
  // On one device a sharding means nothing, and VHLO has no place for Shardy's.
  bool IsDropped(const Op& op) const {
    return (op.kind == OpKind::kShardingConstraint || op.kind == OpKind::kReshard) && !is_sharded_;
  }
  Attributes WithoutSharding(Attributes attributes) const {
    if (!is_sharded_) attributes.Take("sdy.sharding");
    attributes.Take("sdy.sharding_rule");
    return attributes;
  }

  void WriteRecord(Record record, Encoder& out) {
    const Attributes attributes = WithoutSharding(std::move(record.attributes));
    const auto bit = [](bool is_missing, uint8_t part) { return is_missing ? 0 : part; };
    out.Number(tables_.AddOpName(record.dialect, record.name));
    out.Byte(bit(attributes.entries().empty(), op_has::kAttributes) |
             bit(record.properties.bytes().empty(), op_has::kProperties) |
             bit(record.results.empty(), op_has::kResults) |
             bit(record.operands.empty(), op_has::kOperands) |
             bit(record.region_count == 0, op_has::kRegions));
    out.Number(tables_.AddLocation(module_.source, record.location));
    if (!attributes.entries().empty())
      out.Number(tables_.AddDictionary(Dialect::kBuiltin, attributes, record.dialect));
    if (!record.properties.bytes().empty())
      out.Number(tables_.AddProperties(std::move(record.properties)));
    for (const std::vector<uint64_t>* const list : {&record.results, &record.operands}) {
      if (!list->empty()) out.Number(list->size());
      for (const uint64_t item : *list) out.Number(item);
    }
    if (record.region_count == 0) return;
    out.FlaggedNumber(record.region_count, record.is_isolated);
    if (record.is_isolated) {
      out.AddSection(bytecode::Section::kOps, record.regions);
    } else {
      out.Bytes(record.regions.bytes());
    }
  }

  // MLIR wants one for each value, or none at all.
  uint64_t AddDictionaries(std::vector<Attributes> each, size_t count) {
    each.resize(count);
    std::vector<Attribute> items;
    items.reserve(count);
    for (Attributes& fields : each)
      items.push_back(
          {.kind = Attribute::Kind::kDictionary, .fields = WithoutSharding(std::move(fields))});
    if (std::ranges::all_of(items,
                            [](const Attribute& item) { return item.fields.entries().empty(); }))
      items.clear();
    return tables_.AddAttribute(Dialect::kVhlo, Attribute::List(std::move(items)));
  }

  void WriteFunction(const Function& function, Encoder& out) {
    function_ = &function;
    numbers_.assign(function.types.size(), 0);
    const Region& body = function.body;
    Record record{.name = "func_v1",
                  .location = function.location,
                  .attributes = function.attributes,
                  .region_count = 1,
                  .is_isolated = true};
    where_ = function.location;
    WriteRegion(body, 0, record.regions);
    where_ = function.location;
    op_name_ = {};
    const auto text = [&](const std::string& value) {
      return tables_.AddAttribute(Dialect::kVhlo, Attribute::String(value));
    };
    // arg_attrs, function_type, res_attrs, sym_name and sym_visibility.
    record.properties.Number(AddDictionaries(function.parameter_attributes, body.parameters.size()))
        .Number(tables_.AddTypeAttribute(tables_.AddFunctionType(function.TypesOf(body.parameters),
                                                                 function.TypesOf(body.results))))
        .Number(AddDictionaries(function.result_attributes, body.results.size()))
        .Number(text(function.name))
        .Number(text(function.is_public ? "public" : "private"));
    WriteRecord(std::move(record), out);
  }

  std::vector<uint64_t> Numbers(const std::vector<ValueId>& values) const {
    std::vector<uint64_t> numbers;
    numbers.reserve(values.size());
    for (const ValueId value : values) numbers.push_back(numbers_[value]);
    return numbers;
  }

  // A region's values are numbered from `first`, and those of the regions in it after them all.
  void WriteRegion(const Region& region, uint64_t first, Encoder& out) {
    uint64_t next = first;
    size_t op_count = 1;  // The return.
    for (const ValueId value : region.parameters) numbers_[value] = next++;
    for (const Op& op : region.ops) {
      if (IsDropped(op)) {
        numbers_[op.results.at(0)] = numbers_[op.operands.at(0)];
        continue;
      }
      ++op_count;
      for (const ValueId value : op.results) numbers_[value] = next++;
    }

    out.Number(1).Number(next - first).FlaggedNumber(op_count, !region.parameters.empty());
    if (!region.parameters.empty()) {
      out.Number(region.parameters.size());
      for (const ValueId value : region.parameters)
        out.FlaggedNumber(tables_.AddType(function_->types[value]), /*has a location*/ false);
      out.Byte(0);  // Their uses are in no special order.
    }
    for (const Op& op : region.ops) {
      if (!IsDropped(op)) WriteOp(op, next, out);
    }
    WriteRecord({.name = "return_v1", .operands = Numbers(region.results)}, out);
  }

  void WriteOp(const Op& op, uint64_t first_inside, Encoder& out) {
    Record record{.location = op.location,
                  .operands = Numbers(op.operands),
                  .region_count = op.regions.size()};
    for (const Region& region : op.regions) WriteRegion(region, first_inside, record.regions);
    where_ = op.location;
    op_name_ = op.name();
    bytecode::VhloOp vhlo = bytecode::ToVhlo(op, minor_);
    record.name = std::move(vhlo.name);
    record.attributes = std::move(vhlo.others);
    for (const Attribute& property : vhlo.properties)
      record.properties.Number(tables_.AddAttribute(Dialect::kVhlo, property));
    for (const ValueId value : op.results)
      record.results.push_back(tables_.AddType(function_->types[value]));
    WriteRecord(std::move(record), out);
  }

  const Module& module_;
  int64_t minor_;
  bytecode::TableWriter tables_;
  bool is_sharded_;
  const Function* function_ = nullptr;
  std::vector<uint64_t> numbers_;  // By ValueId.
  Location where_;
  std::string_view op_name_;
};

}  // namespace

std::string WriteBytecode(Module module, BytecodeVersion version) {
  const std::string name = ToString(version);
  if (version < kOldestBytecodeVersion || version > kBytecodeVersion)
    Unimplemented("Assay cannot write bytecode for StableHLO {}", name);
  WrapChlo(module);
  Encoder file;
  file.Bytes(kBytecodeMagic).Number(bytecode::kFormatVersion);
  file.Bytes(bytecode::kProducerPrefix).Bytes(name).Byte(0);
  OpWriter writer(module, version[1]);
  try {
    writer.Write(file);
  } catch (const Error& error) {
    Fail(error.code(), "{}{}", writer.Place(), error.what());
  }
  return file.Take();
}

std::string WriteOldestBytecode(const Module& module) {
  for (BytecodeVersion version = kPlainBytecodeVersion;; ++version[1]) {
    try {
      return WriteBytecode(module, version);
    } catch (const Error&) {
      if (version == kBytecodeVersion) throw;
    }
  }
}

}  // namespace assay::ir
