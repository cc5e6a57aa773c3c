// Random numbers from a key, with no hidden state. A key is an ordinary array of two u32, so it is
// put, passed and exported as any other is. The same key gives the same bits on every backend, and
// they are those of JAX's default generator, Threefry-2x32.
#pragma once

#include <utility>

#include "assay/core/trace/tensor.h"

#pragma GCC visibility push(default)
namespace assay {

Array<uint32_t> RandomKey(uint64_t seed);

// Drawing twice from one key gives the same numbers, so these make independent ones.
std::pair<Tensor, Tensor> SplitKey(const Tensor& key);
Tensor SplitKey(const Tensor& key, int64_t count);  // One in each row.
Tensor FoldIn(const Tensor& key, const Operand& number);

// The type is of unsigned integers for the first, and of floats for the others.
Tensor RandomBits(const Tensor& key, const ArrayType& type);
Tensor RandomUniform(const Tensor& key, const ArrayType& type);  // From 0, and below 1.
Tensor RandomNormal(const Tensor& key, const ArrayType& type);

// The same, for a shape that may be symbolic.
Tensor RandomBits(const Tensor& key, ElementType element, const Sizes& sizes);
Tensor RandomUniform(const Tensor& key, ElementType element, const Sizes& sizes);
Tensor RandomNormal(const Tensor& key, ElementType element, const Sizes& sizes);

}  // namespace assay
#pragma GCC visibility pop
