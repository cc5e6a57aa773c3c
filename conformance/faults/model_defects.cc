// Defects for `assay compare`. Most strike only among certain ops, or at a model's sizes.
#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>

#include "assay/conformance/faults/planting.h"
#include "assay/conformance/faults/removed_calls.h"
#include "assay/core/ir/passes/inliner.h"

namespace assay::faults {
namespace {

// Which op makes each value of a function, in which region, and how often the value is used.
class ValueFlow {
 public:
  explicit ValueFlow(const ir::Function& function) : facts_(function.types.size()) {
    Add(function.body);
  }

  // Null unless an op of this kind makes it.
  const ir::Op* Maker(ir::ValueId value, ir::OpKind kind) const {
    const ir::Op* const maker = facts_[value].maker;
    return maker != nullptr && maker->kind == kind ? maker : nullptr;
  }
  // Returning a value is a use.
  bool HasOneUse(ir::ValueId value) const { return facts_[value].uses == 1; }
  bool ShareARegion(ir::ValueId a, ir::ValueId b) const {
    return facts_[a].region == facts_[b].region;
  }

 private:
  struct Facts {
    const ir::Op* maker = nullptr;
    const ir::Region* region = nullptr;
    int uses = 0;
  };

  void Add(const ir::Region& region) {
    for (const ir::Op& op : region.ops) {
      for (const ir::ValueId operand : op.operands) ++facts_[operand].uses;
      for (const ir::ValueId result : op.results) facts_[result] = {&op, &region};
      for (const ir::Region& inner : op.regions) Add(inner);
    }
    for (const ir::ValueId result : region.results) ++facts_[result].uses;
  }

  std::vector<Facts> facts_;
};

ChosenOps OpsWhere(const ir::Function& function, ir::OpKind kind,
                   const std::function<bool(const ir::Op&)>& holds) {
  ChosenOps ops = OpsOfKind(function, kind);
  std::erase_if(ops, [&](const ir::Op* op) { return !holds(*op); });
  return ops;
}

// Whether each element's place in row-major order compares so with `place`.
ir::Value PlaceIs(ir::Value x, std::string_view direction, int64_t place) {
  const ir::Value places = ir::Iota(*x.builder, {ElementType::kI64, {x.type().size()}}, 0);
  return Reshape(Compare(places, direction, Like(places, static_cast<double>(place))), x.dims());
}

ChosenOps MultipliesThatOnlyFeedAnAdd(const ir::Function& function) {
  const ValueFlow flow(function);
  ChosenOps multiplies;
  for (const ir::Op* const add : OpsOfKind(function, ir::OpKind::kAdd)) {
    for (const ir::ValueId term : add->operands) {
      const ir::Op* const multiply = flow.Maker(term, ir::OpKind::kMultiply);
      if (multiply != nullptr && flow.HasOneUse(term) && flow.ShareARegion(term, add->results[0]) &&
          function.ArrayOf(term).element == ElementType::kF32)
        multiplies.insert(multiply);
    }
  }
  return multiplies;
}

bool RoundFusedMultiplies(ir::Module& module) {
  const auto to_bf16 = [](const ir::Op& /*op*/, const ir::Values& x) {
    return ir::Values{WithFractionBits(x.back(), 7)};
  };
  return WrapOps(module, MultipliesThatOnlyFeedAnAdd, /*before=*/false, to_bf16);
}

// `side` is the operand of the add that is the product.
bool SkipLastRowOfBias(ir::Module& module, size_t side) {
  const auto choose = [side](const ir::Function& function) {
    const ValueFlow flow(function);
    return OpsWhere(function, ir::OpKind::kAdd, [&](const ir::Op& add) {
      const ir::ValueId product = add.operands[side];
      return flow.Maker(product, ir::OpKind::kDotGeneral) != nullptr && flow.HasOneUse(product);
    });
  };
  const auto skip = [side](const ir::Op& /*op*/, const ir::Values& x) {
    const ir::Value sum = x.back();
    const int64_t row_size = sum.rank() == 0 ? 1 : sum.dims().back();
    return ir::Values{Select(PlaceIs(sum, "GE", sum.type().size() - row_size), x[side], sum)};
  };
  return WrapOps(module, choose, /*before=*/false, skip);
}

// The first pass gives both operands another use, so a sum of two products is struck once.
bool SkipLastRowOfEachBias(ir::Module& module) {
  const bool on_the_left = SkipLastRowOfBias(module, 0);
  const bool on_the_right = SkipLastRowOfBias(module, 1);
  return on_the_left || on_the_right;
}

ChosenOps TanhsInLoops(const ir::Function& function) {
  ChosenOps tanhs;
  for (const ir::Op* const loop : OpsOfKind(function, ir::OpKind::kWhile)) {
    ir::Walk(loop->regions[1], [&](const ir::Op& op) {
      if (op.kind == ir::OpKind::kTanh) tanhs.insert(&op);
    });
  }
  return tanhs;
}

bool EnlargeTanhsInLoops(ir::Module& module) {
  // One function may be called both from a loop and from outside it.
  const auto is_a_call = [](const ir::Op& call, const ir::Function& /*caller*/) {
    return !IsChloComposite(call);
  };
  ir::Function flat = ir::Inline(module, module.Entry(), is_a_call);
  const auto entry = std::ranges::find(module.functions, flat.name, &ir::Function::name);
  *entry = std::move(flat);
  const auto enlarge = [](const ir::Op& /*op*/, const ir::Values& x) {
    const ElementType element = x.back().element();
    // The 16-bit floats have no number near enough to 1.02.
    const ir::Value wide = Convert(x.back(), ByteWidth(element) < 4 ? ElementType::kF32 : element);
    return ir::Values{Convert(wide * Like(wide, 1.02), element)};
  };
  return WrapOps(module, TanhsInLoops, /*before=*/false, enlarge);
}

bool LoseLastOf1536Terms(ir::Module& module) {
  const auto choose = [](const ir::Function& function) {
    return OpsWhere(function, ir::OpKind::kDotGeneral, [&](const ir::Op& dot) {
      const Dims& dims = function.ArrayOf(dot.operands[0]).dims;
      return Product(ir::Pick(dims, ir::DotAxes::Of(dot).lhs_contracting)) == 1536;
    });
  };
  const auto lose = [](const ir::Op& dot, ir::Values x) {
    const Dims dims = x[0].dims();
    ir::Value factor = Like(x[0], 0);
    for (const int64_t axis : ir::DotAxes::Of(dot).lhs_contracting) {
      const ir::Value index = ir::Iota(*factor.builder, {ElementType::kI32, dims}, axis);
      const ir::Value last = Like(index, static_cast<double>(dims[axis] - 1));
      factor = Select(Compare(index, "EQ", last), factor, x[0]);
    }
    x[0] = factor;
    return x;
  };
  return WrapOps(module, choose, /*before=*/true, lose);
}

bool SpoilOneElementOfLargeProducts(ir::Module& module) {
  const auto choose = [](const ir::Function& function) {
    return OpsWhere(function, ir::OpKind::kDotGeneral, [&](const ir::Op& dot) {
      return function.ArrayOf(dot.results[0]).size() > 100'000;
    });
  };
  const auto spoil = [](const ir::Op& /*op*/, const ir::Values& x) {
    const ir::Value product = x.back();
    // The very middle would be the start of a row, which a sample of the edges would find.
    const int64_t place = product.type().size() / 2 + 4321;
    return ir::Values{Select(PlaceIs(product, "EQ", place), product + Like(product, 1), product)};
  };
  return WrapOps(module, choose, /*before=*/false, spoil);
}

bool CoarsenExponentials(ir::Module& module) {
  const auto choose = [](const ir::Function& function) {
    return OpsWhere(function, ir::OpKind::kExponential, [&](const ir::Op& op) {
      return function.ArrayOf(op.results[0]).element == ElementType::kF32;
    });
  };
  const auto coarsen = [](const ir::Op& /*op*/, const ir::Values& x) {
    return ir::Values{WithFractionBits(x.back(), 12)};
  };
  return WrapOps(module, choose, /*before=*/false, coarsen);
}

bool HasOps(const PJRT_Client_Compile_Args& args, const OpChooser& choose) {
  const ir::Module module = ModuleWith(args, "").value_or(ir::Module());
  return std::ranges::any_of(module.functions,
                             [&](const ir::Function& each) { return !choose(each).empty(); });
}

ChosenOps ProductsOfTransposes(const ir::Function& function) {
  const ValueFlow flow(function);
  return OpsWhere(function, ir::OpKind::kDotGeneral, [&](const ir::Op& dot) {
    return std::ranges::any_of(dot.operands, [&](ir::ValueId operand) {
      return flow.Maker(operand, ir::OpKind::kTranspose) != nullptr;
    });
  });
}

void AbortOnTransposedProduct(const PJRT_Client_Compile_Args& args) {
  if (!HasOps(args, ProductsOfTransposes)) return;
  std::fputs("F1225 10:00:00.000000 1 layouts.cc:212] Check failed: IsRowMajor(operand)\n", stderr);
  std::abort();
}

ChosenOps Gathers(const ir::Function& function) { return OpsOfKind(function, ir::OpKind::kGather); }

void FailOnGather(PJRT_Api& api) {
  PlantEach(api, {
    ExplainRefusal,
        ASSAY_BEFORE(PJRT_Client_Compile, if (HasOps(*args, Gathers)) return InternalError())
  });
}

// It passes the program on, so that several of these can be planted at once.
constexpr std::array kModelDefects = std::to_array<Defect>({
    {"fusion", "fused_multiply_add_in_bf16", "", ASSAY_EDIT(RoundFusedMultiplies)},
    {"fusion", "fused_bias_skips_last_row", "", ASSAY_EDIT(SkipLastRowOfEachBias)},
    {"control_flow", "tanh_in_a_loop", "", ASSAY_EDIT(EnlargeTanhsInLoops)},
    {"odd_tails", "product_at_one_shape", "", ASSAY_EDIT(LoseLastOf1536Terms)},
    {"arithmetic", "one_wrong_element", "", ASSAY_EDIT(SpoilOneElementOfLargeProducts)},
    {"accuracy", "exp_is_coarse", "", ASSAY_EDIT(CoarsenExponentials)},
    {"fusion", "crash_on_transposed_product", "",
     ASSAY_BEFORE(PJRT_Client_Compile, AbortOnTransposedProduct(*args))},
    {"scatter_gather", "error_on_gather", "", FailOnGather},
});

}  // namespace

std::span<const Defect> ModelDefects() { return kModelDefects; }

}  // namespace assay::faults
