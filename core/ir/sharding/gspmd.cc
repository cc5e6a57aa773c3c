#include "assay/core/ir/sharding/gspmd.h"

#include <algorithm>

#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"
#include "assay/core/ir/rules/type_rules.h"
#include "assay/core/ir/text/scanner.h"

namespace assay::ir {
namespace {

// Sizes whose product is the number of partitions.
Dims ReadTileShape(Scanner& in, int64_t partitions) {
  Dims shape;
  int64_t left = partitions;
  in.List("[", "]", [&] {
    shape.push_back(in.Integer());
    left = shape.back() >= 1 && left % shape.back() == 0 ? left / shape.back() : 0;
  });
  if (left != 1)
    Invalid("the tiles {} are not for {}", assay::ToString(shape), Count(partitions, "partition"));
  return shape;
}

// "0,2,1,3", or "<=[2,2]T(1,0)", which is all of them, reshaped and then transposed.
Dims ReadTileDevices(Scanner& in, int64_t partitions) {
  Dims devices;
  if (!in.Accept("<=")) {
    do {
      devices.push_back(in.Integer());
    } while (in.Accept(","));
    if (!std::ranges::is_permutation(devices, Range(partitions)))
      Invalid("a sharding does not have each of {} once", Count(partitions, "partition"));
    return devices;
  }
  const Dims shape = ReadTileShape(in, partitions);
  Dims order;
  if (in.Accept("T")) in.List("(", ")", [&] { order.push_back(in.Integer()); });
  if (order.empty()) order = Range(std::ssize(shape));
  RequireAxes(order, std::ssize(shape), "a sharding's transposition");
  Require(order.size() == shape.size(), "a sharding's transposition leaves out a dimension");
  devices = {0};
  for (const int64_t axis : order) {
    const int64_t stride = Product(std::span(shape).subspan(axis + 1));
    Dims longer;
    for (const int64_t device : devices) {
      for (int64_t i = 0; i < shape[axis]; ++i) longer.push_back(device + i * stride);
    }
    devices = std::move(longer);
  }
  return devices;
}

// What follows "devices=".
Sharding ReadTiles(Scanner& in, int64_t partitions) {
  const Dims shape = ReadTileShape(in, partitions);
  const Dims devices = ReadTileDevices(in, partitions);
  Sharding sharding;
  int64_t stride = partitions;
  for (const int64_t count : shape) {
    stride /= count;
    Cut& cut = sharding.dims.emplace_back(Cut{count, Dims(count > 1 ? partitions : 0)});
    for (int64_t place = 0; count > 1 && place < partitions; ++place)
      cut.places[devices[place]] = place / stride % count;
  }
  const auto drop_last = [&] {
    Require(!sharding.dims.empty(), "a sharding has too few dimensions");
    sharding.dims.pop_back();
  };
  if (in.AcceptWord("last_tile_dim_replicate")) drop_last();
  if (!in.AcceptWord("last_tile_dims")) return sharding;
  in.Expect("=");
  in.List("{", "}", [&] {
    if (const std::string_view kind = in.Word("a kind of dimension"); kind != "replicated")
      Unimplemented("a sharding of GSPMD's that is partly {} is not supported", kind);
    drop_last();
  });
  return sharding;
}

// What follows the opening brace.
Annotation ReadOneGspmd(Scanner& in, int64_t partitions) {
  Annotation annotation;
  if (in.AcceptWord("manual")) {
    annotation.is_manual = true;
  } else if (in.AcceptWord("maximal")) {
    in.ExpectWord("device");
    in.Expect("=");
    annotation.only_partition = in.Integer();
  } else if (in.AcceptWord("devices")) {
    in.Expect("=");
    annotation.sharding = ReadTiles(in, partitions);
  } else if (!in.AcceptWord("unknown")) {
    in.ExpectWord("replicated");
  }
  if (in.AcceptWord("metadata")) {
    in.Expect("=");
    in.Bracketed();
  }
  in.Expect("}");
  return annotation;
}

}  // namespace

std::vector<Annotation> ReadGspmd(std::string_view text, int64_t partitions) {
  Scanner in(text, "a sharding", 1);
  in.Expect("{");
  if (in.Peek() == '}') return {};
  if (in.Peek() != '{') return {ReadOneGspmd(in, partitions)};
  std::vector<Annotation> annotations;
  do {
    in.Expect("{");
    annotations.push_back(ReadOneGspmd(in, partitions));
  } while (in.Accept(","));
  in.Expect("}");
  return annotations;
}

Dims UnspecifiedDims(const Attributes& attributes, int64_t rank) {
  const Attribute* const config = attributes.Find("backend_config");
  Dims axes;
  if (config == nullptr) return axes;
  Scanner in(config->text, "a backend_config", 1);
  if (!in.AcceptWord("unspecified_dims")) return axes;
  in.Expect("=");
  in.List("[", "]", [&] { axes.push_back(in.Integer()); });
  RequireAxes(axes, rank, "unspecified_dims");
  return axes;
}

}  // namespace assay::ir
