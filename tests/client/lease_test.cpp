// with_lease: one holder at a time, released on every path out, and no commit once it is lost.
#include <thread>

#include "fixture.hpp"

namespace {

class WithLease : public ClientTest {
 protected:
  bool held() {
    return db.number("SELECT count(*) FROM purse.leases WHERE name = '" + name +
                     "' AND expires_at > clock_timestamp()") == 1;
  }

  void take_away(const purse::Lease& lease) {
    db.run("SELECT purse.release_lease(" + std::to_string(lease.token()) + ")");
  }

  const std::string name = own("lease");
  const purse::LeaseOptions roomy{60s, 60s};
  Proxy proxy;
};

TEST_F(WithLease, holders_take_turns_with_rising_tokens_and_see_each_others_commits) {
  std::atomic<std::int64_t> last_token{0};
  std::atomic<std::int64_t> expected{10'000};
  const auto work = [&](purse::Lease& lease) {
    EXPECT_GT(lease.token(), last_token.exchange(lease.token()));
    EXPECT_EQ(lease.get_wallet(user).value().balance, expected--);
    lease.place_order(order(1, std::to_string(lease.token())));
  };
  std::vector<std::future<void>> threads(4);
  for (auto& thread : threads) {
    thread = std::async(std::launch::async, [&] {
      for (int i = 0; i < 10; ++i) client.with_lease({name, own("second")}, roomy, work);
    });
  }
  for (auto& thread : threads) thread.get();
  EXPECT_EQ(balance(), 10'000 - 40);
  EXPECT_FALSE(held());
}

TEST_F(WithLease, the_commit_comes_before_the_release) {
  purse::Client proxied(proxy.conninfo(), options(10, 1s));
  proxy.arm(Fault::silence_reply, "release_lease");
  proxied.with_lease({name}, roomy, [&](purse::Lease& lease) { lease.place_order(order()); });
  EXPECT_TRUE(proxy.struck());
  EXPECT_EQ(balance(), 3'000);
}

TEST_F(WithLease, an_exception_rolls_back_and_releases) {
  const auto work = [&](purse::Lease& lease) {
    lease.place_order(order());
    EXPECT_TRUE(held());
    throw std::domain_error("no");
  };
  EXPECT_THROW(client.with_lease({name}, roomy, work), std::domain_error);
  EXPECT_FALSE(held());
  EXPECT_EQ(client.get_wallet(user).value().balance, 10'000);
}

TEST_F(WithLease, work_does_not_run_without_the_lease) {
  const auto work = [](purse::Lease&) { ADD_FAILURE() << "ran without the lease"; };
  db.run("SELECT purse.acquire_lease('{" + name + "}', ttl => '1 minute')");
  EXPECT_THROW(client.with_lease({name}, {20ms}, work), purse::Contended);
  EXPECT_EQ(client.counters().contended, 1U);
  EXPECT_THROW(client.with_lease({}, {}, work), purse::InvalidArgument);
  EXPECT_THROW(client.with_lease({name}, {0ms, 0ms}, work), purse::InvalidArgument);
  proxy.refusing = true;
  EXPECT_THROW(purse::Client(proxy.conninfo(), options(2)).with_lease({own("free")}, {}, work),
               purse::Unreachable);
}

TEST_F(WithLease, the_watchdog_keeps_it_past_its_ttl_though_the_pool_is_full) {
  purse::Options one = options();
  one.pool_size = 1;
  purse::Client("", one).with_lease({name}, {3s, 1'500ms}, [&](purse::Lease& lease) {
    const std::string first_expiry =
        db.run("SELECT expires_at FROM purse.leases WHERE name = '" + name + "'");
    db.run("SELECT pg_sleep_until('" + first_expiry + "')");
    EXPECT_FALSE(lease.lost());
    lease.place_order(order());
  });
  EXPECT_EQ(balance(), 3'000);
}

TEST_F(WithLease, the_watchdog_tells_the_work_when_it_is_taken_away) {
  const auto work = [&](purse::Lease& lease) {
    lease.place_order(order());
    take_away(lease);
    wait_until([&] { return lease.lost(); });
  };
  EXPECT_THROW(client.with_lease({name}, {3s, 1s}, work), purse::LeaseLost);
  EXPECT_EQ(balance(), 10'000);
}

TEST_F(WithLease, a_holder_that_lost_it_cannot_commit_before_the_watchdog_notices) {
  const auto work = [&](purse::Lease& lease) {
    lease.place_order(order());
    take_away(lease);
    EXPECT_FALSE(lease.lost());
  };
  EXPECT_THROW(client.with_lease({name}, roomy, work), purse::LeaseLost);
  EXPECT_EQ(balance(), 10'000);
}

TEST_F(WithLease, a_server_that_goes_silent_loses_it_and_unblocks_the_work) {
  purse::Client proxied(proxy.conninfo(), options());
  const auto work = [&](purse::Lease& lease) {
    lease.place_order(order());
    proxy.silent = true;
    lease.get_wallet(user);
  };
  expect_to_end_by(2s, [&] { EXPECT_THROW(proxied.with_lease({name}, {3s, 1s}, work), purse::LeaseLost); });
  proxy.silent = false;
  client.with_lease({name}, roomy,
                    [&](purse::Lease& lease) { EXPECT_EQ(lease.get_wallet(user)->balance, 10'000); });
}

TEST_F(WithLease, the_server_frees_the_names_of_a_holder_that_vanished) {
  const auto vanish = [&](purse::Lease& lease) {
    lease.place_order(order());
    proxy.silent = true;
    wait_until([&] { return lease.lost(); });
  };
  EXPECT_THROW(purse::Client(proxy.conninfo(), options()).with_lease({name}, {3s, 1s, 1s}, vanish),
               purse::LeaseLost);
  client.with_lease({name}, {20s},
                    [&](purse::Lease& lease) { EXPECT_EQ(lease.place_order(order()).balance, 3'000); });
}

TEST_F(WithLease, a_renewal_that_hangs_is_made_again) {
  const auto work = [&](purse::Lease& lease) {
    wait_until([&] { return proxy.struck(); });
    const int before = proxy.connections;
    wait_until([&] { return lease.lost() || proxy.connections > before; });
    lease.place_order(order());
  };
  proxy.arm(Fault::silence_reply, "renew_lease");
  purse::Client(proxy.conninfo(), options()).with_lease({name}, {3s, 4s}, work);
  EXPECT_EQ(balance(), 3'000);
}

TEST_F(WithLease, a_renewal_that_hangs_does_not_hold_up_the_commit) {
  const auto work = [&](purse::Lease& lease) {
    lease.place_order(order());
    wait_until([&] { return proxy.struck(); });
  };
  proxy.arm(Fault::silence_reply, "renew_lease");
  purse::Client proxied(proxy.conninfo(), options(10, 1s));
  expect_to_end_by(3s + 1s, [&] { proxied.with_lease({name}, {3s, 9s}, work); });
  EXPECT_EQ(balance(), 3'000);
  EXPECT_FALSE(held());
}

TEST_F(WithLease, work_that_hangs_loses_it_at_max_hold) {
  const auto work = [&](purse::Lease& lease) {
    wait_until([&] { return lease.lost(); });
    EXPECT_THROW(lease.place_order(order()), purse::Unreachable);
  };
  EXPECT_THROW(client.with_lease({name}, {3s, 60s, 50ms}, work), purse::LeaseLost);
  EXPECT_FALSE(held());
  EXPECT_EQ(balance(), 10'000);
}

TEST_F(WithLease, a_lost_connection_is_not_reopened_under_the_work) {
  const auto work = [&](purse::Lease& lease) {
    proxy.arm(Fault::cut_before_reply, "get_wallet");
    EXPECT_THROW(lease.get_wallet(user), purse::Unreachable);
    EXPECT_THROW(lease.place_order(order()), purse::Unreachable);
  };
  EXPECT_THROW(purse::Client(proxy.conninfo(), options()).with_lease({name}, roomy, work),
               purse::Unreachable);
  EXPECT_FALSE(held());
  EXPECT_EQ(balance(), 10'000);
}

TEST_F(WithLease, a_lost_commit_is_unknown_and_the_work_is_not_run_again) {
  int runs = 0;
  const auto work = [&](purse::Lease& lease) {
    ++runs;
    lease.place_order(order());
    proxy.arm(Fault::cut_before_reply, "COMMIT");
  };
  EXPECT_THROW(purse::Client(proxy.conninfo(), options()).with_lease({name}, roomy, work),
               purse::OutcomeUnknown);
  EXPECT_EQ(runs, 1);
  EXPECT_EQ(balance(), 3'000);
  EXPECT_FALSE(held());
}

}  // namespace
