// How an array is spread over partitions. It is a table, so that Shardy's meshes and GSPMD's lists
// of devices come to the same thing.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "assay/core/base/array_type.h"

namespace assay::ir {

// Something is cut into `count` pieces, and each partition has one. Several may have the same.
struct Cut {
  bool is_whole() const { return count == 1; }
  int64_t PlaceOf(int64_t partition) const { return is_whole() ? 0 : places[partition]; }

  // Each of these pieces is cut again by `minor`.
  Cut Then(const Cut& minor) const;
  // What is left to cut once `major` has, if this starts with that.
  std::optional<Cut> After(const Cut& major) const;
  // Runs of neighbouring pieces are joined, to leave `pieces`, which must divide the count.
  Cut Major(int64_t pieces) const;

  bool operator==(const Cut&) const = default;

  int64_t count = 1;
  Dims places;  // Of each partition. Empty if it is whole.
};

// Whether each choice of one piece from every cut is held by equally many partitions, so that the
// groups of a collective along one cut are all of one size.
bool AreIndependent(const std::vector<Cut>& cuts);

struct Sharding {
  static Sharding Replicated(int64_t rank) { return {std::vector<Cut>(rank)}; }

  bool is_replicated() const;
  // The cuts of the dimensions, and then the terms.
  std::vector<Cut> AllCuts() const;
  // Throws UNIMPLEMENTED unless the tiles divide `whole` evenly.
  ArrayType TileOf(const ArrayType& whole) const;
  // Where a partition's tile starts.
  Dims StartOf(const ArrayType& whole, int64_t partition) const;
  // As XLA writes one: "{devices=[2,1,2]0,1,2,3 last_tile_dim_replicate}".
  std::string ToHlo() const;

  bool operator==(const Sharding&) const = default;

  std::vector<Cut> dims;
  // The array is a sum that has yet to be made, and each partition has a tile of one of its terms.
  // Shardy calls such axes unreduced.
  Cut terms;
};

}  // namespace assay::ir
