// What the tests of adapters run.
#pragma once

namespace assay::testing_support {

// `ci/setup python` makes this interpreter.
inline constexpr const char* kPython = ASSAY_SOURCE_DIR "/build/deps/python/bin/python";
inline constexpr const char* kToyAdapter = ASSAY_SOURCE_DIR "/plugins/bridge/testing/toy.py";

}  // namespace assay::testing_support
