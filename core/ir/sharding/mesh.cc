#include "assay/core/ir/sharding/mesh.h"

#include <algorithm>

#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"
#include "assay/core/ir/op_attributes.h"

namespace assay::ir {

std::string NameOfMesh(const std::string& declaration) {
  if (Scanner pretty(declaration, "a mesh", 1); pretty.AcceptWord("sdy.mesh"))
    return pretty.Symbol();
  Scanner generic(std::string_view(declaration)
                      .substr(std::min(declaration.find("sym_name"), declaration.size())),
                  "a mesh", 1);
  generic.ExpectWord("sym_name");
  generic.Expect("=");
  return generic.String();
}

Mesh::Mesh(const Sizes& sizes, Dims devices) : devices_(std::move(devices)) {
  if (sizes.empty()) {
    if (!devices_.empty()) only_device_ = devices_[0];
    return;
  }
  size_ = 1;
  for (const auto& [name, size] : sizes) {
    if (size < 1 || size > kMostDevices / size_)
      Invalid("a mesh must have from 1 to {} devices", kMostDevices);
    size_ *= size;
  }
  if (devices_.empty()) devices_ = Range(size_);
  Dims sorted = devices_;
  std::ranges::sort(sorted);
  if (sorted != Range(size_)) Invalid("the mesh does not have each of its {} devices once", size_);
  int64_t stride = size_;
  for (const auto& [name, size] : sizes) {
    stride /= size;
    Cut axis{size, Dims(size > 1 ? size_ : 0)};
    for (int64_t place = 0; size > 1 && place < size_; ++place)
      axis.places[devices_[place]] = place / stride % size;
    axes_.emplace_back(name, std::move(axis));
  }
}

// <["a"=2, "b"=4], device_ids=[...]>
Mesh Mesh::ReadShardy(Scanner& in) {
  Sizes sizes;
  Dims devices;
  in.Expect("<");
  in.List("[", "]", [&] {
    std::string name = in.String();
    in.Expect("=");
    sizes.emplace_back(std::move(name), in.Integer());
  });
  if (in.Accept(",")) {
    in.ExpectWord("device_ids");
    in.Expect("=");
    in.List("[", "]", [&] { devices.push_back(in.Integer()); });
  }
  in.Expect(">");
  return {sizes, std::move(devices)};
}

// <axes = [#stablehlo.mesh_axis<name = "a", size = 2>], device_ids = dense<[...]> : tensor<2xi64>>
Mesh Mesh::ReadStableHlo(Scanner& in) {
  const auto key = [&](std::string_view word) {
    in.ExpectWord(word);
    in.Expect("=");
  };
  Sizes sizes;
  Dims devices;
  in.Expect("<");
  key("axes");
  in.List("[", "]", [&] {
    if (in.Accept("#")) in.ExpectWord("stablehlo.mesh_axis");
    in.Expect("<");
    key("name");
    std::string name = in.String();
    in.Expect(",");
    key("size");
    sizes.emplace_back(std::move(name), in.Integer());
    in.Expect(">");
  });
  if (in.Accept(",")) {
    key("device_ids");
    in.ExpectWord("dense");
    in.Expect("<");
    in.List("[", "]", [&] { devices.push_back(in.Integer()); });
    in.Expect(">");
    in.Expect(":");
    in.ExpectWord("tensor");
    in.Bracketed();
  }
  in.Expect(">");
  return {sizes, std::move(devices)};
}

Mesh Mesh::Read(Scanner& in, const Module& module) {
  if (in.AcceptWord("mesh")) return ReadShardy(in);
  if (in.Accept("#")) {
    if (in.AcceptWord("sdy.mesh")) return ReadShardy(in);
    in.ExpectWord("stablehlo.mesh");
    return ReadStableHlo(in);
  }
  const std::string name = in.Symbol();
  for (const std::string& text : module.meshes) {
    if (NameOfMesh(text) != name) continue;
    // In either syntax, the mesh is the first list in angle brackets.
    Scanner declared(std::string_view(text).substr(std::min(text.find("<["), text.size())),
                     "a mesh", 1);
    return ReadShardy(declared);
  }
  Invalid("there is no mesh @{}", Printable(name));
}

const Cut& Mesh::Axis(std::string_view name) const {
  for (const auto& [each, cut] : axes_) {
    if (each == name) return cut;
  }
  Invalid("the mesh has no axis \"{}\"", Printable(name));
}

Cut Mesh::PartOfAxis(std::string_view name, int64_t before, int64_t size) const {
  const Cut& axis = Axis(name);
  if (before < 1 || size < 1 || axis.count % before != 0 || axis.count / before % size != 0)
    Invalid("({}){} is not a part of the axis \"{}\"", before, size, Printable(name));
  return axis.Major(before * size).After(axis.Major(before)).value_or(Cut());
}

}  // namespace assay::ir
