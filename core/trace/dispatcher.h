// From a call's arguments to an executable: what Jit and Exported share.
#pragma once

#include <functional>
#include <mutex>

#include "assay/core/ir/module.h"
#include "assay/core/trace/jit.h"
#include "assay/core/trace/signature_cache.h"

namespace assay::internal {

// A function at one signature.
class Traced {
 public:
  // Throws UNIMPLEMENTED unless the entry takes and gives only arrays.
  Traced(ir::Module module, Program program, Dims result_words = {});

  const Program& program() const { return program_; }
  const std::shared_ptr<const Signature>& signature() const { return signature_; }
  const Dims& result_words() const { return result_words_; }
  // How many devices its collectives were traced for. 0 if it has none.
  int64_t devices() const { return devices_; }
  const ir::Module& ForLinking() const;

 private:
  Program program_;
  std::shared_ptr<const Signature> signature_;
  Dims result_words_;
  int64_t devices_ = 0;
  mutable std::mutex mutex_;
  mutable ir::Module module_;  // ForLinking replaces it, once.
  mutable bool is_for_linking_ = false;
};

using TracedPtr = std::shared_ptr<const Traced>;

class Dispatcher {
 public:
  // Gives the function at a signature, or throws.
  using Tracer = std::function<TracedPtr(const Flat<ArrayType>&)>;

  Dispatcher(Tracer tracer, std::string name)
      : tracer_(std::move(tracer)), name_(std::move(name)) {}

  Flat<Buffer> Run(const Flat<const Buffer*>& arguments);
  // Takes the arguments of each device, and gives its results.
  std::vector<Flat<Buffer>> Map(const std::vector<Device>& devices,
                                const std::vector<Flat<const Buffer*>>& arguments);
  Tensors Call(const Tensors& arguments);
  TracedPtr Trace(const Flat<ArrayType>& types);
  Executable Compile(const Device& device, const Flat<ArrayType>& types);

  JitCounters counters() const { return {traces_, compiles_, loads_, evictions_}; }
  void Clear();

 private:
  struct Compiled {
    Executable executable;
    Dims result_words;
  };

  std::shared_ptr<const Compiled> Make(const Device& device, const Flat<ArrayType>& types);
  TracedPtr TraceAs(const Flat<ArrayType>& key, const Flat<ArrayType>& types);
  void WarnIfRecompiling(const Flat<ArrayType>& types);

  Tracer tracer_;
  std::string name_;
  SignatureCache<Traced> traced_;
  SignatureCache<Compiled> compiled_;
  SignatureCache<GridExecutable> spread_;

  std::atomic<int64_t> traces_ = 0;
  std::atomic<int64_t> compiles_ = 0;
  std::atomic<int64_t> loads_ = 0;
  std::atomic<int64_t> evictions_ = 0;

  std::mutex warning_mutex_;
  Flat<ArrayType> last_compiled_;
  int64_t changes_ = 0;  // Of signature, from one compile to the next.
  bool has_warned_ = false;
};

Exported MakeExported(TracedPtr traced, std::string name);
// `module` is what the program reads as.
Exported MakeExported(ir::Module module, Program program, std::string name);

}  // namespace assay::internal
