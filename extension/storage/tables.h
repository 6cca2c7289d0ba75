// The descriptor of each table that the C++ reads or writes. sql/schema says what the columns mean.
#pragma once

#include "storage/descriptor.h"

namespace purse::pg {

// clang-format off
#define WALLET_COLUMNS(COLUMN)                    \
  COLUMN(user_id, TEXTOID, Role::key)             \
  COLUMN(asset, TEXTOID, Role::key)               \
  COLUMN(balance, INT8OID)                        \
  COLUMN(held, INT8OID)                           \
  COLUMN(expiring, INT8OID)                       \
  COLUMN(version, INT8OID)                        \
  COLUMN(last_position, INT8OID)                  \
  COLUMN(next_hold_expiry, TIMESTAMPTZOID)        \
  COLUMN(credit_id, INT8OID)                      \
  COLUMN(credit_expires_at, TIMESTAMPTZOID)       \
  COLUMN(credit_remaining, INT8OID)               \
  COLUMN(frozen, BOOLOID, Role::setting)          \
  COLUMN(purse_overdraft, INT8OID, Role::setting) \
  COLUMN(purse_shortfall, INT8OID)                \
  COLUMN(purse_pending, INT8OID)                  \
  COLUMN(purse_next_start, TIMESTAMPTZOID)        \
  COLUMN(purse_next_expiry, TIMESTAMPTZOID)       \
  COLUMN(purse_grants, INT8OID)                   \
  COLUMN(purse_credit_priority, INT8OID)          \
  COLUMN(purse_credit_serial, INT8OID)            \
  COLUMN(purse_debt, INT8OID)                     \
  COLUMN(purse_undrawn, INT8OID)                  \
  COLUMN(purse_last_claw_back, INT8OID)           \
  COLUMN(purse_next_period, TIMESTAMPTZOID)       \
  COLUMN(purse_limits, INT8OID, Role::setting)    \
  COLUMN(purse_heat, INT8ARRAYOID, Role::unread)
PURSE_TABLE(WalletTable, "wallet", WALLET_COLUMNS);

#define ENTRY_COLUMNS(COLUMN)                              \
  COLUMN(id, INT8OID, Role::key)                           \
  COLUMN(user_id, TEXTOID, Role::key)                      \
  COLUMN(asset, TEXTOID)                                   \
  COLUMN(created_at, TIMESTAMPTZOID)                       \
  COLUMN(version, INT8OID)                                 \
  COLUMN(delta, INT8OID)                                   \
  COLUMN(balance, INT8OID)                                 \
  COLUMN(order_id, INT8OID)                                \
  COLUMN(asked, INT8OID)                                   \
  COLUMN(receipt_amount, INT8OID)                          \
  COLUMN(receipt_balance, INT8OID)                         \
  COLUMN(receipt_available, INT8OID)                       \
  COLUMN(receipt_version, INT8OID)                         \
  COLUMN(source_id, INT8OID)                               \
  COLUMN(kind, TEXTOID)                                    \
  COLUMN(verb, TEXTOID)                                    \
  COLUMN(status, TEXTOID)                                  \
  COLUMN(idem_key, TEXTOID)                                \
  COLUMN(body_hash, TEXTOID)                               \
  COLUMN(order_ref, TEXTOID)                               \
  COLUMN(counterparty, TEXTOID)                            \
  COLUMN(details, JSONBOID, Role::unread)                  \
  COLUMN(credit_ids, INT8ARRAYOID)                         \
  COLUMN(credit_expiries, TIMESTAMPTZARRAYOID)             \
  COLUMN(credit_amounts, INT8ARRAYOID)                     \
  COLUMN(purse_serials, INT8ARRAYOID)                      \
  COLUMN(purse_repaid_ids, INT8ARRAYOID, Role::unread)     \
  COLUMN(purse_repaid_serials, INT8ARRAYOID, Role::unread) \
  COLUMN(purse_repaid_amounts, INT8ARRAYOID, Role::unread) \
  COLUMN(purse_since_0_2, BOOLOID)                         \
  COLUMN(purse_claw_back, BOOLOID)                         \
  COLUMN(purse_credit_id, INT8OID)                         \
  COLUMN(purse_priority, INT8OID)                          \
  COLUMN(purse_category, TEXTOID)                          \
  COLUMN(purse_payees, TEXTARRAYOID)                       \
  COLUMN(purse_parts, INT8ARRAYOID)                        \
  COLUMN(purse_revoked, INT8OID)                           \
  COLUMN(purse_growth, INT8OID)                            \
  COLUMN(purse_expires_at, TIMESTAMPTZOID)                 \
  COLUMN(purse_allowance, TEXTOID)                         \
  COLUMN(purse_every, INTERVALOID)                         \
  COLUMN(purse_time_zone, TEXTOID)                         \
  COLUMN(purse_rollover, INT8OID)                          \
  COLUMN(purse_rows, JSONBOID, Role::unread)
PURSE_TABLE(EntryTable, "entry", ENTRY_COLUMNS);

#define ORDER_STATE_COLUMNS(COLUMN)            \
  COLUMN(id, INT8OID, Role::key)               \
  COLUMN(user_id, TEXTOID, Role::key)          \
  COLUMN(asset, TEXTOID)                       \
  COLUMN(state, TEXTOID)                       \
  COLUMN(amount, INT8OID)                      \
  COLUMN(refunded, INT8OID)                    \
  COLUMN(expires_at, TIMESTAMPTZOID)           \
  COLUMN(order_ref, TEXTOID)                   \
  COLUMN(credit_ids, INT8ARRAYOID)             \
  COLUMN(credit_expiries, TIMESTAMPTZARRAYOID) \
  COLUMN(credit_amounts, INT8ARRAYOID)         \
  COLUMN(purse_serials, INT8ARRAYOID)          \
  COLUMN(purse_returned, INT8ARRAYOID)         \
  COLUMN(purse_version, INT8OID)               \
  COLUMN(purse_undrawn, INT8OID)               \
  COLUMN(purse_paid_at, TIMESTAMPTZOID)
PURSE_TABLE(OrderStateTable, "order_state", ORDER_STATE_COLUMNS);

#define ORDER_REF_COLUMNS(COLUMN)       \
  COLUMN(user_id, TEXTOID, Role::key)   \
  COLUMN(asset, TEXTOID, Role::key)     \
  COLUMN(order_ref, TEXTOID, Role::key) \
  COLUMN(order_id, INT8OID)
PURSE_TABLE(OrderRefTable, "order_ref", ORDER_REF_COLUMNS);

// A row is looked up by its priority too. The planner may take either index, and would otherwise walk the
// wallet's whole part of later_credit_spending.
#define LATER_CREDIT_COLUMNS(COLUMN)            \
  COLUMN(user_id, TEXTOID, Role::key)           \
  COLUMN(asset, TEXTOID, Role::key)             \
  COLUMN(expires_at, TIMESTAMPTZOID, Role::key) \
  COLUMN(id, INT8OID, Role::key)                \
  COLUMN(purse_serial, INT8OID, Role::key)      \
  COLUMN(purse_priority, INT8OID, Role::hint)   \
  COLUMN(remaining, INT8OID)
PURSE_TABLE(LaterCreditTable, "later_credit", LATER_CREDIT_COLUMNS);

#define CREDIT_RECORD_COLUMNS(COLUMN)    \
  COLUMN(user_id, TEXTOID, Role::key)    \
  COLUMN(id, INT8OID, Role::key)         \
  COLUMN(serial, INT8OID, Role::key)     \
  COLUMN(asset, TEXTOID)                 \
  COLUMN(amount, INT8OID)                \
  COLUMN(priority, INT8OID)              \
  COLUMN(category, TEXTOID)              \
  COLUMN(starts_at, TIMESTAMPTZOID)      \
  COLUMN(expires_at, TIMESTAMPTZOID)     \
  COLUMN(by_transfer, BOOLOID)           \
  COLUMN(pending, INT8OID)               \
  COLUMN(revoked, INT8OID)               \
  COLUMN(clawed, INT8OID)                \
  COLUMN(expired, INT8OID)               \
  COLUMN(purse_waiting, INT8OID)         \
  COLUMN(purse_waiting_version, INT8OID) \
  COLUMN(purse_allowance, TEXTOID)
PURSE_TABLE(CreditRecordTable, "credit_record", CREDIT_RECORD_COLUMNS);

#define DEBT_COLUMNS(COLUMN)                   \
  COLUMN(user_id, TEXTOID, Role::key)          \
  COLUMN(asset, TEXTOID, Role::key)            \
  COLUMN(owner_id, INT8OID, Role::key)         \
  COLUMN(owner_serial, INT8OID, Role::key)     \
  COLUMN(version, INT8OID, Role::key)          \
  COLUMN(owner, TEXTOID)                       \
  COLUMN(owed, INT8OID)                        \
  COLUMN(credit_ids, INT8ARRAYOID)             \
  COLUMN(credit_expiries, TIMESTAMPTZARRAYOID) \
  COLUMN(credit_amounts, INT8ARRAYOID)         \
  COLUMN(purse_serials, INT8ARRAYOID)
PURSE_TABLE(DebtTable, "debt", DEBT_COLUMNS);

#define ALLOWANCE_COLUMNS(COLUMN)      \
  COLUMN(user_id, TEXTOID, Role::key)  \
  COLUMN(asset, TEXTOID, Role::key)    \
  COLUMN(name, TEXTOID, Role::key)     \
  COLUMN(credit_id, INT8OID)           \
  COLUMN(amount, INT8OID)              \
  COLUMN(rollover, INT8OID)            \
  COLUMN(category, TEXTOID)            \
  COLUMN(priority, INT8OID)            \
  COLUMN(anchor, TIMESTAMPTZOID)       \
  COLUMN(every, INTERVALOID)           \
  COLUMN(time_zone, TEXTOID)           \
  COLUMN(ends_at, TIMESTAMPTZOID)      \
  COLUMN(period, INT8OID)              \
  COLUMN(renews_at, TIMESTAMPTZOID)    \
  COLUMN(period_start, TIMESTAMPTZOID) \
  COLUMN(running_until, TIMESTAMPTZOID)
PURSE_TABLE(AllowanceTable, "allowance", ALLOWANCE_COLUMNS);

#define LIMIT_COLUMNS(COLUMN)          \
  COLUMN(user_id, TEXTOID, Role::key)  \
  COLUMN(asset, TEXTOID, Role::key)    \
  COLUMN(tag, TEXTOID, Role::key)      \
  COLUMN(value, TEXTOID, Role::key)    \
  COLUMN(name, TEXTOID, Role::key)     \
  COLUMN(amount, INT8OID)              \
  COLUMN(anchor, TIMESTAMPTZOID)       \
  COLUMN(every, INTERVALOID)           \
  COLUMN(time_zone, TEXTOID)           \
  COLUMN(window_start, TIMESTAMPTZOID) \
  COLUMN(window_end, TIMESTAMPTZOID)   \
  COLUMN(spent, INT8OID)               \
  COLUMN(held, INT8OID)
PURSE_TABLE(LimitTable, "spending_limit", LIMIT_COLUMNS);

#define CONSUMER_COLUMNS(COLUMN) COLUMN(name, TEXTOID, Role::key)
PURSE_TABLE(ConsumerTable, "consumer", CONSUMER_COLUMNS);

#define EVENT_COLUMNS(COLUMN)          \
  COLUMN(consumer, TEXTOID, Role::key) \
  COLUMN(entry_id, INT8OID, Role::key) \
  COLUMN(user_id, TEXTOID, Role::key)  \
  COLUMN(position, INT8OID)            \
  COLUMN(created_at, TIMESTAMPTZOID)
PURSE_TABLE(EventTable, "event", EVENT_COLUMNS);

#define LEASE_COLUMNS(COLUMN)         \
  COLUMN(name, TEXTOID, Role::key)    \
  COLUMN(token, INT8OID)              \
  COLUMN(acquired_at, TIMESTAMPTZOID) \
  COLUMN(expires_at, TIMESTAMPTZOID)  \
  COLUMN(name_count, INT4OID)
PURSE_TABLE(LeaseTable, "lease", LEASE_COLUMNS);

// Those that the verbs use.
inline constexpr std::array kTables{
    &WalletTable::table, &EntryTable::table, &OrderStateTable::table, &OrderRefTable::table,
    &LaterCreditTable::table, &CreditRecordTable::table, &DebtTable::table, &AllowanceTable::table,
    &LimitTable::table, &ConsumerTable::table, &EventTable::table};
// clang-format on

inline std::size_t place_of(const Descriptor& table) {
  return std::find(kTables.begin(), kTables.end(), &table) - kTables.begin();
}

}  // namespace purse::pg
