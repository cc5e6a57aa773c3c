#include "assay/plugins/bridge/arena.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>

namespace assay::bridge {
namespace {

constexpr size_t kBytes = 1 << 20;

TEST(Arena, BlocksNeverOverlapAndAllRoomComesBack) {
  const auto arena = std::make_shared<Arena>(kBytes);
  EXPECT_TRUE(rc::check([&] {
    struct Filled {
      std::unique_ptr<Arena::Block> block;
      size_t bytes;
      std::byte mark;
    };
    std::vector<Filled> live;
    for (int step = 0; step < 100; ++step) {
      if (!live.empty() && *rc::gen::inRange(0, 3) == 0) {
        live.erase(live.begin() + *rc::gen::inRange<int64_t>(0, std::ssize(live)));
        continue;
      }
      const auto bytes = *rc::gen::inRange<size_t>(0, 5000);
      const Filled& added = live.emplace_back(Filled{std::make_unique<Arena::Block>(arena, bytes),
                                                     bytes, static_cast<std::byte>(step)});
      RC_ASSERT(added.block->offset() % Arena::kAlignment == size_t{0});
      std::fill_n(added.block->data(), bytes, added.mark);
    }
    for (const auto& [block, bytes, mark] : live)
      RC_ASSERT(std::cmp_equal(std::count(block->data(), block->data() + bytes, mark), bytes));
    live.clear();
    RC_ASSERT(Arena::Block(arena, kBytes).offset() == size_t{0});
  }));
}

TEST(Arena, RefusesWhatDoesNotFit) {
  const auto arena = std::make_shared<Arena>(kBytes);
  const Arena::Block small(arena, 1);
  EXPECT_THROW(Arena::Block(arena, kBytes), Error);
}

TEST(Arena, GivingBackPagesSparesTheNeighbours) {
  const auto arena = std::make_shared<Arena>(size_t{2} << 30);
  const Arena::Block untouched(arena, size_t{1} << 30);
  const Arena::Block before(arena, 64);
  auto between = std::make_unique<Arena::Block>(arena, 10'000);
  const Arena::Block after(arena, 64);
  std::fill(before.data(), after.data() + 64, std::byte{7});
  between.reset();
  EXPECT_EQ(std::count(before.data(), after.data() + 64, std::byte{7}), 128);
}

}  // namespace
}  // namespace assay::bridge
