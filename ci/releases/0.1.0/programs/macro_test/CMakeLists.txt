cmake_minimum_required(VERSION 3.25)
project(Example LANGUAGES CXX)
enable_testing()

find_package(Assay REQUIRED COMPONENTS test conformance)

assay_multiplatform_test(
  NAME square_test
  SRCS square_test.cc
  CATALOGUE assay.toml
  ENABLE_BACKENDS cpu cuda
  DISABLE_CONFIGS cpu_x8
  ENABLE_CONFIGS cpu_x2 cuda_h100
  SHARD_COUNT cuda=2)

# A vendor would name the target of its own plugin, and leave ARGS out.
assay_conformance_test(
  NAME conformance
  PLUGIN "${Assay_PREFIX}/lib/assay/libassay_cpu.so"
  LEVEL quick
  OPTIONS device_count=2
  ARGS --filter abi/buffer*
  SHARD_COUNT 2)
