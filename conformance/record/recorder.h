// Decides what to save as a process compiles and runs programs.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>

#include "assay/conformance/record/device_data.h"
#include "assay/conformance/record/store.h"

namespace assay::record {

// Each call is passed on once, with the caller's own struct, whatever becomes of the recording.
class Recorder {
 public:
  Recorder(const Api& api, Settings settings) : api_(api), settings_(std::move(settings)) {}

  PJRT_Error* Compile(PJRT_Client_Compile_Args& args);
  PJRT_Error* Execute(PJRT_LoadedExecutable_Execute_Args& args);
  // Another executable may come to have its address.
  void Forget(PJRT_LoadedExecutable* executable);

 private:
  struct Executable {
    std::string key;  // Empty if its program is left out.
    bool wants_inputs = true;
    bool is_patient = true;  // Until a wait has been in vain, so that each run is not held up.
  };

  // A failure to record is a warning, once.
  void Attempt(const std::function<void()>& action);
  Store& store();
  Deadline DeadlineFor(const Executable& executable) const;

  std::string SaveProgram(const PJRT_Client_Compile_Args& args);
  Executable Lookup(PJRT_LoadedExecutable* executable);
  void SaveInputs(Executable& executable, std::span<PJRT_Buffer* const> buffers);
  void AwaitResults(Executable& executable, const PJRT_LoadedExecutable_Execute_Args& args);
  void Begin(const std::string& key, const std::string& stage);
  void End(const std::string& key, const std::string& error);

  const Api& api_;
  Settings settings_;
  std::once_flag warned_;

  std::mutex mutex_;
  std::unique_ptr<Store> store_;
  std::map<PJRT_LoadedExecutable*, Executable> executables_;
};

}  // namespace assay::record
