// The contract's Allowances.
#include <algorithm>

#include "calendar.h"
#include "model/funds.h"

namespace workload::model {
namespace {

constexpr std::int64_t months_in_a_century = 1200;
constexpr std::int64_t days_in_a_century = 36525;

Time start_of(const Allowance& allowance, std::int64_t number) {
  return period(allowance.schedule, number).starts_at;
}

void await_period(Allowance& allowance, std::int64_t number) {
  const Time start = start_of(allowance, number);
  allowance.next_period = number;
  allowance.renews_at = allowance.amount > 0 && start < allowance.ends_at ? start : never;
}

// Grants the last `points` of a period's amount.
void grant_period(Funds& funds, Posting& posting, const std::string& name, std::int64_t number,
                  std::int64_t points) {
  Allowance& allowance = funds.allowances.at(name);
  const auto grant = [&](std::int64_t amount, std::int64_t periods) {
    if (amount == 0) return;
    const bool for_good = periods * allowance.schedule.months > months_in_a_century ||
                          periods * allowance.schedule.days > days_in_a_century;
    Terms terms = allowance.terms;
    terms.expires_at = for_good ? never : start_of(allowance, number + periods);
    add_grant(funds, posting, {allowance.id, terms, posting.at, amount, name});
  };
  const std::int64_t whole_periods = allowance.rollover / allowance.amount;
  const std::int64_t longer = std::min(points, allowance.rollover % allowance.amount);
  grant(points - longer, whole_periods + 1);
  grant(longer, whole_periods + 2);
  if (0 < longer && longer < points) posting.cases.insert(cases::part_rolls_over);
  allowance.running_until = std::max(allowance.running_until, start_of(allowance, number + 1));
  await_period(allowance, number + 1);
}

std::int64_t granted_since(const Funds& funds, const std::string& name, Time since) {
  std::int64_t sum = 0;
  for (const Grant& grant : funds.grants) {
    if (grant.allowance == name && grant.starts_at >= since) sum += grant.amount;
  }
  return sum;
}

}  // namespace

Posting& set_allowance(Funds& funds, const Request& request, std::int64_t id, Time now) {
  Allowance& allowance = funds.allowances[request.name];
  Schedule schedule = request.schedule;
  if (schedule.anchor == 0) schedule.anchor = now < allowance.running_until ? allowance.schedule.anchor : now;
  allowance = {id,    request.amount.value(), schedule, request.rollover, request.terms, request.until, 0,
               never, allowance.running_until};

  if (allowance.amount == 0 || now >= allowance.ends_at) return post(funds, "allowance", now);
  if (schedule.anchor > now) {
    await_period(allowance, 0);
    return post(funds, "allowance", now);
  }
  const std::int64_t number = period_at(schedule, now);
  const std::int64_t granted = granted_since(funds, request.name, start_of(allowance, number));
  const std::int64_t points = std::max<std::int64_t>(allowance.amount - granted, 0);
  Posting& posting = post(funds, points > 0 ? "credit" : "allowance", now);
  if (points > 0 && granted > 0) posting.cases.insert(cases::top_up);
  grant_period(funds, posting, request.name, number, points);
  return posting;
}

void start_periods(Funds& funds, Time now) {
  for (const auto& [name, allowance] : funds.allowances) {
    if (allowance.renews_at > now) continue;
    const std::int64_t number = allowance.next_period;
    Posting& posting = post(funds, "credit", now);
    posting.cases.insert(cases::period);
    if (period(allowance.schedule, number).month_too_short) posting.cases.insert(cases::short_month);
    if (period(allowance.schedule, number).on_leap_day) posting.cases.insert(cases::leap_day);
    if ((start_of(allowance, number + 1) - now) % day != 0) posting.cases.insert(cases::daylight_saving);
    grant_period(funds, posting, name, number, allowance.amount);
  }
}

}  // namespace workload::model
