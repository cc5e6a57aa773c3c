#include "assay/conformance/reference/tensor.h"

#include <array>
#include <bit>
#include <cstring>

namespace assay::reference {
namespace {

template <size_t kWidth>
void CopyElements(std::byte* to, Tensor::Line place, const std::byte* from, Tensor::Line source,
                  int64_t count) {
  for (int64_t i = 0; i < count; ++i) {
    std::memcpy(to + (place.start + i * place.step) * kWidth,
                from + (source.start + i * source.step) * kWidth, kWidth);
  }
}

}  // namespace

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

void Tensor::CopyLine(Line place, const Tensor& from, Line source, int64_t count) {
  constexpr std::array kByWidth = {CopyElements<1>, CopyElements<2>, CopyElements<4>,
                                   CopyElements<8>, CopyElements<16>};
  kByWidth.at(std::countr_zero(ByteWidth(element())))(bytes().data(), place, from.bytes().data(),
                                                      source, count);
  for (int64_t i = 0; (has_doubts() || from.has_doubts()) && i < count; ++i)
    SetDoubt(place.start + i * place.step, from.DoubtAt(source.start + i * source.step));
}

}  // namespace assay::reference
