// The Batcher: every order gets its own outcome, and no order suffers for another.
#include "fixture.hpp"

namespace {

using Futures = std::vector<std::future<purse::Receipt>>;

bool ready(const std::future<purse::Receipt>& future) {
  return future.wait_for(0s) == std::future_status::ready;
}

class Batcher : public ClientTest {
 protected:
  Futures submit(purse::Batcher& batcher, int count, const std::string& who, const std::string& prefix = "") {
    Futures futures;
    for (int i = 0; i < count; ++i)
      futures.push_back(batcher.submit({who, 1, who + prefix + std::to_string(i), "h"}));
    return futures;
  }

  // Occupies a single sender until open_gate(), so that the orders submitted meanwhile share one batch.
  void close_gate(purse::Batcher& batcher) {
    proxy.silent = true;
    const int before = proxy.connections;
    batcher.submit({own("nobody"), 1, own("gate"), "h"});
    wait_until([&] { return proxy.connections > before; });
  }
  void open_gate() { proxy.silent = false; }

  static void expect_ok(Futures& futures) {
    for (auto& future : futures) EXPECT_EQ(future.get().status, Status::ok);
  }

  Proxy proxy;
  const std::string gated = proxy.conninfo() + " connect_timeout=60";
  const purse::BatcherOptions one_sender{1'000, 10'000, 1};
};

TEST_F(Batcher, orders_go_in_batches_and_in_each_users_order) {
  purse::Client proxied(gated, options());
  purse::Batcher batcher(proxied, {100, 10'000, 1});
  close_gate(batcher);
  Futures futures = submit(batcher, 500, user);
  open_gate();
  for (int i = 0; i < 500; ++i) EXPECT_EQ(futures[i].get().balance, 9'999 - i);
  EXPECT_LE(proxy.requests, 10);
}

TEST_F(Batcher, many_threads_never_overdraw_and_the_destructor_waits_for_all) {
  const std::string poor = fund(own("poor"), 150);
  std::vector<std::future<Futures>> threads(4);
  {
    purse::Batcher batcher(client, {1'000, 16});
    for (auto& thread : threads) {
      thread = std::async(std::launch::async, [&, prefix = std::to_string(&thread - threads.data()) + '-'] {
        return submit(batcher, 100, poor, prefix);
      });
    }
    for (auto& thread : threads) thread.wait();
  }
  std::map<Status, int> statuses;
  for (auto& thread : threads) {
    for (auto& future : thread.get()) {
      ASSERT_TRUE(ready(future));
      ++statuses[future.get().status];
    }
  }
  EXPECT_EQ(statuses, (std::map<Status, int>{{Status::ok, 150}, {Status::insufficient_funds, 250}}));
}

TEST_F(Batcher, a_bad_argument_fails_only_its_own_order) {
  purse::Client proxied(gated, options());
  purse::Batcher batcher(proxied, one_sender);
  close_gate(batcher);
  Futures before = submit(batcher, 20, user, "before");
  Futures bad;
  bad.push_back(batcher.submit({user, -1, own("negative"), "h"}));
  bad.push_back(batcher.submit({user, 1, std::string("a\0b", 3), "h"}));
  bad.push_back(batcher.submit({user, 1, own("\xff"), "h"}));
  bad.push_back(batcher.submit({user, 1, own("json"), "h", "points", "{not json"}));
  bad.push_back(batcher.submit({user, 1, own("big"), "h", "points", '"' + std::string(70'000, 'x') + '"'}));
  bad.push_back(batcher.submit({user, 1, own("version"), "h", "points", {}, {}, 1}));
  Futures after = submit(batcher, 20, user, "after");
  open_gate();
  expect_ok(before);
  expect_ok(after);
  for (auto& future : bad) EXPECT_THROW(future.get(), purse::InvalidArgument);
  EXPECT_EQ(balance(), 10'000 - 40);
}

TEST_F(Batcher, details_too_deep_for_the_server_fail_only_their_own_order) {
  purse::Client proxied(gated, options());
  purse::Batcher batcher(proxied, one_sender);
  close_gate(batcher);
  const std::string nested = std::string(200'000, '[') + std::string(200'000, ']');
  auto deep = batcher.submit({fund(own("deep")), 1, own("deep"), "h", "points", nested});
  Futures others = submit(batcher, 5, user);
  open_gate();
  expect_ok(others);
  EXPECT_EQ(thrown_by<purse::Error>([&] { deep.get(); }).sqlstate(), "54001");
}

TEST_F(Batcher, a_stuck_wallet_holds_up_only_its_own_orders) {
  Blocker blocker(fund(own("stuck")));
  purse::Client app(patient, options(100'000));
  purse::Batcher batcher(app, one_sender);
  Futures stuck = submit(batcher, 5, own("stuck"));
  Futures others = submit(batcher, 50, user);
  expect_ok(others);
  EXPECT_FALSE(ready(stuck[0]));
  blocker.release();
  expect_ok(stuck);
}

TEST_F(Batcher, a_stuck_wallet_cannot_fill_the_queue) {
  Blocker blocker(fund(own("stuck")));
  purse::Client app(patient, options(100'000));
  purse::Batcher batcher(app, {5, 5, 1});
  Futures stuck = submit(batcher, 100, own("stuck"));
  Futures others = submit(batcher, 20, user);
  expect_ok(others);
  blocker.release();
  std::map<Status, int> statuses;
  for (auto& future : stuck) ++statuses[future.get().status];
  EXPECT_GE(statuses[Status::busy], 80);
  EXPECT_EQ(statuses[Status::busy] + statuses[Status::ok], 100);
  EXPECT_EQ(balance(own("stuck")), 10'000 - statuses[Status::ok]);
}

TEST_F(Batcher, a_stuck_wallet_leaves_room_for_other_users_retries) {
  Blocker blocker(fund(own("stuck")));
  Blocker passing(user);
  purse::Options slow = options();
  slow.retry.first_backoff = slow.retry.max_backoff = 1s;
  purse::Client app("", slow);
  purse::Batcher batcher(app, {8, 8, 1});
  submit(batcher, 20, own("stuck"));
  auto other = batcher.submit(order());
  wait_until([&] {
    const auto seen = retries();
    return ready(other) || std::any_of(seen.begin(), seen.end(), [&](const purse::Retry& retry) {
             return retry.idem_key == own("order");
           });
  });
  passing.release();
  EXPECT_EQ(other.get().status, Status::ok);
  blocker.release();
}

TEST_F(Batcher, a_key_that_another_transaction_holds_holds_up_only_its_own_order) {
  Session holder;
  holder.run("BEGIN; SELECT place_order('" + fund(own("other")) + "'::text, 1, '" + own("held") + "', 'h')");
  purse::Client proxied(gated, options(100'000));
  purse::Batcher batcher(proxied, one_sender);
  close_gate(batcher);
  auto waiting = batcher.submit({fund(own("waiter")), 1, own("held"), "h"});
  Futures others = submit(batcher, 3, user);
  open_gate();
  expect_ok(others);
  holder.run("COMMIT");
  EXPECT_EQ(waiting.get().status, Status::key_conflict);
}

TEST_F(Batcher, a_full_queue_blocks_the_caller) {
  purse::Client proxied(gated, options());
  purse::Batcher batcher(proxied, {1'000, 3, 1});
  close_gate(batcher);
  Futures queued = submit(batcher, 3, user);
  auto fourth = std::async(std::launch::async, [&] { return batcher.submit(order()); });
  EXPECT_EQ(fourth.wait_for(100ms), std::future_status::timeout);
  open_gate();
  EXPECT_EQ(fourth.get().get().balance, 2'997);
}

TEST_F(Batcher, a_batch_whose_reply_is_lost_charges_each_order_once) {
  purse::Client proxied(gated, options());
  purse::Batcher batcher(proxied, one_sender);
  close_gate(batcher);
  Futures futures = submit(batcher, 30, user);
  proxy.arm(Fault::cut_before_reply, user + "29");
  open_gate();
  for (auto& future : futures) EXPECT_TRUE(purse::require_ok(future.get()).replayed);
  EXPECT_EQ(balance(), 10'000 - 30);
}

TEST_F(Batcher, an_order_in_doubt_carries_its_own_key) {
  purse::Client once(gated, options(1));
  purse::Batcher batcher(once, one_sender);
  close_gate(batcher);
  Futures futures = submit(batcher, 2, user);
  proxy.arm(Fault::cut_before_reply, user + "1");
  open_gate();
  EXPECT_EQ(thrown_by<purse::OutcomeUnknown>([&] { futures[1].get(); }).idem_key(), user + "1");
}

TEST_F(Batcher, every_future_is_ready_by_its_deadline_when_the_server_is_silent) {
  purse::Client proxied(gated, options(100, 1s));
  proxied.get_wallet(user);
  proxy.silent = true;
  purse::Batcher batcher(proxied, {2, 100, 1});
  std::vector<std::string> told_nothing_written;
  expect_to_end_by(1s, [&] {
    Futures futures = submit(batcher, 100, user);
    for (int i = 0; i < 100; ++i) {
      try {
        ADD_FAILURE() << "a silent server answered " << futures[i].get().status;
      } catch (const purse::Unreachable&) {
        told_nothing_written.push_back(user + std::to_string(i));
      } catch (const purse::OutcomeUnknown&) {
        EXPECT_LT(i, 2) << "only the first batch was sent";
      }
    }
  });
  proxy.silent = false;
  for (const std::string& key : told_nothing_written)
    EXPECT_FALSE(client.place_order(user, 1, key, "h").replayed);
}

}  // namespace
