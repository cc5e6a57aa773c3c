#include "assay/core/base/array.h"

#include <cstdlib>
#include <cstring>

#include "assay/core/base/fail.h"

namespace assay {

void HostArray::Free::operator()(std::byte* data) const { std::free(data); }

HostArray::HostArray(ArrayType type) : type_(std::move(type)) {
  type_.Validate();
  // calloc leaves the pages of a large array untouched until they are used.
  data_.reset(static_cast<std::byte*>(std::calloc(std::max<size_t>(type_.bytes(), 1), 1)));
  if (!data_) Fail(ErrorCode::kResourceExhausted, "out of host memory for {}", type_.ToString());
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

void HostArray::RequireSize(size_t size) const {
  if (std::cmp_not_equal(size, type_.size())) {
    Invalid("{} needs {} values, not {}", type_.ToString(), type_.size(), size);
  }
}

}  // namespace assay
