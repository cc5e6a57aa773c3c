// Making PJRT calls as JAX does, which is with no check that the slot is filled.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "assay/core/loader/api.h"

namespace assay::suite {

// Each way of calling reports a null slot, and names the call in what it reports.
class JaxCalls {
 public:
  explicit JaxCalls(const Api& api) : api_(api) {}

  const Api& api() const { return api_; }

  // JAX needs it to succeed, and so does the rest of the case. Throws if it does not.
  template <typename Args>
  Args Need(const Slot<Args>& slot, const std::type_identity_t<Args>& args) const {
    try {
      return api_.Call(slot, args);
    } catch (const Error& error) {
      throw Refusal(slot.name, api_.Has(slot) ? &error : nullptr);
    }
  }

  // JAX needs it to succeed, but the case can fail and go on to find what else is missing.
  template <typename Args>
  std::optional<Args> Expect(const Slot<Args>& slot, const std::type_identity_t<Args>& args) const {
    try {
      return Need(slot, args);
    } catch (const Error& error) {
      Report(error);
      return std::nullopt;
    }
  }

  // JAX makes the call, and does without if it gives an error.
  template <typename Args>
  std::optional<Args> Try(const Slot<Args>& slot, const std::type_identity_t<Args>& args) const {
    std::optional<Error> ignored;
    return CallAndReadError(slot, args, ignored);
  }

  // The same, but only if that error is UNIMPLEMENTED.
  template <typename Args>
  std::optional<Args> IfImplemented(const Slot<Args>& slot,
                                    const std::type_identity_t<Args>& args) const {
    std::optional<Error> error;
    const std::optional<Args> out = CallAndReadError(slot, args, error);
    if (error && error->code() != ErrorCode::kUnimplemented) Report(Refusal(slot.name, &*error));
    return out;
  }

  // As Expect, for a call that our header lacks. JAX does without if the table ends before it.
  template <typename Args>
  std::optional<Args> Later(std::string_view name, size_t place, const Args& args) const {
    const std::optional<void*> slot = api_.RawSlot(place);
    if (!slot) return std::nullopt;
    ExpectSlot(name, *slot != nullptr);
    if (*slot == nullptr) return std::nullopt;
    Padded<Args> padded{args};
    padded.value.struct_size = api_.StructSize<Args>(args.struct_size);
    PJRT_Error* const error = reinterpret_cast<PJRT_Error* (*)(Args*)>(*slot)(&padded.value);
    if (error == nullptr) return padded.value;
    const Error taken = api_.TakeError(error);
    Report(Refusal(name, &taken));
    return std::nullopt;
  }

  static void ExpectSlot(std::string_view name, bool is_filled);
  // `error` is null for an empty slot.
  static Error Refusal(std::string_view name, const Error* error);

  // JAX's future of an event: a callback, which mostly destroys the event. The result waits for
  // that, and throws the event's error as that of `source`, the call that gave it.
  std::function<void()> Watch(PJRT_Event* event, std::string_view source,
                              bool destroys = true) const;

 private:
  static void Report(const Error& error);

  // As JAX reads and frees the error of a call that it can do without.
  Error ReadError(PJRT_Error* error) const;

  template <typename Args>
  std::optional<Args> CallAndReadError(const Slot<Args>& slot, const Args& args,
                                       std::optional<Error>& error) const {
    ExpectSlot(slot.name, api_.Has(slot));
    if (!api_.Has(slot)) return std::nullopt;
    Padded<Args> padded{args};
    padded.value.struct_size = api_.StructSize<Args>(slot.struct_size);
    PJRT_Error* const given = (api_.table().*slot.function)(&padded.value);
    if (given == nullptr) return padded.value;
    error = ReadError(given);
    return std::nullopt;
  }

  const Api& api_;
};

}  // namespace assay::suite
