#include <rapidcheck.h>

#include <thread>

#include "assay/core/base/text.h"
#include "assay/core/base/warning_filter.h"
#include "assay/core/testing/support.h"

namespace assay {
namespace {

using testing_support::ErrorOf;
using testing_support::Says;
using testing_support::ScopedVariable;

class Warnings : public testing::Test {
 protected:
  ~Warnings() override { SetWarningHandler(before_); }

  // What becomes of a warning: "shown", "dropped" or "error".
  std::string Fate(const std::string& category, const std::string& message = "something") {
    shown_ = false;
    if (ErrorOf([&] { Warn({category, message}); }) != "no error") return "error";
    return shown_ ? "shown" : "dropped";
  }

  bool shown_ = false;
  ScopedVariable unset_{"ASSAY_WARNINGS", std::nullopt};
  WarningHandler before_ = SetWarningHandler([this](const Warning& /*warning*/) { shown_ = true; });
};

TEST_F(Warnings, TheLastFilterThatMatchesDecides) {
  EXPECT_EQ(Fate("deprecation"), "shown");
  const ScopedVariable variable("ASSAY_WARNINGS",
                                "error,ignore:deprecation,always:deprecation:old*call");
  EXPECT_EQ(Fate("precision_loss"), "error");
  EXPECT_EQ(Fate("deprecation"), "dropped");
  EXPECT_EQ(Fate("deprecation", "an OLD kind of call: f"), "shown");
  EXPECT_TRUE(Says(ErrorOf([] { Warn({"plugin", "it is bad"}); }),
                   {"FAILED_PRECONDITION", "it is bad", "[plugin"}));
}

TEST_F(Warnings, OnceIsForEachCategoryAndMessage) {
  const ScopedWarningFilters filters("once");
  EXPECT_EQ(Fate("plugin"), "shown");
  EXPECT_EQ(Fate("plugin"), "dropped");
  EXPECT_EQ(Fate("plugin", "something else"), "shown");
  EXPECT_EQ(Fate("recompilation"), "shown");
}

TEST_F(Warnings, AScopeWinsOnEveryThreadAndMayEndInAnyOrder) {
  const ScopedVariable variable("ASSAY_WARNINGS", "error");
  auto outer = std::make_unique<ScopedWarningFilters>("ignore:plugin");
  auto inner = std::make_unique<ScopedWarningFilters>("always:acme.heat");
  std::jthread([&] { EXPECT_EQ(Fate("plugin"), "dropped"); }).join();
  outer.reset();
  EXPECT_EQ(Fate("plugin"), "error");
  EXPECT_EQ(Fate("acme.heat"), "shown");
  inner.reset();
  EXPECT_EQ(Fate("acme.heat"), "error");
}

TEST_F(Warnings, ACallerThatCannotFailStillReportsAnError) {
  const ScopedWarningFilters filters("error");
  internal::WarnWithoutFailing({"plugin", "it leaked"});
  EXPECT_TRUE(shown_);
}

TEST_F(Warnings, ABadFilterIsNamedAndNoneIsAdded) {
  EXPECT_TRUE(Says(ErrorOf([] { AddWarningFilters("ignore,eror"); }),
                   {"in 'eror'", "did you mean 'error'"}));
  EXPECT_EQ(Fate("plugin"), "shown");
  const ScopedVariable variable("ASSAY_WARNINGS", "ignore:deprecaton");
  EXPECT_TRUE(
      Says(ErrorOf(internal::CheckSettings), {"ASSAY_WARNINGS", "did you mean 'deprecation'"}));
}

TEST(WarningFilters, AreReadHoweverTheyAreSpacedOrCased) {
  EXPECT_TRUE(rc::check([] {
    const std::vector<std::string> actions = {"always", "Once", "IGNORE", "error"};
    const std::vector<std::pair<std::string, std::string>> categories = {
        {"", ""},
        {"Host fall-back", "host_fallback"},
        {"precision-loss", "precision_loss"},
        {"acme.heat", "acme.heat"}};
    const auto space = [] { return *rc::gen::element<std::string>("", " ", "\t", "\r\n"); };
    std::string text;
    std::vector<WarningFilter> expected;
    for (int count = *rc::gen::inRange(0, 5); count > 0; --count) {
      const int action = *rc::gen::inRange(0, 4);
      const auto [typed, category] = *rc::gen::elementOf(categories);
      const std::string pattern = *rc::gen::element<std::string>("", "a b", "x:y*");
      text += space() + actions[action] + space() + ":" + space() + typed + ":" + pattern +
              space() + ",";
      expected.push_back({static_cast<WarningFilter::Action>(action), category, pattern});
    }
    const std::vector<WarningFilter> read = ParseWarningFilters(text, "here");
    RC_ASSERT(
        std::ranges::equal(read, expected, [](const WarningFilter& a, const WarningFilter& b) {
          return a.action == b.action && a.category == b.category && a.pattern == b.pattern;
        }));
  }));
}

TEST(WarningFilters, AnyTextIsReadOrRefusedWithItsSource) {
  EXPECT_TRUE(rc::check([](const std::string& text) {
    const std::string error = ErrorOf([&] { ParseWarningFilters(text, "here"); });
    RC_ASSERT(error == "no error" || error.starts_with("INVALID_ARGUMENT: here: in '"));
  }));
}

}  // namespace
}  // namespace assay
