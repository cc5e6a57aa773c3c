// The innermost loops of a product, which keep a tile of sums in registers.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "assay/plugins/compiler/library_call.h"
#include "assay/plugins/cpu/products/pack.h"

namespace assay::cpu {

// A tile has up to this many rows. It is as wide as one panel of the rhs, or two with AVX-512.
inline constexpr int64_t kTileRows = 6;
inline constexpr int64_t kPanelBytes = 64;

// A few rows of the lhs, to be multiplied by a packed block of the rhs.
template <typename T>
struct TileRow {
  std::span<const T* const> lhs;  // Where each row starts.
  Offsets depths;                 // From there to each of its elements.
  Panels<T> rhs;
  int64_t columns;

  // The sums over earlier depths, in rows that are `pitch` apart. Null if there are none.
  const T* earlier;
  int64_t pitch;
  // Where each row of the new sums goes. All must have room for a whole number of tiles.
  std::array<T*, kTileRows> sums;
};

enum class TileKernel : uint8_t {
  kWidePairs,  // For AVX-512: each element is two i16 or two bf16, whose products are both added.
  kWide,       // For AVX-512.
  kPairs,      // For AVX2: each element is two i16.
  kPlain,
  kWideForTest,  // The code of kWide for any processor, so that any can test it.
};
// The quickest comes first.
inline constexpr std::array kTileKernels = {TileKernel::kWidePairs, TileKernel::kWide,
                                            TileKernel::kPairs, TileKernel::kPlain,
                                            TileKernel::kWideForTest};

// Whether the kernel suits the product's types and this processor.
bool CanMultiply(TileKernel kernel, const compiler::StridedProduct& product);

inline bool TakesPairs(TileKernel kernel) {
  return kernel == TileKernel::kWidePairs || kernel == TileKernel::kPairs;
}

template <typename T>
int64_t TileWidth(TileKernel kernel) {
  const bool is_narrow = kernel == TileKernel::kPlain || kernel == TileKernel::kPairs;
  return (is_narrow ? 1 : 2) * kPanelBytes / static_cast<int64_t>(sizeof(T));
}

// T is float, double or uint32_t. The rhs must have room for an even number of panels.
template <typename T>
void MultiplyTiles(const TileRow<T>& row, TileKernel kernel);

}  // namespace assay::cpu
