#pragma once

#include <optional>
#include <string>
#include <vector>

#include "assay/core/base/for_harness.h"
#include "assay/core/config/catalogue.h"

namespace assay {

// What a caller asks for. A list that is left unset comes from the environment
// (ASSAY_ENABLE_BACKENDS and so on), and failing that from the catalogue.
struct Selection {
  std::optional<std::vector<std::string>> enable_backends;
  std::optional<std::vector<std::string>> disable_configs;
  std::optional<std::vector<std::string>> enable_configs;
};

// What selection decided about one config.
struct Choice {
  Config config;
  bool selected = false;
  bool named = false;          // By enable_configs.
  bool backend_named = false;  // By enable_backends.
  std::string reason;
};

// One choice for each config in the catalogue, sorted by name. Throws for an unknown name.
std::vector<Choice> Select(const Catalogue& catalogue, const Selection& selection);

// The same, for a caller who wants exactly these configs.
std::vector<Choice> SelectExactly(const Catalogue& catalogue,
                                  const std::vector<std::string>& names);

// Whether the environment's lists leave a test of this config, which exists, to run. The three
// steps apply as ever, but to the tests that exist, so `opt_in` and the file's lists play no part.
ASSAY_FOR_HARNESS Choice Narrow(Catalogue catalogue, const std::string& config);

// The configs in ASSAY_REQUIRE_CONFIGS, whose absence is a failure. Throws for an unknown name.
ASSAY_FOR_HARNESS std::set<std::string> RequiredConfigs(const Catalogue& catalogue);

}  // namespace assay
