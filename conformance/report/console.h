#pragma once

#include <chrono>
#include <cstdio>
#include <string>

#include "assay/conformance/report/report.h"

namespace assay::report {

// Shows a run as it goes. A terminal gets a progress bar; anything else gets plain lines.
class Console {
 public:
  Console(const Report& report, std::FILE* out);
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console() { ClearBar(); }

  // Call each after the report has changed.
  void Started(const ConfigReport& config);
  void Added(const ConfigReport& config);

  void Running(const ConfigReport& config, const std::string& case_id);
  void Summarise();

  void Print(const std::string& text);

 private:
  void ClearBar();
  std::string Coloured(std::string_view text, bool good) const;

  const Report& report_;
  std::FILE* out_;
  bool terminal_;
  bool colour_;
  bool bar_shown_ = false;
  std::chrono::steady_clock::time_point last_progress_ = std::chrono::steady_clock::now();
};

// Each line of `text`, after `indent`.
std::string Indent(const std::string& text, const std::string& indent);

}  // namespace assay::report
