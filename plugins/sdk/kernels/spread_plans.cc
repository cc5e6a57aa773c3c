#include "assay/plugins/sdk/kernels/spread_plans.h"

#include "assay/core/ir/text/printer.h"

namespace assay::sdk {

SpreadPlans::SpreadPlans(std::vector<std::shared_ptr<Stream>> streams, const ir::Module& module,
                         const CompileTarget& target, ScatterOutOfRange scatter,
                         std::string_view saved)
    : streams_(std::move(streams)) {
  const compiler::Partitioned partitioned = compiler::Partition(module, target);
  std::string kernels(saved);
  for (const compiler::Piece& piece : partitioned.pieces) {
    programs_.push_back(CompilePlan(streams_[piece.routes.device]->device(), piece.module, scatter,
                                    piece.is_like_first ? kernels : std::string_view()));
    routes_.push_back(piece.routes);
    if (kernels.empty()) kernels = first().Save();
  }
  signature_.name = first().signature().name;
  for (const compiler::ShardedType& type : partitioned.parameters)
    signature_.parameters.push_back(type.tile);
  for (const compiler::ShardedType& type : partitioned.results)
    signature_.results.push_back(type.tile);
  signature_.donated.resize(signature_.parameters.size());
  for (size_t i = 0; i < routes_[0].parameters.size(); ++i) {
    if (first().signature().donated[i]) signature_.donated[routes_[0].parameters[i].index] = true;
  }
  if (target.partitions > 1) outline_ = ir::Print(compiler::Outline(partitioned, signature_.name));
}

std::vector<Stream::Execution> SpreadPlans::Execute(
    std::vector<std::vector<ContentsPtr>> arguments) const {
  std::vector<Stream::Execution> executions(
      streams_.size(), {std::vector<ContentsPtr>(signature_.results.size()), Event::Finished()});
  for (size_t piece = 0; piece < programs_.size(); ++piece) {
    const compiler::Routes& routes = routes_[piece];
    Stream& stream = *streams_[routes.device];
    std::vector<ContentsPtr> inputs;
    for (const auto& [device, index] : routes.parameters) {
      // Moved, since a run reuses the memory of a donated argument only if it has it alone.
      ContentsPtr argument = std::move(arguments[device][index]);
      inputs.push_back(device == routes.device ? std::move(argument) : stream.CopyFrom(argument));
    }
    const Stream::Execution run = stream.Execute(programs_[piece], std::move(inputs));
    executions[routes.device].done = run.done;
    for (size_t i = 0; i < run.outputs.size(); ++i) {
      // An application may write to the host's memory as soon as it is ready, which could be
      // before the other devices have made their copies.
      const bool all_copy = routes.results[i].size() > 1 && stream.device()->is_host();
      for (const auto& [device, index] : routes.results[i]) {
        const bool copies = all_copy || device != routes.device;
        executions[device].outputs[index] =
            copies ? streams_[device]->CopyFrom(run.outputs[i]) : run.outputs[i];
      }
    }
  }
  for (Stream::Execution& execution : executions) {
    std::vector<std::shared_ptr<Event>> parts = {execution.done};
    for (const ContentsPtr& output : execution.outputs) {
      if (output->ready != execution.done) parts.push_back(output->ready);
    }
    if (parts.size() == 1) continue;
    execution.done = std::make_shared<Event>();
    WhenAll(std::move(parts),
            [done = execution.done](const Outcome& outcome) { done->Finish(outcome); });
  }
  return executions;
}

}  // namespace assay::sdk
