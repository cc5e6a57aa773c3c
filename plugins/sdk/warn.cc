#include "assay/plugins/sdk/warn.h"

#include <mutex>
#include <set>

#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"
#include "assay/plugins/sdk/pjrt/slots.h"

namespace assay::sdk {
namespace {

struct Host {
  std::mutex mutex;
  Assay_WarningCallback callback = nullptr;
  void* user_arg = nullptr;
  std::set<uint64_t> written;
};

Host& GetHost() {
  static auto* const host = new Host;  // Never destroyed: threads may warn during exit.
  return *host;
}

void SetCallback(Assay_WarningCallback callback, void* user_arg) noexcept {
  const std::lock_guard lock(GetHost().mutex);
  GetHost().callback = callback;
  GetHost().user_arg = user_arg;
}

}  // namespace

void WarnHost(const Warning& warning) {
  Host& host = GetHost();
  std::unique_lock lock(host.mutex);
  const auto [callback, user_arg] = std::pair(host.callback, host.user_arg);
  if (callback == nullptr) {
    const std::string line =
        fmt::format("assay: warning: {} [{}]\n", Printable(warning.message), warning.category);
    if (host.written.insert(StableHash(line)).second) std::fputs(line.c_str(), stderr);
    return;
  }
  lock.unlock();
  const Assay_Warning sent{sizeof(Assay_Warning), warning.category.data(), warning.category.size(),
                           warning.message.data(), warning.message.size()};
  if (callback(&sent, user_arg) != 0) {
    Fail(ErrorCode::kFailedPrecondition, "{} [{}, which a warning filter makes an error]",
         warning.message, warning.category);
  }
}

bool HostTakesWarnings() {
  Host& host = GetHost();
  const std::lock_guard lock(host.mutex);
  return host.callback != nullptr;
}

Assay_Warnings_Extension& WarningsExtension() {
  static Assay_Warnings_Extension extension{sizeof(extension), ASSAY_WARNINGS_EXTENSION_TYPE,
                                            nullptr, SetCallback};
  return extension;
}

}  // namespace assay::sdk
