#include "core/wallet.h"

#include "core/invariant.h"

namespace purse::core {

Wallet::Wallet(Memory& lent, Source& from, const WalletRow& row)
    : WalletRow(row),
      memory(&lent),
      source(&from),
      free(lent, from, row),
      debts(lent, from, row),
      orders(lent),
      refs(lent),
      grants(lent),
      expired(lent),
      allowances(lent),
      limits(lent),
      unbooked(lent),
      repaid_earlier(lent) {}

Entry& Wallet::move(Kind kind, Amount delta, Time at) {
  balance = plus(balance, delta);
  if (room() < 0) throw Refused(Refusal::balance_overflow);
  Entry& entry = unbooked.emplace_back(*memory);
  entry.created_at = at;
  entry.wallet = key;
  entry.kind = kind;
  entry.delta = delta;
  entry.balance = balance;
  entry.repaid.swap(repaid_earlier);
  return entry;
}

void Wallet::owe_the_rest(Owner owner, const Entry& entry) {
  const GrantId owner_id{owner == Owner::order ? *entry.order_id : 0, 0};
  if (const Amount owed = lacking(); owed > 0) debts.add(owner, owner_id, entry.version, owed);
}

void Wallet::add_pending(Amount amount, Time starts_at) {
  pending = plus(pending, amount);
  if (room() < 0) throw Refused(Refusal::balance_overflow);
  next_start = std::min(next_start, starts_at);
}

Order* Wallet::order(VerbSource& from, Id id) {
  if (const auto known = orders.find(id); known != orders.end()) return &known->second;
  Order loaded(*memory);
  if (!from.load_order(key, id, loaded)) return nullptr;
  return &orders.emplace(id, std::move(loaded)).first->second;
}

Vector<Order*> Wallet::open_holds() {
  Vector<Order> stored(*memory);
  if (held > 0) source->load_holds(key, {kLongAgo, 0}, std::numeric_limits<int>::max(), stored);
  for (Order& hold : stored) orders.try_emplace(hold.id, std::move(hold));
  Vector<Order*> open(*memory);
  Total sum = 0;
  for (auto& [id, order] : orders) {
    if (order.state == OrderState::held) sum += open.emplace_back(&order)->amount;
  }
  ensure(sum == held, "held equals the open holds");
  std::sort(open.begin(), open.end(), [](Order* a, Order* b) { return moment_of(*a) < moment_of(*b); });
  return open;
}

Shares Wallet::grow_hold(Order& hold, Amount amount) {
  Shares drawn = free.draw(amount);
  if (!drawn.empty()) hold.drawn = slice(hold.drawn, 0, hold.amount - hold.undrawn);  // with its plain points
  for (const Share& share : drawn) extend(hold.drawn, share);
  held_grants_change_ += granted(drawn);
  held = plus(held, amount);
  hold.amount += amount;
  const Amount on_overdraft = lacking();
  undrawn += on_overdraft;
  hold.undrawn += on_overdraft;
  return drawn;
}

Shares Wallet::shrink_hold(Order& hold, Amount amount) {
  const Amount had = hold.amount - hold.undrawn;
  const Amount on_overdraft = std::min(amount, hold.undrawn);
  undrawn -= on_overdraft;
  hold.undrawn -= on_overdraft;
  held -= amount;
  hold.amount -= amount;
  ensure(held >= 0, "held equals the open holds");
  Shares released = slice(hold.drawn, hold.amount - hold.undrawn, had);
  held_grants_change_ -= granted(released);
  hold.drawn = slice(hold.drawn, 0, hold.amount - hold.undrawn);
  if (!hold.drawn.empty() && hold.drawn.back().is_plain()) hold.drawn.pop_back();
  return released;
}

Shares Wallet::end_hold(Order& hold, OrderState state) {
  const Amount amount = hold.amount;
  Shares points = shrink_hold(hold, amount);
  hold.amount = amount;  // which its row goes on showing
  hold.state = state;
  hold.changed = true;
  return points;
}

void Wallet::lapse_at(Order& hold, Time time) {
  hold.expires_at = time;
  hold.changed = true;
  next_hold_expiry = std::min(next_hold_expiry, time);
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

Grant& Wallet::new_grant(Grant terms) {
  terms.id.serial = ++last_serial;
  terms.changed = true;
  return keep(terms);
}

void Wallet::count_expired(const Share& lost) {
  expired[lost.grant] += lost.amount;
  if (const auto known = grants.find(lost.grant); known != grants.end()) keep(known->second);
}

void Wallet::close() {
  ensure(listed == free.total() - stored_free.total + held_grants_change_, "shares sum to the delta");
  ensure(free_plain_points() >= 0, "the balance covers the free and held points");
  ensure(held == 0 || next_hold_expiry != kNever, "held equals the open holds");
  stored_free = free.summarize();
  stored_debt = debts.summarize();
  if (held == 0) next_hold_expiry = kNever;
  if (pending == 0) next_start = kNever;
}

}  // namespace purse::core
