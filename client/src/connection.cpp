// libpqxx can only block. Shutting its socket down is what ends a wait for a silent server.
#include "connection.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <system_error>

namespace purse::detail {

Connection::Connection(const std::string& conninfo, bool prepare_statements)
    : pqxx_(connect(conninfo)),
      socket_(fcntl(pqxx_->sock(), F_DUPFD_CLOEXEC, 0)),
      prepare_statements_(prepare_statements) {
  if (socket_ < 0) throw std::system_error(errno, std::generic_category(), "duplicating a socket");
}

Connection::~Connection() { close(socket_); }

template <typename Send>
pqxx::result Connection::exchange(const Send& send) {
  try {
    StandbyWatch standby(*pqxx_);
    pqxx::result result;
    try {
      result = send();
    } catch (const std::exception& error) {
      if (cut_) throw ConnectionLost("the server did not answer in time");
      rethrow_as_error(StandbyWatch::plain_message(error.what()), pqxx_->is_open());
    }
    if (standby.was_cancelled()) throw ConnectionLost(StandbyWatch::message, "08007");
    return result;
  } catch (const ConnectionLost&) {
    cut();
    throw;
  } catch (const Error& error) {
    if (error.sqlstate() != "25006") throw;
    cut();  // a standby: a new connection may find the primary
    throw Unreachable(error.what(), error.sqlstate());
  }
}

pqxx::result Connection::run(const Call& call, const std::string& caps) {
  return exchange([&] {
    const std::string name = caps.empty() ? prepared_name(call.sql) : "";
    pqxx::nontransaction statement(*pqxx_);
    // A condition that names no column is a one-time filter: the server tests it before it starts the scan.
    const std::string sql =
        caps.empty() ? call.sql : "SELECT * FROM (" + std::string(call.sql) + ") AS capped WHERE " + caps;
    return exec_bound(statement, sql, call.arguments, name);
  });
}

pqxx::result Connection::run_script(const std::string& statements) {
  return exchange([&] { return pqxx::nontransaction(*pqxx_).exec(statements); });
}

std::string Connection::quote(const std::string& text) {
  try {
    return pqxx_->quote(text);
  } catch (const std::exception& error) {
    rethrow_as_error(error.what(), pqxx_->is_open());
  }
}

std::unique_ptr<pqxx::transaction_base> Connection::open_statements() {
  try {
    return std::make_unique<pqxx::nontransaction>(*pqxx_);
  } catch (const std::exception& error) {
    rethrow_as_error(error.what(), pqxx_->is_open());
  }
}

std::string Connection::prepared_name(const char* sql) {
  if (!prepare_statements_) return "";
  const auto known = prepared_.find(sql);
  if (known != prepared_.end()) return known->second;
  const std::string name = "purse_" + std::to_string(prepared_.size());
  pqxx_->prepare(name, sql);
  return prepared_[sql] = name;
}

void Connection::cut() noexcept {
  cut_ = true;
  shutdown(socket_, SHUT_RDWR);
}

bool Connection::closed_by_server() const {
  pollfd readable{socket_, POLLIN, 0};
  return poll(&readable, 1, 0) != 0;
}

}  // namespace purse::detail
