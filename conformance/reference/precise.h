// Between Wide and MPFR, for the files of the oracle that call that.
#pragma once

#include <mpfr.h>

#include "assay/conformance/reference/wide.h"

namespace assay::reference {

// An MPFR number with the precision of a Wide. It allocates nothing.
class Precise {
 public:
  static constexpr int kBits = 64;
  static_assert(GMP_NUMB_BITS == kBits);

  explicit Precise(const Wide& value = {});
  Precise(const Precise&) = delete;
  Precise& operator=(const Precise&) = delete;

  mpfr_ptr get() { return number_; }
  Wide value() const;

  // For one that was rounded towards zero, and is inexact: sets its last bit. Rounding that to a
  // narrower format gives what rounding the exact value would have.
  void MakeOdd();

 private:
  mp_limb_t limb_ = 0;
  mpfr_t number_;
};

}  // namespace assay::reference
