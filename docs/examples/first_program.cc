// Squares three numbers on the first device that matches the filter in argv[1].
#include <iostream>

#include "assay/core/assay.h"

constexpr const char* kSquare = R"(
  func.func @main(%x: tensor<3xf32>) -> tensor<3xf32> {
    %0 = stablehlo.multiply %x, %x : tensor<3xf32>
    return %0 : tensor<3xf32>
  })";

int main(int argc, char** argv) try {
  const auto runtime = assay::Runtime::Load({.enable_backends = {{"cuda", "cpu", "xla_cpu"}}});
  const assay::Device device = runtime.FindDevice(argc > 1 ? argv[1] : "cuda:0,cpu");
  const assay::Executable square = device.Compile(assay::Program(kSquare));

  const auto outputs = square(device.Put(assay::Array<float>({3}, {1, 2, 3})));  // Does not wait.

  std::cout << device.name() << " gave";
  for (const float value : outputs[0].Get<float>()) std::cout << ' ' << value;
  std::cout << '\n';
} catch (const assay::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
