// Transactions are plain BEGIN and COMMIT statements here, so that they can share a round trip.
#include "loan.hpp"

#include <algorithm>
#include <limits>

namespace purse::detail {
namespace {

constexpr Duration default_lock_wait{3'000};

// Near the deadline, the server must stop waiting for the wallet first: `busy` is a better answer than a cut
// connection and an unknown outcome.
std::string cap_lock_wait(Effect effect, Deadline deadline) {
  if (effect != Effect::locks_wallet) return "";
  const auto left = std::max(Duration(0), std::chrono::duration_cast<Duration>(deadline - Clock::now()));
  const Duration limit = left - std::min(left / 2, Duration(1'000));
  return limit < default_lock_wait ? cap_setting("purse.lock_wait", limit) : "";
}

// A cancel that arrives during the commit is raised after it, when the server next logs something.
bool may_follow_a_commit(const Error& error) {
  return dynamic_cast<const ConnectionLost*>(&error) != nullptr || error.sqlstate() == "57014";
}

}  // namespace

std::string cap_setting(const char* setting, Duration limit) {
  const std::string name = std::string("'") + setting + "'";
  const std::string value = "'" + std::to_string(limit.count()) + "ms'";
  // The setting is missing, or empty, in a session that has not loaded the extension yet.
  return "(SELECT count(set_config(" + name + ", " + value + ", true)) WHERE (nullif(current_setting(" +
         name + ", true), '')::interval <= " + value + ") IS NOT TRUE) >= 0";
}

// A tenth of the time is kept back, so that no statement is sent only to be cut off.
Loan::Loan(Pool& pool, Deadline deadline)
    : pool_(pool), connection_(pool.take(deadline - (deadline - Clock::now()) / 10)) {
  set_deadline(deadline);
}

Loan::~Loan() {
  roll_back();
  pool_.alarm().clear(*connection_);
  pool_.give_back(std::move(connection_));
}

void Loan::set_deadline(Deadline deadline) {
  deadline_ = deadline;
  pool_.alarm().set(*connection_, deadline);
}

template <typename Send>
pqxx::result Loan::deliver(Effect effect, const std::string& idem_key, const Send& send) {
  if (!connection_->usable() || Clock::now() >= deadline_) {
    throw Unreachable("the deadline passed, or the connection failed, before the call was sent");
  }
  try {
    return send();
  } catch (const Error& error) {
    if (in_transaction_ || effect == Effect::reads || !may_follow_a_commit(error)) throw;
    throw OutcomeUnknown(error.what(), idem_key);
  }
}

pqxx::result Loan::run(const Call& call, const std::string& caps) {
  return deliver(call.effect, call.idem_key, [&] {
    return connection_->run(call, caps.empty() ? cap_lock_wait(call.effect, deadline_) : caps);
  });
}

pqxx::result Loan::begin(const std::string& statement, Effect effect, Deadline abandoned) {
  in_transaction_ = true;
  // The extra second lets the client be the one that gives up, when it can.
  const Duration left = std::chrono::ceil<Duration>(abandoned - Clock::now()) + Duration(1'000);
  const Duration idle = std::clamp(left, Duration(1), Duration(std::numeric_limits<std::int32_t>::max()));
  // At a higher level, a wait for a lock ends in a serialization failure.
  std::string script =
      "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = " +
      std::to_string(idle.count()) + "; ";
  if (const std::string cap = cap_lock_wait(effect, deadline_); !cap.empty())
    script += "SELECT " + cap + "; ";
  return deliver(effect, "", [&] { return connection_->run_script(script + statement); });
}

void Loan::commit(const std::string& idem_key, const std::string& preamble) {
  in_transaction_ = false;
  try {
    deliver(Effect::writes, idem_key, [&] { return connection_->run_script(preamble + "COMMIT"); });
  } catch (const std::exception&) {
    in_transaction_ = true;  // the preamble may be what failed
    throw;
  }
}

void Loan::roll_back() noexcept {
  if (!std::exchange(in_transaction_, false)) return;
  try {
    deliver(Effect::reads, "", [&] { return connection_->run_script("ROLLBACK"); });
  } catch (const std::exception&) {
    connection_->cut();  // which also rolls back
  }
}

}  // namespace purse::detail
