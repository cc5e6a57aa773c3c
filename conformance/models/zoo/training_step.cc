// One step of Adam for a classifier of texts: an embedding, a convolution, pooling and a dense
// layer. The weights are kept wide and are narrowed for each use, as in mixed-precision training.
#include "assay/conformance/models/zoo/layers.h"
#include "assay/conformance/models/zoo/specimens.h"

namespace assay::models::zoo {
namespace {

constexpr int64_t kTaps = 3;
constexpr int64_t kClasses = 5;

// Or their gradients.
struct Weights {
  Value table;
  Value filters;
  Value head;
};

// What the backward pass needs of the forward one.
struct Activations {
  Value indices;
  Value embedded;
  Value filters;
  Value features;
  Value active;
  Value pooled;
  Value flat;
  Value head;
  Value logits;
};

ir::Window PairsOfPositions() { return PoolingWindow(3, /*size=*/2, /*stride=*/2, /*padding=*/0); }

Activations Forward(Net& net, const Weights& weights, Value tokens) {
  Activations saved;
  net.Enter("forward/embedding");
  saved.indices = AsRowIndices(tokens);
  saved.embedded = Convert(LookUp(weights.table, saved.indices), net.type());
  net.Enter("forward/conv");
  saved.filters = Convert(weights.filters, net.type());
  saved.features = Convolve(saved.embedded, saved.filters, FeaturesLast(1), 1, kTaps / 2);
  net.Enter("forward/relu");
  saved.active = Relu(saved.features);
  net.Enter("forward/pool");
  saved.pooled = MaxPool(saved.active, PairsOfPositions());
  net.Enter("forward/head");
  saved.flat = Reshape(saved.pooled, {tokens.dims()[0], weights.head.dims()[0]});
  saved.head = Convert(weights.head, net.type());
  saved.logits = Convert(Project(saved.flat, saved.head), net.wide());
  return saved;
}

struct Loss {
  Value value;
  Value by_logits;  // Its gradient.
};

Loss CrossEntropy(Net& net, Value logits, Value labels) {
  const auto texts = static_cast<double>(labels.dims()[0]);
  net.Enter("loss/log_softmax");
  const Value shifted = LessMaximum(logits);
  const Value powers = Apply(OpKind::kExponential, shifted);
  const Value total = Sum(powers, {1});
  const Value logs = shifted - AlongFirst(Apply(OpKind::kLog, total), logits);

  net.Enter("loss/cross_entropy");
  const Value classes = Iota(net.builder(), {ElementType::kI32, logits.dims()}, 1);
  const Value wanted = Convert(Compare(classes, "EQ", AlongFirst(labels, classes)), net.wide());
  const Value sum = Sum(wanted * logs, {0, 1});
  const Value loss = sum / ScalarOf(sum, -texts);

  net.Enter("backward/loss");
  const Value chances = powers / AlongFirst(total, logits);
  return {loss, Scaled(chances - wanted, 1 / texts)};
}

Weights Backward(Net& net, const Weights& weights, const Activations& saved, Value wide_by_logits) {
  Weights gradients;
  net.Enter("backward/head");
  const Value by_logits = Convert(wide_by_logits, net.type());
  gradients.head = Convert(Product(saved.flat, by_logits, {{}, {}, {0}, {0}}), net.wide());
  const Value by_flat = Product(by_logits, saved.head, {{}, {}, {1}, {1}});

  net.Enter("backward/pool");
  const Value by_active =
      Unpool(saved.active, Reshape(by_flat, saved.pooled.dims()), PairsOfPositions());
  net.Enter("backward/relu");
  const Value zeros = Filled(saved.features, 0);
  const Value by_features = Select(Compare(saved.features, "GT", zeros), by_active, zeros);

  // The sum is over the texts, so they take the place of features: [f, 0, b]x[i, 0, o]->[0, b, f].
  net.Enter("backward/conv/filters");
  const ir::ConvolutionLayout over_texts{{2, 0, {1}}, {2, 0, {1}}, {1, 2, {0}}};
  gradients.filters =
      Convert(Convolve(saved.embedded, by_features, over_texts, 1, kTaps / 2), net.wide());

  net.Enter("backward/conv/input");
  ir::ConvolutionLayout transposed = FeaturesLast(1);
  std::swap(transposed.kernel.batch, transposed.kernel.feature);
  const Value by_embedded =
      Convolve(by_features, Reverse(saved.filters, {0}), transposed, 1, kTaps / 2);

  net.Enter("backward/embedding");
  const Value by_rows = Convert(by_embedded, net.wide());
  gradients.table = Scatter(Filled(weights.table, 0), saved.indices, by_rows, RowsOfTable(),
                            Combiner(OpKind::kAdd));
  return gradients;
}

// A running average of the gradients or of their squares, which started at zero.
struct Moment {
  double decay;
  Value correction;  // For that start.

  static Moment At(Value step, double decay) {
    const Value remainder = Apply(OpKind::kPower, {ScalarOf(step, decay), step});
    return {decay, ScalarOf(step, 1) - remainder};
  }

  Value Estimate(Value average, Value sample) const {
    const Value kept = Scaled(average, decay);
    const Value updated = kept + Scaled(sample, 1 - decay);
    return updated / AlongLast(correction, updated);
  }
};

Value Adam(Net& net, Value weight, Value gradient, const Moment& first, const Moment& second) {
  const Value old_mean = net.Uniform("mean", weight.type(), -0.02, 0.02);
  const Value old_square = net.Uniform("mean_square", weight.type(), 1e-5, 1e-4);
  const Value mean = first.Estimate(old_mean, gradient);
  const Value size = Apply(OpKind::kSqrt, second.Estimate(old_square, gradient * gradient));
  const Value direction = mean / (size + Filled(size, 1e-8));
  return weight - Scaled(direction, 0.01);
}

}  // namespace

programs::Problem TrainingStep(ElementType type, uint64_t seed, const ClassifierSize& size) {
  const int64_t pooled_width = size.text_length / 2 * size.filters;
  Net net(type, seed);
  const ElementType wide = net.wide();
  const Weights weights{net.Weight("table", {wide, {size.vocabulary, size.embedding_width}}, 1),
                        net.Weight("filters", {wide, {kTaps, size.embedding_width, size.filters}},
                                   kTaps * size.embedding_width),
                        net.Weight("head", {wide, {pooled_width, kClasses}}, pooled_width)};
  const Value tokens =
      net.Indices("tokens", {size.texts, size.text_length}, 0, size.vocabulary - 1);
  const Value labels = net.Indices("labels", {size.texts}, 0, kClasses - 1);

  const Activations saved = Forward(net, weights, tokens);
  const Loss loss = CrossEntropy(net, saved.logits, labels);
  const Weights gradients = Backward(net, weights, saved, loss.by_logits);

  net.Enter("adam/correction");
  const Value step = Convert(net.Indices("step", {}, 20, 60), wide);
  const Moment first = Moment::At(step, 0.9);
  const Moment second = Moment::At(step, 0.999);
  net.Enter("adam/table");
  const Value table = Adam(net, weights.table, gradients.table, first, second);
  net.Enter("adam/filters");
  const Value filters = Adam(net, weights.filters, gradients.filters, first, second);
  net.Enter("adam/head");
  const Value head = Adam(net, weights.head, gradients.head, first, second);
  return net.Finish(
      {loss.value, gradients.table, gradients.filters, gradients.head, table, filters, head});
}

}  // namespace assay::models::zoo
