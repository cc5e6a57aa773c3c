#include "assay/plugins/sdk/host_calls/ffi_handler.h"

#include <algorithm>
#include <deque>

#include "assay/core/base/elements.h"
#include "assay/core/base/fail.h"

struct assay::ffi::Failure {
  Error error;
};

namespace assay::sdk {
namespace {

using Kind = ir::Attribute::Kind;

int32_t FfiTypeOf(ElementType element) {
  using enum ElementType;
  // clang-format off
  constexpr auto kCodes = std::to_array<std::pair<ElementType, int32_t>>({
      {kBool, 1}, {kI8, 2}, {kI16, 3}, {kI32, 4}, {kI64, 5}, {kU8, 6}, {kU16, 7}, {kU32, 8},
      {kU64, 9}, {kF16, 10}, {kF32, 11}, {kF64, 12}, {kC64, 15}, {kBF16, 16}, {kC128, 18},
      {kF8E5M2, 19}, {kF8E4M3FN, 20}, {kF8E4M3B11FNUZ, 23}, {kF8E5M2FNUZ, 24}, {kF8E4M3FNUZ, 25},
      {kF8E4M3, 28}, {kF8E3M4, 29}, {kF8E8M0FNU, 33}});
  // clang-format on
  for (const auto& [type, code] : kCodes) {
    if (type == element) return code;
  }
  Unimplemented("the type {} is not supported for a handler", Name(element));
}

const ffi::Api& HandlerApi() {
  static const ffi::Api kApi = [] {
    ffi::Api api{.header = {sizeof(ffi::Api)},
                 .version_header = {sizeof(ffi::Header) + 2 * sizeof(int32_t)},
                 .minor_version = 3};
    api.create_failure = [](ffi::CreateFailureArgs* args) {
      return new ffi::Failure{{static_cast<ErrorCode>(args->code), args->message}};
    };
    api.get_message = [](ffi::FailureArgs* args) { args->message = args->failure->error.what(); };
    api.destroy_failure = [](ffi::FailureArgs* args) { delete args->failure; };
    api.get_user_data = [](ffi::UserDataArgs* args) -> ffi::Failure* {
      const UserData& all = *static_cast<const UserData*>(args->context);
      const auto found = all.find(*args->type_id);
      if (found == all.end())
        return new ffi::Failure{{ErrorCode::kNotFound, "the run has no user data of that type"}};
      args->data = found->second;
      return nullptr;
    };
    const ffi::Api::Call refuse = [](void* /*args*/) {
      return new ffi::Failure{
          {ErrorCode::kUnimplemented, "a handler gets only buffers, attributes and user data"}};
    };
    api.for_registration_and_streams.fill(refuse);
    api.for_state_memory_and_threads.fill(refuse);
    return api;
  }();
  return kApi;
}

// A dictionary as a handler reads one.
class EncodedAttributes {
 public:
  explicit EncodedAttributes(const ir::Attributes& given) : entries_(given.entries()) {
    std::ranges::sort(entries_, {}, &ir::NamedAttribute::name);
    for (const auto& [name, value] : entries_) {
      names_.push_back(&texts_.emplace_back(name.data(), name.size()));
      Add(name, value);
    }
    encoded_ = {
        {sizeof(encoded_)}, std::ssize(entries_), kinds_.data(), names_.data(), values_.data()};
  }

  const ffi::Attributes& encoded() const { return encoded_; }

 private:
  void Add(const std::string& name, const ir::Attribute& value) {
    if (value.kind == Kind::kString) {
      kinds_.push_back(ffi::Attributes::kText);
      values_.push_back(&texts_.emplace_back(value.text.data(), value.text.size()));
    } else if (value.kind == Kind::kDictionary) {
      kinds_.push_back(ffi::Attributes::kAttributes);
      values_.push_back(
          &inner_.emplace_back(std::make_unique<EncodedAttributes>(value.fields))->encoded());
    } else if (value.kind == Kind::kIntegers || value.kind == Kind::kDense) {
      const HostArray& array = arrays_.emplace_back(Numbers(name, value));
      kinds_.push_back(ffi::Attributes::kList);
      values_.push_back(
          &lists_.emplace_back(FfiTypeOf(array.element()), array.size(), array.bytes().data()));
    } else {
      const HostArray& array = arrays_.emplace_back(Numbers(name, value));
      kinds_.push_back(ffi::Attributes::kScalar);
      values_.push_back(&scalars_.emplace_back(FfiTypeOf(array.element()), array.bytes().data()));
    }
  }

  static HostArray Numbers(const std::string& name, const ir::Attribute& value) {
    if (value.kind == Kind::kDense) return value.dense->Expand();
    const std::string_view type = value.kind == Kind::kBool ? "i1" : std::string_view(value.tag);
    const auto* const info = std::ranges::find(kAllElementTypes, type, &ElementInfo::mlir_name);
    if (info == kAllElementTypes.end())
      Unimplemented("the attribute {} is of a kind that a handler cannot be given", name);
    const Dims integers = value.kind == Kind::kIntegers ? value.integers : Dims{value.integer};
    HostArray array({info->type, {std::ssize(integers)}});
    for (int64_t i = 0; i < array.size(); ++i) {
      SetPartBits(array, i,
                  value.kind == Kind::kFloat ? EncodeFloat(info->type, value.real) : integers[i]);
    }
    return array;
  }

  std::vector<ir::NamedAttribute> entries_;
  std::vector<ffi::Attributes::Kind> kinds_;
  std::vector<const ffi::Text*> names_;
  std::vector<const void*> values_;
  ffi::Attributes encoded_{};
  // What those point to.
  std::deque<HostArray> arrays_;
  std::deque<ffi::Text> texts_;
  std::deque<ffi::Scalar> scalars_;
  std::deque<ffi::List> lists_;
  std::vector<std::unique_ptr<EncodedAttributes>> inner_;
};

class EncodedBuffers {
 public:
  EncodedBuffers(const ir::Types& types, std::span<void* const> addresses)
      : kinds_(types.size(), ffi::Buffers::kBuffer) {
    constexpr int32_t kToken = 17;
    auto address = addresses.begin();
    for (const ir::Type& type : types) {
      pointers_.push_back(&buffers_.emplace_back(
          ffi::Header{sizeof(ffi::Buffer)},
          type.is_array() ? FfiTypeOf(type.array.element) : kToken,
          type.is_array() ? *address++ : nullptr, type.array.rank(), type.array.dims.data()));
    }
  }

  ffi::Buffers encoded() const {
    return {{sizeof(ffi::Buffers)}, std::ssize(kinds_), kinds_.data(), pointers_.data()};
  }

 private:
  std::vector<int32_t> kinds_;
  std::deque<ffi::Buffer> buffers_;
  std::vector<ffi::Buffer*> pointers_;
};

}  // namespace

HostFunction BindFfiHandler(ffi::Handler* handler, const compiler::CustomCall& call) {
  const auto attributes = std::make_shared<const EncodedAttributes>(call.config);
  const auto run = [handler, call, attributes](const HostFrame& given) {
    const EncodedBuffers operands(call.operands, given.operands);
    const EncodedBuffers results(call.results, given.results);
    ffi::CallFrame frame{.header = {sizeof(frame)},
                         .api = &HandlerApi(),
                         .context = &given.user_data,
                         .stage = ffi::CallFrame::kExecute,
                         .operands = operands.encoded(),
                         .results = results.encoded(),
                         .attributes = attributes->encoded()};
    if (const std::unique_ptr<ffi::Failure> failure{handler(&frame)})
      Fail(failure->error.code(), "@{}: {}", call.target, failure->error.what());
  };
  return {run, /*is_application_code=*/true};
}

}  // namespace assay::sdk
