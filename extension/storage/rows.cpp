#include "storage/rows.h"

#include "server/calendar.h"
#include "storage/stated_rows.h"

namespace purse::pg {
namespace {

// One field of each item as an array; NULL if there is no item.
template <typename Items, typename Field>
Value array_of(Oid type, const Items& items, const Field& field) {
  if (items.empty()) return {type};
  const std::size_t count = items.end() - items.begin();
  Datum* datums = allocate_datums(count);
  std::transform(items.begin(), items.end(), datums, field);
  return array_value(type == INT8ARRAYOID   ? INT8OID
                     : type == TEXTARRAYOID ? TEXTOID
                                            : TIMESTAMPTZOID,
                     datums, count);
}

Datum id_of(const Share& share) { return Int64GetDatum(share.grant.id); }
Datum expiry_of(const Share& share) { return TimestampTzGetDatum(share.listed_expiry); }
Datum amount_of(const Share& share) { return Int64GetDatum(share.amount); }
Datum serial_of(const Share& share) { return Int64GetDatum(share.grant.serial); }

// Entries, orders and debts list shares in columns of the same names.
template <typename T>
void set_shares(typename T::Values& values, const Shares& shares) {
  values[T::credit_ids] = array_of(INT8ARRAYOID, shares, id_of);
  const auto may_lack_a_row = [](const Share& share) { return !share.is_plain() && share.grant.serial == 0; };
  if (std::any_of(shares.begin(), shares.end(), may_lack_a_row)) {
    values[T::credit_expiries] = array_of(TIMESTAMPTZARRAYOID, shares, expiry_of);
  }
  values[T::credit_amounts] = array_of(INT8ARRAYOID, shares, amount_of);
  values[T::purse_serials] = array_of(INT8ARRAYOID, shares, serial_of);
}

template <typename T>
void read_shares(const Row& row, Shares& shares) {
  const Elements ids = row.array(T::credit_ids);
  const Elements expiries = row.array(T::credit_expiries);
  const Elements amounts = row.array(T::credit_amounts);
  const Elements serials = row.array(T::purse_serials);
  shares.clear();
  for (int i = 0; i < std::min(ids.count, amounts.count); ++i) {
    Share& share = shares.emplace_back();
    share.grant = {DatumGetInt64(ids.values[i]), i < serials.count ? DatumGetInt64(serials.values[i]) : 0};
    share.amount = DatumGetInt64(amounts.values[i]);
    if (share.grant.serial == 0 && i < expiries.count)
      share.listed_expiry = DatumGetTimestampTz(expiries.values[i]);
  }
}

Span<Payee> payees_from(const Row& entry) {
  const Elements users = entry.array(EntryTable::purse_payees);
  const Elements parts = entry.array(EntryTable::purse_parts);
  const std::size_t count = std::min(users.count, parts.count);
  if (count == 0) return {};
  auto* payees = static_cast<Payee*>(palloc(count * sizeof(Payee)));
  for (std::size_t i = 0; i < count; ++i) {
    payees[i] = {TextDatumGetCString(users.values[i]), DatumGetInt64(parts.values[i])};
  }
  return {payees, count};
}

void set_key(EntryTable::Values& values, const Request& request, const Receipt& receipt) {
  using T = EntryTable;
  values[T::verb] = text_value(name(request.verb));
  values[T::idem_key] = text_value(request.idem_key);
  values[T::asked] = int_value(request.amount);
  values[T::body_hash] = text_value(request.body_hash);
  values[T::order_ref] = text_value(request.order_ref);
  values[T::purse_since_0_2] = bool_value(true);
  if (request.claw_back) values[T::purse_claw_back] = bool_value(true);
  values[T::purse_credit_id] = int_value(request.credit_id);
  values[T::purse_priority] = int_value(request.priority);
  values[T::purse_category] = text_value(request.category);
  values[T::purse_payees] = array_of(TEXTARRAYOID, request.payees,
                                     [](const Payee& payee) { return text_value(payee.user_id).datum; });
  values[T::purse_parts] =
      array_of(INT8ARRAYOID, request.payees, [](const Payee& payee) { return Int64GetDatum(payee.amount); });
  if (const AllowanceTerms* terms = request.allowance) {
    values[T::purse_allowance] = text_value(terms->name);
    values[T::purse_every] = interval_value(terms->schedule.every);
    values[T::purse_time_zone] = text_value(terms->schedule.time_zone);
    values[T::purse_rollover] = int_value(terms->rollover);
  }
  values[T::status] = text_value(name(receipt.status));
  values[T::receipt_amount] = int_value(receipt.amount);
  if (!receipt.figures) return;
  values[T::receipt_balance] = int_value(receipt.figures->balance);
  values[T::receipt_available] = int_value(receipt.figures->available);
  values[T::receipt_version] = int_value(receipt.figures->version);
}

}  // namespace

WalletTable::Values wallet_values(const WalletRow& wallet) {
  using T = WalletTable;
  T::Values values = row_of_wallet<T>(wallet.key);
  values[T::balance] = int_value(wallet.balance);
  values[T::held] = int_value(wallet.held);
  values[T::version] = int_value(wallet.version);
  values[T::last_position] = int_value(wallet.last_position);
  values[T::next_hold_expiry] = time_value(unless(wallet.next_hold_expiry, kNever));
  values[T::frozen] = bool_value(wallet.frozen);
  values[T::purse_overdraft] = int_value(unless(wallet.overdraft, 0));
  if (wallet.held > wallet.balance) values[T::purse_shortfall] = int_value(wallet.held - wallet.balance);
  values[T::purse_pending] = int_value(unless(wallet.pending, 0));
  values[T::purse_next_start] = time_value(unless(wallet.next_start, kNever));
  values[T::purse_grants] = int_value(unless(wallet.last_serial, 0));
  values[T::purse_debt] = int_value(wallet.stored_debt);
  values[T::purse_undrawn] = int_value(unless(wallet.undrawn, 0));
  values[T::purse_last_claw_back] = int_value(unless(wallet.last_claw_back, 0));
  values[T::purse_next_period] = time_value(unless(wallet.next_period, kNever));
  values[T::purse_limits] = int_value(unless(wallet.limit_count, 0));
  values[T::expiring] = int_value(wallet.stored_free.total);
  if (const std::optional<Free>& first = wallet.stored_free.first) {
    values[T::credit_id] = int_value(first->place.grant.id);
    values[T::credit_expires_at] = time_value(first->place.expires_at);
    values[T::credit_remaining] = int_value(first->amount);
    values[T::purse_credit_priority] = int_value(unless(first->place.priority, kDefaultPriority));
    values[T::purse_credit_serial] = int_value(unless(first->place.grant.serial, 0));
    values[T::purse_next_expiry] =
        time_value(unless(wallet.stored_free.next_expiry, first->place.expires_at));
  }
  return values;
}

WalletRow wallet_from(const Row& row, const WalletKey& key) {
  using T = WalletTable;
  WalletRow wallet;
  wallet.key = key;
  wallet.balance = row.integer(T::balance);
  wallet.held = row.integer(T::held);
  wallet.version = row.integer(T::version);
  wallet.last_position = row.integer(T::last_position);
  wallet.next_hold_expiry = row.optional(T::next_hold_expiry).value_or(kNever);
  wallet.frozen = row.boolean(T::frozen);
  wallet.overdraft = row.integer(T::purse_overdraft);
  wallet.pending = row.integer(T::purse_pending);
  wallet.next_start = row.optional(T::purse_next_start).value_or(kNever);
  wallet.last_serial = row.integer(T::purse_grants);
  wallet.stored_debt = row.optional(T::purse_debt);
  wallet.undrawn = row.integer(T::purse_undrawn);
  wallet.last_claw_back = row.integer(T::purse_last_claw_back);
  wallet.next_period = row.optional(T::purse_next_period).value_or(kNever);
  wallet.limit_count = row.integer(T::purse_limits);
  wallet.stored_free.total = row.integer(T::expiring);
  if (const auto expires_at = row.optional(T::credit_expires_at)) {
    const Place first{row.optional(T::purse_credit_priority).value_or(kDefaultPriority),
                      *expires_at,
                      {row.integer(T::credit_id), row.integer(T::purse_credit_serial)}};
    wallet.stored_free.first = Free{first, row.integer(T::credit_remaining)};
    wallet.stored_free.next_expiry = row.optional(T::purse_next_expiry).value_or(*expires_at);
  }
  return wallet;
}

EntryTable::Values entry_values(const Entry& entry) {
  using T = EntryTable;
  T::Values values = row_of_wallet<T>(entry.wallet);
  values[T::id] = int_value(entry.id);
  values[T::created_at] = time_value(entry.created_at);
  values[T::order_id] = int_value(entry.order_id);
  values[T::source_id] = int_value(entry.source_id);
  values[T::counterparty] = text_value(entry.counterparty);
  values[T::details] = {JSONBOID, PointerGetDatum(entry.details), entry.details == nullptr};
  if (entry.kind) {
    values[T::kind] = text_value(name(*entry.kind));
    values[T::version] = int_value(entry.version);
    values[T::delta] = int_value(entry.delta);
    values[T::balance] = int_value(entry.balance);
    values[T::purse_revoked] = int_value(entry.revoked);
    values[T::purse_growth] = int_value(entry.growth);
    values[T::purse_expires_at] = time_value(entry.expires_at);
  }
  if (!entry.shares.empty()) set_shares<T>(values, entry.shares);
  if (!entry.repaid.empty()) {
    values[T::purse_repaid_ids] = array_of(INT8ARRAYOID, entry.repaid, id_of);
    values[T::purse_repaid_serials] = array_of(INT8ARRAYOID, entry.repaid, serial_of);
    values[T::purse_repaid_amounts] = array_of(INT8ARRAYOID, entry.repaid, amount_of);
  }
  if (entry.leaves != nullptr) values[T::purse_rows] = stated_rows(*entry.leaves);
  if (entry.request != nullptr) set_key(values, *entry.request, entry.receipt);
  return values;
}

SpentKey spent_key_from(const Row& entry) {
  using T = EntryTable;
  const auto verb = from_name(kVerbs, entry.text(T::verb));
  const auto status = from_name(kStatuses, entry.text(T::status));
  if (!verb || !status) {
    ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED),
            errmsg("entry " INT64_FORMAT " has an unknown verb or status", entry.integer(T::id)));
  }

  SpentKey spent;
  spent.request.verb = *verb;
  spent.request.wallet = {entry.text(T::user_id), entry.text(T::asset)};
  spent.request.amount = entry.optional(T::asked);
  spent.request.body_hash = entry.text(T::body_hash);
  spent.request.order_ref = entry.text(T::order_ref);
  spent.request.to_user_id = entry.text(T::counterparty);
  spent.request.order_id = entry.optional(*status == Status::duplicate_order ? T::source_id : T::order_id);
  spent.request.credit_id = entry.optional(T::purse_credit_id);
  spent.request.category = entry.text(T::purse_category);
  spent.request.priority = entry.optional(T::purse_priority);
  spent.request.payees = payees_from(entry);
  spent.request.claw_back = entry.boolean(T::purse_claw_back);
  if (!entry.nulls[T::purse_every]) {
    const Schedule schedule{kLongAgo, every_of(entry.values[T::purse_every]), entry.text(T::purse_time_zone)};
    spent.request.allowance = &make<AllowanceTerms>(
        AllowanceTerms{entry.text(T::purse_allowance), schedule, entry.integer(T::purse_rollover)});
  }
  spent.knows_credit_id = entry.boolean(T::purse_since_0_2);
  spent.receipt.status = *status;
  spent.receipt.id = receipt_id(*verb, *status, entry.integer(T::id), entry.optional(T::order_id));
  spent.receipt.amount = entry.optional(T::receipt_amount);
  if (const auto balance = entry.optional(T::receipt_balance)) {
    spent.receipt.figures =
        Figures{*balance, entry.integer(T::receipt_available), entry.integer(T::receipt_version)};
  }
  return spent;
}

void read_placed_order(const Row& entry, Order& order) {
  using T = EntryTable;
  order.id = entry.integer(T::id);
  order.version = entry.integer(T::version);
  order.amount = entry.integer(T::asked);
  order.ref = entry.text(T::order_ref);
  order.payees = payees_from(entry);
  read_shares<T>(entry, order.drawn);
}

OrderStateTable::Values order_state_values(const WalletKey& wallet, const Order& order) {
  using T = OrderStateTable;
  T::Values values = row_of_wallet<T>(wallet);
  values[T::id] = int_value(order.id);
  values[T::state] = text_value(name(order.state));
  values[T::amount] = int_value(order.amount);
  values[T::refunded] = int_value(order.refunded);
  values[T::expires_at] = time_value(order.expires_at);
  values[T::order_ref] = text_value(order.ref);
  values[T::purse_version] = int_value(unless(order.version, 0));
  values[T::purse_undrawn] = int_value(unless(order.undrawn, 0));
  values[T::purse_paid_at] = time_value(order.paid_at);
  values[T::purse_returned] =
      array_of(INT8ARRAYOID, order.returned, [](Amount part) { return Int64GetDatum(part); });
  set_shares<T>(values, order.drawn);
  return values;
}

void read_order_state(const Row& row, Order& order) {
  using T = OrderStateTable;
  order.has_row = true;
  order.id = row.integer(T::id);
  order.state = from_name(kOrderStates, row.text(T::state)).value();
  order.amount = row.integer(T::amount);
  order.refunded = row.integer(T::refunded);
  order.expires_at = row.optional(T::expires_at);
  order.ref = row.text(T::order_ref);
  order.version = row.optional(T::purse_version).value_or(order.version);
  order.undrawn = row.integer(T::purse_undrawn);
  order.paid_at = row.optional(T::purse_paid_at);
  read_shares<T>(row, order.drawn);
  const Elements returned = row.array(T::purse_returned);
  for (int i = 0; i < returned.count; ++i) order.returned.push_back(DatumGetInt64(returned.values[i]));
}

OrderRefTable::Values order_ref_values(const WalletKey& wallet, std::string_view ref,
                                       std::optional<Id> order_id) {
  using T = OrderRefTable;
  T::Values values = row_of_wallet<T>(wallet);
  values[T::order_ref] = text_value(ref);
  values[T::order_id] = int_value(order_id);
  return values;
}

LaterCreditTable::Values free_values(const WalletKey& wallet, const Free& free) {
  using T = LaterCreditTable;
  T::Values values = row_of_wallet<T>(wallet);
  values[T::expires_at] = time_value(free.place.expires_at);
  values[T::id] = int_value(free.place.grant.id);
  values[T::purse_serial] = int_value(free.place.grant.serial);
  values[T::purse_priority] = int_value(free.place.priority);
  values[T::remaining] = int_value(free.amount);
  return values;
}

Free free_from(const Row& row) {
  using T = LaterCreditTable;
  return {{row.integer(T::purse_priority),
           row.integer(T::expires_at),
           {row.integer(T::id), row.integer(T::purse_serial)}},
          row.integer(T::remaining)};
}

CreditRecordTable::Values grant_values(const WalletKey& wallet, const Grant& grant) {
  using T = CreditRecordTable;
  T::Values values = row_of_wallet<T>(wallet);
  values[T::id] = int_value(grant.id.id);
  values[T::serial] = int_value(grant.id.serial);
  values[T::amount] = int_value(grant.amount);
  values[T::priority] = int_value(grant.priority);
  values[T::category] = text_value(grant.category);
  values[T::starts_at] = time_value(grant.starts_at);
  if (!grant.is_plain) values[T::expires_at] = time_value(grant.expires_at);
  values[T::by_transfer] = bool_value(grant.by_transfer);
  values[T::pending] = int_value(grant.pending);
  values[T::revoked] = int_value(grant.revoked);
  values[T::clawed] = int_value(grant.clawed);
  values[T::expired] = int_value(grant.expired);
  values[T::purse_waiting] = int_value(unless(grant.waiting, 0));
  values[T::purse_waiting_version] = int_value(unless(grant.waiting_version, 0));
  values[T::purse_allowance] = text_value(grant.allowance);
  return values;
}

Grant grant_from(const Row& row) {
  using T = CreditRecordTable;
  Grant grant;
  grant.has_row = true;
  grant.id = {row.integer(T::id), row.integer(T::serial)};
  grant.priority = row.integer(T::priority);
  grant.is_plain = row.nulls[T::expires_at];
  grant.expires_at = row.optional(T::expires_at).value_or(kNever);
  grant.by_transfer = row.boolean(T::by_transfer);
  grant.category = row.text(T::category);
  grant.starts_at = row.integer(T::starts_at);
  grant.amount = row.integer(T::amount);
  grant.pending = row.integer(T::pending);
  grant.revoked = row.integer(T::revoked);
  grant.clawed = row.integer(T::clawed);
  grant.expired = row.integer(T::expired);
  grant.waiting = row.integer(T::purse_waiting);
  grant.waiting_version = row.integer(T::purse_waiting_version);
  grant.allowance = row.text(T::purse_allowance);
  return grant;
}

DebtTable::Values debt_values(const WalletKey& wallet, const Debt& debt) {
  using T = DebtTable;
  T::Values values = row_of_wallet<T>(wallet);
  values[T::owner_id] = int_value(debt.owner_id.id);
  values[T::owner_serial] = int_value(debt.owner_id.serial);
  values[T::version] = int_value(debt.version);
  values[T::owner] = text_value(name(debt.owner));
  values[T::owed] = int_value(debt.owed);
  set_shares<T>(values, debt.covered);
  return values;
}

void read_debt(const Row& row, Debt& debt) {
  using T = DebtTable;
  debt.has_row = true;
  debt.owner = from_name(kOwners, row.text(T::owner)).value();
  debt.owner_id = {row.integer(T::owner_id), row.integer(T::owner_serial)};
  debt.version = row.integer(T::version);
  debt.owed = row.integer(T::owed);
  read_shares<T>(row, debt.covered);
}

EventTable::Values event_values(const Entry& entry, const Value& consumer, Time now) {
  using T = EventTable;
  T::Values values;
  values[T::consumer] = consumer;
  values[T::entry_id] = int_value(entry.id);
  values[T::user_id] = text_value(entry.wallet.user_id);
  values[T::position] = int_value(entry.position);
  values[T::created_at] = time_value(now);
  return values;
}

}  // namespace purse::pg
