#pragma once

#include <cstdint>

namespace assay {

// How many units it takes to cover an amount that is not negative.
constexpr int64_t CeilDivide(int64_t amount, int64_t unit) { return (amount + unit - 1) / unit; }

}  // namespace assay
