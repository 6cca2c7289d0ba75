// The calls that a Client and a Transaction share. Each is the SQL function of the same name.
#pragma once

#include <cstdint>
#include <optional>
#include <purse/types.hpp>
#include <string>
#include <vector>

namespace pqxx {
class dbtransaction;
class result;
class transaction_base;
}  // namespace pqxx

namespace purse {

namespace detail {
struct Call;
}

class Verbs {
 public:
  Verbs(const Verbs&) = delete;
  Verbs& operator=(const Verbs&) = delete;
  virtual ~Verbs() = default;

  Receipt place_order(const Order& order);
  Receipt place_order(const std::string& user_id, std::int64_t amount, const std::string& idem_key,
                      const std::string& body_hash);
  std::vector<Receipt> place_orders(const std::vector<Order>& orders, bool all_or_nothing = false);
  Receipt credit_wallet(const Credit& credit);
  Receipt credit_wallet(const std::string& user_id, std::int64_t amount, const std::string& idem_key);
  Receipt grant_credit(const Grant& grant);
  Receipt revoke_credit(const Revocation& revocation);
  Receipt redate_credit(const CreditRedating& redating);
  Receipt redate_category(const CategoryRedating& redating);
  Receipt set_allowance(const Allowance& allowance);
  Receipt refund_order(const Refund& refund);
  Receipt hold_order(const Hold& hold);
  Receipt renew_hold(const Renewal& renewal);
  Receipt capture_order(const Capture& capture);
  Receipt finish_order(const Finish& finish);
  Receipt void_order(const Void& request);
  Receipt bill_usage(const Usage& usage);
  Receipt transfer_funds(const Transfer& transfer);
  Receipt pay_order(const Payment& payment);
  Receipt refund_payment(const PaymentRefund& refund);

  std::optional<Wallet> get_wallet(const std::string& user_id, const std::string& asset = default_asset);
  Wallet open_wallet(const std::string& user_id, const std::string& asset = default_asset);
  std::optional<std::int64_t> balance_at(const std::string& user_id, Time at,
                                         const std::string& asset = default_asset);
  std::string body_hash(const std::string& json);

  // Limits. These take no key, so a removal that is retried after a lost reply may find none and say false.
  std::optional<LimitState> set_limit(const Limit& limit);
  bool remove_limit(const std::string& user_id, const std::string& name,
                    const std::string& asset = default_asset);

  // The outbox.
  void subscribe(const std::string& consumer);
  void unsubscribe(const std::string& consumer);
  std::vector<Event> poll_events(const std::string& consumer, int max_events = 100);
  void ack_events(const std::string& consumer, const std::vector<std::int64_t>& ids);

  // Administration.
  std::optional<Wallet> freeze_wallet(const std::string& user_id, const std::string& asset = default_asset);
  std::optional<Wallet> unfreeze_wallet(const std::string& user_id, const std::string& asset = default_asset);
  std::optional<Wallet> allow_overdraft(const std::string& user_id, std::int64_t amount,
                                        const std::string& asset = default_asset);
  Receipt adjust_wallet(const Adjustment& adjustment);
  void redact(const std::string& user_id);
  void grant_access(const std::string& role, const std::string& level);
  std::vector<Discrepancy> reconcile();
  std::vector<SettlementDay> settlement(const std::string& from_day, const std::string& to_day,
                                        const std::string& time_zone = "UTC");

 protected:
  Verbs() = default;

 private:
  virtual pqxx::result rows(const detail::Call& call) = 0;
  virtual std::vector<Receipt> receipts(const detail::Call& call) = 0;
};

// Runs verbs inside the caller's own transaction, once each: no retry and no deadline.
// A receipt is final when that transaction commits.
//
//   pqxx::work work(connection);
//   purse::require_ok(purse::Transaction(work).place_order("42", 7000, "order-1", "hash"));
//   purse::commit(work);
class Transaction : public Verbs {
 public:
  explicit Transaction(pqxx::dbtransaction& transaction);

  // Holds the wallet until the transaction ends. Throws Contended if it stays busy.
  std::optional<Wallet> lock_wallet(const std::string& user_id, const std::string& asset = default_asset);

  // For statements of your own.
  [[nodiscard]] pqxx::transaction_base& sql() const { return *transaction_; }

 protected:
  explicit Transaction(pqxx::transaction_base* transaction);

 private:
  pqxx::result rows(const detail::Call& call) override;
  std::vector<Receipt> receipts(const detail::Call& call) override;

  pqxx::transaction_base* transaction_;
  int backend_;  // the server process that the transaction lives in
};

// As transaction.commit(), but on the SQL edition too it throws pqxx::in_doubt_error if the wait for the
// synchronous standby is cancelled. It leaves the connection's verbosity at normal.
void commit(pqxx::dbtransaction& transaction);

}  // namespace purse
