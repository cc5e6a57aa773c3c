#include "assay/core/ir/passes/call_origins.h"

#include <utility>

#include "assay/core/ir/origin.h"

namespace assay::ir {
namespace {

// A name that starts at the program's root, as the call's does, leads through the first call.
std::string_view NameWithinCallee(std::string_view own, std::string_view call) {
  const size_t root = call.find('/');
  if (root == std::string_view::npos || !own.starts_with(call.substr(0, root + 1))) return own;
  return own.substr(own.rfind('/') + 1);
}

}  // namespace

CallOrigins::Shared CallOrigins::Compose(const Shared& own, const Function& callee,
                                         const Shared& call) {
  if (!call) return own;
  if (!own || bytes_left_ <= 0) return call;
  Shared& made = made_[{own.get(), &callee, call.get()}];
  if (made) return made;

  Origin origin{JoinNames(call->name, NameWithinCallee(own->name, call->name))};
  for (const SourceLine& frame : own->frames) {
    if (IsCallSite(callee, frame)) break;
    origin.frames.push_back(frame);
  }
  for (const SourceLine& frame : call->frames) {
    if (origin.frames.size() >= kMaxFrames) break;
    origin.frames.push_back(frame);
  }
  bytes_left_ -= static_cast<int64_t>(BytesOf(origin));
  made = std::make_shared<const Origin>(std::move(origin));
  return made;
}

bool CallOrigins::IsCallSite(const Function& callee, const SourceLine& frame) {
  if (!std::exchange(has_call_sites_, true)) {
    for (const Function& function : module_.functions) {
      Walk(function.body, [&](const Op& op) {
        if (!op.origin || op.origin->frames.empty() || op.callee().empty()) return;
        const SourceLine& site = op.origin->frames[0];
        call_sites_.emplace(op.callee(), site.line, site.file, site.function);
      });
    }
  }
  return call_sites_.contains({callee.name, frame.line, frame.file, frame.function});
}

}  // namespace assay::ir
