// A program while it is being generated. The oracle runs each op as it is added, so an op whose
// results would be left open is taken back at once.
#pragma once

#include <functional>
#include <optional>

#include "assay/conformance/programs/generate/style.h"
#include "assay/conformance/programs/problem.h"
#include "assay/conformance/reference/interpreter.h"
#include "assay/core/ir/build_ops.h"

namespace assay::programs {

using ir::Value;
using ir::Values;

class Draft {
 public:
  Draft(Inputs& random, Style style);

  Inputs& random() { return random_; }
  const Style& style() const { return style_; }
  ir::Builder& builder() { return builder_; }
  // How many regions are open.
  int depth() const { return depth_; }

  bool Unusual() { return random_.Chance(style_.unusual); }
  int64_t Size();
  // With `is_long`, one axis is sure to get a long size of the style's, if one is left.
  Dims Shape(int64_t rank, bool is_long = false);
  int64_t AnyAxis(int64_t rank);
  // Some of the axes below `rank`, in order. It is seldom empty.
  Dims SomeAxes(int64_t rank);
  Dims InAnyOrder(Dims axes) { return Unusual() ? random_.Shuffled(std::move(axes)) : axes; }

  // An operand from any source.
  Value Operand(const ArrayType& type, const std::optional<Range>& range = {});
  // Likewise, for an op whose other operand is `x`. It may be `x`, or come from an op like its own.
  Value Partner(Value x, const std::optional<Range>& range = {});
  // An argument or a constant with just these contents.
  Value Holding(HostArray array);
  Value Scalar(ElementType type, reference::Scalar value);
  Value Argument(HostArray array);
  Value Splat(const ArrayType& type, reference::Scalar value);

  // The values that are in scope, and that `wanted` holds for.
  Values InUse(const std::function<bool(const ArrayType&)>& wanted) const;
  void Offer(const Values& values);

  // Adds what `add` emits, and gives its results. If that throws, or the oracle leaves a result
  // open, nothing is added and there are none.
  Values Try(const std::function<Values()>& add);
  // A region in which ops may be tried. Its parameters stand for `arguments` meanwhile.
  ir::Region Enclosed(const Values& arguments, const ir::RegionBody& body);

  // Without the ops and arguments that the results do not need.
  Problem Finish(const Values& results) &&;

 private:
  // Gives the oracle the ops of this region that it has not had.
  void CatchUp();
  Source DrawSource(const ArrayType& type, bool has_range);
  std::optional<Value> ViewOfOneInUse(const ArrayType& type);
  Value Moved(const ArrayType& type, const std::optional<Range>& range);
  std::optional<Value> Twin(Value x);

  Inputs& random_;
  Style style_;
  ir::Builder builder_;
  reference::Tracking tracking_;
  reference::Interpreter oracle_;
  Arrays inputs_;
  Values in_use_;
  int64_t longest_;     // The product of the style's long sizes.
  size_t ops_run_ = 0;  // In the region that is open.
  int depth_ = 0;
};

// For a rule that cannot go on from what it has drawn.
void Need(bool condition);

}  // namespace assay::programs
