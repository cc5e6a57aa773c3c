// The origins of ops that are copied out of a function to one of its calls.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string_view>
#include <tuple>

#include "assay/core/ir/module.h"

namespace assay::ir {

// JAX writes a function such as @_where once for all its calls. The locations of its ops stop at
// the function's edge or, from some releases, go on through whichever call was traced first.
class CallOrigins {
 public:
  using Shared = std::shared_ptr<const Origin>;

  // The module must outlive this.
  explicit CallOrigins(const Module& module) : module_(module) {}

  // For an op of `callee` whose origin is `own`: its name under that of `call`, and its frames
  // within the callee and then those of `call`. Either may be null. Once very many have been made,
  // it gives `call` itself.
  Shared Compose(const Shared& own, const Function& callee, const Shared& call);

 private:
  // A callee's name, and the line, file and function of a call to it.
  using CallSite = std::tuple<std::string_view, int, std::string_view, std::string_view>;

  bool IsCallSite(const Function& callee, const SourceLine& frame);

  const Module& module_;
  bool has_call_sites_ = false;
  std::set<CallSite> call_sites_;
  std::map<std::tuple<const Origin*, const Function*, const Origin*>, Shared> made_;
  int64_t bytes_left_ = int64_t{64} << 20;
};

}  // namespace assay::ir
