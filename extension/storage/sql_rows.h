// The column lists that sql_rows.cpp and shard_rows.cpp share, in the order of columns.h. They are macros so
// that a statement's text is one literal.
#pragma once

// What wallet_from reads.
#define WALLET_FIGURES                                                                               \
  "balance, held, expiring, version, last_position, next_hold_expiry, credit_id, credit_expires_at," \
  " credit_remaining, frozen"

// What spent_key_from reads.
#define KEY_COLUMNS                                                                                          \
  "id, created_at, version, delta, balance, order_id, asked, receipt_amount, receipt_balance,"               \
  " receipt_available, receipt_version, source_id, user_id, asset, kind, verb, status, idem_key, body_hash," \
  " order_ref, counterparty"

#define INSERT_ENTRY \
  "INSERT INTO purse.entry (" KEY_COLUMNS ", details, credit_ids, credit_expiries, credit_amounts)"
