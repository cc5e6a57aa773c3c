#pragma once

// libassay exports what the installed headers declare, and hides the rest. This marks the few
// exceptions, which libassay_harness calls. The two are built and installed together, so these may
// change in any release.
#define ASSAY_FOR_HARNESS __attribute__((visibility("default")))
