// What a backend supplies. The SDK does the rest of PJRT: it compiles StableHLO to kernels, orders
// work, carries errors and runs callbacks. Any method may throw assay::Error, or call WarnHost.
// A backend that has its own StableHLO compiler needs program.h too.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "assay/core/base/option.h"
#include "assay/plugins/compiler/kernel.h"
#include "assay/plugins/compiler/target.h"

namespace assay::sdk {

// A block of device memory. The SDK may drop it while queued work still uses it; a backend whose
// queue runs behind must then put off reusing it.
class Memory {
 public:
  virtual ~Memory() = default;

  bool borrowed = false;  // It is an application's array, so the SDK never has it written.
};

// The compiled form of a plan's kernels. It is launched only on the device that compiled it.
class Kernels {
 public:
  virtual ~Kernels() = default;

  // What a serialized executable keeps, so that Device::Restore need not compile.
  virtual std::string Save() const { return ""; }
};

class Device {
 public:
  virtual ~Device() = default;

  virtual std::string kind() const = 0;
  // Assay reads device_type ("cpu", "gpu" or "accelerator") and pci_bus_id. JAX aborts if a value
  // is a bool.
  virtual Options attributes() const { return {}; }
  virtual compiler::Target target() const = 0;

  // Any thread may call these at any time. The two copies block, and never wait for the queue.
  virtual std::unique_ptr<Kernels> Compile(std::span<const compiler::Kernel> kernels) = 0;
  virtual std::unique_ptr<Memory> Allocate(size_t bytes) = 0;
  virtual void Write(Memory& to, size_t offset, std::span<const std::byte> from) = 0;
  virtual void Read(const Memory& from, std::span<std::byte> to) = 0;

  // As Compile, with what Save gave. That may be from another machine or version.
  virtual std::unique_ptr<Kernels> Restore(std::span<const compiler::Kernel> kernels,
                                           std::string_view /*saved*/) {
    return Compile(kernels);
  }

  // A device whose memory is the host's has these three, and then shares arrays with no copy.
  virtual bool is_host() const { return false; }
  virtual void* AddressOf(const Memory& /*memory*/) const { return nullptr; }
  // Memory that is the array at `data`, or null if that is not aligned well enough.
  virtual std::unique_ptr<Memory> Borrow(const std::byte* /*data*/) { return nullptr; }

  // The queue, which one thread at a time feeds. Work runs in order, and may run before these
  // return.
  //
  // Memory that nothing but the queue will write, so it may be what queued work has dropped.
  virtual std::unique_ptr<Memory> AllocateInQueue(size_t bytes) { return Allocate(bytes); }
  virtual void Launch(const Kernels& kernels, int index, std::span<Memory* const> buffers,
                      int64_t parameter) = 0;
  virtual void Copy(const Memory& from, Memory& to, size_t bytes) = 0;
  // Called only for what target() offers. See compiler/library_call.h.
  virtual void Call(const compiler::LibraryCall& call, std::span<Memory* const> buffers);
  // Waits until the queue is empty, and throws the first error of its work.
  virtual void Finish() = 0;
};

// A client's create options. Each getter throws for a value of the wrong type or range, and the SDK
// refuses an option that no getter asked for. A number or a bool may be spelt out in a string, as
// JAX_PJRT_CLIENT_CREATE_OPTIONS gives them.
class CreateOptions {
 public:
  explicit CreateOptions(Options options) : options_(std::move(options)) {}

  int64_t Integer(const std::string& name, int64_t fallback, int64_t least, int64_t most);
  bool Bool(const std::string& name, bool fallback);
  std::string Text(const std::string& name, const std::string& fallback);
  // Those that no getter has asked for so far, as they came.
  Options Rest();

  void RejectUnknown() const;

 private:
  Options options_;
  std::vector<std::string> known_;
};

class Compiler;
// Assay's own, which makes kernels. A plugin that does not use it does not link it.
std::shared_ptr<Compiler> KernelCompiler();

struct Backend {
  std::string platform;  // "cpu"
  std::string version;
  std::vector<std::unique_ptr<Device>> devices;
  // A computation of no more simple instructions than this runs before Execute returns, if its
  // inputs are ready and its device is free. That suits only a device that is the host. Negative
  // for none.
  double most_inline_work = -1;
  std::shared_ptr<Compiler> compiler = KernelCompiler();
};

// Each plugin defines this. It is called for each client. With no driver or device, it throws
// UNAVAILABLE and says why.
Backend CreateBackend(CreateOptions& options);

}  // namespace assay::sdk
