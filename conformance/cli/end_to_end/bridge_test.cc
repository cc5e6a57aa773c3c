// The bridge, as an application uses it.
#include <future>
#include <random>
#include <thread>

#include "assay/conformance/cli/testing/adapters.h"
#include "assay/conformance/cli/testing/command.h"
#include "assay/core/assay.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/file.h"
#include "assay/core/runtime/start.h"

namespace assay::testing_support {
namespace {

class Bridge : public CommandTest {
 protected:
  static Device Open(const std::string& adapter, Options options = {}) {
    assay::Config config = assay::Config::ForAdapter(adapter);
    config.python = kPython;
    config.options = std::move(options);
    const ConfigStatus status = StartConfig(config);
    if (status.devices.empty()) Invalid("{}", status.cause);
    return status.devices[0];
  }

  static Program Apply(const std::string& op) {
    return Program(fmt::format(R"(func.func @main(%x: tensor<2xi32>) -> tensor<2xi32> {{
      %0 = {} %x : tensor<2xi32>
      return %0 : tensor<2xi32>
    }})",
                               op));
  }

  const Array<int32_t> given_{{2}, {1, -2}};
  const Array<int32_t> negated_{{2}, {-1, 2}};
};

TEST_F(Bridge, CarriesEveryBitOfEveryType) {
  const Device device = Open(kToyAdapter);
  std::mt19937 random(1);
  for (const ElementInfo& info : kElementTypes) {
    for (const Dims& dims : {Dims{}, Dims{3, 0}, Dims{7, 1, 10'000}}) {
      HostArray array({info.type, dims});
      const unsigned mask = info.type == ElementType::kBool ? 1 : 0xff;
      for (std::byte& each : array.bytes()) each = static_cast<std::byte>(random() & mask);
      const std::string type = array.type().ToString();
      const Executable identity = device.Compile(Program(fmt::format(
          "func.func @main(%x: {0}, %y: {0}) -> ({0}, {0}) {{ return %x, %y : {0}, {0} }}", type)));
      const HostArray zeros(array.type());
      const std::vector<Buffer> results = identity(device.Put(zeros), device.Put(array));
      EXPECT_TRUE(results[0].ToHost() == zeros && results[1].ToHost() == array) << type;
    }
  }
}

TEST_F(Bridge, KeepsAnArgumentThatTheAdapterWritesToAndServesManyThreads) {
  // The adapter outlives the thread that started it.
  const Device device = std::async(std::launch::async, [] { return Open(kToyAdapter); }).get();
  const Buffer input = device.Put(given_);
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (int i = 0; i < 20; ++i)
        EXPECT_TRUE(device.Compile(Apply("stablehlo.negate"))(input)[0].ToHost() == negated_);
    });
  }
}

TEST_F(Bridge, GivesACrashAsAnErrorAndStartsTheAdapterAgain) {
  const Device device = Open(kToyAdapter, {{"fault", std::string("vanishes")}});
  const Buffer input = device.Put(given_);
  const Executable negate = device.Compile(Apply("stablehlo.negate"));
  EXPECT_TRUE(Says(ErrorOf([&] { device.Compile(Apply("stablehlo.abs"))(input)[0].ToHost(); }),
                   {"ABORTED", "toy.py exited with status 3 as it ran the program"}));
  EXPECT_TRUE(negate(input)[0].ToHost() == negated_);
}

TEST_F(Bridge, TellsTheAdapterAllOfAProgramThatAssayCannotRead) {
  folder_.Write("neighbour.py", "WORD = 'beside'");
  const std::string adapter = folder_.Write("numpy.py",
                                            "\xef\xbb\xbf"
                                            R"(
import numpy, neighbour
def compile(p):
    try:
        start = p.bytecode[:2]
    except NotImplementedError:
        start = None
    raise NotImplementedError(f"{p.inputs[0].shape} {p.outputs[0].dtype} {start} "
                              f"{'acme.twist' in p.text} {p.options} {neighbour.WORD} {numpy.e:.1f}")
)");
  const Device device = Open(
      adapter,
      {{"a", true}, {"b", 0.5}, {"c", Dims{1, 2}}, {"d", int64_t{3}}, {"e", std::string("4")}});
  const std::string options = "{'a': True, 'b': 0.5, 'c': [1, 2], 'd': 3, 'e': '4'} beside 2.7";
  EXPECT_TRUE(Says(ErrorOf([&] { device.Compile(Apply("acme.twist by <3> of")); }),
                   {"UNIMPLEMENTED", "(2,) int32 None True " + options}));
  EXPECT_TRUE(Says(ErrorOf([&] { device.Compile(Apply("stablehlo.abs")); }), {"b'ML' False"}));
}

TEST_F(Bridge, RunsJaxOnACompilerThatKnowsNoShardy) {
  folder_.Write("acme.py", ReadFile(ASSAY_BUILD_DIR "/lib/assay/adapters/jaxlib.py") + R"(
inner = compile
def compile(program):
    assert "sdy" not in program.text and b"sdy" not in program.bytecode
    return inner(program)
)");
  folder_.Write("model.py", R"(
import jax
import numpy
def model():
    return jax.grad(lambda x: jax.numpy.tanh(x).sum())(jax.random.uniform(jax.random.key(0), [3]))
bridged = model()
rows = jax.NamedSharding(jax.sharding.Mesh(jax.devices(), "x"), jax.P("x"))
double = jax.jit(lambda x: x * 2, in_shardings=rows)
if "sdy.mesh" in double.lower(bridged).as_text():
    print("With a mesh:", double(numpy.ones(3, "float32")))
with jax.default_device(jax.devices("cpu")[0]):
    print(bridged.device, numpy.allclose(numpy.array(bridged), numpy.array(model()), rtol=1e-6))
)");
  const Outcome outcome = Shell(fmt::format(
      "PJRT_NAMES_AND_LIBRARY_PATHS='acme:{0}/lib/assay/libassay_bridge.so' JAX_PLATFORMS=acme,cpu "
      "JAX_PJRT_CLIENT_CREATE_OPTIONS='adapter:acme.py;python:{1}' '{1}' model.py",
      ASSAY_BUILD_DIR, kPython));
  EXPECT_TRUE(Exits(outcome, 0));
  EXPECT_TRUE(Says(outcome.out, {"With a mesh: [2. 2. 2.]", "acme:0 True"}));
}

TEST_F(Bridge, HasNoneOfAssaysCompiler) {
  const auto has_it = [&](const std::string& plugin) {
    return Shell("nm -C '" ASSAY_BUILD_DIR "/lib/assay/libassay_" + plugin +
                 ".so' | grep -c 'assay::compiler::Compile('")
               .status == 0;
  };
  EXPECT_TRUE(has_it("cpu"));
  EXPECT_FALSE(has_it("bridge"));
}

}  // namespace
}  // namespace assay::testing_support
