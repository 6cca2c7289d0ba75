#include "core/wallet.h"

#include "core/invariant.h"

namespace purse::core {

Wallet::Wallet(Memory& lent, Source& from, const WalletRow& row)
    : WalletRow(row),
      memory(&lent),
      source(&from),
      free(lent, from, row),
      orders(lent),
      refs(lent),
      grants(lent),
      expired(lent),
      unbooked(lent) {
  if (held == 0) stored_held_grants_ = 0;
}

Amount Wallet::debt(VerbSource& from) {
  if (free_plain_points() >= 0) return 0;
  if (!stored_held_grants_) stored_held_grants_ = from.held_grant_points(key);
  const Amount held_plain_points = held - (*stored_held_grants_ + held_grants_change_);
  return std::max<Amount>(-(free_plain_points() + held_plain_points), 0);
}

Entry& Wallet::move(Kind kind, Amount delta, Time at) {
  balance = plus(balance, delta);
  if (!has_room()) throw Refused(Refusal::balance_overflow);
  Entry& entry = unbooked.emplace_back(*memory);
  entry.created_at = at;
  entry.wallet = key;
  entry.kind = kind;
  entry.delta = delta;
  entry.balance = balance;
  return entry;
}

void Wallet::add_pending(Amount amount, Time starts_at) {
  pending = plus(pending, amount);
  if (!has_room()) throw Refused(Refusal::balance_overflow);
  next_start = std::min(next_start, starts_at);
}

Order* Wallet::order(VerbSource& from, Id id) {
  if (const auto known = orders.find(id); known != orders.end()) return &known->second;
  Order loaded(*memory);
  if (!from.load_order(key, id, loaded)) return nullptr;
  return &orders.emplace(id, std::move(loaded)).first->second;
}

void Wallet::begin_hold(const Order& order) {
  Order& hold = orders.emplace(order.id, order).first->second;
  hold.state = OrderState::held;
  hold.changed = true;
  held = plus(held, hold.amount);
  held_grants_change_ += granted(hold.drawn);
  next_hold_expiry = std::min(next_hold_expiry, *hold.expires_at);
}

void Wallet::end_hold(Order& order, OrderState state) {
  order.state = state;
  order.changed = true;
  held -= order.amount;
  ensure(held >= 0, "held equals the open holds");
  held_grants_change_ -= granted(order.drawn);
}

std::optional<Id> Wallet::order_with(VerbSource& from, std::string_view ref) {
  if (ref.empty()) return std::nullopt;
  if (const auto known = refs.find(ref); known != refs.end()) return known->second.is;
  const std::optional<Id> id = from.order_with_ref(key, ref);
  refs[ref] = {id, id};
  return id;
}

void Wallet::take_ref(std::string_view ref, Id order_id) {
  if (!ref.empty()) refs.at(ref).is = order_id;  // order_with has found it free
}

void Wallet::free_ref(const Order& order) {
  if (!order.ref.empty()) refs.try_emplace(order.ref, RefHolder{order.id, order.id}).first->second.is.reset();
}

Grant* Wallet::grant(const GrantId& id) {
  if (const auto known = grants.find(id); known != grants.end()) return &known->second;
  const std::optional<Grant> loaded = source->load_grant(key, id);
  ensure(loaded || id.serial == 0, "a grant has its terms");
  return loaded ? &keep(*loaded) : nullptr;
}

Place Wallet::place_of(const Share& share) {
  const Grant* terms = grant(share.grant);
  if (terms != nullptr && !terms->is_plain) return terms->place();
  return {kDefaultPriority, share.listed_expiry, share.grant};
}

Grant& Wallet::keep(const Grant& grant) {
  Grant& kept = grants.try_emplace(grant.id, grant).first->second;
  if (const auto lost = expired.find(grant.id); lost != expired.end()) {
    kept.expired += lost->second;
    kept.changed = true;
    expired.erase(lost);
  }
  return kept;
}

void Wallet::count_expired(const Share& lost) {
  expired[lost.grant] += lost.amount;
  if (const auto known = grants.find(lost.grant); known != grants.end()) keep(known->second);
}

void Wallet::close() {
  ensure(listed == Total{free.total()} - stored_free.total + held_grants_change_, "shares sum to the delta");
  stored_free = free.summarize();
  if (held == 0) next_hold_expiry = kNever;
  if (pending == 0) next_start = kNever;
}

}  // namespace purse::core
