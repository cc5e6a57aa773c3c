// Memory that two arrays might share: borrowed arrays, external references and donation.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>

#include "assay/core/base/fail.h"
#include "assay/plugins/cpu/test_client.h"

namespace assay::cpu {
namespace {

using Buffer = TestClient::Buffer;
using Buffers = TestClient::Buffers;

// Too many for a loop to become one kernel, or for a copy to be made on the caller's thread.
constexpr size_t kLength = 100'000;

TestClient::Values AllOf(int32_t value) {
  TestClient::Values values(kLength, value);
  return values;
}

bool Holds(const Buffer& buffer, int32_t value) { return TestClient::Get(buffer) == AllOf(value); }

// In these programs "$" stands for the type of a whole array, and "?" for an argument's mark.
std::string Spelt(std::string_view program, bool donates = false) {
  std::string text;
  for (const char c : program) {
    if (c == '$') {
      text += fmt::format("tensor<{}xi32>", kLength);
    } else if (c == '?') {
      text += donates ? "{jax.buffer_donor = true}" : "";
    } else {
      text += c;
    }
  }
  return text;
}

constexpr std::string_view kIdentity = "func.func @main(%x: $ ?) -> $ { return %x : $ }";

// Given positive numbers, every result has the argument's bytes.
constexpr std::array<std::string_view, 6> kPassThrough = {
    kIdentity,
    "func.func @main(%x: $ ?) -> ($, $) { return %x, %x : $, $ }",
    R"(func.func @main(%x: $ ?) -> tensor<4x25000xi32> {
      %y = stablehlo.reshape %x : ($) -> tensor<4x25000xi32>
      return %y : tensor<4x25000xi32>
    })",
    R"(func.func @main(%x: $ ?) -> tensor<100000xui32> {
      %y = stablehlo.bitcast_convert %x : ($) -> tensor<100000xui32>
      return %y : tensor<100000xui32>
    })",
    R"(func.func @main(%x: $ ?) -> $ {
      %head = stablehlo.slice %x [0:1] : ($) -> tensor<1xi32>
      %first = stablehlo.reshape %head : (tensor<1xi32>) -> tensor<i32>
      %y = "stablehlo.case"(%first) ({
        %negated = stablehlo.negate %x : $
        stablehlo.return %negated : $
      }, {
        stablehlo.return %x : $
      }) : (tensor<i32>) -> $
      return %y : $
    })",
    R"(func.func @main(%x: $ ?) -> $ {
      %y = stablehlo.while(%now = %x) : $
      cond {
        %head = stablehlo.slice %now [0:1] : ($) -> tensor<1xi32>
        %first = stablehlo.reshape %head : (tensor<1xi32>) -> tensor<i32>
        %zero = stablehlo.constant dense<0> : tensor<i32>
        %go = stablehlo.compare LT, %first, %zero : (tensor<i32>, tensor<i32>) -> tensor<i1>
        stablehlo.return %go : tensor<i1>
      } do {
        %negated = stablehlo.negate %now : $
        stablehlo.return %negated : $
      }
      return %y : $
    })",
};

constexpr std::array kZeroCopyModes = {PJRT_HostBufferSemantics_kImmutableZeroCopy,
                                       PJRT_HostBufferSemantics_kMutableZeroCopy};

class Sharing : public testing::Test {
 protected:
  // What `make` gives for a borrowed array must outlive the loan, and not change with the array.
  void ExpectFreeOfTheArray(const std::function<Buffers(const Buffer&)>& make) const {
    for (const PJRT_HostBufferSemantics mode : kZeroCopyModes) {
      TestClient::Values array = AllOf(7);
      TestClient::Borrowed borrowed = client_.Borrow(array, mode);
      ASSERT_EQ(TestClient::AddressOf(borrowed.buffer), array.data());
      const Buffers made = make(borrowed.buffer);
      for (const Buffer& each : made) ASSERT_NE(TestClient::AddressOf(each), array.data());
      borrowed.buffer = nullptr;
      TestClient::Wait(borrowed.returned);
      std::ranges::fill(array, -1);
      for (const Buffer& each : made) EXPECT_TRUE(Holds(each, 7));
    }
  }

  // A write to any one of these, which all hold 7, must change none of the others.
  static void ExpectApart(const Buffers& buffers) {
    for (const Buffer& each : buffers) {
      EXPECT_TRUE(Holds(each, 7));
      TestClient::Overwrite(each, -1);
    }
  }

  const TestClient client_{{{"device_count", int64_t{2}}}};
};

TEST_F(Sharing, NoResultIsABorrowedArray) {
  for (const std::string_view program : kPassThrough) {
    for (const bool donates : {false, true}) {
      SCOPED_TRACE(Spelt(program, donates));
      const auto executable = client_.Compile(Spelt(program, donates));
      ExpectFreeOfTheArray([&](const Buffer& x) { return TestClient::Run(executable, {x}); });
    }
  }
}

TEST_F(Sharing, NoCopyIsABorrowedArray) {
  ExpectFreeOfTheArray([&](const Buffer& x) {
    return Buffers{client_.CopyToDevice(x, 1), client_.CopyToMemory(x, 0),
                   client_.CopyToMemory(x, 1)};
  });
}

TEST_F(Sharing, NoResultOfSeveralDevicesIsABorrowedArray) {
  for (const CompileTarget& target : {CompileTarget{.replicas = 2}, {.partitions = 2}}) {
    const auto executable = client_.Compile(Spelt(kIdentity), target);
    ExpectFreeOfTheArray([&](const Buffer& x) {
      const Buffer other = client_.Put(AllOf(7), {}, /*device=*/1);
      const auto results = TestClient::RunOnEach(executable, {{x}, {other}});
      TestClient::Overwrite(other, -1);
      return Buffers{results[0][0], results[1][0]};
    });
  }
}

TEST_F(Sharing, AnArrayIsBorrowedForAsLongAsItsBufferLives) {
  const TestClient::Values array = AllOf(7);
  const TestClient::Borrowed borrowed = client_.Borrow(array, kZeroCopyModes[0]);
  TestClient::Run(client_.Compile(Spelt(kIdentity)), {borrowed.buffer});
  EXPECT_FALSE(TestClient::IsReady(borrowed.returned));
}

TEST_F(Sharing, AWriteThroughAnAddressChangesOneBuffer) {
  for (const std::string_view program : kPassThrough) {
    SCOPED_TRACE(program);
    const Buffer x = client_.Put(AllOf(7));
    Buffers all = TestClient::Run(client_.Compile(Spelt(program)), {x});
    all.push_back(x);
    ExpectApart(all);
  }
}

TEST_F(Sharing, AValueThatIsReturnedTwiceIsTwoArrays) {
  const auto executable = client_.Compile(Spelt(R"(func.func @main(%x: $) -> ($, $) {
    %y = stablehlo.negate %x : $
    return %y, %y : $, $
  })"));
  ExpectApart(TestClient::Run(executable, {client_.Put(AllOf(-7))}));
}

TEST_F(Sharing, AWriteToAResultLeavesTheProgramsConstantAlone) {
  const auto executable = client_.Compile(R"(func.func @main() -> tensor<3xi32> {
    %c = stablehlo.constant dense<[1, 2, 3]> : tensor<3xi32>
    return %c : tensor<3xi32>
  })");
  TestClient::Overwrite(TestClient::Run(executable, {})[0], -1);
  EXPECT_EQ(TestClient::Get(TestClient::Run(executable, {})[0]), (TestClient::Values{1, 2, 3}));
}

TEST_F(Sharing, AResultOutlivesALaterDonationOfItsArgument) {
  const auto update = client_.Compile(Spelt(R"(func.func @main(%x: $ ?) -> $ {
    %start = stablehlo.constant dense<0> : tensor<i32>
    %new = stablehlo.constant dense<-1> : tensor<1xi32>
    %y = stablehlo.dynamic_update_slice %x, %new, %start : ($, tensor<1xi32>, tensor<i32>) -> $
    return %y : $
  })",
                                            /*donates=*/true));
  const Buffer x = client_.Put(AllOf(7));
  const Buffer same = TestClient::Run(client_.Compile(Spelt(kIdentity)), {x})[0];
  EXPECT_EQ(TestClient::Get(TestClient::Run(update, {x})[0])[0], -1);
  EXPECT_TRUE(Holds(same, 7));
}

TEST_F(Sharing, ADonatedArgumentIsReturnedWithNoCopy) {
  const Buffer x = client_.Put(AllOf(7));
  const int32_t* const address = TestClient::AddressOf(x);
  const Buffer y = TestClient::Run(client_.Compile(Spelt(kIdentity, /*donates=*/true)), {x})[0];
  EXPECT_EQ(TestClient::AddressOf(y), address);
}

class Donation : public Sharing {
 protected:
  TestClient::Executable SumDonating(const std::array<bool, 3>& donates,
                                     const CompileTarget& target = {}) const {
    return client_.Compile(Spelt("func.func @main(%a: $ ?, ", donates[0]) +
                               Spelt("%b: $ ?, ", donates[1]) +
                               Spelt(R"(%c: $ ?) -> ($, $, $) {
          %ab = stablehlo.add %a, %b : $
          %sum = stablehlo.add %ab, %c : $
          return %sum, %b, %c : $, $, $
        })",
                                     donates[2]),
                           target);
  }

  static void ExpectRefusal(const std::function<void()>& run, std::string_view start) {
    try {
      run();
      ADD_FAILURE() << "it ran";
    } catch (const Error& error) {
      EXPECT_EQ(error.code(), ErrorCode::kInvalidArgument);
      EXPECT_TRUE(std::string_view(error.what()).starts_with(start)) << error.what();
    }
  }

  const Buffer x_ = client_.Put(AllOf(1));
  const Buffer y_ = client_.Put(AllOf(10));
};

TEST_F(Donation, OfABufferThatIsPassedTwiceIsRefusedAndTakesNothing) {
  const auto run = [&](std::array<bool, 3> donates) {
    return [=, this] { TestClient::Run(SumDonating(donates), {x_, y_, x_}); };
  };
  ExpectRefusal(run({true, true, false}), "arguments 0 and 2 are the same buffer, and argument 0");
  ExpectRefusal(run({false, true, true}), "arguments 0 and 2 are the same buffer, and argument 2");
  ExpectRefusal(run({true, true, true}), "arguments 0 and 2 are the same buffer");
  EXPECT_TRUE(Holds(x_, 1));
  EXPECT_TRUE(Holds(y_, 10));
}

TEST_F(Donation, OfAnotherBufferLetsOneBePassedTwice) {
  EXPECT_TRUE(Holds(TestClient::Run(SumDonating({false, true, false}), {x_, y_, x_})[0], 12));
}

TEST_F(Donation, ThatIsWithheldLetsABufferBePassedTwice) {
  const auto executable = SumDonating({true, false, true});
  const std::array<int64_t, 1> one = {0};
  const std::array<int64_t, 2> both = {2, 0};
  ExpectRefusal([&] { TestClient::Run(executable, {x_, y_, x_}, one); }, "arguments 0 and 2");
  EXPECT_TRUE(Holds(TestClient::Run(executable, {x_, y_, x_}, both)[0], 12));
  EXPECT_TRUE(Holds(x_, 1));
}

TEST_F(Donation, ThatIsRefusedOnOneDeviceTakesNothingOnAnother) {
  const auto executable = SumDonating({true, false, false}, {.replicas = 2});
  const Buffer z = client_.Put(AllOf(3), {}, /*device=*/1);
  ExpectRefusal([&] { TestClient::RunOnEach(executable, {{x_, y_, y_}, {z, z, z}}); },
                "arguments 0 and 1");
  EXPECT_TRUE(Holds(x_, 1));
  EXPECT_TRUE(Holds(z, 3));
}

}  // namespace
}  // namespace assay::cpu
