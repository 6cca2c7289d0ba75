// The core's types to and from the rows of tables.h.
#pragma once

#include "core/book.h"
#include "storage/tables.h"

namespace purse::pg {

// A column that holds its usual value is NULL, which takes no room, and is what earlier releases' rows have.
inline std::optional<std::int64_t> unless(std::int64_t value, std::int64_t usual) {
  return value == usual ? std::nullopt : std::optional(value);
}

template <typename T>
typename T::Values row_of_wallet(const WalletKey& wallet) {
  typename T::Values values = blank_row<T>();
  values[T::user_id] = text_value(wallet.user_id);
  values[T::asset] = text_value(wallet.asset);
  return values;
}

WalletTable::Values wallet_values(const WalletRow& wallet);
WalletRow wallet_from(const Row& row, const WalletKey& key);

EntryTable::Values entry_values(const Entry& entry);
SpentKey spent_key_from(const Row& entry);
// The order as it was placed, before any capture, void or refund.
void read_placed_order(const Row& entry, Order& order);

OrderStateTable::Values order_state_values(const WalletKey& wallet, const Order& order);
void read_order_state(const Row& row, Order& order);

OrderRefTable::Values order_ref_values(const WalletKey& wallet, std::string_view ref,
                                       std::optional<Id> order_id);

LaterCreditTable::Values free_values(const WalletKey& wallet, const Free& free);
Free free_from(const Row& row);

CreditRecordTable::Values grant_values(const WalletKey& wallet, const Grant& grant);
Grant grant_from(const Row& row);

DebtTable::Values debt_values(const WalletKey& wallet, const Debt& debt);
void read_debt(const Row& row, Debt& debt);

AllowanceTable::Values allowance_values(const WalletKey& wallet, const Allowance& allowance);
Allowance allowance_from(const Row& row);

// The start of the key of the limits that have this tag.
std::array<Value, 4> limits_key(const WalletKey& wallet, const Tag& tag);
LimitTable::Values limit_values(const WalletKey& wallet, const Tag& tag, const Limit& limit);
Limit limit_from(const Row& row);

EventTable::Values event_values(const Entry& entry, const Value& consumer, Time now);

}  // namespace purse::pg
