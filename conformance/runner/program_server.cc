#include "assay/conformance/runner/program_server.h"

#include <map>

#include "assay/conformance/runner/process.h"
#include "assay/conformance/runner/protocol.h"
#include "assay/conformance/suites/case_fixture.h"
#include "assay/core/base/fail.h"
#include "assay/core/ir/text/reader.h"
#include "assay/core/runtime/handles.h"

namespace assay::runner {
namespace {

class ProgramServer final : public suite::CaseTest {
 private:
  void Body() override {
    // Warnings are for other cases to judge.
    const ScopedWarningFilters quiet("ignore");
    for (ProgramReply reply;;) reply = Serve(DecodeRequest(context().exchange(Encode(reply))));
  }

  // After an error it keeps no array.
  ProgramReply Serve(const ProgramRequest& request) {
    ProgramReply reply;
    try {
      for (const uint64_t number : request.dropped) buffers_.erase(number);
      if (request.is_spread) return ServeSpread(request, reply);
      const bool has_code = request.code_bytes > 0;
      const std::optional<Executable> executable = has_code ? ExecutableFor(request) : std::nullopt;
      reply.is_compiled = true;
      Upload(request);
      if (executable) reply.results = Execute(*executable, request);
    } catch (...) {
      const Error error = CurrentError();
      reply.is_unsupported = error.code() == ErrorCode::kUnimplemented;
      reply.error = reply.is_unsupported ? error.what() : error.ToString();
      buffers_.clear();
    }
    return reply;
  }

  // `reply` says how far it has come, if it throws.
  ProgramReply ServeSpread(const ProgramRequest& request, ProgramReply& reply) {
    const Runner run = CompileForAll(ir::Read(CodeOf(request)));
    reply.is_compiled = true;
    std::vector<HostArray> inputs;
    size_t end = RoomFor(request.code_bytes);
    for (const ArrayType& type : request.uploads) {
      const size_t start = std::exchange(end, end + RoomFor(type.bytes()));
      std::copy_n(window_.Open(end).data() + start, type.bytes(),
                  inputs.emplace_back(type).bytes().data());
    }
    end = 0;
    for (const std::vector<HostArray>& version : run(inputs)) {
      for (const HostArray& result : version) {
        const size_t start = std::exchange(end, end + RoomFor(result.bytes().size()));
        std::ranges::copy(result.bytes(), window_.Open(end).data() + start);
        reply.results.push_back(result.type());
      }
    }
    return reply;
  }

  std::string CodeOf(const ProgramRequest& request) {
    return {reinterpret_cast<const char*>(window_.Open(request.code_bytes).data()),
            request.code_bytes};
  }

  std::optional<Executable> ExecutableFor(const ProgramRequest& request) {
    const Program program(CodeOf(request));
    if (!request.recurs) return CompileToRun(program);
    if (!executables_.contains(program.code()))
      executables_.emplace(program.code(), CompileToRun(program));
    return executables_.at(program.code());
  }

  void Upload(const ProgramRequest& request) {
    uint64_t number = request.next_number;
    size_t end = RoomFor(request.code_bytes);
    for (const ArrayType& type : request.uploads) {
      const size_t start = std::exchange(end, end + RoomFor(type.bytes()));
      buffers_.emplace(number++, device().Put(ArrayView{type, window_.Open(end).data() + start}));
    }
  }

  std::vector<ArrayType> Execute(const Executable& executable, const ProgramRequest& request) {
    std::vector<Buffer> inputs;
    inputs.reserve(request.inputs.size());
    for (const uint64_t number : request.inputs) inputs.push_back(buffers_.at(number));
    if (!request.recurs) buffers_.clear();
    uint64_t number = request.next_number + request.uploads.size();
    std::vector<ArrayType> types;
    size_t end = 0;
    for (const Buffer& output : executable(inputs)) {
      const ArrayType& type = types.emplace_back(output.type());
      const size_t start = std::exchange(end, end + RoomFor(type.bytes()));
      internal::StartCopyToHost(output, type.rank(), window_.Open(end).subspan(start, type.bytes()))
          .Wait();
      if (request.recurs) buffers_.emplace(number++, output);
    }
    return types;
  }

  Window& window_ = Window::OfParent();
  std::map<uint64_t, Buffer> buffers_;
  std::map<std::string, std::optional<Executable>> executables_;
};

}  // namespace

suite::CaseTest* MakeProgramServer() { return new ProgramServer; }

}  // namespace assay::runner
