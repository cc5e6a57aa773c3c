#include "assay/core/base/declare_flag.h"
#include "assay/core/testing/support.h"

namespace assay {
namespace {

using testing_support::ErrorOf;
using testing_support::Says;
using testing_support::ScopedVariable;

ASSAY_FLAG(int64_t, kRetries, "test_retries", "3", "How often");
ASSAY_FLAG(bool, kLoud, "test_loud", "false", "Whether");

TEST(Flags, CodeWinsOverTheEnvironmentWhichWinsOverTheDefault) {
  EXPECT_EQ(kRetries.Get(), 3);
  EXPECT_FALSE(GetFlag("test_retries").is_set);
  const ScopedVariable variable("ASSAY_TEST_RETRIES", " 5\r");
  EXPECT_EQ(kRetries.Get(), 5);
  SetFlag("test_retries", 7);
  EXPECT_EQ(kRetries.Get(), 7);
  ResetFlag("test_retries");
  EXPECT_EQ(GetFlag("test_retries").value, OptionValue(5));
  for (const char* const yes : {"1", "TRUE", "on", "Yes"}) {
    const ScopedVariable loud("ASSAY_TEST_LOUD", yes);
    EXPECT_TRUE(kLoud.Get()) << yes;
  }
}

TEST(Flags, ABadNameOrValueIsAnErrorThatSaysWhere) {
  EXPECT_TRUE(Says(ErrorOf([] { SetFlag("test_retrys", 1); }), {"did you mean 'test_retries'"}));
  EXPECT_TRUE(Says(ErrorOf([] { SetFlag("test_retries", 0); }), {"from 1 up, not 0"}));
  EXPECT_TRUE(
      Says(ErrorOf([] { SetFlag("test_loud", "true"); }), {"test_loud must be true or false"}));
  const ScopedVariable variable("ASSAY_TEST_RETRIES", "many");
  EXPECT_TRUE(Says(ErrorOf(ListFlags), {"ASSAY_TEST_RETRIES must be a whole number", "many"}));
}

}  // namespace
}  // namespace assay
