#include "core/allowances.h"

#include "core/invariant.h"

namespace purse::core {
namespace {

// Null without any. Of those that renew together, the first by name.
Allowance* next_to_renew(Wallet& wallet) {
  Allowance* next = nullptr;
  for (auto& [name, allowance] : wallet.allowances) {
    if (allowance.renews_at < (next == nullptr ? kNever : next->renews_at)) next = &allowance;
  }
  return next;
}

void find_next_period(Wallet& wallet) {
  const Allowance* next = next_to_renew(wallet);
  wallet.next_period = next == nullptr ? kNever : next->renews_at;
}

// When points expire that last so many periods, the current one included.
Time expiry_after(Wallet& wallet, const Allowance& allowance, Total periods) {
  const Schedule& schedule = allowance.terms.schedule;
  if (periods * schedule.every.months > kCenturyInMonths || periods * schedule.every.days > kCenturyInDays) {
    return kNever;
  }
  return wallet.source->period_start(schedule, allowance.period - 1 + static_cast<std::int64_t>(periods));
}

}  // namespace

void load_allowances(Wallet& wallet) {
  Vector<Allowance> loaded(*wallet.memory);
  wallet.source->load_allowances(wallet.key, loaded);
  for (const Allowance& allowance : loaded) wallet.allowances.try_emplace(allowance.terms.name, allowance);
  find_next_period(wallet);
}

void await_period(Wallet& wallet, Allowance& allowance, std::int64_t period) {
  const Time start = wallet.source->period_start(allowance.terms.schedule, period);
  allowance.period = period;
  allowance.renews_at = allowance.amount > 0 && start < allowance.terms.ends_at ? start : kNever;
  allowance.changed = true;
  find_next_period(wallet);
}

void enter_period(Wallet& wallet, Allowance& allowance, std::int64_t period) {
  const Schedule& schedule = allowance.terms.schedule;
  allowance.period_start = wallet.source->period_start(schedule, period);
  allowance.running_until =
      std::max(allowance.running_until, wallet.source->period_start(schedule, period + 1));
  await_period(wallet, allowance, period + 1);
}

void start_next_period(Wallet& wallet) {
  Allowance& allowance = *next_to_renew(wallet);
  const Time start = allowance.renews_at;
  enter_period(wallet, allowance, allowance.period);
  const Amount amount = at_most(allowance.amount, wallet.room());
  if (amount <= 0) return;
  Entry& entry = wallet.move(Kind::credit, amount, start);
  entry.source_id = allowance.credit_id;
  grant_period(wallet, allowance, entry);
}

// The soonest to expire are spent first. So if rollover % amount of each period's points last one period
// longer than the others, no more than the rollover can pass on.
void grant_period(Wallet& wallet, const Allowance& allowance, Entry& entry) {
  ensure(allowance.amount > 0, "an allowance that grants has an amount");
  const Total periods = Total{allowance.terms.rollover / allowance.amount} + 1;
  const Amount longer = std::min(entry.delta, allowance.terms.rollover % allowance.amount);
  for (const auto& [amount, further] : {std::pair(entry.delta - longer, 0), std::pair(longer, 1)}) {
    if (amount == 0) continue;
    Grant terms;
    terms.id.id = allowance.credit_id;
    terms.allowance = allowance.terms.name;
    terms.category = allowance.category;
    terms.priority = allowance.priority;
    terms.starts_at = entry.created_at;
    terms.expires_at = expiry_after(wallet, allowance, periods + further);
    terms.amount = amount;
    const Grant& grant = wallet.new_grant(terms);
    wallet.free.add_new(grant.place(), amount);
    entry.shares.push_back({grant.id, amount});
  }
}

}  // namespace purse::core
