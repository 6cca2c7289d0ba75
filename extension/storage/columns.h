// The columns of purse.wallet and purse.entry, in the order of sql/schema/20_books.sql, to and from the
// core's types.
#pragma once

#include "core/book.h"
#include "server/value.h"

namespace purse::pg {

struct WalletColumn {
  enum : std::uint8_t {
    balance,
    held,
    expiring,
    version,
    last_position,
    next_hold_expiry,
    credit_id,
    credit_expires_at,
    credit_remaining,
    frozen,
    user_id,
    asset,
    count
  };
};
inline constexpr std::array<Oid, WalletColumn::count> kWalletTypes{
    INT8OID, INT8OID,        INT8OID, INT8OID, INT8OID, TIMESTAMPTZOID,
    INT8OID, TIMESTAMPTZOID, INT8OID, BOOLOID, TEXTOID, TEXTOID};

struct EntryColumn {
  enum : std::uint8_t {
    id,
    created_at,
    version,
    delta,
    balance,
    order_id,
    asked,
    receipt_amount,
    receipt_balance,
    receipt_available,
    receipt_version,
    source_id,
    user_id,
    asset,
    kind,
    verb,
    status,
    idem_key,
    body_hash,
    order_ref,
    counterparty,
    details,
    credit_ids,
    credit_expiries,
    credit_amounts,
    count
  };
};
inline constexpr std::array<Oid, EntryColumn::count> kEntryTypes{
    INT8OID,     TIMESTAMPTZOID, INT8OID, INT8OID, INT8OID, INT8OID,  INT8OID,      INT8OID,
    INT8OID,     INT8OID,        INT8OID, INT8OID, TEXTOID, TEXTOID,  TEXTOID,      TEXTOID,
    TEXTOID,     TEXTOID,        TEXTOID, TEXTOID, TEXTOID, JSONBOID, INT8ARRAYOID, TIMESTAMPTZARRAYOID,
    INT8ARRAYOID};

using WalletValues = std::array<Value, WalletColumn::count>;
using EntryValues = std::array<Value, EntryColumn::count>;

// The three columns credit_ids, credit_expiries and credit_amounts.
std::array<Value, 3> drawn_values(const Portions& drawn);
void read_drawn(const Row& row, int first_column, Portions& drawn);

WalletValues wallet_values(const WalletRow& wallet);
// Reads the columns before user_id.
WalletRow wallet_from(const Row& row, const WalletKey& key);

EntryValues entry_values(const Entry& entry);
// Reads the columns before details.
SpentKey spent_key_from(const Row& row);

}  // namespace purse::pg
