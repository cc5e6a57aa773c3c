// What a backend with a driver supplies: thin wrappers over the driver's own calls. device.h adds
// what they all need: source for the kernels, a disk cache, a memory pool and staged transfers.
//
// A failed call throws assay::Error with the call's name and the driver's name for the failure.
// Running out of memory is RESOURCE_EXHAUSTED. Destructors never throw.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <span>
#include <string>

#include "assay/core/base/option.h"
#include "assay/plugins/compiler/plan.h"
#include "assay/plugins/compiler/source.h"

namespace assay::accelerator {

// The driver's handle for a block of device memory. The host never reads through it.
using Block = void*;

// The kernels of one source, by their index in it.
class Module {
 public:
  virtual ~Module() = default;
  // What Driver::Load takes. Empty if the driver gives none.
  virtual std::string Binary() const = 0;
};

// A queue for transfers, which does not wait for the device's other queues. One thread at a time
// uses it, and each transfer is waited for before the next starts.
class Channel {
 public:
  virtual ~Channel() = default;
  // Pinned host memory of the size that was asked for.
  virtual std::byte* staging() = 0;
  virtual void StartUpload(std::span<const std::byte> from, Block to, size_t offset) = 0;
  virtual void StartDownload(Block from, size_t offset, std::span<std::byte> to) = 0;
  virtual void Wait() = 0;
};

// One device's context and queue.
class Driver {
 public:
  struct Built {
    std::unique_ptr<Module> module;
    std::string log;
  };

  virtual ~Driver() = default;

  // Any thread may call these at any time.
  virtual Block Allocate(size_t bytes) = 0;
  virtual void Free(Block block) noexcept = 0;  // No queued work uses it.
  virtual std::unique_ptr<Channel> OpenChannel(size_t staging_bytes) = 0;
  virtual Built Compile(const std::string& source, const std::string& flags, int kernels) = 0;
  virtual std::unique_ptr<Module> Load(const std::string& binary, int kernels) = 0;

  // The queue, as in sdk::Device.
  virtual void Launch(const Module& module, int index, compiler::Grid grid,
                      std::span<const Block> buffers, std::array<int64_t, 2> scalars) = 0;
  virtual void Copy(Block from, Block to, size_t bytes) = 0;
  // Only for a target that has library calls.
  virtual void Call(const compiler::LibraryCall& call, std::span<const Block> buffers);
  virtual void Finish() = 0;
};

// A device that has been found. It is opened when it is first used, since a context takes time and
// device memory.
struct Adapter {
  std::string kind;
  Options attributes;
  compiler::Target target;
  compiler::Dialect dialect = compiler::Dialect::kOpenCl;
  int vector_bytes = 0;  // As in compiler::SourceStyle.
  // What tells whether a cached binary still serves, besides the source and the user's flags.
  std::string toolchain;
  size_t memory_bytes = 0;
  bool shares_host_memory = false;  // As an integrated GPU does, or a CPU.
  bool is_cpu = false;              // Staging a transfer would then only add a copy.
  std::function<std::unique_ptr<Driver>()> open;
};

// For compiler::Target, from a device's limits.
int64_t GroupSizeWithin(size_t most_items);
size_t BuffersWithin(size_t argument_bytes);

// "0000:3b:00.0"
std::string PciAddress(uint32_t domain, uint32_t bus, uint32_t device, uint32_t function);

}  // namespace assay::accelerator
