#include <dlfcn.h>

#include <filesystem>
#include <thread>

#include "assay/core/base/file.h"
#include "assay/core/loader/library.h"
#include "assay/core/loader/plugin.h"
#include "assay/core/testing/support.h"

namespace assay {
namespace {

namespace fs = std::filesystem;
using testing_support::ErrorOf;
using testing_support::Says;
using testing_support::ScopedVariable;
using testing_support::TempFolder;

std::string Stub(const std::string& name) {
  return std::string(ASSAY_TEST_DIR) + "/libstub_" + name + ".so";
}

std::string Refusal(const std::string& path) {
  return ErrorOf([&] { LoadPlugin(Config::ForPlugin(path)); });
}

TEST(Loader, EachFaultHasItsOwnMessage) {
  const TempFolder folder;
  EXPECT_TRUE(Says(Refusal(folder / "gone.so"), {"NOT_FOUND", "gone.so", "no such file"}));
  EXPECT_TRUE(Says(Refusal(folder.Write("text.so", std::string(200, 'x'))),
                   {"FAILED_PRECONDITION", "not a shared library"}));
  EXPECT_TRUE(
      Says(Refusal(folder.Write("cut.so", ReadFile(Stub("good")).substr(0, 3000))), {"cut short"}));
  EXPECT_TRUE(Says(Refusal(folder.path()), {"not a regular file"}));
  EXPECT_TRUE(Says(Refusal(Stub("wrong_major")), {"wrong major version", "7.0"}));
  EXPECT_EQ(Refusal(Stub("good")), "no error");
}

TEST(Loader, AMissingDependencyIsNamedAndCanBePreloaded) {
  Config config = Config::ForPlugin(Stub("needs_dependency"));
  EXPECT_TRUE(
      Says(ErrorOf([&] { LoadPlugin(config); }), {"missing dependency", "libstub_dependency.so"}));
  config.preload = {"libnowhere.so"};
  EXPECT_TRUE(Says(ErrorOf([&] { LoadPlugin(config); }), {"preload", "libnowhere.so"}));
  config.preload = {Stub("dependency")};
  EXPECT_EQ(LoadPlugin(config).api.minor_version(), 1);
  EXPECT_TRUE(Says(Refusal(Stub("dependency")), {"no entry point", "GetPjrtApi"}));
}

TEST(Loader, InitialisesOnceAndKeepsSymbolsLocal) {
  const TempFolder folder;
  fs::create_symlink(Stub("good"), folder / "alias.so");
  {
    std::vector<std::jthread> threads;
    threads.reserve(4);
    for (const std::string& path :
         {Stub("good"), folder / "alias.so", Stub("good"), folder / "alias.so"}) {
      threads.emplace_back([path] { LoadPlugin(Config::ForPlugin(path)); });
    }
  }
  EXPECT_EQ(*static_cast<int*>(OpenLibrary(Stub("good"), "stub_initialisations")), 1);
  EXPECT_EQ(dlsym(RTLD_DEFAULT, "stub_initialisations"), nullptr);
}

TEST(Loader, SearchesThePathInOrderAndNeverTheCurrentDirectory) {
  const TempFolder folder;
  for (const char* name : {"here.so", "a/p.so", "b/p.so"}) folder.Write(name, "");
  const fs::path before = fs::current_path();
  fs::current_path(folder.path());
  const ScopedVariable path("ASSAY_PLUGIN_PATH", ":" + folder / "b" + "::" + folder / "a");
  EXPECT_EQ(FindPlugin(Config::ForPlugin("p.so")), folder / "b/p.so");
  EXPECT_TRUE(Says(Refusal("here.so"), {"NOT_FOUND", "write ./here.so"}));
  EXPECT_EQ(FindPlugin(Config::ForPlugin("./here.so")), folder / "here.so");
  fs::current_path(before);
}

PJRT_Error* MustNotBeCalled(PJRT_Executable_Fingerprint_Args* /*args*/) {
  ADD_FAILURE();
  return nullptr;
}

TEST(Api, SlotsThatAreNullOrPastTheTableAreUnimplemented) {
  const Api api({.struct_size = offsetof(PJRT_Api, PJRT_Executable_Fingerprint) + 4,
                 .PJRT_Executable_Fingerprint = MustNotBeCalled});
  EXPECT_TRUE(Says(ErrorOf([&] { api.Call(ASSAY_SLOT(PJRT_Executable_Fingerprint), {}); }),
                   {"UNIMPLEMENTED", "PJRT_Executable_Fingerprint"}));
  EXPECT_FALSE(api.CallIfImplemented(ASSAY_SLOT(PJRT_Client_Devices), {}));
}

TEST(Api, StructsHaveTheSizeThatThePluginsVersionExpectsAndZerosPastOurs) {
  const auto api_of = [](int minor) {
    return Api({.struct_size = sizeof(PJRT_Api),
                .pjrt_api_version = {.minor_version = minor},
                .PJRT_Executable_DeserializeAndLoad =
                    [](PJRT_Executable_DeserializeAndLoad_Args* args) -> PJRT_Error* {
                  for (size_t i = sizeof(size_t); i < args->struct_size; ++i)
                    EXPECT_EQ(reinterpret_cast<char*>(args)[i], 0);
                  return nullptr;
                }});
  };
  const auto size_for = [&](int minor) {
    return api_of(minor).Call(ASSAY_SLOT(PJRT_Executable_DeserializeAndLoad), {}).struct_size;
  };
  EXPECT_EQ(size_for(67), 48);
  EXPECT_EQ(size_for(PJRT_API_MINOR), size_t{PJRT_Executable_DeserializeAndLoad_Args_STRUCT_SIZE});
  EXPECT_EQ(size_for(114), 72);
  EXPECT_GT(size_for(500), 72);
}

}  // namespace
}  // namespace assay
