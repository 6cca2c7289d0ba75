// The contract's rules: first the declines in their order of precedence, then each verb's effect.
#include "model.h"

#include <algorithm>
#include <iterator>

namespace workload::model {
namespace {

enum class First { soonest_expiring, longest_lived };

Points take(Points& points, std::int64_t amount, First first) {
  Points taken;
  while (amount > 0 && !points.empty()) {
    const auto lot = first == First::soonest_expiring ? points.begin() : std::prev(points.end());
    const std::int64_t part = std::min(amount, lot->second);
    taken[lot->first] = part;
    amount -= part;
    lot->second -= part;
    if (lot->second == 0) points.erase(lot);
  }
  return taken;
}

// The order that has paid for this reference or holds it, if any.
Number standing_order(const Wallet& wallet, const std::string& order_ref, Time now) {
  const auto latest = wallet.latest_order_by_ref.find(order_ref);
  if (latest == wallet.latest_order_by_ref.end()) return std::nullopt;
  const Order& order = wallet.orders.at(latest->second);
  const std::string state = state_at(order, now);
  if (state == "held" || (state == "paid" && !order.refundable.empty())) return latest->second;
  return std::nullopt;
}

Status status_of(const Wallet& wallet, const Request& request, const Circumstances& circumstances,
                 std::int64_t spendable) {
  const Verb verb = request.verb;
  const std::int64_t amount = request.amount.value_or(0);
  const bool spends = verb == Verb::place || verb == Verb::hold || verb == Verb::transfer;

  if (request.order_id && wallet.orders.count(*request.order_id) == 0) return Status::unknown_order;
  if (request.expected_version && *request.expected_version != circumstances.version) {
    return Status::stale_version;
  }
  if (verb == Verb::transfer && !circumstances.recipient_exists) return Status::unknown_recipient;
  if (standing_order(wallet, request.order_ref, circumstances.now)) return Status::duplicate_order;
  if (request.order_id) {
    const Order& order = wallet.orders.at(*request.order_id);
    if (state_at(order, circumstances.now) != (verb == Verb::refund ? "paid" : "held")) {
      return Status::wrong_order_state;
    }
    if (verb == Verb::capture && circumstances.frozen) return Status::wallet_frozen;
    const std::int64_t left = verb == Verb::refund ? total(order.refundable) : order.amount;
    if (left == 0 || amount > left) return Status::exceeds_order;
  }
  if (spends && circumstances.frozen) return Status::wallet_frozen;
  if (spends && spendable < amount) return Status::insufficient_funds;
  if (verb == Verb::adjust && spendable < -amount) return Status::insufficient_funds;
  return Status::ok;
}

void open_order(Outcome& outcome, const Request& request, const Circumstances& circumstances) {
  const std::int64_t amount = request.amount.value();
  const Points points = take(outcome.funds.free, amount, First::soonest_expiring);
  outcome.order_id = circumstances.new_order_id;
  if (request.verb == Verb::place) {
    outcome.kind = "order";
    outcome.delta = -amount;
    outcome.order = Order{"paid", amount, points, request.order_ref, never};
  } else {
    const Time expires_at = circumstances.now + request.ttl;
    outcome.kind = "hold";
    outcome.funds.holds[circumstances.new_order_id] = {expires_at, points};
    outcome.order = Order{"held", amount, {}, request.order_ref, expires_at};
  }
}

void change_order(Outcome& outcome, Order order, const Request& request, Time now) {
  outcome.order_id = request.order_id;
  if (request.verb == Verb::refund) {
    outcome.kind = "refund";
    outcome.delta = request.amount.value_or(total(order.refundable));
    outcome.amount = outcome.delta;
    receive(outcome.funds, take(order.refundable, outcome.delta, First::longest_lived), now);
  } else {
    Points held = outcome.funds.holds.extract(request.order_id.value()).mapped().points;
    const bool captures = request.verb == Verb::capture;
    outcome.kind = captures ? "capture" : "void";
    order.state = captures ? "paid" : "voided";
    if (captures) {
      order.amount = request.amount.value_or(order.amount);
      order.refundable = take(held, order.amount, First::soonest_expiring);
      outcome.delta = -order.amount;
    }
    outcome.amount = order.amount;
    receive(outcome.funds, held, now);
  }
  outcome.order = order;
}

void adjust(Outcome& outcome, std::int64_t delta) {
  outcome.kind = "adjustment";
  outcome.delta = delta;
  Points& free = outcome.funds.free;
  if (delta > 0) {
    free[never] += delta;
    return;
  }
  const std::int64_t plain = std::min(-delta, free.count(never) > 0 ? free.at(never) : 0);
  take(free, plain, First::longest_lived);
  take(free, -delta - plain, First::soonest_expiring);
}

}  // namespace

std::int64_t total(const Points& points) {
  std::int64_t sum = 0;
  for (const auto& lot : points) sum += lot.second;
  return sum;
}

std::int64_t available(const Funds& funds) { return total(funds.free); }

std::int64_t balance(const Funds& funds) {
  std::int64_t sum = available(funds);
  for (const auto& hold : funds.holds) sum += total(hold.second.points);
  return sum;
}

void receive(Funds& funds, const Points& points, Time now) {
  for (const auto& [expires_at, amount] : points) {
    (expires_at <= now ? funds.unbooked_points[now] : funds.free[expires_at]) += amount;
  }
}

void pass_time(Funds& funds, Time now) {
  for (auto hold = funds.holds.begin(); hold != funds.holds.end();) {
    if (hold->second.expires_at > now) {
      ++hold;
      continue;
    }
    funds.unbooked_holds[hold->first] = hold->second.expires_at;
    receive(funds, hold->second.points, hold->second.expires_at);
    hold = funds.holds.erase(hold);
  }
  while (!funds.free.empty() && funds.free.begin()->first <= now) {
    funds.unbooked_points[funds.free.begin()->first] += funds.free.begin()->second;
    funds.free.erase(funds.free.begin());
  }
}

std::string state_at(const Order& order, Time now) {
  return order.state == "held" && order.expires_at <= now ? "expired" : order.state;
}

Outcome decide(const Wallet& wallet, const Request& request, const Circumstances& circumstances) {
  Outcome outcome;
  outcome.amount = request.amount;
  outcome.funds = wallet.funds;
  pass_time(outcome.funds, circumstances.now);
  if (is_read(request.verb)) return outcome;

  take(outcome.funds.free, circumstances.spent_ahead, First::soonest_expiring);
  outcome.status = status_of(wallet, request, circumstances, available(outcome.funds));
  if (outcome.status == Status::duplicate_order) {
    outcome.order_id = standing_order(wallet, request.order_ref, circumstances.now);
  }
  if (outcome.status != Status::ok) return outcome;

  if (request.order_id) {
    change_order(outcome, wallet.orders.at(*request.order_id), request, circumstances.now);
  } else if (request.verb == Verb::credit) {
    outcome.kind = "credit";
    outcome.delta = request.amount.value();
    outcome.funds.free[request.expires_at] += outcome.delta;
  } else if (request.verb == Verb::transfer) {
    outcome.kind = "transfer_out";
    outcome.delta = -request.amount.value();
    outcome.transferred = take(outcome.funds.free, -outcome.delta, First::soonest_expiring);
  } else if (request.verb == Verb::adjust) {
    adjust(outcome, request.amount.value());
  } else {
    open_order(outcome, request, circumstances);
  }
  return outcome;
}

void apply(Wallet& wallet, const Outcome& outcome) {
  wallet.funds = outcome.funds;
  if (!outcome.order) return;
  const std::int64_t id = outcome.order_id.value();
  wallet.orders[id] = *outcome.order;
  if (!outcome.order->order_ref.empty()) wallet.latest_order_by_ref[outcome.order->order_ref] = id;
}

}  // namespace workload::model
