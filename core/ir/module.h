// A StableHLO module in memory. It is plain data: copy it, change it, then verify it.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "assay/core/ir/attribute.h"
#include "assay/core/ir/ops.h"
#include "assay/core/ir/type.h"

namespace assay::ir {

// An index into Function::types.
using ValueId = int32_t;

struct Location {
  int line = 0;  // From 1. Zero if the op was not read from text.
  int column = 0;
};

struct SourceLine {
  bool operator==(const SourceLine&) const = default;

  std::string file;
  int line = 0;
  std::string function;  // Empty if it is not known.
};

// Where an op came from in the program that was exported, as its debug location says.
struct Origin {
  std::string name;                // Such as "jit(model)/encoder/dot_general". It may be empty.
  std::vector<SourceLine> frames;  // From the innermost call outwards.
};

struct Op;

// One block. Its ops may use the values of the regions around it.
struct Region {
  std::vector<ValueId> parameters;
  std::vector<Op> ops;
  std::vector<ValueId> results;
};

struct Op {
  OpKind kind = OpKind::kUnknown;
  std::string unknown_name;
  std::vector<ValueId> operands;
  std::vector<ValueId> results;
  Attributes attributes;
  std::vector<Region> regions;
  Location location;
  std::shared_ptr<const Origin> origin;  // Null if it has no debug location.

  std::string_view name() const {
    return kind == OpKind::kUnknown ? unknown_name : Info(kind).name;
  }

  // The function that a call or a composite stands for. Empty for other ops.
  std::string_view callee() const;
};

struct Function {
  std::string name;
  bool is_public = true;
  Region body;
  Types types;  // Of every value, in every region.
  Attributes attributes;
  std::vector<Attributes> parameter_attributes;  // Each may be shorter than what it describes.
  std::vector<Attributes> result_attributes;
  Location location;
  // From the parameters' debug locations, such as "params['dense']['kernel']". There may be none,
  // and any may be empty.
  std::vector<std::string> parameter_names;

  ValueId NewValue(Type type);
  Types TypesOf(std::span<const ValueId> values) const;
  const ArrayType& ArrayOf(ValueId value) const { return types[value].array; }
};

struct Module {
  std::string name;
  std::string source;  // The file that locations refer to.
  Attributes attributes;
  std::vector<Function> functions;
  std::vector<std::string> meshes;  // Each `sdy.mesh`, as it was written.

  const Function* Find(std::string_view function) const;
  // @main, or else the only function. Throws if there is neither.
  const Function& Entry() const;

  // "file:3:5: ", or less if less is known.
  std::string Prefix(Location location) const;
};

// Visits each op, and then the ops in its regions.
void Walk(const Region& region, const std::function<void(const Op&)>& visit);

// The values that an op reads: its operands, and those that its regions take from outside.
std::vector<ValueId> UsedValues(const Op& op);

}  // namespace assay::ir
