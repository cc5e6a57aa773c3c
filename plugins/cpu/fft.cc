// Forward FFTs of many rows. Each lane of a vector has a row of its own, so every length vectorises
// alike. The passes decimate in frequency, in place, and depth first so that most stay in the
// nearest cache. Writing the rows out undoes the order that this leaves.
//
// No library is used because the fast packaged ones are under the GPL.
#include <algorithm>
#include <array>
#include <complex>
#include <list>
#include <mutex>
#include <vector>

#include "assay/plugins/compiler/lower/kernels.h"
#include "assay/plugins/cpu/host_memory.h"
#include "assay/plugins/cpu/library_calls.h"
#include "assay/plugins/cpu/vectors.h"

namespace assay::cpu {
namespace {

constexpr int kLargestRadix = 64;

template <typename T>
struct Lanes {
  Vector<T> real;
  Vector<T> imag;

  Lanes operator+(const Lanes& z) const { return {real + z.real, imag + z.imag}; }
  Lanes operator-(const Lanes& z) const { return {real - z.real, imag - z.imag}; }
  Lanes operator*(T scale) const { return {real * scale, imag * scale}; }
  Lanes operator*(std::complex<T> w) const {
    return {real * w.real() - imag * w.imag(), real * w.imag() + imag * w.real()};
  }
  Lanes TimesMinusI() const { return {imag, -real}; }
};

template <typename T>
class Transform {
 public:
  explicit Transform(int64_t length)
      : length_(length),
        radices_(compiler::FftRadices(length)),
        roots_(compiler::RootsOfUnity(ElementTypeOf<std::complex<T>>(), length)),
        places_(length) {
    for (int64_t frequency = 0; frequency < length; ++frequency) {
      int64_t rest = frequency;
      for (const int64_t radix : radices_) {
        places_[frequency] = static_cast<int32_t>(places_[frequency] * radix + rest % radix);
        rest /= radix;
      }
    }
  }

  // The few that were used last are kept.
  static std::shared_ptr<const Transform> Of(int64_t length) {
    static auto* const mutex = new std::mutex;
    static auto* const recent = new std::list<std::shared_ptr<const Transform>>;
    const std::lock_guard lock(*mutex);
    const auto found =
        std::ranges::find(*recent, length, [](const auto& each) { return each->length_; });
    if (found != recent->end()) {
      recent->splice(recent->begin(), *recent, found);
    } else {
      recent->push_front(std::make_shared<const Transform>(length));
      if (recent->size() > 16) recent->pop_back();
    }
    return recent->front();
  }

  // Up to a vector's worth of rows.
  void Apply(const T* from, T* to, int64_t rows, Lanes<T>* work) const {
    std::array<int64_t, kLanes<T>> starts;  // Spare lanes repeat the last row.
    for (int lane = 0; lane < kLanes<T>; ++lane)
      starts[lane] = 2 * length_ * std::min<int64_t>(lane, rows - 1);
    WithVectors([&] { Gather(from, starts, work); });
    Passes(work, length_, 0);
    WithVectors([&] { Scatter(work, starts, to); });
  }

 private:
  using Starts = std::array<int64_t, kLanes<T>>;
  struct Square {
    Vector<T>
        rows[kLanes<T>];  // NOLINT(modernize-avoid-c-arrays): a template would drop the alignment.
  };
  static constexpr int kStep = kLanes<T> / 2;  // The complex numbers in a vector.

  // Dealing the elements of the two halves in turn, once for each bit of a lane's number.
  static void Transpose(Square& square) {
#pragma GCC unroll 4
    for (int round = 1; round < kLanes<T>; round *= 2) {
      const Square old = square;
#pragma GCC unroll 4
      for (int i = 0; i < kStep; ++i) {
        const Vector<T>& a = old.rows[i];
        const Vector<T>& b = old.rows[i + kStep];
        if constexpr (kLanes<T> == 8) {
          square.rows[2 * i] = __builtin_shufflevector(a, b, 0, 8, 1, 9, 2, 10, 3, 11);
          square.rows[2 * i + 1] = __builtin_shufflevector(a, b, 4, 12, 5, 13, 6, 14, 7, 15);
        } else {
          square.rows[2 * i] = __builtin_shufflevector(a, b, 0, 4, 1, 5);
          square.rows[2 * i + 1] = __builtin_shufflevector(a, b, 2, 6, 3, 7);
        }
      }
    }
  }

  void Gather(const T* from, const Starts& starts, Lanes<T>* work) const {
    int64_t at = 0;
    for (; at + kStep <= length_; at += kStep) {
      Square square;
#pragma GCC unroll 8
      for (int lane = 0; lane < kLanes<T>; ++lane)
        square.rows[lane] = LoadVector(from + starts[lane] + 2 * at);
      Transpose(square);
#pragma GCC unroll 4
      for (int i = 0; i < kStep; ++i) work[at + i] = {square.rows[2 * i], square.rows[2 * i + 1]};
    }
    for (; at < length_; ++at) {
      for (int lane = 0; lane < kLanes<T>; ++lane) {
        work[at].real[lane] = from[starts[lane] + 2 * at];
        work[at].imag[lane] = from[starts[lane] + 2 * at + 1];
      }
    }
  }

  void Scatter(const Lanes<T>* work, const Starts& starts, T* to) const {
    int64_t at = 0;
    for (; at + kStep <= length_; at += kStep) {
      Square square;
#pragma GCC unroll 4
      for (int i = 0; i < kStep; ++i) {
        square.rows[2 * i] = work[places_[at + i]].real;
        square.rows[2 * i + 1] = work[places_[at + i]].imag;
      }
      Transpose(square);
#pragma GCC unroll 8
      for (int lane = 0; lane < kLanes<T>; ++lane)
        std::memcpy(to + starts[lane] + 2 * at, &square.rows[lane], sizeof(Vector<T>));
    }
    for (; at < length_; ++at) {
      for (int lane = 0; lane < kLanes<T>; ++lane) {
        to[starts[lane] + 2 * at] = work[places_[at]].real[lane];
        to[starts[lane] + 2 * at + 1] = work[places_[at]].imag[lane];
      }
    }
  }

  // The passes from this one on, over one transform of `size`.
  void Passes(Lanes<T>* work, int64_t size, size_t pass) const {
    constexpr int64_t kInNearestCache = 256;
    int64_t part = size;
    do {
      const int64_t radix = radices_[pass++];
      part /= radix;
      WithVectors([&] {
        switch (radix) {
          case 2:
            return Pass<2>(work, size, part, radix);
          case 3:
            return Pass<3>(work, size, part, radix);
          case 4:
            return Pass<4>(work, size, part, radix);
          case 5:
            return Pass<5>(work, size, part, radix);
          default:
            return Pass<kLargestRadix>(work, size, part, radix);
        }
      });
    } while (size <= kInNearestCache && part > 1);
    for (int64_t at = 0; part > 1 && at < size; at += part) Passes(work + at, part, pass);
  }

  // Splits each transform among `size` elements into `radix` of `part`.
  template <int kRoom>
  void Pass(Lanes<T>* work, int64_t size, int64_t part, int64_t any_radix) const {
    const int64_t radix = kRoom == kLargestRadix ? any_radix : kRoom;
    const std::complex<T>* const roots = roots_.begin();
    const int64_t stride = length_ / (radix * part);
    std::array<std::complex<T>, kRoom> turns;
    for (int64_t q = 0; q < radix; ++q) turns[q] = roots[q * (length_ / radix)];
    for (Lanes<T>* block = work; block < work + size; block += radix * part) {
      for (int64_t j = 0; j < part; ++j) {
        std::array<Lanes<T>, kRoom> x;
#pragma GCC unroll 5
        for (int64_t q = 0; q < radix; ++q) x[q] = block[j + q * part];
        Butterfly<kRoom>(x, turns, radix);
        block[j] = x[0];
#pragma GCC unroll 5
        for (int64_t q = 1; q < radix; ++q)
          block[j + q * part] = j == 0 ? x[q] : x[q] * roots[j * q * stride];
      }
    }
  }

  template <int kRoom>
  static void Butterfly(std::array<Lanes<T>, kRoom>& x,
                        const std::array<std::complex<T>, kRoom>& turns, int64_t radix) {
    if constexpr (kRoom == 2) {
      x = {x[0] + x[1], x[0] - x[1]};
    } else if constexpr (kRoom == 4) {
      const Lanes<T> even = x[0] + x[2];
      const Lanes<T> odd = x[1] + x[3];
      const Lanes<T> difference = x[0] - x[2];
      const Lanes<T> turned = (x[1] - x[3]).TimesMinusI();
      x = {even + odd, difference + turned, even - odd, difference - turned};
    } else {
      // An odd radix: opposite terms share their cosines, and opposite results their sums.
      std::array<Lanes<T>, kRoom / 2 + 1> sums;
      std::array<Lanes<T>, kRoom / 2 + 1> differences;
      const Lanes<T> first = x[0];
      const int64_t half = radix / 2;
#pragma GCC unroll 2
      for (int64_t k = 1; k <= half; ++k) {
        sums[k] = x[k] + x[radix - k];
        differences[k] = (x[k] - x[radix - k]).TimesMinusI();
        x[0] = x[0] + sums[k];
      }
#pragma GCC unroll 2
      for (int64_t q = 1; q <= half; ++q) {
        Lanes<T> cosines = first + sums[1] * turns[q].real();
        Lanes<T> sines = differences[1] * turns[q].imag();
        for (int64_t k = 2, turn = q; k <= half; ++k) {
          turn += turn + q < radix ? q : q - radix;
          cosines = cosines + sums[k] * turns[turn].real();
          sines = sines + differences[k] * turns[turn].imag();
        }
        x[q] = cosines - sines;
        x[radix - q] = cosines + sines;
      }
    }
  }

  int64_t length_;
  Dims radices_;
  Array<std::complex<T>> roots_;
  std::vector<int32_t> places_;  // Where the passes leave each frequency.
};

template <typename T>
void RunOf(const compiler::RowTransform& call, Pointers buffers, ThreadPool& pool) {
  const auto transform = Transform<T>::Of(call.length);
  const int64_t groups = (call.rows + kLanes<T> - 1) / kLanes<T>;
  pool.ForStretches(
      groups, 8.0 * static_cast<double>(call.rows * call.length), [&](int64_t begin, int64_t end) {
        constexpr size_t kLine = sizeof(Lanes<T>);
        const HostMemory memory((call.length + 1) * kLine);
        std::byte* const start = HostMemory::Of(memory);
        auto* const work =
            reinterpret_cast<Lanes<T>*>(start + -reinterpret_cast<uintptr_t>(start) % kLine);
        for (int64_t row = begin * kLanes<T>; row < end * kLanes<T>; row += kLanes<T>) {
          const int64_t first = 2 * row * call.length;
          transform->Apply(static_cast<const T*>(buffers[0]) + first,
                           static_cast<T*>(buffers[1]) + first, call.rows - row, work);
        }
      });
}

}  // namespace

// Each thread needs 64 bytes for each point, however few the rows are.
bool Suits(const compiler::RowTransform& transform) {
  return transform.length > 1 && transform.length <= (1 << 20) &&
         compiler::FftRadices(transform.length).back() < kLargestRadix;
}

void Run(const compiler::RowTransform& transform, Pointers buffers, ThreadPool& pool) {
  transform.type == ElementType::kC64 ? RunOf<float>(transform, buffers, pool)
                                      : RunOf<double>(transform, buffers, pool);
}

}  // namespace assay::cpu
