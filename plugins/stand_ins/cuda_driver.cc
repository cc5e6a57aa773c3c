// A libcuda for tests. Work on a stream runs only when the host waits for it.
//
// Its two devices have compute capabilities that no release of NVRTC knows, so a caller sends PTX,
// as it would to a GPU newer than its toolkit. The machine runs that PTX.
#include "assay/plugins/stand_ins/cuda_driver.h"

#include <atomic>
#include <cstring>
#include <deque>
#include <utility>

#include "assay/core/base/fail.h"
#include "assay/plugins/stand_ins/calls.h"
#include "assay/plugins/stand_ins/ptx.h"

namespace assay::stand_in {
namespace {

constexpr std::array kCapabilities = {99, 81};
constexpr int kMostThreads = 1024;

struct Context {
  CUcontext handle = nullptr;
  int capability = 0;
  int references = 0;
  Memory device{/*on_device=*/true};
  Memory pinned{/*on_device=*/false};
  std::atomic<bool> faulted = false;  // Every later call then fails, as on a GPU.
};
using ContextPtr = std::shared_ptr<Context>;

class Stream {
 public:
  explicit Stream(ContextPtr context) : context(std::move(context)) {}

  void Add(std::function<void()> work) {
    const std::lock_guard lock(mutex_);
    pending_.push_back(std::move(work));
    ++added_;
  }

  uint64_t added() const { return added_; }

  void RunUntil(uint64_t count) {
    const std::lock_guard lock(mutex_);
    while (added_ - pending_.size() < count) {
      const std::function<void()> work = std::move(pending_.front());
      pending_.pop_front();
      try {
        work();
      } catch (const Fault& fault) {
        context->faulted = true;
        throw Refusal{CUDA_ERROR_ILLEGAL_ADDRESS, fault.reason};
      }
    }
  }

  ContextPtr context;

 private:
  std::mutex mutex_;
  std::deque<std::function<void()>> pending_;
  std::atomic<uint64_t> added_ = 0;
};

struct Event {
  ContextPtr context;
  std::shared_ptr<Stream> stream;  // Null until it is recorded.
  uint64_t position = 0;
};

struct Module {
  ContextPtr context;
  Kernels kernels;
  std::vector<CUfunction> functions;
};

struct Function {
  ContextPtr context;
  std::weak_ptr<const Code> code;
};

struct Driver {
  std::atomic<bool> started = false;
  std::mutex mutex;
  std::array<ContextPtr, kCapabilities.size()> primaries;
  Handles<Context, CUcontext> contexts{CUDA_ERROR_INVALID_CONTEXT};
  Handles<Stream, CUstream> streams{CUDA_ERROR_INVALID_HANDLE};
  Handles<Event, CUevent> events{CUDA_ERROR_INVALID_HANDLE};
  Handles<Module, CUmodule> modules{CUDA_ERROR_INVALID_HANDLE};
  Handles<Function, CUfunction> functions{CUDA_ERROR_INVALID_HANDLE};
};

Driver& driver() {
  static auto* const state = new Driver;
  return *state;
}

// The calling thread's stack. It has no destructor, since calls may come at exit.
thread_local std::array<CUcontext, 16> pushed;
thread_local size_t pushed_count = 0;

ContextPtr Current() {
  Require(pushed_count > 0, CUDA_ERROR_INVALID_CONTEXT, "the thread has no current context");
  ContextPtr context = driver().contexts.Get(pushed[pushed_count - 1]);
  Require(!context->faulted, CUDA_ERROR_ILLEGAL_ADDRESS, "");
  return context;
}

template <typename Object, typename Handle>
std::shared_ptr<Object> OfCurrent(const Handles<Object, Handle>& handles, Handle handle) {
  const ContextPtr context = Current();
  std::shared_ptr<Object> object = handles.Get(handle);
  Require(object->context == context, CUDA_ERROR_INVALID_HANDLE, "the handle is another context's");
  return object;
}

void RequireValue(bool condition, std::string_view otherwise) {
  Require(condition, CUDA_ERROR_INVALID_VALUE, otherwise);
}

int CapabilityOf(CUdevice device) {
  Require(device >= 0 && device < std::ssize(kCapabilities), CUDA_ERROR_INVALID_DEVICE,
          "there is no such device");
  return kCapabilities[device];
}

void RequireOnDevice(CUdeviceptr address, size_t bytes) {
  RequireValue(Current()->device.Find(address, bytes) != nullptr,
               "the range is in no allocation of the current context");
}

uint64_t Address(const void* host) {
  const auto address = reinterpret_cast<uint64_t>(host);
  RequireValue(host != nullptr && !Memory::IsOnDevice(address), "the pointer is not the host's");
  return address;
}

CUresult Call(std::string_view name, const std::function<void()>& body) {
  return static_cast<CUresult>(Enter(name, CUDA_ERROR_UNKNOWN, [&] {
    Require(driver().started || name == "cuInit", CUDA_ERROR_NOT_INITIALIZED,
            "cuInit must come first");
    body();
  }));
}

CUresult Name(CUresult error, const char** name) {
#define ASSAY_NAMED(name) {name, #name}
  static const auto* const kNames = new std::map<CUresult, const char*>{
      ASSAY_NAMED(CUDA_ERROR_ILLEGAL_ADDRESS), ASSAY_NAMED(CUDA_ERROR_INVALID_CONTEXT),
      ASSAY_NAMED(CUDA_ERROR_INVALID_DEVICE),  ASSAY_NAMED(CUDA_ERROR_INVALID_HANDLE),
      ASSAY_NAMED(CUDA_ERROR_INVALID_PTX),     ASSAY_NAMED(CUDA_ERROR_INVALID_VALUE),
      ASSAY_NAMED(CUDA_ERROR_NOT_FOUND),       ASSAY_NAMED(CUDA_ERROR_NOT_INITIALIZED),
      ASSAY_NAMED(CUDA_ERROR_NOT_SUPPORTED),   ASSAY_NAMED(CUDA_ERROR_NO_BINARY_FOR_GPU),
      ASSAY_NAMED(CUDA_ERROR_OUT_OF_MEMORY),   ASSAY_NAMED(CUDA_ERROR_UNKNOWN)};
#undef ASSAY_NAMED
  *name = kNames->contains(error) ? kNames->at(error) : nullptr;
  return *name == nullptr ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

int Attribute(CUdevice_attribute attribute, CUdevice device) {
  const std::map<CUdevice_attribute, int> values = {
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, CapabilityOf(device) / 10},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, CapabilityOf(device) % 10},
      {CU_DEVICE_ATTRIBUTE_INTEGRATED, 0},
      {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, kMostThreads},
      {CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID, 0xf00d},
      {CU_DEVICE_ATTRIBUTE_PCI_BUS_ID, 0x10 + device},
      {CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID, 0}};
  Require(values.contains(attribute), CUDA_ERROR_NOT_SUPPORTED,
          "the stand-in lacks that attribute");
  return values.at(attribute);
}

CUmodule LoadModule(const char* image) {
  const auto module = std::make_shared<Module>(Current());
  Require(std::strncmp(image, "\177ELF", 4) != 0, CUDA_ERROR_NO_BINARY_FOR_GPU,
          "no cubin is for this device");
  try {
    const PtxModule text = SplitPtx(image);
    if (text.target > module->context->capability)
      Invalid("sm_{} is newer than the device", text.target);
    module->kernels = TranslatePtx(text);
  } catch (const std::exception& error) {
    throw Refusal{CUDA_ERROR_INVALID_PTX, error.what()};
  }
  return driver().modules.Add(module);
}

void Launch(CUfunction handle, uint32_t blocks, uint32_t threads, CUstream stream,
            void** parameters) {
  const std::weak_ptr<const Code> kernel = OfCurrent(driver().functions, handle)->code;
  const std::shared_ptr<const Code> code = kernel.lock();
  RequireValue(blocks > 0 && blocks <= INT32_MAX, "the grid's size is out of range");
  RequireValue(threads > 0 && threads <= (code->declared_group_size > 0 ? code->declared_group_size
                                                                        : kMostThreads),
               "the block is larger than the kernel allows");
  std::vector<uint64_t> arguments(code->parameter_bytes().size());
  for (size_t i = 0; i < arguments.size(); ++i)
    std::memcpy(&arguments[i], parameters[i], code->parameter_bytes()[i]);
  EnqueueOnStream(stream, [=](const Memory& memory) {
    const std::shared_ptr<const Code> loaded = kernel.lock();
    if (!loaded) throw Fault{"a module was unloaded before its kernel ran"};
    loaded->Run(blocks, threads, arguments, memory);
  });
}

}  // namespace

CUcontext CurrentCudaContext() { return Current()->handle; }

void EnqueueOnStream(CUstream stream, std::function<void(const Memory&)> work) {
  OfCurrent(driver().streams, stream)->Add([&memory = Current()->device, work = std::move(work)] {
    work(memory);
  });
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the header's are not in our
// style.
extern "C" {

CUresult cuGetErrorName(CUresult error, const char** name) { return Name(error, name); }

CUresult cuGetErrorString(CUresult error, const char** words) {
  const CUresult result = Name(error, words);
  if (result == CUDA_SUCCESS)
    *words = error == CUDA_ERROR_OUT_OF_MEMORY ? "out of memory" : "refused by the stand-in";
  return result;
}

CUresult cuInit(unsigned flags) {
  return Call("cuInit", [&] {
    RequireValue(flags == 0, "the flags must be 0");
    driver().started = true;
  });
}

CUresult cuDriverGetVersion(int* version) {
  *version = CUDA_VERSION;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int* count) {
  return Call("cuDeviceGetCount", [&] { *count = kCapabilities.size(); });
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  return Call("cuDeviceGet", [&] {
    CapabilityOf(ordinal);
    *device = ordinal;
  });
}

CUresult cuDeviceGetName(char* name, int size, CUdevice device) {
  return Call("cuDeviceGetName",
              [&] { std::snprintf(name, size, "Assay CUDA stand-in %d", CapabilityOf(device)); });
}

CUresult cuDeviceTotalMem(size_t* bytes, CUdevice /*device*/) {
  return Call("cuDeviceTotalMem", [&] { *bytes = Memory::kCapacity; });
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  return Call("cuDeviceGetAttribute", [&] { *value = Attribute(attribute, device); });
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* handle, CUdevice device) {
  return Call("cuDevicePrimaryCtxRetain", [&] {
    const int capability = CapabilityOf(device);
    const std::lock_guard lock(driver().mutex);
    ContextPtr& context = driver().primaries[device];
    if (!context) {
      context = std::make_shared<Context>();
      context->capability = capability;
      context->handle = driver().contexts.Add(context);
    }
    ++context->references;
    *handle = context->handle;
  });
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
  return Call("cuDevicePrimaryCtxRelease", [&] {
    CapabilityOf(device);
    const std::lock_guard lock(driver().mutex);
    ContextPtr& context = driver().primaries[device];
    Require(context != nullptr, CUDA_ERROR_INVALID_CONTEXT, "the context was not retained");
    if (--context->references == 0)
      driver().contexts.Remove(std::exchange(context, nullptr)->handle);
  });
}

CUresult cuCtxPushCurrent(CUcontext context) {
  return Call("cuCtxPushCurrent", [&] {
    pushed.at(pushed_count) = driver().contexts.Get(context)->handle;
    ++pushed_count;
  });
}

CUresult cuCtxPopCurrent(CUcontext* context) {
  return Call("cuCtxPopCurrent", [&] {
    Require(pushed_count > 0, CUDA_ERROR_INVALID_CONTEXT, "the thread has no current context");
    *context = pushed[--pushed_count];
  });
}

CUresult cuStreamCreate(CUstream* stream, unsigned flags) {
  return Call("cuStreamCreate", [&] {
    Require(flags == CU_STREAM_NON_BLOCKING, CUDA_ERROR_NOT_SUPPORTED,
            "the stand-in has no default stream to wait for");
    *stream = driver().streams.Add(std::make_shared<Stream>(Current()));
  });
}

CUresult cuStreamSynchronize(CUstream handle) {
  return Call("cuStreamSynchronize", [&] {
    const auto stream = OfCurrent(driver().streams, handle);
    stream->RunUntil(stream->added());
  });
}

CUresult cuStreamDestroy(CUstream handle) {
  return Call("cuStreamDestroy", [&] {
    const auto stream = driver().streams.Remove(handle);
    if (!stream->context->faulted) stream->RunUntil(stream->added());
  });
}

CUresult cuEventCreate(CUevent* event, unsigned /*flags*/) {
  return Call("cuEventCreate",
              [&] { *event = driver().events.Add(std::make_shared<Event>(Current())); });
}

CUresult cuEventRecord(CUevent handle, CUstream stream) {
  return Call("cuEventRecord", [&] {
    const auto event = OfCurrent(driver().events, handle);
    event->stream = OfCurrent(driver().streams, stream);
    event->position = event->stream->added();
  });
}

CUresult cuEventSynchronize(CUevent handle) {
  return Call("cuEventSynchronize", [&] {
    const auto event = OfCurrent(driver().events, handle);
    if (event->stream) event->stream->RunUntil(event->position);
  });
}

CUresult cuEventDestroy(CUevent event) {
  return Call("cuEventDestroy", [&] { driver().events.Remove(event); });
}

CUresult cuMemAlloc(CUdeviceptr* address, size_t bytes) {
  return Call("cuMemAlloc", [&] {
    RequireValue(bytes > 0, "the size is 0");
    *address = Current()->device.Allocate(bytes);
    Require(*address != 0, CUDA_ERROR_OUT_OF_MEMORY, "");
  });
}

CUresult cuMemFree(CUdeviceptr address) {
  return Call("cuMemFree", [&] {
    RequireValue(Current()->device.Free(address),
                 "no allocation of the current context starts there");
  });
}

CUresult cuMemHostAlloc(void** pointer, size_t bytes, unsigned /*flags*/) {
  return Call("cuMemHostAlloc", [&] {
    *pointer = std::bit_cast<void*>(Current()->pinned.Allocate(bytes));
    Require(*pointer != nullptr, CUDA_ERROR_OUT_OF_MEMORY, "");
  });
}

CUresult cuMemFreeHost(void* pointer) {
  return Call("cuMemFreeHost", [&] {
    RequireValue(Current()->pinned.Free(Address(pointer)), "no pinned allocation starts there");
  });
}

// Pinned memory is read when the copy runs, and any other at once.
CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, size_t bytes, CUstream stream) {
  return Call("cuMemcpyHtoDAsync", [&] {
    RequireOnDevice(to, bytes);
    const Memory& pinned = Current()->pinned;
    const std::string now =
        pinned.Find(Address(from), bytes) ? "" : std::string(static_cast<const char*>(from), bytes);
    EnqueueOnStream(stream, [=, &pinned](const Memory& memory) {
      std::memcpy(memory.At(to, bytes).get(),
                  now.empty() ? pinned.At(Address(from), bytes).get()
                              : static_cast<const void*>(now.data()),
                  bytes);
    });
  });
}

// A copy to memory that is not pinned has ended when this returns.
CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return Call("cuMemcpyDtoHAsync", [&] {
    RequireOnDevice(from, bytes);
    const Memory& pinned = Current()->pinned;
    const bool later = pinned.Find(Address(to), bytes) != nullptr;
    EnqueueOnStream(stream, [=, &pinned](const Memory& memory) {
      std::memcpy(later ? pinned.At(Address(to), bytes).get() : to, memory.At(from, bytes).get(),
                  bytes);
    });
    if (const auto queue = driver().streams.Get(stream); !later) queue->RunUntil(queue->added());
  });
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return Call("cuMemcpyDtoDAsync", [&] {
    RequireOnDevice(to, bytes);
    RequireOnDevice(from, bytes);
    EnqueueOnStream(stream, [=](const Memory& memory) {
      std::memmove(memory.At(to, bytes).get(), memory.At(from, bytes).get(), bytes);
    });
  });
}

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  return Call("cuModuleLoadData", [&] { *module = LoadModule(static_cast<const char*>(image)); });
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule handle, const char* name) {
  return Call("cuModuleGetFunction", [&] {
    const auto module = OfCurrent(driver().modules, handle);
    Require(module->kernels.contains(name), CUDA_ERROR_NOT_FOUND, "the module has no such kernel");
    const std::shared_ptr<const Code> code(module, &module->kernels.at(name));
    *function = module->functions.emplace_back(
        driver().functions.Add(std::make_shared<Function>(module->context, code)));
  });
}

CUresult cuModuleUnload(CUmodule handle) {
  return Call("cuModuleUnload", [&] {
    const auto module = OfCurrent(driver().modules, handle);
    for (CUfunction function : module->functions) driver().functions.Remove(function);
    driver().modules.Remove(handle);
  });
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream, void** parameters, void** extra) {
  return Call("cuLaunchKernel", [&] {
    Require(grid_y == 1 && grid_z == 1 && block_y == 1 && block_z == 1 && shared_bytes == 0 &&
                extra == nullptr,
            CUDA_ERROR_NOT_SUPPORTED, "the stand-in has only plain launches of one dimension");
    Launch(function, grid_x, block_x, stream, parameters);
  });
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

}  // namespace assay::stand_in
