#include "assay/conformance/models/zoo/net.h"

#include <cmath>

#include "assay/core/ir/origin.h"

namespace assay::models::zoo {

void Net::Enter(std::string name) {
  NameNewOps();
  origin_ = std::make_shared<const ir::Origin>(ir::Origin{std::move(name)});
}

void Net::NameNewOps() {
  std::vector<ir::Op>& ops = builder_.region().ops;
  for (; named_ops_ < ops.size(); ++named_ops_) ops[named_ops_].origin = origin_;
}

ir::Value Net::AddInput(const std::string& name, HostArray array) {
  builder_.function().parameter_names.push_back(ir::JoinNames(origin_ ? origin_->name : "", name));
  return builder_.Parameter(inputs_.emplace_back(std::move(array)).type());
}

ir::Value Net::Uniform(const std::string& name, const ArrayType& type, double least, double most) {
  return AddInput(name, random_.Uniform(type, least, most));
}

ir::Value Net::Weight(const std::string& name, const ArrayType& type, int64_t fan_in) {
  const double most = std::sqrt(3.0 / static_cast<double>(fan_in));
  return Uniform(name, type, -most, most);
}

ir::Value Net::Indices(const std::string& name, const Dims& dims, int64_t least, int64_t most) {
  return AddInput(name, random_.Integers({ElementType::kI32, dims}, least, most));
}

programs::Problem Net::Finish(const ir::Values& results) {
  NameNewOps();
  return {.module = builder_.Finish(results), .inputs = std::move(inputs_)};
}

}  // namespace assay::models::zoo
