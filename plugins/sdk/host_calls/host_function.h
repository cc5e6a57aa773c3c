// The targets of custom calls that run on the host. Any thread may use these.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "assay/plugins/compiler/request.h"
#include "assay/plugins/sdk/ordering/process.h"

namespace assay::sdk {

// The addresses of a call's arrays. A token has none.
struct HostFrame {
  std::span<void* const> operands;
  std::span<void* const> results;
  const UserData& user_data;
};

struct HostFunction {
  std::function<void(const HostFrame&)> run;  // It may throw.
  bool is_application_code = false;           // It then runs as a callback does.
};

// Makes the function for one call in a program, or throws if it does not take that call.
using HostBinder = std::function<HostFunction(const compiler::CustomCall&)>;

// It lasts as long as the plugin, and replaces any other for the same target.
void RegisterHostFunction(const std::string& target, HostBinder binder);

bool HasHostFunction(std::string_view target);
HostFunction BindHostFunction(const compiler::CustomCall& call);

}  // namespace assay::sdk
