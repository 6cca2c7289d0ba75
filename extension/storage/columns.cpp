#include "storage/columns.h"

namespace purse::pg {
namespace {

void set_key(EntryValues& values, const Request& request, const Receipt& receipt) {
  using C = EntryColumn;
  values[C::verb] = text_value(name(request.verb));
  values[C::idem_key] = text_value(request.idem_key);
  values[C::asked] = int_value(request.amount);
  values[C::body_hash] = text_value(request.body_hash);
  values[C::order_ref] = text_value(request.order_ref);
  values[C::status] = text_value(name(receipt.status));
  values[C::receipt_amount] = int_value(receipt.amount);
  if (!receipt.figures) return;
  values[C::receipt_balance] = int_value(receipt.figures->balance);
  values[C::receipt_available] = int_value(receipt.figures->available);
  values[C::receipt_version] = int_value(receipt.figures->version);
}

}  // namespace

std::array<Value, 3> drawn_values(const Portions& drawn) {
  if (drawn.empty()) return {Value{INT8ARRAYOID}, Value{TIMESTAMPTZARRAYOID}, Value{INT8ARRAYOID}};
  Datum* ids = allocate_datums(drawn.size());
  Datum* expiries = allocate_datums(drawn.size());
  Datum* amounts = allocate_datums(drawn.size());
  for (std::size_t i = 0; i < drawn.size(); ++i) {
    ids[i] = Int64GetDatum(drawn[i].credit.id);
    expiries[i] = TimestampTzGetDatum(drawn[i].credit.expires_at);
    amounts[i] = Int64GetDatum(drawn[i].amount);
  }
  return {array_value(INT8OID, ids, drawn.size()), array_value(TIMESTAMPTZOID, expiries, drawn.size()),
          array_value(INT8OID, amounts, drawn.size())};
}

void read_drawn(const Row& row, int first_column, Portions& drawn) {
  const Elements ids = row.array(first_column);
  const Elements expiries = row.array(first_column + 1);
  const Elements amounts = row.array(first_column + 2);
  drawn.clear();
  for (int i = 0; i < std::min({ids.count, expiries.count, amounts.count}); ++i) {
    drawn.push_back({{DatumGetTimestampTz(expiries.values[i]), DatumGetInt64(ids.values[i])},
                     DatumGetInt64(amounts.values[i])});
  }
}

WalletValues wallet_values(const WalletRow& wallet) {
  using C = WalletColumn;
  WalletValues values;
  for (int i = 0; i < C::count; ++i) values[i].type = kWalletTypes[i];
  values[C::balance] = int_value(wallet.balance);
  values[C::held] = int_value(wallet.held);
  values[C::expiring] = int_value(wallet.expiring);
  values[C::version] = int_value(wallet.version);
  values[C::last_position] = int_value(wallet.last_position);
  values[C::next_hold_expiry] = time_value(wallet.next_hold_expiry);
  values[C::frozen] = bool_value(wallet.frozen);
  values[C::user_id] = text_value(wallet.key.user_id);
  values[C::asset] = text_value(wallet.key.asset);
  if (wallet.soonest_credit) {
    values[C::credit_id] = int_value(wallet.soonest_credit->credit.id);
    values[C::credit_expires_at] = time_value(wallet.soonest_credit->credit.expires_at);
    values[C::credit_remaining] = int_value(wallet.soonest_credit->amount);
  }
  return values;
}

WalletRow wallet_from(const Row& row, const WalletKey& key) {
  using C = WalletColumn;
  WalletRow wallet;
  wallet.key = key;
  wallet.balance = row.integer(C::balance);
  wallet.held = row.integer(C::held);
  wallet.expiring = row.integer(C::expiring);
  wallet.version = row.integer(C::version);
  wallet.last_position = row.integer(C::last_position);
  wallet.next_hold_expiry = row.optional(C::next_hold_expiry);
  wallet.frozen = row.boolean(C::frozen);
  if (const auto expires_at = row.optional(C::credit_expires_at)) {
    wallet.soonest_credit =
        Portion{{*expires_at, row.integer(C::credit_id)}, row.integer(C::credit_remaining)};
  }
  return wallet;
}

EntryValues entry_values(const Entry& entry) {
  using C = EntryColumn;
  EntryValues values;
  for (int i = 0; i < C::count; ++i) values[i].type = kEntryTypes[i];
  values[C::id] = int_value(entry.id);
  values[C::created_at] = time_value(entry.created_at);
  values[C::user_id] = text_value(entry.wallet.user_id);
  values[C::asset] = text_value(entry.wallet.asset);
  values[C::order_id] = int_value(entry.order_id);
  values[C::source_id] = int_value(entry.source_id);
  values[C::counterparty] = text_value(entry.counterparty);
  values[C::details] = {JSONBOID, PointerGetDatum(entry.details), entry.details == nullptr};
  if (entry.kind) {
    values[C::kind] = text_value(name(*entry.kind));
    values[C::version] = int_value(entry.version);
    values[C::delta] = int_value(entry.delta);
    values[C::balance] = int_value(entry.balance);
  }
  const std::array drawn = drawn_values(entry.drawn);
  std::copy(drawn.begin(), drawn.end(), &values[C::credit_ids]);
  if (entry.request != nullptr) set_key(values, *entry.request, entry.receipt);
  return values;
}

SpentKey spent_key_from(const Row& row) {
  using C = EntryColumn;
  const auto verb = from_name<Verb>(kVerbNames, row.text(C::verb));
  const auto status = from_name<Status>(kStatusNames, row.text(C::status));
  if (!verb || !status) {
    ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED),
            errmsg("entry " INT64_FORMAT " has an unknown verb or status", row.integer(C::id)));
  }

  SpentKey spent;
  spent.request.verb = *verb;
  spent.request.wallet = {row.text(C::user_id), row.text(C::asset)};
  spent.request.amount = row.optional(C::asked);
  spent.request.body_hash = row.text(C::body_hash);
  spent.request.order_ref = row.text(C::order_ref);
  spent.request.to_user_id = row.text(C::counterparty);
  spent.request.order_id = row.optional(C::order_id);
  spent.receipt.status = *status;
  spent.receipt.id = receipt_id(*verb, *status, row.integer(C::id), row.optional(C::order_id));
  spent.receipt.amount = row.optional(C::receipt_amount);
  if (const auto balance = row.optional(C::receipt_balance)) {
    spent.receipt.figures =
        Figures{*balance, row.integer(C::receipt_available), row.integer(C::receipt_version)};
  }
  return spent;
}

}  // namespace purse::pg
