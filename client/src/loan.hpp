// A pooled connection, borrowed until a deadline. It knows which lost replies leave an outcome unknown.
#pragma once

#include <memory>
#include <string>

#include "pool.hpp"

namespace purse::detail {

// A preamble that lowers a timeout setting for the current transaction, unless it is already lower.
std::string cap_setting(const char* setting, Duration limit);

class Loan {
 public:
  Loan(Pool& pool, Deadline deadline);
  Loan(const Loan&) = delete;
  Loan& operator=(const Loan&) = delete;
  ~Loan();  // rolls back an open transaction

  // Outside begin() and commit(), the call commits by itself.
  pqxx::result run(const Call& call, const std::string& preamble = {});

  // Opens a transaction and runs its first call, in one round trip. The server ends the transaction if it
  // then hears nothing until `abandoned`: a host that is cut off would otherwise keep its locks for hours.
  pqxx::result begin(const Call& call, Deadline abandoned);
  void commit(const std::string& idem_key, const std::string& preamble = {});
  void roll_back() noexcept;

  [[nodiscard]] Deadline deadline() const { return deadline_; }
  void set_deadline(Deadline deadline);
  Connection& connection() { return *connection_; }

 private:
  Pool& pool_;
  std::unique_ptr<Connection> connection_;
  Deadline deadline_;
  bool in_transaction_ = false;
};

}  // namespace purse::detail
