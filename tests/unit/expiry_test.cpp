// Expiring credits and holds.
#include "shop.h"

namespace purse::core {
namespace {

using Expiry = Shop;
using Lines = std::vector<std::string>;

TEST_F(Expiry, the_soonest_credit_is_spent_first_and_only_what_is_left_expires) {
  credit(100);
  credit(30, 200);
  credit(30, 100);
  call(order(40));
  EXPECT_EQ(credits(), "200:20");
  now = 200;
  journal.clear();
  EXPECT_EQ(balance(call(order(1))), 99);
  EXPECT_EQ(journal, (Lines{"expiry -20 @200", "order -1 @200"}));
}

TEST_F(Expiry, a_decline_counts_an_expiry_but_does_not_book_it) {
  credit(30, 100);
  credit(5);
  now = 150;
  const Receipt declined = call(order(10));
  EXPECT_EQ(balance(declined), 5);
  EXPECT_EQ(version(declined), 2);
  Request next = order(5);
  next.expected_version = 2;
  EXPECT_EQ(version(call(next)), 4);
}

TEST_F(Expiry, a_past_date_is_refused_unless_the_call_is_a_replay) {
  credit(1);
  Request first = request(Verb::credit_wallet, 5);
  first.expires_at = 100;
  call(first);
  now = 100;
  EXPECT_TRUE(call(first).replayed);
  credit(5, 100);
  EXPECT_EQ(refusal, Refusal::past_expiry);
}

TEST_F(Expiry, a_partial_refund_returns_the_longest_lived_first) {
  credit(10, 100);
  credit(10, 200);
  credit(10);
  const auto id = call(order(30)).id;
  call(on_order(Verb::refund_order, id, 14));
  EXPECT_EQ(credits(), "200:4");
  call(on_order(Verb::refund_order, id, 8));
  EXPECT_EQ(credits(), "100:2 200:10");
}

TEST_F(Expiry, points_refunded_after_their_date_expire_at_the_refund) {
  credit(10, 100);
  const auto id = call(order(10)).id;
  now = 500;
  journal.clear();
  const Receipt refunded = call(on_order(Verb::refund_order, id));
  EXPECT_EQ(journal, (Lines{"refund 10 @500", "expiry -10 @500"}));
  EXPECT_EQ(balance(refunded), 0);
  EXPECT_EQ(version(refunded), 4);
}

TEST_F(Expiry, held_points_outlive_their_date_and_a_capture_takes_the_soonest) {
  credit(10, 100);
  credit(10, 900);
  const auto id = hold(20, 1000).id;
  now = 500;
  EXPECT_EQ(balance(call(on_order(Verb::capture_order, id, 12))), 8);
  EXPECT_EQ(credits(), "900:8");
}

TEST_F(Expiry, holds_and_credits_lapse_in_the_order_of_their_moments) {
  credit(10, 100);
  credit(10, 400);
  const auto id = hold(15, 300, "ref").id;
  credit(7, 200);
  now = 500;
  EXPECT_EQ(call(on_order(Verb::capture_order, id)).status, Status::wrong_order_state);
  journal.clear();
  credit(1);
  EXPECT_EQ(journal, (Lines{"expiry -7 @200", "hold_expiry 0 @300", "expiry -10 @300", "expiry -10 @400",
                            "credit 1 @500"}));
  EXPECT_EQ(hold(1, 300, "ref").status, Status::ok);
}

TEST_F(Expiry, transferred_points_keep_their_dates) {
  credit(10, 100);
  credit(10, 200);
  credit(10);
  credit(1, std::nullopt, "b");
  call(transfer(25, "b"));
  EXPECT_EQ(credits(), "");
  EXPECT_EQ(credits("b"), "100:10 200:10");
  EXPECT_EQ(wallet("b").balance, 26);
}

TEST_F(Expiry, an_adjustment_takes_the_named_credit_then_lasting_points_then_the_soonest) {
  credit(10, 100);
  credit(10, 200);
  const auto named = credit(10, 300).id;
  credit(10);
  wallet().frozen = true;
  Request adjustment = request(Verb::adjust_wallet, -23);
  adjustment.credit_id = named;
  EXPECT_EQ(call(adjustment).amount, -23);
  EXPECT_EQ(credits(), "100:7 200:10");
  EXPECT_EQ(call(request(Verb::adjust_wallet, -18)).status, Status::insufficient_funds);
}

}  // namespace
}  // namespace purse::core
