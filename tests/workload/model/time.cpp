// The contract's Time.
#include <algorithm>
#include <tuple>
#include <utility>

#include "model/funds.h"

namespace workload::model {
namespace {

void start(Funds& funds, Time now) {
  for (std::size_t place = 0; place < funds.grants.size(); ++place) {
    Grant& grant = funds.grants[place];
    if (grant.pending == 0 || grant.starts_at > now) continue;
    Posting& posting = post(funds, "credit", now);
    posting.cases.insert(cases::later_start);
    allocate(funds, posting, {place, grant.pending});
    grant.free = std::exchange(grant.pending, 0);
  }
}

void lapse(Funds& funds, Time now) {
  for (auto hold = funds.holds.begin(); hold != funds.holds.end();) {
    if (hold->second.expires_at > now) {
      ++hold;
      continue;
    }
    release(funds, post(funds, "hold_expiry", now, hold->first), hold->second.lots, hold->second.placed);
    hold = funds.holds.erase(hold);
  }
}

}  // namespace

void expire(Funds& funds, Time now) {
  std::set<std::tuple<Time, std::int64_t, std::size_t>> due;
  for (const std::size_t place : free_grants(funds)) {
    const Grant& grant = funds.grants[place];
    if (grant.terms.expires_at <= now) due.emplace(grant.terms.expires_at, grant.id, place);
  }
  for (const auto& [date, id, place] : due) {
    Grant& grant = funds.grants[place];
    allocate(funds, post(funds, "expiry", now), {place, -grant.free});
    grant.expired += std::exchange(grant.free, 0);
  }
}

Time next_due(const Funds& funds) {
  Time due = never;
  for (const Grant& grant : funds.grants) {
    if (grant.free > 0) due = std::min(due, grant.terms.expires_at);
    if (grant.pending > 0) due = std::min(due, grant.starts_at);
  }
  for (const auto& allowance : funds.allowances) due = std::min(due, allowance.second.renews_at);
  for (const auto& hold : funds.holds) due = std::min(due, hold.second.expires_at);
  return due;
}

void pass_time(Funds& funds, Time now) {
  for (Time due = next_due(funds); due <= now; due = next_due(funds)) {
    expire(funds, due);
    start(funds, due);
    start_periods(funds, due);
    lapse(funds, due);
    Posting& last = funds.unbooked.back();
    repay_debt(funds, last);
    if (last.cases.count(cases::repayment) > 0) last.cases.insert(cases::repayment_by_time);
  }
}

}  // namespace workload::model
