#include "assay/plugins/sdk/ordering/job.h"

#include <algorithm>

#include "assay/core/base/fail.h"
#include "assay/plugins/sdk/ordering/exit_guard.h"

namespace assay::sdk {

Job::Job(std::shared_ptr<Stream> stream, std::shared_ptr<const Program> program,
         std::vector<ContentsPtr> arguments)
    : stream(std::move(stream)),
      program(std::move(program)),
      arguments(std::move(arguments)),
      execution{.done = std::make_shared<Event>()} {
  const std::vector<ArrayType>& results = this->program->signature().results;
  execution.outputs.reserve(results.size());
  for (const ArrayType& type : results)
    execution.outputs.push_back(this->stream->Promise(type, execution.done));
}

std::vector<std::shared_ptr<Event>> Job::PendingInputs() const {
  std::vector<std::shared_ptr<Event>> pending;
  for (const ContentsPtr& argument : arguments) {
    if (!argument->ready->Succeeded()) pending.push_back(argument->ready);
  }
  return pending;
}

Outcome Job::Run() {
  return Attempt([&] {
    const ExitGuard guard;
    Memories memories;
    memories.reserve(arguments.size());
    for (const ContentsPtr& argument : std::exchange(arguments, {}))
      memories.push_back(argument->memory);
    memories =
        process ? static_cast<const ProcessProgram&>(*program).RunAs(*process, std::move(memories))
                : program->Run(std::move(memories));
    if (memories.size() != execution.outputs.size() || std::ranges::count(memories, nullptr) > 0) {
      Fail(ErrorCode::kInternal, "Program::Run must give memory for each of the {} results",
           execution.outputs.size());
    }
    for (size_t i = 0; i < memories.size(); ++i)
      execution.outputs[i]->memory = std::move(memories[i]);
  });
}

void Job::End(Outcome outcome) const {
  if (process) process->team->Leave(process->number, outcome);
  execution.done->Finish(std::move(outcome));
  if (has_place) stream->GivePlaceBack();
}

}  // namespace assay::sdk
