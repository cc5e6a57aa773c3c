// The bridge: a backend whose compiler is a Python file, which it runs in a child process.
#include <sys/resource.h>

#include <algorithm>
#include <filesystem>

#include "assay/core/base/file.h"
#include "assay/core/base/text.h"
#include "assay/plugins/bridge/adapter.h"

namespace assay::bridge {
namespace {

using Block = Arena::Block;

class BridgeDevice final : public sdk::DeviceWithoutKernels {
 public:
  BridgeDevice(std::string kind, std::shared_ptr<Arena> arena)
      : kind_(std::move(kind)), arena_(std::move(arena)) {}

  std::string kind() const override { return kind_; }

  std::unique_ptr<sdk::Memory> Allocate(size_t bytes) override {
    return std::make_unique<Block>(arena_, bytes);
  }
  void Write(sdk::Memory& to, size_t offset, std::span<const std::byte> from) override {
    std::copy_n(from.data(), from.size(), Block::Of(to).data() + offset);
  }
  void Read(const sdk::Memory& from, std::span<std::byte> to) override {
    std::copy_n(Block::Of(from).data(), to.size(), to.data());
  }

 private:
  std::string kind_;
  std::shared_ptr<Arena> arena_;
};

class AdapterProgram final : public sdk::Program {
 public:
  AdapterProgram(std::shared_ptr<Adapter> adapter, std::shared_ptr<sdk::Device> device,
                 const sdk::Source& source)
      : Program(source.ReadSignature(), source.EstimateCost()),
        adapter_(std::move(adapter)),
        device_(std::move(device)),
        compiled_(adapter_->Compile(source, signature())) {}
  ~AdapterProgram() override { adapter_->Drop(compiled_); }

  // There are two copies. The adapter gets one of each argument, which it may write to, and host.py
  // copies what it returns into the results.
  sdk::Memories Run(sdk::Memories arguments) const override {
    std::vector<size_t> offsets;
    for (size_t i = 0; i < arguments.size(); ++i) {
      const size_t bytes = signature().parameters[i].bytes();
      std::shared_ptr<sdk::Memory> copy = device_->Allocate(bytes);
      device_->Write(*copy, 0, {Block::Of(*arguments[i]).data(), bytes});
      offsets.push_back(Block::Of(*copy).offset());
      arguments[i] = std::move(copy);
    }
    sdk::Memories results;
    for (const ArrayType& type : signature().results) {
      results.push_back(device_->Allocate(type.bytes()));
      offsets.push_back(Block::Of(*results.back()).offset());
    }
    adapter_->Run(compiled_, offsets);
    return results;
  }

 private:
  std::shared_ptr<Adapter> adapter_;
  std::shared_ptr<sdk::Device> device_;
  mutable Adapter::Compiled compiled_;  // The adapter guards it.
};

class AdapterCompiler final : public sdk::Compiler {
 public:
  explicit AdapterCompiler(std::shared_ptr<Adapter> adapter) : adapter_(std::move(adapter)) {}

  std::unique_ptr<sdk::Program> Compile(std::shared_ptr<sdk::Device> device,
                                        const sdk::Source& source) override {
    return std::make_unique<AdapterProgram>(adapter_, std::move(device), source);
  }

 private:
  std::shared_ptr<Adapter> adapter_;
};

// The machine's memory, unless that would take too much of a limit on addresses.
int64_t UsualArenaBytes() {
  const auto physical = static_cast<rlim_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  rlimit addresses{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &addresses);
  return static_cast<int64_t>(std::min(physical, addresses.rlim_cur / 4));
}

}  // namespace
}  // namespace assay::bridge

assay::sdk::Backend assay::sdk::CreateBackend(CreateOptions& options) {
  const std::filesystem::path path = options.Text("adapter", "");
  if (path.empty()) Invalid("the bridge needs the option adapter, which is a Python file's path");
  if (std::error_code ignored; !exists(path, ignored))
    Fail(ErrorCode::kNotFound, "the adapter {} was not found", Printable(path.string()));
  const std::string digest = ShortDigest(ReadFile(path));
  const std::string name = path.stem();
  const auto arena = std::make_shared<bridge::Arena>(
      options.Integer("memory_bytes", bridge::UsualArenaBytes(), 1 << 20, int64_t{1} << 46));
  bridge::Settings settings{.path = absolute(path),
                            .python = options.Text("python", "python3"),
                            .shares_fate = options.Bool("share_fate", false)};
  settings.options = options.Rest();
  const auto adapter = std::make_shared<bridge::Adapter>(std::move(settings), arena);

  Backend backend{.platform = name,
                  .version = fmt::format("{}, adapter {:.8}", adapter->version(), digest),
                  .compiler = std::make_shared<bridge::AdapterCompiler>(adapter)};
  backend.devices.push_back(std::make_unique<bridge::BridgeDevice>(name, arena));
  return backend;
}
