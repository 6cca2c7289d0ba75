// When periods and windows start. The server's own + on timestamptz does the arithmetic, and no function of
// pg_purse is asked.
#pragma once

#include "calls.h"
#include "run.h"

namespace workload {

struct Period {
  Time starts_at = 0;
  // For the summary.
  bool month_too_short = false;
  bool on_leap_day = false;
};

// Comes before the others, which only one thread may call.
void open_calendar(Run& run);

// anchor + number * every. Without an anchor, that is a limit's default one.
Period period(const Schedule& schedule, std::int64_t number);

// The number of the last period to start by then.
std::int64_t period_at(const Schedule& schedule, Time moment);

}  // namespace workload
