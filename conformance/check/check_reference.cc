// Runs self-checking files on the reference, to audit the oracle against values from elsewhere:
//
//   check_reference LEAST_PERCENT PATH...
//
// It prints each miss, and fails if fewer than that share of the tests that it can run pass.
#include "assay/conformance/check/files.h"
#include "assay/conformance/reference/interpreter.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"

int main(int argc, char** argv) try {
  using namespace assay;  // NOLINT(google-build-using-namespace)
  const std::optional<double> least = argc > 2 ? ParseDouble(argv[1]) : std::nullopt;
  if (!least) Invalid("usage: check_reference LEAST_PERCENT PATH...");
  int passed = 0;
  int failed = 0;
  int unsupported = 0;
  for (const check::FileTest& file : check::FindTests({argv + 2, argv + argc})) {
    try {
      if (file.error) throw Error(*file.error);
      const check::SelfCheck test = check::LoadTest("", file.path, file.section, file.function);
      const test::Mismatch mismatch = test.Judge(reference::Evaluate(test.program, test.inputs));
      if (mismatch) fmt::print("{}\n", Printable(*mismatch));
      ++(mismatch ? failed : passed);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kUnimplemented) throw;
      ++unsupported;
    }
  }
  fmt::print("reference: {} pass, {} fail, {} unsupported\n", passed, failed, unsupported);
  return passed > 0 && 100.0 * passed / (passed + failed) >= *least ? 0 : 1;
} catch (...) {
  std::fputs(("check_reference: " + assay::CurrentError().ToString() + "\n").c_str(), stderr);
  return 2;
}
