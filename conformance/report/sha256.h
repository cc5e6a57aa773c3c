#pragma once

#include <string>
#include <string_view>

namespace assay::report {

// In hexadecimal, as sha256sum prints it.
std::string Sha256(std::string_view bytes);
std::string Sha256OfFile(const std::string& path);

}  // namespace assay::report
