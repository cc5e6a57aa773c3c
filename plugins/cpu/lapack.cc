#include "assay/plugins/cpu/lapack.h"

#include <complex>
#define LAPACK_COMPLEX_CPP
#define HAVE_LAPACK_CONFIG_H
#include <lapacke.h>

#include <algorithm>
#include <tuple>

#include "assay/core/base/fail.h"
#include "assay/plugins/sdk/host_calls/host_function.h"

namespace assay::cpu {
namespace {

using compiler::CustomCall;

constexpr int kColumns = LAPACK_COL_MAJOR;  // As JAX's calls ask for their matrices.
constexpr lapack_int kBadMatrix = -4;
constexpr int kBlock = 32;  // LAPACK works in blocks of as many columns as it has room for.

// One problem of a call's batch. Its arrays are numbered through the operands and then the results.
class Problem {
 public:
  Problem(std::vector<std::byte*> data, const std::vector<size_t>& sizes)
      : data_(std::move(data)), sizes_(sizes) {}

  template <typename T>
  T* Get(size_t array) const {
    return reinterpret_cast<T*>(data_[array]);
  }
  // LAPACK works in place, so an operand is first copied to the result that takes its place.
  template <typename T>
  T* Moved(size_t from, size_t to) const {
    std::copy_n(data_[from], sizes_[from], data_[to]);
    return Get<T>(to);
  }
  lapack_int& status() const { return *Get<lapack_int>(data_.size() - 1); }

 private:
  std::vector<std::byte*> data_;
  const std::vector<size_t>& sizes_;
};

// What a routine knows of a call before it runs: the type of each array in one problem.
struct Routine {
  std::vector<ArrayType> arrays;
  std::function<void(const Problem&)> solve;
};

// The last two dimensions of an operand.
std::pair<int, int> SidesOf(const CustomCall& call, size_t operand) {
  if (operand >= call.operands.size() || call.operands[operand].array.rank() < 2)
    Invalid("operand {} of @{} must be a matrix", operand, call.target);
  const Dims& dims = call.operands[operand].array.dims;
  if (std::max(dims[dims.size() - 2], dims.back()) > INT32_MAX)
    Unimplemented("the matrix is too large for LAPACK");
  return {dims[dims.size() - 2], dims.back()};
}

char Letter(const CustomCall& call, std::string_view name) {
  return static_cast<char>(call.config.Integer(name));
}

// LAPACK wants a leading dimension of at least 1, even for an empty matrix.
int Lead(int rows) { return std::max(rows, 1); }

template <typename T>
struct Lapack {
  using Real = decltype(std::abs(T()));
  using Complex = std::complex<Real>;
  static constexpr bool kIsComplex = !std::is_same_v<T, Real>;

  // Of the four that are given, the routine for T.
  static auto Pick(auto s, auto d, auto c, auto z) {
    return std::get<(kIsComplex ? 2 : 0) + (sizeof(Real) == 8 ? 1 : 0)>(std::tuple(s, d, c, z));
  }
#define ASSAY_LAPACK(real, complex) \
  Pick(LAPACKE_s##real, LAPACKE_d##real, LAPACKE_c##complex, LAPACKE_z##complex)

  template <typename Element = T>
  static ArrayType Of(Dims dims) {
    return {ElementTypeOf<Element>(), std::move(dims)};
  }
  static ArrayType Status() { return Of<int32_t>({}); }

  // LAPACK may never return from a matrix that is not.
  static bool IsFinite(const T* a, int64_t size) {
    return std::all_of(a, a + size, [](T x) {
      return std::isfinite(std::real(x)) && std::isfinite(std::imag(x));
    });
  }

  static Routine Svd(const CustomCall& call) {
    const auto [m, n] = SidesOf(call, 0);
    const char mode = Letter(call, "mode");
    if (mode != 'A' && mode != 'S' && mode != 'N') Invalid("the mode must be A, S or N");
    const int least = std::min(m, n);
    // With no vectors wanted, JAX gives them either size.
    const auto has_square = [&](size_t result) {
      const Dims& dims = call.results[result].array.dims;
      return dims.size() >= 2 && dims.back() == dims[dims.size() - 2];
    };
    const bool is_full =
        mode == 'A' || (mode == 'N' && call.results.size() > 3 && has_square(2) && has_square(3));
    const int rows = is_full ? n : least;
    const bool divides = call.target.find("gesdd") != std::string::npos;
    return {{Of({m, n}), Of({m, n}), Of<Real>({least}), Of({m, is_full ? m : least}), Of({rows, n}),
             Status()},
            [=, m = m, n = n](const Problem& p) {
              T* const a = p.Moved<T>(0, 1);
              p.status() = kBadMatrix;
              if (!IsFinite(a, int64_t{m} * n)) return;
              std::vector<Real> scratch(Lead(least));
              p.status() =
                  divides
                      ? ASSAY_LAPACK(gesdd, gesdd)(kColumns, mode, m, n, a, Lead(m), p.Get<Real>(2),
                                                   p.Get<T>(3), Lead(m), p.Get<T>(4), Lead(rows))
                      : ASSAY_LAPACK(gesvd, gesvd)(kColumns, mode, mode, m, n, a, Lead(m),
                                                   p.Get<Real>(2), p.Get<T>(3), Lead(m),
                                                   p.Get<T>(4), Lead(rows), scratch.data());
            }};
  }

  static Routine SymmetricEigenvalues(const CustomCall& call) {
    const int n = SidesOf(call, 0).first;
    return {{Of({n, n}), Of({n, n}), Of<Real>({n}), Status()},
            [n, mode = Letter(call, "mode"), side = Letter(call, "uplo")](const Problem& p) {
              p.status() = ASSAY_LAPACK(syevd, heevd)(kColumns, mode, side, n, p.Moved<T>(0, 1),
                                                      Lead(n), p.Get<Real>(2));
            }};
  }

  // A real routine gives a conjugate pair of vectors as a real and an imaginary column.
  static void PairVectors(int n, const Real* imaginary_parts, const Real* packed,
                          Complex* vectors) {
    for (int64_t j = 0; j < n; ++j) {
      const bool is_pair = imaginary_parts[j] > 0 && j + 1 < n;
      for (int64_t i = j * n; i < (j + 1) * n; ++i) {
        vectors[i] = {packed[i], is_pair ? packed[i + n] : 0};
        if (is_pair) vectors[i + n] = std::conj(vectors[i]);
      }
      j += is_pair ? 1 : 0;
    }
  }

  static Routine Eigenvalues(const CustomCall& call) {
    const int n = SidesOf(call, 0).first;
    std::vector arrays = {Of({n, n}), Of({n}), Of<Complex>({n, n}), Of<Complex>({n, n}), Status()};
    if (!kIsComplex) arrays.insert(arrays.begin() + 1, Of({n}));
    return {arrays, [n, left = Letter(call, "compute_left"),
                     right = Letter(call, "compute_right")](const Problem& p) {
              std::vector<T> a(p.Get<T>(0), p.Get<T>(0) + int64_t{n} * n);
              p.status() = kBadMatrix;
              if (!IsFinite(a.data(), std::ssize(a))) return;
              const auto routine = ASSAY_LAPACK(geev, geev);
              if constexpr (kIsComplex) {
                p.status() = routine(kColumns, left, right, n, a.data(), Lead(n), p.Get<T>(1),
                                     p.Get<T>(2), Lead(n), p.Get<T>(3), Lead(n));
              } else {
                std::vector<T> lefts(a.size());
                std::vector<T> rights(a.size());
                p.status() = routine(kColumns, left, right, n, a.data(), Lead(n), p.Get<T>(1),
                                     p.Get<T>(2), lefts.data(), Lead(n), rights.data(), Lead(n));
                PairVectors(n, p.Get<T>(2), lefts.data(), p.Get<Complex>(3));
                PairVectors(n, p.Get<T>(2), rights.data(), p.Get<Complex>(4));
              }
            }};
  }

  static Routine Schur(const CustomCall& call) {
    const int n = SidesOf(call, 0).first;
    if (Letter(call, "sort") != 'N') Unimplemented("a Schur form cannot be sorted");
    std::vector arrays = {Of({n, n}), Of({n, n}), Of({n, n}), Of({n}), Status(), Status()};
    if (!kIsComplex) arrays.insert(arrays.begin() + 3, Of({n}));
    return {arrays, [n, mode = Letter(call, "mode")](const Problem& p) {
              const auto routine = ASSAY_LAPACK(gees, gees);
              T* const a = p.Moved<T>(0, 1);
              if constexpr (kIsComplex) {
                p.status() = routine(kColumns, mode, 'N', nullptr, n, a, Lead(n),
                                     p.Get<lapack_int>(4), p.Get<T>(3), p.Get<T>(2), Lead(n));
              } else {
                p.status() =
                    routine(kColumns, mode, 'N', nullptr, n, a, Lead(n), p.Get<lapack_int>(5),
                            p.Get<T>(3), p.Get<T>(4), p.Get<T>(2), Lead(n));
              }
            }};
  }

  static Routine Hessenberg(const CustomCall& call) {
    const int n = SidesOf(call, 0).first;
    return {{Of({n, n}), Of({n, n}), Of({std::max(n - 1, 0)}), Status()},
            [n, low = call.config.Integer("low"),
             high = call.config.Integer("high")](const Problem& p) {
              p.status() = ASSAY_LAPACK(gehrd, gehrd)(kColumns, n, low, high, p.Moved<T>(0, 1),
                                                      Lead(n), p.Get<T>(2));
            }};
  }

  static Routine Tridiagonal(const CustomCall& call) {
    const int n = SidesOf(call, 0).first;
    const int beside = std::max(n - 1, 0);
    return {{Of({n, n}), Of({n, n}), Of<Real>({n}), Of<Real>({beside}), Of({beside}), Status()},
            [n, side = Letter(call, "uplo")](const Problem& p) {
              p.status() = ASSAY_LAPACK(sytrd, hetrd)(kColumns, side, n, p.Moved<T>(0, 1), Lead(n),
                                                      p.Get<Real>(2), p.Get<Real>(3), p.Get<T>(4));
            }};
  }

  // JAX's lower diagonal starts with an element that is not used.
  static Routine TridiagonalSolve(const CustomCall& call) {
    const auto [n, count] = SidesOf(call, 3);
    const ArrayType diagonal = Of({n});
    const ArrayType sides = Of({n, count});
    return {{diagonal, diagonal, diagonal, sides, diagonal, diagonal, diagonal, sides, Status()},
            [n = n, count = count](const Problem& p) {
              p.status() = ASSAY_LAPACK(gtsv_work, gtsv_work)(
                  kColumns, n, count, p.Moved<T>(0, 4) + 1, p.Moved<T>(1, 5), p.Moved<T>(2, 6),
                  p.Moved<T>(3, 7), Lead(n));
            }};
  }

  // These two have no status, so they use the forms that take a NaN as they do any number.
  static Routine PivotedQr(const CustomCall& call) {
    const auto [m, n] = SidesOf(call, 0);
    return {{Of({m, n}), Of<int32_t>({n}), Of({m, n}), Of<int32_t>({n}), Of({std::min(m, n)})},
            [m = m, n = n](const Problem& p) {
              std::vector<T> work((kBlock + 2) * (int64_t{n} + 1));
              const auto factor = std::bind_front(
                  ASSAY_LAPACK(geqp3_work, geqp3_work), kColumns, m, n, p.Moved<T>(0, 2), Lead(m),
                  p.Moved<lapack_int>(1, 3), p.Get<T>(4), work.data(), std::ssize(work));
              if constexpr (kIsComplex) {
                factor(std::vector<Real>(2 * int64_t{Lead(n)}).data());
              } else {
                factor();
              }
            }};
  }

  static Routine MultiplyByQ(const CustomCall& call) {
    const auto [rows, columns] = SidesOf(call, 0);
    const auto [m, n] = SidesOf(call, 2);
    const bool left = call.config.Bool("left");
    const Dims& scales = call.operands[1].array.dims;
    const auto count = static_cast<int>(scales.empty() ? 0 : scales.back());
    if (rows != (left ? m : n) || count > std::min(rows, columns))
      Invalid("the reflectors do not fit the matrix");
    const char adjoint = kIsComplex ? 'C' : 'T';
    return {{Of({rows, columns}), Of({count}), Of({m, n}), Of({m, n})},
            [=, rows = rows, m = m, n = n,
             how = call.config.Bool("transpose") ? adjoint : 'N'](const Problem& p) {
              // The routine writes to the reflectors while it works.
              std::vector<T> a(p.Get<T>(0), p.Get<T>(0) + int64_t{rows} * count);
              std::vector<T> work(int64_t{kBlock} * Lead(left ? n : m));
              const auto multiply = ASSAY_LAPACK(ormqr_work, unmqr_work);
              multiply(kColumns, left ? 'L' : 'R', how, m, n, count, a.data(), Lead(rows),
                       p.Get<T>(1), p.Moved<T>(2, 3), Lead(m), work.data(), std::ssize(work));
            }};
  }
#undef ASSAY_LAPACK
};

// Checks the call's types against the routine's, and runs that on each problem of the batch.
sdk::HostFunction Batched(Routine (*describe)(const CustomCall&), size_t operands,
                          const CustomCall& call) {
  if (call.operands.size() != operands) Invalid("@{} must have {} operands", call.target, operands);
  const Routine routine = describe(call);
  ir::Types given = call.operands;
  given.insert(given.end(), call.results.begin(), call.results.end());
  Dims batch = given[0].array.dims;
  batch.resize(batch.size() - std::min(batch.size(), routine.arrays[0].dims.size()));
  ir::Types wanted;
  std::vector<size_t> sizes;
  for (ArrayType type : routine.arrays) {
    sizes.push_back(type.bytes());
    type.dims.insert(type.dims.begin(), batch.begin(), batch.end());
    wanted.emplace_back(std::move(type));
  }
  if (given != wanted)
    Invalid("the arrays of @{} must be {}, not {}", call.target, ToString(wanted), ToString(given));
  return {[solve = routine.solve, sizes, count = Product(batch)](const sdk::HostFrame& frame) {
    for (int64_t problem = 0; problem < count; ++problem) {
      std::vector<std::byte*> data;
      for (const std::span<void* const> addresses : {frame.operands, frame.results}) {
        for (void* const address : addresses)
          data.push_back(static_cast<std::byte*>(address) + problem * sizes[data.size()]);
      }
      // A routine may leave a result unwritten, as it does vectors that are not wanted.
      for (size_t i = frame.operands.size(); i < data.size(); ++i)
        std::fill_n(data[i], sizes[i], std::byte{0});
      solve({std::move(data), sizes});
    }
  }};
}

template <typename T>
void RegisterRoutines(char letter) {
  using L = Lapack<T>;
  const auto add = [&](std::string_view name, Routine (*describe)(const CustomCall&),
                       size_t operands = 1) {
    sdk::RegisterHostFunction(fmt::format("lapack_{}{}_ffi", letter, name),
                              std::bind_front(Batched, describe, operands));
  };
  add("gesdd", L::Svd);
  add("gesvd", L::Svd);
  add(L::kIsComplex ? "heevd" : "syevd", L::SymmetricEigenvalues);
  add("geev", L::Eigenvalues);
  add("gees", L::Schur);
  add("gehrd", L::Hessenberg);
  add(L::kIsComplex ? "hetrd" : "sytrd", L::Tridiagonal);
  add("gtsv", L::TridiagonalSolve, 4);
  add("geqp3", L::PivotedQr, 2);
  add(L::kIsComplex ? "unmqr" : "ormqr", L::MultiplyByQ, 3);
}

}  // namespace

void RegisterLapack() {
  RegisterRoutines<float>('s');
  RegisterRoutines<double>('d');
  RegisterRoutines<std::complex<float>>('c');
  RegisterRoutines<std::complex<double>>('z');
}

}  // namespace assay::cpu
