// Shows that reading is linear: for each way in which a program can grow, the time for each byte of
// a large one, as a ratio to that of a small one. It fails if a ratio is over the limit.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <functional>

#include "assay/core/base/fail.h"
#include "assay/core/ir/text/reader.h"

namespace {

constexpr int kSmall = 4'000;
constexpr int kGrowth = 32;
// Leaving the caches costs a little. Anything quadratic would give a ratio near kGrowth.
constexpr double kMostRatio = 4;

// The pattern `count` times, with {0} as a number and {1} as the next.
std::string Repeat(int count, std::string_view pattern) {
  std::string text;
  for (int i = 0; i < count; ++i) text += fmt::format(fmt::runtime(pattern), i, i + 1);
  return text;
}

std::string Main(const std::string& body) {
  return "func.func @main(%v0: tensor<f32>) {" + body + " return }";
}

double SecondsPerByte(const std::string& text) {
  double least = HUGE_VAL;
  for (int attempt = 0; attempt < 3; ++attempt) {
    const auto start = std::chrono::steady_clock::now();
    assay::ir::Read(text);
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    least = std::min(least, elapsed.count());
  }
  return least / static_cast<double>(text.size());
}

}  // namespace

int main() try {
  const std::vector<std::pair<const char*, std::function<std::string(int)>>> shapes = {
      {"ops", [](int n) { return Main(Repeat(n, "%v{1} = stablehlo.abs %v{0} : tensor<f32>\n")); }},
      {"ops on one line",
       [](int n) { return Main(Repeat(n, "%v{1} = stablehlo.abs %v{0} : tensor<f32> ")); }},
      {"functions", [](int n) { return Repeat(n, "func.func @f{0}() {{ return }}\n"); }},
      {"calls",
       [](int n) {
         return Repeat(n, "func.func @f{0}() {{ return }}\n") +
                Main(Repeat(n, "call @f{0}() : () -> ()\n"));
       }},
      {"regions",
       [](int n) {
         return Main(Repeat(n, R"(%v{1} = "a.b"() ({{ stablehlo.return %v{0} : tensor<f32> }})
                                    : () -> tensor<f32> )"));
       }},
      {"operands",
       [](int n) {
         return Main("\"a.b\"(%v0" + Repeat(n, ", %v0") + ") : (tensor<f32>" +
                     Repeat(n, ", tensor<f32>") + ") -> ()");
       }},
      {"locations",
       [](int n) {
         return Repeat(n, "#l{0} = loc(\"a.py\":{0}:1)\n") +
                Main(Repeat(n, "%v{1} = stablehlo.abs %v{0} : tensor<f32> loc(#l{0})\n"));
       }},
      {"elements",
       [](int n) {
         return Main(fmt::format("%c = stablehlo.constant dense<[0.5{}]> : tensor<{}xf32>",
                                 Repeat(n, ", {0}.5"), n + 1));
       }},
  };
  bool linear = true;
  for (const auto& [name, make] : shapes) {
    const double large = SecondsPerByte(make(kSmall * kGrowth));
    const double ratio = large / SecondsPerByte(make(kSmall));
    fmt::print("{:<16} {:6.1f} MB/s, ratio {:.2f}\n", name, 1e-6 / large, ratio);
    linear &= ratio <= kMostRatio;
  }
  return linear ? 0 : 1;
} catch (...) {
  std::fputs((assay::CurrentError().ToString() + "\n").c_str(), stderr);
  return 2;
}
