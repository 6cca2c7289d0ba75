// The server's calendar arithmetic, for the periods of allowances and the windows of limits.
#pragma once

#include "server/value.h"

namespace purse::pg {

// Months and days are counted on the zone's calendar. Raises for a time out of range or an unknown zone.
Time calendar_period_start(const Schedule& schedule, std::int64_t period);

Every every_of(Datum interval);
Value interval_value(const Every& every);

}  // namespace purse::pg
