// Arrays of more than 2^31 elements, where a 32-bit offset wraps. The reference would take hours,
// so each result is one that the host can work out from its place.
#include <algorithm>
#include <complex>
#include <numbers>
#include <numeric>

#include "assay/conformance/suites/case_fixture.h"
#include "assay/conformance/suites/host.h"
#include "assay/conformance/suites/numerics/terms.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"
#include "assay/core/ir/build_ops.h"

namespace assay::suite {
namespace {

using enum ElementType;
using ir::OpKind;
using ir::Value;
using ir::Values;

constexpr int64_t kSize = (int64_t{1} << 31) + 4160;
// A prime, so that an offset that is wrong by a power of two finds another value.
constexpr int kPeriod = 251;

class LargeTest final : public CaseTest {
 public:
  using Check = void (LargeTest::*)();

  // The check keeps this many bytes for each element on the device, and this many on the host.
  LargeTest(Check check, int device_bytes, int host_bytes)
      : check_(check), device_bytes_(device_bytes), host_bytes_(host_bytes) {}

  void Elementwise() {
    ExpectEach(OfPattern([](Value x) { return Apply(OpKind::kXor, {x, Like(x, 85)}); }),
               [](int64_t i) { return i % kPeriod ^ 85; });
  }

  void Reversing() {
    ExpectEach(OfPattern([](Value x) { return Reverse(x, {0}); }),
               [](int64_t i) { return (kSize - 1 - i) % kPeriod; });
  }

  void Transposing() {
    ExpectEach(OfPattern([](Value x) { return Transpose(Reshape(x, {2, kSize / 2}), {1, 0}); }),
               [](int64_t i) { return (i % 2 * (kSize / 2) + i / 2) % kPeriod; });
  }

  void Reducing() {
    auto ones = Array<uint8_t>::Zeros({kSize});
    const Dims places = Places();
    for (const int64_t place : places) ones[place] = 1;
    const Buffer sum =
        ResultOf({Put(ones)}, [](const Values& x) { return Values{Sum(x[0], {0})}; });
    EXPECT_EQ(int{sum.Get<uint8_t>()[0]}, std::ssize(places))
        << "is the sum of ones at " << ToString(places);
  }

  void Indexing() {
    const Dims places = Places();
    const Array<int64_t> indices({std::ssize(places)}, places);
    const ir::IndexingAxes axes{.collapsed = {0}, .index_map = {0}, .index_vector = 1};
    const Buffer found = ResultOf({Pattern(), Put(indices)}, [&](const Values& x) {
      const Value added = Scatter(x[0], x[1], ir::Splat(*x[0].builder, {kU8, x[1].dims()}, 2), axes,
                                  Combiner(OpKind::kAdd));
      const Value last = Reshape(SliceAxis(x[1], 0, indices.size() - 1, indices.size()), {});
      return Values{
          ir::Concatenate({Gather(added, x[1], axes, {1}), DynamicSlice(x[0], {last}, {1})}, 0)};
    });
    ExpectEach(found, [&](int64_t i) {
      return i < std::ssize(places) ? places[i] % kPeriod + 2 : places.back() % kPeriod;
    });
  }

  // Each row is one frequency at a height that depends on the row.
  void InverseFft() {
    constexpr int64_t kLength = 64;
    constexpr int64_t kRows = kSize / kLength;
    auto heights = Array<std::complex<float>>::Zeros({kRows, 1});
    for (int64_t row = 0; row < kRows; ++row) heights[row] = static_cast<float>(row % kPeriod + 1);
    const Array<std::complex<float>> ends =
        ResultOf({Put(heights)}, [&](const Values& x) {
          const Value signal = Fft(
              Pad(x[0], ir::Splat(*x[0].builder, {kC64, {}}, 0), {0, 1}, {0, kLength - 2}, {0, 0}),
              "IFFT", {kLength});
          return Values{Slice(signal, {0, 0}, {kRows, kLength}, {kRows - 1, 1})};
        }).Get<std::complex<float>>();
    for (int64_t i = 0; i < 2 * kLength; ++i) {
      const double size = heights[i / kLength * (kRows - 1)].real() / kLength;
      const std::complex<double> expected =
          std::polar(size, 2 * std::numbers::pi * static_cast<double>(i) / kLength);
      ASSERT_LE(std::abs(std::complex<double>(ends[i]) - expected), 1e-4 * size)
          << "element " << i % kLength << " of the " << (i < kLength ? "first" : "last")
          << " row is " << ends[i] << ", expected " << expected;
    }
  }

 private:
  void Body() override {
    const auto shares = device().attributes().find("shares_host_memory");
    const bool is_in_host_memory =
        device().type() == "cpu" ||
        (shares != device().attributes().end() && shares->second == OptionValue(int64_t{1}));
    const int64_t needed = kSize * (host_bytes_ + (is_in_host_memory ? device_bytes_ : 0));
    if (const int64_t available = AvailableMemory(); available < needed + (int64_t{1} << 30)) {
      GTEST_SKIP() << fmt::format(
          "too little memory: it needs over {} GiB on the host, which has {} to spare",
          needed >> 30, available >> 30);
    }
    try {
      (this->*check_)();
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kResourceExhausted) throw;
      GTEST_SKIP() << "too little memory: " << error.what();
    }
  }

  static Dims Places() {
    return {0, 12'345, INT32_MAX, int64_t{INT32_MAX} + 1, kSize - 77, kSize - 1};
  }

  static Buffer Pattern() {
    auto pattern = Array<uint8_t>::Zeros({kSize});
    uint8_t* const bytes = pattern.begin();
    std::iota(bytes, bytes + kPeriod, 0);
    for (int64_t done = kPeriod; done < kSize; done *= 2)
      std::copy_n(bytes, std::min(done, kSize - done), bytes + done);
    return Put(pattern);
  }

  Buffer ResultOf(const std::vector<Buffer>& arguments, const ir::RegionBody& body) const {
    context().progress(0.25);
    ir::Builder builder;
    Values parameters;
    for (const Buffer& argument : arguments)
      parameters.push_back(builder.Parameter(argument.type()));
    const Values results = body(parameters);
    const ArrayType type = results[0].type();
    Buffer result = Compile(builder.Finish(results))(arguments).at(0);
    if (result.type() != type)
      Fail(ErrorCode::kInternal, "the result is {}, expected {}", result.type().ToString(),
           type.ToString());
    result.Ready().Wait();
    context().progress(0.75);
    return result;
  }

  Buffer OfPattern(Value (*body)(Value)) const {
    return ResultOf({Pattern()}, [&](const Values& x) { return Values{body(x[0])}; });
  }

  template <typename Formula>
  static void ExpectEach(const Buffer& result, Formula formula) {
    const Array<uint8_t> actual = result.Get<uint8_t>();
    const uint8_t* const bytes = actual.begin();
    for (int64_t i = 0, size = actual.size(); i < size; ++i) {
      if (bytes[i] != formula(i))
        FAIL() << fmt::format("element {} is {}, expected {}", Grouped(i), bytes[i], formula(i));
    }
  }

  Check check_;
  int device_bytes_;
  int host_bytes_;
};

void AddLargeCases(Cases& cases) {
  const auto add = [&](const char* name, LargeTest::Check check, int device_bytes, int host_bytes,
                       Features needs = {}) {
    cases.push_back({.id = std::string("numerics/large/") + name,
                     .requirement = "NUM-25",
                     .make = [=] { return new LargeTest(check, device_bytes, host_bytes); },
                     .level = Level::kFull,
                     .needs = std::move(needs),
                     .isolation = Isolation::kFresh});
  };
  add("elementwise", &LargeTest::Elementwise, 2, 1);
  add("reverse", &LargeTest::Reversing, 2, 1);
  add("transpose", &LargeTest::Transposing, 2, 1);
  add("reduce", &LargeTest::Reducing, 2, 1);
  add("indexing", &LargeTest::Indexing, 2, 1, {Feature::kInt64});
  add("inverse_fft", &LargeTest::InverseFft, 32, 1, {Feature::kComplex});
}

const Registration kLargeCases(AddLargeCases);

}  // namespace
}  // namespace assay::suite
