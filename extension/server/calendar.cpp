#include "server/calendar.h"

#include "core/calendar.h"

namespace purse::pg {
namespace {

Every times(const Every& every, std::int64_t n) {
  Every product;
  if (std::min<Duration>({every.months, every.days, every.elapsed}) < 0 ||
      std::max<Duration>({every.months, every.days, every.elapsed}) == 0 ||
      __builtin_mul_overflow(every.months, n, &product.months) ||
      __builtin_mul_overflow(every.days, n, &product.days) ||
      __builtin_mul_overflow(every.elapsed, n, &product.elapsed)) {
    ereport(ERROR, errcode(ERRCODE_DATETIME_VALUE_OUT_OF_RANGE), errmsg("every is out of range"));
  }
  return product;
}

struct ServerCalendar final : Calendar {  // NOLINT(cppcoreguidelines-virtual-class-destructor)
  Time period_start(const Schedule& schedule, std::int64_t period) override {
    return calendar_period_start(schedule, period);
  }
};

Schedule schedule_argument(FunctionCallInfo fcinfo) {
  return {PG_GETARG_TIMESTAMPTZ(0), every_of(PG_GETARG_DATUM(1)), text_view(PG_GETARG_DATUM(2))};
}

}  // namespace

Time calendar_period_start(const Schedule& schedule, std::int64_t period) {
  CHECK_FOR_INTERRUPTS();
  const Datum later = interval_value(times(schedule.every, period)).datum;
  // Through the zone and back, an anchor in a repeated hour would move.
  if (period == 0) return schedule.anchor;
  const Datum anchor = TimestampTzGetDatum(schedule.anchor);
  if (schedule.every.elapsed > 0)
    return DatumGetTimestamp(DirectFunctionCall2(timestamp_pl_interval, anchor, later));
  const Datum zone = PointerGetDatum(
      cstring_to_text_with_len(schedule.time_zone.data(), static_cast<int>(schedule.time_zone.size())));
  const Datum local =
      DirectFunctionCall2(timestamp_pl_interval, DirectFunctionCall2(timestamptz_zone, zone, anchor), later);
  return DatumGetTimestampTz(DirectFunctionCall2(timestamp_zone, zone, local));
}

Every every_of(Datum interval) {
  const Interval* given = DatumGetIntervalP(interval);
  return {given->month, given->day, given->time};
}

Value interval_value(const Every& every) {
  return {INTERVALOID, IntervalPGetDatum(&make<Interval>(Interval{every.elapsed, every.days, every.months})),
          false};
}

PURSE_FUNCTION(period_start) {
  PG_RETURN_TIMESTAMPTZ(calendar_period_start(schedule_argument(fcinfo), PG_GETARG_INT64(3)));
}

PURSE_FUNCTION(period_at) {
  if (TIMESTAMP_NOT_FINITE(PG_GETARG_TIMESTAMPTZ(0))) {
    ereport(ERROR, errcode(ERRCODE_DATETIME_VALUE_OUT_OF_RANGE), errmsg("anchor must be finite"));
  }
  PG_RETURN_INT64(ServerCalendar().period_at(schedule_argument(fcinfo), PG_GETARG_TIMESTAMPTZ(3)));
}

}  // namespace purse::pg
