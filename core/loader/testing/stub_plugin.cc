// A plugin that can only be loaded. Each macro breaks it in one way.
#include <pjrt_c_api.h>

extern "C" {

int stub_initialisations = 0;

#ifdef STUB_DEPENDENCY
int StubDependency() { return 1; }
#else
int StubDependency();

const PJRT_Api* GetPjrtApi() {
  static PJRT_Api api{.struct_size = PJRT_Api_STRUCT_SIZE};
  api.PJRT_Client_Create = [](PJRT_Client_Create_Args*) -> PJRT_Error* { return nullptr; };
  api.PJRT_Plugin_Initialize = [](PJRT_Plugin_Initialize_Args*) -> PJRT_Error* {
    ++stub_initialisations;
    return nullptr;
  };
#if defined(STUB_WRONG_MAJOR)
  api.pjrt_api_version.major_version = 7;
#elif defined(STUB_NEEDS_DEPENDENCY)
  api.pjrt_api_version.minor_version = StubDependency();
#endif
  return &api;
}
#endif
}
