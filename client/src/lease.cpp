// with_lease: acquire | BEGIN, pin | the caller's work | pin again, COMMIT | release.
//
// The watchdog only warns. What keeps a lapsed holder from committing is the second pin, on the server; it
// also fails if the work swallowed an SQL error, where a bare COMMIT would roll back and report success.
#include <algorithm>
#include <purse/client.hpp>

#include "runtime.hpp"

namespace purse {
namespace {

using detail::Call;
using detail::Clock;
using detail::Deadline;
using detail::Effect;
using detail::Loan;

// Renews a lease until it is stopped. If the lease is lost, it sets the flag and cuts the holder's
// connection, which rolls the work back and lets the next holder in.
class Watchdog {
 public:
  Watchdog(detail::Runtime& runtime, detail::Connection& holder, std::int64_t token,
           const LeaseOptions& options)
      : pool_(runtime.renewals),
        token_(token),
        options_(options),
        renewal_time_(std::min(options.ttl / 3, runtime.retrier.policy().deadline)),
        thread_([this, &holder] {
          keep_until_stopped_or_lost();
          const std::lock_guard lock(mutex_);
          if (stopping_) return;
          lost_ = true;
          holder.cut();
        }) {}
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;

  ~Watchdog() {
    stop();
    thread_.join();
  }

  // Once this returns, the flag and the holder's connection are left alone. It does not wait for a renewal.
  void stop() {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
    stop_.notify_one();
  }

  [[nodiscard]] const std::atomic<bool>& lost() const { return lost_; }

 private:
  void keep_until_stopped_or_lost() {
    const Deadline hold_ends = Clock::now() + options_.max_hold;
    Deadline lapses = std::min(hold_ends, Clock::now() + options_.ttl);
    Duration pause = options_.ttl / 3;
    while (!stopped_before(std::min(lapses, Clock::now() + pause))) {
      const Deadline sent = Clock::now();
      if (sent >= lapses) return;
      try {
        if (!renew(std::min(lapses, sent + renewal_time_))) return;
        lapses = std::min(hold_ends, sent + options_.ttl);
        pause = options_.ttl / 3;
      } catch (const std::exception&) {
        pause = options_.ttl / 20;  // the lease stands until it lapses
      }
    }
  }

  bool renew(Deadline deadline) {
    const Call call{"SELECT purse.renew_lease($1, $2)::integer",
                    {detail::number(token_), detail::interval(options_.ttl)},
                    Effect::reads};
    return detail::to_number(Loan(pool_, deadline).run(call)) == 1;
  }

  bool stopped_before(Deadline time) {
    std::unique_lock lock(mutex_);
    return stop_.wait_until(lock, time, [this] { return stopping_; });
  }

  detail::Pool& pool_;
  const std::int64_t token_;
  const LeaseOptions options_;
  const Duration renewal_time_;  // leaves time to try again on a new connection
  std::atomic<bool> lost_{false};
  std::mutex mutex_;
  std::condition_variable stop_;
  bool stopping_ = false;
  std::thread thread_;
};

// A lease and the connection that holds it. Destroying it rolls back what is uncommitted, and then releases.
class Tenure {
 public:
  Tenure(detail::Runtime& runtime, const LeaseOptions& options, Deadline deadline)
      : runtime_(runtime), options_(options), loan_(runtime.pool, deadline), deadline_(deadline) {}
  Tenure(const Tenure&) = delete;
  Tenure& operator=(const Tenure&) = delete;

  ~Tenure() {
    if (!token_) return;
    finish_work();
    loan_.roll_back();
    try {
      const Call release{"SELECT purse.release_lease($1)", {detail::number(token_)}, Effect::reads};
      if (loan_.connection().usable()) {
        loan_.run(release);
      } else {
        Loan(runtime_.renewals, std::min(deadline_, Clock::now() + options_.ttl)).run(release);
      }
    } catch (const std::exception&) {
      // The lease lapses by itself.
    }
  }

  // A lease whose reply is lost lapses too, so nothing here leaves an outcome in doubt.
  bool acquire(const detail::Argument& names, Duration wait) {
    token_ = detail::to_number(loan_.run({"SELECT purse.acquire_lease($1, $2, $3)",
                                          {names, detail::interval(wait), detail::interval(options_.ttl)},
                                          Effect::reads}));
    if (!token_) return false;
    loan_.begin(pin(), Effect::reads, Clock::now() + options_.max_hold);
    return true;
  }

  [[nodiscard]] std::int64_t token() const { return token_.value(); }

  // While the caller's work runs, the watchdog takes the place of the deadline. Returns its flag.
  const std::atomic<bool>& start_work() {
    watchdog_ = std::make_unique<Watchdog>(runtime_, loan_.connection(), token(), options_);
    working_ = true;
    loan_.set_deadline(Clock::now() + options_.max_hold + runtime_.retrier.policy().deadline);
    return watchdog_->lost();
  }

  void finish_work() {
    if (!std::exchange(working_, false)) return;
    watchdog_->stop();
    deadline_ = Clock::now() + runtime_.retrier.policy().deadline;
    loan_.set_deadline(deadline_);
  }

  detail::Connection& connection() { return loan_.connection(); }

  void commit() { loan_.commit("", pin() + "; "); }

 private:
  [[nodiscard]] std::string pin() const { return "SELECT purse.pin_lease(" + std::to_string(token()) + ")"; }

  detail::Runtime& runtime_;
  const LeaseOptions options_;
  std::unique_ptr<Watchdog> watchdog_;  // joined last, so that a renewal that hangs keeps nothing locked
  Loan loan_;
  Deadline deadline_;
  std::optional<std::int64_t> token_;
  bool working_ = false;
};

void check_range(const char* name, Duration value, Duration least, int most_days) {
  if (value >= least && value <= std::chrono::hours(24 * most_days)) return;
  throw InvalidArgument(std::string(name) + " must be between " + std::to_string(least.count()) + " ms and " +
                        std::to_string(24 * most_days) + " hours");
}

std::unique_ptr<Tenure> acquire(detail::Runtime& runtime, const std::vector<std::string>& names,
                                const LeaseOptions& options) {
  detail::Array array("names");
  for (const std::string& name : names) array.add(name);
  const detail::Argument all_names = array.finish();
  const Deadline wait_ends = Clock::now() + options.wait;

  std::unique_ptr<Tenure> held;
  const auto attempt = [&](detail::Progress& progress) {
    auto tenure = std::make_unique<Tenure>(runtime, options, progress.deadline);
    const auto wait = std::max(Duration(0), std::chrono::ceil<Duration>(wait_ends - Clock::now()));
    if (tenure->acquire(all_names, wait)) held = std::move(tenure);
    return std::nullopt;
  };
  runtime.retrier.persist("", attempt, options.wait);
  if (!held) {
    const auto error = std::make_exception_ptr(Contended("someone else holds the lease"));
    runtime.retrier.give_up({}, {RetryReason::busy, {}, error}, "");
  }
  return held;
}

}  // namespace

void Client::with_lease(const std::vector<std::string>& names, const LeaseOptions& options,
                        const std::function<void(Lease&)>& work) {
  check_range("wait", options.wait, Duration(0), 1);
  check_range("ttl", options.ttl, Duration(1), 90);
  check_range("max_hold", options.max_hold, Duration(1), 90);
  const std::unique_ptr<Tenure> tenure = acquire(*runtime_, names, options);

  const std::atomic<bool>& lost = tenure->start_work();
  try {
    // To libpqxx this is no transaction, so the work has no commit() that would pass by the second pin.
    const auto statements = tenure->connection().open_statements();
    Lease lease(statements.get(), tenure->token(), &lost);
    work(lease);
  } catch (...) {
    if (!lost) throw;
  }
  tenure->finish_work();
  if (lost) throw LeaseLost("the lease was lost, and its transaction rolled back");

  try {
    tenure->commit();
  } catch (const std::exception&) {
    runtime_->retrier.give_up({}, detail::current_setback(), "");
  }
}

}  // namespace purse
