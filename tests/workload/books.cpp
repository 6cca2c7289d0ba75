// Reads the views.
#include "books.h"

#include <algorithm>

namespace workload {
namespace {

Rows read_view(Connection& connection, const std::string& select, const std::string& prefix) {
  return connection.run(select + " WHERE starts_with(user_id, $1)", {prefix});
}

std::string in_microseconds(const std::string& column) {
  return "(extract(epoch FROM " + column + ") * 1000000)::bigint AS " + column + "_us";
}

WalletId wallet_in(const Rows& rows, int row) { return {rows.text(row, "user_id"), rows.text(row, "asset")}; }

std::int64_t required(const Rows& rows, int row, const char* column) {
  const Number number = rows.number(row, column);
  if (!number) throw std::runtime_error(std::string("a view has NULL in its column ") + column);
  return *number;
}

Journals journals_in(const Rows& rows) {
  Journals journals;
  for (int i = 0; i < rows.size(); ++i) {
    journals[wallet_in(rows, i)].push_back({required(rows, i, "id"),
                                            required(rows, i, "version"),
                                            rows.text(i, "kind"),
                                            required(rows, i, "delta"),
                                            required(rows, i, "balance"),
                                            rows.number(i, "order_id"),
                                            rows.text(i, "counterparty"),
                                            rows.text(i, "idem_key"),
                                            required(rows, i, "at"),
                                            {}});
  }
  for (auto& journal : journals) {
    std::sort(journal.second.begin(), journal.second.end(),
              [](const Entry& a, const Entry& b) { return a.version < b.version; });
  }
  return journals;
}

void add_allocations(Journals& journals, const Rows& rows) {
  std::map<std::int64_t, std::pair<const WalletId*, Entry*>> by_id;
  for (auto& [wallet, journal] : journals) {
    for (Entry& entry : journal) by_id[entry.id] = {&wallet, &entry};
  }
  for (int i = 0; i < rows.size(); ++i) {
    const auto [wallet, entry] = by_id[required(rows, i, "entry_id")];
    const std::int64_t delta = required(rows, i, "delta");
    if (entry == nullptr || *wallet != wallet_in(rows, i) || entry->at != required(rows, i, "at") ||
        entry->order_id != rows.number(i, "order_id") || delta == 0) {
      throw std::runtime_error("purse.allocations has a row of " + std::to_string(delta) +
                               " that does not suit entry " + rows.text(i, "entry_id"));
    }
    add_to(entry->allocations, {rows.text(i, "kind"), rows.number(i, "credit_id"), rows.text(i, "category")},
           delta);
  }
}

void read_schedules(Connection& connection, const std::string& prefix, Views& views) {
  const std::string every = R"(
    (extract(year FROM every) * 12 + extract(month FROM every))::int, extract(day FROM every)::int,
    (extract(hour FROM every) * 60 + extract(minute FROM every))::int, time_zone)";
  Rows rows = read_view(
      connection, "SELECT *, concat_ws(' ', credit_id, amount, " + every + R"(, rollover, category, priority,
                           (extract(epoch FROM anchor) * 1000000)::bigint,
                           (extract(epoch FROM ends_at) * 1000000)::bigint,
                           (extract(epoch FROM renews_at) * 1000000)::bigint) AS terms FROM purse.allowances)",
      prefix);
  for (int i = 0; i < rows.size(); ++i) {
    views.wallets[wallet_in(rows, i)].allowances[rows.text(i, "name")] += rows.text(i, "terms");
  }

  rows = read_view(connection,
                   "SELECT *, concat_ws(' ', amount, " + every + ", tag, value) AS terms, " +
                       in_microseconds("anchor") + ", " + in_microseconds("resets_at") + " FROM purse.limits",
                   prefix);
  for (int i = 0; i < rows.size(); ++i) {
    LimitRow& row = views.wallets[wallet_in(rows, i)].limits[rows.text(i, "name")];
    row = {row.terms + rows.text(i, "terms"), required(rows, i, "anchor_us"), required(rows, i, "used"),
           required(rows, i, "resets_at_us")};
  }
}

}  // namespace

const WalletViews& views_of(const Views& views, const WalletId& wallet) {
  static const WalletViews nothing;
  const auto found = views.wallets.find(wallet);
  return found == views.wallets.end() ? nothing : found->second;
}

Views read_views(Connection& connection, const std::string& prefix) {
  Views views;
  views.read_at = clock_now();

  Rows rows = read_view(connection, "SELECT * FROM purse.wallets", prefix);
  for (int i = 0; i < rows.size(); ++i) {
    views.wallets[wallet_in(rows, i)].row = {required(rows, i, "balance"), required(rows, i, "held"),
                                             required(rows, i, "available"), required(rows, i, "version"),
                                             rows.flag(i, "frozen")};
  }

  rows = read_view(connection, "SELECT * FROM purse.overdrafts", prefix);
  for (int i = 0; i < rows.size(); ++i) {
    views.wallets[wallet_in(rows, i)].overdraft = required(rows, i, "overdraft");
  }

  rows = read_view(connection, "SELECT * FROM purse.orders", prefix);
  for (int i = 0; i < rows.size(); ++i) {
    const OrderRow order = {required(rows, i, "amount"), required(rows, i, "refunded"), rows.text(i, "state"),
                            rows.text(i, "order_ref")};
    if (!views.wallets[wallet_in(rows, i)].orders.emplace(required(rows, i, "id"), order).second) {
      throw std::runtime_error("purse.orders lists order " + rows.text(i, "id") + " twice");
    }
  }

  rows = read_view(connection, "SELECT *, " + in_microseconds("expires_at") + " FROM purse.credits", prefix);
  for (int i = 0; i < rows.size(); ++i) {
    views.wallets[wallet_in(rows, i)]
        .credits[{required(rows, i, "id"), required(rows, i, "expires_at_us")}] +=
        required(rows, i, "remaining");
  }

  rows = read_view(connection,
                   "SELECT *, " + in_microseconds("starts_at") + ", " + in_microseconds("expires_at") +
                       " FROM purse.grants",
                   prefix);
  for (int i = 0; i < rows.size(); ++i) {
    const Terms terms = {rows.text(i, "category"), static_cast<int>(required(rows, i, "priority")),
                         rows.number(i, "expires_at_us").value_or(never)};
    views.wallets[wallet_in(rows, i)].grants.emplace(
        required(rows, i, "id"), GrantRow{terms, required(rows, i, "amount"), required(rows, i, "remaining"),
                                          rows.text(i, "state"), required(rows, i, "starts_at_us")});
  }

  read_schedules(connection, prefix, views);
  views.read_until = clock_now();
  return views;
}

Journals read_journals(Connection& connection, const std::string& prefix) {
  Journals journals = journals_in(read_view(connection, std::string(select_dated) + "purse.journal", prefix));
  add_allocations(journals, read_view(connection, std::string(select_dated) + "purse.allocations", prefix));
  return journals;
}

std::vector<RequestRow> read_requests(Connection& connection, const std::string& prefix) {
  const Rows rows = read_view(connection, "SELECT * FROM purse.requests", prefix);
  std::vector<RequestRow> requests;
  requests.reserve(static_cast<std::size_t>(rows.size()));
  for (int i = 0; i < rows.size(); ++i) {
    requests.push_back({rows.text(i, "idem_key"), rows.text(i, "user_id"), rows.text(i, "verb"),
                        status_named(rows.text(i, "status")), rows.number(i, "id")});
  }
  return requests;
}

Journals with_allocations(Connection& connection, const Rows& entries) {
  Journals journals = journals_in(entries);
  std::vector<std::string> users;
  std::vector<std::string> ids;
  for (const auto& [wallet, journal] : journals) {
    users.push_back(wallet.first);
    for (const Entry& entry : journal) ids.push_back(std::to_string(entry.id));
  }
  add_allocations(journals,
                  connection.run(std::string(select_dated) +
                                     "purse.allocations WHERE user_id = ANY($1) AND entry_id = ANY($2)",
                                 {array_literal(users), array_literal(ids)}));
  return journals;
}

}  // namespace workload
