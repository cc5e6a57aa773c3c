// Arrays that are spread over several devices.
#pragma once

#include <functional>
#include <vector>

#include "assay/core/runtime/device.h"

#pragma GCC visibility push(default)
namespace assay {

// How an array is cut into equal shards, and which devices hold each.
class Sharding {
 public:
  // Axis i is cut into parts[i], and any later axis is left whole. The shards go to the devices in
  // row-major order. With N times as many devices as shards, N neighbours hold copies of each.
  Sharding(std::vector<Device> devices, Dims parts);

  // One axis is cut into as many parts as there are devices.
  static Sharding Along(int64_t axis, std::vector<Device> devices);
  // Each device has the whole array.
  static Sharding Replicated(std::vector<Device> devices) { return {std::move(devices), {}}; }

  const std::vector<Device>& devices() const { return devices_; }
  const Dims& parts() const { return parts_; }  // With no 1 at its end.
  int64_t copies() const { return std::ssize(devices_) / Product(parts_); }

  bool operator==(const Sharding&) const = default;

 private:
  std::vector<Device> devices_;
  Dims parts_;
};

// Which part of the whole array a shard is.
struct Shard {
  Dims starts;
  ArrayType type;
};

// A buffer on each of a sharding's devices. Copies share them.
class ShardedArray {
 public:
  // The buffers are in the order of the sharding's devices, and all have one type.
  ShardedArray(Sharding sharding, std::vector<Buffer> shards);

  // Each of these two throws if an axis does not divide evenly.
  static ShardedArray Put(const HostArray& array, const Sharding& sharding);
  // Calls `make` once for each distinct shard, however many devices hold it.
  static ShardedArray FromCallback(const ArrayType& type, const Sharding& sharding,
                                   const std::function<HostArray(const Shard&)>& make);

  const ArrayType& type() const { return type_; }  // Of the whole.
  const Sharding& sharding() const { return sharding_; }
  const std::vector<Buffer>& shards() const { return shards_; }

  // Waits for the first copy of each shard, and puts them together.
  HostArray ToHost() const;

  template <typename T>
  Array<T> Get() const {
    return Array<T>(ToHost());
  }

 private:
  Sharding sharding_;
  std::vector<Buffer> shards_;
  ArrayType type_;
};

}  // namespace assay
#pragma GCC visibility pop
