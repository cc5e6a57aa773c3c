#include "assay/conformance/harness/features.h"

#include "assay/conformance/harness/environment.h"
#include "assay/conformance/harness/held_buffer.h"
#include "assay/core/base/fail.h"

namespace assay::test {
namespace {

struct FeatureInfo {
  std::string_view name;
  std::optional<ElementType> type;  // If the feature is one.
  // For one that is an op: its text, which makes %0 from a tensor<2xf32> called %x.
  std::string_view op;
};

// In the order of Feature.
const std::vector<FeatureInfo>& FeatureTable() {
  static const std::vector<FeatureInfo> kFeatures = [] {
    std::vector<FeatureInfo> features = {
        {"f64", ElementType::kF64},
        {"complex", ElementType::kC64},
        {"several_devices"},
        {"held_buffers"},
        {"f16", ElementType::kF16},
        {"bf16", ElementType::kBF16},
        {"int64", ElementType::kI64},
        {"integer_convolution"},
        {"quantized", {}, R"(
          %q = stablehlo.uniform_quantize %x : (tensor<2xf32>) -> tensor<2x!quant.uniform<i8:f32, 0.5>>
          %0 = stablehlo.uniform_dequantize %q : (tensor<2x!quant.uniform<i8:f32, 0.5>>) -> tensor<2xf32>)"},
        {"exp2", {}, "%0 = stablehlo.exp2 %x : tensor<2xf32>"},
        {"log2", {}, "%0 = stablehlo.log2 %x : tensor<2xf32>"},
        {"fma", {}, "%0 = stablehlo.fma %x, %x, %x : tensor<2xf32>"}};
    for (const ElementInfo& info : kAllElementTypes) {
      if (IsNarrow(info.type)) features.push_back({info.name, info.type});
    }
    return features;
  }();
  return kFeatures;
}

const FeatureInfo& Info(Feature feature) { return FeatureTable().at(static_cast<size_t>(feature)); }

void TryOp(const Device& device, ElementType element, std::string_view op) {
  const ArrayType type{element, {2}};
  const Program program(fmt::format("func.func @main(%x: {0}) -> {0} {{ {1}\n return %0 : {0} }}",
                                    type.ToString(), op));
  Await(device.Compile(program)(device.Put(HostArray(type)))[0].Ready());
}

// Many a device only stores and converts the narrow types.
void TryType(const Device& device, ElementType element) {
  const std::string type = ArrayType{element, {2}}.ToString();
  TryOp(device, element,
        IsNarrow(element) ? "%0 = stablehlo.reverse %x, dims = [0] : " + type
                          : "%0 = stablehlo.add %x, %x : " + type);
}

void TryIntegerConvolution(const Device& device) {
  const Program convolve(R"(func.func @main(%x: tensor<1x1x2xi32>) -> tensor<1x1x1xi32> {
    %0 = stablehlo.convolution(%x, %x) dim_numbers = [b, f, 0]x[o, i, 0]->[b, f, 0], window = {}
        {batch_group_count = 1 : i64, feature_group_count = 1 : i64}
        : (tensor<1x1x2xi32>, tensor<1x1x2xi32>) -> tensor<1x1x1xi32>
    return %0 : tensor<1x1x1xi32>
  })");
  Await(device.Compile(convolve)(device.Put(Array<int32_t>::Zeros({1, 1, 2})))[0].Ready());
}

}  // namespace

const std::vector<Feature>& AllFeatures() {
  static const std::vector<Feature> kAll = [] {
    std::vector<Feature> all;
    while (all.size() < FeatureTable().size()) all.push_back(static_cast<Feature>(all.size()));
    return all;
  }();
  return kAll;
}

std::string_view Name(Feature feature) { return Info(feature).name; }

std::optional<std::string> WhyMissing(Feature feature, const std::vector<Device>& devices) {
  const Device& device = devices.at(0);
  try {
    if (const std::optional<ElementType> type = Info(feature).type) {
      TryType(device, *type);
    } else if (!Info(feature).op.empty()) {
      TryOp(device, ElementType::kF32, Info(feature).op);
    } else if (feature == Feature::kHeldBuffers) {
      HeldBuffer(device, Array<float>::Scalar(0), Environment().patience).Release();
    } else if (feature == Feature::kIntegerConvolution) {
      TryIntegerConvolution(device);
    } else if (devices.size() == 1) {
      Unimplemented("it has one device");
    }
  } catch (const Error& error) {
    // XLA refuses a type or an op that it lacks with UNKNOWN or INVALID_ARGUMENT.
    if (error.code() != ErrorCode::kUnimplemented && !IsRecent(feature)) throw;
    return fmt::format("config {} lacks {}: {}", device.config().name, Name(feature), error.what());
  }
  return std::nullopt;
}

}  // namespace assay::test
