#pragma once

#include <memory>
#include <utility>

namespace assay::internal {

// The way in to the public classes that are handles, and the way to make one.
struct Access {
  template <typename Wrapper>
  static const auto& Handle(const Wrapper& wrapper) {
    return wrapper.handle_;
  }
  template <typename Wrapper, typename Handle>
  static Wrapper Wrap(std::shared_ptr<Handle> handle) {
    return Wrapper(std::move(handle));
  }
};

}  // namespace assay::internal
