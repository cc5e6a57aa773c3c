// The models that zoo.h lists.
#pragma once

#include <cstdint>

#include "assay/conformance/programs/problem.h"

namespace assay::models::zoo {

// Each model has the sizes that `certify` judges it at, unless it is given others.

struct DecoderSize {
  int64_t sequences = 2;
  int64_t new_tokens = 5;
  int64_t cache_length = 28;
  int64_t heads = 3;
  int64_t head_width = 16;
  int64_t mlp_width = 176;
  int64_t words = 101;
  int64_t blocks = 1;
  bool gives_logits = false;

  int64_t width() const { return heads * head_width; }
};

// Gives its output, and then each block's caches of keys and of values.
programs::Problem TransformerBlock(ElementType type, uint64_t seed, const DecoderSize& size = {});

struct ConvNetSize {
  Dims images = {2, 38, 34, 3};
  Dims channels = {16, 24};  // Of each block. Every one but the first halves the image.
};

// Gives the logits.
programs::Problem ResidualConvNet(ElementType type, uint64_t seed, const ConvNetSize& size = {});

struct ClassifierSize {
  int64_t texts = 6;
  int64_t text_length = 14;
  int64_t vocabulary = 37;  // Fewer than the tokens, so the scatter has repeated indices.
  int64_t embedding_width = 12;
  int64_t filters = 20;
};

// Its first three inputs are the weights. It gives the loss, their gradients, and their new values.
programs::Problem TrainingStep(ElementType type, uint64_t seed, const ClassifierSize& size = {});

}  // namespace assay::models::zoo
