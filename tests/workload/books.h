// The books, as the public views show them.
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
  Allocations allocations;
};

// Each wallet's entries, by version.
using Journals = std::map<WalletId, std::vector<Entry>>;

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

struct GrantRow {
  Terms terms;
  std::int64_t amount = 0;
  std::int64_t remaining = 0;
  std::string state;
  Time starts_at = 0;
};

struct LimitRow {
  std::string terms;  // Its amount, every, time_zone, tag and value.
  Time anchor = 0;
  std::int64_t used = 0;
  Time resets_at = 0;
};

// What remains of each id and expiry.
using CreditRows = std::map<std::pair<std::int64_t, Time>, std::int64_t>;

struct WalletViews {
  std::optional<WalletRow> row;
  Number overdraft;
  std::map<std::int64_t, OrderRow> orders;
  std::multimap<std::int64_t, GrantRow> grants;
  CreditRows credits;
  std::map<std::string, std::string> allowances;  // By name: the other columns, with times in microseconds.
  std::map<std::string, LimitRow> limits;
};

// The views that show how things stand.
struct Views {
  Time read_at = 0;
  Time read_until = 0;
  std::map<WalletId, WalletViews> wallets;
};

// Empty if no view has the wallet.
const WalletViews& views_of(const Views& views, const WalletId& wallet);

struct RequestRow {
  std::string key;
  std::string user;
  std::string verb;
  Status status = Status::ok;
  Number id;
};

struct Books {
  Views before_maintain;  // While the last expiries, starts and lapses were unbooked.
  Views views;
  std::vector<RequestRow> requests;
  std::map<WalletId, Number> balances_at_cut;  // Only in a sandbox.
};

// These read the rows of the users whose ids begin with `prefix`. Nothing may be writing to their wallets.
Views read_views(Connection& connection, const std::string& prefix);
Journals read_journals(Connection& connection, const std::string& prefix);
std::vector<RequestRow> read_requests(Connection& connection, const std::string& prefix);

// Begins a query for rows that have a created_at, up to and including its FROM.
constexpr const char* select_dated =
    "SELECT *, (extract(epoch FROM created_at) * 1000000)::bigint AS at FROM ";

// Completes some rows of the journal, which were read with select_dated.
Journals with_allocations(Connection& connection, const Rows& entries);

}  // namespace workload
