#include "assay/conformance/inputs/testing/files.h"

#include <fmt/format.h>
#include <zip.h>

#include <cctype>

#include "assay/core/base/fail.h"
#include "assay/core/base/npy.h"

namespace assay::testing_support {

std::string SafetensorsWith(std::string header, const std::string& data) {
  header.append(-header.size() % 8, ' ');
  std::string length;
  for (int byte = 0; byte < 8; ++byte) length += static_cast<char>(header.size() >> (8 * byte));
  return length + header + data;
}

std::string EncodeSafetensors(const NamedArrays& arrays) {
  std::string header = R"({"__metadata__":{"format":"pt"})";
  std::string data;
  for (const auto& [key, array] : arrays) {
    std::string dtype(Name(array.element()));
    for (char& letter : dtype) letter = static_cast<char>(std::toupper(letter));
    header += fmt::format(R"(,"{}":{{"dtype":"{}","shape":{},"data_offsets":[{},{}]}})", key, dtype,
                          ToString(array.dims()), data.size(), data.size() + array.bytes().size());
    data.append(reinterpret_cast<const char*>(array.bytes().data()), array.bytes().size());
  }
  return SafetensorsWith(header + "}", data);
}

void WriteZip(const std::string& path,
              const std::vector<std::pair<std::string, std::string>>& members, bool compress) {
  zip_t* const zip = zip_open(path.c_str(), ZIP_CREATE | ZIP_TRUNCATE, nullptr);
  if (zip == nullptr) Invalid("cannot make {}", path);
  for (const auto& [name, bytes] : members) {
    const int64_t index =
        zip_file_add(zip, name.c_str(), zip_source_buffer(zip, bytes.data(), bytes.size(), 0), 0);
    zip_set_file_compression(zip, index, compress ? ZIP_CM_DEFLATE : ZIP_CM_STORE, 0);
  }
  if (zip_close(zip) != 0) Invalid("cannot write {}: {}", path, zip_strerror(zip));
}

void WriteNpz(const std::string& path, const NamedArrays& arrays, bool compress) {
  std::vector<std::pair<std::string, std::string>> members;
  members.reserve(arrays.size());
  for (const auto& [key, array] : arrays) members.emplace_back(key + ".npy", EncodeNpy(array));
  WriteZip(path, members, compress);
}

}  // namespace assay::testing_support
