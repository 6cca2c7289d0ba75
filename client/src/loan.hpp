// A pooled connection, borrowed until a deadline. It knows which lost replies leave an outcome unknown.
#pragma once

#include <memory>
#include <string>

#include "pool.hpp"

namespace purse::detail {

// An SQL condition, always true, that lowers a timeout for the current transaction unless it is already
// lower.
std::string cap_setting(const char* setting, Duration limit);

class Loan {
 public:
  Loan(Pool& pool, Deadline deadline);
  Loan(const Loan&) = delete;
  Loan& operator=(const Loan&) = delete;
  ~Loan();  // rolls back an open transaction

  // Outside begin() and commit(), the call commits by itself. `caps` replaces the limit that the
  // deadline puts on a wait for the wallet.
  pqxx::result run(const Call& call, const std::string& caps = {});

  // Opens a transaction and runs its first statement, in one round trip. The server ends the transaction if
  // it then hears nothing until `abandoned`: a host that is cut off would otherwise keep its locks for hours.
  pqxx::result begin(const std::string& statement, Effect effect, Deadline abandoned);
  void commit(const std::string& idem_key, const std::string& preamble = {});
  void roll_back() noexcept;

  [[nodiscard]] Deadline deadline() const { return deadline_; }
  void set_deadline(Deadline deadline);
  Connection& connection() { return *connection_; }

 private:
  template <typename Send>
  pqxx::result deliver(Effect effect, const std::string& idem_key, const Send& send);

  Pool& pool_;
  std::unique_ptr<Connection> connection_;
  Deadline deadline_;
  bool in_transaction_ = false;
};

}  // namespace purse::detail
