// How a traced function's parameters and results are taken apart and put together.
//
// Each is a tree: a Tensor; a number or an enum; or a vector, array, pair or tuple of trees. Its
// arrays are its leaves, and the rest, which is fixed when the function is traced, is its words.
#pragma once

#include <array>
#include <bit>
#include <tuple>
#include <utility>
#include <vector>

#include "assay/core/trace/tensor.h"

#pragma GCC visibility push(default)
namespace assay::internal {

template <typename Leaf>
struct Flat {
  void Add(const std::remove_pointer_t<Leaf>& leaf) {
    if constexpr (std::is_pointer_v<Leaf>) {
      leaves.push_back(&leaf);
    } else {
      leaves.push_back(leaf);
    }
  }

  std::vector<Leaf> leaves;
  Dims words;
};

// Gives out a Flat's contents in order.
template <typename Each>
struct FlatReader {
  using Leaf = Each;

  Leaf NextLeaf() { return std::move(flat.leaves[leaf++]); }
  int64_t NextWord() { return flat.words[word++]; }

  Flat<Leaf> flat;
  size_t leaf = 0;
  size_t word = 0;
};

template <typename T>
struct Tree {
  static_assert(
      std::is_arithmetic_v<T> || std::is_enum_v<T>,
      "a traced function takes and gives Tensors, numbers and enums, and vectors, arrays, "
      "pairs and tuples of those");
  static constexpr bool kHasLeaves = false;
  template <typename Leaf>
  using With = T;

  static void Flatten(const T& value, auto& flat) {
    if constexpr (std::is_floating_point_v<T>) {
      flat.words.push_back(std::bit_cast<int64_t>(static_cast<double>(value)));
    } else {
      flat.words.push_back(static_cast<int64_t>(value));
    }
  }
  static T Build(auto& reader) {
    if constexpr (std::is_floating_point_v<T>) {
      return static_cast<T>(std::bit_cast<double>(reader.NextWord()));
    } else {
      return static_cast<T>(reader.NextWord());
    }
  }
};

template <>
struct Tree<Tensor> {
  static constexpr bool kHasLeaves = true;
  template <typename Leaf>
  using With = Leaf;

  static void Flatten(const auto& leaf, auto& flat) { flat.Add(leaf); }
  static auto Build(auto& reader) { return reader.NextLeaf(); }
};

template <typename T>
struct Tree<std::vector<T>> {
  static constexpr bool kHasLeaves = Tree<T>::kHasLeaves;
  template <typename Leaf>
  using With = std::vector<typename Tree<T>::template With<Leaf>>;

  static void Flatten(const auto& items, auto& flat) {
    flat.words.push_back(std::ssize(items));
    if (kHasLeaves && flat.leaves.empty()) flat.leaves.reserve(items.size());
    for (const auto& item : items) Tree<T>::Flatten(item, flat);
  }
  template <typename Reader>
  static auto Build(Reader& reader) {
    With<typename Reader::Leaf> items;
    const int64_t count = reader.NextWord();
    items.reserve(count);
    for (int64_t i = 0; i < count; ++i) items.push_back(Tree<T>::Build(reader));
    return items;
  }
};

template <typename T, size_t kSize>
struct Tree<std::array<T, kSize>> {
  static constexpr bool kHasLeaves = Tree<T>::kHasLeaves;
  template <typename Leaf>
  using With = std::array<typename Tree<T>::template With<Leaf>, kSize>;

  static void Flatten(const auto& items, auto& flat) {
    for (const auto& item : items) Tree<T>::Flatten(item, flat);
  }
  template <typename Reader>
  static auto Build(Reader& reader) {
    return [&]<size_t... kPlaces>(std::index_sequence<kPlaces...>) {
      return With<typename Reader::Leaf>{(static_cast<void>(kPlaces), Tree<T>::Build(reader))...};
    }(std::make_index_sequence<kSize>());
  }
};

template <template <typename...> typename Record, typename... Fields>
struct RecordTree {
  static constexpr bool kHasLeaves = (Tree<Fields>::kHasLeaves || ...);
  template <typename Leaf>
  using With = Record<typename Tree<Fields>::template With<Leaf>...>;

  static void Flatten(const auto& record, auto& flat) {
    std::apply([&](const auto&... fields) { (Tree<Fields>::Flatten(fields, flat), ...); }, record);
  }
  template <typename Reader>
  static auto Build([[maybe_unused]] Reader& reader) {
    return With<typename Reader::Leaf>{Tree<Fields>::Build(reader)...};
  }
};

template <typename... Fields>
struct Tree<std::tuple<Fields...>> : RecordTree<std::tuple, Fields...> {};
template <typename First, typename Second>
struct Tree<std::pair<First, Second>> : RecordTree<std::pair, First, Second> {};

template <typename T, typename Leaf>
using With = typename Tree<std::remove_cvref_t<T>>::template With<Leaf>;

// `Stored` is the type of the value's leaves, or a pointer to that.
template <typename T, typename Stored>
Flat<Stored> Flatten(const auto& value, size_t likely_leaves = 0) {
  Flat<Stored> flat;
  flat.leaves.reserve(likely_leaves);
  Tree<T>::Flatten(value, flat);
  return flat;
}

template <typename T, typename Leaf>
With<T, Leaf> Build(Flat<Leaf> flat) {
  FlatReader<Leaf> reader{std::move(flat)};
  return Tree<T>::Build(reader);
}

using Tensors = Flat<Tensor>;

}  // namespace assay::internal
#pragma GCC visibility pop
