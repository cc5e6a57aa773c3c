#include "assay/plugins/sdk/ordering/event.h"

#include <gtest/gtest.h>

#include <thread>

namespace assay::sdk {
namespace {

Outcome Failure(const std::string& message) { return Error(ErrorCode::kInternal, message); }

std::string TextOf(const Outcome& outcome) { return outcome ? outcome->what() : "success"; }

TEST(Event, RunsContinuationsInOrderWhenItFinishes) {
  Event event;
  std::string heard;
  event.Then([&](const Outcome& outcome) { heard += "1" + TextOf(outcome); });
  event.Then([&](const Outcome& outcome) { heard += "2" + TextOf(outcome); });
  EXPECT_EQ(heard, "");
  EXPECT_FALSE(event.IsFinished());

  event.Finish(Failure("x"));
  event.Then([&](const Outcome& outcome) { heard += "3" + TextOf(outcome); });
  EXPECT_EQ(heard, "1x2x3x");
  EXPECT_TRUE(event.IsFinished());
  EXPECT_FALSE(event.Succeeded());
}

TEST(Event, AContinuationMayUseItsOwnEvent) {
  Event event;
  std::string heard;
  event.Then([&](const Outcome& /*outcome*/) {
    event.Then([&](const Outcome& /*outcome*/) { heard = TextOf(event.Wait()); });
  });
  event.Finish(std::nullopt);
  EXPECT_EQ(heard, "success");
}

TEST(Event, AContinuationAddedAsItFinishesRunsExactlyOnce) {
  for (int round = 0; round < 500; ++round) {
    Event event;
    std::atomic<int> calls = 0;
    std::thread finisher([&] { event.Finish(Failure("x")); });
    for (int i = 0; i < 20; ++i) event.Then([&](const Outcome& /*outcome*/) { ++calls; });
    EXPECT_EQ(TextOf(event.Wait()), "x");
    finisher.join();
    ASSERT_EQ(calls, 20);
  }
}

TEST(WhenAll, WaitsForAllAndGivesTheFirstErrorInTheList) {
  const std::vector events = {Event::Finished(), std::make_shared<Event>(),
                              std::make_shared<Event>()};
  std::string heard;
  WhenAll(events, [&](const Outcome& outcome) { heard += TextOf(outcome); });
  events[2]->Finish(Failure("last"));
  EXPECT_EQ(heard, "");
  events[1]->Finish(Failure("middle"));
  EXPECT_EQ(heard, "middle");
}

TEST(WhenAll, OfNothingSucceedsAtOnce) {
  std::string heard;
  WhenAll({}, [&](const Outcome& outcome) { heard = TextOf(outcome); });
  EXPECT_EQ(heard, "success");
}

TEST(Attempt, GivesWhateverIsThrown) {
  EXPECT_EQ(TextOf(Attempt([] {})), "success");
  EXPECT_EQ(TextOf(Attempt([] { throw Error(ErrorCode::kAborted, "x"); })), "x");
  EXPECT_TRUE(Attempt([] { throw std::bad_alloc(); }));
}

}  // namespace
}  // namespace assay::sdk
