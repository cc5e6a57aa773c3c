#include "assay/core/ir/sharding/sharding.h"

#include <fmt/format.h>

#include <algorithm>

#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"
#include "assay/core/ir/op_attributes.h"

namespace assay::ir {
namespace {

Cut AllAtOnce(const std::vector<Cut>& cuts) {
  Cut all;
  for (const Cut& cut : cuts) all = all.Then(cut);
  return all;
}

}  // namespace

Cut Cut::Then(const Cut& minor) const {
  if (is_whole()) return minor;
  Cut both{count * minor.count, places};
  for (int64_t partition = 0; partition < std::ssize(places); ++partition)
    both.places[partition] = places[partition] * minor.count + minor.PlaceOf(partition);
  return both;
}

std::optional<Cut> Cut::After(const Cut& major) const {
  if (count % major.count != 0 || Major(major.count) != major) return std::nullopt;
  if (count == major.count) return Cut();
  Cut minor{count / major.count, places};
  for (int64_t& place : minor.places) place %= minor.count;
  return minor;
}

Cut Cut::Major(int64_t pieces) const {
  if (pieces == 1) return {};
  Cut major{pieces, places};
  for (int64_t& place : major.places) place /= count / pieces;
  return major;
}

bool AreIndependent(const std::vector<Cut>& cuts) {
  Cut all;
  for (const Cut& cut : cuts) {
    all = all.Then(cut);
    if (!all.is_whole() && all.count > std::ssize(all.places)) return false;
  }
  Dims holders(all.count);
  for (const int64_t place : all.places) ++holders[place];
  return std::ranges::min(holders) == std::ranges::max(holders);
}

bool Sharding::is_replicated() const {
  return terms.is_whole() && std::ranges::all_of(dims, &Cut::is_whole);
}

std::vector<Cut> Sharding::AllCuts() const {
  std::vector<Cut> cuts = dims;
  cuts.push_back(terms);
  return cuts;
}

ArrayType Sharding::TileOf(const ArrayType& whole) const {
  if (dims.size() != whole.dims.size())
    Invalid("{} has a sharding of {}", whole.ToString(), Count(std::ssize(dims), "dimension"));
  ArrayType tile = whole;
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    if (whole.dims[axis] % dims[axis].count != 0) {
      Unimplemented("dimension {} of {} does not divide evenly into {} tiles", axis,
                    whole.ToString(), dims[axis].count);
    }
    tile.dims[axis] /= dims[axis].count;
  }
  return tile;
}

Dims Sharding::StartOf(const ArrayType& whole, int64_t partition) const {
  Dims starts = TileOf(whole).dims;
  for (size_t axis = 0; axis < dims.size(); ++axis) starts[axis] *= dims[axis].PlaceOf(partition);
  return starts;
}

std::string Sharding::ToHlo() const {
  const Cut parts = AllAtOnce(AllCuts());
  if (parts.is_whole()) return "{replicated}";
  if (terms.count == std::ssize(parts.places)) return "{unreduced}";
  Dims order = Range(std::ssize(parts.places));
  std::ranges::stable_sort(order, {}, [&](int64_t partition) { return parts.places[partition]; });
  Dims shape;
  for (const Cut& cut : dims) shape.push_back(cut.count);
  if (!terms.is_whole()) shape.push_back(terms.count);
  const int64_t copies = std::ssize(order) / parts.count;
  if (copies > 1) shape.push_back(copies);
  const char* const plain_ending = copies > 1 ? " last_tile_dim_replicate" : "";
  const char* const unreduced_ending =
      copies > 1 ? " last_tile_dims={unreduced, replicated}" : " last_tile_dims={unreduced}";
  return fmt::format("{{devices=[{}]{}{}}}", fmt::join(shape, ","), fmt::join(order, ","),
                     terms.is_whole() ? plain_ending : unreduced_ending);
}

}  // namespace assay::ir
