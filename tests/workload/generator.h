// Draws random transactions. The seed fixes each connection's dice; how the connections interleave,
// and so which orders and keys they know of, is up to the machine.
#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <random>
#include <vector>

#include "run.h"
#include "statements.h"

namespace workload {

// Every credit and hold expires within this time, or not for a day.
constexpr Time longest_short_life = 600 * millisecond;

enum class Ending { autocommit, commit, rollback, commit_prepared, rollback_prepared };

struct Plan {
  std::vector<Statement> statements;
  Ending ending = Ending::autocommit;
  const char* isolation = nullptr;  // Null for READ COMMITTED.
};

// What the connections tell one another, so that they fight over the same keys and orders.
struct Gossip {
  std::mutex mutex;
  std::deque<Request> requests;  // Drawn lately, and perhaps not yet sent.
  std::deque<Call> paid;
  std::deque<Call> held;
  std::map<WalletId, std::int64_t> versions;
};

class Generator {
 public:
  Generator(const Run& run, Gossip& gossip, int connection);

  Plan next_plan();
  void learn(const Call& call);

  bool chance(int percent) { return between(1, 100) <= percent; }
  WalletId any_wallet();
  // A wallet that no other connection is given.
  WalletId own_wallet();

 private:
  std::int64_t between(std::int64_t low, std::int64_t high);
  std::int64_t user_number();
  [[nodiscard]] std::string user_named(std::int64_t number) const;
  Time lifetime();

  Request blank(Verb verb, const WalletId& wallet);
  Request order(Verb verb, const WalletId& wallet);
  Request follow_up(Verb verb, const std::deque<Call>& orders, const WalletId& otherwise);
  Request fresh_request(const WalletId& wallet);
  Request duplicate(Request request);
  const Request& recent_request();
  void share(const Request& request);

  Statement single(const WalletId& wallet);
  Statement batch(bool undone);
  Statement statement(const WalletId& wallet, bool undone);

  const Run& run_;
  Gossip& gossip_;
  int connection_;
  std::mt19937_64 dice_;
  std::int64_t keys_drawn_ = 0;
};

}  // namespace workload
