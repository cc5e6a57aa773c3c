// Collectives, transfers and the host's custom calls, as requests and the ops around them.
#pragma once

#include "assay/core/ir/builder.h"
#include "assay/plugins/compiler/request.h"

namespace assay::compiler {

// In a simplified function a request is a custom call, and replica_id gives the process's number.
size_t RequestOf(const ir::Op& op);

class RequestWriter {
 public:
  // It must be made before the function's first op. Each request is added to `requests`.
  RequestWriter(const ir::Module& module, const Surroundings& surroundings, ir::Builder& builder,
                std::vector<Request>& requests);

  // In these, `operands` and the results have no tokens.
  //
  // `combine` is the body of the op's region, if it has one.
  ir::Values Collective(const ir::Op& op, const ir::Values& operands, const ir::Types& results,
                        const ir::RegionBody& combine);
  ir::Values Transfer(const ir::Op& op, const ir::Values& operands, const ir::Types& results);
  // `call` has the op's target, attributes and types.
  ir::Values Call(const ir::Op& op, CustomCall call, ir::Values operands);
  ir::Value Id(ir::OpKind kind);

 private:
  // The processes that work together, in order.
  struct Groups {
    int64_t largest = 0;
    bool are_even = true;
    std::vector<Dims> of_process;  // Empty for one that is in no group.
    Dims ranks;                    // Each process's place in its group.
  };
  struct Source {
    int64_t process;
    size_t operand;
  };

  Groups GroupsOf(const ir::Op& op) const;
  std::vector<Dims> ProcessGroups(const ir::Op& op) const;
  ir::Value Own(const Dims& table);

  ir::Values Ask(decltype(Request::work) work, const ir::Values& operands,
                 const ir::Types& results);
  // `source` says where a process gets each of `count` results, which are like the first operand.
  ir::Values Fetch(const ir::Values& operands, int64_t count,
                   const std::function<Source(int64_t process, int64_t result)>& source);
  // From each member in turn: its only operand, or with one for each member, that for this one.
  ir::Values FromMembers(const Groups& groups, const ir::Values& operands);

  ir::Value Fold(const Groups& groups, const ir::Values& parts, const ir::RegionBody& combine);
  ir::Value AllReduce(const Groups& groups, ir::Value x, const ir::RegionBody& combine);
  ir::Value Broadcast(const Groups& groups, ir::Value x, std::optional<ir::Value> root);
  ir::Value Permute(const ir::Op& op, ir::Value x);
  ir::Value OneOfCollective(const ir::Op& op, const Groups& groups, ir::Value x,
                            const ArrayType& result, std::optional<ir::Value> root,
                            const ir::RegionBody& combine);

  const ir::Module& module_;
  ir::Grid grid_;
  ir::Builder& builder_;
  std::vector<Request>& requests_;
  ir::Value process_;  // Only if there are several.
};

}  // namespace assay::compiler
