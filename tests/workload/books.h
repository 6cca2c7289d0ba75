// The final books, as the five public views show them.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "calls.h"
#include "connection.h"

namespace workload {

struct Entry {
  std::int64_t id = 0;
  std::int64_t version = 0;
  std::string kind;
  std::int64_t delta = 0;
  std::int64_t balance = 0;
  Number order_id;
  std::string counterparty;
  std::string key;
  Time at = 0;
};

struct OrderRow {
  std::int64_t amount = 0;
  std::int64_t refunded = 0;
  std::string state;
  std::string order_ref;
};

struct WalletRow {
  std::int64_t balance = 0;
  std::int64_t held = 0;
  std::int64_t available = 0;
  std::int64_t version = 0;
  bool frozen = false;
};

struct WalletBooks {
  std::optional<WalletRow> row;
  std::vector<Entry> journal;  // By version.
  std::map<std::int64_t, OrderRow> orders;
  std::map<Time, std::int64_t> credits;  // What remains, by expiry.
};

struct RequestRow {
  std::string key;
  std::string user;
  std::string verb;
  Status status = Status::ok;
  Number id;
};

struct Books {
  Time read_at = 0;
  std::map<WalletId, WalletBooks> wallets;
  std::vector<RequestRow> requests;
};

// The rows of the users whose ids begin with `prefix`. Nothing may be writing to their wallets.
Books read_books(Connection& connection, const std::string& prefix);

}  // namespace workload
