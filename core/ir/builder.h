// Building StableHLO from C++. Each op is checked as it is added:
//
//   Builder b;
//   Value x = b.Parameter({ElementType::kF32, {8}});
//   Module module = b.Finish({Apply(OpKind::kTanh, x * x + Like(x, 1))});
#pragma once

#include <functional>
#include <set>
#include <vector>

#include "assay/core/ir/module.h"

namespace assay::ir {

class Builder;

// A handle that is good for as long as its builder lives.
struct Value {
  Builder* builder = nullptr;
  ValueId id = 0;

  ArrayType type() const;
  ElementType element() const { return type().element; }
  Dims dims() const { return type().dims; }
  int64_t rank() const { return type().rank(); }
};

using Values = std::vector<Value>;

// Makes a region's results from its parameters. It may use values from outside.
using RegionBody = std::function<Values(const Values&)>;

class Builder {
 public:
  Builder();
  Builder(const Builder&) = delete;
  Builder& operator=(const Builder&) = delete;

  Value Parameter(Type type, Attributes attributes = {});

  // `declared` is needed only where the result types cannot be inferred.
  Values Emit(OpKind kind, const Values& operands, Attributes attributes = {},
              const Types& declared = {}, std::vector<Region> regions = {});

  Region MakeRegion(const Types& parameters, const RegionBody& body);

  // Gives the region that is being made one more parameter.
  Value RegionParameter(Type type);

  // Adds the functions of a module from ForLinking, unless they are there, and gives the last.
  const Function& Link(const Module& callee);
  Values Call(const Module& callee, const Values& arguments);

  // Later ops get this location.
  void set_location(Location location) { location_ = location; }

  const Type& TypeOf(ValueId value) const { return function_.types[value]; }

  // For a caller that takes ops back, or copies them in: the types of the values so far, and the
  // region that is being made.
  Function& function() { return function_; }
  Region& region() { return open_.back(); }

  // A module whose @main has the parameters and ops so far. The builder is then spent.
  Module Finish(const Values& results);

 private:
  std::vector<ValueId> Ids(const Values& values) const;

  Module linked_;
  std::set<std::string> linked_names_;
  Function function_;
  std::vector<Region> open_;  // The body, then each region that is being made.
  Location location_;
};

}  // namespace assay::ir
