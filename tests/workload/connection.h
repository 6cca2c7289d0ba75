// One libpq connection that is opened on demand, and what each kind of error says about the outcome.
#pragma once

#include <libpq-fe.h>

#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "calls.h"

namespace workload {

class SqlError : public std::runtime_error {
 public:
  SqlError(std::string sqlstate, const std::string& message);

  [[nodiscard]] const std::string& sqlstate() const { return sqlstate_; }
  // The server refused and stayed up, so the transaction is known to have written nothing.
  [[nodiscard]] bool is_rollback() const;
  // The server or its disk failed, so a commit that was under way may or may not have happened.
  [[nodiscard]] bool is_outage() const;

 private:
  std::string sqlstate_;
};

class Rows {
 public:
  explicit Rows(PGresult* result) : result_(result, PQclear) {}

  [[nodiscard]] int size() const { return PQntuples(result_.get()); }
  [[nodiscard]] std::string text(int row, const char* column) const;
  [[nodiscard]] Number number(int row, const char* column) const;
  [[nodiscard]] bool flag(int row, const char* column) const { return text(row, column) == "t"; }

 private:
  [[nodiscard]] int position(const char* column) const;

  std::unique_ptr<PGresult, void (*)(PGresult*)> result_;
};

using Parameter = std::optional<std::string>;

// An empty element is NULL.
std::string array_literal(const std::vector<std::string>& elements);

class Connection {
 public:
  // `setup` is SQL to run whenever the connection is opened.
  explicit Connection(std::string conninfo, std::string setup = "");

  // Throws SqlError. After an outage the connection is closed, and the next call opens a new one.
  Rows run(const std::string& sql, const std::vector<Parameter>& parameters = {});
  // Leaves the connection outside any transaction, or closed.
  void abandon_transaction();
  void close() { connection_.reset(); }

 private:
  void open();
  Rows checked(PGresult* result);

  std::string conninfo_;
  std::string setup_;
  std::unique_ptr<PGconn, void (*)(PGconn*)> connection_;
};

}  // namespace workload
