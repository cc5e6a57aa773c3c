// Vectors of 32 bytes, which the compiler maps onto whatever the processor has.
#pragma once

#include <cstdint>
#include <cstring>

namespace assay::cpu {

template <typename T>
struct VectorOf {
  // Without AVX the compiler would align it to 16 bytes, and with AVX assume 32.
  using Type [[gnu::vector_size(32), gnu::aligned(4)]] = T;
};
template <typename T>
using Vector = typename VectorOf<T>::Type;
template <typename T>
inline constexpr int kLanes = 32 / sizeof(T);

template <typename T>
Vector<T> LoadVector(const T* from) {
  Vector<T> vector;
  std::memcpy(&vector, from, sizeof(vector));
  return vector;
}

template <typename T>
void StoreVector(const Vector<T>& vector, T* to) {
  std::memcpy(to, &vector, sizeof(vector));
}

inline bool HasFastFma() {
#ifdef __x86_64__
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#else
  return true;
#endif
}

#ifdef __x86_64__
template <typename Work>
[[gnu::target("avx2,fma"), gnu::flatten]] void RunWithAvx2(const Work& work) {
  work();
}
#endif

// Runs `work`, and all that can be inlined into it, as compiled for this processor.
template <typename Work>
void WithVectors(const Work& work) {
#if defined(__x86_64__) && defined(__OPTIMIZE__)
  if (HasFastFma()) return RunWithAvx2(work);
#endif
  work();
}

}  // namespace assay::cpu
