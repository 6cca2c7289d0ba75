// Runs statements through libpqxx 6.4, or 7.5 and later.
#include "driver.hpp"

#include <cstring>

namespace purse::detail {
namespace {

[[noreturn]] void throw_for(const std::string& sqlstate, const std::string& message) {
  const std::string kind = sqlstate.substr(0, 2);
  if (kind == "22") throw InvalidArgument(message, sqlstate);
  // A pooler, or a Citus coordinator, reports a server that it lost with one of these.
  if (kind == "08" || kind == "XX" || sqlstate.rfind("57P", 0) == 0) throw ConnectionLost(message, sqlstate);
  if (sqlstate == "PU011" || sqlstate == "55P03") throw Contended(message, sqlstate);
  if (sqlstate == "PU013") throw LeaseLost(message, sqlstate);
  throw Error(message, sqlstate);
}

#if PQXX_VERSION_MAJOR < 7
using Verbosity = pqxx::connection_base::error_verbosity;
#else
using Verbosity = pqxx::error_verbosity;
#endif

// libpqxx has no call that tells, but it refuses a second transaction. Neither answer costs a round trip.
bool has_transaction(Session& connection) {
  try {
    const pqxx::nontransaction second(connection);
    return false;
  } catch (const pqxx::usage_error&) {
    return true;
  }
}

}  // namespace

// Version 7.10 prefers a notice handler, but a connection has only one, which may be the caller's.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
StandbyWatch::StandbyWatch(Session& session) : pqxx::errorhandler(session), session_(session) {
  session_.set_verbosity(Verbosity::verbose);
}
#pragma GCC diagnostic pop

StandbyWatch::~StandbyWatch() { session_.set_verbosity(Verbosity::normal); }

// The warning has no SQLSTATE of its own, and its text is in the server's language. But a verbose notice
// names the server's function that sent it.
bool StandbyWatch::operator()(const char* notice) noexcept {
  if (std::strstr(notice, "SyncRepWaitForLSN, syncrep.c") != nullptr) cancelled_ = true;
  return true;
}

// libpq's verbose form is "ERROR:  22023: the message", any further lines, and "LOCATION:  function,
// file:line".
std::string StandbyWatch::plain_message(std::string verbose) {
  const std::size_t location = verbose.rfind("\nLOCATION:  ");
  if (location == std::string::npos) return verbose;
  verbose.erase(location + 1, verbose.find('\n', location + 1) - location);
  const std::size_t sqlstate = verbose.find(":  ") + 3;
  return verbose.erase(sqlstate, std::strlen("22023: "));
}

std::unique_ptr<pqxx::connection> connect(const std::string& conninfo) {
  auto connection = std::make_unique<pqxx::connection>(conninfo);
#if PQXX_VERSION_MAJOR < 7
  // Left alone, 6.4 reconnects in the middle of a transaction and autocommits the rest of it.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
  connection->inhibit_reactivation(true);
#pragma GCC diagnostic pop
#endif
  return connection;
}

pqxx::result exec_bound(pqxx::transaction_base& transaction, const std::string& sql,
                        const std::vector<Argument>& arguments, const std::string& name) {
#if PQXX_VERSION_MAJOR < 7
  std::vector<const char*> values;
  values.reserve(arguments.size());
  for (const Argument& argument : arguments) values.push_back(argument ? argument->c_str() : nullptr);
  const auto params = pqxx::prepare::make_dynamic_params(values);
#else
  pqxx::params params;
  for (const Argument& argument : arguments) params.append(argument);
#endif
#if PQXX_VERSION_MAJOR < 7 || (PQXX_VERSION_MAJOR == 7 && PQXX_VERSION_MINOR < 10)
  return name.empty() ? transaction.exec_params(sql, params) : transaction.exec_prepared(name, params);
#else
  return name.empty() ? transaction.exec(sql, params) : transaction.exec(pqxx::prepped(name), params);
#endif
}

pqxx::result exec_inside(pqxx::transaction_base& transaction, const Call& call) {
  // The call would commit by itself.
  if (!has_transaction(transaction.conn())) throw pqxx::usage_error("the transaction has ended");
  try {
    return exec_bound(transaction, call.sql, call.arguments);
  } catch (const std::exception&) {
#if PQXX_VERSION_MAJOR < 7
    // As 6.4 does after a plain statement, so that commit() throws and does not roll back in silence.
    if (dynamic_cast<pqxx::dbtransaction*>(&transaction) != nullptr) transaction.abort();
#endif
    throw;
  }
}

// Some exceptions are told by type: in 6.4 the rollbacks are no sql_errors, and in both versions a
// permission error carries no SQLSTATE.
void rethrow_as_error(const std::string& message, bool connection_open) {
  if (!connection_open) throw ConnectionLost(message);
  try {
    throw;
  } catch (const pqxx::broken_connection&) {
    throw ConnectionLost(message);
  } catch (const pqxx::statement_completion_unknown&) {
    throw ConnectionLost(message, "40003");
  } catch (const pqxx::serialization_failure&) {
    throw Contended(message, "40001");
  } catch (const pqxx::deadlock_detected&) {
    throw Contended(message, "40P01");
  } catch (const pqxx::transaction_rollback&) {
    throw Error(message, "40000");
  } catch (const pqxx::insufficient_privilege&) {
    throw Error(message, "42501");
  } catch (const pqxx::sql_error& error) {
    // Without a SQLSTATE the error is libpq's own, and says nothing of what the server did.
    if (error.sqlstate().empty()) throw ConnectionLost(message);
    throw_for(error.sqlstate(), message);
  } catch (const pqxx::argument_error&) {
    throw InvalidArgument(message, "22021");  // text that is not valid in the connection's encoding
  } catch (const pqxx::usage_error&) {
    throw Error(message);
  } catch (const pqxx::failure&) {
    throw ConnectionLost(message);
  }
}

}  // namespace purse::detail
