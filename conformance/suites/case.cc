#include "assay/conformance/suites/case.h"

#include <algorithm>
#include <tuple>

#include "assay/conformance/report/case_id.h"
#include "assay/core/base/text.h"

namespace assay::suite {
namespace {

// Generators run only when cases are listed, so that other commands start quickly.
std::vector<std::function<void(Cases&)>>& Generators() {
  static std::vector<std::function<void(Cases&)>> generators;
  return generators;
}

}  // namespace

Registration::Registration(Case single) {
  Generators().emplace_back(
      [single = std::move(single)](Cases& cases) { cases.push_back(single); });
}

Registration::Registration(void (*generate)(Cases&)) { Generators().emplace_back(generate); }

uint64_t CaseSeed(uint64_t seed, const std::string& id) {
  return StableHash(std::to_string(seed) + " " + id);
}

const std::vector<std::string>& LevelNames() {
  static const std::vector<std::string> kNames = {"quick", "standard", "full"};
  return kNames;
}

const std::vector<std::string>& SuiteNames() {
  static const std::vector<std::string> kNames = {"abi", "numerics", "warnings", "async",
                                                  "performance"};
  return kNames;
}

Cases ListCases(Level level) {
  Cases cases;
  for (const auto& generate : Generators()) generate(cases);
  std::erase_if(cases, [&](const Case& c) { return c.level > level; });
  // The order must not depend on how the program was linked.
  std::ranges::sort(cases, {}, [](const Case& c) {
    return std::tuple(!report::IsSmoke(c.id),
                      std::ranges::find(SuiteNames(), c.id.substr(0, c.id.find('/'))),
                      std::string_view(c.id));
  });
  return cases;
}

}  // namespace assay::suite
