#include "assay/conformance/programs/generate/spread.h"

#include <algorithm>

#include "assay/conformance/check/each_process.h"
#include "assay/conformance/programs/generate/collectives.h"
#include "assay/conformance/programs/shrink/edits.h"
#include "assay/conformance/programs/splice.h"
#include "assay/core/ir/op_attributes.h"

namespace assay::programs {
namespace {

using ir::OpKind;
using ir::ValueId;

// Adds ops to the end of a region, and gives what is to stand for the value from then on.
using Insertion = std::function<ValueId(ir::Region& region, ValueId value)>;

// Offers each array as it is made, here and inside loops and branches.
void InsertAfterEach(ir::Function& function, ir::Region& region, const Insertion& insert) {
  ir::Region rest{.ops = std::exchange(region.ops, {}), .results = region.results};
  const auto offer = [&](const ValueIds& values) {
    for (const ValueId value : values) {
      if (!function.types[value].is_array()) continue;
      if (const ValueId other = insert(region, value); other != value)
        ReplaceUses(rest, {value}, {other});
    }
  };
  offer(region.parameters);
  for (ir::Op& each : rest.ops) {
    ir::Op op = std::exchange(each, {});
    if (op.kind == OpKind::kWhile) InsertAfterEach(function, op.regions[1], insert);
    for (size_t i = 0;
         (op.kind == OpKind::kIf || op.kind == OpKind::kCase) && i < op.regions.size(); ++i)
      InsertAfterEach(function, op.regions[i], insert);
    const ValueIds results = op.kind == OpKind::kConstant ? ValueIds() : op.results;
    region.ops.push_back(std::move(op));
    offer(results);
  }
  region.results = rest.results;
}

// Longer dimensions are likelier to be cut, and a cut need not divide its dimension.
NamedMesh::Split DrawSplit(Inputs& random, const NamedMesh& mesh, const Dims& dims) {
  NamedMesh::Split split(dims.size());
  std::vector<double> weights;
  for (const int64_t size : dims)
    weights.push_back(static_cast<double>(std::min<int64_t>(size, 8)));
  for (const int64_t axis : random.Shuffled(ir::Range(std::ssize(mesh.axes)))) {
    if (mesh.axes.size() > 1 && random.Chance(0.2)) continue;
    const size_t dimension = random.Weighted(weights);
    // Shardy refuses to cut further a dimension that has no more than one element in each tile.
    if (mesh.Tiles(split[dimension]) < dims[dimension]) split[dimension].push_back(axis);
  }
  return split;
}

Problem WithShardings(Inputs& random, Problem problem, const NamedMesh& mesh) {
  ir::Function& main = problem.module.functions[0];
  int64_t count = 0;
  InsertAfterEach(main, main.body, [&](ir::Region& region, ValueId value) {
    const ArrayType type = main.ArrayOf(value);
    const bool is_argument = std::ranges::count(main.body.parameters, value) > 0;
    if (type.size() < 2 || !random.Chance(is_argument ? 0.85 : 0.3)) return value;
    ++count;
    const ValueId result = main.NewValue(type);
    region.ops.push_back(mesh.Constraint(DrawSplit(random, mesh, type.dims), value, result));
    return result;
  });
  if (count == 0) reference::LeftOpen("nothing is sharded");
  mesh.Declare(problem.module);
  return problem;
}

// The same elements, so that they suit the same ops, in another order.
HostArray Turned(const HostArray& array, int64_t places) {
  HostArray turned = array;
  const std::span<std::byte> bytes = turned.bytes();
  const auto width = static_cast<int64_t>(ByteWidth(array.element()));
  if (array.size() > 0) std::ranges::rotate(bytes, bytes.begin() + places % array.size() * width);
  return turned;
}

Problem WithCollectives(Inputs& random, const Problem& alone, const Spread& spread) {
  using enum OpKind;
  ir::Function body = alone.main();
  // Programs that share a module are told apart by their channels.
  CollectiveWriter writer(random, spread.grid, {}, /*first_channel=*/random.Integer(1, 1 << 30));
  int64_t count = 0;
  InsertAfterEach(body, body.body, [&](ir::Region& region, ValueId value) {
    const ArrayType type = body.ArrayOf(value);
    if (count >= 3 || type.size() == 0 || !random.Chance(0.35)) return value;
    ++count;
    const OpKind kind = spread.collective.value_or(random.Pick(
        {kAllGather, kAllReduce, kAllReduce, kAllToAll, kCollectivePermute, kReduceScatter}));
    ir::Builder builder;
    const ir::Module piece = builder.Finish(writer.Apply(kind, {builder.Parameter(type)}));
    return Splice(body, region, piece.functions[0], {value})[0];
  });
  if (count == 0) reference::LeftOpen("it has no collective");
  std::vector<Arrays> inputs(spread.grid.size());
  for (int64_t process = 0; process < spread.grid.size(); ++process) {
    for (const HostArray& input : alone.inputs) inputs[process].push_back(Turned(input, process));
  }
  return Tidied(
      InEachProcess(spread.grid, inputs, [&](ir::Builder& builder, const ir::Values& own) {
        ValueIds arguments;
        for (const ir::Value value : own) arguments.push_back(value.id);
        ir::Values results;
        for (const ValueId id : Splice(builder.function(), builder.region(), body, arguments))
          results.push_back({&builder, id});
        return results;
      }));
}

}  // namespace

Spread Spread::Draw(Inputs& random, int64_t devices) {
  std::vector<Dims> shapes = {{2}, {2}, {3}, {4}, {2, 2}, {2, 2}, {3, 2}, {8}, {2, 4}, {2, 2, 2}};
  std::erase_if(shapes, [&](const Dims& shape) { return Product(shape) > devices; });
  const Dims shape = random.Pick(shapes);
  if (random.Chance(0.6)) return {.mesh = NamedMesh{shape, /*is_shardy=*/random.Chance(0.75)}};
  const int64_t replicas = shape.size() > 1 ? shape[0] : random.Pick<int64_t>({1, shape[0]});
  return {.grid = {replicas, Product(shape) / replicas}};
}

Candidate GenerateSpread(Inputs& random, const Spread& spread, Wish wish) {
  wish.has_arguments = true;
  wish.may_be_huge = false;
  while (true) {
    const Problem alone = Inlined(Generate(random, wish).problem);
    try {
      return Candidate(spread.mesh ? WithShardings(random, alone, *spread.mesh)
                                   : WithCollectives(random, alone, spread));
    } catch (const Error&) {
      continue;  // With other data, it goes on to what the specification leaves open.
    }
  }
}

Problem InEachProcess(const ir::Grid& grid, const std::vector<Arrays>& inputs,
                      const std::function<ir::Values(ir::Builder&, const ir::Values&)>& body) {
  ir::Builder builder;
  Arrays stacked;
  ir::Values parameters;
  for (size_t i = 0; i < inputs[0].size(); ++i) {
    const ArrayType& type = inputs[0][i].type();
    HostArray& all =
        stacked.emplace_back(ArrayType{type.element, ir::Concat({grid.size()}, type.dims)});
    for (size_t process = 0; process < inputs.size(); ++process)
      std::ranges::copy(inputs[process][i].bytes(),
                        all.bytes().subspan(process * type.bytes()).begin());
    parameters.push_back(builder.Parameter(all.type()));
  }
  ir::Module module = builder.Finish(check::InEachProcess(
      builder, grid, parameters, [&](const ir::Values& own) { return body(builder, own); }));
  check::DeclareProcesses(module, grid);
  return TrackedProblem(std::move(module), std::move(stacked));
}

}  // namespace assay::programs
