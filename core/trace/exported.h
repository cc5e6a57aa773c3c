// A traced function as a file, which any process can run on any backend.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "assay/core/runtime/device.h"
#include "assay/core/trace/tensor.h"

#pragma GCC visibility push(default)
namespace assay {

namespace internal {
struct ExportedHandle;
}

// A number, or a name for any number from 1 up. Dimensions with one name must be equal.
struct SymbolicDim {
  template <std::integral Number>
  explicit(false) SymbolicDim(Number size) : size(static_cast<int64_t>(size)) {}
  explicit(false) SymbolicDim(const char* name) : name(name) {}
  explicit(false) SymbolicDim(std::string name) : name(std::move(name)) {}

  int64_t size = 0;
  std::optional<std::string> name;
};

// {ElementType::kF32, {"batch", 784}}
struct SymbolicType {
  SymbolicType(ElementType element, std::vector<SymbolicDim> dims)
      : element(element), dims(std::move(dims)) {}
  explicit(false) SymbolicType(const ArrayType& type)
      : element(type.element), dims(type.dims.begin(), type.dims.end()) {}

  ElementType element;
  std::vector<SymbolicDim> dims;
};

// Its parameters and results are flat lists. Copies share it, and any thread may use them. Like a
// Jit, it compiles once for each device and signature, through the disk cache.
class Exported {
 public:
  // From StableHLO text or bytecode, such as JAX's, whose parameters and results are arrays.
  static Exported FromProgram(const Program& program);

  // Each throws DATA_LOSS for a file that is damaged or cut short, and UNIMPLEMENTED for one in a
  // later format.
  static Exported Load(const std::string& path);
  static Exported Deserialize(std::string_view bytes);

  void Save(const std::string& path) const;
  std::string Serialize() const;

  const Program& program() const;

  // Whether a parameter has a symbolic dimension. Each call then makes it static for its arguments.
  bool is_symbolic() const;
  // The function at these types. Throws INVALID_ARGUMENT if they break one of its constraints.
  Exported Specialize(const std::vector<ArrayType>& types) const;

  // For a symbolic one, these three throw FAILED_PRECONDITION: Specialize it first.
  std::vector<ArrayType> parameter_types() const;
  std::vector<ArrayType> result_types() const;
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
#pragma GCC visibility pop
