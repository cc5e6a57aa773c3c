// Ops that move elements and do no arithmetic, so that every result is exact.
#include <cmath>

#include "assay/conformance/suites/numerics/cases/table.h"
#include "assay/conformance/suites/numerics/terms.h"
#include "assay/core/base/elements.h"
#include "assay/core/ir/build_ops.h"

namespace assay::suite {

using enum ElementType;
using ir::Attribute;
using ir::OpKind;
using ir::Value;
using ir::Values;

namespace {

HostArray Index(int32_t value) { return Array<int32_t>::Scalar(value); }

}  // namespace

HostArray Telling(Inputs& inputs, ElementType type, Dims dims) {
  const ArrayType array_type{type, std::move(dims)};
  HostArray data = IsInexact(type) && !IsNarrow(type) ? inputs.Uniform(array_type, -120, 120)
                                                      : inputs.AnyBits(array_type);
  if (data.size() <= 8 || IsComplex(type)) return data;
  for (const reference::Wide value :
       IsFloat(type)
           ? std::vector<reference::Wide>{HUGE_VAL, -HUGE_VAL, NAN, -0.0,
                                          reference::LargestFinite(type),
                                          reference::SmallestNormal(type)}
           : std::vector{reference::LeastInteger(type), reference::GreatestInteger(type)}) {
    reference::Write(data, inputs.Integer(0, data.size() - 1), value);
  }
  // A subnormal may be flushed, even by an op that only moves it.
  for (int64_t i = 0; IsFloat(type) && i < data.size(); ++i) {
    if (reference::IsFlushable(type, reference::Read(data, i).real())) reference::Write(data, i, 1);
  }
  return data;
}

Problems Rearranging(Inputs& inputs, ElementType type) {
  return {ExactProblem(
      {Telling(inputs, type, {5, 17, 33}), Telling(inputs, type, {17, 1})}, [](const Values& x) {
        return Values{Transpose(x[0], {2, 0, 1}), Reshape(Transpose(x[0], {1, 0, 2}), {85, 33}),
                      Reverse(x[0], {0, 2}), Broadcast(x[1], {3, 17, 9}, {1, 2}),
                      Broadcast(x[1], {0, 17, 2}, {1, 2})};
      })};
}

Problems Slicing(Inputs& inputs, ElementType type) {
  return {ExactProblem(
      {Telling(inputs, type, {9, 35}), Telling(inputs, type, {9, 4}), Telling(inputs, type, {})},
      [](const Values& x) {
        return Values{Slice(x[0], {1, 2}, {9, 35}, {3, 2}), SliceAxis(x[0], 1, 7, 7),
                      ir::Concatenate({x[1], x[0], SliceAxis(x[0], 1, 0, 0), x[1]}, 1),
                      ir::Concatenate({x[0], x[0]}, 0), Pad(x[0], x[2], {2, -3}, {-1, 4}, {0, 2})};
      })};
}

// The starts are inside, before and past the array, and the last two must be moved to fit.
Problems DynamicSlicing(Inputs& inputs, ElementType type) {
  return {ExactProblem({Telling(inputs, type, {11, 37}), Telling(inputs, type, {3, 19}), Index(4),
                        Index(-5), Index(1000)},
                       [](const Values& x) {
                         return Values{DynamicSlice(x[0], {x[2], x[2]}, {3, 19}),
                                       DynamicSlice(x[0], {x[3], x[4]}, {3, 19}),
                                       DynamicUpdateSlice(x[0], x[1], {x[2], x[3]}),
                                       DynamicUpdateSlice(x[0], x[1], {x[4], x[4]})};
                       })};
}

Problems Selecting(Inputs& inputs, ElementType type) {
  const Dims dims = {3, 67};
  return {ExactProblem(
      {Telling(inputs, kBool, dims), Telling(inputs, kBool, {}), Telling(inputs, type, dims),
       Telling(inputs, type, dims)},
      [](const Values& x) { return Values{Select(x[0], x[2], x[3]), Select(x[1], x[2], x[3])}; })};
}

Problems Counting(Inputs& inputs, ElementType type) {
  return {ExactProblem({inputs.Integers({type, {7, 101}}, 1, 9)}, [](const Values& x) {
    return Values{x[0] + ir::Iota(*x[0].builder, x[0].type(), 0),
                  ir::Iota(*x[0].builder, x[0].type(), 1)};
  })};
}

// Sides that are either side of the usual tiles.
Problems Tiling(Inputs& inputs, ElementType type) {
  Arrays data;
  for (const Dims& dims :
       std::vector<Dims>{{7, 9}, {16, 16}, {15, 33}, {31, 65}, {64, 32}, {129, 63}, {0, 5}})
    data.push_back(Telling(inputs, type, dims));
  return {ExactProblem(std::move(data), [](Values x) {
    for (Value& each : x) each = Transpose(each, {1, 0});
    return x;
  })};
}

// The order of bytes is the backend's own, so a change of width is judged only there and back.
Problems Bitcasting(Inputs& inputs, ElementType type) {
  const ArrayType array{type, {3, 67, 4}};
  const double most = IsNarrow(type) && IsFloat(type) ? 6 : 120;
  const bool has_sign = !IsUnsigned(type) && Info(type).has.sign;
  return {ExactProblem(
      {IsSubByte(type) ? inputs.AnyBits(array) : inputs.Uniform(array, has_sign ? -most : 0, most)},
      [type](const Values& x) {
        const ElementType same_width =
            IsUnsigned(type) && !IsNarrow(type)
                ? FindElementType(ElementKind::kSigned, ByteWidth(type)).value_or(type)
                : BitsType(type);
        const ElementType other_width = BitWidth(type) == 8   ? kU32
                                        : BitWidth(type) == 4 ? kU16
                                                              : kU8;
        const Value bits = Bitcast(x[0], same_width);
        return Values{bits, Bitcast(bits, type),
                      Bitcast(Reverse(Bitcast(x[0], other_width), {1}), type)};
      })};
}

// The ops that take a shape as an operand, with constants for those.
Problems Shaping(Inputs& inputs, ElementType type) {
  using Body = std::function<Values(ir::Builder&, const Values&)>;
  const auto list = [](ir::Builder& builder, const Dims& values) {
    return ir::Constant(builder, Array<int64_t>({std::ssize(values)}, values));
  };
  const auto of = [type](Dims dims) { return ir::Types{ArrayType{type, std::move(dims)}}; };
  const ir::IndexingAxes rows{.window = {1}, .collapsed = {0}, .index_map = {0}, .index_vector = 1};
  const ir::ConvolutionLayout layout = {{0, 1, {2}}, {0, 1, {2}}, {0, 1, {2}}};
  const std::vector<Body> bodies = {
      [&](ir::Builder& b, const Values& x) {
        return b.Emit(OpKind::kDynamicBroadcastInDim, {x[0], list(b, {3, 2, 7})},
                      {{"broadcast_dimensions", Attribute::Integers({0, 2})}}, of({3, 2, 7}));
      },
      [&](ir::Builder& b, const Values& x) {
        return b.Emit(OpKind::kDynamicReshape, {x[0], list(b, {7, 3})}, {}, of({7, 3}));
      },
      [&](ir::Builder& b, const Values& /*x*/) {
        return b.Emit(OpKind::kDynamicIota, {list(b, {4, 5})},
                      {{"iota_dimension", Attribute::Integer(1)}}, of({4, 5}));
      },
      [&](ir::Builder& b, const Values& x) {
        return b.Emit(
            OpKind::kDynamicPad,
            {x[0], ir::Splat(b, {type, {}}, 9), list(b, {1, 0}), list(b, {0, 2}), list(b, {1, 0})},
            {}, of({6, 9}));
      },
      [&](ir::Builder& b, const Values& x) {
        return b.Emit(OpKind::kDynamicGather, {x[0], x[1], list(b, {1, 4})},
                      {{"dimension_numbers", rows.ToAttribute(OpKind::kGather)}}, of({5, 4}));
      },
      [&](ir::Builder& b, const Values& x) {
        return b.Emit(OpKind::kDynamicConv,
                      {Reshape(x[0], {1, 3, 7}), Reshape(SliceAxis(x[0], 1, 0, 2), {1, 3, 2}),
                       ir::Constant(b, Array<int64_t>({1, 2}, {2, 1}))},
                      {{"dimension_numbers", layout.ToAttribute()},
                       {"feature_group_count", Attribute::Integer(1)},
                       {"batch_group_count", Attribute::Integer(1)}},
                      of({1, 1, 9}));
      }};
  Problems problems;
  for (const Body& body : bodies) {
    problems.push_back(
        ExactProblem({inputs.Integers({type, {3, 7}}, 1, 4), inputs.Integers({kI32, {5}}, 0, 2)},
                     [&](const Values& x) { return body(*x[0].builder, x); }));
  }
  return problems;
}

}  // namespace assay::suite
