// Timing work against a peer that takes turns with it, so that a noisy machine slows both.
#pragma once

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <vector>

namespace assay {

inline constexpr double kNoise = 1.1;  // Of a ratio that should be 1.

// Each is a median over the turns.
struct Comparison {
  double peer;   // Nanoseconds a call.
  double extra;  // Ours less the peer's.
  double ratio;
};

Comparison Compare(benchmark::State& state, int64_t calls, const auto& ours, const auto& peer) {
  const auto time = [&](const auto& work) {
    work();
    const auto start = std::chrono::steady_clock::now();
    for (int64_t i = 0; i < calls; ++i) work();
    return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start)
               .count() /
           static_cast<double>(calls);
  };
  std::vector<Comparison> turns;
  while (state.KeepRunning()) {
    const double before = time(peer);
    const double own = (time(ours) + time(ours)) / 2;
    const double other = (before + time(peer)) / 2;
    state.SetIterationTime(own * 1e-9);
    turns.push_back({other, own - other, own / other});
  }
  const auto median = [&](double Comparison::* field) {
    std::ranges::sort(turns, {}, field);
    return turns[turns.size() / 2].*field;
  };
  const Comparison result{median(&Comparison::peer), median(&Comparison::extra),
                          median(&Comparison::ratio)};
  state.counters = {{"peer_ns", result.peer}, {"extra_ns", result.extra}, {"ratio", result.ratio}};
  return result;
}

}  // namespace assay
