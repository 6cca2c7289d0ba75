// See connection.h.
#include "driver/connection.h"

#include <stdexcept>

namespace bench {

Connection::Connection(const std::string& conninfo) : connection_(PQconnectdb(conninfo.c_str()), PQfinish) {
  if (PQstatus(connection_.get()) != CONNECTION_OK) {
    throw std::runtime_error(PQerrorMessage(connection_.get()));
  }
}

Rows Connection::run(const std::string& sql) { return checked(PQexec(connection_.get(), sql.c_str())); }

void Connection::prepare(const char* name, const char* sql) {
  checked(PQprepare(connection_.get(), name, sql, 0, nullptr));
}

Rows Connection::call(const char* name, std::initializer_list<const char*> arguments) {
  return checked(PQexecPrepared(connection_.get(), name, static_cast<int>(arguments.size()),
                                arguments.begin(), nullptr, nullptr, 0));
}

Rows Connection::checked(PGresult* result) {
  Rows rows(result);
  const ExecStatusType status = PQresultStatus(result);
  if (status != PGRES_COMMAND_OK && status != PGRES_TUPLES_OK) {
    throw std::runtime_error(PQerrorMessage(connection_.get()));
  }
  return rows;
}

}  // namespace bench
