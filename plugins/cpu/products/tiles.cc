#include "assay/plugins/cpu/products/tiles.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include <array>
#include <cstring>

#include "assay/plugins/cpu/vectors.h"

namespace assay::cpu {
namespace {

template <typename T>
struct Plain {
  using Register = Vector<T>;

  static void MultiplyAdd(T a, const Register& b, Register& sum) { sum += a * b; }
};

template <typename T>
struct Wide {
  using Register [[gnu::vector_size(64), gnu::aligned(4)]] = T;

  static void MultiplyAdd(T a, const Register& b, Register& sum) { sum += a * b; }
};

#ifdef __x86_64__
struct Pairs {
  using Register = Vector<uint32_t>;

  [[gnu::target("avx2")]] static void MultiplyAdd(uint32_t a, const Register& b, Register& sum) {
    sum += reinterpret_cast<Register>(
        _mm256_madd_epi16(_mm256_set1_epi32(static_cast<int>(a)), reinterpret_cast<__m256i>(b)));
  }
};

struct WideIntegerPairs {
  using Register = Wide<uint32_t>::Register;

  [[gnu::target("avx512vnni")]] static void MultiplyAdd(uint32_t a, const Register& b,
                                                        Register& sum) {
    sum = reinterpret_cast<Register>(_mm512_dpwssd_epi32(reinterpret_cast<__m512i>(sum),
                                                         _mm512_set1_epi32(static_cast<int>(a)),
                                                         reinterpret_cast<__m512i>(b)));
  }
};

// It rounds as two fused multiply-adds do, with the high halves first. But it flushes subnormals.
struct WideBf16Pairs {
  using Register = Wide<float>::Register;

  [[gnu::target("avx512bf16")]] static void MultiplyAdd(float a, const Register& b, Register& sum) {
    sum = _mm512_dpbf16_ps(sum, reinterpret_cast<__m512bh>(_mm512_set1_ps(a)),
                           reinterpret_cast<__m512bh>(b));
  }
};

template <typename Work>
[[gnu::target("avx512f,avx2,fma"), gnu::flatten]] void RunWithAvx512(const Work& work) {
  work();
}

template <typename Work>
[[gnu::target("avx512vnni,avx2,fma"), gnu::flatten]] void RunWithVnni(const Work& work) {
  work();
}

template <typename Work>
[[gnu::target("avx512bf16,avx2,fma"), gnu::flatten]] void RunWithBf16(const Work& work) {
  work();
}
#endif

// Any more code in this function, and the compiler keeps some of the sums on the stack.
template <typename T, typename Unit, int kRows, bool kContinues>
void MultiplyRows(const TileRow<T>& given) {
  using Register = typename Unit::Register;
  constexpr int64_t kPerRegister = sizeof(Register) / sizeof(T);
  constexpr int64_t kPerPanel = kPanelBytes / sizeof(T);
  const TileRow<T> row = given;  // So that a store cannot be thought to change it.
  const int64_t rows = std::ssize(row.lhs);
  std::array<const T*, kRows> lhs;
  for (int i = 0; i < kRows; ++i) lhs[i] = row.lhs[std::min<int64_t>(i, rows - 1)];
  const int64_t second = kPerRegister == kPerPanel ? row.rhs.step : kPerRegister;

  for (int64_t column = 0; column < row.columns; column += 2 * kPerRegister) {
    Register sums[kRows][2] = {};  // NOLINT(modernize-avoid-c-arrays): templates drop attributes.
    const T* rhs = row.rhs.data + column / kPerPanel * row.rhs.step;
#pragma GCC unroll 2
    for (const int64_t depth : row.depths) {
      Register left;
      Register right;
      std::memcpy(&left, rhs, sizeof(Register));
      std::memcpy(&right, rhs + second, sizeof(Register));
      rhs += kPerPanel;
#pragma GCC unroll 6
      for (int i = 0; i < kRows; ++i) {
        Unit::MultiplyAdd(lhs[i][depth], left, sums[i][0]);
        Unit::MultiplyAdd(lhs[i][depth], right, sums[i][1]);
      }
    }

#pragma GCC unroll 12
    for (int i = 0; i < 2 * kRows; ++i) {
      const int64_t first = column + i % 2 * kPerRegister;
      Register sum = sums[i / 2][i % 2];
      if constexpr (kContinues) {
        Register earlier;
        std::memcpy(&earlier, row.earlier + i / 2 * row.pitch + first, sizeof(Register));
        sum += earlier;
      }
      std::memcpy(row.sums[i / 2] + first, &sum, sizeof(Register));
    }
  }
}

// Fewer than 4 rows would take no less time, as each sum waits for the one before.
template <typename T, typename Unit, typename Run>
void MultiplyWith(const TileRow<T>& row, const Run& run) {
  const auto with_rows = [&]<int kRows>(std::integral_constant<int, kRows>) {
    if (row.earlier != nullptr) return run([&] { MultiplyRows<T, Unit, kRows, true>(row); });
    run([&] { MultiplyRows<T, Unit, kRows, false>(row); });
  };
  if (row.lhs.size() > 4) return with_rows(std::integral_constant<int, kTileRows>());
  with_rows(std::integral_constant<int, 4>());
}

}  // namespace

bool CanMultiply(TileKernel kernel, const compiler::StridedProduct& product) {
  const ElementType result = product.result.type;
#ifdef __x86_64__
  const ElementType lhs = product.lhs.type;
  const ElementType rhs = product.rhs.type;
  const bool has_bytes = result == ElementType::kI32 && ByteWidth(lhs) == 1 && ByteWidth(rhs) == 1;
  const bool has_bf16 = result == ElementType::kF32 && lhs == ElementType::kBF16 && rhs == lhs;
  if (kernel == TileKernel::kWide) return IsFloat(result) && __builtin_cpu_supports("avx512f");
  if (kernel == TileKernel::kPairs) return has_bytes && HasFastFma();
  if (kernel == TileKernel::kWidePairs) {
    // Only on AMD's has the instruction for bf16 been timed, and found to beat two for f32.
    return (has_bytes && __builtin_cpu_supports("avx512vnni")) ||
           (has_bf16 && __builtin_cpu_supports("avx512bf16") && __builtin_cpu_is("amd"));
  }
#endif
  if (kernel == TileKernel::kWideForTest) return result == ElementType::kF32;
  return kernel == TileKernel::kPlain;
}

template <typename T>
void MultiplyTiles(const TileRow<T>& row, TileKernel kernel) {
  const auto with_vectors = [](const auto& work) { WithVectors(work); };
#ifdef __x86_64__
  if constexpr (std::is_integral_v<T>) {
    if (kernel == TileKernel::kPairs) return MultiplyWith<T, Pairs>(row, with_vectors);
    if (kernel == TileKernel::kWidePairs)
      return MultiplyWith<T, WideIntegerPairs>(row, [](const auto& work) { RunWithVnni(work); });
  } else if (kernel == TileKernel::kWide) {
    return MultiplyWith<T, Wide<T>>(row, [](const auto& work) { RunWithAvx512(work); });
  } else if constexpr (std::is_same_v<T, float>) {
    if (kernel == TileKernel::kWidePairs)
      return MultiplyWith<T, WideBf16Pairs>(row, [](const auto& work) { RunWithBf16(work); });
  }
#endif
  if constexpr (std::is_same_v<T, float>)
    if (kernel == TileKernel::kWideForTest)
      return MultiplyWith<T, Wide<T>>(row, [](const auto& work) { work(); });
  MultiplyWith<T, Plain<T>>(row, with_vectors);
}

template void MultiplyTiles(const TileRow<float>&, TileKernel);
template void MultiplyTiles(const TileRow<double>&, TileKernel);
template void MultiplyTiles(const TileRow<uint32_t>&, TileKernel);

}  // namespace assay::cpu
