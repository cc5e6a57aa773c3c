#include "assay/conformance/suites/spread_program.h"

#include <algorithm>

#include "assay/conformance/check/each_process.h"
#include "assay/conformance/reference/ops.h"
#include "assay/conformance/suites/raw_calls.h"
#include "assay/core/base/fail.h"
#include "assay/core/ir/sharding/reader.h"
#include "assay/core/ir/text/printer.h"

namespace assay::suite {
namespace {

HostRelay::Channels ChannelsOf(const ir::Module& module) {
  HostRelay::Channels channels;
  for (const ir::Function& function : module.functions) {
    ir::Walk(function.body, [&](const ir::Op& op) {
      if (!ir::IsHostTransfer(op)) return;
      const bool sends = op.kind == ir::OpKind::kSend || op.kind == ir::OpKind::kOutfeed;
      (sends ? channels.sent : channels.received).insert(ir::ChannelOf(op));
    });
  }
  return channels;
}

std::vector<ir::Sharding> ShardingsOf(const ir::Module& module, const std::vector<ir::ValueId>& ids,
                                      const std::vector<ir::Attributes>& attributes) {
  const ir::ShardingReader reader(module, ir::Grid::Of(module).partitions);
  std::vector<ir::Sharding> shardings;
  for (const ir::Type& type : module.Entry().TypesOf(ids)) {
    const auto stated = reader.OfPort(attributes, shardings.size(), type);
    if (!type.has_storage() || (stated && !stated->sharding.terms.is_whole()))
      Unimplemented("a program for several devices must take and give plain arrays");
    shardings.push_back(stated ? stated->sharding : ir::Sharding::Replicated(type.array.rank()));
  }
  return shardings;
}

// Visits each element of a partition's tile, with its offset there and in the whole.
void ForEachOfTile(const ArrayType& whole, const ir::Sharding& sharding, int64_t partition,
                   const std::function<void(int64_t in_tile, int64_t in_whole)>& visit) {
  const int64_t start = reference::Offset(sharding.StartOf(whole, partition), whole.dims);
  int64_t next = 0;
  reference::ForEachIndex(sharding.TileOf(whole).dims, [&](const Dims& index) {
    visit(next++, start + reference::Offset(index, whole.dims));
  });
}

void CopyElement(const HostArray& from, int64_t source, HostArray& to, int64_t place) {
  const auto width = static_cast<int64_t>(ByteWidth(from.element()));
  std::copy_n(from.bytes().data() + source * width, width, to.bytes().data() + place * width);
}

HostArray TileOf(const HostArray& whole, const ir::Sharding& sharding, int64_t partition) {
  if (sharding.is_replicated()) return whole;
  HostArray tile(sharding.TileOf(whole.type()));
  ForEachOfTile(whole.type(), sharding, partition, [&](int64_t in_tile, int64_t in_whole) {
    CopyElement(whole, in_whole, tile, in_tile);
  });
  return tile;
}

GridExecutable CompileOn(const std::vector<Device>& devices, const ir::Module& module) try {
  return GridExecutable::Compile(Program(ir::Print(check::WithEveryPortPlaced(module))), devices,
                                 ir::Grid::Of(module).partitions);
} catch (const Error&) {
  if (module.meshes.empty() || internal::ReadsText(devices[0])) throw;
  Unimplemented("the plugin reads no text, and Assay has no bytecode for Shardy's ops");
}

}  // namespace

std::vector<Device> FirstDevices(const std::vector<Device>& devices, int64_t count) {
  if (count > std::ssize(devices))
    Unimplemented("it needs {} devices, and the config has {}", count, devices.size());
  return {devices.begin(), devices.begin() + count};
}

bool SpreadProgram::IsNeededFor(const ir::Module& module) {
  const HostRelay::Channels channels = ChannelsOf(module);
  return ir::Grid::Of(module).size() > 1 || !channels.sent.empty() || !channels.received.empty();
}

SpreadProgram::SpreadProgram(const ir::Module& module, const std::vector<Device>& devices)
    : grid_(ir::Grid::Of(module)),
      parameters_(
          ShardingsOf(module, module.Entry().body.parameters, module.Entry().parameter_attributes)),
      results_(ShardingsOf(module, module.Entry().body.results, module.Entry().result_attributes)),
      channels_(ChannelsOf(module)),
      executable_(CompileOn(FirstDevices(devices, grid_.size()), module)) {
  for (const ir::ValueId id : module.Entry().body.results)
    result_types_.push_back(module.Entry().ArrayOf(id));
}

// From the tiles of the preferred process's replica, with its own in place of any copy of it.
HostArray SpreadProgram::Assemble(size_t result, const std::vector<Results>& outputs,
                                  int64_t preferred) const {
  const ir::Sharding& sharding = results_[result];
  if (sharding.is_replicated()) return outputs[preferred][result];
  HostArray whole(result_types_[result]);
  const int64_t own = preferred % grid_.partitions;
  for (const int64_t partition : ir::Concat(ir::Range(grid_.partitions), {own})) {
    const HostArray& tile = outputs[preferred - own + partition][result];
    ForEachOfTile(whole.type(), sharding, partition, [&](int64_t in_tile, int64_t in_whole) {
      CopyElement(tile, in_tile, whole, in_whole);
    });
  }
  return whole;
}

std::vector<Results> SpreadProgram::Run(const std::vector<HostArray>& inputs) const {
  const std::vector<Device>& devices = executable_.devices();
  std::vector<std::vector<Buffer>> arguments(devices.size());
  for (int64_t process = 0; process < grid_.size(); ++process) {
    for (size_t i = 0; i < inputs.size(); ++i) {
      arguments[process].push_back(
          devices[process].Put(TileOf(inputs[i], parameters_.at(i), process % grid_.partitions)));
    }
  }
  HostRelay relay(Raw(devices[0]).api(), channels_, devices.size());
  Padded<PJRT_ExecuteOptions> options = Raw(executable_).options;
  relay.AddTo(options.value);
  const std::vector<Executable::Execution> executions =
      internal::LaunchGrid(executable_, arguments, options);
  // Every device must have ended before the relay may go.
  std::optional<Error> failure;
  for (const Executable::Execution& execution : executions) {
    const std::optional<Error> error = ErrorFrom([&] { execution.done.Wait(); });
    if (!failure) failure = error;
  }
  if (failure) throw Error(relay.failure().value_or(*failure));

  std::vector<Results> outputs;
  for (const Executable::Execution& execution : executions) {
    Results& own = outputs.emplace_back();
    for (const Buffer& output : execution.outputs) own.push_back(output.ToHost());
    ir::Types given;
    ir::Types tiles;
    for (const HostArray& array : own) given.emplace_back(array.type());
    for (size_t i = 0; i < results_.size(); ++i)
      tiles.emplace_back(results_[i].TileOf(result_types_[i]));
    if (given != tiles)
      Fail(ErrorCode::kInternal, "a device's results are {}, and must be {}", ToString(given),
           ToString(tiles));
  }
  std::vector<Results> versions;
  for (int64_t process = 0; process < grid_.size(); ++process) {
    Results version;
    for (size_t i = 0; i < results_.size(); ++i) version.push_back(Assemble(i, outputs, process));
    if (std::ranges::count(versions, version) == 0) versions.push_back(std::move(version));
  }
  return versions;
}

}  // namespace assay::suite
