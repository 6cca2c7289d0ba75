// Grants, debt and payments, and how little of a wallet they load.
#include <random>

#include "core/invariant.h"
#include "shop.h"

namespace purse::core {
namespace {

using Grants = Shop;
using Lines = std::vector<std::string>;

TEST_F(Grants, points_are_spent_by_priority_then_expiry_then_age_and_expire_by_date) {
  credit(10);
  grant(11, 60, 100);
  grant(12, 10);
  grant(13, 10, 900);
  grant(14, 10);
  call(order(15));
  EXPECT_EQ(credits(), "never:10 never:14 100:11");
  now = 100;
  EXPECT_EQ(balance(call(order(0))), 34);
}

TEST_F(Grants, a_later_start_counts_from_its_moment_and_can_be_revoked_before) {
  const auto id = grant(30, 50, 300, 200).id;
  EXPECT_EQ(revoke(id, 10).amount, 10);
  now = 200;
  EXPECT_EQ(balance(call(order(99))), 20);
  now = 400;
  credit(1);
  EXPECT_EQ(journal,
            (Lines{"pending 0 @0", "revocation 0 @0", "credit 20 @200", "expiry -20 @300", "credit 1 @400"}));
  EXPECT_EQ(revoke(id, 30, true).amount, 0);
}

TEST_F(Grants, points_that_come_back_to_a_clawed_credit_are_plain_even_after_its_date) {
  const auto id = grant(100, 50, 200).id;
  const auto paid = call(order(70)).id;
  EXPECT_EQ(balance(revoke(id, 80, true)), -50);
  now = 300;
  EXPECT_EQ(balance(call(on_order(Verb::refund_order, paid))), 0);
  EXPECT_EQ(journal.back(), "expiry -20 @300");
  EXPECT_EQ(revoke(id, 100, true).amount, 0);
}

TEST_F(Grants, a_hold_on_the_overdraft_is_no_debt_until_it_is_captured) {
  credit(1);
  wallet().overdraft = 100;
  const auto held = hold(51, 1000).id;
  grant(80, 50);
  EXPECT_EQ(credits(), "never:80");
  call(on_order(Verb::capture_order, held));
  EXPECT_EQ(credits(), "never:29");
  call(on_order(Verb::refund_order, held));
  EXPECT_EQ(credits(), "never:80");
}

TEST_F(Grants, a_finished_order_gives_back_what_it_drew_last_first) {
  grant(10, 20, 500);
  credit(10);
  const auto id = hold(20, 1000).id;
  grant(5, 10, 600);
  EXPECT_EQ(balance(call(on_order(Verb::finish_order, id, 28))), -3);
  call(on_order(Verb::refund_order, id, 18));
  EXPECT_EQ(credits(), "500:5");
  call(on_order(Verb::refund_order, id));
  EXPECT_EQ(credits(), "600:5 500:10");
}

TEST_F(Grants, covering_debt_reads_only_the_debts_that_it_covers) {
  credit(1);
  for (int i = 0; i < 500; ++i) call(request(Verb::bill_usage, 10));
  shelf.rows_read = 0;
  grant(25, 50);
  EXPECT_LE(shelf.rows_read, 8);
}

TEST_F(Grants, a_wallet_whose_holds_do_not_add_up_stops_the_call) {
  credit(100);
  const auto held = hold(60, 1000).id;
  wallet().held = 10;
  EXPECT_THROW(call(on_order(Verb::void_order, held)), BrokenInvariant);
}

TEST_F(Grants, a_wallet_with_more_in_grants_than_its_row_says_stops_the_call) {
  grant(100, 50);
  wallet().stored_free.total = 10;
  EXPECT_THROW(call(order(50)), BrokenInvariant);
}

TEST_F(Grants, a_payee_gets_plain_points_and_returns_no_more_than_it_got) {
  grant(100, 50, 500);
  credit(1, std::nullopt, "seller");
  credit(1, std::nullopt, "fee");
  const auto id = call(payment(Verb::pay_order, {{"seller", 90}, {"fee", 10}})).id;
  EXPECT_EQ(credits("seller"), "");
  EXPECT_EQ(call(payment(Verb::refund_payment, {{"fee", 6}}, id)).status, Status::ok);
  EXPECT_EQ(call(payment(Verb::refund_payment, {{"fee", 5}}, id)).status, Status::exceeds_order);
  EXPECT_EQ(call(on_order(Verb::refund_order, id)).status, Status::wrong_order_state);
  EXPECT_EQ(credits(), "500:6");
}

TEST_F(Grants, an_order_reads_a_few_rows_of_a_wallet_with_many_grants) {
  for (int i = 0; i < 500; ++i) grant(10, i % 7, 1000 + i % 13);
  shelf.rows_read = 0;
  call(order(9));
  EXPECT_EQ(shelf.rows_read, 0);
  call(order(25));
  EXPECT_LE(shelf.rows_read, 16);
}

TEST_F(Grants, a_wallet_that_is_far_behind_is_busy_and_gets_further_with_each_call) {
  credit(5);
  for (int i = 0; i < 100; ++i) grant(1, i % 3, 300 - i);
  most_due = 40 - Book::kDueForEachWallet;
  now = 300;
  const Request request = order(5);
  EXPECT_EQ(call(request).status, Status::busy);
  EXPECT_EQ(journal.back(), "expiry -1 @240");
  EXPECT_EQ(call(request).status, Status::busy);
  EXPECT_EQ(balance(call(request)), 0);
}

// However the calls cut the loading into pages, the row and the table beside it must agree.
TEST_F(Grants, the_wallets_row_sums_up_its_grants_after_any_calls) {
  std::mt19937 random(11);
  std::vector<std::optional<Id>> orders{0};
  std::vector<std::optional<Id>> grants{grant(1, 50).id};
  const auto any = [&](const auto& ids) {
    return ids[ids.size() - 1 - random() % std::min<std::size_t>(ids.size(), 9)];
  };
  for (int i = 0; i < 4000; ++i) {
    now += random() % 4;
    const Amount amount = 1 + random() % 40;
    const Time start = now + (random() % 4 == 0 ? random() % 50 : 0);
    // clang-format off
    switch (random() % 10) {
      case 0: orders.push_back(call(order(amount * 2)).id.value_or(0)); break;
      case 1: orders.push_back(hold(amount * 2, 1 + random() % 40).id.value_or(0)); break;
      case 2: call(on_order(Verb::refund_order, any(orders), amount)); break;
      case 3: call(on_order(Verb::finish_order, any(orders), amount * 2)); break;
      case 4: revoke(any(grants), amount, random() % 2 == 0); break;
      default: grants.push_back(grant(amount, random() % 4, start + 1 + random() % 400, start).id);
    }
    // clang-format on
    const FreeSummary& summary = wallet().stored_free;
    Amount total = summary.first ? summary.first->amount : 0;
    Time next_expiry = summary.first ? summary.first->place.expires_at : kNever;
    for (const auto& [credit, free] : shelf.accounts.begin()->second.later_credits) {
      ASSERT_LT(summary.first.value().place, credit);
      total += free;
      next_expiry = std::min(next_expiry, credit.expires_at);
    }
    ASSERT_EQ(summary.total, total);
    ASSERT_EQ(summary.next_expiry, next_expiry);
  }
  EXPECT_GT(shelf.accounts.begin()->second.later_credits.size(), 8U);
}

}  // namespace
}  // namespace purse::core
