// The OpenCL backend: every device of every platform that can compile OpenCL C 1.2.
#include <algorithm>

#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"
#include "assay/plugins/accelerator/device.h"
#include "assay/plugins/opencl/driver.h"

namespace assay::opencl {
namespace {

template <typename T>
T Info(cl_device_id device, cl_device_info name) {
  T value{};
  ASSAY_CL(clGetDeviceInfo, device, name, sizeof(value), &value, nullptr);
  return value;
}

std::string Text(cl_device_id device, cl_device_info name) {
  return std::string(Trim(QueryText("clGetDeviceInfo", [&](auto... rest) {
    return Cl().clGetDeviceInfo(device, name, rest...);
  })));
}

std::string Text(cl_platform_id platform, cl_platform_info name) {
  return std::string(Trim(QueryText("clGetPlatformInfo", [&](auto... rest) {
    return Cl().clGetPlatformInfo(platform, name, rest...);
  })));
}

template <typename T, typename Query>
std::vector<T> List(std::string_view call, Query query) {
  cl_uint count = 0;
  Check(query(0, nullptr, &count), call);
  std::vector<T> list(count);
  if (count > 0) Check(query(count, list.data(), nullptr), call);
  return list;
}

std::vector<cl_device_id> DevicesOf(cl_platform_id platform) {
  return List<cl_device_id>("clGetDeviceIDs", [&](auto... rest) {
    return Cl().clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, rest...);
  });
}

// OpenCL 2.0 deprecates this query, so a driver that refuses it loses no device.
bool HasUnifiedMemory(cl_device_id device) {
  cl_bool unified = CL_FALSE;
  const cl_int status = Cl().clGetDeviceInfo(device, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof(unified),
                                             &unified, nullptr);
  return status == CL_SUCCESS && unified != CL_FALSE;
}

// Throws if the device cannot run our kernels.
accelerator::Adapter Describe(cl_platform_id platform, cl_device_id device) {
  const std::string name = Text(device, CL_DEVICE_NAME);
  const std::vector<std::string> extensions = SplitList(Text(device, CL_DEVICE_EXTENSIONS));
  const auto has = [&](const char* extension) {
    return std::ranges::count(extensions, extension) > 0;
  };
  const std::string language = Text(device, CL_DEVICE_OPENCL_C_VERSION);
  const auto require = [&](bool met, std::string_view otherwise) {
    if (!met) Fail(ErrorCode::kUnavailable, "{} {}", name, otherwise);
  };
  require(Info<cl_bool>(device, CL_DEVICE_AVAILABLE) != 0, "is not available");
  require(Info<cl_bool>(device, CL_DEVICE_COMPILER_AVAILABLE) != 0, "has no compiler");
  require(language >= "OpenCL C 1.2", "has only " + language);
  require(Text(device, CL_DEVICE_PROFILE) == "FULL_PROFILE" || has("cles_khr_int64"),
          "has no 64-bit integers");

  std::string flags = "-cl-std=CL1.2";
  if ((Info<cl_device_fp_config>(device, CL_DEVICE_SINGLE_FP_CONFIG) &
       CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0)
    flags += " -cl-fp32-correctly-rounded-divide-sqrt";
  const auto type = Info<cl_device_type>(device, CL_DEVICE_TYPE);
  const bool is_cpu = (type & CL_DEVICE_TYPE_CPU) != 0;
  const auto floats = Info<cl_uint>(device, CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT);
  const std::string driver = Text(device, CL_DRIVER_VERSION);
  const std::string vendor = Text(platform, CL_PLATFORM_NAME);
  Options attributes = {{"device_type", is_cpu                             ? "cpu"
                                        : (type & CL_DEVICE_TYPE_GPU) != 0 ? "gpu"
                                                                           : "accelerator"},
                        {"opencl_platform", vendor},
                        {"driver_version", driver}};
  if (has("cl_khr_pci_bus_info")) {
    const auto pci = Info<cl_device_pci_bus_info_khr>(device, CL_DEVICE_PCI_BUS_INFO_KHR);
    attributes["pci_bus_id"] =
        accelerator::PciAddress(pci.pci_domain, pci.pci_bus, pci.pci_device, pci.pci_function);
  }
  return {.kind = name,
          .attributes = std::move(attributes),
          .target = {.has_f64 = has("cl_khr_fp64"),
                     .group_size = accelerator::GroupSizeWithin(
                         Info<size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE)),
                     .most_buffers = accelerator::BuffersWithin(
                         Info<size_t>(device, CL_DEVICE_MAX_PARAMETER_SIZE)),
                     .atomic_sums = {ElementType::kI32, ElementType::kU32}},
          .vector_bytes = !is_cpu || floats < 4 ? 0
                          : floats < 8          ? 16
                                                : 32,
          .toolchain = fmt::format("opencl; {}; {}; {}; {}; {}", vendor,
                                   Text(platform, CL_PLATFORM_VERSION), name, driver, flags),
          .memory_bytes = Info<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE),
          .shares_host_memory = is_cpu || HasUnifiedMemory(device),
          .is_cpu = is_cpu,
          .open = [=] {
            if (vendor == "Oclgrind") SerialiseCalls();  // See jrprice/Oclgrind#28.
            return OpenDriver(platform, device, flags);
          }};
}

}  // namespace
}  // namespace assay::opencl

assay::sdk::Backend assay::sdk::CreateBackend(CreateOptions& options) {
  using opencl::Cl;
  const accelerator::Settings settings(options);
  const std::string wanted = options.Text("platform", "");
  options.RejectUnknown();

  std::vector<accelerator::Adapter> adapters;
  std::vector<std::string> versions;
  std::vector<std::string> refusals;
  // One bad driver or device does not hide the others.
  const auto attempt = [&](const std::string& name, const std::function<void()>& action) {
    try {
      action();
    } catch (const Error& error) {
      refusals.push_back(name + ": " + error.what());
    }
  };
  for (cl_platform_id platform :
       opencl::List<cl_platform_id>("clGetPlatformIDs", Cl().clGetPlatformIDs)) {
    std::string name = "a platform";
    const size_t before = adapters.size();
    attempt(name, [&] {
      name = opencl::Text(platform, CL_PLATFORM_NAME);
      if (!MatchesGlob("*" + Lowercase(wanted) + "*", Lowercase(name)))
        Fail(ErrorCode::kUnavailable, "its name does not match \"{}\"", wanted);
      for (cl_device_id device : opencl::DevicesOf(platform))
        attempt(name, [&] { adapters.push_back(opencl::Describe(platform, device)); });
      if (adapters.size() > before)
        versions.push_back(name + ", " + opencl::Text(platform, CL_PLATFORM_VERSION));
    });
  }
  if (adapters.empty())
    Fail(ErrorCode::kUnavailable, "no OpenCL platform has a device to use ({})",
         Join(refusals, "; "));
  // The first device is the default one, and the one that the suite tests.
  std::ranges::stable_partition(adapters, [](const auto& adapter) { return !adapter.is_cpu; });
  return {.platform = "opencl",
          .version = fmt::format("Assay {}; {}", ASSAY_VERSION, Join(versions, "; ")),
          .devices = accelerator::MakeDevices(std::move(adapters), settings)};
}
