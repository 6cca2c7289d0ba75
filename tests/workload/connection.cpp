// The libpq calls behind Connection.
#include "connection.h"

#include <iomanip>
#include <sstream>
#include <utility>

namespace workload {
namespace {

constexpr const char* connection_failure = "08006";

void ignore_notice(void* /*unused*/, const char* /*message*/) {}

}  // namespace

SqlError::SqlError(std::string sqlstate, const std::string& message)
    : std::runtime_error(sqlstate + " " + message), sqlstate_(std::move(sqlstate)) {}

bool SqlError::is_rollback() const {
  return sqlstate_ == "40001" || sqlstate_ == "40P01" || sqlstate_ == "57014";
}

bool SqlError::is_outage() const {
  return sqlstate_.rfind("08", 0) == 0 || sqlstate_.rfind("57P", 0) == 0 || sqlstate_ == "53100";
}

int Rows::position(const char* column) const {
  const int found = PQfnumber(result_.get(), column);
  if (found < 0) throw std::runtime_error(std::string("the result has no column ") + column);
  return found;
}

std::string Rows::text(int row, const char* column) const {
  return PQgetvalue(result_.get(), row, position(column));
}

Number Rows::number(int row, const char* column) const {
  if (PQgetisnull(result_.get(), row, position(column)) != 0) return std::nullopt;
  return std::stoll(text(row, column));
}

std::string array_literal(const std::vector<std::string>& elements) {
  std::string literal = "{";
  for (const std::string& element : elements) {
    if (literal.size() > 1) literal += ',';
    std::ostringstream quoted;
    quoted << std::quoted(element);
    literal += element.empty() ? "NULL" : quoted.str();
  }
  return literal + "}";
}

Connection::Connection(std::string conninfo, std::string setup)
    : conninfo_(std::move(conninfo)), setup_(std::move(setup)), connection_(nullptr, PQfinish) {}

void Connection::open() {
  connection_.reset(PQconnectdb(conninfo_.c_str()));
  if (PQstatus(connection_.get()) != CONNECTION_OK) {
    const std::string message = PQerrorMessage(connection_.get());
    close();
    throw SqlError("08001", message);
  }
  PQsetNoticeProcessor(connection_.get(), ignore_notice, nullptr);
  if (setup_.empty()) return;
  try {
    checked(PQexec(connection_.get(), setup_.c_str()));
  } catch (const SqlError&) {
    close();
    throw;
  }
}

Rows Connection::checked(PGresult* result) {
  Rows rows(result);
  const ExecStatusType status = PQresultStatus(result);
  if (status == PGRES_TUPLES_OK || status == PGRES_COMMAND_OK) return rows;

  const char* field = PQresultErrorField(result, PG_DIAG_SQLSTATE);
  const bool lost = field == nullptr || PQstatus(connection_.get()) != CONNECTION_OK;
  const std::string sqlstate = lost ? connection_failure : field;
  const std::string message = PQerrorMessage(connection_.get());
  if (SqlError(sqlstate, message).is_outage()) close();
  throw SqlError(sqlstate, message);
}

Rows Connection::run(const std::string& sql, const std::vector<Parameter>& parameters) {
  if (!connection_) open();
  std::vector<const char*> values;
  values.reserve(parameters.size());
  for (const Parameter& parameter : parameters) {
    values.push_back(parameter ? parameter->c_str() : nullptr);
  }
  return checked(PQexecParams(connection_.get(), sql.c_str(), static_cast<int>(values.size()), nullptr,
                              values.data(), nullptr, nullptr, 0));
}

void Connection::abandon_transaction() {
  if (!connection_ || PQtransactionStatus(connection_.get()) == PQTRANS_IDLE) return;
  try {
    run("ROLLBACK");
  } catch (const SqlError&) {
    close();
  }
}

}  // namespace workload
