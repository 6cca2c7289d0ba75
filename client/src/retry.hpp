// The one retry policy: which failures are tried again, when, and how a call that gives up ends.
#pragma once

#include <exception>
#include <functional>
#include <mutex>
#include <optional>
#include <purse/client.hpp>
#include <string>

#include "alarm.hpp"

namespace purse::detail {

// Why an attempt did not settle its call.
struct Setback {
  std::optional<RetryReason> reason;  // none if trying again cannot help
  Duration retry_after{0};
  std::exception_ptr error{};  // null if the attempt ended in a receipt
};

// Inside a catch block: the setback that the exception amounts to.
Setback current_setback();

// How far a call has come.
struct Progress {
  Deadline deadline;
  int retries = 0;
  bool in_doubt = false;  // an attempt may have committed, and no receipt has told since
};

class Retrier {
 public:
  using Attempt = std::function<std::optional<Setback>(Progress&)>;

  explicit Retrier(const Options& options);

  [[nodiscard]] const RetryPolicy& policy() const { return policy_; }

  // Repeats `attempt` until it reports no setback, or ends through give_up().
  void persist(const std::string& idem_key, const Attempt& attempt, Duration extra_time = {});

  // The pause before the next attempt; none unless the policy allows one that has `needed` time to run.
  std::optional<Duration> plan_retry(Progress& progress, const Setback& setback, const std::string& idem_key,
                                     Duration needed);

  // Throws what the call ends with. Returns if the last receipt is the answer.
  void give_up(const Progress& progress, const Setback& setback, const std::string& idem_key);

  [[nodiscard]] Counters counters() const;

 private:
  void count(std::uint64_t Counters::*counter);

  const RetryPolicy policy_;
  const std::function<void(const Retry&)> hook_;
  mutable std::mutex mutex_;
  Counters counters_;
};

}  // namespace purse::detail
