#include "assay/plugins/opencl/driver.h"

#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"
#include "assay/plugins/accelerator/handle.h"

namespace assay::opencl {
namespace {

using accelerator::Block;
using accelerator::Handle;

// For the calls that return an object, and put their status in their last argument.
template <typename Function, typename... Args>
auto Create(std::string_view call, Function function, Args... args) {
  cl_int status = CL_SUCCESS;
  const auto object = function(args..., &status);
  Check(status, call);
  return object;
}
#define ASSAY_CL_CREATE(function, ...) Create(#function, Cl().function, __VA_ARGS__)

cl_mem Buffer(Block block) { return static_cast<cl_mem>(block); }

Handle<cl_command_queue> NewQueue(cl_context context, cl_device_id device) {
  return {ASSAY_CL_CREATE(clCreateCommandQueue, context, device, 0), Cl().clReleaseCommandQueue};
}

// A failed command is reported through its event, and not by clFinish.
void Await(Handle<cl_event> event) {
  cl_event raw = event.get();
  if (event) ASSAY_CL(clWaitForEvents, 1, &raw);
}

class Program final : public accelerator::Module {
 public:
  Program(Handle<cl_program> program, int kernels) : program_(std::move(program)) {
    for (int i = 0; i < kernels; ++i) {
      kernels_.emplace_back(
          ASSAY_CL_CREATE(clCreateKernel, program_.get(), compiler::KernelName(i).c_str()),
          Cl().clReleaseKernel);
    }
  }

  cl_kernel kernel(int index) const { return kernels_[index].get(); }

  std::string Binary() const override {
    size_t size = 0;
    if (Cl().clGetProgramInfo(program_.get(), CL_PROGRAM_BINARY_SIZES, sizeof(size), &size,
                              nullptr) != CL_SUCCESS)
      return "";
    std::string binary(size, '\0');
    std::array places = {binary.data()};
    return Cl().clGetProgramInfo(program_.get(), CL_PROGRAM_BINARIES, sizeof(places),
                                 static_cast<void*>(places.data()), nullptr) == CL_SUCCESS
               ? binary
               : "";
  }

 private:
  Handle<cl_program> program_;
  std::vector<Handle<cl_kernel>> kernels_;
};

class TransferQueue final : public accelerator::Channel {
 public:
  TransferQueue(cl_context context, cl_device_id device, size_t staging_bytes)
      : queue_(NewQueue(context, device)) {
    if (staging_bytes == 0) return;
    // Mapping a buffer that the driver put in host memory is OpenCL's way to pin some.
    pinned_ = {ASSAY_CL_CREATE(clCreateBuffer, context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR,
                               staging_bytes, nullptr),
               Cl().clReleaseMemObject};
    mapped_ = {ASSAY_CL_CREATE(clEnqueueMapBuffer, queue_.get(), pinned_.get(), CL_TRUE,
                               CL_MAP_READ | CL_MAP_WRITE, 0, staging_bytes, 0, nullptr, nullptr),
               [this](void* mapped) {
                 Cl().clEnqueueUnmapMemObject(queue_.get(), pinned_.get(), mapped, 0, nullptr,
                                              nullptr);
                 Cl().clFinish(queue_.get());
               }};
  }

  std::byte* staging() override { return static_cast<std::byte*>(mapped_.get()); }

  void StartUpload(std::span<const std::byte> from, Block to, size_t offset) override {
    cl_event event = nullptr;
    ASSAY_CL(clEnqueueWriteBuffer, queue_.get(), Buffer(to), CL_FALSE, offset, from.size(),
             from.data(), 0, nullptr, &event);
    Submit(event);
  }

  void StartDownload(Block from, size_t offset, std::span<std::byte> to) override {
    cl_event event = nullptr;
    ASSAY_CL(clEnqueueReadBuffer, queue_.get(), Buffer(from), CL_FALSE, offset, to.size(),
             to.data(), 0, nullptr, &event);
    Submit(event);
  }

  void Wait() override { Await(std::move(pending_)); }

 private:
  void Submit(cl_event event) {
    pending_ = {event, Cl().clReleaseEvent};
    Cl().clFlush(queue_.get());  // Only to start it sooner. Wait reports any failure.
  }

  Handle<cl_command_queue> queue_;
  Handle<cl_mem> pinned_;
  Handle<void*> mapped_;
  Handle<cl_event> pending_;
};

class Context final : public accelerator::Driver {
 public:
  Context(cl_platform_id platform, cl_device_id device, std::string flags)
      : device_(device), flags_(std::move(flags)) {
    const std::array<cl_context_properties, 3> properties = {
        CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(platform), 0};
    context_ = {ASSAY_CL_CREATE(clCreateContext, properties.data(), 1, &device_, nullptr, nullptr),
                Cl().clReleaseContext};
    queue_ = NewQueue(context_.get(), device_);
  }

  Block Allocate(size_t bytes) override {
    cl_int status = CL_SUCCESS;
    cl_mem buffer = Cl().clCreateBuffer(context_.get(), CL_MEM_READ_WRITE, bytes, nullptr, &status);
    if (status != CL_SUCCESS)
      Check(status, "clCreateBuffer", fmt::format("asking for {} bytes of memory", bytes));
    return buffer;
  }

  void Free(Block block) noexcept override { Cl().clReleaseMemObject(Buffer(block)); }

  std::unique_ptr<accelerator::Channel> OpenChannel(size_t staging_bytes) override {
    return std::make_unique<TransferQueue>(context_.get(), device_, staging_bytes);
  }

  Built Compile(const std::string& source, const std::string& flags, int kernels) override {
    const char* text = source.c_str();
    return Build(ASSAY_CL_CREATE(clCreateProgramWithSource, context_.get(), 1, &text, nullptr),
                 flags_ + " " + flags, kernels);
  }

  std::unique_ptr<accelerator::Module> Load(const std::string& binary, int kernels) override {
    const size_t size = binary.size();
    const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
    return Build(ASSAY_CL_CREATE(clCreateProgramWithBinary, context_.get(), 1, &device_, &size,
                                 &bytes, nullptr),
                 flags_, kernels)
        .module;
  }

  void Launch(const accelerator::Module& module, int index, compiler::Grid grid,
              std::span<const Block> buffers, std::array<int64_t, 2> scalars) override {
    cl_kernel kernel = static_cast<const Program&>(module).kernel(index);
    cl_uint argument = 0;
    for (const Block& buffer : buffers)
      ASSAY_CL(clSetKernelArg, kernel, argument++, sizeof(buffer),
               static_cast<const void*>(&buffer));
    for (const int64_t& scalar : scalars)
      ASSAY_CL(clSetKernelArg, kernel, argument++, sizeof(scalar), &scalar);
    const size_t group = grid.group_size;
    const size_t items = grid.groups * group;
    cl_event event = nullptr;
    ASSAY_CL(clEnqueueNDRangeKernel, queue_.get(), kernel, 1, nullptr, &items, &group, 0, nullptr,
             &event);
    events_.emplace_back(event, Cl().clReleaseEvent);
  }

  void Copy(Block from, Block to, size_t bytes) override {
    cl_event event = nullptr;
    ASSAY_CL(clEnqueueCopyBuffer, queue_.get(), Buffer(from), Buffer(to), 0, 0, bytes, 0, nullptr,
             &event);
    events_.emplace_back(event, Cl().clReleaseEvent);
  }

  void Finish() override {
    std::vector<Handle<cl_event>> events = std::exchange(events_, {});
    ASSAY_CL(clFinish, queue_.get());
    for (Handle<cl_event>& event : events) Await(std::move(event));
  }

 private:
  Built Build(cl_program created, const std::string& flags, int kernels) {
    Handle<cl_program> program(created, Cl().clReleaseProgram);
    const cl_int status =
        Cl().clBuildProgram(created, 1, &device_, flags.c_str(), nullptr, nullptr);
    std::string log = QueryText("clGetProgramBuildInfo", [&](auto... rest) {
      return Cl().clGetProgramBuildInfo(created, device_, CL_PROGRAM_BUILD_LOG, rest...);
    });
    Check(status, "clBuildProgram", Trim(log));
    return {std::make_unique<Program>(std::move(program), kernels), std::move(log)};
  }

  cl_device_id device_;
  std::string flags_;
  Handle<cl_context> context_;
  Handle<cl_command_queue> queue_;
  std::vector<Handle<cl_event>> events_;  // Of all that is in the queue.
};

}  // namespace

std::unique_ptr<accelerator::Driver> OpenDriver(cl_platform_id platform, cl_device_id device,
                                                std::string flags) {
  return std::make_unique<Context>(platform, device, std::move(flags));
}

}  // namespace assay::opencl
