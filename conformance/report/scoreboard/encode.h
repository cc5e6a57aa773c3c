// scoreboard.json, which is also the page's data. docs/reports.md describes it.
#pragma once

#include <span>

#include "assay/conformance/report/json.h"
#include "assay/conformance/report/scoreboard/tables.h"

namespace assay::report::scoreboard {

inline constexpr int kBoardFormat = 1;

struct Backend {
  Column column;
  std::vector<KnownCause> causes;
  Tables tables;
};

Json EncodeBoard(std::span<const Backend> backends, const std::vector<std::string>& caveats);

}  // namespace assay::report::scoreboard
