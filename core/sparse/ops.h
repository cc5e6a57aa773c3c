// Sparse arrays in traced functions. A Jit takes and gives a SparseBuffer for each SparseTensor.
//
// The sparse operands of an op have one format and one element type. A sparse result has its
// entries in row-major order, with no repeats and no zeros; an Einsum's are in that of the first
// operand's axes and then the second's. `capacity` is how many it has room for,
// and by default is as many as it could have. For a product, where that is far more than its
// operands have, it must be given.
#pragma once

#include <optional>
#include <string_view>

#include "assay/core/sparse/array.h"
#include "assay/core/trace/tree.h"

#pragma GCC visibility push(default)
namespace assay {

using SparseTensor = Sparse<Tensor>;

Tensor ToDense(const SparseTensor& x);

// Element by element. In COO, of any rank.
SparseTensor operator+(const SparseTensor& a, const SparseTensor& b);
SparseTensor operator*(const SparseTensor& a, const SparseTensor& b);

// By a dense vector or matrix.
Tensor MatMul(const SparseTensor& a, const Tensor& b);
SparseTensor MatMul(const SparseTensor& a, const SparseTensor& b,
                    std::optional<int64_t> capacity = {});

// SDDMM: the entries of `sample`, as they stand, each times that element of MatMul(a, b).
SparseTensor SampledMatMul(const SparseTensor& sample, const Tensor& a, const Tensor& b);

// As "ijk,jil->kl", in COO. The letters that the operands share are summed over, and the result has
// each of the others once.
SparseTensor Einsum(std::string_view formula, const SparseTensor& a, const SparseTensor& b,
                    std::optional<int64_t> capacity = {});

template <>
struct internal::Tree<SparseTensor> {
  static constexpr bool kHasLeaves = true;
  template <typename Leaf>
  using With = Sparse<Leaf>;

  static void Flatten(const auto& x, auto& flat) {
    flat.words.push_back(static_cast<int64_t>(x.format));
    Tree<Dims>::Flatten(x.dims, flat);
    for (const auto* const leaf : {&x.values, &x.indices, &x.offsets}) flat.Add(*leaf);
  }
  template <typename Reader>
  static Sparse<typename Reader::Leaf> Build(Reader& reader) {
    return {static_cast<SparseFormat>(reader.NextWord()), Tree<Dims>::Build(reader),
            reader.NextLeaf(), reader.NextLeaf(), reader.NextLeaf()};
  }
};

}  // namespace assay
#pragma GCC visibility pop
