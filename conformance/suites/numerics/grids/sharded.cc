// Ops along an axis that is split among devices, so that each needs its neighbours' elements.
#include <fmt/format.h>

#include "assay/conformance/programs/generate/meshes.h"
#include "assay/conformance/programs/judge/tracked.h"
#include "assay/conformance/suites/numerics/cases/table.h"
#include "assay/core/ir/build_ops.h"

namespace assay::suite {
namespace {

using programs::NamedMesh;

// Each takes a matrix of floats, whose first axis is the split one.
using AlongAxis = ir::Value (*)(ir::Value x);

int64_t Rows(ir::Value x) { return x.dims()[0]; }
ir::Value ScalarLike(ir::Value x, double value) {
  return ir::Splat(*x.builder, {x.element(), {}}, value);
}

ir::Value WindowSum(ir::Value x, int64_t size, int64_t low, int64_t high, int64_t stride = 1,
                    int64_t dilation = 1) {
  ir::Window window = ir::Window::OfSize({size, 1});
  window.low[0] = low;
  window.high[0] = high;
  window.strides[0] = stride;
  window.window_dilations[0] = dilation;
  return ir::ReduceWindow({x}, {ScalarLike(x, 0)}, window, ir::Combiner(ir::OpKind::kAdd))[0];
}

ir::Value Windows(ir::Value x) { return WindowSum(x, 3, 1, 1); }
// Its halo is wider than a tile.
ir::Value WideWindows(ir::Value x) { return WindowSum(x, 5, 7, 5, 1, 3); }
ir::Value StridedWindows(ir::Value x) { return WindowSum(x, 4, 1, 2, 2); }
ir::Value RunningSum(ir::Value x) { return WindowSum(x, Rows(x), Rows(x) - 1, 0); }

ir::Value Convolved(ir::Value x) {
  const int64_t features = x.dims()[1];
  const ir::Value taps = ir::Iota(*x.builder, {x.element(), {3, features, 2}}, 0);
  ir::Window window = ir::Window::OfSize({3});
  window.low = window.high = {1};
  const ir::ConvolutionLayout layout{{0, 2, {1}}, {2, 1, {0}}, {0, 2, {1}}};
  ir::Attributes attributes = {{"dimension_numbers", layout.ToAttribute()},
                               {"feature_group_count", ir::Attribute::Integer(1)},
                               {"batch_group_count", ir::Attribute::Integer(1)}};
  window.AddTo(attributes, ir::OpKind::kConvolution);
  const ir::Value out = x.builder->Emit(ir::OpKind::kConvolution,
                                        {Reshape(x, {1, Rows(x), features}), taps + Like(taps, 1)},
                                        attributes, {ArrayType{x.element(), {1, Rows(x), 2}}})[0];
  return Reshape(out, {Rows(x), 2});
}

ir::Value Scanned(ir::Value x) {
  const ir::Value zero = ir::Splat(*x.builder, {ElementType::kI32, {}}, 0);
  const Dims row = {1, x.dims()[1]};
  return ir::Repeat(Like(zero, static_cast<double>(Rows(x))),
                    {x, ir::Splat(*x.builder, {x.element(), row}, 0)},
                    [&](ir::Value i, const ir::Values& state) {
                      const ir::Value total = ir::DynamicSlice(x, {i, zero}, row) - state[1];
                      return ir::Values{ir::DynamicUpdateSlice(state[0], total, {i, zero}), total};
                    })[0];
}

ir::Value Sorted(ir::Value x) {
  return ir::Sort({x}, 0, [](const ir::Values& pair) {
    return ir::Values{Compare(pair[0], "LT", pair[1])};
  })[0];
}

ir::Value Reversed(ir::Value x) { return Reverse(x, {0}); }

ir::Value Rolled(ir::Value x) {
  return ir::Concatenate({SliceAxis(x, 0, 3, Rows(x)), SliceAxis(x, 0, 0, 3)}, 0);
}

ir::Value WithPadding(ir::Value x) { return ir::Pad(x, ScalarLike(x, 9), {2, 0}, {-1, 0}, {1, 0}); }

ir::Value Contracted(ir::Value x) {
  return ir::Dot(x, x, {.lhs_contracting = {0}, .rhs_contracting = {0}});
}

ir::Value Summed(ir::Value x) { return x - Broadcast(ir::Sum(x, {0}), x.dims(), {1}); }

ir::Value Relaid(ir::Value x) { return Reshape(Transpose(x, {1, 0}), x.dims()); }

// Each row is taken from, and then added to, one that is far away.
ir::Value Indexed(ir::Value x) {
  const ir::Value place = ir::Iota(*x.builder, {ElementType::kI32, {Rows(x)}}, 0);
  const ir::Value far = Apply(ir::OpKind::kRemainder,
                              {place * Like(place, 6), Like(place, static_cast<double>(Rows(x)))});
  const ir::IndexingAxes axes{.window = {1}, .collapsed = {0}, .index_map = {0}, .index_vector = 1};
  return ir::Scatter(x, Reverse(far, {0}), ir::Gather(x, far, axes, {1, x.dims()[1]}), axes,
                     ir::Combiner(ir::OpKind::kAdd));
}

// An argument or a result is sharded if it divides evenly, and otherwise constrained.
Problem SplitAmong(Inputs& inputs, AlongAxis op, const NamedMesh& mesh, int64_t rows) {
  const NamedMesh::Split split = {ir::Range(std::ssize(mesh.axes)), {}};
  const HostArray input = inputs.Integers({ElementType::kF32, {rows, 3}}, -50, 50);
  ir::Builder builder;
  const auto constrained = [&](ir::Value x) {
    const ir::Op constraint = mesh.Constraint(split, 0, 0);
    return builder.Emit(constraint.kind, {x}, constraint.attributes, {x.type()})[0];
  };
  const auto divides = [&](int64_t length) { return length % mesh.size() == 0; };
  const ir::Value x = divides(rows) ? builder.Parameter(input.type(), mesh.Marks(split))
                                    : constrained(builder.Parameter(input.type()));
  const ir::Value y = op(x);
  const bool is_given_split = divides(Rows(y));
  ir::Module module = builder.Finish({is_given_split ? y : constrained(y)});
  if (is_given_split) module.functions[0].result_attributes = {mesh.Marks(split)};
  mesh.Declare(module);
  return programs::TrackedProblem(std::move(module), {input});
}

}  // namespace

void AddShardedRows(std::vector<ProblemRow>& rows) {
  const std::vector<std::pair<const char*, AlongAxis>> ops = {{"window", Windows},
                                                              {"wide_window", WideWindows},
                                                              {"strided_window", StridedWindows},
                                                              {"running_sum", RunningSum},
                                                              {"convolution", Convolved},
                                                              {"scan", Scanned},
                                                              {"sort", Sorted},
                                                              {"reverse", Reversed},
                                                              {"roll", Rolled},
                                                              {"pad", WithPadding},
                                                              {"product", Contracted},
                                                              {"sum", Summed},
                                                              {"reshape", Relaid},
                                                              {"gather_scatter", Indexed}};
  for (const auto& [name, op] : ops) {
    for (const bool is_shardy : {true, false}) {
      for (const auto& [axes, length] :
           {std::pair(Dims{2}, 16), {{2}, 13}, {{2, 2}, 16}, {{2, 2}, 13}}) {
        const NamedMesh mesh{axes, is_shardy};
        const auto make = [op = op, mesh, length = length](Inputs& inputs) {
          return Problems{SplitAmong(inputs, op, mesh, length)};
        };
        const bool is_quick = is_shardy && op == Windows && mesh.size() == 2;
        rows.push_back({fmt::format("sharded/{}/{}/{}_rows_on_{}", is_shardy ? "shardy" : "gspmd",
                                    name, length, mesh.size()),
                        "NUM-41",
                        {},
                        make,
                        is_quick,
                        {Feature::kSeveralDevices}});
      }
    }
  }
}

}  // namespace assay::suite
