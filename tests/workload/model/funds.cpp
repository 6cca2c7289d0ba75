// The contract's Grants: a wallet's figures, and the order in which its points go.
#include "model/funds.h"

#include <algorithm>
#include <tuple>

namespace workload::model {
namespace {

void add_allocation(const Funds& funds, Posting& posting, const std::string& kind, const Lot& lot) {
  Source source = {kind, {}, ""};
  if (lot.grant) source = {kind, funds.grants.at(*lot.grant).id, funds.grants.at(*lot.grant).terms.category};
  add_to(posting.allocations, source, lot.amount);
}

Lots draw_from(Funds& funds, const std::vector<Place>& sources, std::int64_t amount) {
  Lots lots;
  for (const Place& source : sources) {
    const std::int64_t part = std::min(amount, free_points(funds, source));
    free_points(funds, source) -= part;
    amount -= part;
    if (part > 0) lots.push_back({source, part});
  }
  return lots;
}

}  // namespace

std::int64_t total(const Lots& lots) {
  std::int64_t sum = 0;
  for (const Lot& lot : lots) sum += lot.amount;
  return sum;
}

std::int64_t total_of(const Lots& lots, const Place& grant) {
  std::int64_t sum = 0;
  for (const Lot& lot : lots) sum += lot.grant == grant ? lot.amount : 0;
  return sum;
}

std::int64_t held(const Funds& funds) {
  std::int64_t sum = 0;
  for (const auto& hold : funds.holds) sum += total(hold.second.lots) + hold.second.undrawn;
  return sum;
}

std::int64_t held_of(const Funds& funds, std::size_t grant, Version older_than) {
  std::int64_t sum = 0;
  for (const auto& hold : funds.holds) {
    if (hold.second.placed < older_than) sum += total_of(hold.second.lots, grant);
  }
  return sum;
}

std::int64_t balance(const Funds& funds) {
  std::int64_t sum = funds.plain;
  for (const Grant& grant : funds.grants) sum += grant.free;
  for (const auto& hold : funds.holds) sum += total(hold.second.lots);
  for (const Debt& debt : funds.debts) sum -= debt.owed;
  return sum;
}

std::int64_t available(const Funds& funds, std::int64_t overdraft) {
  return balance(funds) - held(funds) + overdraft;
}

std::int64_t& free_points(Funds& funds, const Place& grant) {
  return grant ? funds.grants.at(*grant).free : funds.plain;
}

std::int64_t revocable(const Grant& grant) {
  return std::max<std::int64_t>(grant.amount - grant.expired - grant.revoked, 0);
}

Lots take_last(Lots& lots, std::int64_t amount) {
  Lots taken;
  while (amount > 0 && !lots.empty()) {
    Lot& last = lots.back();
    const std::int64_t part = std::min(amount, last.amount);
    taken.insert(taken.begin(), {last.grant, part});
    amount -= part;
    last.amount -= part;
    if (last.amount == 0) lots.pop_back();
  }
  return taken;
}

std::int64_t take_from(Lots& lots, const Place& grant, std::int64_t amount) {
  std::int64_t taken = 0;
  for (Lot& lot : lots) {
    const std::int64_t part = lot.grant == grant ? std::min(amount - taken, lot.amount) : 0;
    lot.amount -= part;
    taken += part;
  }
  return taken;
}

std::vector<Place> in_spending_order(const Funds& funds, const std::set<std::size_t>& grants) {
  std::vector<std::size_t> order(grants.begin(), grants.end());
  std::stable_sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
    const Terms& first = funds.grants[a].terms;
    const Terms& other = funds.grants[b].terms;
    return std::tie(first.priority, first.expires_at) < std::tie(other.priority, other.expires_at);
  });
  std::vector<Place> places(order.begin(), order.end());
  places.emplace_back();
  return places;
}

std::set<std::size_t> free_grants(const Funds& funds) {
  std::set<std::size_t> places;
  for (std::size_t place = 0; place < funds.grants.size(); ++place) {
    if (funds.grants[place].free > 0) places.insert(place);
  }
  return places;
}

Lots draw(Funds& funds, std::int64_t amount) {
  return draw_from(funds, in_spending_order(funds, free_grants(funds)), amount);
}

Lots draw_back(Funds& funds, std::int64_t amount, const Number& credit_id) {
  std::vector<Place> sources = in_spending_order(funds, free_grants(funds));
  std::stable_partition(sources.begin(), sources.end(),
                        [&](const Place& place) { return !place || funds.grants[*place].id == credit_id; });
  return draw_from(funds, sources, amount);
}

Posting& post(Funds& funds, const std::string& kind, Time at, const Number& order_id) {
  return funds.unbooked.emplace_back(Posting{kind, at, order_id, ++funds.postings});
}

void allocate(const Funds& funds, Posting& posting, const Lot& lot) {
  add_allocation(funds, posting, posting.kind, lot);
}

void allocate_repayment(const Funds& funds, Posting& posting, const Lot& lot) {
  add_allocation(funds, posting, "repayment", {lot.grant, -lot.amount});
  add_allocation(funds, posting, "repayment", {std::nullopt, lot.amount});
}

void add_plain(Funds& funds, Posting& posting, std::int64_t amount) {
  funds.plain += amount;
  allocate(funds, posting, {std::nullopt, amount});
}

void add_grant(Funds& funds, Posting& posting, Grant grant) {
  grant.made_at = posting.at;
  grant.starts_at = std::max(grant.starts_at, posting.at);
  (grant.starts_at > posting.at ? grant.pending : grant.free) = grant.amount;
  funds.grants.push_back(std::move(grant));
  allocate(funds, posting, {funds.grants.size() - 1, funds.grants.back().free});
  expire(funds, posting.at);
}

}  // namespace workload::model
