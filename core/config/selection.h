#pragma once

#include <optional>
#include <string>
#include <vector>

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

}  // namespace assay
