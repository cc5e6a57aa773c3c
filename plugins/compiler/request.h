// What a plan asks of the world outside its device: of the program's other processes, or of the
// host. The SDK serves these, for every backend.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "assay/core/ir/collectives.h"

namespace assay::compiler {

// Whole arrays pass between processes, each of which first posts and then takes. Those from one
// process to another in one lane arrive in order.
struct Exchange {
  static constexpr int64_t kCollectiveLane = -1;  // Any other is a channel's id.
  static constexpr int64_t kNobody = -1;

  struct Post {
    size_t operand;
    int64_t to;
  };

  int64_t lane = kCollectiveLane;
  // These two are by process.
  std::vector<std::vector<Post>> posts;
  std::vector<Dims> senders;  // Of each result. One from kNobody is all zeros.
};

// The operands go to the host, or the results come from it. Infeed and outfeed have channel 0.
struct HostTransfer {
  int64_t channel;
};

// A custom call that the host runs. Its arrays are in the layouts that it asks for.
struct CustomCall {
  std::string target;
  ir::Attributes config;
  // Unlike those of the request, these have their tokens, and their dimensions in the usual order.
  ir::Types operands;
  ir::Types results;
  // For each of the request's results that must start as one of its operands, that operand.
  std::map<size_t, size_t> aliases;
};

struct Request {
  std::variant<Exchange, HostTransfer, CustomCall> work;
  std::vector<ArrayType> operands;
  std::vector<ArrayType> results;
};

// What the compiler needs to know of that world.
struct Surroundings {
  ir::Grid grid;
  std::function<bool(std::string_view target)> has_custom_call;  // Empty if there are none.
};

}  // namespace assay::compiler
