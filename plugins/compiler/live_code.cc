#include "assay/plugins/compiler/live_code.h"

#include <algorithm>
#include <map>

namespace assay::compiler {
namespace {

bool HasEffect(Opcode opcode) {
  return (opcode >= Opcode::kStore && opcode <= Opcode::kBarrier) || opcode >= Opcode::kFor;
}

}  // namespace

std::vector<bool> LiveCode(const Kernel& kernel) {
  std::multimap<int, int> writes;
  std::vector<int> pending;
  for (int i = 0; i < std::ssize(kernel.code); ++i) {
    if (kernel.code[i].opcode == Opcode::kWrite) writes.emplace(kernel.code[i].operands[0], i);
    if (HasEffect(kernel.code[i].opcode)) pending.push_back(i);
  }
  std::vector<bool> live(kernel.code.size());
  while (!pending.empty()) {
    const int i = pending.back();
    pending.pop_back();
    if (i == Instruction::kNone || live[i]) continue;
    live[i] = true;
    std::ranges::copy(kernel.code[i].operands, std::back_inserter(pending));
    for (auto [write, end] = writes.equal_range(i); write != end; ++write)
      pending.push_back(write->second);
  }
  return live;
}

}  // namespace assay::compiler
