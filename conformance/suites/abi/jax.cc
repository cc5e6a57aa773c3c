// JAX can load this: the calls that JAX 0.10.2 makes to start, move an array, run jit(f) and exit,
// in its order. ci/jax/calls.py checks against JAX itself that none is missing here, and none
// extra.
#include <algorithm>
#include <array>
#include <cstring>
#include <map>

#include "assay/conformance/suites/abi/jax_calls.h"
#include "assay/conformance/suites/case_fixture.h"
#include "assay/conformance/suites/raw_calls.h"
#include "assay/core/base/compile_options.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/pjrt_types.h"
#include "assay/core/ir/build_ops.h"
#include "assay/core/loader/extensions.h"
#include "assay/core/runtime/program_format.h"

namespace assay::suite {
namespace {

using Floats = std::array<float, 6>;

// It is lent to the plugin for as long as that likes.
alignas(64) constexpr Floats kInput = {0, 1, 2, 3, 4, 5};
constexpr std::array<int64_t, 2> kDims = {2, 3};

// jax.jit(lambda x: x * x + 1)
constexpr const char* kProgram = R"(
module @jit_f attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%x: tensor<2x3xf32>) -> (tensor<2x3xf32> {jax.result_info = "result"}) {
    %square = stablehlo.multiply %x, %x : tensor<2x3xf32>
    %one = stablehlo.constant dense<1.0> : tensor<f32>
    %ones = stablehlo.broadcast_in_dim %one, dims = [] : (tensor<f32>) -> tensor<2x3xf32>
    %sum = stablehlo.add %square, %ones : tensor<2x3xf32>
    return %sum : tensor<2x3xf32>
  }
})";

// The fields that JAX sets besides the devices, but for XLA's debug options. A message that follows
// another is merged into it.
std::string CompileOptionsLikeJax(const Device& device) {
  using std::string_literals::operator""s;
  const std::string minus_one = std::string(9, '\xff') + '\x01';
  const std::string build = "\x08" + minus_one +  // device_ordinal
                            "\x30\x01"            // use_spmd_partitioning
                            "\x62\x01\x01"        // allow_spmd_sharding_propagation_to_output
                            "\x92\x01\x01\x01"    // and to parameters
                            "\x98\x01\x01"        // use_shardy_partitioner
                            "\xb8\x01\x01"s;      // process_count
  return EncodeCompileOptions(Raw(device).id, device.config().compile_options) + '\x1a' +
         static_cast<char>(build.size()) + build + '\x28' + minus_one;  // profile_version
}

// JAX makes this call, which is newer than our header, if the table has room for it.
constexpr int kGetAttributesMinor = 92;

struct GetAttributesArgs {
  size_t struct_size = sizeof(GetAttributesArgs);
  PJRT_Extension_Base* extension_start;
  PJRT_Device* device;
  const PJRT_NamedValue* attributes;
  size_t num_attributes;
  void* owner;
  void (*deleter)(void* owner);
};

template <typename T>
bool Contains(std::span<T* const> list, const T* item) {
  return std::ranges::find(list, item) != list.end();
}

// The worker's client, seen as JAX would see it.
class Jax : JaxCalls {
 public:
  explicit Jax(const Device& device)
      : JaxCalls(Raw(device).api()),
        device_(device),
        client_(Raw(device).client->client),
        raw_device_(Raw(device).device) {}

  void Start() {
    EXPECT_GE(api().minor_version(), 29) << "JAX refuses a plugin that is older than PJRT 0.29";
    CheckInitialize();
    if (const auto out = Try(ASSAY_SLOT(PJRT_Client_TopologyDescription), {.client = client_})) {
      Expect(ASSAY_SLOT(PJRT_TopologyDescription_PlatformVersion), {.topology = out->topology});
      Expect(ASSAY_SLOT(PJRT_TopologyDescription_PlatformName), {.topology = out->topology});
      Expect(ASSAY_SLOT(PJRT_TopologyDescription_Attributes), {.topology = out->topology});
    }
    Expect(ASSAY_SLOT(PJRT_Client_PlatformVersion), {.client = client_});
    Expect(ASSAY_SLOT(PJRT_Client_PlatformName), {.client = client_});
    ListDevices();
    ListMemories();
    CheckVersions();
    for (PJRT_Device* const device : devices_) DescribeDevice(device);
    for (PJRT_Memory* const memory : memories_)
      Expect(ASSAY_SLOT(PJRT_Memory_Kind), {.memory = memory});
    for (PJRT_Device* const device : addressable_) {
      EXPECT_TRUE(Contains(memories_, DefaultMemory(device)))
          << "PJRT_Device_DefaultMemory gave a memory that the client does not list";
    }
  }

  // jax.device_put
  PJRT_Buffer* Put() {
    constexpr std::array<int64_t, 2> kStrides = {12, 4};
    const auto out = Need(ASSAY_SLOT(PJRT_Client_BufferFromHostBuffer),
                          {.client = client_,
                           .data = kInput.data(),
                           .type = PJRT_Buffer_Type_F32,
                           .dims = kDims.data(),
                           .num_dims = kDims.size(),
                           .byte_strides = kStrides.data(),
                           .num_byte_strides = kStrides.size(),
                           .host_buffer_semantics = PJRT_HostBufferSemantics_kImmutableZeroCopy,
                           .memory = DefaultMemory(raw_device_)});
    Watch(out.done_with_host_buffer, "PJRT_Client_BufferFromHostBuffer");
    CheckPlace(out.buffer);
    return out.buffer;
  }

  // numpy.asarray, after block_until_ready
  Floats Get(PJRT_Buffer* buffer) {
    CheckAlive(buffer);
    AwaitReady(buffer);
    const bool is_on_cpu = Need(ASSAY_SLOT(PJRT_Buffer_IsOnCpu), {.buffer = buffer}).is_on_cpu;
    if (const auto out = Expect(ASSAY_SLOT(PJRT_Buffer_ElementType), {.buffer = buffer})) {
      EXPECT_EQ(out->type, PJRT_Buffer_Type_F32) << "from PJRT_Buffer_ElementType";
    }
    if (const auto out = Expect(ASSAY_SLOT(PJRT_Buffer_Dimensions), {.buffer = buffer})) {
      EXPECT_EQ(ToString(Dims(out->dims, out->dims + out->num_dims)), "[2, 3]")
          << "from PJRT_Buffer_Dimensions";
    }
    return is_on_cpu ? ReadInPlace(buffer) : Download(buffer);
  }

  // Array.delete, and then the end of the object.
  void Drop(PJRT_Buffer* buffer) {
    Expect(ASSAY_SLOT(PJRT_Buffer_Delete), {.buffer = buffer});
    if (const auto event = ready_events_.find(buffer); event != ready_events_.end())
      Expect(ASSAY_SLOT(PJRT_Event_Destroy), {.event = event->second});
    Expect(ASSAY_SLOT(PJRT_Buffer_Destroy), {.buffer = buffer});
  }

  // jax.jit(f)(x), and then the end of the executable.
  PJRT_Buffer* Jit(std::string code, PJRT_Buffer* argument) {
    AskForCacheKey();
    const Padded<PJRT_Program> program{{.struct_size = PJRT_Program_STRUCT_SIZE,
                                        .code = code.data(),
                                        .code_size = code.size(),
                                        .format = "mlir",
                                        .format_size = 4}};
    const std::string options = CompileOptionsLikeJax(device_);
    PJRT_LoadedExecutable* const loaded =
        Need(ASSAY_SLOT(PJRT_Client_Compile), {.client = client_,
                                               .program = &program.value,
                                               .compile_options = options.data(),
                                               .compile_options_size = options.size()})
            .executable;
    PJRT_Executable* const executable =
        Need(ASSAY_SLOT(PJRT_LoadedExecutable_GetExecutable), {.loaded_executable = loaded})
            .executable;
    CheckDevices(loaded);
    DescribeExecutable(executable);
    CheckAlive(argument);
    PJRT_Buffer* const result = Execute(loaded, executable, argument);
    CheckPlace(result);
    Expect(ASSAY_SLOT(PJRT_Executable_Destroy), {.executable = executable});
    Expect(ASSAY_SLOT(PJRT_LoadedExecutable_Destroy), {.executable = loaded});
    return result;
  }

  // The process can do nothing more with the plugin.
  void Exit() {
    Expect(ASSAY_SLOT(PJRT_Client_Destroy), {.client = client_});
    // The runtime must not destroy it again.
    PJRT_Api table = api().table();
    table.PJRT_Client_Destroy = nullptr;
    const_cast<Api&>(api()) = Api(table);
  }

 private:
  // The runtime has made this call, and the header allows it only once.
  void CheckInitialize() {
    const auto slot = ASSAY_SLOT(PJRT_Plugin_Initialize);
    if (Raw(device_).client->plugin.has_initialize) return;
    const Error error(ErrorCode::kUnimplemented, "an error");
    ADD_FAILURE() << Refusal(slot.name, api().Has(slot) ? &error : nullptr).what();
  }

  void ReadAttributes(PJRT_Device* device) {
    Expect(ASSAY_SLOT(PJRT_DeviceDescription_Attributes),
           {.device_description = DescriptionOf(device)});
    if (api().minor_version() < kGetAttributesMinor) return;
    if (const auto out = Later("PJRT_Device_GetAttributes", Api::kGetAttributesPlace,
                               GetAttributesArgs{.device = device})) {
      ASSERT_TRUE(out->deleter != nullptr)
          << "JAX calls the deleter of PJRT_Device_GetAttributes, which is null";
      out->deleter(out->owner);
    }
  }

  PJRT_DeviceDescription* DescriptionOf(PJRT_Device* device) {
    return Need(ASSAY_SLOT(PJRT_Device_GetDescription), {.device = device}).device_description;
  }

  PJRT_Memory* DefaultMemory(PJRT_Device* device) {
    return Need(ASSAY_SLOT(PJRT_Device_DefaultMemory), {.device = device}).memory;
  }

  // JAX keeps a table of the devices and one of the memories, and aborts on any that is not there.
  void ListDevices() {
    const auto all = Need(ASSAY_SLOT(PJRT_Client_Devices), {.client = client_});
    devices_ = {all.devices, all.num_devices};
    for (PJRT_Device* const device : devices_) ReadAttributes(device);
    const auto own = Need(ASSAY_SLOT(PJRT_Client_AddressableDevices), {.client = client_});
    addressable_ = {own.addressable_devices, own.num_addressable_devices};
    for (PJRT_Device* const device : addressable_) {
      EXPECT_TRUE(Contains(devices_, device))
          << "PJRT_Client_AddressableDevices gave a device that PJRT_Client_Devices did not";
    }
  }

  void ListMemories() {
    const auto all = Need(ASSAY_SLOT(PJRT_Client_AddressableMemories), {.client = client_});
    memories_ = {all.addressable_memories, all.num_addressable_memories};
    for (PJRT_Device* const device : addressable_) {
      const auto own = Need(ASSAY_SLOT(PJRT_Device_AddressableMemories), {.device = device});
      for (PJRT_Memory* const memory : std::span(own.memories, own.num_memories)) {
        EXPECT_TRUE(Contains(memories_, memory))
            << "PJRT_Device_AddressableMemories gave a memory that the client does not list";
      }
    }
    for (PJRT_Memory* const memory : memories_) {
      const auto users = Need(ASSAY_SLOT(PJRT_Memory_AddressableByDevices), {.memory = memory});
      for (PJRT_Device* const device : std::span(users.devices, users.num_devices)) {
        EXPECT_TRUE(Contains(devices_, device))
            << "PJRT_Memory_AddressableByDevices gave a device that the client does not list";
      }
    }
  }

  // A plugin need not announce a version. It then gets a recent one of JAX's choosing.
  void CheckVersions() {
    const auto out = Expect(ASSAY_SLOT(PJRT_Plugin_Attributes), {});
    if (!out || out->attributes == nullptr) return;
    const Options attributes = FromPjrt({out->attributes, out->num_attributes});
    const auto found = attributes.find("stablehlo_current_version");
    if (found == attributes.end()) return;
    const auto* const version = std::get_if<Dims>(&found->second);
    EXPECT_TRUE(version != nullptr && version->size() == 3)
        << "JAX needs three integers for stablehlo_current_version, and PJRT_Plugin_Attributes "
           "gave "
        << ToString(found->second);
  }

  void DescribeDevice(PJRT_Device* device) {
    PJRT_DeviceDescription* const description = DescriptionOf(device);
    Expect(ASSAY_SLOT(PJRT_Device_IsAddressable), {.device = device});
    Expect(ASSAY_SLOT(PJRT_DeviceDescription_ProcessIndex), {.device_description = description});
    const int id =
        Need(ASSAY_SLOT(PJRT_DeviceDescription_Id), {.device_description = description}).id;
    if (const auto out =
            Expect(ASSAY_SLOT(PJRT_Client_LookupDevice), {.client = client_, .id = id})) {
      EXPECT_TRUE(out->device == device)
          << "PJRT_Client_LookupDevice gave another device for the id " << id;
    }
    Expect(ASSAY_SLOT(PJRT_Device_LocalHardwareId), {.device = device});
    Expect(ASSAY_SLOT(PJRT_DeviceDescription_Kind), {.device_description = description});
    Expect(ASSAY_SLOT(PJRT_DeviceDescription_ToString), {.device_description = description});
    Expect(ASSAY_SLOT(PJRT_DeviceDescription_DebugString), {.device_description = description});
  }

  void CheckPlace(PJRT_Buffer* buffer) {
    if (const auto out = Expect(ASSAY_SLOT(PJRT_Buffer_Device), {.buffer = buffer})) {
      EXPECT_TRUE(out->device == raw_device_) << "PJRT_Buffer_Device gave another device";
    }
    if (const auto out = Expect(ASSAY_SLOT(PJRT_Buffer_Memory), {.buffer = buffer})) {
      EXPECT_TRUE(out->memory == DefaultMemory(raw_device_))
          << "PJRT_Buffer_Memory did not give the device's default memory";
    }
  }

  void CheckAlive(PJRT_Buffer* buffer) {
    if (const auto out = Expect(ASSAY_SLOT(PJRT_Buffer_IsDeleted), {.buffer = buffer})) {
      EXPECT_FALSE(out->is_deleted) << "from PJRT_Buffer_IsDeleted";
    }
  }

  // JAX asks for one event, and keeps it as long as the buffer. It asks for the error of one that
  // is ready, and adds a callback to one that is not. Which it meets is a matter of timing.
  void AwaitReady(PJRT_Buffer* buffer) {
    PJRT_Event* const event = Need(ASSAY_SLOT(PJRT_Buffer_ReadyEvent), {.buffer = buffer}).event;
    if (event != nullptr) ready_events_[buffer] = event;
    if (event != nullptr && Need(ASSAY_SLOT(PJRT_Event_IsReady), {.event = event}).is_ready) {
      Need(ASSAY_SLOT(PJRT_Event_Error), {.event = event});
      return;
    }
    ExpectSlot("PJRT_Event_Error", api().Has(ASSAY_SLOT(PJRT_Event_Error)));
    Watch(event, "PJRT_Buffer_ReadyEvent", /*destroys=*/false)();
  }

  Floats ReadInPlace(PJRT_Buffer* buffer) {
    Need(ASSAY_SLOT(PJRT_Buffer_IncreaseExternalReferenceCount), {.buffer = buffer});
    const void* const data =
        Need(ASSAY_SLOT(PJRT_Buffer_OpaqueDeviceMemoryDataPointer), {.buffer = buffer})
            .device_memory_ptr;
    Try(ASSAY_SLOT(PJRT_Buffer_OnDeviceSizeInBytes), {.buffer = buffer});
    Floats values{};
    std::memcpy(values.data(), data, sizeof(values));
    Expect(ASSAY_SLOT(PJRT_Buffer_DecreaseExternalReferenceCount), {.buffer = buffer});
    return values;
  }

  Floats Download(PJRT_Buffer* buffer) {
    static Floats values;  // A copy that outlasts the case's patience may still write to it.
    values.fill(-1);
    Try(ASSAY_SLOT(PJRT_Buffer_DynamicDimensionIndices), {.buffer = buffer});
    constexpr std::array<int64_t, 2> kMinorToMajor = {1, 0};
    Padded<PJRT_Buffer_MemoryLayout> layout{
        {.struct_size = PJRT_Buffer_MemoryLayout_STRUCT_SIZE,
         .tiled = {.struct_size = PJRT_Buffer_MemoryLayout_Tiled_STRUCT_SIZE,
                   .minor_to_major = kMinorToMajor.data(),
                   .minor_to_major_size = kMinorToMajor.size()},
         .type = PJRT_Buffer_MemoryLayout_Type_Tiled}};
    const auto out = Need(ASSAY_SLOT(PJRT_Buffer_ToHostBuffer), {.src = buffer,
                                                                 .host_layout = &layout.value,
                                                                 .dst = values.data(),
                                                                 .dst_size = sizeof(values)});
    Watch(out.event, "PJRT_Buffer_ToHostBuffer")();
    return values;
  }

  bool IsCalledAnyOf(std::initializer_list<std::string_view> names) const {
    return std::ranges::count(names, device_.platform()) > 0;
  }

  void AskForCacheKey() {
    const auto topology = Try(ASSAY_SLOT(PJRT_Client_TopologyDescription), {.client = client_});
    if (topology && IsCalledAnyOf({"cpu", "cuda", "gpu", "neuron", "rocm", "tpu"})) {
      const auto out =
          Try(ASSAY_SLOT(PJRT_TopologyDescription_Serialize), {.topology = topology->topology});
      if (out) out->serialized_topology_deleter(out->serialized_topology);
    }
    Try(ASSAY_SLOT(PJRT_Device_MemoryStats), {.device = raw_device_});
  }

  void CheckDevices(PJRT_LoadedExecutable* loaded) {
    if (const auto out =
            Expect(ASSAY_SLOT(PJRT_LoadedExecutable_AddressableDevices), {.executable = loaded})) {
      EXPECT_TRUE(out->num_addressable_devices == 1 && out->addressable_devices[0] == raw_device_)
          << "PJRT_LoadedExecutable_AddressableDevices did not give the device of the options";
    }
    if (api().minor_version() < 79) return;
    if (const auto out =
            Expect(ASSAY_SLOT(PJRT_LoadedExecutable_GetDeviceAssignment), {.executable = loaded})) {
      ASSERT_TRUE(out->serialized_device_assignment_deleter != nullptr)
          << "JAX calls the deleter of PJRT_LoadedExecutable_GetDeviceAssignment, which is null";
      const std::string bytes(out->serialized_bytes, out->serialized_bytes_size);
      out->serialized_device_assignment_deleter(out->serialized_device_assignment);
      EXPECT_FALSE(ErrorFrom([&] { DecodeDeviceAssignment(bytes); }))
          << "PJRT_LoadedExecutable_GetDeviceAssignment did not give a DeviceAssignmentProto";
    }
  }

  void DescribeExecutable(PJRT_Executable* executable) {
    Padded<PJRT_Program> optimized{{.struct_size = PJRT_Program_STRUCT_SIZE}};
    const auto ask_for_program = [&] {
      return Try(ASSAY_SLOT(PJRT_Executable_OptimizedProgram),
                 {.executable = executable, .program = &optimized.value});
    };
    if (ask_for_program()) {
      std::string code(optimized.value.code_size, ' ');
      optimized.value.code = code.data();
      ask_for_program();
    }
    if (const auto out = IfImplemented(ASSAY_SLOT(PJRT_Executable_OutputMemoryKinds),
                                       {.executable = executable})) {
      ASSERT_EQ(out->num_outputs, 1) << "from PJRT_Executable_OutputMemoryKinds";
      const std::string_view kind(out->memory_kinds[0], out->memory_kind_sizes[0]);
      EXPECT_TRUE(HasMemory(kind)) << "PJRT_Executable_OutputMemoryKinds gave '" << kind
                                   << "', which is not the kind of any of the device's memories";
    }
    IfImplemented(ASSAY_SLOT(PJRT_Executable_Fingerprint), {.executable = executable});
  }

  bool HasMemory(std::string_view kind) {
    const auto own = Need(ASSAY_SLOT(PJRT_Device_AddressableMemories), {.device = raw_device_});
    return std::ranges::any_of(std::span(own.memories, own.num_memories), [&](PJRT_Memory* memory) {
      const auto out = Need(ASSAY_SLOT(PJRT_Memory_Kind), {.memory = memory});
      return std::string_view(out.kind, out.kind_size) == kind;
    });
  }

  bool WantsExecuteContext() const {
    return IsCalledAnyOf({"cpu", "cuda", "rocm", "sycl"}) &&
           std::ranges::any_of(ListExtensions(api()), [](const void* extension) {
             return HeaderOf(extension).type == PJRT_Extension_Type_FFI;
           });
  }

  PJRT_Buffer* Execute(PJRT_LoadedExecutable* loaded, PJRT_Executable* executable,
                       PJRT_Buffer* argument) {
    Padded<PJRT_ExecuteOptions> options{
        {.struct_size = api().StructSize<PJRT_ExecuteOptions>(PJRT_ExecuteOptions_STRUCT_SIZE),
         .launch_id = -1'336'548'085}};  // JAX's is a hash.
    if (WantsExecuteContext())
      options.value.context = Need(ASSAY_SLOT(PJRT_ExecuteContext_Create), {}).context;
    if (const auto out =
            Expect(ASSAY_SLOT(PJRT_Executable_NumOutputs), {.executable = executable})) {
      EXPECT_EQ(out->num_outputs, 1) << "from PJRT_Executable_NumOutputs";
    }
    PJRT_Buffer* const* const arguments = &argument;
    PJRT_Buffer* result = nullptr;
    PJRT_Buffer** const results = &result;
    PJRT_Event* done = nullptr;
    Need(ASSAY_SLOT(PJRT_LoadedExecutable_Execute), {.executable = loaded,
                                                     .options = &options.value,
                                                     .argument_lists = &arguments,
                                                     .num_devices = 1,
                                                     .num_args = 1,
                                                     .output_lists = &results,
                                                     .device_complete_events = &done});
    Watch(done, "PJRT_LoadedExecutable_Execute")();
    if (options.value.context != nullptr)
      Expect(ASSAY_SLOT(PJRT_ExecuteContext_Destroy), {.context = options.value.context});
    return result;
  }

  const Device& device_;
  PJRT_Client* client_;
  PJRT_Device* raw_device_;
  std::span<PJRT_Device* const> devices_;
  std::span<PJRT_Device* const> addressable_;
  std::span<PJRT_Memory* const> memories_;
  std::map<PJRT_Buffer*, PJRT_Event*> ready_events_;
};

testing::AssertionResult AreEqual(const Floats& actual, const Floats& expected) {
  return test::IsEqualTo(Array<float>({2, 3}, actual), Array<float>({2, 3}, expected));
}

// The digits put these in JAX's order.
ASSAY_CASE("abi/jax/1_start", "ABI-34") { Jax(device()).Start(); }

ASSAY_CASE("abi/jax/2_transfer", "ABI-35") {
  Jax jax(device());
  PJRT_Buffer* const buffer = jax.Put();
  EXPECT_TRUE(AreEqual(jax.Get(buffer), kInput));
  jax.Drop(buffer);
}

// JAX sends no text, so neither does this, whatever the config's format.
ASSAY_CASE("abi/jax/3_jit", "ABI-36") {
  const auto attributes =
      Raw(device()).api().CallIfImplemented(ASSAY_SLOT(PJRT_Plugin_Attributes), {});
  const bool is_out_of_reach = !internal::SharedBytecodeVersion(device()) && attributes &&
                               attributes->attributes != nullptr &&
                               FromPjrt({attributes->attributes, attributes->num_attributes})
                                   .contains("stablehlo_current_version");
  if (is_out_of_reach) GTEST_SKIP() << "Assay writes no version of bytecode that the plugin reads";
  Jax jax(device());
  PJRT_Buffer* const argument = jax.Put();
  PJRT_Buffer* const result =
      jax.Jit(internal::InFormat(device(), Program(kProgram), "bytecode").code, argument);
  EXPECT_TRUE(AreEqual(jax.Get(result), {1, 2, 5, 10, 17, 26}));
  EXPECT_TRUE(AreEqual(jax.Get(argument), kInput)) << "for the argument, after the run";
  jax.Drop(argument);
  jax.Drop(result);
}

ASSAY_CASE("abi/jax/4_exit", "ABI-34", .isolation = Isolation::kFresh) {
  Jax(device()).Exit();
  test::Environment().devices.clear();
}

// JAX writes each program at the version that the plugin announces, and stops at an op that is
// newer.
ASSAY_CASE("abi/jax/5_newest_ops", "ABI-39") {
  struct NewOp {
    ir::OpKind op;
    const char* user;
    float result;  // Where every operand is 2.
  };
  const std::optional<ir::BytecodeVersion> announced = internal::SharedBytecodeVersion(device());
  for (const auto& [op, user, result] :
       {NewOp{ir::OpKind::kFma, "jax.random.normal", 6}, NewOp{ir::OpKind::kExp2, "jnp.exp2", 4},
        NewOp{ir::OpKind::kLog2, "jnp.log2", 1}}) {
    if (!announced || (*announced)[1] < VersionOf(op)) {
      ADD_FAILURE() << fmt::format(
          "JAX 0.12.2 emits {} for {}, which needs StableHLO 1.{}, and the plugin announces {}",
          Info(op).name, user, VersionOf(op), announced ? ir::ToString(*announced) : "no version");
      continue;
    }
    ir::Builder builder;
    const ir::Values operands(Info(op).operands,
                              builder.Parameter(ArrayType{ElementType::kF32, {}}));
    const Array<float> given(
        Run(builder.Finish({Apply(op, operands)}), {Array<float>::Scalar(2)}).at(0));
    EXPECT_NEAR(given[0], result, 0.01) << "from " << Info(op).name;
  }
}

}  // namespace
}  // namespace assay::suite
