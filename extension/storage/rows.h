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

LaterCreditTable::Values later_credit_values(const WalletKey& wallet, const Portion& portion);
Portion later_credit_from(const Row& row);

CreditRecordTable::Values record_values(const WalletKey& wallet, const Record& record);
Record record_from(const Row& row);

EventTable::Values event_values(const Entry& entry, const Value& consumer, Time now);

}  // namespace purse::pg
