// See books.h.
#include "driver/books.h"

#include <fstream>
#include <iostream>
#include <sstream>
#include <stdexcept>

namespace bench {
namespace {

constexpr std::int64_t opening_balance = 1'000'000'000'000;

struct Queries {
  const char* template_name;
  const char* funds;
  const char* sales;
  std::string wrong_wallets;
};

Queries queries(Schema schema) {
  if (schema != Schema::plain) {
    return {schema == Schema::purse ? "opening_purse" : "opening_edition",
            "SELECT sum(balance) FROM purse.wallets WHERE user_id NOT LIKE 'payee-%'",
            "SELECT count(*), coalesce(-sum(delta), 0) FROM purse.journal WHERE kind IN ('order', 'capture', "
            "'payment') AND user_id NOT LIKE 'payee-%'",
            "SELECT count(*) FROM purse.reconcile()"};
  }
  return {"opening_plain", "SELECT sum(balance) FROM wallet",
          "SELECT count(*), coalesce(sum(amount), 0) FROM orders WHERE amount > 0",
          "SELECT count(*) FROM wallet JOIN (SELECT user_id, count(*) AS entries, sum(amount) AS "
          "spent FROM orders GROUP BY user_id) history USING (user_id) "
          "WHERE version <> entries OR balance + spent <> " +
              std::to_string(opening_balance)};
}

Connection create_template(const std::string& server, Schema schema) {
  const std::string name = queries(schema).template_name;
  Connection(server).run("CREATE DATABASE " + name + " TEMPLATE template0");
  Connection database(server + " dbname=" + name);
  if (schema != Schema::edition)
    database.run("CREATE EXTENSION pg_purse");  // with_lease guards the plain tables
  database.run("CREATE EXTENSION pg_freespacemap");
  return database;
}

std::string read_file(const std::string& path) {
  std::ostringstream text;
  if (!(text << std::ifstream(path).rdbuf())) throw std::runtime_error("cannot read " + path);
  return text.str();
}

std::string each_wallet() { return " FROM generate_series(1, " + std::to_string(wallet_count) + ") n"; }

void credit_each_wallet(Connection& purse) {
  purse.run("SELECT count(credit_wallet(n, " + std::to_string(opening_balance) +
            ", gen_random_uuid()::text))" + each_wallet());
  purse.run("VACUUM (FREEZE, ANALYZE)");
}

std::string next_name() {
  static int count = 0;
  return "books_" + std::to_string(++count);
}

void expect(const char* what, std::int64_t found, std::int64_t expected) {
  if (found == expected) return;
  throw std::runtime_error(std::string("the books are wrong: ") + what + " is " + std::to_string(found) +
                           ", not " + std::to_string(expected));
}

}  // namespace

void create_templates(const std::string& server, const std::string& baseline_file) {
  const std::string balance = std::to_string(opening_balance);

  Connection plain = create_template(server, Schema::plain);
  plain.run(read_file(baseline_file));
  plain.run("INSERT INTO wallet SELECT n, " + balance + ", 1" + each_wallet());
  plain.run("INSERT INTO orders (user_id, amount, balance, idem_key, body_hash) SELECT n, 0, " + balance +
            ", gen_random_uuid(), ''" + each_wallet());
  plain.run("VACUUM (FREEZE, ANALYZE)");

  Connection purse = create_template(server, Schema::purse);
  credit_each_wallet(purse);
}

void create_edition_template(const std::string& server, const std::string& edition_file) {
  Connection edition = create_template(server, Schema::edition);
  edition.run(read_file(edition_file));
  credit_each_wallet(edition);
}

// The copy goes through shared buffers and the WAL, so a run starts with its pages in memory and
// with no full-page images due, as it would be for most of the time between two checkpoints.
Books::Books(std::string server, Schema schema)
    : server_(std::move(server)), schema_(schema), name_(next_name()) {
  Connection(server_).run("CREATE DATABASE " + name_ + " STRATEGY WAL_LOG TEMPLATE " +
                          queries(schema).template_name);
}

Books::~Books() {
  try {
    connect().run("SELECT purse.reset_stats()");  // they would outlive the database
    Connection(server_).run("DROP DATABASE " + name_ + " WITH (FORCE)");
  } catch (const std::exception& error) {
    std::cerr << "cannot drop " << name_ << ": " << error.what() << '\n';
  }
}

void Books::check_totals(const Sales& acknowledged) const {
  Connection database = connect();
  const Rows stored = database.run(queries(schema_).sales);
  expect("the number of orders", stored.number(0, 0), acknowledged.orders);
  expect("the sum of the orders", stored.number(0, 1), acknowledged.amount);
  expect("the sum of the balances", database.number(queries(schema_).funds),
         opening_balance * wallet_count - acknowledged.amount);
}

void Books::audit() const {
  expect("the number of faults in wallets", connect().number(queries(schema_).wrong_wallets), 0);
}

}  // namespace bench
