// Read, decide, order. Either way the order names the version that was read; serialised, it cannot be stale.
//
//   optimistic:  get_wallet | decide | place_order                       two round trips
//   serialised:  BEGIN, lock_wallet | decide | place_order | COMMIT      three
#include <purse/client.hpp>

#include "runtime.hpp"

namespace purse {
namespace {

using detail::Loan;
using detail::Progress;
using detail::Setback;

constexpr int max_stale_retries = 3;

class DecidedOrder {
 public:
  DecidedOrder(detail::Runtime& runtime, const Intent& intent, const Decide& decide, Strategy strategy)
      : runtime_(runtime), intent_(intent), decide_(decide), strategy_(strategy) {}

  std::optional<Receipt> place() {
    runtime_.retrier.persist(intent_.idem_key, [this](Progress& progress) { return attempt(progress); });
    return receipt_;
  }

 private:
  std::optional<Setback> attempt(Progress& progress) {
    Loan loan(runtime_.pool, progress.deadline);
    try {
      // An order that may have committed must be settled before another is decided on.
      receipt_ = progress.in_doubt ? send_or_replay(loan) : read_and_order(loan);
    } catch (const Contended& error) {
      if (error.sqlstate() != "PU011") throw;
      receipt_ = Receipt{Status::busy};
    }
    if (receipt_ && receipt_->status == Status::busy)
      return Setback{RetryReason::busy, receipt_->retry_after};
    progress.in_doubt = false;
    if (!receipt_ || receipt_->status != Status::stale_version) return std::nullopt;
    if (++stale_ > max_stale_retries) progress.retries = runtime_.retrier.policy().max_attempts;
    return Setback{RetryReason::stale_version};
  }

  std::optional<Receipt> read_and_order(Loan& loan) {
    const bool automatic = strategy_ == Strategy::automatic;
    bool locked =
        automatic ? runtime_.hot.contains(intent_.user_id, intent_.asset) : strategy_ == Strategy::serialised;
    std::optional<Wallet> wallet = read(loan, locked);
    if (automatic && !locked && wallet && wallet->hot) {
      locked = true;
      wallet = read(loan, locked);
    }
    if (!wallet) return Receipt{Status::unknown_wallet};
    if (automatic && locked) runtime_.hot.note(*wallet);

    // A replay is committed too: that is when the SQL edition waits for the standby to have the order.
    const auto committed = [&](const std::optional<Receipt>& receipt) {
      if (locked && receipt) loan.commit(intent_.idem_key);
      return receipt;
    };

    // A repeated call sees the wallet after its own order, and may well decide otherwise, or fail to.
    std::optional<Decision> decision;
    try {
      decision = decide_(*wallet);
      if (decision && decision->amount < 0) throw InvalidArgument("amount must be at least 0", "22023");
    } catch (...) {
      if (auto first = replay(loan, wallet->version)) return committed(first);
      throw;
    }
    if (!decision) return committed(replay(loan, wallet->version));
    set_order(*decision, wallet->version);
    return committed(send_or_replay(loan));
  }

  std::optional<Wallet> read(Loan& loan, bool lock) const {
    if (!lock) return detail::to_wallet(loan.run(detail::get_wallet_call(intent_.user_id, intent_.asset)));
    detail::refuse_nul("user_id", intent_.user_id);
    detail::refuse_nul("asset", intent_.asset);
    const std::string statement = "SELECT * FROM lock_wallet(" + loan.connection().quote(intent_.user_id) +
                                  "::text, " + loan.connection().quote(intent_.asset) + ")";
    return detail::to_wallet(loan.begin(statement, detail::Effect::locks_wallet, loan.deadline()));
  }

  Receipt send_or_replay(Loan& loan) {
    const Receipt receipt = send(loan);
    if (receipt.status != Status::key_conflict) return receipt;
    return replay(loan, order_.expected_version).value_or(receipt);
  }

  // If the key was spent on an order of this user's, asks again for the amount that it was spent on.
  std::optional<Receipt> replay(Loan& loan, std::optional<std::int64_t> version) {
    const auto amount = detail::to_number(loan.run(
        {"SELECT amount FROM purse.requests WHERE user_id = $1 AND idem_key = $2 AND verb = 'place_order'",
         {detail::text("user_id", intent_.user_id), detail::text("idem_key", intent_.idem_key)},
         detail::Effect::reads}));
    if (!amount) return std::nullopt;
    set_order({*amount}, version);
    return send(loan);
  }

  void set_order(const Decision& decision, std::optional<std::int64_t> version) {
    order_ = {intent_.user_id, decision.amount,  intent_.idem_key,  intent_.body_hash,
              intent_.asset,   decision.details, intent_.order_ref, version};
  }

  Receipt send(Loan& loan) const {
    return detail::to_receipts(loan.run(detail::place_order_call(order_))).at(0);
  }

  detail::Runtime& runtime_;
  const Intent& intent_;
  const Decide& decide_;
  const Strategy strategy_;
  Order order_;  // the last one sent
  std::optional<Receipt> receipt_;
  int stale_ = 0;
};

}  // namespace

std::optional<Receipt> Client::decide_order(const Intent& intent, const Decide& decide, Strategy strategy) {
  return DecidedOrder(*runtime_, intent, decide, strategy).place();
}

}  // namespace purse
