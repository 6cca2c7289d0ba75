// The SQL entry point of set_allowance.
#include "api/requests.h"
#include "server/calendar.h"
#include "server/sql.h"

namespace purse::pg {
namespace {

Every read_every(const Argument& argument) {
  if (argument.null) return {1, 0, 0};
  const Every every = every_of(argument.datum);
  const bool in_months = every.days == 0 && 1 <= every.months && every.months <= kCenturyInMonths;
  const bool in_days = every.months == 0 && 1 <= every.days && every.days <= kCenturyInDays;
  if (every.elapsed != 0 || !(in_months || in_days)) {
    refuse("every must be whole days or whole months, not both, and at most 100 years");
  }
  return every;
}

Time read_anchor(const Argument& argument) {
  if (argument.null) return kLongAgo;
  constexpr Time kYear1 = -730119 * kDay;
  constexpr Time kYear10000 = 2921940 * kDay;
  const Time anchor = DatumGetTimestampTz(argument.datum);
  if (anchor < kYear1 || anchor >= kYear10000) refuse("anchor must be in the years 1 to 9999");
  return anchor;
}

std::string_view read_time_zone(const Argument& argument) {
  static Statement check{"SELECT purse.checked_time_zone($1)"};
  const std::string_view zone = argument.null ? "UTC" : read_name(argument);
  if (zone != "UTC") run(check, {text_value(zone)});
  return zone;
}

}  // namespace

PURSE_FUNCTION(set_allowance) {
  Request request = begin_request(fcinfo, Verb::set_allowance);
  auto& terms = make<AllowanceTerms>();
  request.allowance = &terms;
  terms.name = read_name(argument(fcinfo, 1, "name"));
  request.amount = read_amount(argument(fcinfo, 2, "amount"), 0);
  request.idem_key = read_name(argument(fcinfo, 3, "idem_key"));
  request.wallet.asset = read_asset(argument(fcinfo, 4, "asset"));
  terms.schedule.every = read_every(argument(fcinfo, 5, "every"));
  terms.schedule.anchor = read_anchor(argument(fcinfo, 6, "anchor"));
  terms.schedule.time_zone = read_time_zone(argument(fcinfo, 7, "time_zone"));
  terms.rollover = read_optional_integer(argument(fcinfo, 8, "rollover"), 0).value_or(0);
  request.category = PG_ARGISNULL(9) ? terms.name : read_name(argument(fcinfo, 9, "category"));
  request.priority = read_priority(argument(fcinfo, 10, "priority"));
  if (!PG_ARGISNULL(11)) terms.ends_at = PG_GETARG_TIMESTAMPTZ(11);
  request.details = read_details(argument(fcinfo, 12, "details"));
  return execute_one(fcinfo, request);
}

}  // namespace purse::pg
