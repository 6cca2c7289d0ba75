// A commit whose wait for the synchronous standby is cut short may be lost in a failover, on every path to
// it.
#include <pqxx/pqxx>

#include "fixture.hpp"

namespace {

class WithoutTheStandby : public ClientTest, public testing::WithParamInterface<std::string> {
 protected:
  WithoutTheStandby() { db.run("SET synchronous_commit = local"); }
  ~WithoutTheStandby() override { name_standby(""); }

  void name_standby(const std::string& name) {
    db.run("ALTER SYSTEM SET synchronous_standby_names = '" + name + "'");
    db.run("SELECT pg_reload_conf()");
    wait_until([&] { return db.run("SHOW synchronous_standby_names") == name; });
    db.run("CHECKPOINT");  // it is the checkpointer that tells the backends
  }

  // Cancels or terminates the backend that waits for the standby.
  void interrupt() {
    wait_until([&] {
      return db.number("SELECT count(pg_" + GetParam() +
                       "_backend(pid)) FROM pg_stat_activity WHERE wait_event = 'SyncRep'") > 0;
    });
  }

  template <typename Call>
  void expect_unknown_outcome(const Call& call) {
    auto outcome = std::async(std::launch::async, call);
    interrupt();
    EXPECT_THROW(outcome.get(), purse::OutcomeUnknown);
    EXPECT_EQ(balance(), 3'000);
  }

  // The order has committed here alone. `call` asks for it again, and must wait for the standby.
  template <typename Call>
  void expect_replay_to_wait(const Call& call) {
    name_standby("absent");
    expect_unknown_outcome([&] { once.place_order(order()); });
    wait_until([&] { return waiting() == 0; });
    auto replay = std::async(std::launch::async, call);
    const auto answered = [&] { return replay.wait_for(0s) == std::future_status::ready; };
    wait_until([&] { return answered() || waiting() > 0; });
    EXPECT_FALSE(answered());
    name_standby("");
    EXPECT_TRUE(replay.get().replayed);
  }

  std::int64_t waiting() {
    return db.number("SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'SyncRep'");
  }

  purse::Client once{"", options(1)};
};

TEST_P(WithoutTheStandby, an_order_has_an_unknown_outcome) {
  name_standby("absent");
  expect_unknown_outcome([&] { once.place_order(order()); });
}

TEST_P(WithoutTheStandby, so_has_a_batchers) {
  name_standby("absent");
  purse::Batcher batcher(once);
  expect_unknown_outcome([&] { batcher.submit(order()).get(); });
}

TEST_P(WithoutTheStandby, so_has_a_decided_order) {
  name_standby("absent");
  const auto decide = [](const purse::Wallet&) { return purse::Decision{7'000}; };
  expect_unknown_outcome([&] {
    once.decide_order({user, own("order"), "hash"}, decide, purse::Strategy::serialised);
  });
}

TEST_P(WithoutTheStandby, so_has_the_work_under_a_lease) {
  std::promise<void> working;
  auto outcome = std::async(std::launch::async, [&] {
    once.with_lease({own("lease")}, {60s, 60s}, [&](purse::Lease& lease) {
      lease.place_order(order());
      name_standby("absent");
      working.set_value();
    });
  });
  working.get_future().wait();
  interrupt();
  wait_until([&] { return balance() == 3'000; });
  name_standby("");  // for the release
  EXPECT_THROW(outcome.get(), purse::OutcomeUnknown);
}

TEST_P(WithoutTheStandby, the_commit_of_your_own_transaction_throws) {
  name_standby("absent");
  auto outcome = std::async(std::launch::async, [&] {
    pqxx::connection connection;
    pqxx::work work(connection);
    purse::Transaction(work).place_order(order());
    purse::commit(work);
  });
  interrupt();
  EXPECT_THROW(outcome.get(), pqxx::in_doubt_error);
}

TEST_P(WithoutTheStandby, a_retry_answers_only_when_the_standby_is_no_longer_missed) {
  name_standby("absent");
  auto outcome = std::async(std::launch::async, [&] { return client.place_order(order()); });
  interrupt();
  wait_until([&] { return !retries().empty(); });
  EXPECT_EQ(outcome.wait_for(100ms), std::future_status::timeout);
  name_standby("");
  EXPECT_TRUE(outcome.get().replayed);
  EXPECT_EQ(balance(), 3'000);
}

TEST_P(WithoutTheStandby, so_does_a_later_replay) {
  expect_replay_to_wait([&] { return client.place_order(order()); });
}

TEST_P(WithoutTheStandby, and_one_in_a_batch) {
  expect_replay_to_wait([&] { return client.place_orders({order()}).at(0); });
}

TEST_P(WithoutTheStandby, and_one_that_now_decides_against_the_order) {
  const auto decline = [](const purse::Wallet&) { return std::nullopt; };
  expect_replay_to_wait([&] {
    return client.decide_order({user, own("order"), "hash"}, decline, purse::Strategy::serialised).value();
  });
}

INSTANTIATE_TEST_SUITE_P(After, WithoutTheStandby, testing::Values("cancel", "terminate"));

}  // namespace
