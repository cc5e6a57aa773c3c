// Keeping work pending for as long as a case needs.
#pragma once

#include <optional>

#include "assay/conformance/suites/case_fixture.h"
#include "assay/conformance/suites/long_work.h"

namespace assay::suite {

// A buffer that is not ready yet. Its data is withheld if the plugin can do that. If not, it is the
// result of a calibrated long computation, and the case's evidence is labelled as timed.
class Gate {
 public:
  enum class Calls {
    kMustReturn,  // The case is about calls that do not wait for the buffer.
    kMayBlock,    // The case only needs work to be pending. The gate opens by itself before long.
  };

  // Runs `body` with a gate for `contents`. A timed gate may open too soon, so then `body` runs
  // again with a longer one. Compile first, so that compiling does not count.
  static void Around(CaseContext& context, const Array<float>& contents, Calls calls,
                     const std::function<void(Gate&)>& body);

  const Buffer& buffer() const { return held_ ? held_->buffer() : delayed_.at(0); }

  // `what` depends on the buffer, so it cannot have ended unless a call waited, or the plugin
  // reports too soon.
  void ExpectPending(const Future& future, const std::string& what);
  // The same, for a fact that the caller has just read.
  void ExpectNotYet(bool has_happened, const std::string& what);

  void Open();

 private:
  Gate() = default;

  std::optional<test::HeldBuffer> held_;
  std::vector<Buffer> delayed_;
  std::vector<std::string> too_soon_;
  bool has_opened_by_itself_ = false;
};

}  // namespace assay::suite
