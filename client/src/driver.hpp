// Runs statements through libpqxx. Every difference between its versions 6.4 and 7 is in driver.cpp.
#pragma once

#include <memory>
#include <pqxx/pqxx>
#include <purse/errors.hpp>
#include <string>
#include <vector>

#include "call.hpp"

namespace purse::detail {

// The connection failed, so the statement that was running may or may not have been carried out.
class ConnectionLost : public Unreachable {
 public:
  using Unreachable::Unreachable;
};

#if PQXX_VERSION_MAJOR < 7
using Session = pqxx::connection_base;
#else
using Session = pqxx::connection;
#endif

// When a commit's wait for the synchronous standby is cancelled, PostgreSQL warns and reports success, though
// a failover may lose that commit. The extension ends the session instead, but the SQL edition cannot. While
// this object lives, it listens for that warning.
class StandbyWatch : private pqxx::errorhandler {
 public:
  static constexpr const char* message = "the commit's wait for the synchronous standby was cancelled";

  // Errors are verbose while it listens. This gives one its usual text again.
  static std::string plain_message(std::string verbose);

  explicit StandbyWatch(Session& session);
  ~StandbyWatch() override;

  [[nodiscard]] bool was_cancelled() const { return cancelled_; }

 private:
  bool operator()(const char* notice) noexcept override;

  Session& session_;
  bool cancelled_ = false;
};

// Blocks. The connection that it returns never reconnects.
std::unique_ptr<pqxx::connection> connect(const std::string& conninfo);

// Sends the arguments apart from the statement, which is the prepared one of that name if a name is given.
pqxx::result exec_bound(pqxx::transaction_base& transaction, const std::string& sql,
                        const std::vector<Argument>& arguments, const std::string& name = {});

// The same in a caller's transaction, with the care that libpqxx takes only of statements without arguments.
pqxx::result exec_inside(pqxx::transaction_base& transaction, const Call& call);

// Inside a catch block: throws the purse::Error that libpqxx's exception stands for, with this message.
[[noreturn]] void rethrow_as_error(const std::string& message, bool connection_open);

}  // namespace purse::detail
