#include "assay/conformance/harness/features.h"

#include <array>

#include "assay/conformance/harness/environment.h"
#include "assay/conformance/harness/held_buffer.h"
#include "assay/core/base/fail.h"

namespace assay::test {
namespace {

struct FeatureInfo {
  std::string_view name;
  std::optional<ElementType> type;  // If the feature is one.
};

const FeatureInfo& Info(Feature feature) {
  static constexpr std::array<FeatureInfo, 8> kFeatures = {{{"f64", ElementType::kF64},
                                                            {"complex", ElementType::kC64},
                                                            {"several_devices"},
                                                            {"held_buffers"},
                                                            {"f16", ElementType::kF16},
                                                            {"bf16", ElementType::kBF16},
                                                            {"int64", ElementType::kI64},
                                                            {"integer_convolution"}}};
  return kFeatures.at(static_cast<size_t>(feature));
}

void TryType(const Device& device, ElementType element) {
  const ArrayType type{element, {2}};
  const Program add(fmt::format(
      "func.func @main(%x: {0}) -> {0} {{ %0 = stablehlo.add %x, %x : {0}\n return %0 : {0} }}",
      type.ToString()));
  Await(device.Compile(add)(device.Put(HostArray(type)))[0].Ready());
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

std::string_view Name(Feature feature) { return Info(feature).name; }

std::optional<std::string> WhyMissing(Feature feature, const std::vector<Device>& devices) {
  const Device& device = devices.at(0);
  try {
    if (const std::optional<ElementType> type = Info(feature).type) {
      TryType(device, *type);
    } else if (feature == Feature::kHeldBuffers) {
      HeldBuffer(device, Array<float>::Scalar(0), Environment().patience).Release();
    } else if (feature == Feature::kIntegerConvolution) {
      TryIntegerConvolution(device);
    } else if (devices.size() == 1) {
      Unimplemented("it has one device");
    }
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kUnimplemented) throw;
    return fmt::format("config {} lacks {}: {}", device.config().name, Name(feature), error.what());
  }
  return std::nullopt;
}

}  // namespace assay::test
