#pragma once

#include <string>

#include "assay/conformance/report/report.h"

namespace assay::engine {

// Hears of a run as it goes, to show it. The engine itself prints nothing.
class Listener {
 public:
  virtual ~Listener() = default;

  virtual void Say(const std::string& /*line*/) {}

  // These come after the config has got its startup, and after it has got each result.
  virtual void Started(const report::Report& /*report*/, const report::ConfigReport& /*config*/) {}
  virtual void Added(const report::Report& /*report*/, const report::ConfigReport& /*config*/) {}

  // For a run that lasts a given time: the share of it that has gone.
  virtual void Advanced(double /*share*/) {}

  // `what` is a case's id, and how far it has got.
  virtual void Running(const report::Report& /*report*/, const report::ConfigReport& /*config*/,
                       const std::string& /*what*/) {}
};

}  // namespace assay::engine
