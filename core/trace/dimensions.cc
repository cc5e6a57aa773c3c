#include "assay/core/trace/dimensions.h"

#include <map>
#include <mutex>

#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"

namespace assay::internal {
namespace {

using Monomial = std::vector<std::string>;  // Sorted, with a name once for each power.

// Multiplying keeps this order, which is what makes long division end.
struct HighestFirst {
  bool operator()(const Monomial& a, const Monomial& b) const {
    return a.size() != b.size() ? a.size() > b.size() : a < b;
  }
};

using Polynomial = std::map<Monomial, int64_t, HighestFirst>;  // No coefficient is zero.

// One for the process, because a Jit's cached trace may be used in many exports.
struct Codes {
  static Codes& Get() {
    static auto* const codes = new Codes;
    return *codes;
  }

  std::mutex mutex;
  std::map<Polynomial, int64_t> of;
  std::vector<Polynomial> meanings;
};

Polynomial Decode(int64_t dim) {
  if (!IsSymbolicDim(dim)) return dim == 0 ? Polynomial() : Polynomial{{Monomial(), dim}};
  Codes& codes = Codes::Get();
  const std::lock_guard lock(codes.mutex);
  if (dim - kFirstSymbolicDim >= std::ssize(codes.meanings)) Invalid("{} is not a size", dim);
  return codes.meanings[dim - kFirstSymbolicDim];
}

int64_t Encode(const Polynomial& polynomial) {
  if (polynomial.empty()) return 0;
  if (polynomial.begin()->first.empty()) return polynomial.begin()->second;
  Codes& codes = Codes::Get();
  const std::lock_guard lock(codes.mutex);
  const auto [entry, is_new] =
      codes.of.try_emplace(polynomial, kFirstSymbolicDim + std::ssize(codes.meanings));
  if (is_new) codes.meanings.push_back(polynomial);
  return entry->second;
}

// sum += coefficient * monomial * factor
void Accumulate(Polynomial& sum, int64_t coefficient, const Monomial& monomial,
                const Polynomial& factor) {
  for (const auto& [names, own] : factor) {
    Monomial merged;
    std::ranges::merge(monomial, names, std::back_inserter(merged));
    int64_t& total = sum[merged];
    int64_t term = 0;
    if (__builtin_mul_overflow(coefficient, own, &term) ||
        __builtin_add_overflow(total, term, &total) || IsSymbolicDim(total))
      Invalid("arithmetic on sizes overflowed");
    if (total == 0) sum.erase(merged);
  }
}

std::string Text(int64_t dim) {
  std::string text;
  for (const auto& [factors, coefficient] : Decode(dim)) {
    const std::string names = Join(factors, "*");
    std::string term = std::to_string(coefficient);
    if (!names.empty()) term = coefficient == 1 ? names : term.append("*").append(names);
    text += (text.empty() || coefficient < 0 ? "" : "+") + term;
  }
  return text.empty() ? "0" : text;
}

}  // namespace

int64_t NamedDim(const std::string& name) { return Encode({{Monomial{name}, 1}}); }

int64_t AddDims(int64_t a, int64_t b) {
  Polynomial sum = Decode(a);
  Accumulate(sum, 1, {}, Decode(b));
  return Encode(sum);
}

int64_t MultiplyDims(int64_t a, int64_t b) {
  if (int64_t plain = 0; std::min(a, b) >= 0 && !__builtin_mul_overflow(a, b, &plain)) return plain;
  Polynomial product;
  const Polynomial factor = Decode(b);
  for (const auto& [names, coefficient] : Decode(a))
    Accumulate(product, coefficient, names, factor);
  return Encode(product);
}

int64_t DivideDims(int64_t a, int64_t b) {
  if (b == 0) Invalid("a size was divided by zero");
  if (!IsSymbolicDim(a) && !IsSymbolicDim(b)) return a / b;
  const Polynomial divisor = Decode(b);
  const auto& [lead_names, lead] = *divisor.begin();
  Polynomial quotient;
  for (Polynomial rest = Decode(a); !rest.empty();) {
    const auto [names, coefficient] = *rest.begin();
    // A quotient that is not a polynomial is a name of its own.
    if (coefficient % lead != 0 || !std::ranges::includes(names, lead_names))
      return NamedDim(fmt::format("div({}, {})", Text(a), Text(b)));
    Monomial left;
    std::ranges::set_difference(names, lead_names, std::back_inserter(left));
    quotient[left] = coefficient / lead;
    Accumulate(rest, -(coefficient / lead), left, divisor);
  }
  return Encode(quotient);
}

std::string Spell(const Dims& dims) {
  std::vector<std::string> texts;
  std::ranges::transform(dims, std::back_inserter(texts), Text);
  return "[" + Join(texts, ", ") + "]";
}

std::string Spell(const ArrayType& type) {
  std::string text = "tensor<";
  for (const int64_t dim : type.dims)
    text += IsSymbolicDim(dim) ? "(" + Text(dim) + ")x" : std::to_string(dim) + "x";
  return text.append(Info(type.element).mlir_name) + ">";
}

}  // namespace assay::internal
