#pragma once

#include <chrono>
#include <memory>

#include "assay/core/runtime/device.h"

namespace assay::test {

// A buffer whose data is withheld, so that work which needs it stays pending with no use of timing.
//
// A plugin that blocks on such a buffer would hang the test. So once `limit` has passed the data is
// given anyway, and the test fails. Compile before holding, so that compiling does not count.
class HeldBuffer {
 public:
  // Throws UNIMPLEMENTED if the plugin cannot make a buffer before it has the data. With
  // `may_block`, reaching the limit is no failure.
  HeldBuffer(const Device& device, HostArray contents, std::chrono::milliseconds limit,
             bool may_block = false);
  HeldBuffer(const HeldBuffer&) = delete;
  HeldBuffer& operator=(const HeldBuffer&) = delete;
  ~HeldBuffer();  // Releases it.

  const Buffer& buffer() const;
  const ArrayType& type() const;

  // False once it has been released or poisoned, or has reached its limit.
  bool IsHeld() const;

  // Gives the next of its bytes, and leaves it held.
  void FeedPart(int64_t bytes);

  // Only the first of these calls has any effect.
  void Release();
  void Poison(const Error& error);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace assay::test
