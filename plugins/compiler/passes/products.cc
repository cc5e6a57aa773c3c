#include "assay/plugins/compiler/passes/products.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "assay/core/ir/passes/inliner.h"
#include "assay/plugins/compiler/lower/fusion.h"
#include "assay/plugins/compiler/passes/own_ops.h"
#include "assay/plugins/compiler/passes/views.h"

namespace assay::compiler {
namespace {

using ir::Op;
using ir::OpKind;
using ir::ValueId;

MatrixView DenseView(ElementType type, int64_t batch, int64_t rows, int64_t columns) {
  const auto axis = [](int64_t size, int64_t step) {
    return size == 1 ? Strides() : Strides{{size, step}};
  };
  return {type, 0, axis(batch, rows * columns), axis(rows, columns), axis(columns, 1)};
}

bool IsScattered(const MatrixView& view) {
  const auto has_run = [](const Strides& strides) {
    return !strides.empty() && strides.back().step == 1;
  };
  return !has_run(view.rows) && !has_run(view.columns);
}

// Whether a conversion keeps every value, among those that models make before a product.
bool Widens(ElementType from, ElementType to) {
  using enum ElementType;
  if (from == kBF16 || from == kF16) return to == kF32;
  return (from == kI8 || from == kU8) && (to == kI32 || to == kF32 || to == kBF16 || to == kF16);
}

class ProductFolder {
 public:
  ProductFolder(ir::Function& function, const Target& target)
      : function_(function),
        target_(target),
        values_(function.types.size()),
        definitions_(function.types.size()) {}

  Products Run() && {
    Survey(function_.body, /*loops=*/0);
    for (const auto& [dot, plain] : dots_) Fold(*dot, plain);
    ir::RemoveDeadOps(function_);
    return std::move(products_);
  }

 private:
  // An order is an op's place among all the function's.
  struct Facts {
    int order = 0;
    int loops = 0;  // How many it is made in.
    int uses = 0;
    const Op* last_user = nullptr;
    // These two are kept for the owner of the memory.
    int needed_until = 0;
    int overwritten_at = INT32_MAX;  // By the first op that updates it in place.
  };

  // One way to see an operand or the result: in which value's memory, and how.
  struct Form {
    ValueId value;
    MatrixView view;
    bool has_patches = false;  // The value has a copy of each window of a convolution.
  };
  using Forms = std::vector<Form>;  // Each folds in one op more than the last.

  Facts& MemoryOf(ValueId value) {
    return values_[OwnerOfMemory(value, {definitions_.data(), definitions_.size()})];
  }

  void Survey(ir::Region& region, int loops) {
    for (Op& op : region.ops) {
      ++order_;
      for (const ValueId operand : op.operands) {
        ++values_[operand].uses;
        values_[operand].last_user = &op;
        MemoryOf(operand).needed_until = order_;
      }
      if (op.kind == OpKind::kDynamicUpdateSlice || op.kind == OpKind::kScatter) {
        int& first = MemoryOf(op.operands[0]).overwritten_at;
        first = std::min(first, order_);
      }
      for (const ValueId result : op.results) {
        values_[result] = {order_, loops};
        definitions_[result] = &op;
      }
      if (op.kind == OpKind::kDotGeneral) {
        const MatrixProduct plain =
            DescribeProduct(function_.ArrayOf(op.operands[0]), function_.ArrayOf(op.operands[1]),
                            ir::DotAxes::Of(op), MayBeCoarse(op));
        dots_.emplace_back(&op, WithViews(plain));
      }
      for (ir::Region& inner : op.regions)
        Survey(inner, loops + (op.kind == OpKind::kWhile ? 1 : 0));
    }
    for (const ValueId result : region.results) {
      ++values_[result].uses;
      MemoryOf(result).needed_until = ++order_;
    }
  }

  // To read through a slice keeps all of its operand in memory until the product has run.
  bool IsWorthKeeping(const Op& slice, const Op& dot) const {
    const ValueId whole =
        OwnerOfMemory(slice.operands[0], {definitions_.data(), definitions_.size()});
    const Op* const maker = definitions_[whole];
    const int now = values_[dot.results[0]].order;
    const bool is_kept_anyway = maker == nullptr || maker->kind == OpKind::kConstant ||
                                (!IsFusible(*maker) && values_[whole].needed_until > now);
    const bool is_much =
        4 * function_.ArrayOf(slice.results[0]).size() >= function_.ArrayOf(whole).size();
    return (is_kept_anyway || is_much) && values_[whole].overwritten_at > now;
  }

  Forms OperandForms(const Op& dot, size_t operand, const MatrixView& view) const {
    Forms forms = {{dot.operands[operand], view}};
    while (const Op* const op = definitions_[forms.back().value]) {
      std::optional<MatrixView> next = forms.back().view;
      if (op->kind == OpKind::kConvert) {
        next->type = function_.ArrayOf(op->operands[0]).element;
        if (!Widens(next->type, forms.back().view.type)) break;
      } else if (op->kind != OpKind::kReshape) {
        next = InOperand(*next, *op, function_);
      }
      if (!next || (op->kind == OpKind::kSlice && !IsWorthKeeping(*op, dot))) break;
      for (Form& form : forms) form.has_patches |= op->kind == kWindows;
      forms.push_back({op->operands[0], *next});
    }
    // A copy that is made once, before a loop, is better than scattered reads at every step.
    const int loops = values_[dot.results[0]].loops;
    while (forms.size() > 1 && IsScattered(forms.back().view) && !forms.end()[-2].has_patches &&
           values_[forms.end()[-2].value].loops < loops)
      forms.pop_back();
    return forms;
  }

  // A conversion is not folded in, but it can as well come after a transpose as before.
  Forms ResultForms(const Op& dot, const MatrixView& view) const {
    Forms forms = {{dot.results[0], view}};
    while (values_[forms.back().value].uses == 1) {
      const Op* const op = values_[forms.back().value].last_user;
      if (op == nullptr) break;
      std::optional<MatrixView> next = forms.back().view;
      if (op->kind == OpKind::kTranspose) {
        next = InTranspose(*next, *op, function_);
      } else if (op->kind != OpKind::kReshape && op->kind != OpKind::kConvert) {
        break;
      }
      if (!next) break;
      forms.push_back({op->results[0], *next});
    }
    return forms;
  }

  // The product now writes in the order of the last form, so the ops between have nothing to move.
  void TakeOverTransposes(std::span<const Form> forms) {
    const Dims dims = function_.ArrayOf(forms.back().value).dims;
    for (const Form& form : forms) {
      function_.types[form.value].array.dims = dims;
      Op& op = *definitions_[form.value];
      if (op.kind == OpKind::kTranspose) op.kind = OpKind::kReshape;
    }
  }

  void Fold(Op& dot, const StridedProduct& plain) {
    const Forms lhs = OperandForms(dot, 0, plain.lhs);
    const Forms rhs = OperandForms(dot, 1, plain.rhs);
    const Forms result = ResultForms(dot, plain.result);
    const auto product = [&](size_t a, size_t b, size_t c) {
      return StridedProduct{lhs[a].view, rhs[b].view, result[c].view, plain.may_be_coarse};
    };

    // The form that folds in the most, of those that the library takes. Failing that, the tiled
    // kernel takes any, so where there is such a kernel no patches are stored for a library's sake.
    std::array chosen = {lhs.size() - 1, rhs.size() - 1, result.size() - 1};
    int64_t best = -1;
    for (size_t a = lhs.size(); a-- > 0;) {
      if (lhs[a].has_patches && !target_.has_few_threads()) break;
      for (size_t b = rhs.size(); b-- > 0;) {
        for (size_t c = result.size(); c-- > 0;) {
          if (std::cmp_less_equal(a + b + c, best) || !CallFor(product(a, b, c), target_)) continue;
          chosen = {a, b, c};
          best = static_cast<int64_t>(a + b + c);
        }
      }
    }
    const auto [a, b, c] = chosen;
    products_.emplace(dot.results[0], product(a, b, c));
    dot.operands = {lhs[a].value, rhs[b].value};
    TakeOverTransposes(std::span(result).first(c + 1));
  }

  ir::Function& function_;
  const Target& target_;
  std::vector<Facts> values_;
  std::vector<Op*> definitions_;                      // Null for a parameter.
  std::vector<std::pair<Op*, StridedProduct>> dots_;  // As they were before any was folded.
  int order_ = 0;
  Products products_;
};

}  // namespace

Products FoldIntoProducts(ir::Function& function, const Target& target) {
  return ProductFolder(function, target).Run();
}

MatrixView Transposed(MatrixView view) {
  std::swap(view.rows, view.columns);
  return view;
}

StridedProduct WithViews(const MatrixProduct& product) {
  const auto view = [&](int64_t down, int64_t across, bool transposed) {
    return transposed ? Transposed(DenseView(product.type, product.batch, across, down))
                      : DenseView(product.type, product.batch, down, across);
  };
  return {view(product.rows, product.depth, product.lhs_transposed),
          view(product.depth, product.columns, product.rhs_transposed),
          view(product.rows, product.columns, false), product.may_be_coarse};
}

std::optional<LibraryCall> CallFor(const StridedProduct& product, const Target& target) {
  if (target.Offers(product)) return product;
  MatrixProduct dense{product.result.type, product.batch(), product.rows(), product.depth(),
                      product.columns(),   false,           false,          product.may_be_coarse};
  const StridedProduct upright = WithViews(dense);
  dense.lhs_transposed = product.lhs != upright.lhs;
  dense.rhs_transposed = product.rhs != upright.rhs;
  const StridedProduct same = WithViews(dense);
  if (product.lhs == same.lhs && product.rhs == same.rhs && product.result == same.result &&
      target.Offers(dense))
    return dense;
  return std::nullopt;
}

int64_t SideOfTile(const Target& target) { return std::llround(std::sqrt(target.group_size)); }

bool FillsTiles(const MatrixProduct& product, const Target& target) {
  return target.group_size > 0 && product.type != ElementType::kBool &&
         std::min({product.rows, product.depth, product.columns}) >= SideOfTile(target);
}

bool MayBeCoarse(const ir::Op& op) {
  if (op.attributes.Find("algorithm") != nullptr) return false;
  const ir::Attribute* const config = op.attributes.Find("precision_config");
  return config == nullptr || std::ranges::all_of(config->items, [](const ir::Attribute& item) {
           return item.text == "DEFAULT";
         });
}

MatrixProduct DescribeProduct(const ArrayType& lhs, const ArrayType& rhs, const ir::DotAxes& axes,
                              bool may_be_coarse) {
  const int64_t lhs_depth = axes.lhs_contracting[0];
  const int64_t rhs_depth = axes.rhs_contracting[0];
  return {.type = lhs.element,
          .batch = lhs.dims[0],
          .rows = lhs.dims[3 - lhs_depth],
          .depth = lhs.dims[lhs_depth],
          .columns = rhs.dims[3 - rhs_depth],
          .lhs_transposed = lhs_depth == 1,
          .rhs_transposed = rhs_depth == 2,
          .may_be_coarse = may_be_coarse};
}

}  // namespace assay::compiler
