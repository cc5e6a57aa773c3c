#include "assay/conformance/report/bench_formats.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "assay/core/base/file.h"
#include "assay/core/base/text.h"

namespace assay::report {
namespace {

using Row = std::vector<std::string>;

// The first two columns and the last are text, and the others figures.
std::string Align(const std::vector<Row>& rows) {
  std::vector<size_t> widths(rows[0].size());
  for (const Row& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const Row& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string room(widths[i] - row[i].size(), ' ');
      line += (i < 2 || i + 1 == widths.size() ? row[i] + room : room + row[i]) + "  ";
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

std::string Rate(double amount, double seconds, double peak) {
  if (amount == 0) return "";
  const double rate = amount / seconds;
  return fmt::format("{:.{}f}", rate / 1e9, rate < 1e10 ? 2 : 0) +
         (peak > 0 ? fmt::format(" ({:.0f}%)", 100 * rate / peak) : "");
}

std::string DurationIfAny(double seconds) { return seconds > 0 ? Duration(seconds) : ""; }

std::string MebibytesIfAny(double bytes) {
  return bytes > 0 ? fmt::format("{:.1f}", bytes / 0x1p20) : "";
}

std::string NameOf(const ConfigReport& config) {
  return Printable(config.name) + (config.emulated ? " (emulated)" : "");
}

Row RowOf(const ConfigReport& config, const CaseResult& result) {
  if (!result.timing) return {"", NameOf(config), std::string(Name(result.status))};
  const Timing& timing = *result.timing;
  const double run = timing.Median(&Round::run_seconds);
  const Peak peak = config.peak.value_or(Peak());
  std::vector<std::string> notes;
  const std::optional<Comparison>& versus = timing.comparison;
  if (versus) {
    notes.push_back(timing.rounds.size() < 3 ? std::string(Name(versus->finding()))
                                             : fmt::format("{:.2g} to {:.3g}: {}", versus->low,
                                                           versus->high, Name(versus->finding())));
  }
  if (result.accuracy) notes.push_back(fmt::format("{:.2f} ULP", result.accuracy->worst.ulp));
  if (!result.note.empty()) notes.push_back(result.note);
  return {"",
          NameOf(config),
          Duration(run),
          DurationIfAny(timing.Median(&Round::compile_seconds)),
          MebibytesIfAny(timing.Median(&Round::peak_bytes)),
          Rate(timing.flops, run, peak.flops),
          Rate(timing.bytes, run, peak.bytes),
          versus ? fmt::format("{:.3f}", versus->ratio) : "",
          Join(notes, "; ")};
}

const CaseResult* Find(const ConfigReport& config, const std::string& id) {
  const auto found = std::ranges::find(config.cases, id, &CaseResult::id);
  return found == config.cases.end() ? nullptr : &*found;
}

class GeometricMean {
 public:
  void Add(double ratio) {
    logarithms_ += std::log(ratio);
    ++count_;
  }
  std::string Text() const {
    return count_ == 0 ? "" : fmt::format("{:.3f}", std::exp(logarithms_ / count_));
  }

 private:
  double logarithms_ = 0;
  int count_ = 0;
};

void AddFamilies(const Report& report, const ConfigReport& config, std::vector<Row>& rows) {
  struct Family {
    std::string name;
    std::string baseline;
    GeometricMean run;
    GeometricMean compile;
    GeometricMean memory;
  };
  std::vector<Family> families;
  for (const CaseResult& result : config.cases) {
    if (!result.timing || !result.timing->comparison) continue;
    const Comparison& versus = *result.timing->comparison;
    const std::string name = Split(result.id, '/').at(1);
    if (families.empty() || families.back().name != name)
      families.push_back({name, versus.baseline});
    families.back().run.Add(versus.ratio);
    const auto baseline = std::ranges::find(report.configs, versus.baseline, &ConfigReport::name);
    const CaseResult* const other =
        baseline == report.configs.end() ? nullptr : Find(*baseline, result.id);
    if (other == nullptr || !other->timing) continue;
    const auto add = [&](GeometricMean& mean, double Round::* field, double least) {
      const double ours = result.timing->Median(field);
      const double theirs = other->timing->Median(field);
      if (ours > 0 && theirs > 0) mean.Add(std::max(ours, least) / std::max(theirs, least));
    };
    add(families.back().compile, &Round::compile_seconds, 0);
    // Less than this is lost among the pages that the process already had.
    add(families.back().memory, &Round::peak_bytes, 0x1p20);
  }
  for (const Family& family : families)
    rows.push_back({family.name, NameOf(config), family.run.Text(), family.compile.Text(),
                    family.memory.Text(), family.baseline});
}

// A spreadsheet would take some text for a formula.
std::string CsvField(std::string text) {
  if (!text.empty() && std::string_view("=+-@\t").find(text[0]) != std::string_view::npos)
    text.insert(0, "'");
  if (text.find_first_of(",\"\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

}  // namespace

std::string ToTable(const Report& report) {
  std::vector<std::string> ids;
  std::string heading = report.topology.empty() ? "" : "\nOn " + report.topology + ".\n";
  for (const ConfigReport& config : report.configs) {
    if (config.peak) {
      heading += fmt::format("{} peaks at {} GFLOP/s and {} GB/s.\n", NameOf(config),
                             Rate(config.peak->flops, 1, 0), Rate(config.peak->bytes, 1, 0));
    }
    for (const CaseResult& result : config.cases) {
      if (result.id.starts_with("performance/") && std::ranges::count(ids, result.id) == 0)
        ids.push_back(result.id);
    }
  }
  if (ids.empty()) return "";
  std::vector<Row> rows = {
      {"workload", "config", "run", "compile", "peak MiB", "GFLOP/s", "GB/s", "ratio", ""}};
  for (const std::string& id : ids) {
    std::string name = id.substr(id.find('/') + 1);
    for (const ConfigReport& config : report.configs) {
      if (const CaseResult* const result = Find(config, id))
        rows.emplace_back(RowOf(config, *result))[0] = std::exchange(name, "");
    }
  }
  std::vector<Row> families = {{"geometric mean", "config", "run", "compile", "memory", "over"}};
  for (const ConfigReport& config : report.configs) AddFamilies(report, config, families);
  return heading + "\n" + Align(rows) + (families.size() > 1 ? "\n" + Align(families) : "");
}

std::string ToCsv(const Report& report) {
  std::string text =
      "config,id,status,emulated,run_seconds,compile_seconds,trace_seconds,flops_per_second,bytes_"
      "per_second,"
      "max_ulp,baseline,ratio,ratio_low,ratio_high,finding,peak_bytes\n";
  const auto figure = [](double value) { return fmt::format("{:.6g}", value); };
  for (const ConfigReport& config : report.configs) {
    for (const CaseResult& result : config.cases) {
      Row row = {CsvField(Printable(config.name)), CsvField(result.id),
                 std::string(Name(result.status)), config.emulated ? "true" : "false"};
      if (const std::optional<Timing>& timing = result.timing) {
        const double run = timing->Median(&Round::run_seconds);
        row.insert(row.end(), {figure(run), figure(timing->Median(&Round::compile_seconds)),
                               figure(timing->Median(&Round::trace_seconds)),
                               figure(timing->flops / run), figure(timing->bytes / run),
                               result.accuracy ? figure(result.accuracy->worst.ulp) : ""});
        if (const std::optional<Comparison>& versus = timing->comparison) {
          row.insert(row.end(),
                     {CsvField(versus->baseline), figure(versus->ratio), figure(versus->low),
                      figure(versus->high), std::string(Name(versus->finding()))});
        }
      }
      row.resize(15);
      const double peak = result.timing ? result.timing->Median(&Round::peak_bytes) : 0;
      row.push_back(peak > 0 ? fmt::format("{:.0f}", peak) : "");
      text += Join(row, ",") + "\n";
    }
  }
  return text;
}

void WriteBenchFiles(const Report& report, const std::string& folder) {
  WriteFile(folder + "/bench.csv", ToCsv(report));
  WriteFile(folder + "/benchmark.json", ToGoogleBenchmark(report));
}

}  // namespace assay::report
