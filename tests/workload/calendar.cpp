// Asks the server for a run of periods at a time, and remembers them.
#include "calendar.h"

#include <map>
#include <optional>
#include <tuple>

#include "load/statements.h"

namespace workload {
namespace {

constexpr const char* periods_from = R"(
  SELECT n, (extract(epoch FROM start) * 1000000)::bigint AS at, to_char(start, 'MM-DD') = '02-29' AS leap,
         extract(day FROM start) < extract(day FROM anchor) AS earlier_day
  FROM coalesce($1::timestamptz, '2001-01-01') anchor, generate_series($3::bigint - 2, $3::bigint + 20) n,
       LATERAL (SELECT anchor + n * $2::interval) AS later (start))";

struct Calendar {
  Run& run;
  Connection connection;
  std::map<std::tuple<std::string, Time, std::string>, std::map<std::int64_t, Period>> known{};
};

std::optional<Calendar>& the_calendar() {
  static std::optional<Calendar> calendar;
  return calendar;
}

}  // namespace

void open_calendar(Run& run) { the_calendar().emplace(Calendar{run, Connection(run.options.conninfo)}); }

Period period(const Schedule& schedule, std::int64_t number) {
  Calendar& calendar = the_calendar().value();
  auto& known = calendar.known[{interval(schedule), schedule.anchor, schedule.time_zone}];
  if (known.count(number) > 0) return known.at(number);
  persist(calendar.run, calendar.connection, [&] {
    calendar.connection.run("SELECT set_config('TimeZone', $1, false)", {schedule.time_zone});
    const Rows rows = calendar.connection.run(
        periods_from, {timestamp_or_null(schedule.anchor), interval(schedule), std::to_string(number)});
    for (int i = 0; i < rows.size(); ++i) {
      known[rows.number(i, "n").value()] = {rows.number(i, "at").value(),
                                            schedule.months > 0 && rows.flag(i, "earlier_day"),
                                            rows.flag(i, "leap")};
    }
  });
  return known.at(number);
}

std::int64_t period_at(const Schedule& schedule, Time moment) {
  const Time first = period(schedule, 0).starts_at;
  const Time usual_length = (period(schedule, 12).starts_at - first) / 12;
  std::int64_t number = (moment - first) / usual_length;
  while (period(schedule, number).starts_at > moment) --number;
  while (period(schedule, number + 1).starts_at <= moment) ++number;
  return number;
}

}  // namespace workload
