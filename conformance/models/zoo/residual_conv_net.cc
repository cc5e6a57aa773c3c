// The start and the end of a ResNet, for inference.
#include "assay/conformance/models/zoo/layers.h"
#include "assay/conformance/models/zoo/specimens.h"

namespace assay::models::zoo {
namespace {

Value BatchNorm(Net& net, Value input) {
  const ArrayType channels{net.wide(), {input.dims().back()}};
  const Value mean = net.Uniform("mean", channels, -0.2, 0.2);
  const Value variance = net.Uniform("variance", channels, 0.5, 1.5);
  const Value scale = net.Uniform("scale", channels, 0.8, 1.2);
  const Value bias = net.Uniform("bias", channels, -0.1, 0.1);
  const Value x = Convert(input, net.wide());
  const Value centred = x - AlongLast(mean, x);
  const Value factor = Apply(OpKind::kRsqrt, variance + Filled(variance, 1e-5)) * scale;
  const Value scaled = centred * AlongLast(factor, x);
  return Convert(scaled + AlongLast(bias, x), net.type());
}

struct Filter {
  int64_t size;
  int64_t stride;
  int64_t channels;
};

Value ConvolveAndNorm(Net& net, const std::string& name, Value x, const Filter& filter) {
  net.Enter(name + "/conv");
  const int64_t inputs = x.dims().back();
  const Value kernel =
      net.Weight("kernel", {net.type(), {filter.size, filter.size, inputs, filter.channels}},
                 filter.size * filter.size * inputs);
  const Value features = Convolve(x, kernel, FeaturesLast(2), filter.stride, filter.size / 2);
  net.Enter(name + "/norm");
  return BatchNorm(net, features);
}

Value ResidualBlock(Net& net, const std::string& name, Value x, int64_t stride, int64_t channels) {
  Value y = ConvolveAndNorm(net, name + "/first", x, {3, stride, channels});
  net.Enter(name + "/first/relu");
  y = ConvolveAndNorm(net, name + "/second", Relu(y), {3, 1, channels});
  if (x.dims() != y.dims())
    x = ConvolveAndNorm(net, name + "/downsample", x, {1, stride, channels});
  net.Enter(name + "/residual");
  return Relu(x + y);
}

}  // namespace

programs::Problem ResidualConvNet(ElementType type, uint64_t seed, const ConvNetSize& size) {
  Net net(type, seed);
  const Value images = net.Uniform("images", {type, size.images}, 0, 1);
  net.Enter("standardize");
  Value x = Scaled(images - Filled(images, 0.45), 1 / 0.225);
  x = ConvolveAndNorm(net, "stem", x, {.size = 7, .stride = 2, .channels = size.channels[0]});
  net.Enter("stem/relu");
  x = Relu(x);
  net.Enter("stem/pool");
  x = MaxPool(x, PoolingWindow(x.rank(), /*size=*/3, /*stride=*/2, /*padding=*/1));

  for (size_t i = 0; i < size.channels.size(); ++i)
    x = ResidualBlock(net, "block" + std::to_string(i + 1), x, /*stride=*/i == 0 ? 1 : 2,
                      size.channels[i]);

  net.Enter("head/pool");
  x = Convert(Mean(Convert(x, net.wide()), {1, 2}), type);
  net.Enter("head/dense");
  return net.Finish({DenseLayer(net, x, 10)});
}

}  // namespace assay::models::zoo
