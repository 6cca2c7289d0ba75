#include "storage/store.h"

#include "citus/shards.h"
#include "server/sql.h"
#include "storage/columns.h"

namespace purse::pg {
namespace {

#define ORDER_COLUMNS \
  "id, state, amount, refunded, expires_at, order_ref, credit_ids, credit_expiries, credit_amounts"

void read_order(const Row& row, Order& order) {
  order.id = row.integer(0);
  order.state = from_name<OrderState>(kOrderStateNames, row.text(1)).value();
  order.amount = row.integer(2);
  order.refunded = row.integer(3);
  order.expires_at = row.optional(4);
  order.ref = row.text(5);
  read_drawn(row, 6, order.drawn);
}

void add_order(Wallet& wallet, const Order& order) {
  const bool stands =
      order.state == OrderState::held || (order.state == OrderState::paid && order.refunded < order.amount);
  if (stands && !order.ref.empty()) wallet.refs[order.ref] = order.id;
  wallet.orders.try_emplace(order.id, order);
}

void add_orders(Wallet& wallet, const Result& result) {
  auto& order = make<Order>(*wallet.memory);
  for (std::size_t i = 0; i < result.count; ++i) {
    read_order(result.row(i), order);
    add_order(wallet, order);
  }
}

void store_orders(const Wallet& after) {
  static Statement upsert{
      "INSERT INTO purse.order_state (user_id, asset, " ORDER_COLUMNS
      ") VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11) ON CONFLICT (id, user_id)"
      " DO UPDATE SET state = excluded.state, amount = excluded.amount, refunded = excluded.refunded"};
  for (const auto& [id, order] : after.orders) {
    if (!order.changed) continue;
    const std::array drawn = drawn_values(order.drawn);
    run(upsert, {text_value(after.key.user_id), text_value(after.key.asset), int_value(id),
                 text_value(name(order.state)), int_value(order.amount), int_value(order.refunded),
                 time_value(order.expires_at), text_value(order.ref), drawn[0], drawn[1], drawn[2]});
  }
}

void store_refs(const Wallet& before, const Wallet& after) {
  static Statement remove{"DELETE FROM purse.order_ref WHERE user_id = $1 AND asset = $2 AND order_ref = $3"};
  static Statement insert{
      "INSERT INTO purse.order_ref (user_id, asset, order_ref, order_id) VALUES ($1, $2, $3, $4)"};
  const WalletKey& key = after.key;
  for (const auto& [ref, id] : before.refs) {
    if (after.order_with(ref) != id)
      run(remove, {text_value(key.user_id), text_value(key.asset), text_value(ref)});
  }
  for (const auto& [ref, id] : after.refs) {
    if (before.order_with(ref) == id) continue;
    run(insert, {text_value(key.user_id), text_value(key.asset), text_value(ref), int_value(id)});
  }
}

// What purse.later_credit holds of a credit: nothing if it is the soonest, which is on the wallet's row.
Amount later_part(const Wallet& wallet, const CreditKey& credit) {
  const auto found = wallet.credits.find(credit);
  return found == wallet.credits.end() || found == wallet.credits.begin() ? 0 : found->second;
}

void store_credits(const Wallet& before, const Wallet& after) {
  static Statement remove{
      "DELETE FROM purse.later_credit WHERE user_id = $1 AND asset = $2 AND expires_at = $3 AND id = $4"};
  static Statement update{
      "UPDATE purse.later_credit SET remaining = $5 WHERE user_id = $1 AND asset = $2 AND expires_at = $3 "
      "AND id = $4"};
  // Points may come back to a credit that is stored but was not loaded.
  static Statement add{
      "INSERT INTO purse.later_credit AS c (user_id, asset, expires_at, id, remaining) VALUES ($1, $2, $3, "
      "$4, $5)"
      " ON CONFLICT (user_id, asset, expires_at, id) DO UPDATE SET remaining = c.remaining + "
      "excluded.remaining"};
  const auto write = [&](Statement& statement, const CreditKey& credit, Amount amount) {
    run(statement, {text_value(after.key.user_id), text_value(after.key.asset), time_value(credit.expires_at),
                    int_value(credit.id), int_value(amount)});
  };
  for (const auto& [credit, unused] : before.credits) {
    const Amount was = later_part(before, credit);
    const Amount is = later_part(after, credit);
    if (was > 0 && is != was) write(is == 0 ? remove : update, credit, is);
  }
  for (const auto& [credit, unused] : after.credits) {
    const Amount is = later_part(after, credit);
    if (is > 0 && later_part(before, credit) == 0) write(add, credit, is);
  }
}

void store_sharded_events(const Deque<Entry>& entries, Time now) {
  static Statement consumers{"SELECT name FROM purse.consumer"};
  auto& events = make<ManyRows>(
      lend_memory(), "INSERT INTO purse.event (entry_id, position, user_id, created_at, consumer)", "");
  const Result names = run(consumers, {}, Sees::latest);
  for (const Entry& entry : entries) {
    for (std::size_t i = 0; entry.kind && i < names.count; ++i) {
      const std::array event{int_value(entry.id), int_value(entry.position), text_value(entry.wallet.user_id),
                             time_value(now), text_value(names.row(i).text(0))};
      events.add(entry.wallet.user_id, event.data(), event.size());
    }
  }
  if (!events.insert()) elog(ERROR, "a trigger or rule on purse.event has dropped an event");
}

}  // namespace

// An order that the snapshot cannot see is not unknown: locking its wallet will raise 40001.
const PlacedOrder* find_order(std::string_view user_id, Id order_id, bool sharded) {
#define SELECT_PLACED                                                                                   \
  "SELECT id, 'paid', asked, 0::bigint, NULL, order_ref, credit_ids, credit_expiries, credit_amounts, " \
  "user_id, asset"                                                                                      \
  " FROM purse.entry WHERE id = $1 AND kind IN ('order', 'hold')"
  static Statement by_id{SELECT_PLACED};
  static Statement on_shard{SELECT_PLACED " AND user_id = $2"};
  const Result result =
      run(sharded ? on_shard : by_id, {int_value(order_id), text_value(user_id)}, Sees::latest);
  if (result.count == 0 || result.row(0).text(9) != user_id) {
    if (sharded) require_no_unseen_entry(user_id, order_id);
    return nullptr;
  }
  auto& placed = make<PlacedOrder>(lend_memory());
  read_order(result.row(0), placed.order);
  placed.asset = result.row(0).text(10);
  return &placed;
}

void load_order(Wallet& wallet, const Order& as_placed) {
  static Statement load{"SELECT " ORDER_COLUMNS " FROM purse.order_state WHERE id = $1 AND user_id = $2"};
  const Result result = run(load, {int_value(as_placed.id), text_value(wallet.key.user_id)});
  if (result.count == 0) add_order(wallet, as_placed);
  add_orders(wallet, result);
}

void load_ref(Wallet& wallet, std::string_view ref) {
  static Statement load{
      "SELECT order_id FROM purse.order_ref WHERE user_id = $1 AND asset = $2 AND order_ref = $3"};
  const Result result =
      run(load, {text_value(wallet.key.user_id), text_value(wallet.key.asset), text_value(ref)});
  if (result.count > 0) wallet.refs[ref] = result.row(0).integer(0);
}

void load_due_holds(Wallet& wallet, Time now) {
  static Statement due{"SELECT " ORDER_COLUMNS
                       " FROM purse.order_state WHERE user_id = $1 AND asset = $2 AND state = 'held'"
                       " AND expires_at <= $3"};
  static Statement next{
      "SELECT expires_at FROM purse.order_state WHERE user_id = $1 AND asset = $2 AND state = 'held'"
      " AND expires_at > $3 ORDER BY expires_at LIMIT 1"};
  if (!wallet.has_holds_due(now)) return;
  const std::array parameters{text_value(wallet.key.user_id), text_value(wallet.key.asset), time_value(now)};
  add_orders(wallet, run(due, parameters.data(), parameters.size()));
  const Result later = run(next, parameters.data(), parameters.size());
  wallet.next_hold_expiry = later.count == 0 ? std::nullopt : later.row(0).optional(0);
}

void load_credits(Wallet& wallet, Amount to_spend, Time now) {
  static Statement page{
      "SELECT expires_at, id, remaining FROM purse.later_credit WHERE user_id = $1 AND asset = $2"
      " AND (expires_at, id) > ($3, $4) ORDER BY expires_at, id LIMIT 8"};
  if (!wallet.soonest_credit) return;
  Amount loaded = wallet.soonest_credit->amount;
  Amount spendable = wallet.has_credits_due(now) ? 0 : loaded;
  while (loaded < wallet.expiring && spendable <= to_spend) {
    const CreditKey last = wallet.credits.rbegin()->first;
    const Result result = run(page, {text_value(wallet.key.user_id), text_value(wallet.key.asset),
                                     time_value(last.expires_at), int_value(last.id)});
    if (result.count == 0) return;
    for (std::size_t i = 0; i < result.count; ++i) {
      const Row row = result.row(i);
      wallet.credits[{row.integer(0), row.integer(1)}] = row.integer(2);
      loaded += row.integer(2);
      if (row.integer(0) > now) spendable += row.integer(2);
    }
  }
}

void store_beside(const Wallet& before, const Wallet& after) {
  store_orders(after);
  store_refs(before, after);
  store_credits(before, after);
}

void store_events(const Deque<Entry>& entries, Time now, bool sharded) {
  static Statement for_all{
      "INSERT INTO purse.event (entry_id, position, user_id, created_at, consumer)"
      " SELECT e.*, $4, c.name FROM unnest($1, $2, $3) e, purse.consumer c"};
  if (sharded) return store_sharded_events(entries, now);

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
  run(for_all,
      {array_value(INT8OID, ids, count), array_value(INT8OID, positions, count),
       array_value(TEXTOID, users, count), time_value(now)},
      Sees::latest);
}

}  // namespace purse::pg
