// Reads the views.
#include "books.h"

namespace workload {
namespace {

Rows read_view(Connection& connection, const std::string& select, const std::string& prefix,
               const std::string& order = "") {
  return connection.run(select + " WHERE starts_with(user_id, $1) " + order, {prefix});
}

WalletBooks& wallet_of(Books& books, const Rows& rows, int row) {
  return books.wallets[{rows.text(row, "user_id"), rows.text(row, "asset")}];
}

std::int64_t required(const Rows& rows, int row, const char* column) {
  const Number number = rows.number(row, column);
  if (!number) throw std::runtime_error(std::string("a view has NULL in its column ") + column);
  return *number;
}

}  // namespace

Books read_books(Connection& connection, const std::string& prefix) {
  Books books;
  books.read_at = clock_now();

  Rows rows = read_view(connection, "SELECT * FROM purse.wallets", prefix);
  for (int i = 0; i < rows.size(); ++i) {
    wallet_of(books, rows, i).row = {required(rows, i, "balance"), required(rows, i, "held"),
                                     required(rows, i, "available"), required(rows, i, "version"),
                                     rows.flag(i, "frozen")};
  }

  rows = read_view(connection,
                   "SELECT *, (extract(epoch FROM created_at) * 1000000)::bigint AS at FROM purse.journal",
                   prefix, "ORDER BY version");
  for (int i = 0; i < rows.size(); ++i) {
    wallet_of(books, rows, i)
        .journal.push_back({required(rows, i, "id"), required(rows, i, "version"), rows.text(i, "kind"),
                            required(rows, i, "delta"), required(rows, i, "balance"),
                            rows.number(i, "order_id"), rows.text(i, "counterparty"),
                            rows.text(i, "idem_key"), required(rows, i, "at")});
  }

  rows = read_view(connection, "SELECT * FROM purse.orders", prefix);
  for (int i = 0; i < rows.size(); ++i) {
    const OrderRow order = {required(rows, i, "amount"), required(rows, i, "refunded"), rows.text(i, "state"),
                            rows.text(i, "order_ref")};
    if (!wallet_of(books, rows, i).orders.emplace(required(rows, i, "id"), order).second) {
      throw std::runtime_error("purse.orders lists order " + rows.text(i, "id") + " twice");
    }
  }

  rows = read_view(connection,
                   "SELECT *, (extract(epoch FROM expires_at) * 1000000)::bigint AS at FROM purse.credits",
                   prefix);
  for (int i = 0; i < rows.size(); ++i) {
    wallet_of(books, rows, i).credits[required(rows, i, "at")] += required(rows, i, "remaining");
  }

  rows = read_view(connection, "SELECT * FROM purse.requests", prefix);
  for (int i = 0; i < rows.size(); ++i) {
    books.requests.push_back({rows.text(i, "idem_key"), rows.text(i, "user_id"), rows.text(i, "verb"),
                              status_named(rows.text(i, "status")), rows.number(i, "id")});
  }
  return books;
}

}  // namespace workload
