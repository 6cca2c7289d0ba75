// The one policy for errors: which are expected, and for how long to keep trying.
#include "run.h"

namespace workload {
namespace {

constexpr Time patience = 180 * second;

}  // namespace

std::string prefix_of(const Options& options) { return "seed" + std::to_string(options.seed) + "-"; }

void give_up(Run& run, const std::string& problem) {
  const std::lock_guard<std::mutex> guard(run.mutex);
  run.history.problems.push_back(problem);
  run.stopping = true;
}

bool recover(Run& run, Connection& connection, const SqlError& error, Time since) {
  const bool outage = error.is_outage() || run.options.tolerated.count(error.sqlstate()) > 0;
  if (!outage && !error.is_rollback()) {
    throw std::runtime_error(std::string("unexpected error ") + error.what());
  }
  if (stopwatch() - since > patience) {
    throw std::runtime_error(std::string("still failing after three minutes: ") + error.what());
  }
  {
    const std::lock_guard<std::mutex> guard(run.mutex);
    ++run.history.errors[error.sqlstate()];
    if (outage) run.history.outages.insert(clock_now());
  }
  connection.abandon_transaction();
  if (outage) pause_for(100 * millisecond);
  return outage;
}

void persist(Run& run, Connection& connection, const std::function<void()>& action) {
  const Time since = stopwatch();
  for (;;) {
    try {
      action();
      return;
    } catch (const SqlError& error) {
      recover(run, connection, error, since);
    }
  }
}

}  // namespace workload
