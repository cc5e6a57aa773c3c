#include "assay/core/config/selection.h"

#include <rapidcheck.h>

#include <algorithm>
#include <deque>
#include <set>

#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"
#include "assay/core/testing/support.h"

namespace assay {
namespace {

using Names = std::vector<std::string>;
using List = std::optional<Names>;

bool Coin() { return *rc::gen::arbitrary<bool>(); }

// Unset, or any subset, the empty one included.
List AnyList(const Names& names) {
  if (Coin()) return std::nullopt;
  Names subset;
  std::ranges::copy_if(names, std::back_inserter(subset),
                       [](const std::string&) { return Coin(); });
  return subset;
}

// Backends and configs share names, which must not confuse them.
TEST(Selection, IsThreeStepsOverTheFirstSourceOfEachList) {
  const testing_support::TempFolder folder;
  EXPECT_TRUE(rc::check([&] {
    const Names backends = {"a", "b", "c"};
    const Names configs = {"a", "b", "d", "e", "f"};
    std::string text;
    std::map<std::string, std::pair<std::string, bool>> facts;
    for (const std::string& name : backends)
      text += fmt::format("[backends.{}]\nplugin = 'x.so'\n", name);
    for (const std::string& name : configs) {
      facts[name] = {*rc::gen::elementOf(backends), Coin()};
      text += fmt::format("[configs.{}]\nbackend = '{}'\nopt_in = {}\n", name, facts[name].first,
                          facts[name].second);
    }

    text += "[selection]\n";
    std::deque<testing_support::ScopedVariable> variables;
    const auto choose = [&](const char* key, const char* variable, const Names& names,
                            List& caller) {
      caller = AnyList(names);
      const List environment = AnyList(names);
      const List file = AnyList(names);
      variables.emplace_back(variable, environment
                                           ? std::optional(Join(*environment, Coin() ? "," : " , "))
                                           : std::nullopt);
      if (file)
        text +=
            fmt::format("{} = [{}]\n", key, file->empty() ? "" : "'" + Join(*file, "', '") + "'");
      if (caller) return caller;
      return environment ? environment : file;
    };
    Selection selection;
    const List enabled_backends =
        choose("enable_backends", "ASSAY_ENABLE_BACKENDS", backends, selection.enable_backends);
    const List disabled =
        choose("disable_configs", "ASSAY_DISABLE_CONFIGS", configs, selection.disable_configs);
    const List enabled =
        choose("enable_configs", "ASSAY_ENABLE_CONFIGS", configs, selection.enable_configs);

    std::set<std::string> expected;
    for (const std::string& backend : enabled_backends.value_or(backends)) {
      for (const auto& [name, fact] : facts) {
        if (fact.first == backend && !fact.second) expected.insert(name);
      }
    }
    for (const std::string& name : disabled.value_or(Names())) expected.erase(name);
    for (const std::string& name : enabled.value_or(Names())) expected.insert(name);

    Names actual;
    for (const Choice& choice : Select(Catalogue::Load(folder.Write("c.toml", text)), selection)) {
      if (choice.selected) actual.push_back(choice.config.name);
    }
    RC_ASSERT(actual == Names(expected.begin(), expected.end()));
  }));
}

TEST(Selection, AnUnknownNameSaysWhereItCameFrom) {
  const testing_support::ScopedVariable variable("ASSAY_ENABLE_CONFIGS", "cpu,xla-cpu");
  EXPECT_TRUE(testing_support::Says(testing_support::ErrorOf([] { Select(Catalogue::Load(), {}); }),
                                    {"ASSAY_ENABLE_CONFIGS", "did you mean 'xla_cpu'"}));
}

TEST(Catalogue, DamageGivesAnErrorThatNamesTheFileOrElseACatalogue) {
  const testing_support::TempFolder folder;
  EXPECT_TRUE(rc::check([&] {
    std::string text =
        "[backends.a]\nplugin = 'x'\n[configs.a]\nbackend = 'a'\noptions = { n = [1] }\nenv = { A "
        "= 'b' }\n";
    for (int edits = *rc::gen::inRange(1, 4); edits > 0; --edits) {
      text[*rc::gen::resize(100, rc::gen::inRange<size_t>(0, text.size()))] =
          *rc::gen::elementOf(std::string("a1.'[]{}=,\n #$"));
    }
    const std::string error =
        testing_support::ErrorOf([&] { Catalogue::Load(folder.Write("c.toml", text)); });
    RC_ASSERT(error == "no error" || error.find("c.toml:") != std::string::npos);
  }));
}

}  // namespace
}  // namespace assay
