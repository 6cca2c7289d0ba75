// Orders, keys, batches, refunds, holds and transfers, with nothing expiring.
#include <limits>
#include <random>

#include "shop.h"

namespace purse::core {
namespace {

using Verbs = Shop;

std::string statuses(const std::vector<Receipt>& receipts) {
  std::string text;
  for (const Receipt& receipt : receipts) {
    text += std::string(text.empty() ? "" : " ") + name(receipt.status) + (receipt.replayed ? "*" : "");
  }
  return text;
}

TEST_F(Verbs, two_orders_of_7000_on_10000_leave_3000) {
  credit(10000);
  const auto receipts = batch({order(7000), order(7000)});
  EXPECT_EQ(statuses(receipts), "ok insufficient_funds");
  EXPECT_EQ(balance(receipts[1]), 3000);
  EXPECT_EQ(wallet().version, 2);
}

TEST_F(Verbs, a_decline_is_replayed_even_after_a_top_up) {
  credit(10);
  const Request too_dear = order(50);
  call(too_dear);
  credit(100);
  EXPECT_EQ(statuses({call(too_dear)}), "insufficient_funds*");
  EXPECT_EQ(balance(call(too_dear)), 10);
}

TEST_F(Verbs, any_compared_argument_makes_a_conflict_that_reveals_nothing) {
  credit(100);
  const Request first = order(10);
  call(first);
  std::vector<Request> others(6, first);
  others[0].verb = Verb::hold_order;
  others[1].wallet.user_id = "b";
  others[2].wallet.asset = "coupons";
  others[3].amount = 11;
  others[4].order_ref = "ref";
  others[5].body_hash = "other";
  for (const Receipt& receipt : batch(others)) {
    EXPECT_TRUE(receipt.status == Status::key_conflict && !receipt.id && !receipt.figures);
  }
}

TEST_F(Verbs, keys_can_be_per_user) {
  credit(10);
  credit(10, std::nullopt, "b");
  Request mine = order(1);
  mine.key_is_per_user = true;
  Request theirs = mine;
  theirs.wallet.user_id = "b";
  EXPECT_EQ(statuses(batch({mine, theirs, mine})), "ok ok ok*");
}

TEST_F(Verbs, stale_and_busy_leave_the_key_free_and_a_spent_key_is_never_busy) {
  credit(100);
  Request request = order(10);
  request.expected_version = 0;
  EXPECT_EQ(call(request).status, Status::stale_version);
  request.expected_version = 1;
  busy_user = "a";
  EXPECT_EQ(call(request).retry_after_ms, 25);
  busy_user = {};
  EXPECT_EQ(statuses({call(request)}), "ok");
  busy_user = "a";
  EXPECT_EQ(statuses({call(request)}), "ok*");
}

TEST_F(Verbs, declines_come_in_the_contracts_order) {
  credit(10);
  const Id held = hold(5, 100, "ref").id.value();
  wallet().frozen = true;
  Request duplicate = order(99);
  duplicate.order_ref = "ref";
  EXPECT_EQ(statuses(batch({order(1, "nobody"), transfer(99, "nobody"), duplicate, order(99),
                            on_order(Verb::refund_order, held, 99), on_order(Verb::capture_order, held, 99),
                            on_order(Verb::void_order, 999)})),
            "unknown_wallet unknown_recipient duplicate_order wallet_frozen wrong_order_state wallet_frozen "
            "unknown_order");
}

TEST_F(Verbs, refunds_never_exceed_the_order_and_the_last_frees_its_ref) {
  credit(100);
  Request first = order(60);
  first.order_ref = "ref";
  const auto id = call(first).id;
  Request again = order(1);
  again.order_ref = "ref";
  EXPECT_EQ(call(on_order(Verb::refund_order, id, 20)).amount, 20);
  EXPECT_EQ(call(again).id, id);
  EXPECT_EQ(call(on_order(Verb::refund_order, id, 41)).status, Status::exceeds_order);
  EXPECT_EQ(call(on_order(Verb::refund_order, id)).amount, 40);
  EXPECT_EQ(call(on_order(Verb::refund_order, id)).status, Status::exceeds_order);
  again.idem_key = "new";
  EXPECT_EQ(balance(call(again)), 99);
}

TEST_F(Verbs, a_partial_capture_releases_the_rest) {
  credit(100);
  const Receipt held = hold(60, 100);
  EXPECT_EQ(available(held), 40);
  const Receipt captured = call(on_order(Verb::capture_order, held.id, 25));
  EXPECT_EQ(captured.id, held.id);
  EXPECT_EQ(available(captured), 75);
  EXPECT_EQ(call(on_order(Verb::void_order, held.id)).status, Status::wrong_order_state);
  EXPECT_EQ(call(on_order(Verb::refund_order, held.id)).amount, 25);
}

TEST_F(Verbs, a_balance_cannot_overflow) {
  credit(1);
  credit(std::numeric_limits<Amount>::max(), std::nullopt, "b");
  call(transfer(1, "b"));
  EXPECT_EQ(refusal, Refusal::balance_overflow);
  credit(1, std::nullopt, "b");
  EXPECT_EQ(refusal, Refusal::balance_overflow);
}

TEST_F(Verbs, a_failed_all_or_nothing_batch_spends_only_the_first_failures_key) {
  credit(100);
  const Request earlier = order(10);
  call(earlier);
  const std::size_t keys = spent.size();
  const auto receipts = batch({order(50), order(50), order(500), earlier}, true);
  EXPECT_EQ(statuses(receipts), "batch_aborted insufficient_funds batch_aborted ok*");
  EXPECT_EQ(balance(receipts[1]), 90);
  EXPECT_EQ(wallet().balance, 90);
  EXPECT_EQ(spent.size(), keys + 1);
}

TEST_F(Verbs, a_duplicate_of_an_aborted_member_names_no_order) {
  credit(100);
  std::vector<Request> members{order(1), order(1)};
  members[0].order_ref = members[1].order_ref = "ref";
  const auto receipts = batch(members, true);
  EXPECT_EQ(statuses(receipts), "batch_aborted duplicate_order");
  EXPECT_EQ(receipts[1].id, std::nullopt);
}

TEST_F(Verbs, a_batch_answers_as_its_orders_would_singly) {
  std::mt19937 random(7);
  credit(2000);
  credit(2000, std::nullopt, "b");
  std::vector<Request> together;
  std::vector<Receipt> singly;
  for (int i = 0; i < 300; ++i) {
    Request member = random() % 4 == 0 && i > 0 ? together[random() % i] : order(0);
    if (member.amount == 0 || random() % 2 == 0) member.amount = 1 + random() % 30;
    member.key_is_per_user = true;
    together.push_back(member);
    member.wallet.user_id = "b";
    singly.push_back(call(member));
  }
  EXPECT_EQ(statuses(batch(together)), statuses(singly));
  EXPECT_EQ(wallet().balance, wallet("b").balance);
  EXPECT_LT(wallet().balance, 30);
}

}  // namespace
}  // namespace purse::core
