// Running a C++ function on any backend. docs/tracing.md is the guide.
//
//   assay::Jit norm([](assay::Tensor x) { return Sqrt(Sum(x * x)); });
//   assay::Buffer length = norm(device.Put(array));
#pragma once

#include <functional>
#include <memory>
#include <source_location>
#include <string>
#include <utility>

#include "assay/core/runtime/sharded_array.h"
#include "assay/core/trace/exported.h"
#include "assay/core/trace/tree.h"

#pragma GCC visibility push(default)
namespace assay {

struct JitOptions {
  std::string name = {};  // For warnings and errors. Empty is the place where the Jit was made.
};

// What a Jit has done so far.
struct JitCounters {
  int64_t traces = 0;
  int64_t compiles = 0;
  int64_t loads = 0;      // Of executables from the disk cache, which are not compiles.
  int64_t evictions = 0;  // Of executables, to keep within the flag jit_cache_size.
};

namespace internal {

class Dispatcher;

// All of a Jit that does not depend on its function's type.
class FlatJit {
 public:
  FlatJit(std::function<Tensors(Tensors)> body, const JitOptions& options,
          const std::source_location& place);

  Flat<Buffer> Run(const Flat<const Buffer*>& arguments) const;
  Flat<ShardedArray> Map(const Flat<const ShardedArray*>& arguments, const Sharding* results) const;
  Tensors Call(const Tensors& arguments) const;
  Executable Compile(const Device& device, const Flat<ArrayType>& types) const;
  Exported Export(const Flat<ArrayType>& types) const;
  Exported ExportSymbolic(const Flat<SymbolicType>& types) const;
  JitCounters counters() const;
  void Clear() const;

 private:
  std::shared_ptr<Dispatcher> dispatcher_;
};

template <typename Function>
struct SignatureOf;
template <typename Signature>
struct SignatureOf<std::function<Signature>> {
  using Type = Signature;
};

}  // namespace internal

template <typename Signature>
class Jit;

// A function over Tensors, which is traced once for each signature and compiled once for each
// device. A signature is the types of the arrays, the lengths of the vectors, and the values of the
// plain numbers. Copies share one cache, and any thread may use them.
template <typename Result, typename... Parameters>
class Jit<Result(Parameters...)> {
  using Arguments = std::tuple<std::remove_cvref_t<Parameters>...>;
  template <typename T, typename Leaf>
  using With = internal::With<T, Leaf>;
  static constexpr bool kTakesArrays = internal::Tree<Arguments>::kHasLeaves;

 public:
  template <typename Function>
    requires(!std::same_as<Function, Jit> &&
             std::is_invocable_r_v<Result, Function&, Parameters...>)
  explicit Jit(Function function, const JitOptions& options = {},
               const std::source_location& place = std::source_location::current())
      : flat_(
            [function = std::function<Result(Parameters...)>(std::move(function))](
                internal::Tensors arguments) {
              return internal::Flatten<Result, Tensor>(
                  std::apply(function, internal::Build<Arguments>(std::move(arguments))));
            },
            options, place) {}

  // With a Buffer for each Tensor, it runs on their device and does not wait.
  With<Result, Buffer> operator()(const With<Parameters, Buffer>&... arguments) const
    requires kTakesArrays
  {
    return internal::Build<Result>(flat_.Run(Flatten<const Buffer*>(arguments...)));
  }

  // With Tensors, it becomes a call in the function that is being traced.
  Result operator()(const With<Parameters, Tensor>&... arguments) const {
    return internal::Build<Result>(flat_.Call(Flatten<Tensor>(arguments...)));
  }

  // With a ShardedArray for each Tensor, it starts on every device, with that device's shards, and
  // waits for none. Each result is cut as the arguments are, leaving aside those that are whole.
  With<Result, ShardedArray> Map(const With<Parameters, ShardedArray>&... arguments) const {
    return internal::Build<Result>(flat_.Map(Flatten<const ShardedArray*>(arguments...), nullptr));
  }
  // The same, for arguments that are cut in different ways, or results that are cut in another.
  With<Result, ShardedArray> MapTo(const Sharding& results,
                                   const With<Parameters, ShardedArray>&... arguments) const {
    return internal::Build<Result>(flat_.Map(Flatten<const ShardedArray*>(arguments...), &results));
  }

  // These two take an ArrayType for each Tensor. What they give takes and gives flat lists of
  // arrays.
  Executable Compile(const Device& device, const With<Parameters, ArrayType>&... types) const {
    return flat_.Compile(device, Flatten<ArrayType>(types...));
  }
  Exported Export(const With<Parameters, ArrayType>&... types) const {
    return flat_.Export(Flatten<ArrayType>(types...));
  }
  // As Export, but a dimension may be a name, and then takes any size. docs/programs.md is
  // the guide.
  Exported ExportSymbolic(const With<Parameters, SymbolicType>&... types) const {
    return flat_.ExportSymbolic(Flatten<SymbolicType>(types...));
  }

  JitCounters counters() const { return flat_.counters(); }

  // Empties the cache, whose executables keep their devices' clients alive.
  void Clear() const { flat_.Clear(); }

 private:
  template <typename Stored>
  static internal::Flat<Stored> Flatten(const auto&... arguments) {
    return internal::Flatten<Arguments, Stored>(std::tie(arguments...), sizeof...(arguments));
  }

  internal::FlatJit flat_;
};

template <typename Function>
Jit(Function function, const JitOptions& options = {})
    -> Jit<typename internal::SignatureOf<decltype(std::function(function))>::Type>;

}  // namespace assay
#pragma GCC visibility pop
