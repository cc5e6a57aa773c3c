#include "assay/plugins/compiler/lower/index_algebra.h"

#include <algorithm>

#include "assay/plugins/compiler/live_code.h"

namespace assay::compiler {

IndexAlgebra::Digits IndexAlgebra::DigitsOf(Reg number, int64_t extent) const {
  if (extent <= 1) return {};
  const auto found = known_.find({number.id, extent});
  if (found != known_.end() && builder_.IsOpen(found->second.block)) return found->second.digits;
  return {{number, extent, 1, extent}};
}

Reg IndexAlgebra::ValueOf(const Digit& digit) {
  if (digit.size == digit.extent) return digit.source;
  Reg value = Quotient(digit.source, digit.divisor);
  if (digit.divisor * digit.size < digit.extent) value = Modulo(value, digit.size);
  divisions_.push_back({digit.source.id, value.id, digit.divisor > 1 ? digit.divisor : digit.size});
  return value;
}

Reg IndexAlgebra::ValueOf(const Digits& digits) {
  Digits merged;
  for (const Digit& digit : digits) {
    Digit* const higher = merged.empty() ? nullptr : &merged.back();
    if (higher != nullptr && higher->source.id == digit.source.id &&
        higher->extent == digit.extent && higher->divisor == digit.divisor * digit.size) {
      higher->divisor = digit.divisor;
      higher->size *= digit.size;
    } else {
      merged.push_back(digit);
    }
  }
  Reg number = builder_.Index(0);
  int64_t extent = 1;
  for (const Digit& digit : merged) {
    number = number * digit.size;
    number = number + ValueOf(digit);
    extent *= digit.size;
  }
  const Known known{std::move(merged), builder_.block()};
  const auto [entry, is_new] = known_.try_emplace({number.id, extent}, known);
  if (!is_new && !builder_.IsOpen(entry->second.block)) entry->second = known;
  return number;
}

Reg IndexAlgebra::Join(const Regs& coordinates, const Dims& dims) {
  Digits digits;
  for (size_t axis = 0; axis < coordinates.size(); ++axis)
    std::ranges::copy(DigitsOf(coordinates[axis], dims[axis]), std::back_inserter(digits));
  return ValueOf(digits);
}

Regs IndexAlgebra::Split(Reg position, const Dims& dims) {
  Regs coordinates(dims.size(), builder_.Index(0));
  int64_t extent = Product(dims);  // Of the digits that are left.
  Digits digits = DigitsOf(position, extent);
  for (size_t axis = dims.size(); axis-- > 0 && extent > 1;) {
    Digits taken;
    for (int64_t wanted = dims[axis]; wanted > 1;) {
      if (wanted % digits.back().size != 0 && digits.back().size % wanted != 0)
        digits = {{ValueOf(digits), extent, 1, extent}};  // The axes do not line up.
      Digit& lowest = digits.back();
      const int64_t size = std::min(wanted, lowest.size);
      taken.insert(taken.begin(), {lowest.source, lowest.extent, lowest.divisor, size});
      lowest.divisor *= size;
      lowest.size /= size;
      if (lowest.size == 1) digits.pop_back();
      wanted /= size;
      extent /= size;
    }
    coordinates[axis] = ValueOf(taken);
  }
  return coordinates;
}

std::optional<int64_t> IndexAlgebra::Period(Reg position) const {
  std::optional<int64_t> shortest;
  if (divisions_.empty()) return shortest;
  const std::vector<bool> live = LiveCode(builder_.so_far());
  for (const Division& division : divisions_) {
    if (division.source == position.id && live[division.result])
      shortest = std::min(shortest.value_or(division.period), division.period);
  }
  return shortest;
}

}  // namespace assay::compiler
