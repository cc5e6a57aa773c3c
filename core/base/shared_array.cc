#include "assay/core/base/shared_array.h"

namespace assay {

struct internal::Borrowing {
  Borrowing(ArrayType type, const std::byte* data, std::shared_ptr<const void> keeper)
      : owner(std::move(keeper)) {
    type.Validate();
    array.type_ = std::move(type);
    array.data_ = {const_cast<std::byte*>(data), HostArray::Free{HostArray::Free::kBorrowed}};
  }

  std::shared_ptr<const void> owner;
  HostArray array;
};

SharedArray Borrow(ArrayType type, const std::byte* data, std::shared_ptr<const void> owner) {
  const auto loan = std::make_shared<internal::Borrowing>(std::move(type), data, std::move(owner));
  return {loan, &loan->array};
}

HostArray AliasOf(const HostArray& array) {
  return std::move(internal::Borrowing(array.type(), array.bytes().data(), nullptr).array);
}

}  // namespace assay
