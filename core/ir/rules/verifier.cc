#include "assay/core/ir/rules/verifier.h"

#include <algorithm>
#include <map>

#include "assay/core/base/fail.h"
#include "assay/core/ir/rules/type_rules.h"

namespace assay::ir {
namespace {

constexpr int kMaxCallDepth = 200;

const Type* FindUnsized(const Function& function, const std::vector<ValueId>& values) {
  for (const ValueId value : values) {
    if (const Type* const found = function.types[value].FindUnsized()) return found;
  }
  return nullptr;
}

const Type* FindUnsized(const Function& function, const Op& op) {
  for (const auto* values : {&op.operands, &op.results}) {
    if (const Type* const found = FindUnsized(function, *values)) return found;
  }
  for (const Region& region : op.regions) {
    if (const Type* const found = FindUnsized(function, region.parameters)) return found;
  }
  return nullptr;
}

class Verifier {
 public:
  explicit Verifier(const Module& module) : module_(module) {
    for (const Function& function : module.functions) {
      if (!nodes_.emplace(function.name, Node{&function}).second) {
        Invalid("{}the function @{} is defined twice", module.Prefix(function.location),
                function.name);
      }
    }
  }

  void Run() {
    for (const Function& function : module_.functions) {
      Walk(function.body, [&](const Op& op) {
        try {
          VerifyOp(function, op);
        } catch (const Error& error) {
          Fail(error.code(), "{}{}: {}", module_.Prefix(op.location), op.name(), error.what());
        }
      });
    }
    for (auto& [name, node] : nodes_) Height(node, 0);
  }

 private:
  struct Node {
    const Function* function;
    std::vector<Node*> callees;
    int height = 0;  // The longest chain of calls from here, once known. -1 while finding it.
  };

  void VerifyOp(const Function& function, const Op& op) {
    const Types declared = function.TypesOf(op.results);
    if (op.kind == OpKind::kCall || op.kind == OpKind::kComposite) {
      const auto found = nodes_.find(op.callee());
      Require(found != nodes_.end(), "there is no function @{}", op.callee());
      const Function& callee = *found->second.function;
      const Types parameters = callee.TypesOf(callee.body.parameters);
      const Types results = callee.TypesOf(callee.body.results);
      if (parameters != function.TypesOf(op.operands) || results != declared) {
        Invalid("the types do not match @{}, which is {} -> {}", callee.name, ToString(parameters),
                ToString(results));
      }
      nodes_.at(function.name).callees.push_back(&found->second);
    }
    if (FindUnsized(function, op) != nullptr) return VerifySymbolic(op, function);
    if (op.kind == OpKind::kUniformQuantize || op.kind == OpKind::kUniformDequantize) {
      const bool quantizes = op.kind == OpKind::kUniformQuantize;
      Require(std::ranges::any_of(quantizes ? declared : function.TypesOf(op.operands),
                                  &Type::is_quantized),
              "its {} must be quantized", quantizes ? "result" : "operand");
    }
    if (const Types inferred = InferResultTypes(op, function, declared); inferred != declared) {
      Invalid("the results must be {}, not {}", ToString(inferred), ToString(declared));
    }
  }

  int Height(Node& node, int depth) {
    const auto reject = [&](std::string_view why) {
      Invalid("{}@{} {}", module_.Prefix(node.function->location), node.function->name, why);
    };
    if (node.height < 0) reject("calls itself, and StableHLO has no recursion");
    if (depth + node.height > kMaxCallDepth)
      reject(fmt::format("is in a chain of over {} calls", kMaxCallDepth));
    if (node.height > 0) return node.height;
    node.height = -1;
    int below = 0;
    for (Node* const callee : node.callees) below = std::max(below, Height(*callee, depth + 1));
    return node.height = below + 1;
  }

  const Module& module_;
  std::map<std::string_view, Node> nodes_;
};

}  // namespace

void Verify(const Module& module) { Verifier(module).Run(); }

void RequireKnown(const Module& module, const Function& function) {
  const auto require_no = [&](const Type* unsized, Location where) {
    if (unsized != nullptr)
      Unimplemented("{}the type {} is not supported", module.Prefix(where), unsized->ToString());
  };
  require_no(FindUnsized(function, function.body.parameters), function.location);
  Walk(function.body, [&](const Op& op) {
    if (op.kind == OpKind::kUnknown)
      Unimplemented("{}the op {} is not supported", module.Prefix(op.location), op.name());
    require_no(FindUnsized(function, op), op.location);
  });
}

}  // namespace assay::ir
