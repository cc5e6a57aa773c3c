// The layout of XLA's foreign function interface at version 0.3: what a plugin hands to the handler
// of a custom call. Both sides of the ABI use it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace assay::ffi {

struct Failure;  // Opaque, and the plugin's own.

// Most structs start with this.
struct Header {
  size_t struct_size;
  void* extensions = nullptr;
};

// Element types have the numbers of XLA's PrimitiveType.
struct Buffer {
  Header header;
  int32_t element;
  void* data;
  int64_t rank;
  const int64_t* dims;
};

struct Buffers {
  static constexpr int32_t kBuffer = 1;

  Header header;
  int64_t count;
  const int32_t* kinds;
  Buffer* const* buffers;
};

struct Text {
  const char* data;
  size_t size;
};
struct Scalar {
  int32_t element;
  const void* value;
};
struct List {
  int32_t element;
  size_t size;
  const void* values;
};

// In the order of their names.
struct Attributes {
  enum Kind : int32_t { kList = 1, kAttributes, kScalar, kText };  // NOLINT(performance-enum-size)

  Header header;
  int64_t count;
  const Kind* kinds;
  const Text* const* names;
  const void* const* values;
};

struct CreateFailureArgs {
  Header header;
  const char* message;
  int32_t code;  // As PJRT's.
};
struct FailureArgs {
  Header header;
  Failure* failure;
  const char* message;  // An output, where the message is asked for.
};
struct UserDataArgs {
  Header header;
  const void* context;
  const int64_t* type_id;
  void* data;  // An output.
};

struct Api {
  using Call = Failure* (*)(void*);

  Header header;
  Header version_header;
  int32_t major_version;
  int32_t minor_version;
  const void* internal;
  Failure* (*create_failure)(CreateFailureArgs*);
  void (*get_message)(FailureArgs*);
  void (*destroy_failure)(FailureArgs*);
  std::array<Call, 3> for_registration_and_streams;
  Failure* (*get_user_data)(UserDataArgs*);
  std::array<Call, 11> for_state_memory_and_threads;
};

struct CallFrame {
  static constexpr int32_t kExecute = 3;

  Header header;
  const Api* api;
  const void* context;
  int32_t stage;
  Buffers operands;
  Buffers results;
  Attributes attributes;
  void* future;  // Of a handler that finishes later.
};

// With this among a frame's extensions, a handler is only asked to describe itself.
struct MetadataExtension {
  struct Metadata {
    size_t struct_size;
    Header version_header;
    int32_t major_version;
    int32_t minor_version;
    uint32_t traits;
  };
  static constexpr int32_t kType = 1;

  size_t struct_size;
  int32_t type;
  void* next;
  Metadata* metadata;
};

using Handler = Failure*(CallFrame*);

}  // namespace assay::ffi
