#include "assay/plugins/sdk/ordering/work_queue.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <thread>

#include "assay/plugins/sdk/ordering/event.h"

namespace assay::sdk {
namespace {

TEST(WorkQueue, WithOneThreadRunsTasksInOrderOffTheCallersThread) {
  WorkQueue queue(1);
  std::vector<int> order;
  std::thread::id runner = std::this_thread::get_id();
  for (int i = 0; i < 1000; ++i) queue.Post([&, i] { order.push_back(i); });
  queue.Post([&] { runner = std::this_thread::get_id(); });
  queue.Drain();
  EXPECT_EQ(order.size(), 1000);
  EXPECT_TRUE(std::ranges::is_sorted(order));
  EXPECT_NE(runner, std::this_thread::get_id());
}

TEST(WorkQueue, WithMoreThreadsATaskMayWaitForALaterOne) {
  WorkQueue queue(2);
  Event later;
  bool was_released = false;
  queue.Post([&] { was_released = !later.Wait(); });
  queue.Post([&] { later.Finish(std::nullopt); });
  queue.Drain();
  EXPECT_TRUE(was_released);
}

TEST(WorkQueue, ATaskMayDestroyItsQueueAndLaterTasksStillRun) {
  auto queue = std::make_unique<WorkQueue>(1);
  const auto posted = std::make_shared<Event>();
  const auto last = std::make_shared<Event>();
  queue->Post([&queue, posted] {
    posted->Wait();
    queue.reset();
  });
  queue->Post([last] { last->Finish(std::nullopt); });
  posted->Finish(std::nullopt);
  EXPECT_FALSE(last->Wait());
  EXPECT_EQ(queue, nullptr);
}

}  // namespace
}  // namespace assay::sdk
