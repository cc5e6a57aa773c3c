// A decoder, which takes a few new tokens after those that its caches hold.
#include <cmath>
#include <numbers>

#include "assay/conformance/models/zoo/layers.h"
#include "assay/conformance/models/zoo/specimens.h"

namespace assay::models::zoo {
namespace {

Value EmbedAt(Net& net, Value words, Value tokens, Value position, const DecoderSize& size) {
  const Value x = LookUp(words, AsRowIndices(tokens));

  net.Enter("embedding/positions");
  const Value places =
      net.Uniform("table", {net.type(), {size.cache_length, size.width()}}, -0.5, 0.5);
  const Value rows =
      DynamicSlice(places, {position, ScalarOf(position, 0)}, {size.new_tokens, size.width()});
  return x + AlongLast(rows, x);
}

Value LayerNorm(Net& net, Value input) {
  const Value scale = net.Uniform("scale", {net.wide(), {input.dims().back()}}, 0.8, 1.2);
  const Value bias = net.Uniform("bias", {net.wide(), {input.dims().back()}}, -0.1, 0.1);
  const Value x = Convert(input, net.wide());
  const Value centred = x - AlongFirst(Mean(x, {2}), x);
  const Value variance = Mean(centred * centred, {2});
  const Value inverse = Apply(OpKind::kRsqrt, variance + Filled(variance, 1e-5));
  const Value normal = centred * AlongFirst(inverse, x);
  const Value scaled = normal * AlongLast(scale, x);
  return Convert(scaled + AlongLast(bias, x), net.type());
}

// [sequence, token, head, feature]
Value IntoHeads(Net& net, Value x, const DecoderSize& size) {
  return Reshape(DenseLayer(net, x, size.width()),
                 {size.sequences, size.new_tokens, size.heads, size.head_width});
}

// The cache is full of values, so a mask or an update in the wrong place changes the result.
Value UpdatedCache(Net& net, Value fresh, Value position, int64_t length) {
  ArrayType type = fresh.type();
  type.dims[1] = length;
  const Value cache = net.Uniform("cache", type, -1.5, 1.5);
  const Value zero = ScalarOf(position, 0);
  return DynamicUpdateSlice(cache, fresh, {zero, position, zero, zero});
}

Value MaskLaterTokens(Net& net, Value scores, Value position) {
  const ArrayType grid{ElementType::kI32, {scores.dims()[2], scores.dims()[3]}};
  const Value row = Iota(net.builder(), grid, 0);
  const Value column = Iota(net.builder(), grid, 1);
  const Value is_seen = AlongLast(Compare(column, "LE", row + AlongLast(position, row)), scores);
  return Select(is_seen, scores, Filled(scores, -1e30));
}

Value Softmax(Value x) {
  const Value powers = Apply(OpKind::kExponential, LessMaximum(x));
  return powers / AlongFirst(Sum(powers, {x.rank() - 1}), x);
}

struct Attended {
  Value output;
  Value keys;
  Value values;
};

Attended Attend(Net& net, Value x, Value position, const DecoderSize& size) {
  net.Enter("attention/query");
  const Value queries = IntoHeads(net, x, size);
  net.Enter("attention/key");
  const Value keys = UpdatedCache(net, IntoHeads(net, x, size), position, size.cache_length);
  net.Enter("attention/value");
  const Value values = UpdatedCache(net, IntoHeads(net, x, size), position, size.cache_length);

  net.Enter("attention/scores");  // [sequence, head, token, place in the cache]
  const Value products = Product(queries, keys, {{0, 2}, {0, 2}, {3}, {3}});
  const Value scores = Scaled(Convert(products, net.wide()), 1 / std::sqrt(size.head_width));
  net.Enter("attention/mask");
  const Value masked = MaskLaterTokens(net, scores, position);
  net.Enter("attention/softmax");
  const Value weights = Convert(Softmax(masked), net.type());

  net.Enter("attention/mix");  // [sequence, head, feature, token]
  const Value mixed = Product(values, weights, {{0, 2}, {0, 1}, {1}, {3}});
  const Value joined = Reshape(Transpose(mixed, {0, 3, 1, 2}), x.dims());
  net.Enter("attention/output");
  return {DenseLayer(net, joined, size.width()), keys, values};
}

// The approximation by tanh, which is JAX's default.
Value Gelu(Value x) {
  const Value inner = Scaled(x + Scaled(x * x * x, 0.044715), std::sqrt(2 / std::numbers::pi));
  const Value tanh = Apply(OpKind::kTanh, inner);
  return x * Scaled(tanh + Filled(x, 1), 0.5);
}

Value Mlp(Net& net, Value x, const DecoderSize& size) {
  net.Enter("mlp/up");
  const Value hidden = DenseLayer(net, x, size.mlp_width);
  net.Enter("mlp/gelu");
  const Value active = Gelu(hidden);
  net.Enter("mlp/down");
  return DenseLayer(net, active, size.width());
}

}  // namespace

programs::Problem TransformerBlock(ElementType type, uint64_t seed, const DecoderSize& size) {
  Net net(type, seed);
  const Value tokens = net.Indices("tokens", {size.sequences, size.new_tokens}, 0, size.words - 1);
  // Some of the cache is before the new tokens, and some is after them.
  const Value position = net.Indices("position", {}, 1, size.cache_length - size.new_tokens - 1);
  net.Enter("embedding/tokens");
  const Value words = net.Uniform("table", {type, {size.words, size.width()}}, -1, 1);
  Value x = EmbedAt(net, words, tokens, position, size);

  Values caches;
  for (int64_t block = 0; block < size.blocks; ++block) {
    net.Enter("attention/norm");
    const Attended attended = Attend(net, LayerNorm(net, x), position, size);
    caches.insert(caches.end(), {attended.keys, attended.values});
    net.Enter("attention/residual");
    x = x + attended.output;

    net.Enter("mlp/norm");
    const Value change = Mlp(net, LayerNorm(net, x), size);
    net.Enter("mlp/residual");
    x = x + change;
  }
  if (size.gives_logits) {
    net.Enter("logits");
    const Value normal = LayerNorm(net, x);
    x = Project(normal, Transpose(words, {1, 0}));
  }
  caches.insert(caches.begin(), x);
  return net.Finish(caches);
}

}  // namespace assay::models::zoo
