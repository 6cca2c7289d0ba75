// The pool and the retry policy, under contention and through the fault proxy. Every call ends by its
// deadline, nobody is charged twice, and nobody who was told "nothing written" was charged.
#include "fixture.hpp"

namespace {

class Retries : public ClientTest {
 protected:
  Proxy proxy;
};

TEST_F(Retries, a_verb_takes_one_round_trip) {
  purse::Client proxied(proxy.conninfo(), options());
  proxied.get_wallet(user);
  const int before = proxy.requests;
  proxied.place_order(order());
  EXPECT_EQ(proxy.requests, before + 1);
}

TEST_F(Retries, threads_share_a_bounded_pool) {
  purse::Options small = options();
  small.pool_size = 3;
  purse::Client proxied(proxy.conninfo() + " connect_timeout=60", small);
  std::vector<std::future<void>> threads(12);
  std::atomic<int> next{0};
  for (auto& thread : threads) {
    thread = std::async(std::launch::async, [&] {
      for (int i = 0; i < 20; ++i) purse::require_ok(proxied.place_order(order(1, std::to_string(next++))));
    });
  }
  for (auto& thread : threads) thread.get();
  EXPECT_EQ(balance(), 10'000 - 240);
  EXPECT_LE(proxy.connections, 3);
}

TEST_F(Retries, a_pool_that_stays_in_use_is_contention) {
  purse::Options one = options(10, 1s);
  one.pool_size = 1;
  purse::Client small("", one);
  small.with_lease({own("l")}, {},
                   [&](purse::Lease&) { EXPECT_THROW(small.get_wallet(user), purse::Contended); });
  EXPECT_EQ(small.counters().contended, 1U);
}

TEST_F(Retries, busy_is_retried_until_the_wallet_is_free) {
  purse::Client app(impatient, options(1'000));
  Blocker blocker(user);
  auto call = std::async(std::launch::async, [&] { return app.place_order(order()); });
  wait_until([&] { return retries().size() >= 2; });
  blocker.release();
  EXPECT_EQ(call.get().status, Status::ok);
  const purse::Retry second = retries().at(1);
  EXPECT_EQ(std::tuple(second.count, second.reason, second.idem_key),
            std::tuple(2, RetryReason::busy, own("order")));
}

TEST_F(Retries, busy_is_the_answer_after_the_last_attempt_and_counts_as_contention) {
  purse::Options no_backoff = options(3);
  no_backoff.retry.max_backoff = 0ms;
  purse::Client app(impatient, no_backoff);
  const Blocker blocker(user);
  const purse::Receipt receipt = app.place_order(order());
  EXPECT_EQ(receipt.status, Status::busy);
  EXPECT_GT(receipt.retry_after, 0ms);
  ASSERT_EQ(retries().size(), 2U);
  EXPECT_GT(retries()[0].pause, 0ms) << "only retry_after_ms can have asked for a pause";
  const purse::Counters counted = app.counters();
  EXPECT_EQ(std::tuple(counted.contention_retries, counted.contended), std::tuple(2U, 1U));
  EXPECT_EQ(counted.connection_retries + counted.unreachable + counted.outcome_unknown, 0U);
}

TEST_F(Retries, a_deadline_shorter_than_lock_wait_ends_in_busy_and_not_in_doubt) {
  const Blocker blocker(user);
  EXPECT_EQ(purse::Client("", options(1, 2'500ms)).place_order(order()).status, Status::busy);
}

TEST_F(Retries, a_batch_keeps_the_receipts_of_members_that_were_not_busy) {
  purse::Client app(impatient, options(1'000));
  Blocker blocker(fund(own("stuck")));
  auto call = std::async(std::launch::async, [&] {
    return app.place_orders({order(), {own("stuck"), 1, own("s"), "hash"}});
  });
  wait_until([&] { return !retries().empty(); });
  blocker.release();
  for (const purse::Receipt& receipt : call.get()) {
    EXPECT_EQ(std::tuple(receipt.status, receipt.replayed), std::tuple(Status::ok, false));
  }
}

TEST_F(Retries, a_batch_that_wrote_in_part_never_says_that_nothing_was_written) {
  const Blocker blocker(fund(own("stuck")));
  purse::Options failing = options(2);
  failing.on_retry = [&](const purse::Retry&) {
    proxy.refusing = true;
    proxy.close_connections();
  };
  purse::Client app(proxy.conninfo() + impatient, failing);
  const auto receipts = app.place_orders({order(), {own("stuck"), 1, own("s"), "hash"}});
  EXPECT_EQ(std::tuple(receipts.at(0).status, receipts.at(1).status), std::tuple(Status::ok, Status::busy));
  EXPECT_EQ(app.counters().unreachable, 1U);
}

TEST_F(Retries, a_refused_connection_backs_off_with_jitter_and_counts_as_unreachable) {
  proxy.refusing = true;
  purse::Options backing_off = options(14);
  backing_off.retry.max_backoff = 32ms;
  purse::Client proxied(proxy.conninfo(), backing_off);
  EXPECT_THROW(proxied.place_order(order()), purse::Unreachable);

  std::set<purse::Duration> capped;
  for (const purse::Retry& retry : retries()) {
    const purse::Duration most = std::min(32ms, 1ms * (1 << retry.count));
    EXPECT_TRUE(most / 2 <= retry.pause && retry.pause <= most) << "retry " << retry.count;
    EXPECT_EQ(retry.reason, RetryReason::unreachable);
    if (most == 32ms) capped.insert(retry.pause);
  }
  EXPECT_GT(capped.size(), 1U);
  const purse::Counters counted = proxied.counters();
  EXPECT_EQ(std::tuple(counted.connection_retries, counted.unreachable), std::tuple(13U, 1U));
  EXPECT_EQ(counted.contention_retries + counted.contended, 0U);
}

TEST_F(Retries, a_hook_that_throws_changes_nothing) {
  purse::Options throwing = options();
  throwing.on_retry = [](const purse::Retry&) { throw std::runtime_error("the log is full"); };
  proxy.arm(Fault::cut_before_reply, "place_order");
  EXPECT_EQ(purse::Client(proxy.conninfo(), throwing).place_order(order()).status, Status::ok);
}

class Cut : public Retries, public testing::WithParamInterface<Fault> {};

TEST_P(Cut, a_retry_charges_once) {
  proxy.arm(GetParam(), "place_order");
  const purse::Receipt receipt = purse::Client(proxy.conninfo(), options()).place_order(order(1'000));
  EXPECT_EQ(std::tuple(receipt.status, receipt.balance), std::tuple(Status::ok, 9'000));
  EXPECT_EQ(retries().at(0).reason, RetryReason::outcome_unknown);
  if (GetParam() == Fault::delay_request) proxy.deliver_delayed();
  EXPECT_EQ(balance(), 9'000);
}

TEST_P(Cut, without_a_retry_the_outcome_is_unknown_and_the_key_settles_it) {
  proxy.arm(GetParam(), "place_order");
  purse::Client once(proxy.conninfo(), options(1));
  EXPECT_EQ(thrown_by<purse::OutcomeUnknown>([&] { once.place_order(order(1'000)); }).idem_key(),
            own("order"));
  EXPECT_EQ(once.counters().outcome_unknown, 1U);
  EXPECT_EQ(once.place_order(order(1'000)).status, Status::ok);
  EXPECT_EQ(balance(), 9'000);
}

std::string fault_name(const testing::TestParamInfo<Fault>& fault) {
  return std::array{"before_request", "after_request", "before_reply", "inside_reply", "delayed", "cancelled"}
      .at(fault.index);
}

INSTANTIATE_TEST_SUITE_P(Faults, Cut,
                         testing::Values(Fault::cut_before_request, Fault::cut_after_request,
                                         Fault::cut_before_reply, Fault::cut_inside_reply,
                                         Fault::delay_request, Fault::cancel_after_reply),
                         fault_name);

TEST_F(Retries, doubt_outlasts_a_server_that_then_refuses_connections) {
  purse::Client proxied(proxy.conninfo(), options(3));
  proxied.get_wallet(user);
  proxy.refusing = true;
  proxy.arm(Fault::cut_before_reply, "place_order");
  EXPECT_THROW(proxied.place_order(order()), purse::OutcomeUnknown);
  EXPECT_EQ(balance(), 3'000);
}

TEST_F(Retries, doubt_outlasts_a_later_busy) {
  Blocker blocker(user);
  proxy.arm(Fault::delay_request, "place_order");
  EXPECT_THROW(purse::Client(proxy.conninfo() + impatient, options(3)).place_order(order()),
               purse::OutcomeUnknown);
  EXPECT_EQ(retries().at(1).reason, RetryReason::busy);
  blocker.release();
  proxy.deliver_delayed();
  EXPECT_EQ(balance(), 3'000);
}

TEST_F(Retries, a_lost_read_is_never_in_doubt) {
  proxy.arm(Fault::cut_before_reply, "get_wallet");
  EXPECT_THROW(purse::Client(proxy.conninfo(), options(1)).get_wallet(user), purse::Unreachable);
}

TEST_F(Retries, a_server_that_goes_silent_ends_the_call_by_its_deadline) {
  purse::Client proxied(proxy.conninfo(), options(10, 1s));
  proxy.arm(Fault::silence_reply, "place_order");
  expect_to_end_by(1s, [&] { EXPECT_THROW(proxied.place_order(order()), purse::OutcomeUnknown); });
  EXPECT_EQ(client.place_order(order()).balance, 3'000);
}

TEST_F(Retries, a_connect_that_hangs_ends_the_call_by_its_deadline_with_nothing_written) {
  proxy.silent = true;
  expect_to_end_by(300ms, [&] {
    purse::Client proxied(proxy.conninfo() + " connect_timeout=60", options(10, 300ms));
    EXPECT_THROW(proxied.place_order(order()), purse::Unreachable);
  });
  proxy.silent = false;
  wait_until([&] { return proxy.requests > 0; });
  EXPECT_EQ(balance(), 10'000);
}

TEST_F(Retries, a_silent_first_host_gives_way_to_the_second) {
  proxy.silent = true;
  const std::string ports = std::to_string(proxy.port()) + ',' + std::getenv("PGPORT");
  EXPECT_EQ(purse::Client("host=127.0.0.1,127.0.0.1 port=" + ports, options()).place_order(order()).balance,
            3'000);
  EXPECT_GE(proxy.connections, 1);
}

}  // namespace
