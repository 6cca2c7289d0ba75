// The core's types to and from the rows of tables.h.
#pragma once

#include "core/book.h"
#include "storage/tables.h"

namespace purse::pg {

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

EventTable::Values event_values(const Entry& entry, const Value& consumer, Time now);

}  // namespace purse::pg
