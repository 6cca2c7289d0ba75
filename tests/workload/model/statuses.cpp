// The contract's declines, in their order of precedence.
#include <algorithm>

#include "model/wallet.h"

namespace workload::model {
namespace {

bool is_duplicate(const Wallet& wallet, const Request& request) {
  if (request.verb != Verb::finish) return standing_order(wallet, request.order_ref).has_value();
  const std::int64_t id = request.order_id.value();
  return state_of(wallet, id) == "expired" && standing_order(wallet, wallet.orders.at(id).order_ref);
}

bool suits_order(const Wallet& wallet, Verb verb, std::int64_t id) {
  const std::string state = state_of(wallet, id);
  const bool is_payment = !wallet.orders.at(id).returnable.empty();
  if (verb == Verb::refund) return state == "paid" && !is_payment;
  if (verb == Verb::refund_payment) return is_payment;
  return state == "held" || (verb == Verb::finish && state == "expired");
}

bool exceeds(const Order& order, const Request& request) {
  const std::int64_t amount = request.amount.value_or(0);
  if (request.verb == Verb::capture) return amount > order.amount;
  if (request.verb != Verb::refund && request.verb != Verb::refund_payment) return false;
  if (order.refunded == order.amount || order.refunded + amount > order.amount) return true;
  return std::any_of(request.parts.begin(), request.parts.end(), [&](const Part& part) {
    const auto left = order.returnable.find(part.payee);
    return left == order.returnable.end() || part.amount > left->second;
  });
}

}  // namespace

std::string state_of(const Wallet& wallet, std::int64_t order_id) {
  const std::string& state = wallet.orders.at(order_id).state;
  return state == "held" && wallet.funds.holds.count(order_id) == 0 ? "expired" : state;
}

Number standing_order(const Wallet& wallet, const std::string& order_ref) {
  const auto latest = wallet.latest_order_by_ref.find(order_ref);
  if (latest == wallet.latest_order_by_ref.end()) return std::nullopt;
  const Order& order = wallet.orders.at(latest->second);
  const std::string state = state_of(wallet, latest->second);
  const bool refunded = order.amount > 0 && order.refunded == order.amount;
  if (state == "held" || (state == "paid" && !refunded)) return latest->second;
  return std::nullopt;
}

std::optional<Status> unknown_in(const Wallet& wallet, const Request& request) {
  if (request.order_id && wallet.orders.count(*request.order_id) == 0) return Status::unknown_order;
  if (request.credit_id && !knows_credit(wallet, request.verb, *request.credit_id))
    return Status::unknown_credit;
  return std::nullopt;
}

bool can_afford(const Funds& funds, std::int64_t overdraft, std::int64_t amount) {
  return amount <= 0 || amount <= available(funds, overdraft);
}

Status status_of(const Wallet& wallet, const Request& request, const Circumstances& circumstances) {
  const Verb verb = request.verb;
  const std::int64_t amount = request.amount.value_or(0);
  const bool spends =
      verb == Verb::place || verb == Verb::hold || verb == Verb::transfer || verb == Verb::pay;

  if (const auto unknown = unknown_in(wallet, request)) return *unknown;
  if (request.expected_version && *request.expected_version != circumstances.version) {
    return Status::stale_version;
  }
  if (!circumstances.recipients_exist) return Status::unknown_recipient;
  if (is_duplicate(wallet, request)) return Status::duplicate_order;
  if (request.order_id && !suits_order(wallet, verb, *request.order_id)) return Status::wrong_order_state;
  if ((spends || verb == Verb::capture || verb == Verb::renew) && circumstances.frozen) {
    return Status::wallet_frozen;
  }
  if (request.order_id && exceeds(wallet.orders.at(*request.order_id), request)) return Status::exceeds_order;

  const Order* renewed = verb == Verb::renew ? &wallet.orders.at(request.order_id.value()) : nullptr;
  const std::int64_t spent = spends ? amount : renewed != nullptr ? amount - renewed->amount : 0;
  if (is_over_limit(wallet, circumstances, spent, renewed != nullptr ? renewed->tags : request.tags)) {
    return Status::over_limit;
  }
  const std::int64_t needed = verb == Verb::adjust ? -amount : spent;
  if (!can_afford(wallet.funds, circumstances.settings.overdraft, needed)) return Status::insufficient_funds;
  return circumstances.payees_can_return ? Status::ok : Status::insufficient_funds;
}

}  // namespace workload::model
