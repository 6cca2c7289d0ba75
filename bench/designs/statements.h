// The two statements of an order on the tables of baseline.sql, for designs that run them from
// the application. The key is claimed by the INSERT, so a new order pays for no look-up.
#pragma once

namespace bench {

// $1 user, $2 amount
constexpr const char* debit_sql =
    "UPDATE wallet SET balance = balance - $2, version = version + 1 "
    "WHERE user_id = $1 AND balance >= $2 RETURNING balance";

// $1 user, $2 amount, $3 balance, $4 key, $5 hash
constexpr const char* record_sql =
    "INSERT INTO orders (user_id, amount, balance, idem_key, body_hash) "
    "VALUES ($1, $2, $3, $4, $5) ON CONFLICT (idem_key) DO NOTHING RETURNING id";

}  // namespace bench
