// What the manual's C++ fragments suppose that their reader has, in a namespace for each page.
// ci/manual compiles each page's fragments with this, and runs them.
#pragma once

#include <iostream>

#include "assay/core/assay.h"

namespace given {

using Floats = assay::Array<float>;

inline const auto runtime = assay::Runtime::Load({.enable_backends = {{"cpu"}}});
inline const assay::Device device = runtime.FindDevice("cpu");

namespace readme_page {
inline const Floats image = Floats::Zeros({1, 10});

// It writes the file that the fragment reads.
inline const bool saved = [] {
  assay::Jit([](const assay::Tensor& pixels) { return Tanh(pixels); })
      .Export(image.type())
      .Save("model.mlir");
  return true;
}();
}  // namespace readme_page

namespace runtime_page {
inline const assay::Buffer state = device.Put(Floats({2}, {0, 0}));
inline const assay::Buffer weights = device.Put(Floats({2}, {1, 2}));
inline const assay::Executable executable =
    device.Compile(assay::Jit([](const assay::Tensor& a, const assay::Tensor& b) { return a + b; })
                       .Export(state.type(), weights.type())
                       .program());
inline const assay::Runtime eight = assay::Runtime::Load({.enable_configs = {{"cpu_x8"}}});
inline const assay::Device first = eight.FindDevice("cpu_x8:0");
inline const assay::Device second = eight.FindDevice("cpu_x8:1");
inline const assay::HostArray x = Floats({2}, {1, 2});
inline const assay::HostArray y = Floats({2}, {3, 4});
}  // namespace runtime_page

namespace tracing_page {
inline const assay::ArrayType x_type{assay::ElementType::kF32, {2, 2}};
inline const assay::ArrayType weights_type = x_type;
inline const assay::ArrayType bias_type{assay::ElementType::kF32, {2}};
inline const assay::Buffer x = device.Put(assay::HostArray(x_type));
inline const assay::Buffer weights = device.Put(assay::HostArray(weights_type));
inline const assay::Buffer bias = device.Put(assay::HostArray(bias_type));

inline const assay::ArrayType type{assay::ElementType::kF32, {8, 3}};
inline const assay::Jit normalise([](const assay::Tensor& rows) { return Softmax(rows); });
inline assay::HostArray ReadRows(int64_t /*first*/, const assay::ArrayType& shape) {
  return assay::HostArray(shape);
}
}  // namespace tracing_page

namespace warnings_page {
inline void Log(const std::string& category, const std::string& message) {
  std::clog << category << ": " << message << '\n';
}
}  // namespace warnings_page

}  // namespace given
