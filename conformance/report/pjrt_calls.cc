#include "assay/conformance/report/pjrt_calls.h"

#include <algorithm>
#include <array>
#include <set>

#include "assay/core/base/fail.h"

namespace assay::report {
namespace {

constexpr std::array kCallsOfHeader = std::to_array<std::string_view>({
#define ASSAY_CALL(name) #name,
#include "pjrt_calls.inc"
#undef ASSAY_CALL
});

// Those after the 118 of PJRT 0.81.
constexpr size_t kFirstLaterPlace = 118;
constexpr std::array kLaterCalls = std::to_array<std::string_view>({
    "PJRT_Client_CreateErrorBuffer",
    "PJRT_AsyncHostToDeviceTransferManager_TransferLiteral",
    "PJRT_Buffer_CopyRawToHostFuture",
    "PJRT_Device_PoisonExecution",
    "PJRT_Device_CreateAsyncTrackingEvent",
    "PJRT_AsyncTrackingEvent_Destroy",
    "PJRT_Executable_GetCompileOptions",
    "PJRT_Buffer_DonateWithControlDependency",
    "PJRT_Event_Create",
    "PJRT_Event_Set",
    "PJRT_Device_GetAttributes",
    "PJRT_Client_Load",
    "PJRT_LoadedExecutable_AddressableDeviceLogicalIds",
    "PJRT_Buffer_Bitcast",
    "PJRT_Error_ForEachPayload",
    "PJRT_TopologyDescription_Fingerprint",
    "PJRT_Executable_ParameterMemoryKinds",
    "PJRT_Device_ClearMemoryStats",
    "PJRT_TopologyDescription_MakeCanonicalShapeForMemorySpace",
    "PJRT_TopologyDescription_GetMemorySpaceKindIds",
});

constexpr std::string_view kHexDigits = "0123456789abcdef";

// Whether a case that is about the extension has run, and was not turned away.
bool TestsExtension(const CaseResult& result, const std::string& extension) {
  const bool is_about = extension == "assay_warnings" ? result.id.starts_with("warnings/")
                                                      : result.id == "abi/extensions/" + extension;
  return is_about && result.status != Status::kUnsupported && result.status != Status::kSkipped;
}

}  // namespace

std::string NameOfCall(size_t place) {
  if (place < kCallsOfHeader.size()) return std::string(kCallsOfHeader.at(place));
  if (place - kFirstLaterPlace < kLaterCalls.size())
    return std::string(kLaterCalls.at(place - kFirstLaterPlace));
  return fmt::format("the PJRT call in slot {}", place);
}

std::string EncodeCalls(const std::vector<bool>& is_made) {
  std::string digits;
  for (size_t first = 0; first < is_made.size(); first += 4) {
    size_t digit = 0;
    for (size_t place = first; place < std::min(first + 4, is_made.size()); ++place)
      digit |= is_made[place] ? 1U << (place - first) : 0;
    digits += kHexDigits[digit];
  }
  return digits.substr(0, digits.find_last_not_of('0') + 1);
}

Coverage CoverageOf(const ConfigReport& config) {
  Coverage coverage;
  if (!config.startup) return coverage;
  std::set<size_t> places;
  for (const CaseResult& result : config.cases) {
    for (size_t place = 0; place < 4 * result.calls.size(); ++place) {
      const size_t digit = kHexDigits.find(result.calls[place / 4]);
      if (digit != std::string_view::npos && (digit >> (place % 4) & 1) != 0) places.insert(place);
    }
  }
  std::set<std::string> made;
  for (const size_t place : places) made.insert(NameOfCall(place));
  for (const std::string& call : config.startup->calls)
    (made.contains(call) ? coverage.tested_calls : coverage.untested_calls).push_back(call);
  for (const std::string& extension : config.startup->extensions) {
    const bool is_tested = std::ranges::any_of(
        config.cases, [&](const CaseResult& result) { return TestsExtension(result, extension); });
    (is_tested ? coverage.tested_extensions : coverage.untested_extensions).push_back(extension);
  }
  return coverage;
}

}  // namespace assay::report
