#include "assay/conformance/reference/tensor.h"

#include <cstring>

namespace assay::reference {

void Tensor::SetDoubt(int64_t index, const Doubt& doubt) {
  if (!has_doubts() && doubt != Doubt()) doubts_.resize(size());
  if (has_doubts()) doubts_[index] = doubt;
}

void Tensor::Set(int64_t index, const Element& element) {
  Write(*this, index, element.value);
  SetDoubt(index, element.doubt);
}

void Tensor::Copy(int64_t index, const Tensor& from, int64_t source) {
  const size_t width = ByteWidth(element());
  std::memcpy(bytes().data() + index * width, from.bytes().data() + source * width, width);
  SetDoubt(index, from.DoubtAt(source));
}

}  // namespace assay::reference
