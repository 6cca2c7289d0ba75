// Once an attempt may have committed, only a receipt that rests on the key can clear the doubt. A later
// `busy` or error says nothing about that attempt, so the call then ends as OutcomeUnknown.
#include "retry.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <thread>

namespace purse::detail {
namespace {

bool is_contention(RetryReason reason) {
  return reason != RetryReason::unreachable && reason != RetryReason::outcome_unknown;
}

Duration backoff(const RetryPolicy& policy, int retries) {
  thread_local std::minstd_rand random(std::random_device{}());
  const double doubled = std::ldexp(static_cast<double>(policy.first_backoff.count()), std::min(retries, 40));
  const auto most = std::llround(std::min(doubled, static_cast<double>(policy.max_backoff.count())));
  return Duration(std::uniform_int_distribution<Duration::rep>((most + 1) / 2, most)(random));
}

std::string describe(const Setback& setback) {
  if (!setback.error) return "the wallet is busy";
  try {
    std::rethrow_exception(setback.error);
  } catch (const std::exception& error) {
    return error.what();
  } catch (...) {
    return "an exception";
  }
}

}  // namespace

Setback current_setback() {
  Setback setback{std::nullopt, {}, std::current_exception()};
  try {
    throw;
  } catch (const OutcomeUnknown&) {
    setback.reason = RetryReason::outcome_unknown;
  } catch (const Unreachable&) {
    setback.reason = RetryReason::unreachable;
  } catch (const Contended& error) {
    setback.reason = error.sqlstate() == "PU011" ? RetryReason::busy : RetryReason::conflict;
  } catch (...) {
    setback.reason = std::nullopt;
  }
  return setback;
}

Retrier::Retrier(const Options& options) : policy_(options.retry), hook_(options.on_retry) {
  constexpr std::chrono::hours day(24);
  if (policy_.max_attempts < 1) throw InvalidArgument("retry.max_attempts must be at least 1");
  if (policy_.deadline <= Duration(0) || policy_.deadline > day) {
    throw InvalidArgument("retry.deadline must be above zero and at most a day");
  }
  if (policy_.first_backoff < Duration(0)) throw InvalidArgument("retry.first_backoff must not be negative");
  if (policy_.max_backoff < Duration(0) || policy_.max_backoff > day) {
    throw InvalidArgument("retry.max_backoff must be between zero and a day");
  }
}

void Retrier::persist(const std::string& idem_key, const Attempt& attempt, Duration extra_time) {
  Progress progress{Clock::now() + policy_.deadline + extra_time};
  for (;;) {
    std::optional<Setback> setback;
    try {
      setback = attempt(progress);
    } catch (...) {
      setback = current_setback();
    }
    if (!setback) return;
    const auto pause = plan_retry(progress, *setback, idem_key, policy_.deadline / 10);
    if (!pause) return give_up(progress, *setback, idem_key);
    std::this_thread::sleep_for(*pause);
  }
}

std::optional<Duration> Retrier::plan_retry(Progress& progress, const Setback& setback,
                                            const std::string& idem_key, Duration needed) {
  if (setback.reason == RetryReason::outcome_unknown) progress.in_doubt = true;
  if (!setback.reason || progress.retries >= policy_.max_attempts - 1) return std::nullopt;

  // The writer that made a version stale has already committed, so there is nothing to wait for.
  const Duration pause = setback.reason == RetryReason::stale_version
                             ? Duration(0)
                             : std::max(setback.retry_after, backoff(policy_, progress.retries));
  if (Clock::now() + pause + needed >= progress.deadline) return std::nullopt;

  ++progress.retries;
  count(is_contention(*setback.reason) ? &Counters::contention_retries : &Counters::connection_retries);
  try {
    if (hook_) hook_({progress.retries, *setback.reason, pause, idem_key});
  } catch (...) {
    // A failure to log must not change a payment's outcome.
  }
  return pause;
}

void Retrier::give_up(const Progress& progress, const Setback& setback, const std::string& idem_key) {
  if (progress.in_doubt || setback.reason == RetryReason::outcome_unknown) {
    count(&Counters::outcome_unknown);
    throw OutcomeUnknown("outcome unknown: " + describe(setback), idem_key);
  }
  if (setback.reason) count(is_contention(*setback.reason) ? &Counters::contended : &Counters::unreachable);
  if (setback.error) std::rethrow_exception(setback.error);
}

void Retrier::count(std::uint64_t Counters::*counter) {
  const std::lock_guard lock(mutex_);
  ++(counters_.*counter);
}

Counters Retrier::counters() const {
  const std::lock_guard lock(mutex_);
  return counters_;
}

}  // namespace purse::detail
