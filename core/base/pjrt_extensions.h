// The layout of two of PJRT's extensions, whose headers no package ships. Both sides of the ABI use
// these. A struct has only as many fields as Assay needs: each may be longer.
#pragma once

#include <pjrt_c_api.h>

#include <cstddef>
#include <cstdint>

namespace assay::pjrt {

// The FFI extension, at version 3. It lets a host supply the targets of custom calls: see
// xla_ffi.h.
struct FfiExtension {
  struct RegisterTypeArgs {
    size_t struct_size;
    PJRT_Extension_Base* extension_start;
    const char* name;
    size_t name_size;
    int64_t type_id;  // With 0, the plugin chooses one and writes it here.
    const void* type_info;
  };
  struct AddUserDataArgs {
    size_t struct_size;
    PJRT_Extension_Base* extension_start;
    PJRT_ExecuteContext* context;
    int64_t type_id;
    void* data;
    void (*deleter)(void* data);  // Only version 2 has it.
  };
  struct RegisterHandlerArgs {
    size_t struct_size;
    const char* target;
    size_t target_size;
    void* handler;
    const char* platform;
    size_t platform_size;
    uint32_t traits;
  };

  static constexpr PJRT_Extension_Type kType = PJRT_Extension_Type_FFI;

  PJRT_Extension_Base base;
  PJRT_Error* (*register_type)(RegisterTypeArgs*);
  PJRT_Error* (*add_user_data)(AddUserDataArgs*);
  PJRT_Error* (*register_handler)(RegisterHandlerArgs*);
};

// The layouts extension, at version 3. A layout is opaque, and is serialized as XLA writes one.
struct LayoutsExtension {
  struct Layout;
  struct Text;

  struct DestroyArgs {
    size_t struct_size;
    PJRT_Extension_Base* extension_start;
    Layout* layout;
  };
  struct SerializeArgs {
    size_t struct_size;
    PJRT_Extension_Base* extension_start;
    Layout* layout;
    const char* bytes;  // This and the rest are outputs.
    size_t size;
    Text* owner;
    void (*free_owner)(Text*);
  };
  template <typename Owner>
  struct DefaultArgs {
    size_t struct_size;
    PJRT_Extension_Base* extension_start;
    Owner* owner;
    PJRT_Buffer_Type type;
    const int64_t* dims;
    size_t rank;
    Layout* layout;  // The caller destroys it.
  };
  struct OfBufferArgs {
    size_t struct_size;
    PJRT_Extension_Base* extension_start;
    PJRT_Buffer* buffer;
    Layout* layout;  // The caller destroys it.
  };
  struct OfOutputsArgs {
    size_t struct_size;
    PJRT_Extension_Base* extension_start;
    PJRT_Executable* executable;
    size_t count;
    Layout** layouts;  // They last as long as the executable.
  };

  static constexpr PJRT_Extension_Type kType = PJRT_Extension_Type_Layouts;

  PJRT_Extension_Base base;
  PJRT_Error* (*destroy)(DestroyArgs*);
  PJRT_Error* (*serialize)(SerializeArgs*);
  PJRT_Error* (*default_of_client)(DefaultArgs<PJRT_Client>*);
  PJRT_Error* (*of_buffer)(OfBufferArgs*);
  PJRT_Error* (*default_of_topology)(DefaultArgs<PJRT_TopologyDescription>*);
  PJRT_Error* (*of_outputs)(OfOutputsArgs*);
};

}  // namespace assay::pjrt
