#include "assay/core/ir/origin.h"

#include <algorithm>
#include <array>

namespace assay::ir {
namespace {

// A framework that runs from a checkout is known by its inner folders, since a user's own folder
// may well be called jax or torch.
constexpr auto kLibraryPaths = std::to_array<std::string_view>(
    {"/site-packages/", "/dist-packages/", "/lib/python3", "/<frozen ", "/<eval_with_key>",
     "/jax/_src/", "/jax/experimental/", "/flax/core/", "/flax/linen/", "/flax/nnx/",
     "/torchax/ops/", "/torchax/export.py", "/torchax/interop.py", "/torchax/tensor.py", "/torch/_",
     "/torch/fx/", "/torch/nn/", "/torch/utils/"});

bool IsInLibrary(const SourceLine& frame) {
  std::string path = "/" + frame.file;
  std::ranges::replace(path, '\\', '/');  // The model may have been exported on Windows.
  return std::ranges::any_of(
      kLibraryPaths, [&](std::string_view part) { return path.find(part) != std::string::npos; });
}

}  // namespace

std::vector<SourceLine> UsersLines(const Origin& origin) {
  std::vector<SourceLine> own = origin.frames;
  std::erase_if(own, IsInLibrary);
  if (own.empty() && !origin.frames.empty()) own.push_back(origin.frames[0]);
  return own;
}

std::string_view KeptText(std::string_view text) {
  return text.substr(text.size() - std::min(text.size(), kMaxOriginText));
}

std::string JoinNames(std::string_view outer, std::string_view inner) {
  std::string joined(KeptText(outer));
  if (!outer.empty() && !inner.empty()) joined += '/';
  joined += KeptText(inner);
  joined.erase(0, joined.size() - KeptText(joined).size());
  return joined;
}

size_t BytesOf(const Origin& origin) {
  size_t bytes = sizeof(Origin) + origin.name.size();
  for (const SourceLine& frame : origin.frames)
    bytes += sizeof(SourceLine) + frame.file.size() + frame.function.size();
  return bytes;
}

}  // namespace assay::ir
