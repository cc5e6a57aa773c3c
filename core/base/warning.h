// Warnings, and the filters that say what becomes of them. docs/warnings.md has the filters'
// syntax.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#pragma GCC visibility push(default)
namespace assay {

// Assay's own categories. Anyone else's has a dot in it, as "acme.thermal" does.
namespace warning_category {
inline constexpr const char* kCompilerLog = "compiler_log";
inline constexpr const char* kDeprecation = "deprecation";
inline constexpr const char* kHostFallback = "host_fallback";
inline constexpr const char* kIgnoredOption = "ignored_option";
inline constexpr const char* kPlugin = "plugin";  // It is broken, or failed to free something.
inline constexpr const char* kPluginVersion = "plugin_version";
inline constexpr const char* kPrecisionLoss = "precision_loss";
inline constexpr const char* kRecompilation = "recompilation";
inline constexpr const char* kUnusedDonation = "unused_donation";
}  // namespace warning_category

// Something that went wrong without stopping the caller, such as a broken plugin that was passed
// over.
struct Warning {
  std::string category;
  std::string message;
};

using WarningHandler = std::function<void(const Warning&)>;

// Sends later warnings that pass the filters to `handler`, which any thread may call, and returns
// the one it replaces. An empty handler, the default, prints them to stderr.
WarningHandler SetWarningHandler(WarningHandler handler);

// Throws FAILED_PRECONDITION if the filters make the warning an error.
void Warn(const Warning& warning);

// Adds filters, such as "error,ignore:deprecation", which win over ASSAY_WARNINGS and over those
// added before. Throws INVALID_ARGUMENT, and adds none, if one is bad.
void AddWarningFilters(std::string_view filters);

// The same while this lives. They hold on every thread, because plugins warn from their own.
class ScopedWarningFilters {
 public:
  explicit ScopedWarningFilters(std::string_view filters);
  ScopedWarningFilters(const ScopedWarningFilters&) = delete;
  ScopedWarningFilters& operator=(const ScopedWarningFilters&) = delete;
  ~ScopedWarningFilters();

 private:
  uint64_t id_;
};

namespace internal {
// As Warn, for a caller that cannot fail: an error goes to the handler too.
void WarnWithoutFailing(const Warning& warning) noexcept;
// Throws INVALID_ARGUMENT if a flag, or a filter in ASSAY_WARNINGS, is bad, so that this shows
// before it is needed.
void CheckSettings();
}  // namespace internal

}  // namespace assay
#pragma GCC visibility pop
