#include "assay/conformance/inputs/files/bytes.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <system_error>

#include "assay/core/base/fail.h"

namespace assay::inputs {
namespace {

[[noreturn]] void CannotMap(const std::string& path) {
  const int number = errno;
  Fail(number == ENOENT ? ErrorCode::kNotFound : ErrorCode::kFailedPrecondition,
       "cannot read {}: {}", path, std::generic_category().message(number));
}

}  // namespace

Bytes Bytes::Map(const std::string& path) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) CannotMap(path);
  const std::shared_ptr<void> closer(nullptr, [file](void* /*none*/) { close(file); });
  struct stat status{};
  if (fstat(file, &status) != 0) CannotMap(path);
  const auto size = static_cast<size_t>(status.st_size);
  if (size == 0) return {};
  void* const data = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0);
  if (data == MAP_FAILED) CannotMap(path);
  return {{static_cast<const char*>(data), size},
          std::shared_ptr<void>(data, [size](void* start) { munmap(start, size); })};
}

SharedArray Bytes::ArrayAt(size_t offset, const ArrayType& type) const {
  const auto* const data = reinterpret_cast<const std::byte*>(view.data()) + offset;
  if (reinterpret_cast<uintptr_t>(data) % ByteWidth(PartType(type.element)) == 0)
    return Borrow(type, data, owner);
  HostArray copy(type);
  std::memcpy(copy.bytes().data(), data, type.bytes());
  return Share(std::move(copy));
}

}  // namespace assay::inputs
