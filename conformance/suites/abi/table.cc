// The table of calls.
#include <set>

#include "assay/conformance/suites/case_fixture.h"
#include "assay/conformance/suites/raw_calls.h"
#include "assay/core/base/text.h"
#include "assay/core/loader/extensions.h"

namespace assay::suite {
namespace {

// The digits put these in the order in which they build on each other.
ASSAY_CASE("abi/smoke/1_transfer", "ABI-33") {
  const auto array = test::Ramp<float>(4);
  EXPECT_TRUE(test::IsEqualTo(Put(array).ToHost(), array));
}

ASSAY_CASE("abi/smoke/2_compile", "ABI-33") { Compile(AddTwo(4)); }

ASSAY_CASE("abi/smoke/3_run", "ABI-33") {
  const std::vector<HostArray> sums =
      Run(AddTwo(4), {test::Ramp<float>(4), test::Ramp<float>(4, 1)});
  ASSERT_EQ(sums.size(), 1);
  EXPECT_TRUE(test::IsEqualTo(sums[0], Array<float>({4}, {1, 3, 5, 7})));
}

ASSAY_CASE("abi/table/core_calls", "ABI-2") {
  const Api& api = Raw(device()).api();
  std::vector<std::string> missing;
#define ASSAY_REQUIRE_CALL(name) \
  if (api.table().name == nullptr) missing.emplace_back(#name)
  ASSAY_REQUIRE_CALL(PJRT_Error_Destroy);
  ASSAY_REQUIRE_CALL(PJRT_Error_Message);
  ASSAY_REQUIRE_CALL(PJRT_Error_GetCode);
  ASSAY_REQUIRE_CALL(PJRT_Plugin_Initialize);
  ASSAY_REQUIRE_CALL(PJRT_Event_Destroy);
  ASSAY_REQUIRE_CALL(PJRT_Event_IsReady);
  ASSAY_REQUIRE_CALL(PJRT_Event_Error);
  ASSAY_REQUIRE_CALL(PJRT_Event_Await);
  ASSAY_REQUIRE_CALL(PJRT_Event_OnReady);
  ASSAY_REQUIRE_CALL(PJRT_Client_Destroy);
  ASSAY_REQUIRE_CALL(PJRT_Client_PlatformName);
  ASSAY_REQUIRE_CALL(PJRT_Client_AddressableDevices);
  ASSAY_REQUIRE_CALL(PJRT_Client_Compile);
  ASSAY_REQUIRE_CALL(PJRT_Client_BufferFromHostBuffer);
  ASSAY_REQUIRE_CALL(PJRT_Buffer_Destroy);
  ASSAY_REQUIRE_CALL(PJRT_Buffer_ElementType);
  ASSAY_REQUIRE_CALL(PJRT_Buffer_Dimensions);
  ASSAY_REQUIRE_CALL(PJRT_Buffer_ToHostBuffer);
  ASSAY_REQUIRE_CALL(PJRT_Buffer_ReadyEvent);
  ASSAY_REQUIRE_CALL(PJRT_Executable_Destroy);
  ASSAY_REQUIRE_CALL(PJRT_Executable_NumOutputs);
  ASSAY_REQUIRE_CALL(PJRT_LoadedExecutable_Destroy);
  ASSAY_REQUIRE_CALL(PJRT_LoadedExecutable_GetExecutable);
  ASSAY_REQUIRE_CALL(PJRT_LoadedExecutable_Execute);
#undef ASSAY_REQUIRE_CALL
  if (!missing.empty())
    FAIL() << "these slots are null, or past the table's struct_size: " << Join(missing, ", ");
}

ASSAY_CASE("abi/table/attributes", "ABI-14") {
  const auto out = Raw(device()).api().Call(ASSAY_SLOT(PJRT_Plugin_Attributes), {});
  ASSERT_TRUE(out.attributes != nullptr || out.num_attributes == 0);
  std::set<std::string> names;
  for (const PJRT_NamedValue& value : std::span(out.attributes, out.num_attributes)) {
    ASSERT_TRUE(value.name != nullptr && value.name_size > 0) << "an attribute has no name";
    const std::string name(value.name, value.name_size);
    EXPECT_TRUE(names.insert(name).second) << name << " is given twice";
    const bool has_items =
        value.type == PJRT_NamedValue_kString || value.type == PJRT_NamedValue_kInt64List;
    EXPECT_FALSE(has_items && value.value_size > 0 && value.string_value == nullptr)
        << name << " has a size but no data";
  }
}

ASSAY_CASE("abi/table/extensions", "ABI-16") {
  const std::vector<const void*> extensions = ListExtensions(Raw(device()).api());
  ASSERT_LT(extensions.size(), kMostExtensions) << "the chain of extensions has no end";
  for (const void* const extension : extensions) {
    EXPECT_GE(HeaderOf(extension).struct_size, sizeof(ExtensionHeader))
        << "for the extension of type " << HeaderOf(extension).type;
  }
}

ASSAY_CASE("abi/destroy/null", "ABI-8") {
  const Api& api = Raw(device()).api();
  const auto destroy_null = [&](const auto& slot) {
    try {
      api.CallIfImplemented(slot, {});
    } catch (const Error& error) {
      ADD_FAILURE() << slot.name << " of null gave " << error.ToString();
    }
  };
  destroy_null(ASSAY_SLOT(PJRT_Event_Destroy));
  destroy_null(ASSAY_SLOT(PJRT_Buffer_Destroy));
  destroy_null(ASSAY_SLOT(PJRT_Executable_Destroy));
  destroy_null(ASSAY_SLOT(PJRT_LoadedExecutable_Destroy));
  destroy_null(ASSAY_SLOT(PJRT_Client_Destroy));
  Padded<PJRT_Error_Destroy_Args> no_error{{.struct_size = PJRT_Error_Destroy_Args_STRUCT_SIZE}};
  if (api.table().PJRT_Error_Destroy != nullptr) api.table().PJRT_Error_Destroy(&no_error.value);
}

}  // namespace
}  // namespace assay::suite
