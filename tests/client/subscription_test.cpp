// Allowances, limits, redating and usage: every argument arrives, and a retry does nothing twice.
#include <functional>
#include <pqxx/pqxx>

#include "fixture.hpp"

namespace {

constexpr purse::Time new_year_2100(4'102'444'800s);

class Subscription : public ClientTest {
 protected:
  // These columns of the user's one matching row, with spaces between them.
  std::string row(const std::string& columns, const std::string& view, const std::string& filter = "true") {
    return db.run("SELECT concat_ws(' ', " + columns + ") FROM purse." + view + " WHERE user_id = '" + user +
                  "' AND " + filter);
  }

  std::string details_of(const std::string& key) {
    return row("details", "journal", "idem_key = '" + own(key) + "'");
  }

  std::int64_t grant(const std::string& asset = purse::default_asset) {
    return client.grant_credit({user, 100, own("g-" + asset), asset, {}, "it's loyalty"}).id.value();
  }
};

TEST_F(Subscription, an_allowance_carries_its_terms) {
  const purse::Receipt receipt =
      client.set_allowance({user, "Jo's plan", 100, own("a"), "miles", "7 days", new_year_2100 + 123us,
                            "Asia/Tokyo", 30, "pro", 0, new_year_2100 + 240h, "[1]"});
  EXPECT_EQ(receipt.amount, 0);
  EXPECT_EQ(details_of("a"), "[1]");
  EXPECT_EQ(row("asset, name, amount, every, anchor = '2100-01-01 00:00:00.000123+00', time_zone, rollover,"
                " category, priority, ends_at = '2100-01-11+00'",
                "allowances"),
            "miles Jo's plan 100 7 days t Asia/Tokyo 30 pro 0 t");
}

TEST_F(Subscription, an_allowance_has_default_terms) {
  EXPECT_EQ(client.set_allowance({user, "plan", 100, own("a")}).balance, 10'100);
  EXPECT_EQ(row("asset, every, time_zone, rollover, category, priority, ends_at", "allowances"),
            "points 1 mon UTC 0 plan 50");
}

TEST_F(Subscription, a_credit_is_redated) {
  const std::int64_t id = grant();
  EXPECT_EQ(client.redate_credit({user, id, new_year_2100, own("r"), "[2]"}).amount, 100);
  EXPECT_EQ(details_of("r"), "[2]");
  EXPECT_EQ(row("expires_at = '2100-01-01+00'", "grants"), "t");
  EXPECT_EQ(client.redate_credit({user, id, purse::never, own("never")}).amount, 100);
  EXPECT_EQ(row("expires_at IS NULL", "grants"), "t");
}

TEST_F(Subscription, a_category_is_redated_in_one_wallet) {
  grant();
  grant("miles");
  EXPECT_EQ(client.redate_category({user, "it's loyalty", new_year_2100, own("r"), "miles", "[3]"}).amount,
            100);
  EXPECT_EQ(details_of("r"), "[3]");
  EXPECT_EQ(row("asset", "grants", "expires_at = '2100-01-01+00'"), "miles");
}

TEST_F(Subscription, a_redating_without_a_date_ends_no_grant) {
  EXPECT_THROW(client.redate_credit({user, grant(), {}, own("r")}), purse::InvalidArgument);
  EXPECT_THROW(client.redate_category({user, "it's loyalty", {}, own("r")}), purse::InvalidArgument);
  EXPECT_EQ(balance(), 10'100);
}

TEST_F(Subscription, a_hold_is_renewed) {
  const std::int64_t id = client.hold_order({user, 100, own("h"), "hash"}).id.value();
  const purse::Receipt receipt = client.renew_hold({user, id, 300, own("r"), 48h, "[4]"});
  EXPECT_EQ(receipt.id, id);
  EXPECT_EQ(receipt.available, 9'700);
  EXPECT_EQ(details_of("r"), "[4]");
  EXPECT_EQ(row("extract(day FROM expires_at - created_at)", "orders"), "2");
}

TEST_F(Subscription, usage_is_billed_beyond_the_balance) {
  client.open_wallet(user, "miles");
  EXPECT_EQ(client.bill_usage({user, 70, own("u"), "hash", "miles", "[5]", "ref"}).balance, -70);
  EXPECT_EQ(row("asset, body_hash, details, order_ref", "orders"), "miles hash [5] ref");
}

TEST_F(Subscription, a_limit_carries_its_terms_both_ways) {
  const purse::Limit limit{user,         "Jo's",   50,  "miles", "100 years", new_year_2100 + 123us,
                           "Asia/Tokyo", "member", "jo"};
  EXPECT_FALSE(client.set_limit(limit));
  client.credit_wallet({user, 100, own("c"), "miles"});
  client.place_order({user, 7, own("o"), "hash", "miles", R"({"member": "jo"})"});

  const purse::LimitState state = client.set_limit(limit).value();
  EXPECT_EQ(state.user_id, user);
  EXPECT_EQ(state.asset, "miles");
  EXPECT_EQ(state.name, "Jo's");
  EXPECT_EQ(state.amount, 50);
  EXPECT_EQ(state.used, 7);
  EXPECT_EQ(state.every, "100 years");
  EXPECT_EQ(state.anchor, limit.anchor);
  EXPECT_EQ(state.time_zone, "Asia/Tokyo");
  EXPECT_EQ(state.tag, "member");
  EXPECT_EQ(state.value, "jo");
  EXPECT_EQ(state.resets_at, limit.anchor);

  EXPECT_FALSE(client.remove_limit(user, "Jo's"));
  EXPECT_TRUE(client.remove_limit(user, "Jo's", "miles"));
}

TEST_F(Subscription, a_limit_has_default_terms) {
  const purse::LimitState state = client.set_limit({user, "cap", 50}).value();
  EXPECT_EQ(state.every, "1 mon");
  EXPECT_EQ(state.anchor, purse::Time(978'307'200s));
  EXPECT_EQ(state.time_zone, "UTC");
  EXPECT_EQ(state.tag, std::nullopt);
}

TEST_F(Subscription, over_limit_is_a_final_answer_on_every_path) {
  client.set_limit({user, "cap", 50});
  const purse::Receipt receipt = client.place_order(order(51));
  EXPECT_EQ(receipt.status, Status::over_limit);
  EXPECT_EQ(receipt.available, 10'000);
  EXPECT_EQ(purse::http_status(receipt.status), 402);
  EXPECT_EQ(thrown_by<purse::Error>([&] { purse::require_ok(receipt); }).sqlstate(), "PU015");

  const auto too_much = [](const purse::Wallet&) { return purse::Decision{51}; };
  EXPECT_EQ(client.place_orders({order(51, "batch")}).at(0).status, Status::over_limit);
  EXPECT_EQ(purse::Batcher(client).submit(order(51, "batcher")).get().status, Status::over_limit);
  EXPECT_EQ(client.decide_order({user, own("decided"), "hash"}, too_much).value().status, Status::over_limit);
  EXPECT_TRUE(retries().empty());
}

TEST_F(Subscription, a_bad_interval_is_an_invalid_argument) {
  EXPECT_THROW(client.set_allowance({user, "plan", 1, own("a"), "points", "monthly'"}),
               purse::InvalidArgument);
  EXPECT_THROW(client.set_limit({user, "cap", 1, "points", "1 month 1 day"}), purse::InvalidArgument);
  EXPECT_THROW(client.set_limit({user, "cap", 1, "points", std::string("1 day\0s", 7)}),
               purse::InvalidArgument);
  EXPECT_EQ(row("count(*)", "limits"), "0");
}

TEST_F(Subscription, the_calls_are_part_of_your_own_transaction) {
  pqxx::connection connection;
  pqxx::work work(connection);
  purse::Transaction verbs(work);
  const std::int64_t plan = verbs.set_allowance({user, "plan", 100, own("a")}).id.value();
  EXPECT_EQ(verbs.redate_credit({user, plan, new_year_2100, own("r1")}).amount, 100);
  EXPECT_EQ(verbs.redate_category({user, "plan", purse::never, own("r2")}).amount, 100);
  const std::int64_t hold = verbs.hold_order({user, 1, own("h"), "hash"}).id.value();
  EXPECT_EQ(verbs.renew_hold({user, hold, 2, own("r3")}).amount, 2);
  EXPECT_EQ(verbs.bill_usage({user, 4, own("u"), "hash"}).available, 10'094);
  EXPECT_EQ(verbs.set_limit({user, "cap", 50, "points", "100 years"}).value().used, 6);
  EXPECT_TRUE(verbs.remove_limit(user, "cap"));
  work.abort();
  EXPECT_EQ(client.get_wallet(user).value().version, 1);
}

TEST_F(Subscription, a_limit_on_a_busy_wallet_is_retried) {
  Blocker blocker(user);
  purse::Client twice(impatient, options(2));
  EXPECT_THROW(twice.set_limit({user, "cap", 50}), purse::Contended);
  EXPECT_THROW(twice.remove_limit(user, "cap"), purse::Contended);
  EXPECT_EQ(retries().size(), 2);
}

TEST_F(Subscription, a_limit_is_set_and_removed_though_a_reply_is_lost) {
  Proxy proxy;
  purse::Client through(proxy.conninfo(), options());
  proxy.arm(Fault::cut_before_reply, "set_limit");
  EXPECT_EQ(through.set_limit({user, "cap", 50}).value().amount, 50);
  proxy.arm(Fault::cut_before_reply, "remove_limit");
  EXPECT_FALSE(through.remove_limit(user, "cap"));
  EXPECT_EQ(retries().size(), 2);
  EXPECT_EQ(row("count(*)", "limits"), "0");
}

TEST_F(Subscription, a_lost_reply_names_the_key_that_replays_it) {
  Proxy proxy;
  purse::Client once(proxy.conninfo(), options(1));
  const auto check = [&](const std::string& name, auto verb, const auto& request) {
    proxy.arm(Fault::cut_before_reply, name);
    EXPECT_EQ(thrown_by<purse::OutcomeUnknown>([&] { std::invoke(verb, once, request); }).idem_key(),
              request.idem_key);
    EXPECT_TRUE(std::invoke(verb, client, request).replayed) << name;
  };
  const std::int64_t hold = client.hold_order({user, 1, own("h"), "h"}).id.value();
  using purse::Verbs;
  check("set_allowance", &Verbs::set_allowance, purse::Allowance{user, "plan", 8, own("1")});
  check("redate_credit", &Verbs::redate_credit,
        purse::CreditRedating{user, grant(), new_year_2100, own("2")});
  check("redate_category", &Verbs::redate_category,
        purse::CategoryRedating{user, "plan", purse::never, own("3")});
  check("renew_hold", &Verbs::renew_hold, purse::Renewal{user, hold, 2, own("4")});
  check("bill_usage", &Verbs::bill_usage, purse::Usage{user, 4, own("5"), "h"});
  EXPECT_EQ(client.get_wallet(user).value().available, 10'000 + 8 + 100 - 2 - 4);
}

}  // namespace
