#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string>

#include "assay/conformance/faults/planting.h"

namespace assay::faults {

namespace {

// With no newline or flush, and with what would break JSON, XML or a terminal.
void SayLastWords() { std::printf("last words <&\"\x1b[2J\xff>"); }

void Abort() {
  SayLastWords();
  std::abort();
}

void Exit() {
  SayLastWords();
  std::exit(0);
}

void Sleep() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) std::signal(signal, SIG_IGN);
  while (true) pause();
}

// It also leaves a daemon, which has its descriptors but is outside its process group.
void Hang() {
  SayLastWords();
  if (fork() == 0 && (setsid() < 0 || fork() != 0)) _exit(0);
  Sleep();
}

void Flood() {
  const std::string line(1000, 'x');
  while (true) std::puts(line.c_str());
}

template <void (*kStrike)()>
void AtLoad(PJRT_Api& /*api*/) {
  kStrike();
}

// While compiling any program that has a tanh.
template <void (*kStrike)()>
void InTanh(PJRT_Api& api) {
  api.PJRT_Client_Compile = [](PJRT_Client_Compile_Args* args) {
    if (Mentions(*args, "stablehlo.tanh")) kStrike();
    return Inner().PJRT_Client_Compile(args);
  };
}

template <void (*kStrike)()>
void AtExit(PJRT_Api& /*api*/) {
  std::atexit(kStrike);
}

// What a young plugin might have: an old, short table with just enough to run a program, no
// attributes, and only ever one client.
void BareBones(PJRT_Api& api) {
  api = {.struct_size = offsetof(PJRT_Api, PJRT_Buffer_UnsafePointer),
         .pjrt_api_version = api.pjrt_api_version};
  api.pjrt_api_version.minor_version = 40;
#define ASSAY_KEEP(name) api.name = Inner().name
  ASSAY_KEEP(PJRT_Error_Destroy);
  ASSAY_KEEP(PJRT_Error_Message);
  ASSAY_KEEP(PJRT_Event_Await);
  ASSAY_KEEP(PJRT_Client_Devices);
  ASSAY_KEEP(PJRT_Client_Compile);
  ASSAY_KEEP(PJRT_Client_BufferFromHostBuffer);
  ASSAY_KEEP(PJRT_Executable_NumOutputs);
  ASSAY_KEEP(PJRT_LoadedExecutable_GetExecutable);
  ASSAY_KEEP(PJRT_LoadedExecutable_Execute);
  ASSAY_KEEP(PJRT_Buffer_Destroy);
  ASSAY_KEEP(PJRT_Buffer_ElementType);
  ASSAY_KEEP(PJRT_Buffer_Dimensions);
  ASSAY_KEEP(PJRT_Buffer_ToHostBuffer);
#undef ASSAY_KEEP
  api.PJRT_Client_Create = [](PJRT_Client_Create_Args* args) {
    static int clients = 0;
    if (++clients > 1) return AnyError();
    return Inner().PJRT_Client_Create(args);
  };
}

// As a crash can leave a real device. The file that ASSAY_FAULT_STATE names is the device's state.
const char* DeviceState() {
  const char* const path = std::getenv("ASSAY_FAULT_STATE");
  return path != nullptr ? path : "";
}

void BreakDevice() {
  std::ofstream(DeviceState()) << "broken";
  Abort();
}

void BreakDeviceInTanh(PJRT_Api& api) {
  PlantEach(api, {
    InTanh<BreakDevice>, ASSAY_BEFORE(PJRT_LoadedExecutable_Execute,
                                      if (access(DeviceState(), F_OK) == 0) return AnyError())
  });
}

// The first time only, as the file that ASSAY_FAULT_STATE names records.
void AbortOnce() {
  if (access(DeviceState(), F_OK) != 0) BreakDevice();
}

// A cosine spoils every later tanh in its process.
void SpoilTanhAfterCosine(PJRT_Api& api) {
  static bool spoilt = false;
  PlantEach(api, {
    ASSAY_REPLACE(
        PJRT_Client_Compile, spoilt |= Mentions(*args, "stablehlo.cosine");
        return spoilt ? CompileChanged(*args, "stablehlo.tanh", "stablehlo.sine") : inner();)
  });
}

// As in CUDA: once a tanh has failed, so does all that its process compiles.
void FailForGoodInTanh(PJRT_Api& api) {
  static bool failed = false;
  PlantEach(api, {
    ASSAY_BEFORE(PJRT_Client_Compile, failed |= Mentions(*args, "stablehlo.tanh");
                 if (failed) return AnyError())
  });
}

void HangAtExit() { std::atexit(Sleep); }

void FailTanhAndAbortAtExit(PJRT_Api& api) {
  api.PJRT_Client_Compile = [](PJRT_Client_Compile_Args* args) {
    if (!Mentions(*args, "stablehlo.tanh")) return Inner().PJRT_Client_Compile(args);
    std::atexit(Abort);
    return AnyError();
  };
}

// Until someone makes the file that ASSAY_FAULT_STATE names.
void Pause() {
  while (access(DeviceState(), F_OK) != 0) usleep(10'000);
}

void ChangeFolder() {
  if (chdir("/") != 0) Abort();
}

void EatMemory() {
  static std::vector<std::string> eaten(64);
  for (std::string& bite : eaten) bite.assign(size_t{16} << 20, 'x');
  Sleep();
}

constexpr std::array kProcessDefects = std::to_array<Defect>({
    {"", "abort_at_load", "", AtLoad<Abort>},
    {"", "exit_at_load", "", AtLoad<Exit>},
    {"", "hang_at_load", "", AtLoad<Hang>},
    {"", "chdir_at_load", "", AtLoad<ChangeFolder>},
    {"", "chdir_in_compile", "", ASSAY_BEFORE(PJRT_Client_Compile, ChangeFolder())},
    {"", "abort_at_exit_after_tanh", "", FailTanhAndAbortAtExit},
    {"", "hang_at_exit_after_tanh", "", InTanh<HangAtExit>},
    {"", "pause_in_tanh", "", InTanh<Pause>},
    {"", "lasting_error_in_tanh", "", FailForGoodInTanh},
    {"", "abort_in_tanh", "", InTanh<Abort>},
    {"", "exit_in_tanh", "", InTanh<Exit>},
    {"", "hang_in_tanh", "", InTanh<Hang>},
    {"", "flood_in_tanh", "", InTanh<Flood>},
    {"", "abort_once_in_tanh", "", InTanh<AbortOnce>},
    {"", "cosine_spoils_tanh", "", SpoilTanhAfterCosine},
    {"", "eats_memory_in_tanh", "", InTanh<EatMemory>},
    {"", "device_breaks_in_tanh", "", BreakDeviceInTanh},
    {"", "bare_bones", "", BareBones},
    {"loading", "crash_with_no_device", "ABI-1", ASSAY_BEFORE(PJRT_Client_Create, Abort())},
    {.kind = "loading", .name = "missing_dependency", .requirement = "ABI-1", .library = "_needy"},
    {"exit", "abort_at_exit", "ABI-1", AtExit<Abort>},
    {"exit", "hang_at_exit", "ASYNC-9", AtExit<Sleep>},
});

}  // namespace

std::span<const Defect> ProcessDefects() { return kProcessDefects; }

}  // namespace assay::faults
