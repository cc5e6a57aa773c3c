#include "assay/core/base/array.h"

#include <cstdlib>
#include <cstring>

#include "assay/core/base/fail.h"

namespace assay {

void HostArray::Free::operator()(std::byte* data) const {
  if (offset != kBorrowed) std::free(data - offset);
}

HostArray::HostArray(ArrayType type) : type_(std::move(type)) {
  type_.Validate();
  // Plugins can work in place on a large array only if it starts a cache line.
  constexpr size_t kLine = 64;
  const size_t slack = type_.bytes() >= 4096 ? kLine : 0;
  // calloc leaves the pages of a large array untouched until they are used.
  auto* const block =
      static_cast<std::byte*>(std::calloc(std::max<size_t>(type_.bytes() + slack, 1), 1));
  if (block == nullptr)
    Fail(ErrorCode::kResourceExhausted, "out of host memory for {}", type_.ToString());
  const size_t offset = slack == 0 ? 0 : -reinterpret_cast<uintptr_t>(block) % kLine;
  data_ = {block + offset, Free{offset}};
}

HostArray::HostArray(const HostArray& other) : HostArray(other.type_) {
  std::memcpy(data_.get(), other.data_.get(), type_.bytes());
}

bool HostArray::operator==(const HostArray& other) const {
  return type_ == other.type_ && std::memcmp(data_.get(), other.data_.get(), type_.bytes()) == 0;
}

void HostArray::RequireElement(ElementType element) const {
  if (element != type_.element) Invalid("{} cannot be read as {}", type_.ToString(), Name(element));
}

void internal::RequireSize(const ArrayType& type, size_t size) {
  type.Validate();
  if (std::cmp_not_equal(size, type.size()))
    Invalid("{} needs {} values, not {}", type.ToString(), type.size(), size);
}

}  // namespace assay
