// A compiled program: kernels, and the steps that launch them.
//
// Steps work on numbered slots, each of which holds a reference to device memory or nothing. Memory
// is written only while one slot alone refers to it, so slots can share it freely.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "assay/core/base/array.h"
#include "assay/core/ir/passes/cost.h"
#include "assay/plugins/compiler/kernel.h"
#include "assay/plugins/compiler/library_call.h"
#include "assay/plugins/compiler/request.h"
#include "assay/plugins/compiler/target.h"

namespace assay::compiler {

using Slot = int32_t;
using Slots = std::vector<Slot>;

inline RowTransform DescribeTransform(const ArrayType& matrix) {
  return {matrix.element, matrix.dims[0], matrix.dims[1]};
}

struct Step;
using Steps = std::vector<Step>;

struct Allocate {
  Slot slot;
  size_t bytes;
};

struct LoadConstant {
  Slot slot;
  int constant;
};

struct Launch {
  int kernel;
  Slots buffers;
  int64_t parameter = 0;
};

struct Call {
  LibraryCall call;
  Slots buffers;
};

// Has one of the plan's requests served, which gives each result new memory.
struct Serve {
  size_t request;
  Slots operands;
  Slots results;
};

// Each of `to` comes to share the memory that its partner in `from` had before the step.
struct Share {
  Slots to;
  Slots from;
};

// Gives the slot a copy of its memory, unless nothing else refers to that.
struct MakeWritable {
  Slot slot;
  size_t bytes;
};

struct Release {
  Slots slots;
};

// Runs `condition`, and then `body` and all again for as long as the bool in `predicate` is true.
struct Loop {
  Steps condition;
  Slot predicate;
  Steps body;
};

// A loop whose length is known, so that the host need not wait for the device at each step.
struct Repeat {
  int64_t trips;
  Steps body;
};

// Runs the branch that the scalar in `selector` picks. One that is out of range picks the last.
struct Branch {
  Slot selector;
  ElementType selector_type;  // bool or i32
  std::vector<Steps> branches;
  Slots results;  // Every branch fills these.
};

struct Step {
  std::variant<Allocate, LoadConstant, Launch, Call, Serve, Share, MakeWritable, Release, Loop,
               Repeat, Branch>
      action;
};

struct Plan {
  std::string name;
  ir::Cost cost;
  std::vector<ArrayType> parameter_types;
  std::vector<ArrayType> result_types;
  std::vector<bool> result_is_token;  // At either end, a token is an empty array.

  std::vector<Kernel> kernels;
  std::vector<HostArray> constants;
  std::optional<int> process_constant;  // In this u32, each process is to have its own number.
  std::vector<Request> requests;

  int slot_count = 0;
  Slots parameters;
  Slots results;
  Steps steps;
};

}  // namespace assay::compiler
