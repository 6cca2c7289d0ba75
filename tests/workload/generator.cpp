// The mix. Users come from a window that slides as the run goes on, so new wallets keep appearing,
// and its oldest user is hot. Credits roughly match debits, so balances stay near the decline.
#include "generator.h"

#include <algorithm>
#include <set>

namespace workload {
namespace {

constexpr std::int64_t users_in_window = 16;
constexpr std::int64_t calls_per_new_user = 400;
constexpr std::size_t gossip_length = 24;
constexpr Time day = second * 60 * 60 * 24;

void remember(std::deque<Call>& orders, const Call& call) {
  orders.push_back(call);
  if (orders.size() > gossip_length) orders.pop_front();
}

}  // namespace

Generator::Generator(const Run& run, Gossip& gossip, int connection)
    : run_(run),
      gossip_(gossip),
      connection_(connection),
      dice_(run.options.seed * 1000 + static_cast<std::uint64_t>(connection)) {}

std::int64_t Generator::between(std::int64_t low, std::int64_t high) {
  return std::uniform_int_distribution<std::int64_t>(low, high)(dice_);
}

std::int64_t Generator::user_number() {
  return run_.calls / calls_per_new_user + (chance(25) ? 0 : between(0, users_in_window - 1));
}

std::string Generator::user_named(std::int64_t number) const {
  return prefix_of(run_.options) + "user" + std::to_string(number);
}

WalletId Generator::any_wallet() {
  const std::string user = user_named(user_number());
  return {user, chance(85) ? "points" : "stock"};
}

WalletId Generator::own_wallet() {
  const std::int64_t near = user_number();
  const int connections = run_.options.connections;
  return {user_named(near + (connection_ + connections - near % connections) % connections), "points"};
}

Time Generator::lifetime() {
  const Time short_life = between(5, longest_short_life / millisecond) * millisecond;
  return chance(70) ? short_life : day + short_life;
}

Request Generator::blank(Verb verb, const WalletId& wallet) {
  Request request;
  request.verb = verb;
  request.wallet = wallet;
  request.key = prefix_of(run_.options) + std::to_string(connection_) + "-" + std::to_string(++keys_drawn_);
  if (chance(10)) request.details = R"({"note": "gift"})";
  return request;
}

Request Generator::order(Verb verb, const WalletId& wallet) {
  Request request = blank(verb, wallet);
  request.amount = between(1, chance(90) ? 60 : 600);
  request.body_hash = chance(50) ? "latte" : "mocha";
  if (chance(15)) {
    request.order_ref = "ref" + std::to_string(run_.calls / calls_per_new_user + between(0, 3));
  }
  if (verb == Verb::hold) request.ttl = lifetime();
  return request;
}

Request Generator::follow_up(Verb verb, const std::deque<Call>& orders, const WalletId& otherwise) {
  if (orders.empty()) return order(Verb::hold, otherwise);
  const auto last = static_cast<std::int64_t>(orders.size()) - 1;
  const Call& earlier = orders.at(static_cast<std::size_t>(last - between(0, between(0, last))));
  Request request = blank(verb, earlier.request.wallet);
  request.order_id = earlier.receipt.id;
  if (verb != Verb::cancel && chance(60)) request.amount = between(1, earlier.receipt.amount.value_or(0) + 3);
  if (chance(4)) request.wallet.first = otherwise.first;
  return request;
}

Request Generator::fresh_request(const WalletId& wallet) {
  const std::int64_t roll = between(1, 100);
  if (roll <= 10) return follow_up(Verb::refund, chance(90) ? gossip_.paid : gossip_.held, wallet);
  if (roll <= 18) return follow_up(Verb::capture, chance(90) ? gossip_.held : gossip_.paid, wallet);
  if (roll <= 23) return follow_up(Verb::cancel, gossip_.held, wallet);
  if (roll <= 35) return order(Verb::hold, wallet);
  if (roll <= 60) {
    Request request = order(Verb::place, wallet);
    if (chance(20)) request.expected_version = gossip_.versions[wallet];
    return request;
  }
  if (roll <= 70) {
    Request request = blank(Verb::transfer, wallet);
    request.amount = between(1, 150);
    do {
      request.recipient = user_named(user_number() + 1);
    } while (request.recipient == wallet.first);
    return request;
  }
  if (roll <= 75) {
    Request request = blank(Verb::adjust, wallet);
    request.amount = between(1, 100) * (chance(65) ? -1 : 1);
    return request;
  }
  Request request = blank(Verb::credit, wallet);
  request.amount = between(1, 350);
  if (chance(55)) request.expires_at = clock_now() + lifetime();
  return request;
}

// The same key again: mostly a faithful retry, otherwise another request.
Request Generator::duplicate(Request request) {
  if (chance(70)) return request;
  if (request.amount && chance(50)) {
    request.amount = *request.amount * 2;
  } else if (!request.body_hash.empty() && chance(50)) {
    request.body_hash = "tea";
  } else {
    const std::string key = request.key;
    request = order(Verb::place, chance(50) ? request.wallet : any_wallet());
    request.key = key;
  }
  return request;
}

const Request& Generator::recent_request() {
  const auto last = static_cast<std::int64_t>(gossip_.requests.size()) - 1;
  return gossip_.requests.at(static_cast<std::size_t>(last - between(0, between(0, last))));
}

void Generator::share(const Request& request) {
  gossip_.requests.push_back(request);
  if (gossip_.requests.size() > gossip_length) gossip_.requests.pop_front();
}

Statement Generator::single(const WalletId& wallet) {
  Statement statement;
  if (!gossip_.requests.empty() && chance(15)) {
    statement.requests = {duplicate(recent_request())};
  } else {
    statement.requests = {fresh_request(wallet)};
    share(statement.requests.front());
  }
  return statement;
}

// The members of a batch that may be undone see effects that never reach the books. The auditor
// allows for those by their amounts alone, so there a wallet's later members have new, unshared
// keys and no order_ref, and none follows a duplicate.
Statement Generator::batch(bool undone) {
  Statement statement;
  statement.batch = true;
  statement.all_or_nothing = chance(35);
  const bool tentative = undone || statement.all_or_nothing;
  const auto size = static_cast<std::size_t>(between(1, statement.all_or_nothing ? 4 : 14));
  std::set<WalletId> wallets;
  std::set<WalletId> closed;
  std::set<std::string> keys;
  while (statement.requests.size() < size) {
    const bool again = !gossip_.requests.empty() && chance(15);
    Request request = again ? duplicate(recent_request()) : order(Verb::place, any_wallet());
    if (request.verb != Verb::place || request.expected_version) continue;
    const bool follows = wallets.count(request.wallet) > 0;
    if (tentative) {
      if (closed.count(request.wallet) > 0 || keys.count(request.key) > 0 || (again && follows)) continue;
      if (follows) request.order_ref.clear();
      if (again) closed.insert(request.wallet);
    }
    if (!again && !tentative) share(request);
    wallets.insert(request.wallet);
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
  const WalletId wallet = any_wallet();
  const bool two_phase = run_.options.two_phase && chance(25);
  const std::int64_t roll = between(1, 100);
  Plan plan;
  if (roll <= 6) {
    plan.statements.emplace_back().requests = {blank(Verb::get, wallet)};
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
  if (chance(20)) plan.statements.emplace_back().requests = {blank(Verb::lock, wallet)};
  for (std::int64_t left = between(1, 3); left > 0; --left) {
    const bool undone = chance(25);
    plan.statements.push_back(statement(wallet, undone));
    plan.statements.back().in_savepoint = undone || chance(20);
  }
  return plan;
}

void Generator::learn(const Call& call) {
  if (call.undone || call.receipt.replayed) return;
  const std::lock_guard<std::mutex> guard(gossip_.mutex);
  if (call.receipt.version) gossip_.versions[call.request.wallet] = *call.receipt.version;
  if (call.receipt.status != Status::ok) return;
  const Verb verb = call.request.verb;
  if (verb == Verb::hold) remember(gossip_.held, call);
  if (verb == Verb::capture || (verb == Verb::place && chance(30))) remember(gossip_.paid, call);
}

}  // namespace workload
