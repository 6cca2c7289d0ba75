// Writes what a call has changed in the tables beside a wallet, and its events.
#include "storage/sql_store.h"

namespace purse::pg {

// The rows to be removed from, replaced in and added to one table. The wallet's lock keeps other writers
// away, so it is known which of these a row needs.
template <typename T>
class SqlStore::Changes {
 public:
  Changes(SqlStore& store, Memory& memory)
      : store_(store), removed_(memory), replaced_(memory), added_(memory) {}

  void note(bool had_row, bool has_row, const typename T::Values& row) {
    Vector<Value>& rows = !has_row ? removed_ : had_row ? replaced_ : added_;
    rows.insert(rows.end(), row.begin(), row.end());
  }

  void write() const {
    static TableStatement remove{T::table, "DELETE FROM {table} WHERE {key}"};
    static TableStatement replace{T::table, "UPDATE {table} SET {data} WHERE {key}"};
    static TableStatement add{T::table, "INSERT INTO {table} ({names}) VALUES ({values})"};
    write(remove, Write::remove, removed_);
    write(replace, Write::replace, replaced_);
    write(add, Write::add, added_);
  }

 private:
  void write(TableStatement& statement, Write how, const Vector<Value>& rows) const {
    if (rows.empty() || store_.write_by_key(statement, how, rows) == rows.size() / T::count) return;
    ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED),
            errmsg("a row of purse.%s was not written", T::table.name()),
            errhint("Look for a trigger or rule that drops it, and run purse.reconcile()."));
  }

  SqlStore& store_;
  Vector<Value> removed_;
  Vector<Value> replaced_;
  Vector<Value> added_;
};

void SqlStore::write_orders(const Wallet& wallet) {
  auto& changes = make<Changes<OrderStateTable>>(*this, *wallet.memory);
  for (const auto& [id, order] : wallet.orders) {
    if (order.changed) changes.note(order.has_row, true, order_state_values(wallet.key, order));
  }
  changes.write();
}

void SqlStore::write_refs(const Wallet& wallet) {
  auto& changes = make<Changes<OrderRefTable>>(*this, *wallet.memory);
  for (const auto& [ref, holder] : wallet.refs) {
    if (holder.is == holder.was) continue;
    changes.note(holder.was.has_value(), holder.is.has_value(), order_ref_values(wallet.key, ref, holder.is));
  }
  changes.write();
}

void SqlStore::write_free(const Wallet& wallet) {
  auto& changes = make<Changes<LaterCreditTable>>(*this, *wallet.memory);
  wallet.free.for_each_row_change([&](const Place& place, Amount was, Amount is) {
    changes.note(was > 0, is > 0, free_values(wallet.key, {place, is}));
  });
  changes.write();
}

void SqlStore::write_grants(const Wallet& wallet) {
  auto& changes = make<Changes<CreditRecordTable>>(*this, *wallet.memory);
  for (const auto& [id, grant] : wallet.grants) {
    if (grant.changed) changes.note(grant.has_row, true, grant_values(wallet.key, grant));
  }
  changes.write();
}

void SqlStore::write_debts(const Wallet& wallet) {
  auto& changes = make<Changes<DebtTable>>(*this, *wallet.memory);
  for (const auto& [age, debt] : wallet.debts.known()) {
    if (debt.changed && (debt.has_row || !debt.is_gone()))
      changes.note(debt.has_row, !debt.is_gone(), debt_values(wallet.key, debt));
  }
  changes.write();
}

void SqlStore::write_allowances(const Wallet& wallet) {
  auto& changes = make<Changes<AllowanceTable>>(*this, *wallet.memory);
  for (const auto& [name, allowance] : wallet.allowances) {
    if (allowance.changed) changes.note(allowance.has_row, true, allowance_values(wallet.key, allowance));
  }
  changes.write();
}

void SqlStore::write_limits(const Wallet& wallet) {
  auto& changes = make<Changes<LimitTable>>(*this, *wallet.memory);
  for (const auto& [tag, limits] : wallet.limits) {
    for (const Limit& limit : limits) {
      if (limit.changed) changes.note(true, true, limit_values(wallet.key, tag, limit));
    }
  }
  changes.write();
}

std::size_t SqlStore::write_by_key(TableStatement& statement, Write /*how*/, const Vector<Value>& rows) {
  return run_each(statement.statement(), rows, statement.table.columns().count);
}

// A grant of 0.1.0 has no row to add to.
void SqlStore::write_expired(const Wallet& wallet) {
  static TableStatement add{CreditRecordTable::table,
                            "UPDATE {table} SET expired = expired + $4 WHERE {key}"};
  constexpr std::size_t kParameters = 4;
  auto& rows = make<Vector<Value>>(*wallet.memory);
  const Value user = text_value(wallet.key.user_id);
  for (const auto& [id, amount] : wallet.expired) {
    rows.insert(rows.end(), {user, int_value(id.id), int_value(id.serial), int_value(amount)});
  }
  run_each(add.statement(), rows, kParameters);
}

void SqlStore::write_wallet(const StoredWallet& before, const Wallet& after) {
  write_wallet_row(before, after);
  if (!after.orders.empty()) write_orders(after);
  if (!after.refs.empty()) write_refs(after);
  if (before.row.stored_free.total > 0 || after.stored_free.total > 0) write_free(after);
  if (!after.grants.empty()) write_grants(after);
  if (!after.expired.empty()) write_expired(after);
  if (!after.debts.known().empty()) write_debts(after);
  if (!after.allowances.empty()) write_allowances(after);
  if (!after.limits.empty()) write_limits(after);
}

bool SqlStore::anyone_subscribed() {
  static Statement any{"SELECT 1 FROM purse.consumer LIMIT 1"};
  return run(any, {}, Sees::latest).count > 0;
}

void SqlStore::insert_events(const Deque<Entry>& entries, Time now) {
  static Statement insert{
      "INSERT INTO purse.event (entry_id, position, user_id, created_at, consumer)"
      " SELECT e.*, $4, c.name FROM unnest($1, $2, $3) e, purse.consumer c"};
  Datum* ids = allocate_datums(entries.size());
  Datum* positions = allocate_datums(entries.size());
  Datum* users = allocate_datums(entries.size());
  std::size_t count = 0;
  for (const Entry& entry : entries) {
    if (!entry.kind) continue;
    ids[count] = Int64GetDatum(entry.id);
    positions[count] = Int64GetDatum(entry.position);
    users[count++] = text_value(entry.wallet.user_id).datum;
  }
  if (count == 0) return;
  run(insert,
      {array_value(INT8OID, ids, count), array_value(INT8OID, positions, count),
       array_value(TEXTOID, users, count), time_value(now)},
      Sees::latest);
}

}  // namespace purse::pg
