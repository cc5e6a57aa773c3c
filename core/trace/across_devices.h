// What the ops between devices need to know of the Map that they are traced for.
#pragma once

#include <cstdint>

namespace assay::internal {

// While it lives, this thread traces for a Map over that many devices.
class MapScope {
 public:
  explicit MapScope(int64_t devices);
  MapScope(const MapScope&) = delete;
  MapScope& operator=(const MapScope&) = delete;
  ~MapScope();

  // That of the innermost one. Throws if there is none.
  static int64_t RequireDevices();

 private:
  int64_t outer_;
};

}  // namespace assay::internal
