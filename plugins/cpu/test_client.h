// For tests: a client of the built CPU plugin, with the calls of PJRT that the runtime hides.
#pragma once

#include <pjrt_c_api.h>

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "assay/core/base/compile_options.h"

namespace assay::cpu {

// Every array is of i32. A call that fails throws the plugin's error. The client must outlive what
// it gives.
class TestClient {
 public:
  using Values = std::vector<int32_t>;
  using Buffer = std::shared_ptr<PJRT_Buffer>;
  using Buffers = std::vector<Buffer>;
  using Event = std::shared_ptr<PJRT_Event>;
  using Executable = std::shared_ptr<PJRT_LoadedExecutable>;

  struct Borrowed {
    Buffer buffer;
    Event returned;  // PJRT's done_with_host_buffer.
  };

  explicit TestClient(const Options& options = {});

  Executable Compile(std::string text, const CompileTarget& target = {}) const;
  static std::string Serialize(const Executable& executable);
  Executable Load(const std::string& serialized) const;
  static std::string Fingerprint(const Executable& executable);

  // With no `dims`, the array is a vector.
  Buffer Put(const Values& values, std::vector<int64_t> dims = {}, int device = 0) const;
  Borrowed Borrow(const Values& values, PJRT_HostBufferSemantics mode, int device = 0) const;
  Buffer CopyToDevice(const Buffer& buffer, int device) const;
  Buffer CopyToMemory(const Buffer& buffer, int device) const;
  static Values Get(const Buffer& buffer);
  static int32_t* AddressOf(const Buffer& buffer);
  // Sets every element, through an external reference.
  static void Overwrite(const Buffer& buffer, int32_t value);
  static bool IsReady(const Event& event);
  static void Wait(const Event& event);

  // These wait for the run. `kept` is PJRT's non_donatable_input_indices.
  static Buffers Run(const Executable& executable, const Buffers& arguments,
                     std::span<const int64_t> kept = {});
  static std::vector<Buffers> RunOnEach(const Executable& executable,
                                        const std::vector<Buffers>& arguments,
                                        std::span<const int64_t> kept = {});

 private:
  Borrowed FromHost(const Values& values, const std::vector<int64_t>& dims,
                    PJRT_HostBufferSemantics mode, int device) const;

  std::shared_ptr<PJRT_Client> client_;
  std::span<PJRT_Device* const> devices_;
};

}  // namespace assay::cpu
