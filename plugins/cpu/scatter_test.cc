// The create option scatter_out_of_range.
#include <gtest/gtest.h>

#include "assay/core/base/fail.h"
#include "assay/plugins/cpu/test_client.h"

namespace assay::cpu {
namespace {

TestClient ClientThatDrops(const std::string& what) {
  return TestClient({{"scatter_out_of_range", what}});
}

// Adds windows of 2 by 3 ones to zeros of 2 by 3 by 4 by 5, whose axes are a batch, an inserted one
// and the window's two. The index vector names its axes in the order 3, 1, 2.
std::string AddWindows(int64_t count, bool unique) {
  return fmt::format(R"(
    func.func @main(%starts: tensor<2x{0}x3xi32>) -> tensor<2x3x4x5xi32> {{
      %zeros = stablehlo.constant dense<0> : tensor<2x3x4x5xi32>
      %ones = stablehlo.constant dense<1> : tensor<2x2x{0}x3xi32>
      %sums = "stablehlo.scatter"(%zeros, %starts, %ones) ({{
      ^bb0(%a: tensor<i32>, %b: tensor<i32>):
        %sum = stablehlo.add %a, %b : tensor<i32>
        stablehlo.return %sum : tensor<i32>
      }}) {{
        scatter_dimension_numbers = #stablehlo.scatter<
          update_window_dims = [1, 3], inserted_window_dims = [1], input_batching_dims = [0],
          scatter_indices_batching_dims = [0], scatter_dims_to_operand_dims = [3, 1, 2],
          index_vector_dim = 2>,
        unique_indices = {1}
      }} : (tensor<2x3x4x5xi32>, tensor<2x{0}x3xi32>, tensor<2x2x{0}x3xi32>) -> tensor<2x3x4x5xi32>
      return %sums : tensor<2x3x4x5xi32>
    }})",
                     count, unique);
}

// The index vectors of one batch are followed by those of the other.
TestClient::Values ExpectedSums(const TestClient::Values& starts, bool drops_windows) {
  TestClient::Values sums(size_t{2} * 3 * 4 * 5);
  for (size_t i = 0; i < starts.size(); i += 3) {
    const int64_t batch = i < starts.size() / 2 ? 0 : 1;
    const int64_t left = starts[i];
    const int64_t layer = starts[i + 1];
    const int64_t top = starts[i + 2];
    std::vector<int64_t> inside;
    for (int64_t row = top; row < top + 2; ++row) {
      for (int64_t column = left; column < left + 3; ++column) {
        if (layer >= 0 && layer < 3 && row >= 0 && row < 4 && column >= 0 && column < 5)
          inside.push_back(((batch * 3 + layer) * 4 + row) * 5 + column);
      }
    }
    if (drops_windows && inside.size() < 6) continue;
    for (const int64_t position : inside) ++sums[position];
  }
  return sums;
}

TestClient::Values SumsOn(const TestClient& client, const TestClient::Executable& executable,
                          const TestClient::Values& starts) {
  const TestClient::Buffer given = client.Put(starts, {2, std::ssize(starts) / 6, 3});
  return TestClient::Get(TestClient::Run(executable, {given})[0]);
}

// In each batch one window just fits, and the other two stick out. None meets another.
const TestClient::Values kThreeWindowsEach = {2, 0, 2, 3,  1, 0, 0, 2, -1,
                                              0, 2, 0, -1, 1, 1, 1, 0, 3};

TEST(ScatterOutOfRange, DropsElementsByDefault) {
  const TestClient client;
  EXPECT_EQ(SumsOn(client, client.Compile(AddWindows(3, /*unique=*/false)), kThreeWindowsEach),
            ExpectedSums(kThreeWindowsEach, /*drops_windows=*/false));
}

TEST(ScatterOutOfRange, HoldsForFewUpdatesForUniqueOnesAndForMany) {
  TestClient::Values many;
  for (int32_t i = 0; i < 4000; ++i) many.insert(many.end(), {i % 11 - 4, i % 5 - 1, i % 7 - 2});
  many.insert(many.end(), {INT32_MAX, 0, 0, 0, 0, INT32_MIN});
  for (const std::string what : {"element", "window"}) {
    SCOPED_TRACE(what);
    const TestClient client = ClientThatDrops(what);
    const auto check = [&](const TestClient::Values& starts, bool unique) {
      EXPECT_EQ(SumsOn(client, client.Compile(AddWindows(std::ssize(starts) / 6, unique)), starts),
                ExpectedSums(starts, what == "window"));
    };
    check(kThreeWindowsEach, /*unique=*/false);
    check(kThreeWindowsEach, /*unique=*/true);
    check(many, /*unique=*/false);
  }
}

TEST(ScatterOutOfRange, IsThatOfTheClientWhichLoadsAnExecutable) {
  for (const std::string saving : {"element", "window"}) {
    const TestClient saver = ClientThatDrops(saving);
    const TestClient::Executable original = saver.Compile(AddWindows(3, /*unique=*/false));
    for (const std::string loading : {"element", "window"}) {
      SCOPED_TRACE(fmt::format("from {} to {}", saving, loading));
      const TestClient loader = ClientThatDrops(loading);
      const TestClient::Executable loaded = loader.Load(TestClient::Serialize(original));
      EXPECT_EQ(SumsOn(loader, loaded, kThreeWindowsEach),
                ExpectedSums(kThreeWindowsEach, loading == "window"));
      EXPECT_EQ(TestClient::Fingerprint(loaded) == TestClient::Fingerprint(original),
                loading == saving);
    }
  }
}

TEST(ScatterOutOfRange, RefusesAnyOtherValue) {
  try {
    ClientThatDrops("clip");
    ADD_FAILURE() << "the client was made";
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), ErrorCode::kInvalidArgument);
    EXPECT_STREQ(error.what(),
                 R"(the option scatter_out_of_range must be "element" or "window", not "clip")");
  }
}

}  // namespace
}  // namespace assay::cpu
