// Read, decide, order: optimistic, serialised, and the switch between them.
#include "fixture.hpp"

namespace {

using purse::Strategy;

std::optional<purse::Decision> half(const purse::Wallet& wallet) {
  return purse::Decision{wallet.available / 2};
}

class DecideOrder : public ClientTest {
 protected:
  [[nodiscard]] purse::Intent intent(const std::string& key = "order") const {
    return {user, own(key), "hash"};
  }

  // Whether another session could take the wallet while `decide` ran.
  bool decides_under_lock(const std::string& key) {
    bool locked = false;
    client.decide_order(intent(key), [&](const purse::Wallet&) {
      const std::string probe =
          "SELECT status FROM place_order('" + user + "'::text, 1, '" + own("probe") + "', 'h')";
      locked = db.run("BEGIN; SET LOCAL purse.lock_wait = 0; " + probe) == "busy";
      db.run("ROLLBACK");
      return purse::Decision{1};
    });
    return locked;
  }

  Proxy proxy;
};

class HotWallet : public DecideOrder {
 protected:
  // The SQL edition counts stale calls with the connection's next order.
  void heat_wallet() {
    db.run("SELECT place_order('" + user +
           "'::text, 1, 'stale', 'h', expected_version => 0)"
           " FROM generate_series(1, 40)");
    db.run("SELECT place_order('" + user + "'::text, 0, gen_random_uuid()::text, 'h')");
    ASSERT_TRUE(client.get_wallet(user).value().hot);
  }
};

TEST_F(DecideOrder, a_wallet_that_changed_is_read_and_decided_on_again) {
  int calls = 0;
  const auto receipt = client.decide_order(intent(), [&](const purse::Wallet& wallet) {
    if (++calls == 1) client.place_order(order(2'000, "rival"));
    return half(wallet);
  });
  EXPECT_EQ(receipt.value().amount, 4'000);
  EXPECT_EQ(retries().at(0).reason, RetryReason::stale_version);
}

TEST_F(DecideOrder, optimism_fails_plainly_after_three_retries) {
  int calls = 0;
  const auto always_late = [&](const purse::Wallet& wallet) {
    client.place_order(order(1, "rival" + std::to_string(++calls)));
    return half(wallet);
  };
  purse::Client tireless("", options(std::numeric_limits<int>::max(), 10s));
  EXPECT_EQ(tireless.decide_order(intent(), always_late, Strategy::optimistic).value().status,
            Status::stale_version);
  EXPECT_EQ(calls, 4);
  EXPECT_EQ(balance(), 10'000 - 4);
  EXPECT_EQ(tireless.counters().contended, 1U);
}

TEST_F(HotWallet, automatic_locks_while_the_wallet_is_hot_and_stops_when_it_cools) {
  EXPECT_FALSE(decides_under_lock("cold"));
  heat_wallet();
  EXPECT_TRUE(decides_under_lock("hot"));
  EXPECT_TRUE(decides_under_lock("still hot"));
  db.run("SELECT purse.reset_stats()");
  decides_under_lock("learns that it has cooled");
  EXPECT_FALSE(decides_under_lock("cooled"));
}

TEST_F(HotWallet, no_call_fails_or_decides_on_an_old_balance_once_the_wallet_is_hot) {
  heat_wallet();
  std::atomic<int> next{0};
  std::vector<std::future<void>> threads(8);
  for (auto& thread : threads) {
    thread = std::async(std::launch::async, [&] {
      for (int i = 0; i < 15; ++i) {
        std::int64_t seen = 0;
        const auto receipt =
            client.decide_order(intent(std::to_string(next++)), [&](const purse::Wallet& wallet) {
              seen = wallet.balance;
              return purse::Decision{1};
            });
        EXPECT_EQ(std::tuple(receipt.value().status, receipt.value().balance),
                  std::tuple(Status::ok, seen - 1));
      }
    });
  }
  for (auto& thread : threads) thread.get();
  EXPECT_EQ(balance(), 10'000 - 120);
}

TEST_F(HotWallet, optimistic_takes_two_round_trips_and_a_hot_wallet_three) {
  purse::Client proxied(proxy.conninfo(), options());
  const auto round_trips = [&](const std::string& key) {
    const int before = proxy.requests;
    proxied.decide_order(intent(key), half);
    return proxy.requests - before;
  };
  round_trips("connects");
  EXPECT_EQ(round_trips("cold"), 2);
  heat_wallet();
  round_trips("learns that it is hot");
  EXPECT_EQ(round_trips("hot"), 3);
}

TEST_F(DecideOrder, a_wallet_that_stays_held_is_busy) {
  const Blocker blocker(user);
  purse::Client app(impatient, options(2));
  EXPECT_EQ(app.decide_order(intent(), half, Strategy::serialised).value().status, Status::busy);
}

TEST_F(DecideOrder, the_server_frees_the_wallet_of_a_caller_that_vanished) {
  const auto vanish = [&](const purse::Wallet& wallet) {
    proxy.silent = true;
    return half(wallet);
  };
  purse::Client proxied(proxy.conninfo(), options(1, 2s));
  EXPECT_THROW(proxied.decide_order(intent(), vanish, Strategy::serialised), purse::Unreachable);
  EXPECT_EQ(client.place_order(order()).balance, 3'000);
}

class EitherStrategy : public DecideOrder, public testing::WithParamInterface<Strategy> {};

TEST_P(EitherStrategy, no_order_or_an_exception_writes_nothing_and_frees_the_wallet) {
  const auto none = [](const purse::Wallet&) { return std::nullopt; };
  const auto fails = [](const purse::Wallet&) -> purse::Decision { throw std::domain_error("no"); };
  EXPECT_FALSE(client.decide_order(intent(), none, GetParam()));
  EXPECT_THROW(client.decide_order(intent(), fails, GetParam()), std::domain_error);
  EXPECT_EQ(client.decide_order({own("nobody"), own("k"), "h"}, fails, GetParam()).value().status,
            Status::unknown_wallet);
  EXPECT_EQ(purse::Client(impatient, options(1)).place_order(order()).balance, 3'000);
}

TEST_P(EitherStrategy, a_repeated_call_replays_whatever_it_would_decide_now) {
  const auto first = client.decide_order(intent(), half, GetParam());
  for (const purse::Decide& decide :
       {purse::Decide(half), purse::Decide([](auto&) { return std::nullopt; })}) {
    const purse::Receipt again = client.decide_order(intent(), decide, GetParam()).value();
    EXPECT_EQ(std::tuple(again.replayed, again.id, again.amount), std::tuple(true, first.value().id, 5'000));
  }
  EXPECT_EQ(client.decide_order({user, own("order"), "other"}, half, GetParam()).value().status,
            Status::key_conflict);
  EXPECT_EQ(balance(), 5'000);
}

TEST_P(EitherStrategy, a_repeated_call_replays_though_the_function_now_throws_or_asks_for_nothing) {
  const auto all = [](const purse::Wallet& wallet) { return purse::Decision{wallet.available}; };
  const auto fails = [](const purse::Wallet&) -> purse::Decision { throw std::domain_error("too poor"); };
  ASSERT_EQ(client.decide_order(intent(), all, GetParam()).value().balance, 0);
  EXPECT_EQ(client.decide_order(intent(), all, GetParam()).value().amount, 10'000);
  EXPECT_EQ(client.decide_order(intent(), fails, GetParam()).value().amount, 10'000);

  const auto negative = [](const purse::Wallet&) { return purse::Decision{-1}; };
  EXPECT_EQ(client.decide_order(intent(), negative, GetParam()).value().amount, 10'000);
  EXPECT_THROW(client.decide_order(intent("new"), negative, GetParam()), purse::InvalidArgument);
}

TEST_P(EitherStrategy, a_repeated_call_replays_though_its_reply_is_lost) {
  const auto first = client.decide_order(intent(), half, GetParam());
  proxy.arm(Fault::cut_before_reply, "place_order");
  const auto again = purse::Client(proxy.conninfo(), options()).decide_order(intent(), half, GetParam());
  EXPECT_TRUE(proxy.struck());
  EXPECT_EQ(std::tuple(again.value().status, again.value().id), std::tuple(Status::ok, first.value().id));
}

TEST_P(EitherStrategy, a_lost_commit_is_settled_without_deciding_again) {
  for (const Fault fault : {Fault::cut_before_request, Fault::cut_before_reply}) {
    const std::int64_t before = balance();
    int calls = 0;
    const auto decide = [&](const purse::Wallet& wallet) {
      if (++calls == 1) proxy.arm(fault, GetParam() == Strategy::optimistic ? "place_order" : "COMMIT");
      return half(wallet);
    };
    purse::Client proxied(proxy.conninfo(), options());
    EXPECT_EQ(proxied.decide_order(intent(std::to_string(before)), decide, GetParam()).value().status,
              Status::ok);
    EXPECT_TRUE(proxy.struck());
    EXPECT_EQ(calls, 1);
    EXPECT_EQ(balance(), before / 2);
  }
}

INSTANTIATE_TEST_SUITE_P(DecideOrder, EitherStrategy,
                         testing::Values(Strategy::optimistic, Strategy::serialised),
                         [](const auto& strategy) {
                           return strategy.index == 0 ? "optimistic" : "serialised";
                         });

TEST_F(DecideOrder, a_serialised_order_lost_before_its_commit_wrote_nothing) {
  proxy.arm(Fault::cut_before_reply, "place_order");
  purse::Client once(proxy.conninfo(), options(1));
  EXPECT_THROW(once.decide_order(intent(), half, Strategy::serialised), purse::Unreachable);
  EXPECT_EQ(balance(), 10'000);
}

}  // namespace
