// Partitions laid out along named axes, as Shardy and StableHLO's replica groups have them.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "assay/core/ir/module.h"
#include "assay/core/ir/sharding/sharding.h"
#include "assay/core/ir/text/scanner.h"

namespace assay::ir {

// Of one of Module::meshes.
std::string NameOfMesh(const std::string& declaration);

class Mesh {
 public:
  static constexpr int64_t kMostDevices = 1 << 16;

  // Reads `@name`, which the module declares, or the mesh itself in either dialect.
  static Mesh Read(Scanner& in, const Module& module);

  // 0 if it has no axes, and so suits any number of partitions.
  int64_t size() const { return size_; }
  // The partition that a mesh with no axes may name.
  std::optional<int64_t> only_device() const { return only_device_; }

  // The cut that an axis makes, and the part of that which is `size` long, after one that is
  // `before` long. Each throws if there is none such.
  const Cut& Axis(std::string_view name) const;
  Cut PartOfAxis(std::string_view name, int64_t before, int64_t size) const;

  // The partitions, in the order of their coordinates.
  const Dims& devices() const { return devices_; }

 private:
  using Sizes = std::vector<std::pair<std::string, int64_t>>;

  Mesh(const Sizes& sizes, Dims devices);
  static Mesh ReadShardy(Scanner& in);
  static Mesh ReadStableHlo(Scanner& in);

  int64_t size_ = 0;
  std::optional<int64_t> only_device_;
  Dims devices_;
  std::vector<std::pair<std::string, Cut>> axes_;
};

}  // namespace assay::ir
