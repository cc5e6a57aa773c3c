#include "assay/core/testing/config_test.h"

namespace assay {
namespace {

using testing_support::ErrorOf;
using testing_support::Holds;
using testing_support::Says;
using In = const SparseTensor&;

Array<float> List(std::initializer_list<float> values) { return {{std::ssize(values)}, values}; }

class SparseOps : public testing_support::ConfigTest {
 protected:
  SparseBuffer Coo(Dims dims, std::initializer_list<float> values,
                   const std::vector<std::vector<int32_t>>& indices) const {
    return assay::Put(device(), MakeCoo(std::move(dims), List(values), indices));
  }
};

TEST(SparseArray, ABadIndexOrOffsetIsNamed) {
  EXPECT_TRUE(Says(ErrorOf([] { MakeCoo({2, 3}, List({1, 2}), {{0, 1}, {2, 3}}); }),
                   {"entry 1 has the index 3 on axis 1"}));
  EXPECT_TRUE(
      Says(ErrorOf([] { MakeCoo({2, 3}, List({1}), {{-1}, {0}}); }), {"index -1 on axis 0"}));
  EXPECT_TRUE(Says(ErrorOf([] { MakeCoo({2, 3}, List({1}), {{0}}); }),
                   {"indices must be a tensor<2x1xi32>"}));
  EXPECT_TRUE(Says(ErrorOf([] { MakeCsr({2, 3}, List({1}), {0}, {0, 2, 1}); }), {"offset 2 is 1"}));
  EXPECT_TRUE(Says(ErrorOf([] { MakeCsr({2, 3}, List({1}), {0}, {0, 1, 2}); }),
                   {"2 entries are said to be in use"}));
}

TEST_P(SparseOps, GiveOneCanonicalFormBothWaysAndChain) {
  const SparseBuffer a =
      assay::Put(device(), MakeCsr({2, 3}, List({1, 2, 3, 4}), {2, 0, 2, 1}, {0, 3, 4}));
  const SparseBuffer b =
      assay::Put(device(), MakeCsr({2, 3}, List({-2, 5, NAN}), {0, 0, 7}, {0, 1, 2}));
  for (const bool composites : {true, false}) {
    SetFlag("sparse_composites", composites);
    const Jit both([](In x, In y) { return std::pair(x + y, ToDense((x + y) * x)); });
    const std::string code = both.Export(TypeOf(a), TypeOf(b)).program().code();
    EXPECT_EQ(code.find("assay.sparse.add") != std::string::npos, composites);
    const auto [sum, dense] = both(a, b);
    EXPECT_TRUE(Holds(sum.values, {6}, {4, 5, 4, 0, 0, 0}));
    EXPECT_TRUE(Holds<int32_t>(sum.indices, {6}, {2, 0, 1, 0, 0, 0}));
    EXPECT_TRUE(Holds<int32_t>(sum.offsets, {3}, {0, 1, 3}));
    EXPECT_TRUE(Holds(dense, {2, 3}, {0, 0, 16, 0, 16, 0}));
  }
}

TEST_P(SparseOps, ContractAndAddArraysOfAnyRank) {
  const SparseBuffer a = Coo({2, 3, 2}, {2, 3, 5}, {{1, 0, 1}, {2, 1, 2}, {0, 1, 1}});
  const SparseBuffer b = Coo({3, 2, 3}, {10, 100, 1}, {{2, 1, 0}, {1, 0, 0}, {2, 0, 0}});
  const auto [contracted, doubled] =
      Jit([](In x, In y) { return std::pair(Einsum("ijk,jil->lk", x, y), x + x); })(a, b);
  EXPECT_TRUE(ToDense(ToHost(contracted)) == Array<float>({3, 2}, {0, 300, 0, 0, 20, 50}));
  EXPECT_TRUE(ToDense(ToHost(doubled)) ==
              Array<float>({2, 3, 2}, {0, 0, 0, 6, 0, 0, 0, 0, 0, 0, 4, 10}));
  EXPECT_TRUE(
      Says(ErrorOf([&] { Jit([](In x, In y) { return Einsum("ijk,ijl->kl", x, y); })(a, b); }),
           {"two sizes"}));
  EXPECT_TRUE(
      Says(ErrorOf([&] { Jit([](In x, In y) { return Einsum("ijk,jil->ik", x, y); })(a, b); }),
           {"just two"}));
}

TEST_P(SparseOps, TakeNoEntriesAndRefuseTooLittleRoom) {
  const SparseBuffer none = Coo({2, 2}, {}, {{}, {}});
  const SparseBuffer full = Coo({2, 2}, {1, 2, 3}, {{0, 0, 1}, {0, 1, 1}});
  const Jit product([](In x, In y, int64_t capacity) { return MatMul(x + x, y, capacity); });
  EXPECT_TRUE(ToDense(ToHost(product(none, full, 4))) == Array<float>::Zeros({2, 2}));
  EXPECT_TRUE(ToDense(ToHost(product(full, full, 3))) == Array<float>({2, 2}, {2, 16, 0, 18}));
  EXPECT_TRUE(Says(ErrorOf([&] { ToHost(product(full, full, 2)); }), {"room for"}));
}

ASSAY_ON_EACH_CONFIG(SparseOps);

// Dense, it would be 4 TB.
TEST(NativeSparseOps, NeedMemoryOnlyForTheEntries) {
  const testing_support::ScopedVariable no_cache("ASSAY_CACHE_DIR", "");
  constexpr int32_t kSide = 1'000'000;
  const Device device = Runtime::Load().FindDevice("cpu");
  const SparseBuffer a =
      Put(device, MakeCoo({kSide, kSide}, List({2, 3}), {{kSide - 1, 5}, {5, kSide - 2}}));
  const SparseArray result = ToHost(Jit([](In x) { return MatMul(x, x + x * x); })(a));
  EXPECT_EQ(Array<int32_t>(result.offsets)[0], 1);
  EXPECT_EQ(Array<float>(result.values)[0], 24);
  EXPECT_EQ(Array<int32_t>(result.indices)[result.values.size()], kSide - 2);
}

}  // namespace
}  // namespace assay
