// Each verb, alone and inside the caller's transaction: every argument arrives, and every field comes back.
#include <algorithm>
#include <pqxx/pqxx>

#include "fixture.hpp"

namespace {

using Verbs = ClientTest;
using InTransaction = ClientTest;
using SessionState =
    ClientTest;  // needs a server session of its own, which a transaction pooler does not give

purse::Time now() {
  return std::chrono::time_point_cast<purse::Time::duration>(std::chrono::system_clock::now());
}

TEST_F(Verbs, two_orders_of_7000_on_10000_leave_3000) {
  auto other = std::async(std::launch::async, [&] { return client.place_order(order(7'000, "a")); });
  const std::set<Status> statuses{client.place_order(order(7'000, "b")).status, other.get().status};
  EXPECT_EQ(statuses, (std::set{Status::ok, Status::insufficient_funds}));
  EXPECT_EQ(balance(), 3'000);
}

TEST_F(Verbs, a_key_replays_its_receipt_and_refuses_another_request) {
  const purse::Receipt first = client.place_order(user, 7'000, own("k"), "latte");
  EXPECT_EQ(first.status, Status::ok);
  EXPECT_EQ(first.amount, 7'000);
  EXPECT_EQ(first.balance, 3'000);
  EXPECT_EQ(first.version, 2);
  EXPECT_FALSE(first.replayed);

  const purse::Receipt replay = client.place_order(user, 7'000, own("k"), "latte");
  EXPECT_TRUE(replay.replayed);
  EXPECT_EQ(replay.id, first.id.value());

  const purse::Receipt conflict = client.place_order(user, 7'000, own("k"), "mocha");
  EXPECT_EQ(conflict.status, Status::key_conflict);
  EXPECT_EQ(conflict.balance, std::nullopt);
  EXPECT_EQ(thrown_by<purse::Error>([&] { purse::require_ok(conflict); }).sqlstate(), "PU009");
}

TEST_F(Verbs, the_client_knows_every_status_of_the_server) {
  std::string names;
  for (int i = 0; i <= static_cast<int>(Status::over_limit); ++i) {
    names += std::string(i == 0 ? "{" : ",") + std::string(to_string(static_cast<Status>(i)));
  }
  EXPECT_EQ(names + "}", db.run("SELECT enum_range(NULL::purse.status)"));
}

TEST_F(Verbs, an_order_carries_its_optional_arguments) {
  client.credit_wallet({user, 5, own("c"), "coupons"});
  purse::Order full{user, 2, own("k"), "hash", "coupons", R"({"item": "latte"})", "ref-1", 0};
  EXPECT_EQ(client.place_order(full).status, Status::stale_version);
  full.expected_version = 1;
  const std::int64_t id = purse::require_ok(client.place_order(full)).id.value();
  EXPECT_EQ(
      db.run("SELECT concat_ws(' ', asset, details ->> 'item', order_ref) FROM purse.orders WHERE id = " +
             std::to_string(id)),
      "coupons latte ref-1");
}

TEST_F(Verbs, text_stays_text_on_every_path) {
  pqxx::connection connection;
  int n = 0;
  for (const std::string odd : {"'); DROP TABLE x; --", "\\\"{a,b}\\", "NULL", " $1 $9 ", "커피 ☕\n"}) {
    const std::string who = own(odd);
    purse::require_ok(client.credit_wallet(who, 10, own(std::to_string(++n))));
    const purse::Order odd_order{who, 1, own("k" + odd), odd, "points", "[\"\\\\\", \"'\"]", odd};
    EXPECT_EQ(client.place_orders({odd_order}).at(0).balance, 9) << odd;
    EXPECT_TRUE(client.place_order(odd_order).replayed) << odd;
    EXPECT_TRUE(purse::Batcher(client).submit(odd_order).get().replayed) << odd;
    pqxx::work work(connection);
    EXPECT_TRUE(purse::Transaction(work).place_order(odd_order).replayed) << odd;
    EXPECT_EQ(purse::Transaction(work).get_wallet(who).value().user_id, who);
  }
}

TEST_F(Verbs, a_nul_byte_is_refused_and_not_cut_off) {
  const std::string lookalike = user + std::string("\0x", 2);
  const auto error =
      thrown_by<purse::InvalidArgument>([&] { client.place_order(lookalike, 1, own("k"), "h"); });
  EXPECT_STREQ(error.what(), "user_id must not contain a NUL byte");
  EXPECT_THROW(client.place_orders({{lookalike, 1, own("k"), "h"}}), purse::InvalidArgument);
  EXPECT_EQ(balance(), 10'000);
}

TEST_F(Verbs, an_error_has_the_text_that_libpq_gives_by_default) {
  pqxx::connection connection;
  pqxx::work work(connection);
  const auto plain = thrown_by<purse::Error>([&] { purse::Transaction(work).place_order(order(-1)); });
  EXPECT_STREQ(thrown_by<purse::Error>([&] { client.place_order(order(-1)); }).what(), plain.what());
}

TEST_F(Verbs, a_bad_argument_is_named_and_not_retried) {
  const auto error = thrown_by<purse::InvalidArgument>([&] { client.place_order(order(-1)); });
  EXPECT_NE(std::string(error.what()).find("amount"), std::string::npos);
  EXPECT_EQ(error.sqlstate().substr(0, 2), "22");
  EXPECT_THROW(client.place_order(user, 1, "\xff", "h"), purse::InvalidArgument);
  EXPECT_TRUE(retries().empty());
}

TEST_F(Verbs, bad_options_are_refused_at_once) {
  EXPECT_THROW(purse::Client("no_such_keyword=1"), purse::InvalidArgument);
  EXPECT_THROW(purse::Client("", {0}), purse::InvalidArgument);
  EXPECT_THROW(purse::Client("", options(0)), purse::InvalidArgument);
  EXPECT_THROW(purse::Client("", options(1, purse::Duration::max())), purse::InvalidArgument);
  EXPECT_THROW(purse::Batcher(client, {10'001}), purse::InvalidArgument);
}

TEST_F(Verbs, a_uri_and_quoted_values_reach_libpq_intact) {
  for (const char* conninfo :
       {"postgresql://?application_name=it%27s%5Cme", R"(application_name='it\'s\\me')"}) {
    purse::Client(conninfo, options()).with_lease({own("l")}, {}, [](purse::Lease& lease) {
      EXPECT_STREQ(lease.sql().exec("SHOW application_name")[0][0].c_str(), "it's\\me");
    });
  }
}

TEST_F(Verbs, a_missing_privilege_has_its_sqlstate) {
  purse::Client app(impatient, options());
  EXPECT_EQ(thrown_by<purse::Error>([&] { app.freeze_wallet(user); }).sqlstate(), "42501");
  EXPECT_TRUE(retries().empty());
}

TEST_F(Verbs, a_batch_answers_in_order_or_moves_nothing) {
  const auto aborted = client.place_orders({order(7'000, "a"), order(7'000, "b")}, true);
  EXPECT_EQ(aborted.at(0).status, Status::batch_aborted);
  EXPECT_EQ(aborted.at(1).status, Status::insufficient_funds);
  EXPECT_EQ(balance(), 10'000);

  purse::Order with_details = order(1'000, "e");
  with_details.details = "{}";
  const auto receipts = client.place_orders({order(7'000, "c"), order(7'000, "d"), with_details});
  EXPECT_EQ(receipts.at(0).balance, 3'000);
  EXPECT_EQ(receipts.at(1).status, Status::insufficient_funds);
  EXPECT_EQ(receipts.at(2).balance, 2'000);
  EXPECT_TRUE(client.place_orders({}).empty());
}

TEST_F(Verbs, refunds_never_exceed_the_order) {
  const std::int64_t id = client.place_order(order()).id.value();
  EXPECT_EQ(client.refund_order({user, id, own("r1"), 2'000, "{}"}).balance, 5'000);
  EXPECT_EQ(client.refund_order({user, id, own("r2")}).amount, 5'000);
  EXPECT_EQ(client.refund_order({user, id, own("r3")}).status, Status::exceeds_order);
}

TEST_F(Verbs, a_hold_is_captured_voided_or_lapses) {
  const purse::Receipt held = client.hold_order({user, 4'000, own("h1"), "hash"});
  EXPECT_EQ(held.available, 6'000);
  EXPECT_EQ(client.get_wallet(user).value().held, 4'000);
  EXPECT_EQ(client.capture_order({user, held.id.value(), own("c"), 1'000}).available, 9'000);

  const std::int64_t id =
      client.hold_order({user, 500, own("h2"), "hash", 1h, "points", "{}", "ref"}).id.value();
  EXPECT_EQ(db.run("SELECT expires_at - created_at FROM purse.orders WHERE id = " + std::to_string(id)),
            "01:00:00");
  EXPECT_EQ(client.void_order({user, id, own("v")}).amount, 500);

  client.hold_order({user, 500, own("h3"), "hash", 1ms});
  wait_until([&] { return client.get_wallet(user).value().held == 0; });
  client.maintain();
  EXPECT_EQ(
      db.number("SELECT count(*) FROM purse.journal WHERE kind = 'hold_expiry' AND user_id = '" + user + "'"),
      1);
}

TEST_F(Verbs, a_credit_expires_at_the_microsecond_given) {
  client.credit_wallet({user, 5, own("c"), "points", "{}", purse::Time(4'102'444'800'000'123us)});
  EXPECT_EQ(
      db.run("SELECT expires_at = '2100-01-01 00:00:00.000123+00' FROM purse.credits WHERE user_id = '" +
             user + "'"),
      "t");
}

TEST_F(Verbs, a_transfer_needs_an_open_wallet) {
  EXPECT_FALSE(client.get_wallet(own("friend")));
  EXPECT_EQ(client.transfer_funds({user, own("friend"), 300, own("t1")}).status, Status::unknown_recipient);
  EXPECT_EQ(client.open_wallet(own("friend")).balance, 0);
  EXPECT_EQ(client.transfer_funds({user, own("friend"), 300, own("t2")}).balance, 9'700);
  EXPECT_EQ(balance(own("friend")), 300);
}

TEST_F(Verbs, an_administrator_freezes_adjusts_and_redacts) {
  EXPECT_TRUE(client.freeze_wallet(user).value().frozen);
  EXPECT_EQ(client.place_order(order()).status, Status::wallet_frozen);
  EXPECT_EQ(client.adjust_wallet({user, -400, own("a"), "a mistake"}).balance, 9'600);
  EXPECT_FALSE(client.unfreeze_wallet(user).value().frozen);
  EXPECT_FALSE(client.freeze_wallet(own("nobody")));

  client.credit_wallet({user, 1, own("c"), "points", R"({"name": "private"})"});
  client.redact(user);
  EXPECT_EQ(db.run("SELECT details FROM purse.journal WHERE idem_key = '" + own("c") + "'"), "");

  db.run("CREATE ROLE \"" + user + '"');
  client.grant_access(user, "monitor");
  EXPECT_EQ(db.run("SELECT has_table_privilege('" + user + "', 'purse.stats', 'SELECT')"), "t");
}

TEST_F(Verbs, reports_show_the_books) {
  const std::string asset = own("asset");
  client.credit_wallet({user, 900, own("c"), asset});
  const purse::Time between = now();
  client.place_order({user, 200, own("k"), "hash", asset});
  EXPECT_EQ(client.balance_at(user, between, asset), 900);

  auto days = client.settlement(db.run("SELECT current_date - 1"), db.run("SELECT current_date + 1"));
  std::int64_t credited = 0, spent = 0, closing = 0;
  for (const purse::SettlementDay& day : days) {
    if (day.asset != asset) continue;
    credited += day.credited;
    spent += day.spent;
    closing = day.closing;
  }
  EXPECT_EQ(std::tuple(credited, spent, closing), std::tuple(900, 200, 700));
  EXPECT_EQ(client.body_hash(R"({"a":1, "b":2})"), db.run(R"(SELECT purse.body_hash('{"b": 2, "a": 1}'))"));
}

TEST_F(InTransaction, reconcile_names_a_corrupted_wallet) {
  pqxx::connection connection;
  pqxx::work work(connection);
  work.exec(
      "SET LOCAL session_replication_role = replica; UPDATE purse.wallet SET balance = 1 WHERE user_id = " +
      work.quote(user));
  const auto found = purse::Transaction(work).reconcile();
  const auto own_row =
      std::find_if(found.begin(), found.end(), [&](auto& row) { return row.user_id == user; });
  ASSERT_NE(own_row, found.end());
  EXPECT_EQ(own_row->expected, 10'000);
  EXPECT_EQ(own_row->actual, 1);
}

TEST_F(Verbs, an_event_is_offered_until_it_is_acknowledged) {
  client.subscribe(own("mailer"));
  const purse::Time before = now();
  const purse::Receipt receipt = client.place_order(order());
  EXPECT_EQ(client.poll_events(own("mailer")).size(), 1U);
  const purse::Event event = client.poll_events(own("mailer")).at(0);
  EXPECT_EQ(std::tuple(event.user_id, event.kind, event.delta, event.balance, event.version),
            std::tuple(user, "order", -7'000, 3'000, 2));
  EXPECT_EQ(event.order_id, receipt.id);
  EXPECT_EQ(event.idem_key, own("order"));
  EXPECT_TRUE(before <= event.created_at && event.created_at <= now());
  client.ack_events(own("mailer"), {});
  client.ack_events(own("mailer"), {event.id});
  EXPECT_TRUE(client.poll_events(own("mailer")).empty());
  client.unsubscribe(own("mailer"));
}

TEST_F(InTransaction, a_verb_commits_and_rolls_back_with_its_caller) {
  pqxx::connection connection;
  {
    pqxx::work work(connection);
    EXPECT_EQ(purse::Transaction(work).place_order(order()).balance, 3'000);
  }
  EXPECT_EQ(balance(), 10'000);
  pqxx::work work(connection);
  purse::Transaction verbs(work);
  EXPECT_EQ(verbs.lock_wallet(user).value().balance, 10'000);
  EXPECT_FALSE(verbs.place_order(order()).replayed);
  work.commit();
  EXPECT_EQ(balance(), 3'000);
}

TEST_F(InTransaction, a_busy_wallet_is_tried_once) {
  Proxy proxy;
  const Blocker blocker(user);
  pqxx::connection connection(proxy.conninfo() + impatient);
  pqxx::work work(connection);
  const int before = proxy.requests;
  EXPECT_EQ(purse::Transaction(work).place_order(order()).status, Status::busy);
  EXPECT_EQ(proxy.requests, before + 1);
  EXPECT_THROW(purse::Transaction(work).lock_wallet(user), purse::Contended);
}

TEST_F(InTransaction, a_serialization_failure_is_contention) {
  pqxx::connection connection;
  pqxx::transaction<pqxx::repeatable_read> work(connection);
  work.exec("SELECT 1");
  client.place_order(order(1, "other"));
  EXPECT_EQ(thrown_by<purse::Contended>([&] { purse::Transaction(work).place_order(order()); }).sqlstate(),
            "40001");
}

TEST_F(InTransaction, a_verb_never_commits_by_itself_after_a_rollback) {
  pqxx::connection connection;
  pqxx::work work(connection);
  work.abort();
  EXPECT_THROW(purse::Transaction(work).place_order(order()), purse::Error);
  EXPECT_EQ(balance(), 10'000);
}

TEST_F(InTransaction, a_verb_never_commits_by_itself_after_a_lost_connection) {
  Proxy proxy;
  pqxx::connection connection(proxy.conninfo());
  pqxx::work work(connection);
  purse::Transaction verbs(work);
  proxy.arm(Fault::cut_before_reply, "place_order");
  EXPECT_THROW(verbs.place_order(order()), purse::Unreachable);
  EXPECT_THROW(verbs.place_order(order()), purse::Unreachable);
  EXPECT_EQ(balance(), 10'000);
}

#if PQXX_VERSION_MAJOR < 7
TEST_F(InTransaction, a_verb_never_commits_by_itself_after_libpqxx_has_reconnected) {
  Proxy proxy;
  pqxx::connection connection(proxy.conninfo());
  connection.prepare("", "SELECT 1");
  pqxx::work work(connection);
  purse::Transaction verbs(work);
  proxy.arm(Fault::cut_before_request, "SELECT 1");
  for (int i = 0; i < 2; ++i) EXPECT_THROW(work.exec_prepared(""), pqxx::failure);
  work.exec_prepared("");
  EXPECT_THROW(verbs.place_order(order()), purse::Unreachable);
  EXPECT_EQ(balance(), 10'000);
}
#endif

TEST_F(InTransaction, a_lease_holder_that_swallowed_an_sql_error_is_told_so) {
  const auto work = [&](purse::Lease& lease) {
    lease.place_order(order());
    EXPECT_THROW(lease.sql().exec("SELECT 1 / 0"), pqxx::sql_error);
  };
  EXPECT_EQ(thrown_by<purse::Error>([&] { client.with_lease({own("l")}, {}, work); }).sqlstate(), "25P02");
  EXPECT_EQ(balance(), 10'000);
}

TEST_F(InTransaction, a_lease_holders_own_statement_never_commits_on_a_new_connection) {
  Proxy proxy;
  const auto work = [&](purse::Lease& lease) {
    proxy.arm(Fault::cut_before_request, "SELECT 1");
    // Left alone, libpqxx 6.4 reconnects for the third statement.
    for (int i = 0; i < 2; ++i) EXPECT_THROW(lease.sql().exec("SELECT 1"), pqxx::failure);
    lease.sql().exec("SELECT place_order('" + user + "'::text, 7000, '" + own("order") + "', 'hash')");
  };
  EXPECT_THROW(purse::Client(proxy.conninfo(), options()).with_lease({own("l")}, {}, work), pqxx::failure);
  EXPECT_EQ(balance(), 10'000);
}

TEST_F(SessionState, prepared_statements_are_made_again_on_a_new_connection) {
  Proxy proxy;
  purse::Options prepared = options();
  prepared.prepare_statements = true;
  purse::Client fast(proxy.conninfo(), prepared);
  fast.place_order(order(1, "a"));
  const int before = proxy.requests;
  fast.place_order(order(1, "b"));
  EXPECT_EQ(proxy.requests, before + 1);
  proxy.arm(Fault::cut_before_reply, own("c"));
  EXPECT_EQ(fast.place_order(order(1, "c")).balance, 9'997);
  EXPECT_TRUE(proxy.struck());
}

TEST_F(SessionState, a_serialization_failure_is_retried_as_contention) {
  purse::Client strict("options='-c default_transaction_isolation=serializable -c purse.lock_wait=60s'",
                       options());
  db.run("BEGIN; SELECT place_order('" + user + "'::text, 1, '" + own("first") + "', 'hash')");
  auto call = std::async(std::launch::async, [&] { return strict.place_order(order()); });
  wait_until([&] { return db.number("SELECT count(*) FROM pg_locks WHERE NOT granted") > 0; });
  db.run("COMMIT");
  EXPECT_EQ(call.get().balance, 2'999);
  EXPECT_EQ(retries().at(0).reason, RetryReason::conflict);
}

TEST_F(SessionState, a_server_that_refuses_writes_is_unreachable) {
  purse::Client reader("options='-c default_transaction_read_only=on'", options(2));
  EXPECT_EQ(reader.get_wallet(user).value().balance, 10'000);
  EXPECT_EQ(thrown_by<purse::Unreachable>([&] { reader.place_order(order()); }).sqlstate(), "25006");
}

TEST_F(SessionState, a_connection_that_the_server_closed_while_idle_costs_no_attempt) {
  purse::Client once("application_name=" + user, options(1));
  once.get_wallet(user);
  db.run("SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE application_name = '" + user +
         "'");
  EXPECT_EQ(once.place_order(order()).status, Status::ok);
}

}  // namespace
