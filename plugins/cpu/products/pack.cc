#include "assay/plugins/cpu/products/pack.h"

#include <array>
#include <bit>

#include "assay/plugins/cpu/products/operand_types.h"

namespace assay::cpu {
namespace {

bool AreSideBySide(const int64_t* offsets, int count) {
  int64_t gaps = 0;
  for (int i = 1; i < count; ++i) gaps |= offsets[i] - offsets[0] - i;
  return gaps == 0;
}

template <typename T>
using Square =
    Vector<T>[kLanes<T>];  // NOLINT(modernize-avoid-c-arrays): templates drop attributes.

// Each round swaps the two corners of every block, and the blocks double from round to round.
template <typename T>
void TransposeSquare(Square<T>& rows) {
  const auto round = [&](int gap, const auto& low, const auto& high) {
    for (int i = 0; i < kLanes<T>; ++i) {
      if ((i & gap) != 0) continue;
      const Vector<T> first = rows[i];
      rows[i] = low(first, rows[i + gap]);
      rows[i + gap] = high(first, rows[i + gap]);
    }
  };
#define ASSAY_SHUFFLE(...) \
  [](Vector<T> a, Vector<T> b) { return __builtin_shufflevector(a, b, __VA_ARGS__); }
  if constexpr (kLanes<T> == 4) {
    round(1, ASSAY_SHUFFLE(0, 4, 2, 6), ASSAY_SHUFFLE(1, 5, 3, 7));
    round(2, ASSAY_SHUFFLE(0, 1, 4, 5), ASSAY_SHUFFLE(2, 3, 6, 7));
  } else {
    // The first two are those that processors have one instruction for, which swap rows 1 and 2.
    round(1, ASSAY_SHUFFLE(0, 8, 1, 9, 4, 12, 5, 13), ASSAY_SHUFFLE(2, 10, 3, 11, 6, 14, 7, 15));
    round(2, ASSAY_SHUFFLE(0, 1, 8, 9, 4, 5, 12, 13), ASSAY_SHUFFLE(2, 3, 10, 11, 6, 7, 14, 15));
    for (const int i : {1, 5}) {
      const Vector<T> first = rows[i];
      rows[i] = rows[i + 1];
      rows[i + 1] = first;
    }
    round(4, ASSAY_SHUFFLE(0, 1, 2, 3, 8, 9, 10, 11), ASSAY_SHUFFLE(4, 5, 6, 7, 12, 13, 14, 15));
  }
#undef ASSAY_SHUFFLE
}

// The lanes of one vector.
template <typename T, typename Stored>
class LaneGroup {
 public:
  LaneGroup() = default;
  LaneGroup(const SourceBlock& block, int64_t first, const Panels<T>& panels)
      : start_(static_cast<const Stored*>(block.buffer) + block.start),
        to_(panels.Lane(first)),
        width_(panels.width) {
    for (int i = 0; i < kLanes<T>; ++i)
      lanes_[i] = block.lanes[std::min(first + i, std::ssize(block.lanes) - 1)];
    side_by_side_ = AreSideBySide(lanes_.data(), kLanes<T>);
  }

  bool side_by_side() const { return side_by_side_; }

  // Copies the depths from `first` to `end`.
  void Copy(Offsets depths, int64_t first, int64_t end) const {
    const Stored* const start = start_;
    const std::array lanes = lanes_;
    const int64_t width = width_;
    T* const to = to_;
    if (side_by_side_) {
      for (int64_t k = first; k < end; ++k)
        StoreVector(LoadWidened<T>(start + (depths[k] + lanes[0])), to + k * width);
      return;
    }
    for (int64_t k = first; k < end;) {
      if (k + kLanes<T> <= end && depths[k + kLanes<T> - 1] == depths[k] + kLanes<T> - 1 &&
          AreSideBySide(&depths[k], kLanes<T>)) {
        Square<T> square;
        for (int i = 0; i < kLanes<T>; ++i)
          square[i] = LoadWidened<T>(start + (depths[k] + lanes[i]));
        TransposeSquare<T>(square);
        for (int i = 0; i < kLanes<T>; ++i) StoreVector(square[i], to + (k + i) * width);
        k += kLanes<T>;
      } else {
        const Stored* const at = start + depths[k];
        StoreVector(WidenEach<T>([&](size_t i) { return at[lanes[i]]; }), to + k * width);
        ++k;
      }
    }
  }

 private:
  const Stored* start_ = nullptr;
  T* to_ = nullptr;
  int64_t width_ = 0;
  std::array<int64_t, kLanes<T>> lanes_ = {};
  bool side_by_side_ = false;
};

template <typename T, typename Stored>
void PackFrom(const SourceBlock& block, const Panels<T>& panels) {
  // Memory is read in order if those groups that lie along it take turns, a few depths at a time.
  constexpr size_t kMostInTurn = 64;
  constexpr int64_t kTurn = 8;
  const int64_t depth = std::ssize(block.depths);
  std::array<LaneGroup<T, Stored>, kMostInTurn> waiting;
  for (int64_t first = 0; first < std::ssize(block.lanes);) {
    size_t count = 0;
    for (; first < std::ssize(block.lanes) && count < kMostInTurn; first += kLanes<T>) {
      const LaneGroup<T, Stored> group(block, first, panels);
      if (group.side_by_side()) {
        waiting[count++] = group;
      } else {
        group.Copy(block.depths, 0, depth);
      }
    }
    for (int64_t k = 0; k < depth; k += kTurn) {
      for (size_t i = 0; i < count; ++i)
        waiting[i].Copy(block.depths, k, std::min(k + kTurn, depth));
    }
  }
}

// `join` makes one vector of bits from two.
template <typename T, typename Join>
void JoinEachPair(const SourceBlock& block, const Panels<T>& panels, const Join& join) {
  const int64_t depth = std::ssize(block.depths);
  const int64_t width = panels.width;
  for (int64_t lane = 0; lane < std::ssize(block.lanes); lane += kLanes<T>) {
    T* const column = panels.Lane(lane);
    for (int64_t k = 0; k < depth; k += 2) {
      const Vector<T> first = LoadVector(column + k * width);
      const Vector<T> second = k + 1 < depth ? LoadVector(column + (k + 1) * width) : Vector<T>{};
      const Vector<uint32_t> pair = join(reinterpret_cast<Vector<uint32_t>>(first),
                                         reinterpret_cast<Vector<uint32_t>>(second));
      StoreVector(reinterpret_cast<Vector<T>>(pair), column + k / 2 * width);
    }
  }
}

}  // namespace

void JoinPairs(const SourceBlock& block, const Panels<uint32_t>& panels) {
  using Bits = Vector<uint32_t>;
  WithVectors([&] {
    JoinEachPair(block, panels,
                 [](Bits first, Bits second) { return first << 16 | (second & 0xffff); });
  });
}

bool JoinPairs(const SourceBlock& block, const Panels<float>& panels) {
  using Bits = Vector<uint32_t>;
  // From here up, a bf16 is a multiple of 2^-63, so sums of products are multiples of 2^-126.
  constexpr auto kLeast = std::bit_cast<uint32_t>(0x1p-56F);
  bool has_tiny = false;
  WithVectors([&] {
    Bits least = ~Bits{};
    JoinEachPair(block, panels, [&](Bits first, Bits second) {
      for (const Bits& bits : {first, second}) {
        const Bits below = (bits & 0x7fffffff) - 1;  // A zero wraps round, and does not count.
        least = below < least ? below : least;
      }
      return first | second >> 16;
    });
    for (int i = 0; i < kLanes<float>; ++i) has_tiny |= least[i] < kLeast - 1;
  });
  return !has_tiny;
}

template <typename T>
void Pack(const SourceBlock& block, const Panels<T>& panels) {
  VisitOperandType<T>(block.type, [&]<typename Stored>(Stored) {
    WithVectors([&] { PackFrom<T, Stored>(block, panels); });
  });
}

template void Pack(const SourceBlock&, const Panels<float>&);
template void Pack(const SourceBlock&, const Panels<double>&);
template void Pack(const SourceBlock&, const Panels<uint32_t>&);

}  // namespace assay::cpu
