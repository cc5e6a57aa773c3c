// The part of the reader that knows debug locations. An alias may be defined after its use, so
// locations are only noted as they pass, and are parsed when the text has ended.
#pragma once

#include <memory>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "assay/core/ir/module.h"

namespace assay::ir {

// Each `text` is the "(...)" after the word "loc", or is empty, and must outlive this.
class LocationReader {
 public:
  void Define(std::string_view alias, std::string_view text) {
    definitions_.emplace_back(alias, text);
  }

  // What an op holds as its origin until Resolve.
  std::shared_ptr<const Origin> StandIn(std::string_view text);

  // To be called once for each of the module's functions, in order.
  void AddParameters(std::vector<std::string_view> texts) {
    parameters_.push_back(std::move(texts));
  }

  // Gives ops their origins and parameters their names. A location that makes no sense gives none,
  // and is not an error.
  void Resolve(Module& module, size_t input_size) const;

 private:
  std::vector<std::pair<std::string_view, std::string_view>> definitions_;  // "#name", and text.
  std::unordered_map<std::string_view, std::shared_ptr<const Origin>> stand_ins_;
  std::vector<std::string_view> used_;  // The keys of `stand_ins_`, in the order of the text.
  std::vector<std::vector<std::string_view>> parameters_;
};

}  // namespace assay::ir
