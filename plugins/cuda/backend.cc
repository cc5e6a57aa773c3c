// The CUDA backend: every device that NVRTC can compile for.
#include <algorithm>
#include <map>

#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"
#include "assay/plugins/accelerator/device.h"
#include "assay/plugins/cuda/driver.h"

namespace assay::cuda {
namespace {

constexpr size_t kArgumentBytes = 4096;  // Every architecture takes this much.

// The toolkits that a client's devices use. Each is opened for the first device that needs it.
class Toolkits {
 public:
  // Throws UNAVAILABLE if there is no NVRTC that the driver can serve.
  Toolkits(int driver_major, bool use_libraries, bool allow_tf32)
      : use_libraries_(use_libraries), allow_tf32_(allow_tf32), first_(Find(driver_major)) {}

  std::shared_ptr<const Toolkit> For(int capability) {
    const int major =
        ReleaseFor(capability, first_, [&](int newest) { return Find(newest); }).major;
    std::shared_ptr<const Toolkit>& toolkit = opened_[major];
    if (!toolkit) toolkit = Open(major);
    return toolkit;
  }

  // ", NVRTC 13.0, cuBLAS, cuFFT" for each that is open.
  const std::string& description() const { return description_; }

 private:
  NvrtcRelease Find(int newest_major) {
    const Nvrtc nvrtc(newest_major);
    NvrtcRelease release = nvrtc.release();
    compilers_.emplace(release.major, nvrtc);
    return release;
  }

  // The libraries are no newer than NVRTC, since a toolkit drops a device from all its parts.
  std::shared_ptr<const Toolkit> Open(int major) {
    auto toolkit = std::make_shared<Toolkit>(compilers_.at(major));
    description_ += ", NVRTC " + toolkit->nvrtc.version();
    const auto add_library = [&](const std::string& name,
                                 const std::function<MathLibrary()>& find) {
      try {
        if (use_libraries_) toolkit->libraries.push_back(find());
        description_ += (use_libraries_ ? ", " : ", no ") + name;
      } catch (const Error& error) {
        description_ += fmt::format(", no {} ({})", name, error.what());
      }
    };
    add_library("cuBLAS", [&] { return FindBlas(major, allow_tf32_); });
    add_library("cuFFT", [&] { return FindFft(major); });
    return toolkit;
  }

  bool use_libraries_;
  bool allow_tf32_;
  // These two are by major version.
  std::map<int, Nvrtc> compilers_;
  std::map<int, std::shared_ptr<const Toolkit>> opened_;
  NvrtcRelease first_;  // Declared after `compilers_`, which finding it adds to.
  std::string description_;
};

accelerator::Adapter Describe(int ordinal, Toolkits& toolkits) {
  CUdevice device = 0;
  ASSAY_CU(cuDeviceGet, &device, ordinal);
  const auto attribute = [&](CUdevice_attribute name) {
    int value = 0;
    ASSAY_CU(cuDeviceGetAttribute, &value, name, device);
    return value;
  };
  std::array<char, 256> name{};
  ASSAY_CU(cuDeviceGetName, name.data(), name.size() - 1, device);
  size_t memory_bytes = 0;
  ASSAY_CU(cuDeviceTotalMem, &memory_bytes, device);
  const int major = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
  const int minor = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  const int capability = 10 * major + minor;
  const std::shared_ptr<const Toolkit> toolkit = toolkits.For(capability);
  const std::string architecture = ArchitectureFor(toolkit->nvrtc.release(), capability);

  // The atomic addition of f32 flushes subnormals, which the standard profile allows.
  std::vector atomic_sums = {ElementType::kI32, ElementType::kU32, ElementType::kU64,
                             ElementType::kF32};
  if (major >= 6) atomic_sums.push_back(ElementType::kF64);
  const auto has_library_call = [toolkit](const compiler::LibraryCall& call) {
    return std::ranges::any_of(toolkit->libraries,
                               [&](const MathLibrary& library) { return library.takes(call); });
  };
  return {.kind = name.data(),
          .attributes = {{"device_type", "gpu"},
                         {"compute_capability", fmt::format("{}.{}", major, minor)},
                         {"pci_bus_id", accelerator::PciAddress(
                                            attribute(CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID),
                                            attribute(CU_DEVICE_ATTRIBUTE_PCI_BUS_ID),
                                            attribute(CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID), 0)}},
          .target = {.group_size = accelerator::GroupSizeWithin(
                         attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK)),
                     .most_buffers = accelerator::BuffersWithin(kArgumentBytes),
                     .atomic_sums = std::move(atomic_sums),
                     .has_library_call = has_library_call},
          .dialect = compiler::Dialect::kCuda,
          .toolchain = fmt::format("cuda; Assay {}; NVRTC {}; {}", ASSAY_VERSION,
                                   toolkit->nvrtc.version(), architecture),
          .memory_bytes = memory_bytes,
          .shares_host_memory = attribute(CU_DEVICE_ATTRIBUTE_INTEGRATED) != 0,
          .open = [=] { return OpenDriver(device, architecture, toolkit); }};
}

}  // namespace
}  // namespace assay::cuda

assay::sdk::Backend assay::sdk::CreateBackend(CreateOptions& options) {
  const accelerator::Settings settings(options);
  const bool use_libraries = options.Bool("use_libraries", true);
  const bool allow_tf32 = options.Bool("allow_tf32", false);
  options.RejectUnknown();

  ASSAY_CU(cuInit, 0);
  int driver = 0;
  ASSAY_CU(cuDriverGetVersion, &driver);
  const int major = driver / 1000;
  cuda::Toolkits toolkits(major, use_libraries, allow_tf32);

  int count = 0;
  ASSAY_CU(cuDeviceGetCount, &count);
  std::vector<accelerator::Adapter> adapters;
  std::vector<std::string> refusals;
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    try {
      adapters.push_back(cuda::Describe(ordinal, toolkits));
    } catch (const Error& error) {
      refusals.push_back(fmt::format("; device {}: {}", ordinal, error.what()));
    }
  }
  if (adapters.empty())
    Fail(ErrorCode::kUnavailable, "the NVIDIA driver has no device to use{}", Join(refusals, ""));
  return {.platform = "cuda",
          .version = fmt::format("Assay {}, a driver for CUDA {}.{}{}{}", ASSAY_VERSION, major,
                                 driver % 1000 / 10, toolkits.description(), Join(refusals, "")),
          .devices = accelerator::MakeDevices(std::move(adapters), settings)};
}
