// The contract's Expiry, Grants and Debt.
#include "model/funds.h"

#include <algorithm>
#include <tuple>

namespace workload::model {
namespace {

constexpr const char* repayment = "repayment";

void allocate(Posting& posting, const std::string& kind, const Grant* grant, std::int64_t delta) {
  if (delta == 0) return;
  const Source source =
      grant != nullptr ? Source{kind, grant->id, grant->terms.category} : Source{kind, {}, ""};
  posting.allocations[source] += delta;
}

void turn_plain(Funds& funds, Posting& posting, Grant& grant, std::int64_t amount) {
  grant.free -= amount;
  funds.plain += amount;
  allocate(posting, repayment, &grant, -amount);
  allocate(posting, repayment, nullptr, amount);
}

// Points come back to a grant. Returns how many of them undo its claw-back instead.
std::int64_t come_back(Posting& posting, Grant& grant, std::int64_t amount) {
  const std::int64_t undone = std::min(amount, grant.clawed);
  grant.clawed -= undone;
  if (undone > 0) posting.cases.insert(cases::claw_back_undone);
  if (undone < amount && grant.terms.expires_at <= posting.at) posting.cases.insert(cases::expiry_on_arrival);
  return undone;
}

std::vector<std::size_t> spending_order(const Funds& funds) {
  std::vector<std::size_t> order;
  for (std::size_t i = 0; i < funds.grants.size(); ++i) {
    if (funds.grants[i].free > 0) order.push_back(i);
  }
  std::stable_sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
    const Terms& first = funds.grants[a].terms;
    const Terms& other = funds.grants[b].terms;
    return std::tie(first.priority, first.expires_at) < std::tie(other.priority, other.expires_at);
  });
  return order;
}

// Adds to the lots until they come to `amount`, or the free grants (with that id, if one is given) run out.
void draw_grants(Funds& funds, Lots& lots, std::int64_t amount, const Number& only = {}) {
  for (const std::size_t place : spending_order(funds)) {
    Grant& grant = funds.grants[place];
    const std::int64_t part = std::min(amount - total(lots), grant.free);
    if (part == 0 || (only && only != grant.id)) continue;
    grant.free -= part;
    lots.push_back({place, part});
  }
}

void draw_plain(Lots& lots, std::int64_t amount) {
  if (amount > 0) lots.push_back({std::nullopt, amount});
}

// Also called when points come back, since those past their date expire on arrival.
void expire(Funds& funds, Time now) {
  for (Grant& grant : funds.grants) {
    if (grant.free == 0 || grant.terms.expires_at > now) continue;
    allocate(post(funds, "expiry", now), "expiry", &grant, -grant.free);
    grant.expired += grant.free;
    grant.free = 0;
  }
}

void start(Funds& funds, Time now) {
  for (Grant& grant : funds.grants) {
    if (grant.pending == 0 || grant.starts_at > now) continue;
    Posting& posting = post(funds, "credit", now);
    posting.cases.insert(cases::later_start);
    allocate(posting, "credit", &grant, grant.pending);
    grant.free = grant.pending;
    grant.pending = 0;
  }
}

void lapse(Funds& funds, Time now) {
  for (auto hold = funds.holds.begin(); hold != funds.holds.end();) {
    if (hold->second.expires_at > now) {
      ++hold;
      continue;
    }
    release(funds, post(funds, "hold_expiry", now, hold->first), hold->second.lots);
    hold = funds.holds.erase(hold);
  }
}

Time next_due(const Funds& funds) {
  Time due = never;
  for (const Grant& grant : funds.grants) {
    if (grant.free > 0) due = std::min(due, grant.terms.expires_at);
    if (grant.pending > 0) due = std::min(due, grant.starts_at);
  }
  for (const auto& hold : funds.holds) due = std::min(due, hold.second.expires_at);
  return due;
}

std::int64_t held_plain(const Funds& funds) {
  std::int64_t sum = 0;
  for (const auto& hold : funds.holds) {
    for (const Lot& lot : hold.second.lots) sum += lot.grant ? 0 : lot.amount;
  }
  return sum;
}

}  // namespace

std::int64_t total(const Lots& lots) {
  std::int64_t sum = 0;
  for (const Lot& lot : lots) sum += lot.amount;
  return sum;
}

std::int64_t held(const Funds& funds) {
  std::int64_t sum = 0;
  for (const auto& hold : funds.holds) sum += total(hold.second.lots);
  return sum;
}

std::int64_t balance(const Funds& funds) {
  std::int64_t sum = funds.plain + held(funds) - held_plain(funds);
  for (const Grant& grant : funds.grants) sum += grant.free;
  return sum;
}

std::int64_t available(const Funds& funds, std::int64_t overdraft) {
  return balance(funds) - held(funds) + overdraft;
}

std::int64_t free_plain(const Funds& funds) {
  return std::max<std::int64_t>(funds.plain - held_plain(funds), 0);
}

Lots take_first(Lots& lots, std::int64_t amount) {
  Lots taken;
  while (amount > 0 && !lots.empty()) {
    Lot& first = lots.front();
    const std::int64_t part = std::min(amount, first.amount);
    taken.push_back({first.grant, part});
    amount -= part;
    first.amount -= part;
    if (first.amount == 0) lots.erase(lots.begin());
  }
  return taken;
}

Lots take_last(Lots& lots, std::int64_t amount) {
  Lots kept = take_first(lots, total(lots) - amount);
  lots.swap(kept);
  return kept;
}

Lots draw(Funds& funds, std::int64_t amount) {
  Lots lots;
  draw_grants(funds, lots, amount);
  draw_plain(lots, amount - total(lots));
  return lots;
}

Lots draw_back(Funds& funds, std::int64_t amount, const Number& credit_id) {
  Lots lots;
  if (credit_id) draw_grants(funds, lots, amount, credit_id);
  draw_plain(lots, std::min(amount - total(lots), free_plain(funds)));
  draw_grants(funds, lots, amount);
  draw_plain(lots, amount - total(lots));
  return lots;
}

Posting& post(Funds& funds, const std::string& kind, Time at, const Number& order_id) {
  return funds.unbooked.emplace_back(Posting{kind, at, order_id, {}, {}});
}

void add_plain(Funds& funds, Posting& posting, std::int64_t amount) {
  funds.plain += amount;
  allocate(posting, posting.kind, nullptr, amount);
}

void add_grant(Funds& funds, Posting& posting, Grant grant) {
  grant.starts_at = std::max(grant.starts_at, posting.at);
  (grant.starts_at > posting.at ? grant.pending : grant.free) = grant.amount;
  allocate(posting, posting.kind, &grant, grant.free);
  funds.grants.push_back(std::move(grant));
  expire(funds, posting.at);
}

void spend(Funds& funds, Posting& posting, const Lots& lots) {
  for (const Lot& lot : lots) {
    if (lot.grant) {
      allocate(posting, posting.kind, &funds.grants.at(*lot.grant), -lot.amount);
    } else {
      add_plain(funds, posting, -lot.amount);
    }
  }
}

void give_back(Funds& funds, Posting& posting, const Lots& lots) {
  for (const Lot& lot : lots) {
    std::int64_t as_plain = lot.amount;
    if (lot.grant) {
      Grant& grant = funds.grants.at(*lot.grant);
      as_plain = come_back(posting, grant, lot.amount);
      grant.free += lot.amount - as_plain;
      allocate(posting, posting.kind, &grant, lot.amount - as_plain);
    }
    add_plain(funds, posting, as_plain);
  }
  expire(funds, posting.at);
}

void release(Funds& funds, Posting& posting, const Lots& lots) {
  for (const Lot& lot : lots) {
    if (!lot.grant) continue;
    Grant& grant = funds.grants.at(*lot.grant);
    grant.free += lot.amount;
    turn_plain(funds, posting, grant, come_back(posting, grant, lot.amount));
  }
  expire(funds, posting.at);
}

void repay_debt(Funds& funds, Posting& posting) {
  for (const std::size_t place : spending_order(funds)) {
    if (funds.plain >= 0) return;
    Grant& grant = funds.grants[place];
    turn_plain(funds, posting, grant, std::min(-funds.plain, grant.free));
    posting.cases.insert(cases::repayment);
  }
}

void pass_time(Funds& funds, Time now) {
  for (Time due = next_due(funds); due <= now; due = next_due(funds)) {
    expire(funds, due);
    start(funds, due);
    lapse(funds, due);
  }
}

}  // namespace workload::model
