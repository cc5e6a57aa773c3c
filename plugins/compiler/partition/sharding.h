// How an array is spread over partitions, from the attributes of Shardy, JAX's partitioner.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "assay/core/ir/module.h"

namespace assay::compiler {

// An array is cut into equal tiles, and each partition holds one. Several may hold the same.
struct Sharding {
  static Sharding Replicated(int64_t rank, int64_t partitions);

  bool is_replicated() const { return Product(tiles) == 1; }
  // Throws unless the tiles divide `whole` evenly.
  ArrayType TileOf(const ArrayType& whole) const;
  // As XLA writes one: "{devices=[2,1,2]0,1,2,3 last_tile_dim_replicate}".
  std::string ToHlo() const;
  bool operator==(const Sharding&) const = default;

  Dims tiles;                // How many lie along each dimension.
  std::vector<Dims> places;  // For each partition, which tile it has along each dimension.
};

using AxisNames = std::set<std::string>;

// The names in `#sdy<manual_axes{"a", "b"}>`.
AxisNames ReadAxisNames(std::string_view text);

// Reads the shardings of one module. Errors are UNIMPLEMENTED for what a Sharding cannot say.
class ShardingReader {
 public:
  ShardingReader(const ir::Module& module, int64_t partitions);

  // Each sharding in an `#sdy.sharding` or an `#sdy.sharding_per_value`. With `only`, the other
  // axes of the mesh cut nothing.
  std::vector<Sharding> Read(std::string_view text, const AxisNames* only = nullptr) const;

  // For each partition, where it lies along `axes` of the mesh that the first sharding names.
  std::vector<Dims> Coordinates(std::string_view text, const AxisNames& axes) const;

 private:
  const ir::Module& module_;
  int64_t partitions_;
};

}  // namespace assay::compiler
