#include "assay/plugins/compiler/partition/propagation.h"

#include <algorithm>
#include <numeric>

#include "assay/plugins/compiler/partition/factors.h"

namespace assay::compiler {
namespace {

using ir::Cut;
using ir::Op;
using ir::OpKind;
using ir::ValueId;

class Propagator {
 public:
  Propagator(const ir::Function& function, const ir::ShardingReader& reader)
      : function_(function), reader_(reader), states_(function.types.size()) {
    for (size_t id = 0; id < states_.size(); ++id) {
      const int64_t rank = function.types[id].is_array() ? function.types[id].array.rank() : 0;
      states_[id] = {ir::Sharding::Replicated(rank), std::vector(rank, true)};
    }
  }

  std::vector<ir::Sharding> Run() && {
    const ir::Region& body = function_.body;
    for (size_t i = 0; i < body.parameters.size(); ++i) {
      const ValueId id = body.parameters[i];
      const auto stated = reader_.OfPort(function_.parameter_attributes, i, function_.types[id]);
      if (stated) State(id, *stated);
      // The caller has already placed it.
      states_[id].open.assign(states_[id].open.size(), false);
      states_[id].is_stated = true;
    }
    Collect(body, Cut());
    for (size_t i = 0; i < body.results.size(); ++i) {
      const ValueId id = body.results[i];
      if (const auto stated = reader_.OfPort(function_.result_attributes, i, function_.types[id]))
        links_.push_back([this, id, stated] { OfferAll(id, stated->sharding); });
    }
    // What passes straight through an op is decided first, as it never costs a transfer.
    Settle(plain_links_);
    links_.insert(links_.end(), plain_links_.begin(), plain_links_.end());
    Settle(links_);

    std::vector<ir::Sharding> shardings;
    shardings.reserve(states_.size());
    for (ValueState& state : states_) shardings.push_back(std::move(state.sharding));
    return shardings;
  }

 private:
  struct ValueState {
    ir::Sharding sharding;
    std::vector<bool> open;
    bool is_stated = false;
    Cut instances;  // Of the manual computations that it is in.
  };
  using Link = std::function<void()>;
  struct End {
    ValueId value;
    size_t axis;
  };

  void Settle(const std::vector<Link>& links) {
    do {
      changed_ = false;
      for (const Link& link : links) link();
      for (auto link = links.rbegin(); link != links.rend(); ++link) (*link)();
    } while (changed_);
  }

  // Takes as much of the cut as adds to what the dimension has, and fits with the other dimensions.
  void Offer(ValueId id, size_t axis, const Cut& offered) {
    ValueState& state = states_[id];
    const Cut& current = state.sharding.dims[axis];
    if (offered.count <= current.count || !state.open[axis]) return;
    const int64_t size = function_.ArrayOf(id).dims[axis];
    for (int64_t count = offered.count; count > current.count; --count) {
      if (offered.count % count != 0 || size % count != 0 || size == 0) continue;
      std::vector<Cut> cuts = state.sharding.AllCuts();
      cuts[axis] = offered.Major(count);
      cuts.push_back(state.instances);
      if (!cuts[axis].After(current) || !ir::AreIndependent(cuts)) continue;
      state.sharding.dims[axis] = std::move(cuts[axis]);
      changed_ = true;
      return;
    }
  }

  void OfferTerms(ValueId id, const Cut& terms) {
    ValueState& state = states_[id];
    if (terms.is_whole() || state.is_stated || !state.sharding.terms.is_whole()) return;
    std::vector<Cut> cuts = state.sharding.dims;
    cuts.push_back(terms);
    if (!ir::AreIndependent(cuts)) return;
    state.sharding.terms = terms;
    changed_ = true;
  }

  void OfferAll(ValueId id, const ir::Sharding& sharding) {
    OfferTerms(id, sharding.terms);
    for (size_t axis = 0; axis < states_[id].open.size(); ++axis)
      Offer(id, axis, sharding.dims[axis]);
  }

  void State(ValueId id, const ir::Annotation& annotation) {
    if (!function_.types[id].is_array()) return;
    OfferAll(id, annotation.sharding);
    states_[id].open = annotation.open;
    states_[id].is_stated = true;
  }

  // The values are to be sharded alike.
  void Tie(std::vector<ValueId> values) {
    plain_links_.emplace_back([this, values = std::move(values)] {
      for (const ValueId from : values) {
        for (const ValueId to : values) {
          if (to != from) OfferAll(to, states_[from].sharding);
        }
      }
    });
  }

  // Each group of dimensions is to be cut alike.
  Link LinkOf(std::vector<std::vector<End>> groups) {
    return [this, groups = std::move(groups)] {
      for (const std::vector<End>& ends : groups) {
        for (const End& from : ends) {
          const Cut cut = states_[from.value].sharding.dims[from.axis];
          for (const End& to : ends) Offer(to.value, to.axis, cut);
        }
      }
    };
  }

  void LinkFactors(const Op& op) {
    const Factors factors = FactorsOf(op, function_);
    std::vector<std::vector<End>> groups(factors.roles.size());
    const auto add = [&](const std::vector<ValueId>& values, const std::vector<Dims>& of_each) {
      for (size_t i = 0; i < values.size(); ++i) {
        for (size_t axis = 0; axis < of_each[i].size(); ++axis) {
          if (of_each[i][axis] != Factors::kNone)
            groups[of_each[i][axis]].push_back({values[i], axis});
        }
      }
    };
    add(op.results, factors.results);
    add(op.operands, factors.operands);
    const bool is_plain =
        ir::IsElementwise(op.kind) || ir::IsPlacement(op) || op.kind == OpKind::kTranspose;
    if (!groups.empty()) (is_plain ? plain_links_ : links_).push_back(LinkOf(std::move(groups)));
  }

  void LinkReshape(ValueId from, ValueId to) {
    plain_links_.emplace_back([this, from, to] {
      OfferAll(to, {ReshapeCuts(function_.ArrayOf(from).dims, states_[from].sharding.dims,
                                function_.ArrayOf(to).dims)});
    });
  }

  void LinkPort(ValueId outer, ValueId inner, const ir::ManualComputation::Port& port) {
    if (!function_.types[outer].is_array()) return;
    links_.emplace_back([this, outer, inner, port] {
      ir::ManualComputation::Port known = port;
      for (size_t axis = 0; axis < port.manual.dims.size(); ++axis) {
        const auto rest = states_[outer].sharding.dims[axis].After(port.manual.dims[axis]);
        if (rest) Offer(inner, axis, *rest);
        if (port.rest.open[axis])
          known.rest.sharding.dims[axis] = states_[inner].sharding.dims[axis];
      }
      OfferAll(outer, known.Whole());
    });
  }

  void CollectManual(const Op& op, const Cut& instances) {
    const ir::ManualComputation manual = reader_.OfManual(op, function_);
    const ir::Region& body = op.regions[0];
    for (size_t i = 0; i < op.operands.size(); ++i) {
      State(body.parameters[i], manual.operands[i].rest);
      LinkPort(op.operands[i], body.parameters[i], manual.operands[i]);
    }
    Collect(body, instances.Then(manual.instances));
    for (size_t i = 0; i < op.results.size(); ++i) {
      const ir::ManualComputation::Port& port = manual.results[i];
      State(op.results[i], {port.Whole(), port.rest.open});
      OfferAll(body.results[i], port.rest.sharding);
      LinkPort(op.results[i], body.results[i], port);
    }
  }

  void TieThrough(const Op& op) {
    const bool is_branch = op.kind == OpKind::kIf || op.kind == OpKind::kCase;
    for (size_t i = 0; i < op.results.size(); ++i) {
      std::vector<ValueId> values = {op.results[i]};
      if (!is_branch) values.push_back(op.operands[i]);
      for (const ir::Region& region : op.regions) {
        if (!is_branch) values.push_back(region.parameters[i]);
        if (is_branch || &region == &op.regions.back()) values.push_back(region.results[i]);
      }
      Tie(std::move(values));
    }
  }

  void Collect(const ir::Region& region, const Cut& instances) {
    for (const ValueId id : region.parameters) states_[id].instances = instances;
    for (const Op& op : region.ops) {
      for (const ValueId id : op.results) states_[id].instances = instances;
      if (op.kind == OpKind::kManualComputation) {
        CollectManual(op, instances);
        continue;
      }
      const std::vector<ir::Annotation> stated = reader_.OfResults(op, function_);
      for (size_t i = 0; i < std::min(stated.size(), op.results.size()); ++i)
        State(op.results[i], stated[i]);
      for (const ir::Region& inner : op.regions) Collect(inner, instances);
      CollectLinks(op, stated);
    }
  }

  void CollectLinks(const Op& op, const std::vector<ir::Annotation>& stated) {
    switch (op.kind) {
      case OpKind::kCase:
      case OpKind::kIf:
      case OpKind::kOptimizationBarrier:
      case OpKind::kWhile:
        return TieThrough(op);
      case OpKind::kReshape:
        LinkReshape(op.operands[0], op.results[0]);
        return LinkReshape(op.results[0], op.operands[0]);
      case OpKind::kReshard:
        return;
      default:
        // The first constraint on a value says how to make it, and not only where to send it.
        if (ir::IsPlacement(op) && !stated.empty() && !states_[op.operands[0]].is_stated)
          State(op.operands[0], stated[0]);
        return LinkFactors(op);
    }
  }

  const ir::Function& function_;
  const ir::ShardingReader& reader_;
  std::vector<ValueState> states_;
  std::vector<Link> plain_links_;
  std::vector<Link> links_;
  bool changed_ = false;
};

}  // namespace

std::vector<ir::Sharding> PropagateShardings(const ir::Function& function,
                                             const ir::ShardingReader& reader) {
  return Propagator(function, reader).Run();
}

}  // namespace assay::compiler
