// One connection to the server, which another thread can cut.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <string>

#include "driver.hpp"

namespace purse::detail {

class Connection {
 public:
  Connection(const std::string& conninfo, bool prepare_statements);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  // Each is one round trip. They throw only purse::Errors; after an Unreachable the connection is of no more
  // use. `caps` is a condition from cap_setting(), which the server evaluates before the call.
  pqxx::result run(const Call& call, const std::string& caps);
  pqxx::result run_script(const std::string& statements);

  // The text as an SQL literal. Only a script needs that: several statements cannot take arguments.
  std::string quote(const std::string& text);

  // Makes whatever is blocked on this connection fail now. Any thread may call it.
  void cut() noexcept;

  [[nodiscard]] bool usable() const { return !cut_ && pqxx_->is_open(); }

  // An idle connection has something to read only if the server has closed it.
  [[nodiscard]] bool closed_by_server() const;

  // For statements that are not Calls. It sends neither BEGIN nor COMMIT.
  std::unique_ptr<pqxx::transaction_base> open_statements();

 private:
  template <typename Send>
  pqxx::result exchange(const Send& send);
  std::string prepared_name(const char* sql);

  std::unique_ptr<pqxx::connection> pqxx_;
  int socket_;  // a duplicate: libpq closes its own on failure, and the number may then be reused
  bool prepare_statements_;
  std::map<const char*, std::string> prepared_;
  std::atomic<bool> cut_{false};
};

}  // namespace purse::detail
