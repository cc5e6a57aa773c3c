// A contraction of COO arrays is a product of matrices, once their indices have been regrouped.
#include "assay/core/base/fail.h"
#include "assay/core/ir/op_attributes.h"
#include "assay/core/sparse/decompositions.h"
#include "assay/core/trace/ops.h"

namespace assay {
namespace {

int64_t Extent(const Dims& dims, const Dims& axes) {
  int64_t extent = 1;
  for (const int64_t axis : axes) {
    extent *= dims[axis];
    if (extent >= INT32_MAX)
      Invalid("the axes {} of a sparse array of {} have 2^31 places or more", ToString(axes),
              ToString(dims));
  }
  return extent;
}

Tensor Joined(const SparseTensor& x, const Dims& axes) {
  Tensor joined = Zeros({ElementType::kI32, x.values.dims()});
  for (const int64_t axis : axes) {
    const Tensor index = At(x.indices, axis);
    joined = Where((joined < 0) | (index < 0) | (index >= x.dims[axis]), -1,
                   joined * x.dims[axis] + index);
  }
  return joined;
}

Dims PlacesIn(std::string_view word, std::string_view letters) {
  Dims places;
  for (const char letter : letters) places.push_back(static_cast<int64_t>(word.find(letter)));
  return places;
}

}  // namespace

SparseTensor internal::AsMatrix(const SparseTensor& x, const Dims& row_axes,
                                const Dims& column_axes) {
  const Dims dims = {Extent(x.dims, row_axes), Extent(x.dims, column_axes)};
  return {x.format, dims, x.values, Stack({Joined(x, row_axes), Joined(x, column_axes)}),
          x.offsets};
}

SparseTensor internal::FromMatrix(const SparseTensor& matrix, const Dims& dims,
                                  const Dims& row_axes, const Dims& column_axes) {
  if (row_axes == Dims{0} && column_axes == Dims{1}) return matrix;
  std::vector<Tensor> indices(dims.size(), matrix.values);
  for (const auto& [side, axes] : {std::pair(0, row_axes), std::pair(1, column_axes)}) {
    Tensor rest = At(matrix.indices, side);
    for (auto axis = axes.rbegin(); axis != axes.rend(); ++axis) {
      indices[*axis] = rest % std::max<int64_t>(dims[*axis], 1);
      rest /= std::max<int64_t>(dims[*axis], 1);
    }
  }
  return {matrix.format, dims, matrix.values, Stack(indices), matrix.offsets};
}

SparseTensor Einsum(std::string_view formula, const SparseTensor& a, const SparseTensor& b,
                    std::optional<int64_t> capacity) {
  internal::RequireSound(a);
  internal::RequireSound(b);
  const auto require = [&](bool met, std::string_view why) {
    if (!met)
      Invalid("Einsum \"{}\" of {} and {}: {}", formula, ToString(a.dims), ToString(b.dims), why);
  };
  require(a.format == SparseFormat::kCoo && b.format == SparseFormat::kCoo,
          "the arrays must be in COO");
  std::string text(formula);
  std::erase(text, ' ');
  const size_t comma = text.find(',');
  const size_t arrow = text.find("->");
  require(comma < arrow && arrow + 2 < text.size() && arrow != std::string::npos,
          "it must be of the form ij,jk->ik");
  const std::string first = text.substr(0, comma);
  const std::string second = text.substr(comma + 1, arrow - comma - 1);
  const std::string result = text.substr(arrow + 2);
  require(first.size() == a.dims.size() && second.size() == b.dims.size(),
          "each axis needs one letter");
  const auto count = [](const std::string& word, char letter) {
    return std::ranges::count(word, letter);
  };
  for (const char letter : first + second + result) {
    const auto counts = {count(first, letter), count(second, letter), count(result, letter)};
    require(std::max(counts) == 1 && std::ranges::count(counts, 1) == 2,
            "each letter must be in just two of the three words, once in each");
  }

  std::string summed;
  std::string of_first;
  std::string of_second;
  for (const char letter : first) summed += count(second, letter) > 0 ? std::string(1, letter) : "";
  Dims dims;
  for (const char letter : result) {
    const bool is_firsts = count(first, letter) > 0;
    (is_firsts ? of_first : of_second) += letter;
    dims.push_back(is_firsts ? a.dims[first.find(letter)] : b.dims[second.find(letter)]);
  }
  require(ir::Pick(a.dims, PlacesIn(first, summed)) == ir::Pick(b.dims, PlacesIn(second, summed)),
          "a letter stands for two sizes");
  const SparseTensor left =
      internal::AsMatrix(a, PlacesIn(first, of_first), PlacesIn(first, summed));
  const SparseTensor right =
      internal::AsMatrix(b, PlacesIn(second, summed), PlacesIn(second, of_second));
  return internal::FromMatrix(MatMul(left, right, capacity), dims, PlacesIn(result, of_first),
                              PlacesIn(result, of_second));
}

}  // namespace assay
