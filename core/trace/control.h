// Loops and branches that run on the device. Each body is traced once, and may use tensors from
// outside it. A state is a Tensor, or a vector, array, pair or tuple of them, and keeps its types.
#pragma once

#include <functional>
#include <optional>
#include <utility>

#include "assay/core/trace/tree.h"

#pragma GCC visibility push(default)
namespace assay {
namespace internal {
using ScanResult = std::pair<Tensors, Tensors>;
ScanResult Scan(const Tensors& initial, const Tensors& inputs,
                const std::function<ScanResult(Tensors, Tensors)>& step);
Tensors While(const Tensors& initial, const std::function<Tensor(Tensors)>& condition,
              const std::function<Tensors(Tensors)>& body);
Tensors If(const Tensor& condition, const std::function<Tensors()>& on_true,
           const std::function<Tensors()>& on_false);
}  // namespace internal

// Goes along the first axis of all `inputs` together. step(state, slices) gives a pair: the next
// state, and outputs. The result is a pair too: the last state, and the outputs stacked.
template <typename State, typename Inputs, typename Step>
auto Scan(const State& initial, const Inputs& inputs, Step step) {
  using internal::Build, internal::Flatten, internal::Tensors;
  using Outputs = std::tuple_element_t<1, std::invoke_result_t<Step&, State, Inputs>>;
  auto [last, stacked] = internal::Scan(
      Flatten<State, Tensor>(initial), Flatten<Inputs, Tensor>(inputs),
      [&](Tensors state, Tensors slices) {
        const auto [next, outputs] =
            step(Build<State>(std::move(state)), Build<Inputs>(std::move(slices)));
        return std::pair(Flatten<State, Tensor>(State(next)), Flatten<Outputs, Tensor>(outputs));
      });
  return std::pair(Build<State>(std::move(last)), Build<Outputs>(std::move(stacked)));
}

// Sets state = body(state) for as long as condition(state), a bool scalar, holds.
template <typename State, typename Condition, typename Body>
State While(const State& initial, Condition condition, Body body) {
  using internal::Build, internal::Flatten, internal::Tensors;
  return Build<State>(internal::While(
      Flatten<State, Tensor>(initial),
      [&](Tensors state) { return condition(Build<State>(std::move(state))); },
      [&](Tensors state) {
        return Flatten<State, Tensor>(State(body(Build<State>(std::move(state)))));
      }));
}

// Runs one of two functions, which take nothing and give the same types.
template <typename OnTrue, typename OnFalse>
auto If(const Tensor& condition, OnTrue on_true, OnFalse on_false) {
  using Result = std::invoke_result_t<OnTrue&>;
  return internal::Build<Result>(internal::If(
      condition, [&] { return internal::Flatten<Result, Tensor>(on_true()); },
      [&] { return internal::Flatten<Result, Tensor>(Result(on_false())); }));
}

}  // namespace assay
#pragma GCC visibility pop
