#include <set>

#include "assay/conformance/suites/case_fixture.h"
#include "assay/conformance/suites/raw_calls.h"

namespace assay::suite {
namespace {

using test::Ramp;

ASSAY_CASE("abi/devices/ids", "ABI-3") {
  const Api& api = Raw(device()).api();
  PJRT_Client* const client = Raw(device()).client->client;
  std::set<int> ids;
  for (const Device& each : devices()) {
    PJRT_Device* const raw = Raw(each).device;
    PJRT_DeviceDescription* const description =
        api.Call(ASSAY_SLOT(PJRT_Device_GetDescription), {.device = raw}).device_description;
    const int id =
        api.Call(ASSAY_SLOT(PJRT_DeviceDescription_Id), {.device_description = description}).id;
    EXPECT_TRUE(ids.insert(id).second) << "two devices have the id " << id;
    EXPECT_TRUE(
        api.Call(ASSAY_SLOT(PJRT_Client_LookupDevice), {.client = client, .id = id}).device == raw)
        << "looking up " << id << " gave another device";
    EXPECT_TRUE(api.Call(ASSAY_SLOT(PJRT_Device_IsAddressable), {.device = raw}).is_addressable);
  }
}

ASSAY_CASE("abi/devices/local_ids", "ABI-40") {
  const Api& api = Raw(device()).api();
  PJRT_Client* const client = Raw(device()).client->client;
  const int process =
      api.Call(ASSAY_SLOT(PJRT_Client_ProcessIndex), {.client = client}).process_index;
  for (const Device& each : devices()) {
    SCOPED_TRACE(each.name());
    PJRT_Device* const raw = Raw(each).device;
    PJRT_DeviceDescription* const description =
        api.Call(ASSAY_SLOT(PJRT_Device_GetDescription), {.device = raw}).device_description;
    EXPECT_EQ(api.Call(ASSAY_SLOT(PJRT_DeviceDescription_ProcessIndex),
                       {.device_description = description})
                  .process_index,
              process)
        << "an addressable device must be of the client's own process";
    const int id =
        api.Call(ASSAY_SLOT(PJRT_Device_LocalHardwareId), {.device = raw}).local_hardware_id;
    if (id == -1) continue;  // It has none.
    // Several devices may be parts of one piece of hardware.
    PJRT_Device* const found = api.Call(ASSAY_SLOT(PJRT_Client_LookupAddressableDevice),
                                        {.client = client, .local_hardware_id = id})
                                   .addressable_device;
    ASSERT_TRUE(found != nullptr);
    EXPECT_EQ(
        api.Call(ASSAY_SLOT(PJRT_Device_LocalHardwareId), {.device = found}).local_hardware_id, id);
  }
}

ASSAY_CASE("abi/devices/run_on_each", "ABI-13") {
  const auto input = Ramp<float>(33);
  for (const Device& each : devices()) {
    const Buffer output = Compile(AddOne(input.type()), each)(each.Put(input))[0];
    EXPECT_TRUE(test::BecomesEqualTo(output, Ramp<float>(33, 1))) << "on " << each.name();
    EXPECT_TRUE(
        Raw(each).api().Call(ASSAY_SLOT(PJRT_Buffer_Device), {.buffer = Raw(output)}).device ==
        Raw(each).device)
        << "the result of a program for " << each.name() << " is on another device";
  }
}

ASSAY_CASE("abi/devices/copy_between", "ABI-13", .needs = {Feature::kSeveralDevices}) {
  RequireSeveral(devices());
  const auto contents = Ramp<int32_t>(100'003);
  Buffer buffer = Put(contents);
  for (size_t i = 1; i <= devices().size(); ++i)
    buffer = CopyToDevice(buffer, devices()[i % devices().size()]);
  EXPECT_TRUE(test::BecomesEqualTo(buffer, contents));
}

}  // namespace
}  // namespace assay::suite
