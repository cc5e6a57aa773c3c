// Estimates pi on whichever backend the catalogue in argv[1] selects.
#include <iostream>

#include "assay/core/assay.h"

int main(int argc, char** argv) try {
  const auto runtime = assay::Runtime::Load({.config_file = argc > 1 ? argv[1] : "backend.toml"});
  const assay::Device device = runtime.FindDevice("gpu,accelerator,0");

  const assay::Jit estimate([](const assay::Tensor& key, int64_t samples) {
    const assay::Tensor points = RandomUniform(key, {assay::ElementType::kF32, {2, samples}});
    const assay::Tensor hits = Sum(Sum(points * points, 0) < 1);
    return Convert(hits, assay::ElementType::kF32) * 4 / samples;
  });

  // Only the first call traces and compiles, and in a later process it loads from the disk cache.
  for (const uint64_t seed : {1, 2, 3}) {
    const assay::Buffer pi = estimate(device.Put(assay::RandomKey(seed)), 1'000'000);
    std::cout << device.name() << " says that pi is about " << pi.Get<float>()[0] << '\n';
  }
} catch (const assay::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
