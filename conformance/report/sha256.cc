// From Nettle, whose symbols have a prefix. OpenSSL's would clash in a worker with a plugin's
// BoringSSL.
#include "assay/conformance/report/sha256.h"

#include <fmt/format.h>
#include <nettle/sha2.h>

#include <array>
#include <vector>

#include "assay/core/base/file.h"

namespace assay::report {
namespace {

std::string Digest(const auto& feed) {
  sha256_ctx context;
  sha256_init(&context);
  feed([&](const void* data, size_t size) {
    sha256_update(&context, size, static_cast<const uint8_t*>(data));
  });
  std::array<uint8_t, SHA256_DIGEST_SIZE> digest{};
  sha256_digest(&context, digest.size(), digest.data());
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

}  // namespace

std::string Sha256(std::string_view bytes) {
  return Digest([&](const auto& add) { add(bytes.data(), bytes.size()); });
}

std::string Sha256OfFile(const std::string& path) {
  return Digest([&](const auto& add) {
    InputFile file(path);
    std::vector<std::byte> block(size_t{1} << 20);
    while (const size_t count = file.Read(block)) add(block.data(), count);
  });
}

}  // namespace assay::report
