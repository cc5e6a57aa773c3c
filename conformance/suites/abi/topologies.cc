// Describing devices without running on them, and compiling for such a description.
#include "assay/conformance/suites/case_fixture.h"
#include "assay/conformance/suites/raw_calls.h"
#include "assay/conformance/suites/workloads.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/pjrt_types.h"
#include "assay/core/base/text.h"
#include "assay/core/ir/text/printer.h"
#include "assay/core/runtime/program_format.h"

namespace assay::suite {
namespace {

PJRT_TopologyDescription* TopologyOf(const Device& device) {
  return Raw(device)
      .api()
      .Call(ASSAY_SLOT(PJRT_Client_TopologyDescription), {.client = Raw(device).client->client})
      .topology;
}

std::shared_ptr<PJRT_TopologyDescription> OwnedTopology(const Api& api,
                                                        PJRT_TopologyDescription* made) {
  if (made == nullptr)
    Fail(ErrorCode::kInternal, "the plugin reported success but gave no topology");
  return {made, [&api](PJRT_TopologyDescription* topology) {
            api.Release(ASSAY_SLOT(PJRT_TopologyDescription_Destroy), {.topology = topology});
          }};
}

std::string PlatformOf(const Api& api, const PJRT_TopologyDescription* topology) {
  const auto out =
      api.Call(ASSAY_SLOT(PJRT_TopologyDescription_PlatformName), {.topology = topology});
  return {out.platform_name, out.platform_name_size};
}

Dims DeviceIdsOf(const Api& api, const PJRT_TopologyDescription* topology) {
  const auto out =
      api.Call(ASSAY_SLOT(PJRT_TopologyDescription_GetDeviceDescriptions), {.topology = topology});
  Dims ids;
  for (PJRT_DeviceDescription* const description :
       std::span(out.descriptions, out.num_descriptions))
    ids.push_back(
        api.Call(ASSAY_SLOT(PJRT_DeviceDescription_Id), {.device_description = description}).id);
  std::ranges::sort(ids);
  return ids;
}

// A plugin may have a topology and yet no compiler for one, which XLA reports as NOT_FOUND.
template <typename Args>
Args CallCompiler(const Api& api, const Slot<Args>& slot, const std::type_identity_t<Args>& args) {
  try {
    return api.Call(slot, args);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::kNotFound) Unimplemented("{}", error.what());
    throw;
  }
}

ASSAY_CASE("abi/topology/of_client", "ABI-42") {
  const Api& api = Raw(device()).api();
  PJRT_TopologyDescription* const topology = TopologyOf(device());
  EXPECT_EQ(PlatformOf(api, topology), device().platform());
  const auto version =
      api.Call(ASSAY_SLOT(PJRT_TopologyDescription_PlatformVersion), {.topology = topology});
  EXPECT_TRUE(version.platform_version != nullptr || version.platform_version_size == 0);
  const auto attributes =
      api.Call(ASSAY_SLOT(PJRT_TopologyDescription_Attributes), {.topology = topology});
  EXPECT_TRUE(attributes.attributes != nullptr || attributes.num_attributes == 0);
  const Dims ids = DeviceIdsOf(api, topology);
  for (const Device& each : devices())
    EXPECT_EQ(std::ranges::count(ids, each.id()), 1)
        << "it must describe " << each.name() << " once";
}

ASSAY_CASE("abi/topology/serialize", "ABI-42", .isolation = Isolation::kFresh) {
  const Api& api = Raw(device()).api();
  PJRT_TopologyDescription* const topology = TopologyOf(device());
  const auto out = api.Call(ASSAY_SLOT(PJRT_TopologyDescription_Serialize), {.topology = topology});
  const std::string bytes(out.serialized_bytes, out.serialized_bytes_size);
  out.serialized_topology_deleter(out.serialized_topology);
  const auto copy = OwnedTopology(
      api,
      CallCompiler(api, ASSAY_SLOT(PJRT_TopologyDescription_Deserialize),
                   {.serialized_topology = bytes.data(), .serialized_topology_size = bytes.size()})
          .topology);
  EXPECT_EQ(PlatformOf(api, copy.get()), PlatformOf(api, topology));
  EXPECT_EQ(ToString(DeviceIdsOf(api, copy.get())), ToString(DeviceIdsOf(api, topology)));
}

// Names and options are each plugin's own, so it may refuse these with any error.
ASSAY_CASE("abi/topology/create", "ABI-42", .isolation = Isolation::kFresh) {
  const Api& api = Raw(device()).api();
  const std::vector<PJRT_NamedValue> options = ToPjrt(device().config().options);
  PJRT_TopologyDescription* made = nullptr;
  if (const std::optional<Error> refusal = ErrorFrom([&] {
        made =
            api.Call(ASSAY_SLOT(PJRT_TopologyDescription_Create), {.topology_name = "",
                                                                   .create_options = options.data(),
                                                                   .num_options = options.size()})
                .topology;
      }))
    Unimplemented("it has no topology without a name: {}", refusal->what());
  const auto topology = OwnedTopology(api, made);
  EXPECT_NE(PlatformOf(api, topology.get()), "");
  EXPECT_FALSE(DeviceIdsOf(api, topology.get()).empty());
}

ASSAY_CASE("abi/topology/compile_ahead", "ABI-42", .isolation = Isolation::kFresh) {
  const Api& api = Raw(device()).api();
  std::string code =
      internal::InFormat(device(), Program(ir::Print(AddOne({ElementType::kF32, {8}}))),
                         internal::ChosenFormat(device()))
          .code;
  const Padded<PJRT_Program> program{
      {.struct_size = api.StructSize<PJRT_Program>(PJRT_Program_STRUCT_SIZE),
       .code = code.data(),
       .code_size = code.size(),
       .format = "mlir",
       .format_size = 4}};
  const std::string options =
      EncodeCompileOptions(device().id(), device().config().compile_options);
  PJRT_Executable* const made = CallCompiler(api, ASSAY_SLOT(PJRT_Compile),
                                             {.topology = TopologyOf(device()),
                                              .program = &program.value,
                                              .compile_options = options.data(),
                                              .compile_options_size = options.size()})
                                    .executable;
  const internal::Owned executable(internal::Access::Handle(device()), made);
  const auto out =
      api.Call(ASSAY_SLOT(PJRT_Executable_Serialize), {.executable = executable.object});
  const std::string bytes(out.serialized_bytes, out.serialized_bytes_size);
  out.serialized_executable_deleter(out.serialized_executable);
  EXPECT_TRUE(
      test::BecomesEqualTo(internal::Deserialize(device(), bytes)(Put(test::Ramp<float>(8))).at(0),
                           test::Ramp<float>(8, 1)));
}

// With one host, all that there is to tell a client is that it is itself connected.
ASSAY_CASE("abi/topology/process_info", "ABI-50", .isolation = Isolation::kFresh) {
  const Api& api = Raw(device()).api();
  PJRT_Client* const client = Raw(device()).client->client;
  PJRT_ProcessInfo self{
      .struct_size = PJRT_ProcessInfo_STRUCT_SIZE,
      .task_id = api.Call(ASSAY_SLOT(PJRT_Client_ProcessIndex), {.client = client}).process_index,
      .incarnation_id = 1,
      .state = PJRT_ProcessState_kConnected};
  api.Call(ASSAY_SLOT(PJRT_Client_UpdateGlobalProcessInfo),
           {.client = client, .process_infos = &self, .num_process_infos = 1});
  ExpectWorking(device(), "after it was told of its own process");
}

}  // namespace
}  // namespace assay::suite
