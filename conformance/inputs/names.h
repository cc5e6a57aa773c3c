// The names of arguments and of arrays, in the many ways that they are spelt.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace assay::inputs {

using NameParts = std::vector<std::string>;

// "params['h.0']['w']", "params/h/0/w" and "params.h.0.w" all give {params, h, 0, w}. A number
// loses its leading zeros, and NumPy's "arr_3" is the number 3.
NameParts SplitName(std::string_view name);

bool IsNumber(std::string_view part);

// The order in which runs of digits count as numbers, so that "2" is before "10".
bool NaturalLess(std::string_view a, std::string_view b);

}  // namespace assay::inputs
