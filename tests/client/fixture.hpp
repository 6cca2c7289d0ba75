// What every client test starts with: a user of its own with 10,000 points, and ways to look at the books.
#pragma once

#include <gtest/gtest.h>

#include <chrono>
#include <future>
#include <mutex>
#include <purse/purse.hpp>
#include <string>
#include <vector>

#include "proxy.hpp"
#include "session.hpp"

using namespace std::chrono_literals;
using purse::RetryReason;
using purse::Status;

// Roles with the 'app' level: one for which a held wallet is busy almost at once, and one that waits on.
inline const std::string patient = " user=client_test_patient";
inline const std::string impatient = " user=client_test_impatient";

// Holds a wallet in an open transaction of another session.
class Blocker {
 public:
  explicit Blocker(const std::string& user) {
    session_.run("BEGIN; SELECT lock_wallet('" + user + "'::text)");
  }
  void release() { session_.run("ROLLBACK"); }

 private:
  Session session_;
};

// The exception of that type that `call` throws.
template <typename Exception, typename Call>
Exception thrown_by(const Call& call) {
  try {
    call();
  } catch (const Exception& exception) {
    return exception;
  }
  throw std::logic_error("the call threw nothing");
}

class ClientTest : public testing::Test {
 protected:
  ClientTest() {
    db.run(
        "DO $$ BEGIN IF to_regrole('client_test_impatient') IS NULL THEN"
        "  CREATE ROLE client_test_impatient LOGIN;"
        "  ALTER ROLE client_test_impatient SET purse.lock_wait = '10ms';"
        "  PERFORM purse.grant_access('client_test_impatient', 'app');"
        "  CREATE ROLE client_test_patient LOGIN IN ROLE client_test_impatient;"
        "  ALTER ROLE client_test_patient SET purse.lock_wait = '1h';"
        " END IF; END $$");
    fund(user);
  }

  // Patient enough for a loaded machine, and recording its retries.
  purse::Options options(int max_attempts = 10, purse::Duration deadline = 60s) {
    purse::Options options;
    options.retry = {max_attempts, deadline, 2ms, 50ms};
    options.on_retry = [this](const purse::Retry& retry) {
      const std::lock_guard lock(mutex_);
      retries_.push_back(retry);
    };
    return options;
  }

  std::vector<purse::Retry> retries() {
    const std::lock_guard lock(mutex_);
    return retries_;
  }

  // A user id, key or lease name that no other test has.
  [[nodiscard]] std::string own(const std::string& name) const { return user + '-' + name; }

  std::string fund(const std::string& who, int amount = 10'000) {
    db.run("SELECT credit_wallet('" + who + "'::text, " + std::to_string(amount) + ", 'fund-" + who + "')");
    return who;
  }

  std::int64_t balance(const std::string& who) {
    return db.number("SELECT balance FROM purse.wallets WHERE asset = 'points' AND user_id = '" + who + "'");
  }
  std::int64_t balance() { return balance(user); }

  bool has_extension() {
    return db.number("SELECT count(*) FROM pg_extension WHERE extname = 'pg_purse'") > 0;
  }

  [[nodiscard]] purse::Order order(std::int64_t amount = 7'000, const std::string& key = "order") const {
    return {user, amount, own(key), "hash"};
  }

  // Runs `call`, and checks that it ends near `deadline`. The slack is for a loaded machine: without the
  // client's own guard these calls never end at all.
  template <typename Call>
  static void expect_to_end_by(purse::Duration deadline, const Call& call) {
    const auto start = std::chrono::steady_clock::now();
    call();
    EXPECT_LT(std::chrono::steady_clock::now() - start, deadline + 3s);
  }

  Session db;
  const std::string user = "client-" + db.run("SELECT gen_random_uuid()");

 private:
  std::mutex mutex_;
  std::vector<purse::Retry> retries_;

 protected:
  purse::Client client{"", options()};
};
