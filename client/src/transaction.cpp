// Runs each call once, inside a transaction that someone else commits.
#include <purse/verbs.hpp>

#include "driver.hpp"

namespace purse {

Transaction::Transaction(pqxx::dbtransaction& transaction) : Transaction(&transaction) {}

Transaction::Transaction(pqxx::transaction_base* transaction)
    : transaction_(transaction), backend_(transaction->conn().backendpid()) {}

std::optional<Wallet> Transaction::lock_wallet(const std::string& user_id, const std::string& asset) {
  return detail::to_wallet(rows(detail::lock_wallet_call(user_id, asset)));
}

pqxx::result Transaction::rows(const detail::Call& call) {
  const auto same_session = [this] {
    return transaction_->conn().is_open() && transaction_->conn().backendpid() == backend_;
  };
  // A connection that libpqxx has opened anew has no transaction, and the call would commit by itself.
  if (!same_session()) throw Unreachable("the transaction's connection is lost");
  try {
    return detail::exec_inside(*transaction_, call);
  } catch (const std::exception& error) {
    detail::rethrow_as_error(error.what(), same_session());
  }
}

std::vector<Receipt> Transaction::receipts(const detail::Call& call) {
  return detail::to_receipts(rows(call));
}

void commit(pqxx::dbtransaction& transaction) {
  detail::StandbyWatch standby(transaction.conn());
  transaction.commit();
  if (standby.was_cancelled()) throw pqxx::in_doubt_error(detail::StandbyWatch::message);
}

}  // namespace purse
