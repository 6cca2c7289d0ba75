// Draws random requests. The seed fixes each connection's dice; how the connections interleave, and so
// which orders, credits and keys they know of, is up to the machine.
#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <random>
#include <vector>

#include "run.h"

namespace workload {

// Every credit and hold starts and ends within this time of some whole number of days from its call.
constexpr Time longest_short_life = 600 * millisecond;

// What the connections tell one another, so that they fight over the same keys, orders and credits.
struct Gossip {
  std::mutex mutex;
  std::deque<Request> requests;  // Drawn, and perhaps not yet sent.
  std::deque<Call> paid;
  std::deque<Call> held;
  std::deque<Call> payments;
  std::deque<Call> credits;
  std::deque<Call> allowances;
  std::map<WalletId, std::int64_t> versions;
};

// The functions that use the gossip need its mutex held.
class Requests {
 public:
  Requests(Run& run, Gossip& gossip, int connection);

  std::int64_t between(std::int64_t low, std::int64_t high);
  bool chance(int percent) { return between(1, 100) <= percent; }
  WalletId any_wallet();
  // A wallet that no other connection is given.
  WalletId own_wallet();
  Request blank(Verb verb, const WalletId& wallet);
  Request order(Verb verb, const WalletId& wallet);
  // A wallet that nobody has used yet.
  WalletId new_wallet();
  Request overdraft_change(const WalletId& wallet);
  Request limit_change();
  // A user none of whose limits has a tag, since it is left open what those count after a redaction.
  std::string user_to_redact();

  // These use the gossip.
  Request fresh(const WalletId& wallet);
  // A step of a story: it names one of the last orders or credits of that wallet, and its sums are all alike.
  Request story_step(Verb verb, const WalletId& wallet);
  // A key that has been shared: mostly in a faithful retry, otherwise in another request.
  Request duplicate();
  void share(const Request& request);
  void learn(const Call& call);

 private:
  // Mostly one of the last few, now and then an old one.
  template <typename List>
  const typename List::value_type& recall(const List& list);

  // As recall, but within the wallet of a story.
  const Call& recall_call(const std::deque<Call>& calls);

  template <typename List>
  const typename List::value_type& any_of(const List& list);

  std::int64_t user_number();
  [[nodiscard]] std::string user_named(std::int64_t number) const;
  std::string other_user(const Request& request);
  Time lifetime(std::int64_t most_days);
  Time moment_ahead();
  std::int64_t own_user_number();
  Tags any_tags();
  Schedule schedule(const Schedule& lengths);

  Request request_for(Verb verb, const WalletId& wallet);
  Request follow_up(Verb verb, const std::deque<Call>& orders, const WalletId& otherwise);
  Request payment(const WalletId& wallet);
  Request credit(Verb verb, const WalletId& wallet);
  Request against_credit(Verb verb, const WalletId& otherwise);
  Request redating(Verb verb, const WalletId& wallet);
  Request allowance(const WalletId& wallet);
  Request adjustment(const WalletId& wallet);
  void alter(Request& request);

  Run& run_;
  Gossip& gossip_;
  int connection_;
  std::mt19937_64 dice_;
  std::int64_t keys_drawn_ = 0;
  std::optional<WalletId> story_;
};

}  // namespace workload
