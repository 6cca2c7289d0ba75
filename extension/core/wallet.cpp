#include "core/wallet.h"

namespace purse::core {
namespace {

Amount sum_of(const Portions& portions) {
  Amount sum = 0;
  for (const Portion& portion : portions) sum += portion.amount;
  return sum;
}

}  // namespace

Wallet::Wallet(Memory& lent, Source& from, const WalletRow& row)
    : WalletRow(row),
      memory(&lent),
      source(&from),
      credits(lent, from, row),
      orders(lent),
      refs(lent),
      records(lent),
      expired(lent),
      unbooked(lent) {
  if (held == 0) stored_held_grants_ = 0;
}

Amount Wallet::debt() {
  if (free_plain_points() >= 0) return 0;
  if (!stored_held_grants_) stored_held_grants_ = source->held_grant_points(key);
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

Order* Wallet::order(Id id) {
  if (const auto known = orders.find(id); known != orders.end()) return &known->second;
  Order loaded(*memory);
  if (!source->load_order(key, id, loaded)) return nullptr;
  return &orders.emplace(id, std::move(loaded)).first->second;
}

void Wallet::begin_hold(const Order& order) {
  Order& hold = orders.emplace(order.id, order).first->second;
  hold.state = OrderState::held;
  hold.changed = true;
  held = plus(held, hold.amount);
  held_grants_change_ += sum_of(hold.drawn);
  next_hold_expiry = std::min(next_hold_expiry, *hold.expires_at);
}

void Wallet::end_hold(Order& order, OrderState state) {
  order.state = state;
  order.changed = true;
  held -= order.amount;
  held_grants_change_ -= sum_of(order.drawn);
}

std::optional<Id> Wallet::order_with(std::string_view ref) {
  if (ref.empty()) return std::nullopt;
  if (const auto known = refs.find(ref); known != refs.end()) return known->second.is;
  const std::optional<Id> id = source->order_with_ref(key, ref);
  refs[ref] = {id, id};
  return id;
}

void Wallet::take_ref(std::string_view ref, Id order_id) {
  if (!ref.empty()) refs.at(ref).is = order_id;  // order_with has found it free
}

void Wallet::free_ref(const Order& order) {
  if (!order.ref.empty()) refs.try_emplace(order.ref, RefHolder{order.id, order.id}).first->second.is.reset();
}

Record* Wallet::record(const CreditKey& credit) {
  if (const auto known = records.find(RecordName{credit.id, credit.serial}); known != records.end()) {
    return &known->second;
  }
  const std::optional<Record> loaded = source->record_of_grant(key, credit);
  return loaded ? &keep(*loaded) : nullptr;
}

Record& Wallet::record_of_credit(Id id) { return keep(source->record_of_credit(key, id)); }

Record& Wallet::keep(const Record& record) {
  const RecordName name{record.credit.id, record.credit.serial};
  Record& kept = records.try_emplace(name, record).first->second;
  if (const auto lost = expired.find(name); lost != expired.end()) {
    kept.expired += lost->second;
    kept.changed = true;
    expired.erase(lost);
  }
  return kept;
}

void Wallet::count_expired(const Portion& lost) {
  const RecordName name{lost.credit.id, lost.credit.serial};
  expired[name] += lost.amount;
  if (const auto known = records.find(name); known != records.end()) keep(known->second);
}

void Wallet::close() {
  stored_credits = credits.summarize();
  if (held == 0) next_hold_expiry = kNever;
  if (pending == 0) next_start = kNever;
}

}  // namespace purse::core
