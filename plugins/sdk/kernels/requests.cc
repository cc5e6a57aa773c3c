#include "assay/plugins/sdk/kernels/requests.h"

#include <algorithm>

#include "assay/core/base/fail.h"
#include "assay/plugins/sdk/ordering/callbacks.h"

namespace assay::sdk {
namespace {

HostArray ReadArray(Device& device, const Memory& memory, const ArrayType& type) {
  HostArray array(type);
  device.Read(memory, array.bytes());
  return array;
}

std::shared_ptr<Memory> WriteArray(Device& device, std::span<const std::byte> bytes) {
  std::shared_ptr<Memory> memory = device.Allocate(bytes.size());
  device.Write(*memory, 0, bytes);
  return memory;
}

std::shared_ptr<Memory> Deliver(const Team::Parcel& parcel, Device& device, const ArrayType& type) {
  if (parcel.bytes != type.bytes()) {
    Fail(ErrorCode::kFailedPrecondition, "a process waited for a {}, and was sent {} bytes",
         type.ToString(), parcel.bytes);
  }
  if (parcel.device.get() == &device) return parcel.memory;
  if (!parcel.device->is_host())
    return WriteArray(device, ReadArray(*parcel.device, *parcel.memory, type).bytes());
  return WriteArray(
      device,
      {static_cast<const std::byte*>(parcel.device->AddressOf(*parcel.memory)), parcel.bytes});
}

// The arrays of one custom call, where the host can reach them.
struct CallArrays {
  std::shared_ptr<Device> device;
  Memories memories;              // Of a device that is the host.
  std::vector<HostArray> copies;  // For any other.
  std::vector<void*> addresses;   // The operands, and then the results.
};

}  // namespace

RequestServer::RequestServer(compiler::Request request) : request_(std::move(request)) {
  if (const auto* const call = std::get_if<compiler::CustomCall>(&request_.work))
    function_ = BindHostFunction(*call);
}

Memories RequestServer::Serve(const std::shared_ptr<Device>& device, const Process& process,
                              const Memories& operands) const {
  if (const auto* const exchange = std::get_if<compiler::Exchange>(&request_.work))
    return Exchange(*exchange, device, process, operands);
  if (const auto* const transfer = std::get_if<compiler::HostTransfer>(&request_.work))
    return Transfer(transfer->channel, *device, process.host, operands);
  return Call(device, process.host, operands);
}

Memories RequestServer::Exchange(const compiler::Exchange& exchange,
                                 const std::shared_ptr<Device>& device, const Process& process,
                                 const Memories& operands) const {
  for (const auto& [operand, to] : exchange.posts[process.number]) {
    process.team->Post({exchange.lane, process.number, to},
                       {device, operands[operand], request_.operands[operand].bytes()});
  }
  Memories results;
  for (const int64_t sender : exchange.senders[process.number]) {
    const ArrayType& type = request_.results[results.size()];
    results.push_back(
        sender == compiler::Exchange::kNobody
            ? WriteArray(*device, HostArray(type).bytes())
            : Deliver(process.team->Take({exchange.lane, sender, process.number}), *device, type));
  }
  return results;
}

Memories RequestServer::Transfer(int64_t channel, Device& device, const HostLink& host,
                                 const Memories& operands) const {
  for (size_t i = 0; i < operands.size(); ++i)
    host.send(channel, ReadArray(device, *operands[i], request_.operands[i]));
  Memories results;
  for (const ArrayType& type : request_.results)
    results.push_back(WriteArray(device, host.receive(channel, type).bytes()));
  return results;
}

Memories RequestServer::Call(const std::shared_ptr<Device>& device, const HostLink& host,
                             const Memories& operands) const {
  const auto arrays = std::make_shared<CallArrays>(device);
  if (device->is_host()) {
    arrays->memories = operands;
    for (const ArrayType& type : request_.results)
      arrays->memories.push_back(device->Allocate(type.bytes()));
    for (const std::shared_ptr<Memory>& memory : arrays->memories)
      arrays->addresses.push_back(device->AddressOf(*memory));
  } else {
    for (size_t i = 0; i < operands.size(); ++i)
      arrays->copies.push_back(ReadArray(*device, *operands[i], request_.operands[i]));
    for (const ArrayType& type : request_.results) arrays->copies.emplace_back(type);
    for (HostArray& copy : arrays->copies) arrays->addresses.push_back(copy.bytes().data());
  }

  const size_t count = operands.size();
  for (const auto& [result, operand] : std::get<compiler::CustomCall>(request_.work).aliases) {
    std::copy_n(static_cast<const std::byte*>(arrays->addresses[operand]),
                request_.operands[operand].bytes(),
                static_cast<std::byte*>(arrays->addresses[count + result]));
  }
  const auto call = [run = function_.run, arrays, count, user_data = host.user_data] {
    const std::span<void* const> all = arrays->addresses;
    run({all.first(count), all.subspan(count), user_data});
  };
  function_.is_application_code ? RunCallback(call) : call();

  Memories results;
  for (size_t i = count; i < arrays->addresses.size(); ++i) {
    results.push_back(device->is_host() ? arrays->memories[i]
                                        : WriteArray(*device, arrays->copies[i].bytes()));
  }
  return results;
}

}  // namespace assay::sdk
