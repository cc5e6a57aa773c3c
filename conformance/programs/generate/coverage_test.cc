// Guards what the generated cases of `certify` cover. docs/generated-programs.md has the figures.
#include "assay/conformance/programs/generate/coverage.h"

#include "assay/conformance/programs/forms.h"
#include "assay/conformance/programs/generate/rules.h"
#include "assay/conformance/suites/case.h"
#include "assay/core/base/text.h"
#include "assay/core/testing/support.h"

namespace assay::programs {
namespace {

using ir::OpKind;

// Of the programs that `certify` has with no --seed.
Problems ProgramsOf(const Topic& topic) {
  Inputs random(suite::CaseSeed(0, "numerics/generated/" + topic.name));
  return topic.make(random);
}

Traits Covered(const std::string& kind) {
  Traits all;
  for (const Topic& topic : Topics()) {
    if (!topic.name.starts_with(kind)) continue;
    const Problems problems = ProgramsOf(topic);
    EXPECT_FALSE(problems.empty()) << topic.name;
    for (const Problem& problem : problems) all.merge(TraitsOf(problem, /*with_details=*/true));
  }
  return all;
}

std::string NameOf(const Rule& rule) { return std::string(Info(rule.op).short_name()); }

TEST(Coverage, HasEveryFormOfTheStructuredOps) {
  const std::string window = "pads crops lopsided strided unit_window whole_axis oversized ";
  const std::string dilations = "base_dilated window_dilated ";
  const std::string region = "variadic promoted compound_body control_in_body ";
  const std::string indexing =
      "batched sorted no_window none_collapsed window_first implicit_vector inner_vector no_index "
      "several_indices permuted by_i8 by_i16 by_i32 by_i64 by_u8 by_u16 by_u32 by_u64 ";
  const std::map<std::string, std::string> wanted = {
      {"broadcast_in_dim", "permuted stretches scalar"},
      {"concatenate", "one_piece many_pieces"},
      {"convolution", window + dilations +
                          "reversed feature_groups batch_groups depthwise permuted spatial_0 "
                          "spatial_1 spatial_2 spatial_3"},
      {"dot_general",
       "wider batched inner_batch no_contraction several_contractions permuted no_rows no_columns "
       "scalar"},
      {"dynamic_slice", "whole by_i8 by_u64"},
      {"dynamic_update_slice", "whole by_i8 by_u64"},
      {"gather", indexing},
      {"pad", "pads crops lopsided interior"},
      {"reduce", region + "no_axes several_axes all_axes permuted"},
      {"reduce_window", region + window + dilations},
      {"reverse", "no_axes several_axes all_axes permuted"},
      {"scatter", indexing + region + "unique replaces"},
      {"select_and_scatter", window},
      {"slice", "strided offset whole"},
      {"sort", "variadic compound_body control_in_body unstable negative_axis outer_axis"},
      {"transpose", "identity"},
      {"while", "LT LE GT GE NE long_step subtracts invariant nested"},
  };
  const Traits covered = Covered("forms/");
  for (const auto& [op, forms] : wanted) {
    for (const std::string& form :
         SplitList(forms + " empty long high_rank bool narrow unsigned half complex"))
      EXPECT_TRUE(covered.contains(op + "." + form)) << op << "." << form;
  }
}

TEST(Coverage, HasEachOpOnConstants) {
  const Traits covered = Covered("constants/");
  for (const Rule& rule : Rules())
    EXPECT_TRUE(covered.contains(NameOf(rule) + (Info(rule.op).operands == 0 ? "" : ".constant")))
        << NameOf(rule);
}

// Of the other pairs, most cannot be: a shift of a logarithm, for one.
TEST(Coverage, HasEveryPairOfOpsOnAnyTypeAndMostOthers) {
  const Traits covered = Covered("pairs/");
  const auto is_general = [](const Rule& rule) {
    return rule.kinds() == "BSUFC" && rule.weight >= 1 && rule.op != OpKind::kBitcastConvert;
  };
  int64_t pairs = 0;
  for (const Rule& producer : Rules()) {
    for (const Rule& consumer : Rules()) {
      const std::string pair = NameOf(producer) + ">" + NameOf(consumer);
      pairs += covered.contains(pair) ? 1 : 0;
      const bool is_due =
          is_general(producer) && is_general(consumer) && consumer.op != OpKind::kIota;
      EXPECT_TRUE(!is_due || covered.contains(pair)) << pair;
    }
  }
  EXPECT_GE(pairs, 5500);
}

TEST(Coverage, CrossesEveryThresholdOfSize) {
  for (const Topic& topic : Topics()) {
    if (topic.name != "sizes/dot_general" && topic.name != "sizes/gather") continue;
    std::set<int64_t> sizes;
    for (const Problem& problem : ProgramsOf(topic)) {
      for (const ir::Type& type : problem.main().types)
        sizes.insert(type.array.dims.begin(), type.array.dims.end());
    }
    for (const int64_t size : ThresholdSizes())
      EXPECT_TRUE(sizes.contains(size)) << topic.name << " " << size;
  }
}

}  // namespace
}  // namespace assay::programs
