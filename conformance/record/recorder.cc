#include "assay/conformance/record/recorder.h"

#include <unistd.h>

#include <cstdio>

#include "assay/core/base/compile_options.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"
#include "assay/core/ir/text/printer.h"
#include "assay/core/ir/text/reader.h"

namespace assay::record {
namespace {

struct Identity {
  std::string key;
  std::string name;
};

// Printing leaves out the debug locations. A program that Assay cannot read is known by its bytes.
Identity Identify(std::string_view code) {
  constexpr size_t kMostToPrint = size_t{64} << 20;
  try {
    if (code.size() <= kMostToPrint) {
      const ir::Module module = ir::Read(code);
      return {ShortDigest(ir::Print(module)), module.name};
    }
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): its name may still be readable.
  }
  try {
    return {ShortDigest(code), ir::ReadHeadings(code).name};
  } catch (const Error&) {
    return {ShortDigest(code)};
  }
}

bool IsForSeveralDevices(const PJRT_Client_Compile_Args& args) {
  const CompileTarget target =
      DecodeCompileOptions({args.compile_options, args.compile_options_size});
  return target.replicas > 1 || target.partitions > 1;
}

}  // namespace

void Recorder::Attempt(const std::function<void()>& action) {
  try {
    action();
  } catch (...) {
    const std::string why = Printable(CurrentError().what());
    std::call_once(warned_, [&] {
      std::fprintf(stderr, "assay: warning: the recording is incomplete: %s\n", why.c_str());
    });
  }
}

Store& Recorder::store() {
  const std::lock_guard lock(mutex_);
  if (store_ == nullptr) store_ = std::make_unique<Store>(settings_);
  return *store_;
}

Deadline Recorder::DeadlineFor(const Executable& executable) const {
  const std::chrono::duration<double> wait(executable.is_patient ? settings_.policy.wait_seconds
                                                                 : 0);
  return std::chrono::steady_clock::now() + std::chrono::duration_cast<Deadline::duration>(wait);
}

void Recorder::Begin(const std::string& key, const std::string& stage) {
  store().Change(key, [&](Entry& entry) { entry.stage = stage; });
}

void Recorder::End(const std::string& key, const std::string& error) {
  constexpr size_t kLongestError = 2000;
  store().Change(key, [&](Entry& entry) {
    entry.stage.clear();
    if (entry.error.empty()) entry.error = error.substr(0, kLongestError);
  });
}

std::string Recorder::SaveProgram(const PJRT_Client_Compile_Args& args) {
  const std::string_view code(args.program->code, args.program->code_size);
  if (std::string_view(args.program->format, args.program->format_size) != "mlir") {
    store().LeaveOut(ShortDigest(code), "not in StableHLO");
    return "";
  }
  const Identity identity = Identify(code);
  if (IsForSeveralDevices(args)) {
    store().LeaveOut("several " + identity.key, "for several devices");
    return "";
  }
  store().AddProgram(identity.key, identity.name, code);
  return store().Find(identity.key).is_left_out() ? "" : identity.key;
}

PJRT_Error* Recorder::Compile(PJRT_Client_Compile_Args& args) {
  std::string key;
  Attempt([&] {
    key = SaveProgram(args);
    if (!key.empty()) Begin(key, "compiling");
  });
  PJRT_Error* const error = api_.table().PJRT_Client_Compile(&args);
  Attempt([&] {
    if (error == nullptr) {
      const std::lock_guard lock(mutex_);
      executables_[args.executable] = {key};
    }
    if (!key.empty()) End(key, error != nullptr ? DescribeError(api_, error) : "");
  });
  return error;
}

Recorder::Executable Recorder::Lookup(PJRT_LoadedExecutable* executable) {
  std::unique_lock lock(mutex_);
  const auto [found, is_new] = executables_.try_emplace(executable);
  Executable copy = found->second;
  lock.unlock();
  if (is_new) {
    store().LeaveOut(fmt::format("loaded {} {}", getpid(), static_cast<void*>(executable)),
                     "loaded already compiled");
  }
  return copy;
}

void Recorder::Forget(PJRT_LoadedExecutable* executable) {
  const std::lock_guard lock(mutex_);
  executables_.erase(executable);
}

void Recorder::SaveInputs(Executable& executable, std::span<PJRT_Buffer* const> buffers) {
  const auto give_up = [&] {
    executable.is_patient = false;
    Fail(ErrorCode::kDeadlineExceeded, "they were not ready within the --wait");
  };
  try {
    const std::vector<ArrayType> types = TypesOf(api_, buffers);
    // They are all in memory at once, so the limit bounds that too.
    int64_t bytes = 0;
    for (const ArrayType& type : types) bytes += static_cast<int64_t>(type.bytes());
    if (bytes > settings_.policy.limit_bytes)
      Fail(ErrorCode::kResourceExhausted, "{}", kPastTheLimit);

    const Deadline deadline = DeadlineFor(executable);
    for (PJRT_Buffer* const buffer : buffers) {
      if (!AwaitBuffer(api_, buffer, deadline)) give_up();
    }
    std::vector<HostArray> arrays;
    for (size_t i = 0; i < buffers.size(); ++i) {
      // A copy takes time even when the buffer is ready.
      std::optional<HostArray> array = CopyToHost(api_, buffers[i], types[i], DeadlineFor({}));
      if (array) {
        arrays.push_back(std::move(*array));
      } else {
        executable.wants_inputs = false;
        give_up();
      }
    }
    store().SetInputs(executable.key, arrays);
    executable.wants_inputs = settings_.policy.last_run;
  } catch (...) {
    const Error error = CurrentError();
    // These two would be the same for every run. Another run's inputs may be ready, and sound.
    if (error.code() == ErrorCode::kResourceExhausted || error.code() == ErrorCode::kUnimplemented)
      executable.wants_inputs = false;
    store().Change(executable.key, [&](Entry& entry) { entry.note = error.what(); });
  }
}

// So that a crash or an error is put down to this run, before another replaces its inputs.
void Recorder::AwaitResults(Executable& executable,
                            const PJRT_LoadedExecutable_Execute_Args& args) {
  std::string failure;
  const bool has_outputs = CountOutputs(api_, args.executable) > 0;
  try {
    if (has_outputs && !AwaitBuffer(api_, args.output_lists[0][0], DeadlineFor(executable))) {
      executable.is_patient = false;
      return;  // It is still running, as far as is known.
    }
  } catch (const Error& error) {
    failure = error.ToString();
  }
  End(executable.key, failure);
}

PJRT_Error* Recorder::Execute(PJRT_LoadedExecutable_Execute_Args& args) {
  const auto execute = api_.table().PJRT_LoadedExecutable_Execute;
  Executable executable;
  Attempt([&] { executable = Lookup(args.executable); });
  if (executable.key.empty() || args.num_devices != 1) return execute(&args);

  const std::span<PJRT_Buffer* const> inputs(args.num_args > 0 ? args.argument_lists[0] : nullptr,
                                             args.num_args);
  const bool wanted_inputs = executable.wants_inputs;
  bool is_watched = false;
  if (wanted_inputs) {
    Attempt([&] {
      const Entry entry = store().Find(executable.key);
      // Another executable of the same program may have run, here or in another process.
      const bool is_settled = entry.inputs && (!entry.error.empty() || !settings_.policy.last_run);
      if (is_settled) {
        executable.wants_inputs = false;
        return;
      }
      SaveInputs(executable, inputs);
      // A run whose inputs are late, or hold an error, is not to blame for what becomes of it.
      const bool will_retry = executable.wants_inputs && !store().Find(executable.key).note.empty();
      is_watched = !will_retry;
      if (is_watched) Begin(executable.key, "running");
    });
  }

  PJRT_Error* const error = execute(&args);
  if (error == nullptr && !wanted_inputs) return nullptr;
  Attempt([&] {
    if (error != nullptr) {
      // A run that is refused has most often left its arguments as they were.
      if (!is_watched && store().Find(executable.key).error.empty()) SaveInputs(executable, inputs);
      End(executable.key, DescribeError(api_, error));
    } else if (is_watched) {
      AwaitResults(executable, args);
    }
  });
  const std::lock_guard lock(mutex_);
  if (const auto found = executables_.find(args.executable); found != executables_.end())
    found->second = executable;
  return error;
}

}  // namespace assay::record
