// Converts numbers, for the check that compares our codec and oracle with ml_dtypes.
// Usage: convert_numbers FROM TO INPUT CODEC ORACLE    where FROM and TO are such as f32 and i4
// INPUT holds bare elements. CODEC gets the codec's results, and ORACLE the oracle's, as f64.
#include <algorithm>
#include <cstdio>

#include "assay/conformance/reference/scalar.h"
#include "assay/core/base/elements.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/file.h"
#include "assay/core/base/npy.h"

namespace assay {
namespace {

ElementType TypeCalled(std::string_view name) {
  const auto* const info = std::ranges::find(kAllElementTypes, name, &ElementInfo::name);
  if (info == kAllElementTypes.end()) Invalid("{} is no type", name);
  return info->type;
}

double Decoded(const HostArray& array, int64_t index) {
  const ElementType type = array.element();
  const uint64_t bits = PartBits(array, index);
  if (IsFloat(type)) return DecodeFloat(type, bits);
  return IsSigned(type) ? static_cast<double>(SignExtend(type, bits)) : static_cast<double>(bits);
}

void ConvertNumbers(int count, char** words) {
  if (count != 6) Invalid("usage: convert_numbers FROM TO INPUT CODEC ORACLE");
  const ElementType from = TypeCalled(words[1]);
  const ElementType to = TypeCalled(words[2]);
  const std::string bytes = ReadFile(words[3]);
  const auto size = static_cast<int64_t>(bytes.size() / ByteWidth(from));
  HostArray input({from, {size}});
  std::ranges::copy(std::as_bytes(std::span(bytes)), input.bytes().begin());

  HostArray by_codec({to, {size}});
  auto by_oracle = Array<double>::Zeros({size});
  for (int64_t i = 0; i < size; ++i) {
    const double value = Decoded(input, i);
    SetPartBits(by_codec, i, IsFloat(to) ? EncodeFloat(to, value) : static_cast<int64_t>(value));
    by_oracle[i] = static_cast<double>(reference::Round(to, reference::Read(input, i)).real());
  }
  WriteFile(words[4], EncodeNpy(by_codec));
  WriteFile(words[5], EncodeNpy(by_oracle));
}

}  // namespace
}  // namespace assay

int main(int count, char** words) try {
  assay::ConvertNumbers(count, words);
  return 0;
} catch (...) {
  std::fputs((assay::CurrentError().ToString() + "\n").c_str(), stderr);
  return 2;
}
