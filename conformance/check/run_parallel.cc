#include "assay/conformance/check/run_parallel.h"

#include <algorithm>
#include <map>

#include "assay/conformance/check/each_process.h"
#include "assay/core/base/fail.h"
#include "assay/core/ir/build_ops.h"

namespace assay::check {
namespace {

using ir::OpKind;
using ir::Value;
using ir::Values;

// Writes the function that stands for one such op.
class ParallelRun {
 public:
  ParallelRun(const ir::Module& module, const ir::Op& op) {
    const ir::Attribute* const rows = op.attributes.Find("programs");
    if (rows == nullptr || rows->items.empty() || rows->items[0].items.empty())
      Invalid("it needs a grid of programs");
    if (op.attributes.Has("infeed")) Unimplemented("its infeed is not supported");
    grid_ = {std::ssize(rows->items), std::ssize(rows->items[0].items)};
    for (const ir::Attribute& row : rows->items) {
      if (std::ssize(row.items) != grid_.partitions) Invalid("its programs are not a rectangle");
      for (const ir::Attribute& name : row.items) {
        const ir::Function* const function = module.Find(name.text);
        if (function == nullptr) Invalid("there is no function @{}", name.text);
        programs_.push_back(function);
        if (std::ranges::count(distinct_, function) == 0) distinct_.push_back(function);
      }
    }
  }

  const ir::Grid& grid() const { return grid_; }

  ir::Function Write() && {
    std::vector<Values> arguments;  // Of each process.
    for (const ir::Function* program : programs_) {
      Values& own = arguments.emplace_back();
      for (const ir::Type& type : ParametersOf(program)) own.push_back(builder_.Parameter(type));
    }
    Values stacked;
    for (const ir::Function* program : distinct_) {
      const ir::Types types = ParametersOf(program);
      for (size_t i = 0; i < types.size(); ++i) {
        if (IsToken(types[i])) continue;
        Values rows;
        for (size_t process = 0; process < programs_.size(); ++process) {
          const Value row = programs_[process] == program ? arguments[process][i] : Blank(types[i]);
          rows.push_back(Reshape(row, ir::Concat({1}, row.dims())));
        }
        stacked.push_back(ir::Concatenate(rows, 0));
      }
    }
    const Values all = InEachProcess(builder_, grid_, stacked,
                                     [&](const Values& own) { return CallOwnProgram(own); });
    return std::move(builder_.Finish(ResultsOfEach(all)).functions[0]);
  }

 private:
  static ir::Types ParametersOf(const ir::Function* f) { return f->TypesOf(f->body.parameters); }
  static ir::Types ResultsOf(const ir::Function* f) { return f->TypesOf(f->body.results); }

  static bool IsToken(const ir::Type& type) {
    if (!type.is_array() && type != ir::Type::Token())
      Unimplemented("its programs cannot take or give a {}", type.ToString());
    return !type.is_array();
  }

  Value Blank(const ir::Type& type) {
    return IsToken(type) ? builder_.Emit(OpKind::kCreateToken, {})[0]
                         : ir::Splat(builder_, type.array, 0);
  }

  // Takes the arrays of every distinct program in turn, and gives theirs. Those of the programs
  // that other processes run are zeros.
  Values CallOwnProgram(const Values& arrays) {
    auto array = arrays.begin();
    Values results;
    for (const ir::Function* program : distinct_) {
      Values arguments;
      for (const ir::Type& type : ParametersOf(program))
        arguments.push_back(IsToken(type) ? Blank(type) : *array++);
      const auto call = [&](const Values& /*none*/) {
        return builder_.Emit(OpKind::kCall, arguments,
                             {{"callee", ir::Attribute::Symbol(program->name)}},
                             ResultsOf(program));
      };
      const auto pass = [&](const Values& /*none*/) {
        Values blanks;
        for (const ir::Type& type : ResultsOf(program)) blanks.push_back(Blank(type));
        return blanks;
      };
      const Values made =
          distinct_.size() == 1
              ? call({})
              : builder_.Emit(OpKind::kIf, {Runs(program)}, {}, {},
                              {builder_.MakeRegion({}, call), builder_.MakeRegion({}, pass)});
      std::ranges::copy_if(made, std::back_inserter(results),
                           [&](Value value) { return builder_.TypeOf(value.id).is_array(); });
    }
    return results;
  }

  Value Runs(const ir::Function* program) {
    auto table = Array<bool>::Zeros({grid_.size()});
    for (int64_t process = 0; process < grid_.size(); ++process)
      table.begin()[process] = programs_[process] == program;
    return Reshape(
        ir::DynamicSlice(ir::Constant(builder_, table), {ProcessNumber(builder_, grid_)}, {1}), {});
  }

  Values ResultsOfEach(const Values& stacked) {
    std::map<const ir::Function*, int64_t> first;
    int64_t count = 0;
    for (const ir::Function* program : distinct_) {
      first[program] = count;
      count += std::ranges::count_if(ResultsOf(program), &ir::Type::is_array);
    }
    Values results;
    for (int64_t process = 0; process < grid_.size(); ++process) {
      int64_t next = first[programs_[process]];
      for (const ir::Type& type : ResultsOf(programs_[process])) {
        results.push_back(
            IsToken(type)
                ? Blank(type)
                : Reshape(SliceAxis(stacked[next++], 0, process, process + 1), type.array.dims));
      }
    }
    return results;
  }

  ir::Grid grid_;
  std::vector<const ir::Function*> programs_;  // By process.
  std::vector<const ir::Function*> distinct_;
  ir::Builder builder_;
};

}  // namespace

ir::Module WithParallelRunsAsCalls(ir::Module module, const std::string& function) {
  const auto test = std::ranges::find(module.functions, function, &ir::Function::name);
  if (test == module.functions.end()) return module;
  std::optional<ir::Grid> grid;
  std::vector<ir::Function> added;
  for (ir::Op& op : test->body.ops) {
    if (op.name() != "interpreter.run_parallel") continue;
    try {
      ParallelRun run(module, op);
      if (grid && *grid != run.grid()) Unimplemented("one test cannot have grids of two shapes");
      grid = run.grid();
      ir::Function& callee = added.emplace_back(std::move(run).Write());
      callee.name = fmt::format("assay.run_parallel.{}", added.size());
      if (callee.TypesOf(callee.body.parameters) != test->TypesOf(op.operands) ||
          callee.TypesOf(callee.body.results) != test->TypesOf(op.results))
        Invalid("its types are not those of its programs");
      op.kind = OpKind::kCall;
      op.attributes = {{"callee", ir::Attribute::Symbol(callee.name)}};
    } catch (const Error& error) {
      Fail(error.code(), "{}{}: {}", module.Prefix(op.location), op.name(), error.what());
    }
  }
  std::ranges::move(added, std::back_inserter(module.functions));
  if (grid) DeclareProcesses(module, *grid);
  return module;
}

}  // namespace assay::check
