// An allowance's periods and a limit's windows. The server does the arithmetic on dates.
#pragma once

#include "core/request.h"

namespace purse::core {

class Calendar {  // NOLINT(cppcoreguidelines-virtual-class-destructor)
 public:
  // Period 0 starts at the anchor, and `period` may be negative.
  virtual Time period_start(const Schedule& schedule, std::int64_t period) = 0;

  // The last period that has started by then.
  std::int64_t period_at(const Schedule& schedule, Time moment) {
    constexpr Duration kAverageMonth = 2629746 * kSecond;
    const Every& every = schedule.every;
    const Total length = Total{every.months} * kAverageMonth + Total{every.days} * kDay + every.elapsed;
    auto period = static_cast<std::int64_t>((Total{moment} - schedule.anchor) / std::max<Total>(length, 1));
    while (period_start(schedule, period) > moment) --period;
    while (period_start(schedule, period + 1) <= moment) ++period;
    return period;
  }
};

}  // namespace purse::core
