// When a wallet turns hot and when it cools.
#include "core/heat.h"

#include <gtest/gtest.h>

namespace purse::core {
namespace {

constexpr double kThreshold = 0.05;
constexpr Time kStart = 1000 * kSecond;

TEST(Heat, it_takes_twenty_calls_and_turns_hot_once) {
  Heat heat;
  EXPECT_FALSE(heat.record(kStart, 19, 19, kThreshold));
  EXPECT_TRUE(heat.record(kStart, 1, 0, kThreshold));
  EXPECT_FALSE(heat.record(kStart, 1, 1, kThreshold));
  EXPECT_TRUE(heat.hot(kStart));
}

TEST(Heat, the_threshold_itself_is_not_hot) {
  Heat heat;
  EXPECT_FALSE(heat.record(kStart, 100, 5, kThreshold));
  EXPECT_TRUE(heat.record(kStart, 1, 1, kThreshold));
}

TEST(Heat, it_cools_at_half_the_threshold) {
  Heat heat;
  heat.record(kStart, 100, 10, kThreshold);
  heat.record(kStart, 299, 0, kThreshold);
  EXPECT_TRUE(heat.hot(kStart));
  heat.record(kStart, 1, 0, kThreshold);
  EXPECT_FALSE(heat.hot(kStart));
}

TEST(Heat, it_cools_after_an_idle_minute_and_can_turn_hot_again) {
  Heat heat;
  heat.record(kStart, 100, 100, kThreshold);
  EXPECT_TRUE(heat.hot(kStart + 59 * kSecond));
  EXPECT_FALSE(heat.hot(kStart + 60 * kSecond));
  EXPECT_EQ(heat.rate(kStart + 60 * kSecond), 0);
  EXPECT_TRUE(heat.record(kStart + 61 * kSecond, 20, 20, kThreshold));
}

TEST(Heat, old_calls_leave_the_rate) {
  Heat heat;
  heat.record(kStart, 100, 100, kThreshold);
  heat.record(kStart + 30 * kSecond, 100, 0, kThreshold);
  EXPECT_DOUBLE_EQ(heat.rate(kStart + 30 * kSecond), 0.5);
  heat.record(kStart + 65 * kSecond, 1, 0, kThreshold);
  EXPECT_EQ(heat.rate(kStart + 65 * kSecond), 0);
  EXPECT_FALSE(heat.hot(kStart + 65 * kSecond));
}

TEST(Heat, retry_advice_grows_with_the_queue_within_bounds) {
  EXPECT_EQ(retry_after_ms(0, 0), 10);
  EXPECT_GT(retry_after_ms(64, 0), retry_after_ms(8, 0));
  EXPECT_EQ(retry_after_ms(64, 3600 * kSecond), 1000);
}

}  // namespace
}  // namespace purse::core
