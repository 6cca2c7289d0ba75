// Answers what the rules ask of core/source.h.
#include "core/invariant.h"
#include "storage/sql_store.h"

namespace purse::pg {
namespace {

Value user_of(const WalletKey& wallet) { return text_value(wallet.user_id); }
Value asset_of(const WalletKey& wallet) { return text_value(wallet.asset); }

void add_free(const Result& result, Vector<Free>& free) {
  for (std::size_t i = 0; i < result.count; ++i) free.push_back(free_from(result.row(i)));
}

void add_grants(const Result& result, Vector<Grant>& grants) {
  for (std::size_t i = 0; i < result.count; ++i) grants.push_back(grant_from(result.row(i)));
}

void add_debts(const Result& result, Vector<Debt>& debts) {
  for (std::size_t i = 0; i < result.count; ++i)
    read_debt(result.row(i), debts.emplace_back(*debts.get_allocator().memory));
}

// An order's id is that of the entry that placed it.
bool is_order(const Row& entry) {
  return !entry.nulls[EntryTable::kind] &&
         entry.optional(EntryTable::order_id) == entry.integer(EntryTable::id);
}

}  // namespace

Result SqlStore::select_by_key(TableStatement& select, Span<Value> key) {
  return run(select.statement(), key.items, key.count);
}

// By its id alone; sql/schema/books.sql says why.
Result SqlStore::select_entry(std::string_view /*user_id*/, Id id) {
  static TableStatement select{EntryTable::table, "SELECT {columns} FROM purse.entry WHERE id = $1"};
  return run(select.statement(), {int_value(id)}, Sees::latest);
}

const std::optional<Row>& SqlStore::entry(std::string_view user_id, Id id) {
  if (entry_ && entry_->integer(EntryTable::id) == id && entry_->text(EntryTable::user_id) == user_id)
    return entry_;
  const Result result = select_entry(user_id, id);
  const bool found = result.count > 0 && result.row(0).text(EntryTable::user_id) == user_id &&
                     keep_from_pruning(result.row(0));
  return entry_ = found ? std::optional(result.row(0)) : std::nullopt;
}

std::string_view SqlStore::asset_of_order(std::string_view user_id, Id order_id) {
  const std::optional<Row>& placed = entry(user_id, order_id);
  return placed && is_order(*placed) ? placed->text(EntryTable::asset) : std::string_view();
}

bool SqlStore::load_order(const WalletKey& wallet, Id id, Order& order) {
  static TableStatement select{OrderStateTable::table, "SELECT {columns} FROM purse.order_state WHERE {key}"};
  if (asset_of_order(wallet.user_id, id) != wallet.asset) return false;
  read_placed_order(*entry(wallet.user_id, id), order);
  const Result state = select_by_key(select, span_of(std::array{int_value(id), user_of(wallet)}));
  if (state.count > 0) read_order_state(state.row(0), order);
  return true;
}

std::optional<Id> SqlStore::order_with_ref(const WalletKey& wallet, std::string_view ref) {
  static TableStatement select{OrderRefTable::table, "SELECT {columns} FROM purse.order_ref WHERE {key}"};
  const Result result = select_by_key(select, span_of(order_ref_values(wallet, ref, std::nullopt)));
  return result.count == 0 ? std::nullopt : result.row(0).optional(OrderRefTable::order_id);
}

void SqlStore::load_holds(const WalletKey& wallet, Moment after, int limit, Vector<Order>& holds) {
  static TableStatement page{
      OrderStateTable::table,
      "SELECT {columns} FROM purse.order_state WHERE user_id = $1 AND asset = $2"
      " AND state = 'held' AND (expires_at, id) > ($3, $4) ORDER BY expires_at, id LIMIT $5"};
  const Result result = run(page.statement(), {user_of(wallet), asset_of(wallet), time_value(after.first),
                                               int_value(after.second), int_value(limit)});
  for (std::size_t i = 0; i < result.count; ++i) {
    read_order_state(result.row(i), holds.emplace_back(*holds.get_allocator().memory));
  }
}

// Citus needs the user to find the shard.
Placement SqlStore::placement_of(const WalletKey& wallet, Id order_id) {
  static Statement by_id{"SELECT created_at, details FROM purse.entry WHERE id = $1"};
  static Statement on_shard{"SELECT created_at, details FROM purse.entry WHERE id = $1 AND user_id = $2"};
  const Result result =
      run(catalog_.sharded ? on_shard : by_id, {int_value(order_id), user_of(wallet)}, Sees::latest);
  ensure(result.count > 0, "an order has its entry");
  return {result.row(0).integer(0), result.nulls[1] ? nullptr : PG_DETOAST_DATUM(result.values[1])};
}

#define SELECT_DEBTS "SELECT {columns} FROM purse.debt WHERE user_id = $1 AND asset = $2"

void SqlStore::load_owed(const WalletKey& wallet, Age after, int limit, Vector<Debt>& debts) {
  static TableStatement page{
      DebtTable::table, SELECT_DEBTS
      " AND owed > 0 AND (version, owner_serial) > ($3, $4) ORDER BY version, owner_serial LIMIT $5"};
  add_debts(run(page.statement(), {user_of(wallet), asset_of(wallet), int_value(after.first),
                                   int_value(after.second), int_value(limit)}),
            debts);
}

void SqlStore::load_debts_of(const WalletKey& wallet, Owner owner, const GrantId& owner_id,
                             std::int64_t after_version, Vector<Debt>& debts) {
  static TableStatement select{DebtTable::table, SELECT_DEBTS
                               " AND owner = $3 AND owner_id = $4 AND owner_serial = $5 AND version > $6"};
  add_debts(
      run(select.statement(), {user_of(wallet), asset_of(wallet), text_value(name(owner)),
                               int_value(owner_id.id), int_value(owner_id.serial), int_value(after_version)}),
      debts);
}

#define SELECT_FREE "SELECT {columns} FROM purse.later_credit WHERE user_id = $1 AND asset = $2"

void SqlStore::load_free(const WalletKey& wallet, Sorted order, const Place& after, int limit,
                         Vector<Free>& free) {
  static TableStatement for_spending{LaterCreditTable::table, SELECT_FREE
                                     " AND (purse_priority, expires_at, purse_serial, id) > ($3, $4, $5, $6)"
                                     " ORDER BY purse_priority, expires_at, purse_serial, id LIMIT $7"};
  static TableStatement by_expiry{LaterCreditTable::table, SELECT_FREE
                                  " AND (expires_at, id, purse_serial) > ($4, $6, $5)"
                                  " ORDER BY expires_at, id, purse_serial LIMIT $7"};
  add_free(run((order == Sorted::for_spending ? for_spending : by_expiry).statement(),
               {user_of(wallet), asset_of(wallet), int_value(after.priority), time_value(after.expires_at),
                int_value(after.grant.serial), int_value(after.grant.id), int_value(limit)}),
           free);
}

Amount SqlStore::free_at(const WalletKey& wallet, const Place& place) {
  static TableStatement select{LaterCreditTable::table,
                               "SELECT {columns} FROM purse.later_credit WHERE {key}"};
  const Result result = select_by_key(select, span_of(free_values(wallet, {place})));
  return result.count == 0 ? 0 : free_from(result.row(0)).amount;
}

void SqlStore::load_free_of_entry(const WalletKey& wallet, Id id, Vector<Free>& free) {
  static TableStatement select{LaterCreditTable::table, SELECT_FREE " AND id = $3"};
  add_free(run(select.statement(), {user_of(wallet), asset_of(wallet), int_value(id)}), free);
}

std::string_view SqlStore::asset_of_credit(std::string_view user_id, Id credit_id) {
  const std::optional<Row>& brought = entry(user_id, credit_id);
  if (!brought) return {};
  const std::optional<Kind> kind = from_name(kKinds, brought->text(EntryTable::kind));
  const bool is_call = !brought->nulls[EntryTable::idem_key];  // a booked start is a credit entry too
  const bool credits = kind == Kind::credit || kind == Kind::pending || kind == Kind::allowance;
  return kind == Kind::transfer_in || (is_call && credits) ? brought->text(EntryTable::asset)
                                                           : std::string_view();
}

void SqlStore::load_grants_of_credit(const WalletKey& wallet, Id credit_id, Vector<Grant>& grants) {
  static TableStatement select{CreditRecordTable::table,
                               "SELECT {columns} FROM purse.credit_record WHERE user_id = $1 AND id = $2"};
  static Statement trace{"SELECT expires_at, expired FROM purse.trace_credit($1, $2, $3, $4)"};
  add_grants(run(select.statement(), {user_of(wallet), int_value(credit_id)}), grants);
  const Row brought = entry(wallet.user_id, credit_id).value();
  if (!grants.empty() || brought.text(EntryTable::verb) != name(Verb::credit_wallet)) return;

  Grant& grant = grants.emplace_back();
  grant.id.id = credit_id;
  grant.is_plain = true;
  grant.starts_at = brought.integer(EntryTable::created_at);
  grant.amount = brought.integer(EntryTable::delta);
  if (brought.boolean(EntryTable::purse_since_0_2)) return;

  const Row traced = run(trace, {user_of(wallet), asset_of(wallet), int_value(credit_id),
                                 int_value(brought.integer(EntryTable::version))})
                         .row(0);
  grant.is_plain = traced.nulls[0];
  grant.expires_at = traced.optional(0).value_or(kNever);
  grant.expired = traced.integer(1);
}

// The lock keeps a prune from deleting a grant that is used up.
void SqlStore::load_category(const WalletKey& wallet, std::string_view category, Time after,
                             Vector<Grant>& grants) {
  static TableStatement select{CreditRecordTable::table,
                               "SELECT {columns} FROM purse.credit_record WHERE user_id = $1 AND asset = $2 "
                               "AND category = $3 AND expires_at > $4 FOR KEY SHARE"};
  add_grants(
      run(select.statement(), {user_of(wallet), asset_of(wallet), text_value(category), time_value(after)}),
      grants);
}

std::optional<Grant> SqlStore::load_grant(const WalletKey& wallet, const GrantId& id) {
  static TableStatement select{CreditRecordTable::table,
                               "SELECT {columns} FROM purse.credit_record WHERE {key}"};
  const Result result =
      select_by_key(select, span_of(std::array{user_of(wallet), int_value(id.id), int_value(id.serial)}));
  return result.count == 0 ? std::nullopt : std::optional(grant_from(result.row(0)));
}

void SqlStore::load_pending(const WalletKey& wallet, Moment after, int limit, Vector<Grant>& grants) {
  static TableStatement page{
      CreditRecordTable::table,
      "SELECT {columns} FROM purse.credit_record WHERE user_id = $1 AND asset = $2"
      " AND pending > 0 AND (starts_at, id) > ($3, $4) ORDER BY starts_at, id LIMIT $5"};
  const Result result = run(page.statement(), {user_of(wallet), asset_of(wallet), time_value(after.first),
                                               int_value(after.second), int_value(limit)});
  add_grants(result, grants);
}

}  // namespace purse::pg
