// How results are spelt in JSON, for the files of this folder that write or read it.
#pragma once

#include <nlohmann/json.hpp>

#include "assay/conformance/report/report.h"

namespace assay::report {

using Json = nlohmann::ordered_json;

// With a newline at its end.
std::string Dump(const Json& json, int indent = -1);

Json Encode(const CaseResult& result);
Json Encode(const Startup& startup);
Json Encode(const Peak& peak);
Json Encode(const Report& report);

// Each throws some std::exception for JSON that is not what Encode gives.
CaseResult DecodeCase(const Json& json);
Startup DecodeStartup(const Json& json);
Peak DecodePeak(const Json& json);
Facts DecodeFacts(const Json& object, const char* key);
Report DecodeReport(const Json& json);

}  // namespace assay::report
