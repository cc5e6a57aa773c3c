// Random numbers. The specification leaves the bits open, so no backend is judged against these;
// they are laid out as in its example, so that files which record XLA's bits can be run.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numbers>

#include "assay/conformance/reference/ops.h"
#include "assay/core/base/elements.h"
#include "assay/core/base/fail.h"

namespace assay::reference {
namespace {

uint64_t Threefry(uint64_t key, uint64_t counter) {
  constexpr std::array<std::array<int, 4>, 2> kRotations = {{{13, 15, 26, 6}, {17, 29, 16, 24}}};
  const auto halves = std::bit_cast<std::array<uint32_t, 2>>(key);
  const std::array<uint32_t, 3> schedule = {halves[0], halves[1],
                                            halves[0] ^ halves[1] ^ 0x1bd11bda};
  auto x = std::bit_cast<std::array<uint32_t, 2>>(counter);
  for (uint32_t group = 0;; ++group) {
    x[0] += schedule[group % 3];
    x[1] += schedule[(group + 1) % 3] + group;
    if (group == 5) return std::bit_cast<uint64_t>(x);
    for (const int rotation : kRotations[group % 2]) {
      x[0] += x[1];
      x[1] = std::rotl(x[1], rotation) ^ x[0];
    }
  }
}

std::array<uint32_t, 4> Philox(uint64_t key, __uint128_t counter) {
  auto keys = std::bit_cast<std::array<uint32_t, 2>>(key);
  auto x = std::bit_cast<std::array<uint32_t, 4>>(counter);
  for (int round = 0; round < 10; ++round) {
    const auto p = std::bit_cast<std::array<uint32_t, 2>>(uint64_t{0xd2511f53} * x[0]);
    const auto q = std::bit_cast<std::array<uint32_t, 2>>(uint64_t{0xcd9e8d57} * x[2]);
    x = {q[1] ^ x[1] ^ keys[0], q[0], p[1] ^ x[3] ^ keys[1], p[0]};
    keys = {keys[0] + 0x9e3779b9, keys[1] + 0xbb67ae85};
  }
  return x;
}

void ThreefryBits(HostArray& state, HostArray& bits) {
  const Dims dims = bits.dims().empty() ? Dims{1} : bits.dims();
  // A block gives 64 bits, or 32 to each of two neighbours along one axis.
  const int64_t per_block = ByteWidth(bits.element()) == 8 ? 1 : 2;
  auto paired = std::ranges::find(dims, 0, [](int64_t size) { return size % 2; });
  if (paired == dims.end()) paired = std::ranges::max_element(dims);
  const int64_t axis = paired - dims.begin();
  Dims blocks = dims;
  blocks[axis] = (dims[axis] + per_block - 1) / per_block;
  ForEachIndex(dims, [&](const Dims& index) {
    Dims block = index;
    block[axis] /= per_block;
    const uint64_t word = Threefry(PartBits(state, 0), PartBits(state, 1) + Offset(block, blocks));
    SetPartBits(bits, Offset(index, dims), word >> (32 * (index[axis] % per_block)));
  });
  SetPartBits(state, 1, PartBits(state, 1) + Product(blocks));
}

void PhiloxBits(HostArray& state, HostArray& bits) {
  const int64_t lanes = ByteWidth(bits.element()) == 8 ? 2 : 1;
  const __uint128_t counter =
      __uint128_t{PartBits(state, state.size() == 3 ? 2 : 0)} << 64 | PartBits(state, 1);
  for (int64_t i = 0; i < bits.size(); ++i) {
    const std::array<uint32_t, 4> block = Philox(PartBits(state, 0), counter + i * lanes / 4);
    const int64_t lane = i * lanes % 4;
    SetPartBits(bits, i, block[lane] | uint64_t{block[lane + lanes - 1]} << 32);
  }
  const __uint128_t next = counter + (bits.size() * lanes + 3) / 4;
  for (int64_t word = 1; word < state.size(); ++word)
    SetPartBits(state, word, static_cast<uint64_t>(next >> (64 * (word - 1))));
}

void Sample(const Invocation& call, HostArray& result) {
  const Wide a = Read(call.in(0), 0).real();
  const Wide b = Read(call.in(1), 0).real();
  const auto unit = [&](int64_t i) { return std::ldexp(Threefry(call.op.results[0], i) | 1, -64); };
  for (int64_t i = 0; i < result.size(); ++i) {
    if (call.op.attributes.Text("rng_distribution") == "NORMAL") {
      const double radius = std::sqrt(-2 * std::log(unit(2 * i)));
      Write(result, i, a + b * radius * std::cos(2 * std::numbers::pi * unit(2 * i + 1)));
      continue;
    }
    const Wide value = a + (b - a) * unit(i);
    Write(result, i, IsFloat(result.element()) ? value : Floor(value));
    if (Read(result, i).real() >= b) Write(result, i, a);
  }
}

}  // namespace

bool EvaluateRandom(Invocation& call) {
  call.OpenIf(call.op.kind == ir::OpKind::kRng || call.op.kind == ir::OpKind::kRngBitGenerator,
              "random numbers are the backend's own");
  if (call.op.kind == ir::OpKind::kRng) Sample(call, call.results[0]);
  if (call.op.kind != ir::OpKind::kRngBitGenerator) return call.op.kind == ir::OpKind::kRng;
  const bool threefry = call.op.attributes.Text("rng_algorithm") == "THREE_FRY";
  HostArray& state = call.results[0];
  state = call.in(0);
  if (ByteWidth(state.element()) != 8 || state.size() < 2 || state.size() > (threefry ? 2 : 3))
    Unimplemented("the reference has no generator whose state is a {}", state.type().ToString());
  (threefry ? ThreefryBits : PhiloxBits)(state, call.results[1]);
  return true;
}

}  // namespace assay::reference
