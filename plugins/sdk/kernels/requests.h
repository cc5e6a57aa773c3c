// Serving a plan's requests. Only a device's Allocate, Write and Read are used, so every backend
// has collectives, transfers and the host's custom calls.
#pragma once

#include <memory>

#include "assay/plugins/compiler/request.h"
#include "assay/plugins/sdk/host_calls/host_function.h"
#include "assay/plugins/sdk/ordering/process.h"

namespace assay::sdk {

class RequestServer {
 public:
  // Throws if a custom call's function does not take its types or attributes.
  explicit RequestServer(compiler::Request request);

  // The device must have finished all that writes the operands.
  Memories Serve(const std::shared_ptr<Device>& device, const Process& process,
                 const Memories& operands) const;

 private:
  Memories Exchange(const compiler::Exchange& exchange, const std::shared_ptr<Device>& device,
                    const Process& process, const Memories& operands) const;
  Memories Transfer(int64_t channel, Device& device, const HostLink& host,
                    const Memories& operands) const;
  Memories Call(const std::shared_ptr<Device>& device, const HostLink& host,
                const Memories& operands) const;

  compiler::Request request_;
  HostFunction function_;  // Of a custom call.
};

}  // namespace assay::sdk
