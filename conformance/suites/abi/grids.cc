// One executable on several devices.
#include <future>

#include "assay/conformance/suites/case_fixture.h"
#include "assay/conformance/suites/raw_calls.h"
#include "assay/conformance/suites/spread_program.h"
#include "assay/conformance/suites/workloads.h"
#include "assay/core/ir/text/printer.h"

namespace assay::suite {
namespace {

constexpr int64_t kRowLength = 5;
const ArrayType kRow{ElementType::kI32, {kRowLength}};

HostArray RowOf(size_t replica) {
  return test::Ramp<int32_t>(kRowLength, static_cast<int32_t>(10 * replica));
}

std::vector<std::vector<Buffer>> RowsOn(const std::vector<Device>& devices) {
  std::vector<std::vector<Buffer>> arguments;
  arguments.reserve(devices.size());
  for (const Device& device : devices) arguments.push_back({device.Put(RowOf(arguments.size()))});
  return arguments;
}

ASSAY_CASE("abi/grid/default_assignment", "ABI-44") {
  const auto count = static_cast<int>(devices().size());
  std::vector<int> ids(count + 1, -1);
  Raw(device()).api().Call(ASSAY_SLOT(PJRT_Client_DefaultDeviceAssignment),
                           {.client = Raw(device()).client->client,
                            .num_replicas = count,
                            .num_partitions = 1,
                            .default_assignment_size = ids.size(),
                            .default_assignment = ids.data()});
  EXPECT_EQ(ids.back(), -1) << "it wrote more than one id for each replica";
  ids.pop_back();
  EXPECT_EQ(std::set(ids.begin(), ids.end()).size(), ids.size()) << "it gave a device twice";
  const auto all = Raw(device()).api().Call(ASSAY_SLOT(PJRT_Client_Devices),
                                            {.client = Raw(device()).client->client});
  if (all.num_devices != ids.size()) return;  // The config has only some of them.
  for (const Device& each : devices())
    EXPECT_EQ(std::ranges::count(ids, each.id()), 1) << "it left out " << each.name();
}

ASSAY_CASE("abi/grid/own_arguments", "ABI-44", .needs = {Feature::kSeveralDevices}) {
  RequireSeveral(devices());
  ir::Module module = AddOne(kRow);
  ir::Grid{.replicas = std::ssize(devices())}.AddTo(module);
  const GridExecutable add_one = GridExecutable::Compile(Program(ir::Print(module)), devices());
  const std::vector<Executable::Execution> executions = add_one.Launch(RowsOn(devices()));
  for (size_t i = 0; i < executions.size(); ++i) {
    const Buffer& output = executions[i].outputs.at(0);
    EXPECT_TRUE(test::BecomesEqualTo(
        output, test::Ramp<int32_t>(kRowLength, static_cast<int32_t>(10 * i + 1))));
    EXPECT_TRUE(
        Raw(device()).api().Call(ASSAY_SLOT(PJRT_Buffer_Device), {.buffer = Raw(output)}).device ==
        Raw(devices()[i]).device)
        << "the result of replica " << i << " is on another device";
  }
}

// The replicas are the devices backwards, so a replica's number is not its device's.
ASSAY_CASE("abi/grid/named_devices", "ABI-44", .needs = {Feature::kSeveralDevices}) {
  RequireSeveral(devices());
  const std::vector<Device> backwards(devices().rbegin(), devices().rend());
  const size_t count = backwards.size();
  const GridExecutable pass_on = GridExecutable::Compile(
      Program(
          ir::Print(AmongAllReplicas(ir::OpKind::kCollectivePermute, kRow, std::ssize(backwards)))),
      backwards);
  const Api& api = Raw(device()).api();
  const auto described = internal::Describe(Raw(pass_on));
  EXPECT_EQ(api.Call(ASSAY_SLOT(PJRT_Executable_NumReplicas), {.executable = described.object})
                .num_replicas,
            count);
  const auto listed = api.Call(ASSAY_SLOT(PJRT_LoadedExecutable_AddressableDevices),
                               {.executable = Raw(pass_on).object});
  ASSERT_EQ(listed.num_addressable_devices, count);
  // The header leaves the order open, but the lists of a launch follow it, and JAX relies on this.
  for (size_t i = 0; i < count; ++i)
    ASSERT_TRUE(listed.addressable_devices[i] == Raw(backwards[i]).device) << "for replica " << i;

  const std::vector<Executable::Execution> executions = pass_on.Launch(RowsOn(backwards));
  for (size_t i = 0; i < count; ++i)
    EXPECT_TRUE(test::BecomesEqualTo(executions[(i + 1) % count].outputs.at(0), RowOf(i)));
}

// Each launch has a thread, since it may wait for the other.
ASSAY_CASE("abi/grid/launch_each_device", "ABI-44", .needs = {Feature::kSeveralDevices},
           .isolation = Isolation::kFresh) {
  const std::vector<Device> pair = FirstDevices(devices(), 2);
  const GridExecutable swap = GridExecutable::Compile(
      Program(ir::Print(AmongAllReplicas(ir::OpKind::kCollectivePermute, kRow, 2))), pair);
  const std::vector<std::vector<Buffer>> arguments = RowsOn(pair);
  const auto launch = [&](size_t replica) {
    Padded<PJRT_ExecuteOptions> options = Raw(swap).options;
    options.value.launch_id = 7;
    PJRT_Buffer* const input = Raw(arguments[replica][0]);
    PJRT_Buffer* const* const inputs = &input;
    PJRT_Buffer* output = nullptr;
    PJRT_Buffer** const outputs = &output;
    Raw(device()).api().Call(ASSAY_SLOT(PJRT_LoadedExecutable_Execute),
                             {.executable = Raw(swap).object,
                              .options = &options.value,
                              .argument_lists = &inputs,
                              .num_devices = 1,
                              .num_args = 1,
                              .output_lists = &outputs,
                              .execute_device = Raw(pair[replica]).device});
    return internal::Adopt(internal::Access::Handle(pair[replica]), output);
  };
  context().WithDeadline("a run that was launched one device at a time", [&] {
    std::future<Buffer> second = std::async(std::launch::async, launch, 1);
    const Buffer first = launch(0);
    EXPECT_TRUE(test::BecomesEqualTo(second.get(), RowOf(0)));
    EXPECT_TRUE(test::BecomesEqualTo(first, RowOf(1)));
  });
}

}  // namespace
}  // namespace assay::suite
