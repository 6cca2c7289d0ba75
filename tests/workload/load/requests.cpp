// The mix. Users come from a window that slides as the run goes on, so new wallets keep appearing,
// and its oldest user is hot. Credits roughly match debits, so balances stay near the decline.
#include "load/requests.h"

#include <algorithm>
#include <array>

namespace workload {
namespace {

constexpr std::int64_t users_in_window = 16;
constexpr std::int64_t calls_per_new_user = 400;
constexpr std::int64_t fresh_gossip = 24;
constexpr std::int64_t longest_gossip = 2000;
// Dates are multiples of this, so that some coincide.
constexpr Time tick = 20 * millisecond;
// Added to an id, it gives one that nothing has.
constexpr std::int64_t beyond_all_ids = std::int64_t{1} << 61;

// One user in this many is redacted now and then.
constexpr std::int64_t users_per_redacted = 3;
constexpr Time safe_from_pruning = 89 * day;

// In 2024: 31 January, 29 February, and 30 May at 02:30 in New York, a time that some days lack.
constexpr std::array<Time, 3> awkward_anchors = {1706702400 * second, 1709208000 * second,
                                                 1717050600 * second};
constexpr std::array<const char*, 5> time_zones = {"UTC", "UTC", "America/New_York", "Europe/London",
                                                   "Australia/Lord_Howe"};
constexpr const char* story_asset = "story";
constexpr std::array<const char*, 2> names = {"plan", "extra"};
constexpr std::array<const char*, 3> categories = {"", "paid", "promo"};
constexpr std::array<int, 6> priorities = {0, 10, default_priority, default_priority, default_priority, 100};

// How often each verb is drawn.
constexpr std::array<std::pair<Verb, int>, 18> mix = {{{Verb::place, 14},
                                                       {Verb::hold, 13},
                                                       {Verb::grant, 15},
                                                       {Verb::credit, 9},
                                                       {Verb::revoke, 8},
                                                       {Verb::refund, 8},
                                                       {Verb::pay, 6},
                                                       {Verb::transfer, 6},
                                                       {Verb::refund_payment, 5},
                                                       {Verb::finish, 5},
                                                       {Verb::adjust, 5},
                                                       {Verb::capture, 4},
                                                       {Verb::allowance, 4},
                                                       {Verb::cancel, 3},
                                                       {Verb::renew, 3},
                                                       {Verb::bill, 3},
                                                       {Verb::redate, 2},
                                                       {Verb::redate_category, 2}}};

template <typename Item>
void remember(std::deque<Item>& list, const Item& item) {
  list.push_back(item);
  if (list.size() > longest_gossip) list.pop_front();
}

// Makes the wallet's latest call in the list likely to be recalled again.
void refresh(std::deque<Call>& list, const WalletId& wallet) {
  const auto latest = std::find_if(list.rbegin(), list.rend(),
                                   [&](const Call& call) { return call.request.wallet == wallet; });
  if (latest != list.rend()) remember(list, Call(*latest));
}

// The model forgets no grant, so it cannot follow a claw-back once some of its grants may have been pruned.
void spare_pruned_grants(Request& request) {
  if (clock_now() > request.whole_until) request.claw_back = false;
}

bool is_story(const WalletId& wallet) { return wallet.second.rfind(story_asset, 0) == 0; }

void add_up_parts(Request& request) {
  request.amount = 0;
  for (const Part& part : request.parts) *request.amount += part.amount;
}

bool involves(const Request& request, const std::string& user) {
  return user == request.wallet.first || std::any_of(request.parts.begin(), request.parts.end(),
                                                     [&](const Part& part) { return part.payee == user; });
}

}  // namespace

Requests::Requests(Run& run, Gossip& gossip, int connection)
    : run_(run),
      gossip_(gossip),
      connection_(connection),
      dice_(run.options.seed * 1000 + static_cast<std::uint64_t>(connection)) {}

std::int64_t Requests::between(std::int64_t low, std::int64_t high) {
  return std::uniform_int_distribution<std::int64_t>(low, high)(dice_);
}

template <typename List>
const typename List::value_type& Requests::recall(const List& list) {
  const auto last = static_cast<std::int64_t>(list.size()) - 1;
  const std::int64_t age = chance(15) ? between(0, longest_gossip) : between(0, between(0, fresh_gossip));
  return list.at(static_cast<std::size_t>(last - age % (last + 1)));
}

template <typename List>
const typename List::value_type& Requests::any_of(const List& list) {
  return list.at(static_cast<std::size_t>(between(0, static_cast<std::int64_t>(list.size()) - 1)));
}

const Call& Requests::recall_call(const std::deque<Call>& calls) {
  const Call* found = nullptr;
  for (auto call = calls.rbegin(); story_ && call != calls.rend(); ++call) {
    if (call->request.wallet != *story_) continue;
    found = &*call;
    if (chance(60)) break;
  }
  return found != nullptr ? *found : recall(calls);
}

std::int64_t Requests::user_number() {
  return run_.calls / calls_per_new_user + (chance(25) ? 0 : between(0, users_in_window - 1));
}

std::string Requests::user_named(std::int64_t number) const {
  return prefix_of(run_.options) + "user" + std::to_string(number);
}

std::string Requests::other_user(const Request& request) {
  for (;;) {
    std::string user = user_named(user_number() + 1);
    if (!involves(request, user)) return user;
  }
}

WalletId Requests::any_wallet() {
  const std::string user = user_named(user_number());
  return {user, chance(85) ? "points" : "stock"};
}

std::int64_t Requests::own_user_number() {
  const std::int64_t near = user_number();
  const int connections = run_.options.connections;
  return near + (connection_ + connections - near % connections) % connections;
}

WalletId Requests::own_wallet() { return {user_named(own_user_number()), "points"}; }

WalletId Requests::new_wallet() {
  return {user_named(user_number()),
          story_asset + std::to_string(connection_) + "-" + std::to_string(keys_drawn_)};
}

std::string Requests::user_to_redact() {
  return user_named(user_number() / users_per_redacted * users_per_redacted);
}

Tags Requests::any_tags() {
  Tags tags;
  if (chance(50)) tags["member"] = chance(60) ? "ann" : "bob";
  if (chance(25)) tags["key"] = chance(70) ? "7" : "8";
  return tags;
}

// Gives a length its zone and its anchor. Many anchors put a start within a short life from now.
Schedule Requests::schedule(const Schedule& lengths) {
  Schedule schedule = lengths;
  schedule.time_zone = any_of(time_zones);
  if (chance(20)) {
    schedule.anchor = any_of(awkward_anchors);
  } else if (chance(60)) {
    schedule.anchor = moment_ahead() - (chance(40) ? 0 : between(1, 3) * 7 * day);
  }
  return schedule;
}

Time Requests::lifetime(std::int64_t most_days) {
  const Time short_life = between(5, (longest_short_life - tick) / millisecond) * millisecond;
  return chance(65) ? short_life : between(1, most_days) * day + short_life;
}

Time Requests::moment_ahead() { return ((clock_now() + lifetime(200)) / tick + 1) * tick; }

Request Requests::blank(Verb verb, const WalletId& wallet) {
  Request request;
  request.verb = verb;
  request.wallet = wallet;
  request.key = prefix_of(run_.options) + std::to_string(connection_) + "-" + std::to_string(++keys_drawn_);
  request.spelt_out = chance(50);
  if (chance(10)) request.note = "gift";
  request.tags = any_tags();
  return request;
}

Request Requests::order(Verb verb, const WalletId& wallet) {
  Request request = blank(verb, wallet);
  request.amount = verb != Verb::hold && chance(4) ? 0 : between(1, chance(85) ? 60 : 500);
  request.body_hash = chance(50) ? "latte" : "mocha";
  if (chance(verb == Verb::hold ? 30 : 15)) {
    request.order_ref = "ref" + std::to_string(run_.calls / calls_per_new_user / 2 + between(0, 3));
  }
  if (verb == Verb::hold) request.ttl = lifetime(89);
  return request;
}

Request Requests::overdraft_change(const WalletId& wallet) {
  Request request = blank(Verb::overdraft, wallet);
  request.amount = chance(35) ? 0 : between(1, 400);
  return request;
}

// Every window is shorter than what a prune keeps.
Request Requests::limit_change() {
  const std::array<Schedule, 7> lengths = {{{1}, {1}, {2}, {0, 1}, {0, 7}, {0, 0, 1}, {0, 0, 90}}};
  const std::int64_t user = own_user_number();
  Request request = blank(Verb::limit, {user_named(user), "points"});
  request.name = any_of(names);
  request.amount = chance(3) ? 0 : between(1, run_.options.sandbox ? 600 : 4000);
  request.schedule = schedule(any_of(lengths));
  if (request.tags.size() > 1) request.tags.erase("member");
  if (user % users_per_redacted == 0) request.tags.clear();
  if (!request.tags.empty()) *request.amount /= 3;
  return request;
}

Request Requests::payment(const WalletId& wallet) {
  Request request = order(Verb::pay, wallet);
  for (std::int64_t left = between(1, 3); left > 0; --left) {
    const std::string payee = other_user(request);
    request.parts.push_back({payee, chance(12) ? 0 : between(1, chance(85) ? 40 : 300)});
  }
  add_up_parts(request);
  return request;
}

// A call on an earlier order, which is now and then of the wrong sort or another user's.
Request Requests::follow_up(Verb verb, const std::deque<Call>& orders, const WalletId& otherwise) {
  const std::array<const std::deque<Call>*, 3> sorts = {&gossip_.paid, &gossip_.held, &gossip_.payments};
  const std::deque<Call>& sort = story_ || chance(88) ? orders : *any_of(sorts);
  if (sort.empty()) return order(Verb::hold, otherwise);
  const Call& earlier = recall_call(sort);
  const std::int64_t amount = earlier.receipt.amount.value_or(0);
  Request request = blank(verb, earlier.request.wallet);
  request.order_id = earlier.receipt.id;
  if (verb == Verb::finish) {
    request.amount = chance(8) ? 0 : between(1, chance(75) ? amount * 2 + 1 : 500);
  } else if (verb == Verb::renew) {
    request.amount = chance(15) ? std::max<std::int64_t>(amount, 1) : between(1, amount * 2 + 10);
    request.ttl = lifetime(89);
  } else if (verb == Verb::refund_payment) {
    const bool in_full = chance(30);
    for (const Part& part : earlier.request.parts) {
      if (in_full || chance(75))
        request.parts.push_back({part.payee, in_full ? part.amount : between(0, part.amount)});
    }
    if (request.parts.empty() || chance(4)) request.parts.push_back({other_user(request), between(0, 2)});
    std::shuffle(request.parts.begin(), request.parts.end(), dice_);
    add_up_parts(request);
  } else if (verb != Verb::cancel && chance(60)) {
    request.amount = between(1, amount + 3);
  }
  if (chance(4)) request.wallet.first = other_user(request);
  return request;
}

Request Requests::credit(Verb verb, const WalletId& wallet) {
  Request request = blank(verb, wallet);
  request.amount = between(1, chance(50) ? 80 : 400);
  if (chance(verb == Verb::grant ? 60 : 35)) request.terms.expires_at = moment_ahead();
  if (verb != Verb::grant) return request;
  request.terms.category = any_of(categories);
  request.terms.priority = any_of(priorities);
  if (chance(35)) request.starts_at = chance(90) ? moment_ahead() : clock_now() - day;
  if (request.starts_at > request.terms.expires_at) std::swap(request.starts_at, request.terms.expires_at);
  if (request.starts_at == request.terms.expires_at) request.starts_at = 0;
  return request;
}

// Names a credit by its receipt, or else some entry that brought points: a transfer, a start, a refund.
Request Requests::against_credit(Verb verb, const WalletId& otherwise) {
  if (gossip_.credits.empty()) return credit(Verb::grant, otherwise);
  const Call& earlier = recall_call(gossip_.credits);
  Request request = blank(verb, earlier.request.wallet);
  request.credit_id = earlier.receipt.id;
  request.amount = between(1, earlier.receipt.amount.value_or(0) + 20);
  if (earlier.request.verb == Verb::allowance) request.whole_until = earlier.sent + safe_from_pruning;
  if (!story_ && chance(verb == Verb::adjust ? 50 : 20)) {
    const std::lock_guard<std::mutex> guard(run_.mutex);
    for (int tries = 0; tries < 8 && !run_.history.events.empty(); ++tries) {
      const Event& event = recall(run_.history.events);
      request.wallet = event.wallet;
      request.credit_id = event.id;
      request.whole_until = event.at + safe_from_pruning;
      if (event.brings_points) break;
    }
  }
  if (chance(4)) request.wallet.first = other_user(request);
  if (verb == Verb::adjust && chance(4)) request.wallet.second = "stock";
  if (verb == Verb::revoke) request.claw_back = chance(50);
  spare_pruned_grants(request);
  return request;
}

Request Requests::redating(Verb verb, const WalletId& wallet) {
  const bool names_credit = verb == Verb::redate && !gossip_.credits.empty();
  Request request =
      names_credit ? against_credit(Verb::redate, wallet) : blank(Verb::redate_category, wallet);
  request.amount.reset();
  if (!names_credit) request.terms.category = chance(30) ? any_of(names) : chance(50) ? "paid" : "promo";
  if (chance(85)) request.until = chance(25) ? clock_now() - day : moment_ahead();
  return request;
}

// Often a change to one that was set lately. In a sandbox all but a few yearly ones end, or their periods
// would soon outnumber the calls.
Request Requests::allowance(const WalletId& wallet) {
  const std::array<Schedule, 8> lengths = {{{1}, {1}, {1}, {3}, {12}, {0, 1}, {0, 7}, {0, 30}}};
  Request request = blank(Verb::allowance, wallet);
  request.name = any_of(names);
  request.schedule = schedule(any_of(lengths));
  if (!gossip_.allowances.empty() && !story_ && chance(45)) {
    const Request& earlier = recall(gossip_.allowances).request;
    request.wallet = earlier.wallet;
    request.name = earlier.name;
    if (chance(70)) request.schedule = earlier.schedule;
    if (chance(60)) request.schedule.anchor = 0;
  }
  request.amount = chance(12) ? 0 : between(1, request.schedule.days == 1 ? 30 : 150);
  if (chance(60)) request.rollover = chance(95) ? between(1, *request.amount * 3 + 1) : 10000000;
  request.terms.category = chance(70) ? request.name : "promo";
  request.terms.priority = any_of(priorities);
  if (chance(10)) {
    request.until = chance(70) ? moment_ahead() : clock_now() - day;
  } else if (run_.options.sandbox && (request.schedule.months != 12 || chance(90))) {
    request.until = moment_ahead() + between(1, request.schedule.days == 1 ? 20 : 400) * day;
  }
  return request;
}

Request Requests::adjustment(const WalletId& wallet) {
  const bool names_credit = !gossip_.credits.empty() && chance(55);
  Request request = names_credit ? against_credit(Verb::adjust, wallet) : blank(Verb::adjust, wallet);
  request.amount = between(1, 100) * (names_credit || chance(50) ? -1 : 1);
  return request;
}

Request Requests::request_for(Verb verb, const WalletId& wallet) {
  switch (verb) {
    case Verb::refund:
      return follow_up(verb, gossip_.paid, wallet);
    case Verb::refund_payment:
      return follow_up(verb, gossip_.payments, wallet);
    case Verb::capture:
    case Verb::cancel:
    case Verb::finish:
    case Verb::renew:
      return follow_up(verb, gossip_.held, wallet);
    case Verb::pay:
      return payment(wallet);
    case Verb::transfer: {
      Request request = blank(verb, wallet);
      request.amount = between(1, 150);
      request.recipient = other_user(request);
      return request;
    }
    case Verb::adjust:
      return adjustment(wallet);
    case Verb::revoke:
      return against_credit(verb, wallet);
    case Verb::credit:
    case Verb::grant:
      return credit(verb, wallet);
    case Verb::redate:
    case Verb::redate_category:
      return redating(verb, wallet);
    case Verb::allowance:
      return allowance(wallet);
    default:
      return order(verb, wallet);
  }
}

Request Requests::fresh(const WalletId& wallet) {
  std::vector<Verb> verbs;
  for (const auto& [verb, weight] : mix) verbs.insert(verbs.end(), weight, verb);
  Request request = request_for(any_of(verbs), wallet);
  if (request.verb == Verb::place && chance(20)) request.expected_version = gossip_.versions[wallet];
  return request;
}

Request Requests::story_step(Verb verb, const WalletId& wallet) {
  story_ = wallet;
  Request request = request_for(verb, wallet);
  story_.reset();
  request.order_ref.clear();
  if (opens_wallet(request.verb) || request.verb == Verb::revoke) request.amount = between(50, 100);
  if (!request.body_hash.empty()) request.amount = between(25, 75);
  return request;
}

// Changes one thing that a key compares.
void Requests::alter(Request& request) {
  const Verb verb = request.verb;
  std::vector<Part>& parts = request.parts;
  std::vector<std::function<void()>> changes = {[&] {
    const std::string key = request.key;
    request = order(Verb::place, chance(50) ? request.wallet : any_wallet());
    request.key = key;
  }};
  const auto offer = [&](bool applies, const std::function<void()>& change) {
    if (applies) changes.push_back(change);
  };
  offer(request.amount && parts.empty(), [&] { *request.amount *= 2; });
  offer(takes_asset(verb), [&] { request.wallet.second = "stock"; });
  offer(!request.body_hash.empty(), [&] { request.body_hash = "tea"; });
  offer(!request.order_ref.empty(), [&] { request.order_ref.clear(); });
  offer(!request.recipient.empty(), [&] { request.recipient = other_user(request); });
  offer(request.order_id.has_value(), [&] { *request.order_id += beyond_all_ids; });
  offer(request.credit_id.has_value(), [&] { *request.credit_id += beyond_all_ids; });
  offer(verb == Verb::adjust && request.amount < 0,
        [&] { request.credit_id = request.credit_id ? Number() : beyond_all_ids; });
  offer(verb == Verb::revoke, [&] { request.claw_back = !request.claw_back; });
  offer(verb == Verb::grant, [&] { request.terms.category = request.terms.category.empty() ? "gift" : ""; });
  offer(verb == Verb::grant || verb == Verb::allowance,
        [&] { request.terms.priority = (request.terms.priority + 50) % 100; });
  offer(verb == Verb::redate_category, [&] { request.terms.category = "gift"; });
  offer(verb == Verb::allowance, [&] { request.terms.category = "gift"; });
  offer(verb == Verb::allowance, [&] { request.name = "other"; });
  offer(verb == Verb::allowance, [&] { ++request.rollover; });
  offer(verb == Verb::allowance, [&] { request.schedule.time_zone = "Asia/Tokyo"; });
  offer(request.schedule.days == 30,
        [&] { std::tie(request.schedule.months, request.schedule.days) = std::pair(1, 0); });
  offer(verb == Verb::bill, [&] { request.verb = Verb::place; });
  offer(verb == Verb::credit, [&] { request.verb = Verb::grant; });
  offer(verb == Verb::capture && request.amount, [&] { request.verb = Verb::finish; });
  offer(!parts.empty(), [&] { parts.back().payee = other_user(request); });
  offer(parts.size() > 1, [&] { std::swap(parts.front().amount, parts.back().amount); });
  offer(parts.size() > 1, [&] { std::swap(parts.front(), parts.back()); });
  any_of(changes)();
}

Request Requests::duplicate() {
  Request request = recall(gossip_.requests);
  request.spelt_out = chance(50);
  if (chance(20)) request.note = "again";
  if (chance(40)) alter(request);
  spare_pruned_grants(request);
  return request;
}

void Requests::share(const Request& request) { remember(gossip_.requests, request); }

void Requests::learn(const Call& call) {
  if (call.undone || call.receipt.replayed) return;
  if (call.receipt.version) gossip_.versions[call.request.wallet] = *call.receipt.version;
  if (call.receipt.status != Status::ok) return;
  const Verb verb = call.request.verb;
  if (verb == Verb::hold || verb == Verb::renew) remember(gossip_.held, call);
  if (verb == Verb::pay) remember(gossip_.payments, call);
  if (opens_wallet(verb)) remember(gossip_.credits, call);
  if (verb == Verb::allowance) remember(gossip_.allowances, call);
  // So that revocations and redatings meet held points.
  if (verb == Verb::hold) refresh(gossip_.credits, call.request.wallet);
  if (verb == Verb::capture || verb == Verb::finish || verb == Verb::bill ||
      (verb == Verb::place && (chance(30) || is_story(call.request.wallet)))) {
    remember(gossip_.paid, call);
  }
  // So that points come back to a credit that was revoked.
  if (verb == Verb::revoke) {
    for (auto* orders : {&gossip_.paid, &gossip_.held, &gossip_.payments})
      refresh(*orders, call.request.wallet);
  }
}

}  // namespace workload
