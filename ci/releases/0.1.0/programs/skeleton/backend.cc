// Joins the driver to Assay's SDK, which does all of PJRT and turns StableHLO into kernels.
// assay/plugins/sdk/backend.h says what each method must do.
#include "assay/plugins/sdk/backend.h"

#include <algorithm>
#include <iostream>
#include <string>
#include <utility>

#include "assay/core/base/error.h"
#include "assay/plugins/compiler/source.h"
#include "driver.h"

namespace skeleton {
namespace {

namespace compiler = assay::compiler;
namespace sdk = assay::sdk;

struct Memory final : sdk::Memory {
  explicit Memory(Block allocated) : block(std::move(allocated)) {}

  Block block;
};

struct Kernels final : sdk::Kernels {
  explicit Kernels(std::span<const compiler::Kernel> kernels)
      : module(std::make_shared<Module>(kernels)) {}

  std::shared_ptr<const Module> module;
};

// The SDK gives a device only what that device made.
const Block& BlockOf(const sdk::Memory& memory) { return static_cast<const Memory&>(memory).block; }

class Device final : public sdk::Device {
 public:
  explicit Device(bool prints_source) : prints_source_(prints_source) {}

  std::string kind() const override { return "Skeleton"; }

  assay::Options attributes() const override {
    return {{"device_type", std::string("accelerator")}};
  }

  // The defaults shape kernels for a few fast threads. A GPU sets group_size, such as to 256.
  compiler::Target target() const override { return {}; }

  std::unique_ptr<sdk::Kernels> Compile(std::span<const compiler::Kernel> kernels) override {
    // If your compiler takes OpenCL C or CUDA C++, give it this text in place of the JIT. Kernel i
    // is called KernelName(i), and GridOf says how to launch it.
    if (prints_source_) std::cerr << PrintSource(kernels, {.dialect = compiler::Dialect::kOpenCl});
    return std::make_unique<Kernels>(kernels);
  }

  std::unique_ptr<sdk::Memory> Allocate(size_t bytes) override {
    Block block = AllocateBlock(bytes);
    if (!block) {
      // An Error reaches the caller as a PJRT error with the same code.
      throw assay::Error(assay::ErrorCode::kResourceExhausted,
                         "the device has no room for " + std::to_string(bytes) + " bytes");
    }
    return std::make_unique<Memory>(std::move(block));
  }

  // These two block, and do not go through the queue. The SDK has already ordered them.
  void Write(sdk::Memory& to, size_t offset, std::span<const std::byte> from) override {
    std::copy_n(from.data(), from.size(), BlockOf(to).get() + offset);
  }

  void Read(const sdk::Memory& from, std::span<std::byte> to) override {
    std::copy_n(BlockOf(from).get(), to.size(), to.data());
  }

  void Launch(const sdk::Kernels& kernels, int index, std::span<sdk::Memory* const> buffers,
              int64_t parameter) override {
    std::vector<Block> blocks;
    for (const sdk::Memory* buffer : buffers) blocks.push_back(BlockOf(*buffer));
    queue_.Submit([module = static_cast<const Kernels&>(kernels).module, index,
                   blocks = std::move(blocks),
                   parameter] { module->Run(index, blocks, parameter); });
  }

  void Copy(const sdk::Memory& from, sdk::Memory& to, size_t bytes) override {
    queue_.Submit([source = BlockOf(from), target = BlockOf(to), bytes] {
      std::copy_n(source.get(), bytes, target.get());
    });
  }

  void Finish() override { queue_.Wait(); }

 private:
  bool prints_source_;
  Queue queue_;
};

}  // namespace
}  // namespace skeleton

// With no driver or no device, throw an Error with ErrorCode::kUnavailable that says why.
assay::sdk::Backend assay::sdk::CreateBackend(CreateOptions& options) {
  const int64_t device_count = options.Integer("device_count", 1, /*least=*/1, /*most=*/64);
  const bool prints_source = options.Bool("print_source", false);
  Backend backend{.platform = "skeleton", .version = "1.0"};
  for (int64_t i = 0; i < device_count; ++i)
    backend.devices.push_back(std::make_unique<skeleton::Device>(prints_source));
  return backend;
}
