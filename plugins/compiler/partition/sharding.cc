#include "assay/plugins/compiler/partition/sharding.h"

#include <algorithm>
#include <map>

#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"
#include "assay/core/ir/op_attributes.h"
#include "assay/core/ir/text/scanner.h"

namespace assay::compiler {
namespace {

using ir::Scanner;

struct Axis {
  int64_t size;
  Dims coordinates;  // Of each partition.
};

using Mesh = std::map<std::string, Axis>;

// <["a"=2, "b"=4], device_ids=[...]>
Mesh ReadMesh(Scanner& in, int64_t partitions) {
  std::vector<std::pair<std::string, int64_t>> sizes;
  int64_t count = 1;
  in.Expect("<");
  in.List("[", "]", [&] {
    std::string name = in.String();
    in.Expect("=");
    const int64_t size = in.Integer();
    if (size < 1 || size > partitions / count)
      Invalid("the mesh has more devices than the program's {}", Count(partitions, "partition"));
    count *= size;
    sizes.emplace_back(std::move(name), size);
  });
  Dims ids;
  if (in.Accept(",")) {
    in.ExpectWord("device_ids");
    in.Expect("=");
    in.List("[", "]", [&] { ids.push_back(in.Integer()); });
  }
  in.Expect(">");
  if (sizes.empty()) {
    if (!ids.empty() && partitions > 1)
      Unimplemented("an array that is on one of several partitions alone is not supported");
    return {};
  }
  if (ids.empty()) ids = ir::Range(count);
  if (count != partitions || !std::ranges::is_permutation(ids, ir::Range(count)))
    Invalid("the mesh does not have each of the program's {} once", Count(partitions, "partition"));
  Mesh mesh;
  for (const auto& [name, size] : sizes) {
    Axis axis{size, Dims(partitions)};
    count /= size;
    for (int64_t place = 0; place < partitions; ++place)
      axis.coordinates[ids[place]] = place / count % size;
    mesh[name] = std::move(axis);
  }
  return mesh;
}

// `@name`, or the mesh itself.
Mesh ReadMeshOrName(Scanner& in, const ir::Module& module, int64_t partitions) {
  if (in.AcceptWord("mesh")) return ReadMesh(in, partitions);
  const std::string name = in.Symbol();
  for (const std::string& text : module.meshes) {
    Scanner declared(text, "a mesh", 1);
    if (declared.AcceptWord("sdy.mesh")) {
      if (declared.Symbol() != name) continue;
      declared.Expect("=");
      return ReadMesh(declared, partitions);
    }
    // The generic syntax.
    constexpr std::string_view kStart = "#sdy.mesh";
    const size_t at = text.find(kStart);
    if (at != std::string::npos && text.find("sym_name = \"" + name + "\"") != std::string::npos) {
      Scanner attribute(std::string_view(text).substr(at + kStart.size()), "a mesh", 1);
      return ReadMesh(attribute, partitions);
    }
  }
  Invalid("there is no mesh @{}", name);
}

// "a", or the part of it that "a":(2)4 names: 4 long, after a part that is 2 long.
void CutByAxis(Scanner& in, const Mesh& mesh, const AxisNames* only, Sharding& sharding) {
  const std::string name = in.String();
  const auto found = mesh.find(name);
  if (found == mesh.end()) Invalid("the mesh has no axis \"{}\"", Printable(name));
  const Axis& axis = found->second;
  int64_t before = 1;
  int64_t size = axis.size;
  if (in.Accept(":")) {
    in.Expect("(");
    before = in.Integer();
    in.Expect(")");
    size = in.Integer();
    if (before < 1 || size < 1 || axis.size % before != 0 || axis.size / before % size != 0)
      Invalid("({}){} is not a part of the axis \"{}\"", before, size, Printable(name));
  }
  if (only != nullptr && !only->contains(name)) return;
  if (Product(sharding.tiles) * size > std::ssize(sharding.places))
    Invalid("the sharding uses an axis twice");
  sharding.tiles.back() *= size;
  for (size_t partition = 0; partition < sharding.places.size(); ++partition) {
    int64_t& place = sharding.places[partition].back();
    place = place * size + axis.coordinates[partition] / (axis.size / before / size) % size;
  }
}

// What follows the mesh: , [{"a", "b"}, {?}p1], replicated={"c"}>
Sharding ReadDimensions(Scanner& in, const Mesh& mesh, const AxisNames* only, int64_t partitions) {
  Sharding sharding = Sharding::Replicated(0, partitions);
  in.Expect(",");
  in.List("[", "]", [&] {
    sharding.tiles.push_back(1);
    for (Dims& place : sharding.places) place.push_back(0);
    in.List("{", "}", [&] {
      if (!in.Accept("?")) CutByAxis(in, mesh, only, sharding);
    });
    if (in.Peek() == 'p') in.Word("a priority");
  });
  while (in.Accept(",")) {
    if (const std::string_view word = in.Word("a list of axes"); word != "replicated")
      Unimplemented("a sharding with {} axes is not supported", word);
    in.Expect("=");
    in.Bracketed();
  }
  in.Expect(">");
  if (std::ssize(std::set(sharding.places.begin(), sharding.places.end())) !=
      Product(sharding.tiles))
    Invalid("the sharding uses an axis twice");
  return sharding;
}

// Calls `one` just inside the bracket that opens each sharding.
void ForEachSharding(std::string_view text, const std::function<void(Scanner&)>& one) {
  Scanner in(text, "a sharding", 1);
  const auto open = [&] {
    in.Expect("<");
    one(in);
  };
  in.Expect("#");
  if (in.AcceptWord("sdy.sharding")) return open();
  in.ExpectWord("sdy.sharding_per_value");
  in.Expect("<");
  in.List("[", "]", open);
}

}  // namespace

Sharding Sharding::Replicated(int64_t rank, int64_t partitions) {
  return {Dims(rank, 1), std::vector(partitions, Dims(rank, 0))};
}

ArrayType Sharding::TileOf(const ArrayType& whole) const {
  if (tiles.size() != whole.dims.size())
    Invalid("{} has a sharding of {}", whole.ToString(), Count(std::ssize(tiles), "dimension"));
  ArrayType tile = whole;
  for (size_t axis = 0; axis < tiles.size(); ++axis) {
    if (whole.dims[axis] % tiles[axis] != 0)
      Unimplemented("{} does not divide evenly into {} tiles", whole.ToString(), ToString(tiles));
    tile.dims[axis] /= tiles[axis];
  }
  return tile;
}

std::string Sharding::ToHlo() const {
  if (is_replicated()) return "{replicated}";
  const auto list = [](const Dims& numbers) {
    std::string text;
    for (const int64_t number : numbers) text += (text.empty() ? "" : ",") + std::to_string(number);
    return text;
  };
  Dims order = ir::Range(std::ssize(places));
  std::ranges::stable_sort(order, [&](int64_t a, int64_t b) { return places[a] < places[b]; });
  Dims shape = tiles;
  const int64_t copies = std::ssize(places) / Product(tiles);
  if (copies > 1) shape.push_back(copies);
  return fmt::format("{{devices=[{}]{}{}}}", list(shape), list(order),
                     copies > 1 ? " last_tile_dim_replicate" : "");
}

AxisNames ReadAxisNames(std::string_view text) {
  Scanner in(text.substr(std::min(text.find('{'), text.size())), "a list of axes", 1);
  AxisNames names;
  in.List("{", "}", [&] { names.insert(in.String()); });
  return names;
}

ShardingReader::ShardingReader(const ir::Module& module, int64_t partitions)
    : module_(module), partitions_(partitions) {}

std::vector<Sharding> ShardingReader::Read(std::string_view text, const AxisNames* only) const {
  std::vector<Sharding> shardings;
  ForEachSharding(text, [&](Scanner& in) {
    const Mesh mesh = ReadMeshOrName(in, module_, partitions_);
    shardings.push_back(ReadDimensions(in, mesh, only, partitions_));
  });
  return shardings;
}

std::vector<Dims> ShardingReader::Coordinates(std::string_view text, const AxisNames& axes) const {
  std::vector<Dims> coordinates(partitions_);
  ForEachSharding(text, [&](Scanner& in) {
    const Mesh mesh = ReadMeshOrName(in, module_, partitions_);
    ReadDimensions(in, mesh, &axes, partitions_);
    if (!coordinates[0].empty()) return;
    for (const auto& [name, axis] : mesh) {
      for (int64_t i = 0; axes.contains(name) && i < partitions_; ++i)
        coordinates[i].push_back(axis.coordinates[i]);
    }
  });
  return coordinates;
}

}  // namespace assay::compiler
