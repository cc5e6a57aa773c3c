#include "assay/conformance/engine/shell.h"

#include <rapidcheck.h>

#include <cstdlib>

#include "assay/core/base/file.h"
#include "assay/core/base/text.h"
#include "assay/core/testing/support.h"

namespace assay::engine {
namespace {

TEST(Shell, QuotesOnlyWhatNeedsIt) {
  EXPECT_EQ(AssayCommand({"check", "a b.mlir"}, {"--env", "A=1"}),
            "assay check 'a b.mlir' --env A=1");
}

TEST(Shell, GivesTheProgramEveryByteOfEachWord) {
  const testing_support::TempFolder folder;
  EXPECT_TRUE(rc::check([&] {
    const auto byte = rc::gen::oneOf(rc::gen::elementOf(std::string("'\"\\$`%-* \n\ta")),
                                     rc::gen::nonZero<char>());
    const auto words =
        *rc::gen::nonEmpty(rc::gen::container<Words>(rc::gen::container<std::string>(byte)));
    std::string expected;
    for (const std::string& word : words) expected += word + '\0';

    const std::string command = ShellCommand(words);
    RC_ASSERT(Printable(command) == command);
    RC_ASSERT(AfterWords(command + " --flag", std::ssize(words)) == "--flag");
    const std::string script = folder.Write("script", R"(printf '%s\0' )" + command);
    RC_ASSERT(std::system(("sh " + script + " >" + folder / "out").c_str()) == 0);
    RC_ASSERT(ReadFile(folder / "out") == expected);
  }));
}

}  // namespace
}  // namespace assay::engine
