#pragma once

#include <memory>
#include <utility>

#include "assay/core/base/array.h"
#include "assay/core/runtime/future.h"

#pragma GCC visibility push(default)
namespace assay {

class Device;
namespace internal {
class BufferHandle;
}

// An array on a device, which may still be being computed. Copies share it, any thread may use
// them, and the memory is freed when the last is gone and no work needs it.
class Buffer {
 public:
  ArrayType type() const;
  Device device() const;

  // Ends when the contents are there, or with the error of the work that should have made them.
  Future Ready() const;

  // Waits for the contents and copies them to the host.
  HostArray ToHost() const;

  // As ToHost, but throws unless the elements are T.
  template <typename T>
  Array<T> Get() const {
    return Array<T>(ToHost());
  }

  // As ToHost, but into the caller's vector, span or the like, in row-major order. Throws unless it
  // has the buffer's element type, and exactly one value for each element.
  template <typename Values>
  void ReadInto(Values&& values) const {
    ReadBytes(ElementTypeOf<std::remove_cvref_t<decltype(*std::data(values))>>(),
              std::as_writable_bytes(std::span(std::data(values), std::size(values))));
  }

  // Does not wait within one config. A copy to another config passes through the host, and waits.
  Buffer CopyTo(const Device& target) const;

 private:
  friend struct internal::Access;
  explicit Buffer(std::shared_ptr<const internal::BufferHandle> handle)
      : handle_(std::move(handle)) {}

  void ReadBytes(ElementType element, std::span<std::byte> bytes) const;

  std::shared_ptr<const internal::BufferHandle> handle_;
};

}  // namespace assay
#pragma GCC visibility pop
