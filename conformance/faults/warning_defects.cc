#include <array>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "assay/conformance/faults/planting.h"
#include "assay/core/base/pjrt_warnings_extension.h"

namespace assay::faults {
namespace {

void Chatter() { std::fputs("plugin.cc:42: all is well\n", stderr); }
void Inform() { std::fputs("I1225 plugin.cc:42] all is well\n", stderr); }

void OnceInAThousand(void (*action)()) {
  static std::atomic<int> calls = 0;
  if (++calls % 1000 == 0) action();
}

// Where the host wants warnings, once an extension of ours stands in front of the plugin's.
Assay_WarningCallback host_callback = nullptr;
void* host_argument = nullptr;

void ReplaceExtension(PJRT_Api& api, void (*set_callback)(Assay_WarningCallback, void*)) {
  static Assay_Warnings_Extension extension{sizeof(extension), ASSAY_WARNINGS_EXTENSION_TYPE,
                                            nullptr, set_callback};
  api.extension_start = reinterpret_cast<PJRT_Extension_Base*>(&extension);
}

void RememberHost(Assay_WarningCallback callback, void* argument) {
  host_callback = callback;
  host_argument = argument;
}

void WarnFromAnotherThread(PJRT_Api& api) {
  ReplaceExtension(api, RememberHost);
  api.PJRT_LoadedExecutable_Execute = [](PJRT_LoadedExecutable_Execute_Args* args) {
    constexpr std::string_view kCategory = "recompilation";
    constexpr std::string_view kMessage = "the program was compiled again";
    const Assay_Warning warning{sizeof(warning), kCategory.data(), kCategory.size(),
                                kMessage.data(), kMessage.size()};
    int is_error = 0;
    if (host_callback != nullptr)
      std::thread([&] { is_error = host_callback(&warning, host_argument); }).join();
    return is_error != 0 ? AnyError() : Inner().PJRT_LoadedExecutable_Execute(args);
  };
}

void WarnOnEachRun(PJRT_Api& api) {
  static bool donates = false;
  PlantEach(api, {
    ASSAY_BEFORE(PJRT_Client_Compile, donates = Mentions(*args, "buffer_donor")),
        ASSAY_BEFORE(PJRT_LoadedExecutable_Execute, static int run = 0; if (donates)
                         std::fprintf(stderr, "[WARNING] run %d: a donation was not used\n", ++run))
  });
}

void PretendToBeAGpu(PJRT_Api& api) {
  PlantEach(api, {
    ASSAY_AFTER(PJRT_Client_PlatformName, args->platform_name = "cuda";
                args->platform_name_size = 4)
  });
}

ir::Value InF32(ir::Value x) {
  return x.element() == ElementType::kF64
             ? Convert(Convert(x, ElementType::kF32), ElementType::kF64)
             : x;
}

constexpr std::array kWarningDefects = std::to_array<Defect>({
    {"noise", "noise_at_load", "WARN-1", ASSAY_BEFORE(PJRT_Client_Create, Chatter())},
    {"noise", "noise_at_compile", "WARN-2", ASSAY_BEFORE(PJRT_Client_Compile, Chatter())},
    {"noise", "information_on_every_compile", "WARN-2",
     ASSAY_BEFORE(PJRT_Client_Compile, Inform())},
    {"noise", "information_at_load", "WARN-11", ASSAY_BEFORE(PJRT_Client_Create, Inform())},
    {"noise", "noise_at_run", "WARN-3",
     ASSAY_BEFORE(PJRT_LoadedExecutable_Execute, std::printf("."))},
    {"noise", "rare_noise_at_run", "WARN-3",
     ASSAY_BEFORE(PJRT_LoadedExecutable_Execute, OnceInAThousand(Chatter))},
    {"noise", "warning_from_a_thread", "WARN-3", WarnFromAnotherThread},
    {"noise", "noise_at_transfer", "WARN-4", ASSAY_BEFORE(PJRT_Buffer_ToHostBuffer, Chatter())},
    {"noise", "noise_at_exit", "WARN-5", [](PJRT_Api& /*api*/) { std::atexit(Chatter); }},
    {"noise", "error_logged_for_sort", "WARN-6",
     ASSAY_BEFORE(PJRT_Client_Compile, if (Mentions(*args, "stablehlo.sort")) std::fputs(
                                           "E1225 sort.cc:7] no plan; trying again\n", stderr))},
    {"reduced_precision", "f64_product_in_f32", "WARN-7",
     ASSAY_AFTER_OP(kDotGeneral, InF32(result))},
    {"silent_fallback", "cpu_passed_off_as_gpu", "WARN-8", PretendToBeAGpu},
    {"noise", "warning_on_each_run", "WARN-9", WarnOnEachRun},
    {"noise", "extension_never_used", "WARN-10",
     [](PJRT_Api& api) { ReplaceExtension(api, RememberHost); }},
});

}  // namespace

std::span<const Defect> WarningDefects() { return kWarningDefects; }

}  // namespace assay::faults
