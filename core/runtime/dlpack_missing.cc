// Stands in for dlpack.cc where its header was not found.
#include "assay/core/base/fail.h"
#include "assay/core/runtime/dlpack.h"

namespace assay {
namespace {

[[noreturn]] void Refuse() {
  Unimplemented("this Assay was built without dlpack/dlpack.h, which Debian has in libdlpack-dev");
}

}  // namespace

Buffer FromDLPack(DLManagedTensor* /*tensor*/, const Device& /*device*/) { Refuse(); }
DLManagedTensor* ToDLPack(const Buffer& /*buffer*/) { Refuse(); }
// NOLINTNEXTLINE(performance-unnecessary-value-param): the real one keeps it.
DLManagedTensor* ToDLPack(HostArray /*array*/) { Refuse(); }

}  // namespace assay
