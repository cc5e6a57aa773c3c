// A traced function as a file, which any process can run on any backend.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "assay/core/runtime/device.h"
#include "assay/core/trace/tensor.h"

namespace assay {

namespace internal {
struct ExportedHandle;
}

// Its parameters and results are flat lists, of fixed types. Copies share it, and any thread may
// use them. Like a Jit, it compiles once for each device, through the disk cache.
class Exported {
 public:
  // From StableHLO text, such as JAX's, whose parameters and results are arrays.
  static Exported FromProgram(const Program& program);

  // Each throws DATA_LOSS for a file that is damaged or cut short, and UNIMPLEMENTED for one in a
  // later format.
  static Exported Load(const std::string& path);
  static Exported Deserialize(std::string_view bytes);

  void Save(const std::string& path) const;
  std::string Serialize() const;

  std::vector<ArrayType> parameter_types() const;
  std::vector<ArrayType> result_types() const;
  const Program& program() const;

  Executable Compile(const Device& device) const;

  // Runs it on the arguments' device, and does not wait.
  std::vector<Buffer> operator()(const std::vector<Buffer>& arguments) const;
  template <std::same_as<Buffer>... Rest>
  std::vector<Buffer> operator()(const Buffer& first, const Rest&... rest) const {
    return Run({&first, &rest...});
  }

  // Calls it from a function that is being traced.
  std::vector<Tensor> operator()(const std::vector<Tensor>& arguments) const;
  template <std::same_as<Tensor>... Rest>
  std::vector<Tensor> operator()(const Tensor& first, const Rest&... rest) const {
    return (*this)(std::vector<Tensor>{first, rest...});
  }

 private:
  friend struct internal::Access;
  explicit Exported(std::shared_ptr<internal::ExportedHandle> handle)
      : handle_(std::move(handle)) {}

  std::vector<Buffer> Run(std::vector<const Buffer*> arguments) const;

  std::shared_ptr<internal::ExportedHandle> handle_;
};

}  // namespace assay
