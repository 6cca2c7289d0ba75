// The contract's Debt, and what happens to points that come back.
#include <algorithm>
#include <tuple>

#include "model/funds.h"

namespace workload::model {
namespace {

// Points on their way back.
struct Return {
  Lot lot;
  Version left = 0;  // When the order, hold or claw-back that had them was made.
  bool released = false;
};

void add_debt(Funds& funds, const Debt& debt) {
  const auto younger = std::find_if(funds.debts.begin(), funds.debts.end(), [&](const Debt& other) {
    return std::tie(debt.made, debt.clawed) < std::tie(other.made, other.clawed);
  });
  funds.debts.insert(younger, debt);
}

// Undoes up to `amount` of a debt, and returns how much that was.
std::int64_t undo(Debt& debt, std::int64_t amount, Version left, std::deque<Return>& returns) {
  const std::int64_t cancelled = std::min(amount, debt.owed);
  debt.owed -= cancelled;
  const Lots cover = take_last(debt.cover, amount - cancelled);
  for (auto lot = cover.rbegin(); lot != cover.rend(); ++lot) returns.push_back({*lot, left});
  return cancelled + total(cover);
}

// A grant's points undo its claw-backs, newest first. Plain points undo the plain ones that were made while
// they were away, oldest first. Returns how many are left.
std::int64_t undo_claw_backs(Funds& funds, Posting& posting, const Return& back,
                             std::deque<Return>& returns) {
  const Place& grant = back.lot.grant;
  std::vector<Debt*> claw_backs;
  for (Debt& debt : funds.debts) {
    if (debt.claw_back && debt.clawed == grant && (grant || debt.made > back.left))
      claw_backs.push_back(&debt);
  }
  if (grant) std::reverse(claw_backs.begin(), claw_backs.end());
  std::int64_t rest = back.lot.amount;
  for (Debt* debt : claw_backs) rest -= undo(*debt, rest, debt->made, returns);
  if (rest < back.lot.amount) {
    posting.cases.insert(grant ? cases::claw_back_undone : cases::plain_claw_back_undone);
  }
  return rest;
}

// Returns the points that reached their source, though they may have been revoked or have expired there.
Lots come_back(Funds& funds, Posting& posting, std::deque<Return> returns) {
  Lots arrived;
  std::map<std::size_t, std::int64_t> revoked;
  for (; !returns.empty(); returns.pop_front()) {
    const Return back = returns.front();
    std::int64_t rest = undo_claw_backs(funds, posting, back, returns);
    arrived.push_back({back.lot.grant, rest});
    if (back.lot.grant) {
      Grant& grant = funds.grants.at(*back.lot.grant);
      const bool awaited = back.released && back.left < grant.waiting_since;
      const std::int64_t taken = awaited ? std::min({rest, grant.waiting, revocable(grant)}) : 0;
      grant.waiting -= taken;
      grant.revoked += taken;
      rest -= taken;
      if (taken > 0) revoked[*back.lot.grant] += taken;
      if (rest > 0 && grant.terms.expires_at <= posting.at) posting.cases.insert(cases::expiry_on_arrival);
    }
    free_points(funds, back.lot.grant) += rest;
  }
  for (const auto& [grant, taken] : revoked) {
    Posting& revocation = post(funds, "revocation", posting.at);
    revocation.cases.insert(cases::waited);
    allocate(funds, revocation, {grant, -taken});
  }
  expire(funds, posting.at);
  return arrived;
}

}  // namespace

void spend(Funds& funds, Posting& posting, std::int64_t amount, const Lots& lots, const Number& order_id) {
  for (const Lot& lot : lots) allocate(funds, posting, {lot.grant, -lot.amount});
  const std::int64_t missing = amount - total(lots);
  if (missing == 0) return;
  allocate(funds, posting, {std::nullopt, -missing});
  add_debt(funds, {posting.version, order_id, false, std::nullopt, missing});
  if (order_id) posting.cases.insert(cases::overdrawn);
}

void claw_back(Funds& funds, Posting& posting, const Lot& lot) {
  if (lot.amount == 0) return;
  const std::int64_t covered = std::min(lot.amount, funds.plain);
  funds.plain -= covered;
  add_debt(funds, {posting.version, {}, true, lot.grant, lot.amount - covered, {{std::nullopt, covered}}});
  allocate(funds, posting, {std::nullopt, -lot.amount});
  posting.cases.insert(cases::claw_back);
}

void give_back(Funds& funds, Posting& posting, std::int64_t amount, Lots& lots, Version placed) {
  std::deque<Return> returns;
  std::int64_t rest = amount;
  for (Debt& debt : funds.debts) {
    if (debt.order_id != posting.order_id) continue;
    if (debt.owed > 0) posting.cases.insert(cases::debt_cancelled);
    rest -= undo(debt, rest, placed, returns);
  }
  if (std::any_of(returns.begin(), returns.end(), [](const Return& back) { return back.lot.grant; })) {
    posting.cases.insert(cases::cover_returned);
  }
  for (const Lot& lot : take_last(lots, rest)) returns.push_back({lot, placed});

  // What cancelled debt shows as plain.
  const Lots arrived = come_back(funds, posting, returns);
  for (const Lot& lot : arrived) allocate(funds, posting, lot);
  allocate(funds, posting, {std::nullopt, amount - total(arrived)});
}

void release(Funds& funds, Posting& posting, const Lots& lots, Version placed) {
  std::deque<Return> returns;
  for (const Lot& lot : lots) returns.push_back({lot, placed, true});
  // Only points that end up elsewhere than in their own grant show.
  for (const Lot& lot : lots) allocate_repayment(funds, posting, lot);
  for (const Lot& lot : come_back(funds, posting, returns)) {
    allocate_repayment(funds, posting, {lot.grant, -lot.amount});
  }
}

void repay_debt(Funds& funds, Posting& posting) {
  int covered = 0;
  for (Debt& debt : funds.debts) {
    if (debt.owed == 0) continue;
    const Lots lots = draw(funds, debt.owed);
    if (lots.empty()) break;
    debt.owed -= total(lots);
    debt.cover.insert(debt.cover.end(), lots.begin(), lots.end());
    for (const Lot& lot : lots) allocate_repayment(funds, posting, lot);
    posting.cases.insert(++covered == 1 ? cases::repayment : cases::several_debts);
  }
}

}  // namespace workload::model
