// The shapes of transactions: single calls, batches, savepoints, rollbacks and two-phase commits.
#include "load/generator.h"

#include <set>

namespace workload {

Statement Generator::single(const WalletId& wallet) {
  Statement statement;
  if (!gossip_.requests.empty() && chance(15)) {
    statement.requests = {requests_.duplicate()};
  } else {
    statement.requests = {requests_.fresh(wallet)};
    requests_.share(statement.requests.front());
  }
  return statement;
}

// The members of a batch that may be undone see effects that never reach the books. The auditor
// allows for those by their amounts alone, so there a wallet's later members have new, unshared
// keys, no order_ref and the same tags, and none follows a duplicate.
Statement Generator::batch(bool undone) {
  Statement statement;
  statement.batch = true;
  statement.all_or_nothing = chance(35);
  const bool tentative = undone || statement.all_or_nothing;
  const auto size = static_cast<std::size_t>(requests_.between(1, statement.all_or_nothing ? 4 : 14));
  std::map<WalletId, Tags> wallets;
  std::set<WalletId> closed;
  std::set<std::string> keys;
  while (statement.requests.size() < size) {
    const bool again = !gossip_.requests.empty() && chance(15);
    Request request = again ? requests_.duplicate() : requests_.order(Verb::place, requests_.any_wallet());
    if (request.verb != Verb::place || request.expected_version) continue;
    const bool follows = wallets.count(request.wallet) > 0;
    if (tentative) {
      if (closed.count(request.wallet) > 0 || keys.count(request.key) > 0 || (again && follows)) continue;
      if (follows) {
        request.order_ref.clear();
        request.tags = wallets.at(request.wallet);
      }
      if (again) closed.insert(request.wallet);
    }
    if (!again && !tentative) requests_.share(request);
    wallets.emplace(request.wallet, request.tags);
    keys.insert(request.key);
    statement.requests.push_back(request);
  }
  return statement;
}

Statement Generator::statement(const WalletId& wallet, bool undone) {
  Statement statement = chance(7) ? batch(undone) : single(wallet);
  statement.undone = undone;
  return statement;
}

Plan Generator::next_plan() {
  const std::lock_guard<std::mutex> guard(gossip_.mutex);
  const WalletId wallet = requests_.any_wallet();
  const bool two_phase = options_.two_phase && chance(25);
  const std::int64_t roll = requests_.between(1, 100);
  Plan plan;
  if (roll <= 6) {
    plan.statements.emplace_back().requests = {requests_.blank(Verb::get, wallet)};
    return plan;
  }
  if (roll <= 76) {
    plan.statements = {statement(wallet, false)};
    return plan;
  }
  if (chance(20)) plan.isolation = chance(50) ? "REPEATABLE READ" : "SERIALIZABLE";
  if (roll <= 83) {
    plan.ending = two_phase ? Ending::rollback_prepared : Ending::rollback;
    plan.statements = {statement(wallet, true)};
    return plan;
  }
  plan.ending = two_phase ? Ending::commit_prepared : Ending::commit;
  if (chance(20)) plan.statements.emplace_back().requests = {requests_.blank(Verb::lock, wallet)};
  for (std::int64_t left = requests_.between(1, 3); left > 0; --left) {
    const bool undone = chance(25);
    plan.statements.push_back(statement(wallet, undone));
    plan.statements.back().in_savepoint = undone || chance(20);
  }
  return plan;
}

std::vector<Verb> Generator::next_story() {
  using V = Verb;
  static const std::vector<std::vector<Verb>> stories = {
      {V::grant, V::hold, V::hold, V::revoke, V::renew, V::cancel, V::revoke, V::finish},
      {V::credit, V::place, V::revoke, V::grant, V::refund, V::refund},
      {V::credit, V::hold, V::revoke, V::grant, V::capture, V::refund},
      {V::bill, V::bill, V::grant, V::refund, V::credit, V::refund, V::refund},
      {V::grant, V::place, V::revoke, V::grant, V::bill, V::refund, V::refund},
      {V::allowance, V::hold, V::allowance, V::renew, V::revoke, V::redate, V::finish},
      {V::grant, V::hold, V::redate, V::grant, V::renew, V::redate, V::finish, V::refund},
      {V::hold, V::grant, V::hold, V::bill, V::allowance, V::renew, V::cancel}};
  return stories.at(
      static_cast<std::size_t>(requests_.between(1, static_cast<std::int64_t>(stories.size())) - 1));
}

Plan Generator::story_step(Verb verb, const WalletId& wallet) {
  const std::lock_guard<std::mutex> guard(gossip_.mutex);
  Plan plan;
  plan.statements.emplace_back().requests = {requests_.story_step(verb, wallet)};
  return plan;
}

void Generator::learn(const Call& call) {
  const std::lock_guard<std::mutex> guard(gossip_.mutex);
  requests_.learn(call);
}

}  // namespace workload
