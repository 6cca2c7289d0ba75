// The client: a pool of connections and one retry policy, safe to share between threads.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <purse/errors.hpp>
#include <purse/types.hpp>
#include <purse/verbs.hpp>
#include <string>
#include <vector>

namespace purse {

namespace detail {
struct Runtime;
}

struct RetryPolicy {
  int max_attempts = 10;       // the first one included
  Duration deadline{10'000};   // for the whole call: pool, connecting, attempts and pauses
  Duration first_backoff{20};  // doubles with each retry; a pause is 50% to 100% of it
  Duration max_backoff{1'000};
};

enum class RetryReason {
  busy,             // the wallet was contended
  stale_version,    // the wallet changed while decide_order was deciding
  conflict,         // serialization failure, deadlock or lock timeout
  unreachable,      // the attempt wrote nothing
  outcome_unknown,  // a lost connection or a cancel, when the attempt may have committed
};

struct Retry {
  int count = 0;  // 1 for a call's first retry
  RetryReason reason = RetryReason::busy;
  Duration pause{0};
  std::string idem_key;
};

struct Options {
  std::size_t pool_size = 10;
  RetryPolicy retry{};
  // Runs before each retry, on any thread. What it throws is ignored.
  std::function<void(const Retry&)> on_retry{};
  // Faster, but not for a pooler that cannot carry prepared statements.
  bool prepare_statements = false;
};

// Totals since the client was made.
struct Counters {
  std::uint64_t contention_retries = 0;
  std::uint64_t connection_retries = 0;
  std::uint64_t contended = 0;        // calls that gave up: busy, stale_version or Contended
  std::uint64_t unreachable = 0;      // calls that threw Unreachable
  std::uint64_t outcome_unknown = 0;  // calls that threw OutcomeUnknown
};

// The part of an order that is known before the wallet is read.
struct Intent {
  std::string user_id;
  std::string idem_key;
  std::string body_hash;
  std::string asset = default_asset;
  std::optional<std::string> order_ref{};
};

// The rest of it.
struct Decision {
  std::int64_t amount = 0;
  std::optional<std::string> details{};
};

// May run several times for one order, so it must have no side effects.
using Decide = std::function<std::optional<Decision>(const Wallet&)>;

enum class Strategy {
  automatic,   // serialised while the wallet is hot, otherwise optimistic
  optimistic,  // expected_version; stale_version after three retries
  serialised,  // lock_wallet
};

struct LeaseOptions {
  Duration wait{3'000};       // for the names; then Contended
  Duration ttl{5'000};        // how long the lease outlives a holder that died
  Duration max_hold{60'000};  // the limit for the work, and for a holder that is paused or cut off
};

// The transaction that with_lease runs its function in.
class Lease : public Transaction {
 public:
  // A fencing token: a later holder of the same name has a higher one.
  [[nodiscard]] std::int64_t token() const { return token_; }

  // Once true, the transaction cannot commit. Long work should check it and stop.
  [[nodiscard]] bool lost() const { return *lost_; }

 private:
  friend class Client;
  Lease(pqxx::transaction_base* transaction, std::int64_t token, const std::atomic<bool>* lost)
      : Transaction(transaction), token_(token), lost_(lost) {}

  std::int64_t token_;
  const std::atomic<bool>* lost_;
};

// Each call is a transaction of its own, retried with the same key.
class Client : public Verbs {
 public:
  // Takes a libpq connection string or URI; the PG* environment fills in the rest.
  // Connects on first use.
  explicit Client(const std::string& conninfo = {}, const Options& options = {});
  ~Client() override;

  // Reads the wallet, asks `decide`, and places the order on the wallet that `decide` saw.
  // Returns nothing if `decide` did. A key that is already spent replays its receipt.
  // A decision of 0 places a free order. It takes two round trips, or three if serialised. It then keeps the
  // wallet for at most the retry deadline and a second, by idle_in_transaction_session_timeout.
  std::optional<Receipt> decide_order(const Intent& intent, const Decide& decide,
                                      Strategy strategy = Strategy::automatic);

  // Runs `work` at most once, holding all `names`, in a transaction that commits when it returns
  // and rolls back when it throws. Throws Contended or LeaseLost, having committed nothing.
  // The watchdog renews the lease every third of `ttl`. The retry deadline applies once to acquiring, on top
  // of `wait`, and once to committing; a commit whose reply is lost is OutcomeUnknown. The server ends the
  // transaction `max_hold` and a second after its last statement, by idle_in_transaction_session_timeout.
  void with_lease(const std::vector<std::string>& names, const LeaseOptions& options,
                  const std::function<void(Lease&)>& work);

  // Books what is due.
  void maintain();

  [[nodiscard]] Counters counters() const;

 private:
  friend class Batcher;
  pqxx::result rows(const detail::Call& call) override;
  std::vector<Receipt> receipts(const detail::Call& call) override;

  std::unique_ptr<detail::Runtime> runtime_;
};

}  // namespace purse
