#include "assay/conformance/inputs/files/list.h"

#include <algorithm>
#include <filesystem>

#include "assay/conformance/inputs/files/formats.h"
#include "assay/conformance/inputs/names.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/file.h"

namespace assay::inputs {
namespace {

StoredArrays ListFile(const std::string& path) {
  RequireRereadable(path);
  const Bytes bytes = Bytes::Map(path);
  StoredArrays arrays;
  try {
    arrays = ListAnyFormat(bytes);
  } catch (const Error& error) {
    Fail(error.code(), "{}: {}", path, error.what());
  }
  for (StoredArray& array : arrays) array.file = path;
  std::ranges::sort(arrays, NaturalLess,
                    [](const StoredArray& array) { return array.key.value_or(""); });
  return arrays;
}

std::vector<std::string> ArrayFilesIn(const std::string& folder) {
  std::vector<std::string> paths;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    const std::string extension = Lowercase(entry.path().extension().string());
    const bool holds_arrays =
        extension == ".npy" || extension == ".npz" || extension == ".safetensors";
    // macOS leaves a hidden "._x.npy" beside "x.npy".
    const bool is_hidden = entry.path().filename().string().starts_with('.');
    std::error_code broken_link;  // Reading it will say so.
    if (holds_arrays && !is_hidden && !entry.is_directory(broken_link))
      paths.push_back(entry.path());
  }
  if (error) Fail(ErrorCode::kFailedPrecondition, "cannot read {}: {}", folder, error.message());
  if (paths.empty()) Invalid("the folder {} has no .npy, .npz or .safetensors file", folder);
  std::ranges::sort(paths, NaturalLess);
  return paths;
}

Source ListSource(const std::string& path) {
  std::error_code missing;  // Reading it will say so.
  Source source{.path = path, .is_folder = std::filesystem::is_directory(path, missing)};
  for (const std::string& file : source.is_folder ? ArrayFilesIn(path) : std::vector{path})
    std::ranges::move(ListFile(file), std::back_inserter(source.arrays));
  if (source.arrays.empty()) Invalid("{} holds no array", path);
  return source;
}

}  // namespace

// Not by the file's name, since a Hugging Face cache names its files by their hashes.
StoredArrays ListAnyFormat(const Bytes& bytes) {
  const std::string_view view = bytes.view;
  if (view.starts_with("\x93NUMPY")) return {ListNpy(bytes)};
  if (view.starts_with("PK\3\4") || view.starts_with("PK\5\6")) return ListNpz(bytes);
  if (view.starts_with("version https://git-lfs"))
    Invalid("it is a Git LFS pointer, not the file itself; run 'git lfs pull'");
  if (view.size() > 8 && view[8] == '{') return ListSafetensors(bytes);
  if (view.empty()) Invalid("the file is empty");
  Invalid("not a .npy file, nor .npz or safetensors");
}

Sources ListSources(const std::vector<std::string>& paths) {
  Sources sources;
  sources.reserve(paths.size());
  for (const std::string& path : paths) sources.push_back(ListSource(path));
  return sources;
}

}  // namespace assay::inputs
