#include "assay/core/trace/dispatcher.h"

#include <memory_resource>

#include "assay/core/base/declare_flag.h"
#include "assay/core/base/text.h"
#include "assay/core/base/warning.h"
#include "assay/core/ir/collectives.h"
#include "assay/core/ir/passes/linker.h"
#include "assay/core/runtime/executable_cache.h"
#include "assay/core/trace/across_devices.h"
#include "assay/core/trace/recording.h"

namespace assay::internal {
namespace {

ASSAY_FLAG(int64_t, kCacheSize, "jit_cache_size", "256",
           "How many traces, and how many executables, each Jit keeps");
ASSAY_FLAG(int64_t, kRecompileWarning, "jit_recompile_warning", "16",
           "How often a Jit may compile for a new signature before it warns");

std::vector<Shape> ShapesOf(const ir::Function& function, const std::vector<ir::ValueId>& values) {
  std::vector<Shape> shapes;
  for (const ir::Type& type : function.TypesOf(values)) {
    if (!type.is_array())
      Unimplemented("the function takes or gives a {}, which is not an array that Assay knows",
                    type.ToString());
    shapes.emplace_back(type.array);
  }
  return shapes;
}

// The signature of some types, for the paths on which copying them is of no account.
class OwnedSignature {
 public:
  explicit OwnedSignature(const Flat<ArrayType>& types)
      : shapes_(types.leaves.begin(), types.leaves.end()), words_(types.words) {
    for (const Shape& shape : shapes_) pointers_.push_back(&shape);
  }

  SignatureView On(const DeviceHandle* device) const { return {device, pointers_, words_}; }

 private:
  std::vector<Shape> shapes_;
  std::vector<const Shape*> pointers_;
  Dims words_;
};

std::string Difference(const Flat<ArrayType>& before, const Flat<ArrayType>& now) {
  const auto [old_type, new_type] = std::ranges::mismatch(before.leaves, now.leaves);
  if (old_type == before.leaves.end() || new_type == now.leaves.end())
    return "a plain number or a vector's length changed; pass a number that varies as an array";
  return fmt::format("array {} changed from a {} to a {}; pad arrays to a few sizes",
                     new_type - now.leaves.begin(), old_type->ToString(), new_type->ToString());
}

}  // namespace

Traced::Traced(ir::Module module, Program program, Dims result_words)
    : program_(std::move(program)),
      result_words_(std::move(result_words)),
      module_(std::move(module)) {
  const ir::Function& entry = module_.Entry();
  signature_ = std::make_shared<const Signature>(ShapesOf(entry, entry.body.parameters),
                                                 ShapesOf(entry, entry.body.results));
  for (const ir::Function& function : module_.functions) {
    ir::Walk(function.body, [&](const ir::Op& op) {
      if (ir::IsCollective(op.kind)) devices_ = MapScope::RequireDevices();
    });
  }
}

const ir::Module& Traced::ForLinking() const {
  const std::lock_guard lock(mutex_);
  if (!is_for_linking_) module_ = ir::ForLinking(module_);
  is_for_linking_ = true;
  return module_;
}

TracedPtr Dispatcher::Trace(const Flat<ArrayType>& types) {
  TracedPtr traced = TraceAs(types, types);
  if (traced->devices() == 0 || traced->devices() == MapScope::RequireDevices()) return traced;
  Flat<ArrayType> key = types;
  key.words.push_back(MapScope::RequireDevices());
  return TraceAs(key, types);
}

TracedPtr Dispatcher::TraceAs(const Flat<ArrayType>& key, const Flat<ArrayType>& types) {
  bool is_new = false;
  TracedPtr traced = traced_.Get(OwnedSignature(key).On(nullptr), [&] {
    is_new = true;
    ++traces_;
    try {
      return tracer_(types);
    } catch (const Error& error) {
      Fail(error.code(), "{}: {}", name_, error.what());
    }
  });
  if (is_new) traced_.Trim(kCacheSize.Get());
  return traced;
}

void Dispatcher::WarnIfRecompiling(const Flat<ArrayType>& types) {
  const int64_t most = kRecompileWarning.Get();
  std::unique_lock lock(warning_mutex_);
  const Flat<ArrayType> before = std::exchange(last_compiled_, types);
  const bool changed = before.leaves != types.leaves || before.words != types.words;
  changes_ += changed ? 1 : 0;
  if (std::max<int64_t>(changes_, evictions_) <= most || std::exchange(has_warned_, true)) return;
  lock.unlock();
  Warn({warning_category::kRecompilation,
        fmt::format("{} keeps compiling, {} times so far: {}", name_, compiles_ + loads_,
                    changed ? Difference(before, types)
                            : "its cache is too small; raise the flag jit_cache_size")});
}

std::shared_ptr<const Dispatcher::Compiled> Dispatcher::Make(const Device& device,
                                                             const Flat<ArrayType>& types) {
  const TracedPtr traced = Trace(types);
  WarnIfRecompiling(types);
  auto [executable, was_loaded] = LoadOrCompile(device, traced->program(), traced->signature());
  ++(was_loaded ? loads_ : compiles_);
  evictions_ += compiled_.Trim(kCacheSize.Get());
  return std::make_shared<const Compiled>(std::move(executable), traced->result_words());
}

Executable Dispatcher::Compile(const Device& device, const Flat<ArrayType>& types) {
  return compiled_
      .Get(OwnedSignature(types).On(Access::Handle(device).get()),
           [&] { return Make(device, types); })
      ->executable;
}

Flat<Buffer> Dispatcher::Run(const Flat<const Buffer*>& arguments) {
  const size_t count = arguments.leaves.size();
  if (count == 0)
    Invalid("{} was given no array to say which device to run on; use Compile", name_);
  const Buffer& first = *arguments.leaves[0];
  const DeviceHandle* const device = Access::Handle(first)->device.get();
  std::array<std::byte, 1024> stack;
  std::pmr::monotonic_buffer_resource memory(stack.data(), stack.size());
  std::pmr::vector<const Shape*> shapes(count, &memory);
  std::pmr::vector<PJRT_Buffer*> buffers(&memory);
  constexpr size_t kUsualOutputs = 8;
  buffers.reserve(count + kUsualOutputs);
  for (size_t i = 0; i < count; ++i) {
    const BufferHandle& handle = *Access::Handle(*arguments.leaves[i]);
    if (handle.device.get() != device) {
      Invalid("{}: array {} is on {}, and array 0 on {}; move one with CopyTo", name_, i,
              arguments.leaves[i]->device().name(), first.device().name());
    }
    shapes[i] = &handle.shape();
    buffers.push_back(handle.object);
  }
  const auto compiled = compiled_.Get({device, shapes, arguments.words}, [&] {
    Flat<ArrayType> types{.words = arguments.words};
    for (const Shape* const shape : shapes) types.Add(shape->type);
    return Make(first.device(), types);
  });
  const ExecutableHandle& executable = *Access::Handle(compiled->executable);
  buffers.resize(count + executable.output_count + 1);
  Flat<Buffer> results{.words = compiled->result_words};
  Submit(executable, buffers, results.leaves);
  return results;
}

std::vector<Flat<Buffer>> Dispatcher::Map(const std::vector<Device>& devices,
                                          const std::vector<Flat<const Buffer*>>& arguments) {
  Flat<ArrayType> types{.words = arguments[0].words};
  for (const Buffer* const buffer : arguments[0].leaves)
    types.Add(Access::Handle(*buffer)->shape().type);
  const MapScope scope(std::ssize(devices));
  const TracedPtr traced = Trace(types);
  std::vector<Flat<Buffer>> results;
  results.reserve(devices.size());
  if (traced->devices() == 0) {
    for (const Flat<const Buffer*>& each : arguments) results.push_back(Run(each));
    return results;
  }

  Flat<ArrayType> key = types;
  for (const Device& device : devices)
    key.words.push_back(reinterpret_cast<intptr_t>(Access::Handle(device).get()));
  const auto executable = spread_.Get(OwnedSignature(key).On(nullptr), [&] {
    WarnIfRecompiling(types);
    ++compiles_;
    evictions_ += spread_.Trim(kCacheSize.Get());
    return std::make_shared<const GridExecutable>(
        GridExecutable::Compile(traced->program(), devices));
  });
  std::vector<std::vector<Buffer>> lists(devices.size());
  for (size_t list = 0; list < lists.size(); ++list) {
    for (const Buffer* const buffer : arguments[list].leaves) lists[list].push_back(*buffer);
  }
  for (Executable::Execution& execution : executable->Launch(lists))
    results.push_back({std::move(execution.outputs), traced->result_words()});
  return results;
}

Tensors Dispatcher::Call(const Tensors& arguments) {
  ir::Builder& builder = CurrentBuilder();
  Flat<ArrayType> types{.words = arguments.words};
  for (const Tensor& tensor : arguments.leaves) types.Add(TypeOf(tensor));
  const TracedPtr traced = Trace(types);
  return {Wrap(builder.Call(traced->ForLinking(), Unwrap(arguments.leaves))),
          traced->result_words()};
}

void Dispatcher::Clear() {
  traced_.Trim(0);
  compiled_.Trim(0);
  spread_.Trim(0);
}

}  // namespace assay::internal
