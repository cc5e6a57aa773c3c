// The commonest elementwise ops, in doubles. A screen can clear an element, but never blames one.
#pragma once

#include <array>
#include <functional>
#include <optional>

#include "assay/conformance/models/judge/numbers.h"
#include "assay/core/ir/module.h"

namespace assay::models {

class Screen {
 public:
  using Operands = std::array<std::array<double, kBlock>, 3>;

  // `from` is the type of the last operand. Nothing if there is no screen for the op.
  static std::optional<Screen> Of(const ir::Op& op, ElementType from, ElementType to);

  // Gives the results before they are rounded. An integer one that it cannot tell is NaN.
  void operator()(const Operands& operands, std::span<double> results) const {
    apply_(operands, results);
  }

  // From a function of three doubles.
  template <typename Function>
  explicit Screen(Function function)
      : apply_([function](const Operands& x, std::span<double> results) {
          for (size_t i = 0; i < results.size(); ++i)
            results[i] = function(x[0][i], x[1][i], x[2][i]);
        }) {}

 private:
  std::function<void(const Operands&, std::span<double>)> apply_;
};

}  // namespace assay::models
