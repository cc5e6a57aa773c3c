#include "assay/plugins/sdk/host_calls/host_function.h"

#include <map>
#include <mutex>

#include "assay/plugins/sdk/host_calls/python_callback.h"

namespace assay::sdk {
namespace {

struct Registry {
  std::mutex mutex;
  std::map<std::string, HostBinder, std::less<>> binders;
};

Registry& TheRegistry() {
  static auto* const registry = new Registry;
  return *registry;
}

// Empty if there is none.
HostBinder FindBinder(std::string_view target) {
  Registry& registry = TheRegistry();
  const std::lock_guard lock(registry.mutex);
  const auto found = registry.binders.find(target);
  if (found != registry.binders.end()) return found->second;
  return IsPythonCallback(target) ? BindPythonCallback : HostBinder();
}

}  // namespace

void RegisterHostFunction(const std::string& target, HostBinder binder) {
  Registry& registry = TheRegistry();
  const std::lock_guard lock(registry.mutex);
  registry.binders[target] = std::move(binder);
}

bool HasHostFunction(std::string_view target) { return FindBinder(target) != nullptr; }

HostFunction BindHostFunction(const compiler::CustomCall& call) {
  return FindBinder(call.target)(call);
}

}  // namespace assay::sdk
