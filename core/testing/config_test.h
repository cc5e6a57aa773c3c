// A fixture for tests that run on our plugin and on a stranger's.
#pragma once

#include <cmath>

#include "assay/core/assay.h"
#include "assay/core/testing/support.h"

namespace assay::testing_support {

class ConfigTest : public testing::TestWithParam<std::string> {
 protected:
  ConfigTest() { SetFlag("cache_dir", folder_.path()); }
  ~ConfigTest() override {
    for (const FlagInfo& flag : ListFlags()) ResetFlag(flag.name);
  }

  Device device(int index = 0) const {
    return runtime_.FindDevice(GetParam() + ":" + std::to_string(index));
  }

  template <typename T = float>
  Buffer Put(Dims dims, std::initializer_list<std::type_identity_t<T>> values) const {
    return device().Put(Array<T>(std::move(dims), values));
  }

  TempFolder folder_;
  Runtime runtime_ = Runtime::Load();
};

template <typename T = float>
testing::AssertionResult Holds(const Buffer& buffer, const Dims& dims,
                               const std::vector<std::type_identity_t<T>>& values,
                               double tolerance = 0) {
  const Array<T> array = buffer.Get<T>();
  const auto near = [&](double a, double b) {
    return a == b || std::abs(a - b) <= tolerance || (a != a && b != b);
  };
  if (array.dims() == dims && std::ranges::equal(array, values, near))
    return testing::AssertionSuccess();
  return testing::AssertionFailure()
         << array.type().ToString() << " " << testing::PrintToString(array);
}

}  // namespace assay::testing_support

#define ASSAY_ON_EACH_CONFIG(fixture) \
  INSTANTIATE_TEST_SUITE_P(Each, fixture, testing::Values(ASSAY_TEST_CONFIGS))
