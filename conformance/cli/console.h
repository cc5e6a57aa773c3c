#pragma once

#include <chrono>
#include <string>

#include "assay/conformance/engine/conclusion.h"
#include "assay/conformance/engine/listener.h"

namespace assay::cli {

// Shows a run on stdout as it goes. A terminal gets a progress bar; anything else gets plain lines.
class Console final : public engine::Listener {
 public:
  // With kErrorTables, a case that measures an op gets a table of its errors.
  enum Detail { kFailures, kErrorTables };

  explicit Console(Detail detail = kFailures);
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console() override { ClearBar(); }

  void Say(const std::string& line) override;
  void Started(const report::Report& report, const report::ConfigReport& config) override;
  void Added(const report::Report& report, const report::ConfigReport& config) override;
  void Advanced(double share) override { share_of_time_ = share; }
  void Running(const report::Report& report, const report::ConfigReport& config,
               const std::string& what) override;

  void Summarise(const report::Report& report);
  // For a run that has ended: any certificates, and where the report is. Nothing if `out` is empty.
  void ShowFolder(const report::Report& report, const std::string& out);
  void Print(const std::string& text);

 private:
  void ClearBar();
  std::string Coloured(std::string_view text, bool good) const;

  Detail detail_;
  bool terminal_;
  bool colour_;
  double share_of_time_ = 0;
  bool bar_shown_ = false;
  std::chrono::steady_clock::time_point last_progress_ = std::chrono::steady_clock::now();
};

// To stderr.
void PrintError(const std::string& message);

// Prints its errors, and gives its status.
engine::Exit Show(const engine::Conclusion& conclusion);

}  // namespace assay::cli
