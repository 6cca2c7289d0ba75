// Grants, debt, payments and free orders: every argument arrives, and a lost reply moves nothing twice.
#include <functional>
#include <pqxx/pqxx>

#include "fixture.hpp"

namespace {

static_assert(static_cast<int>(Status::unknown_credit) == 13, "a released status keeps its value");

class Credit : public ClientTest {
 protected:
  std::string details_of(const std::string& key) {
    return db.run("SELECT details FROM purse.journal WHERE idem_key = '" + own(key) + "'");
  }
};

TEST_F(Credit, a_grant_carries_its_terms) {
  const purse::Time start(4'102'444'800'000'123us);
  const purse::Receipt receipt =
      client.grant_credit({user, 5, own("g"), "miles", "[1]", "it's a promo", 0, start, start + 24h});
  EXPECT_EQ(receipt.amount, 5);
  EXPECT_EQ(receipt.balance, 0);
  EXPECT_EQ(details_of("g"), "[1]");
  EXPECT_EQ(db.run("SELECT concat_ws(' ', asset, category, priority, state, expires_at - starts_at,"
                   " starts_at = '2100-01-01 00:00:00.000123+00') FROM purse.grants WHERE user_id = '" +
                   user + "'"),
            "miles it's a promo 0 pending 1 day t");
}

TEST_F(Credit, a_grant_has_default_terms) {
  EXPECT_EQ(client.grant_credit({user, 5, own("g")}).balance, 10'005);
  EXPECT_EQ(db.run("SELECT concat_ws(' ', category, priority, state, expires_at) FROM purse.grants"
                   " WHERE user_id = '" +
                   user + "'"),
            "50 active");
}

TEST_F(Credit, a_revocation_takes_what_is_left_and_a_claw_back_the_rest) {
  const std::int64_t id = client.grant_credit({user, 100, own("g")}).id.value();
  client.place_order(order(70));
  EXPECT_EQ(client.revoke_credit({user, id, 100, own("left")}).amount, 30);
  EXPECT_EQ(client.revoke_credit({user, id, 60, own("rest"), true, "[2]"}).balance, 9'940);
  EXPECT_EQ(details_of("rest"), "[2]");
}

TEST_F(Credit, an_unknown_credit_has_its_status_and_codes) {
  const purse::Receipt receipt = client.revoke_credit({user, -1, 1, own("r")});
  EXPECT_EQ(receipt.status, Status::unknown_credit);
  EXPECT_EQ(receipt.balance, std::nullopt);
  EXPECT_EQ(purse::http_status(receipt.status), 404);
  EXPECT_EQ(thrown_by<purse::Error>([&] { purse::require_ok(receipt); }).sqlstate(), "PU014");
  EXPECT_EQ(client.adjust_wallet({user, -1, own("a"), "why", "points", -1}).status, Status::unknown_credit);
}

TEST_F(Credit, an_order_is_finished_above_its_hold) {
  const std::int64_t id = client.hold_order({user, 100, own("h"), "hash"}).id.value();
  const purse::Receipt receipt = client.finish_order({user, id, 10'500, own("f"), "[3]"});
  EXPECT_EQ(receipt.id, id);
  EXPECT_EQ(receipt.available, -500);
  EXPECT_EQ(details_of("f"), "[3]");
}

TEST_F(Credit, an_overdraft_is_for_one_wallet) {
  EXPECT_FALSE(client.allow_overdraft(user, 500, "miles"));
  EXPECT_EQ(client.allow_overdraft(user, 500).value().available, 10'500);
  EXPECT_EQ(client.place_order(order(10'500)).balance, -500);
}

TEST_F(Credit, a_payment_and_its_refund_keep_each_payee_with_its_amount) {
  const std::string seller = own("\\\"{a,b}' $1");
  const std::string fees = own("NULL");
  client.credit_wallet({user, 100, own("c"), "miles"});
  client.open_wallet(seller, "miles");
  client.open_wallet(fees, "miles");
  const purse::Payment sale{user, {{seller, 90}, {fees, 10}}, own("p"), "hash", "miles", "[4]", "ref"};
  const std::int64_t id = purse::require_ok(client.pay_order(sale)).id.value();
  EXPECT_EQ(db.run("SELECT concat_ws(' ', amount, body_hash, details, order_ref) FROM purse.orders"
                   " WHERE id = " +
                   std::to_string(id)),
            "100 hash [4] ref");

  pqxx::connection connection;
  pqxx::work work(connection);
  EXPECT_TRUE(purse::Transaction(work).pay_order(sale).replayed);
  EXPECT_EQ(
      purse::Transaction(work).refund_payment({user, id, {{fees, 3}, {seller, 27}}, own("r"), "[5]"}).balance,
      30);
  work.commit();
  EXPECT_EQ(details_of("r"), "[5]");
  EXPECT_EQ(client.get_wallet(seller, "miles").value().balance, 63);
  EXPECT_EQ(client.get_wallet(fees, "miles").value().balance, 7);
}

TEST_F(Credit, bad_payees_are_refused) {
  const std::string lookalike = fund(own("seller")) + std::string("\0x", 2);
  EXPECT_THROW(client.pay_order({user, {{lookalike, 1}}, own("p"), "h"}), purse::InvalidArgument);
  EXPECT_THROW(client.pay_order({user, {}, own("p"), "h"}), purse::InvalidArgument);
  EXPECT_EQ(balance(), 10'000);
}

TEST_F(Credit, an_order_may_be_free_on_every_path) {
  const auto nothing = [](const purse::Wallet&) { return purse::Decision{0}; };
  EXPECT_EQ(client.place_order(order(0, "single")).status, Status::ok);
  EXPECT_EQ(client.place_orders({order(0, "batch")}).at(0).status, Status::ok);
  EXPECT_EQ(purse::Batcher(client).submit(order(0, "batcher")).get().status, Status::ok);
  EXPECT_EQ(client.decide_order({user, own("decided"), "hash"}, nothing).value().version, 5);
  EXPECT_EQ(balance(), 10'000);
}

TEST_F(Credit, a_lost_reply_names_the_key_that_replays_it) {
  const std::string seller = fund(own("seller"));
  const std::int64_t grant = client.grant_credit({user, 100, own("g")}).id.value();
  const std::int64_t hold = client.hold_order({user, 1, own("h"), "h"}).id.value();
  const std::int64_t sale = client.pay_order({user, {{seller, 50}}, own("s"), "h"}).id.value();
  using Send = std::function<purse::Receipt(purse::Client&, const std::string&)>;
  const std::vector<std::pair<std::string, Send>> verbs{
      {"grant_credit",
       [&](auto& via, auto& key) {
         return via.grant_credit({user, 1, key});
       }},
      {"revoke_credit",
       [&](auto& via, auto& key) {
         return via.revoke_credit({user, grant, 2, key});
       }},
      {"finish_order",
       [&](auto& via, auto& key) {
         return via.finish_order({user, hold, 4, key});
       }},
      {"pay_order",
       [&](auto& via, auto& key) {
         return via.pay_order({user, {{seller, 8}}, key, "h"});
       }},
      {"refund_payment", [&](auto& via, auto& key) {
         return via.refund_payment({user, sale, {{seller, 16}}, key});
       }}};

  Proxy proxy;
  purse::Client once(proxy.conninfo(), options(1));
  for (const auto& verb : verbs) {
    const std::string key = own(verb.first);
    proxy.arm(Fault::cut_before_reply, verb.first);
    EXPECT_EQ(thrown_by<purse::OutcomeUnknown>([&] { verb.second(once, key); }).idem_key(), key);
    EXPECT_TRUE(verb.second(client, key).replayed) << key;
  }
  EXPECT_EQ(balance(), 10'050 + 1 - 2 - 4 - 8 + 16);
}

}  // namespace
