#include "assay/core/config/catalogue.h"

#include "assay/core/base/text.h"
#include "assay/core/config/adapter.h"
#include "assay/core/config/device_filter.h"
#include "assay/core/config/variables.h"
#include "assay/core/testing/support.h"

namespace assay {
namespace {

using testing_support::ErrorOf;
using testing_support::Says;
using testing_support::ScopedVariable;

class CatalogueFile : public testing::Test {
 protected:
  Catalogue Load(const std::string& text) { return Catalogue::Load(folder_.Write("c.toml", text)); }
  std::string Refusal(const std::string& text) {
    return ErrorOf([&] { Load(text); });
  }

  testing_support::TempFolder folder_;
};

TEST_F(CatalogueFile, TheDefaultHasThePromisedNames) {
  const ScopedVariable unset("ASSAY_CONFIG_FILE", std::nullopt);
  const Catalogue catalogue = Catalogue::Load();
  EXPECT_EQ(Join(catalogue.backends, " "), "cpu cuda iree jaxlib level_zero litert opencl xla_cpu");
  EXPECT_EQ(Join(Keys(catalogue.configs), " "),
            "cpu cpu_x8 cuda cuda_emulated iree_cpu iree_vmvx iree_vulkan jaxlib level_zero "
            "level_zero_emulated litert opencl xla_cpu xla_cpu_x8");
}

TEST_F(CatalogueFile, ReadsEveryKeyWithABomAndCrlf) {
  const Config config =
      Load(
          "\xef\xbb\xbf[backends.b]\r\nplugin = 'sub/é.so'\r\npreload = "
          "'x.so'\r\n[configs.c]\r\nbackend = 'b'\r\n"
          "options = { n = 8, l = [1, 2], f = 0.5 }\r\ncompile_options = { fast = true }\r\nenv = "
          "{ A = '${HOME}', B = 1 }\r\n"
          "device = 'gpu:1'\r\nrequires = { device_kind = 'H100', device_count = 2 }\r\nprofile = "
          "'p.toml'\r\n"
          "max_workers = 3\r\ntags = ['t']\r\nopt_in = true\r\nemulated = true\r\n"
          "program_format = 'text'\r\n")
          .configs.at("c");
  EXPECT_EQ(config.plugin, "sub/é.so");
  EXPECT_EQ(config.folder, folder_.path());
  EXPECT_EQ(config.preload, std::vector<std::string>{"x.so"});
  EXPECT_TRUE((config.options ==
               Options{{"n", int64_t{8}}, {"l", std::vector<int64_t>{1, 2}}, {"f", 0.5}}));
  EXPECT_TRUE((config.compile_options == Options{{"fast", true}}));
  EXPECT_EQ(config.env.at("A") + config.env.at("B") + config.device + config.required_device_kind,
            "${HOME}1gpu:1H100");
  EXPECT_EQ(config.program_format, "text");
  EXPECT_EQ(config.profile, folder_ / "p.toml");
  EXPECT_TRUE(config.required_device_count == 2 && config.max_workers == 3 &&
              config.tags.size() == 1 && config.opt_in && config.emulated);
}

TEST_F(CatalogueFile, ABackendMayBeAnAdapter) {
  const std::string config = "[configs.c]\nbackend = 'b'\noptions = { n = 1 }\n[backends.b]\n";
  const auto options_of = [&](const std::string& keys) {
    return CreateOptionsOf(Load(config + keys).configs.at("c"));
  };
  const ScopedVariable usual("ASSAY_PYTHON", "python3.99");
  const ScopedVariable folder("VENV", "env");
  EXPECT_TRUE((options_of("adapter = 'a.py'") == Options{{"n", int64_t{1}},
                                                         {"adapter", folder_ / "a.py"},
                                                         {"python", std::string("python3.99")}}));
  EXPECT_EQ(
      std::get<std::string>(options_of("adapter = 'a.py'\npython = '${VENV}/python'").at("python")),
      folder_ / "env/python");
  EXPECT_TRUE(
      Says(Refusal(config + "adapter = 'a.py'\nplugin = 'p.so'"), {"c.toml:5", "not both"}));
  EXPECT_TRUE(
      Says(Refusal(config + "plugin = 'p.so'\npython = 'p'"), {"c.toml:6", "has an adapter"}));
}

TEST_F(CatalogueFile, IncludesAreRelativeAndLaterEntriesWin) {
  folder_.Write("sub/a.toml", "include = ['default']\n[backends.cpu]\nplugin = './mine.so'\n");
  const Catalogue catalogue =
      Load("include = ['sub/a.toml', 'default']\n[configs.extra]\nbackend = 'cpu'\n");
  for (const char* name : {"extra", "cpu_x8"})
    EXPECT_EQ(catalogue.configs.at(name).folder, folder_ / "sub");
}

TEST_F(CatalogueFile, ErrorsGiveThePlaceAndTheNearestName) {
  EXPECT_TRUE(Says(Refusal("include = 'default'\n[configs.a]\nbackend = 'cpu'\n  optoins = {}"),
                   {"c.toml:4:3", "did you mean 'options'"}));
  EXPECT_TRUE(Says(Refusal("include = 'default'\n[configs.a]\nbackend = 'CUDA'"),
                   {"c.toml:3:11", "did you mean 'cuda'"}));
  EXPECT_TRUE(Says(Refusal("include = 'default'\n[selection]\ndisable_configs = [\n'cpu_8']"),
                   {"c.toml:4:1", "did you mean 'cpu_x8'"}));
  EXPECT_TRUE(Says(Refusal("include = 'default'\n[selection]\nenable_backends = ['cpu_x8']"),
                   {"'cpu_x8' is a config"}));
  EXPECT_TRUE(Says(Refusal("[configs.a]\nbackend = 'b'\ndevice = 'gpuu:0'"),
                   {"c.toml:3:10", "did you mean 'gpu'"}));
  EXPECT_TRUE(Says(Refusal("[configs.a]\nbackend = 'b'\nprogram_format = 'bitecode'"),
                   {"c.toml:3:18", "did you mean 'bytecode'"}));
  EXPECT_TRUE(Says(Refusal("[backend.a]"), {"c.toml:1:2", "did you mean 'backends'"}));
  EXPECT_TRUE(Says(Refusal("[backends.a]"), {"c.toml:1", "needs the key 'plugin'"}));
  EXPECT_TRUE(Says(Refusal("[backends.a]\nplugin = 3"), {"c.toml:2:10", "must be a string"}));
  EXPECT_TRUE(Says(Refusal("[backends.a]\nplugin = '${X'"), {"c.toml:2:10", "not closed"}));
  EXPECT_TRUE(Says(Refusal("[backends.'a b']\nplugin = 'x'"), {"the name 'a b'"}));
  EXPECT_TRUE(Says(Refusal("\n[backends"), {"c.toml:2:"}));
  EXPECT_TRUE(Says(Refusal("include = 'c.toml'"), {"includes itself"}));
  EXPECT_TRUE(Says(Refusal("include = 'gone.toml'"), {"c.toml:1:11", "gone.toml"}));
  EXPECT_TRUE(Says(Refusal("format = 2\nnew_key = 1"), {"needs a newer Assay"}));
}

TEST(Variables, Expand) {
  const ScopedVariable set("ASSAY_TEST_SET", "${x}");
  EXPECT_EQ(ExpandVariables("a${ASSAY_TEST_SET}$$${ASSAY_TEST_UNSET:-b}$c"), "a${x}$b$c");
  EXPECT_EQ(ExpandVariables(EscapeVariables("$${a}$")), "$${a}$");
  EXPECT_TRUE(Says(ErrorOf([] { ExpandVariables("${ASSAY_TEST_UNSET}"); }),
                   {"NOT_FOUND", "ASSAY_TEST_UNSET"}));
}

TEST(DeviceFilter, Parses) {
  EXPECT_TRUE(
      (ParseDeviceFilter("cuda:1, opencl:gpu:0,cpu,2") ==
       std::vector<DeviceTerm>{{"cuda", "", 1}, {"opencl", "gpu", 0}, {"cpu"}, {"", "", 2}}));
  for (const char* bad : {"", "a,", "a:b", "a:-1", ":0", "a:gpu:0:0"})
    EXPECT_THROW(ParseDeviceFilter(bad), Error) << bad;
}

}  // namespace
}  // namespace assay
