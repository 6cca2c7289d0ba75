// The contract's Changing a grant: what a credit_id names, and what takes a credit back or moves its date.
#include <algorithm>

#include "model/wallet.h"

namespace workload::model {
namespace {

std::int64_t revoke_plain(Funds& funds, Posting& posting, Credit& credit, const Request& request) {
  const std::int64_t wanted = std::min(request.amount.value(), credit.revocable);
  const std::int64_t taken = std::min(wanted, funds.plain);
  const std::int64_t clawed = request.claw_back ? wanted - taken : 0;
  add_plain(funds, posting, -taken);
  claw_back(funds, posting, {std::nullopt, clawed});
  credit.revocable -= taken + clawed;
  return taken + clawed;
}

// These three return how much of `wanted` they have seen to.

std::int64_t take_what_is_left(Funds& funds, Posting& posting, std::size_t place, std::int64_t wanted) {
  Grant& grant = funds.grants.at(place);
  const bool pending = grant.pending > 0;
  std::int64_t& left = pending ? grant.pending : grant.free;
  const std::int64_t taken = std::min({wanted, left, revocable(grant)});
  left -= taken;
  grant.revoked += taken;
  if (pending) {
    posting.cases.insert(cases::pending_revoked);
  } else {
    allocate(funds, posting, {place, -taken});
  }
  return taken;
}

std::int64_t claw(Funds& funds, Posting& posting, std::size_t place, std::int64_t wanted) {
  const std::int64_t clawed = std::min(wanted, revocable(funds.grants.at(place)));
  funds.grants.at(place).revoked += clawed;
  claw_back(funds, posting, {place, clawed});
  return clawed;
}

std::int64_t wait_for_holds(Funds& funds, Posting& posting, std::size_t place, std::int64_t wanted) {
  Grant& grant = funds.grants.at(place);
  stop_waiting_in_vain(funds, place);
  const std::int64_t within_reach = std::min(revocable(grant), held_of(funds, place, posting.version));
  const std::int64_t more = std::min(wanted, within_reach - grant.waiting);
  if (more <= 0) return 0;
  grant.waiting += more;
  grant.waiting_since = posting.version;
  posting.cases.insert(cases::waits);
  return more;
}

}  // namespace

void stop_waiting_in_vain(Funds& funds, std::size_t place) {
  Grant& grant = funds.grants.at(place);
  grant.waiting = std::min(grant.waiting, held_of(funds, place, grant.waiting_since));
}

std::vector<std::size_t> grants_with_id(const Funds& funds, std::int64_t id) {
  std::vector<std::size_t> places;
  for (std::size_t place = funds.grants.size(); place-- > 0;) {
    if (funds.grants[place].id == id) places.push_back(place);
  }
  return places;
}

bool knows_credit(const Wallet& wallet, Verb verb, std::int64_t id) {
  if (!grants_with_id(wallet.funds, id).empty()) return true;
  const auto credit = wallet.credits.find(id);
  if (credit == wallet.credits.end()) return false;
  return verb == Verb::adjust || (verb == Verb::revoke && credit->second.made_by == Verb::credit);
}

std::int64_t revoke(Wallet& wallet, Posting& posting, const Request& request) {
  Funds& funds = wallet.funds;
  const std::int64_t id = request.credit_id.value();
  const std::vector<std::size_t> grants = grants_with_id(funds, id);
  if (grants.empty()) return revoke_plain(funds, posting, wallet.credits.at(id), request);
  if (grants.size() > 1) posting.cases.insert(cases::shared_id);

  const std::int64_t wanted = request.amount.value();
  std::int64_t taken = 0;
  for (const std::size_t place : grants) taken += take_what_is_left(funds, posting, place, wanted - taken);
  std::int64_t awaited = 0;
  for (const std::size_t place : grants) {
    if (request.claw_back) {
      taken += claw(funds, posting, place, wanted - taken);
    } else {
      awaited += wait_for_holds(funds, posting, place, wanted - taken - awaited);
    }
  }
  return taken;
}

void count_as_revoked(Wallet& wallet, Posting& posting, std::int64_t id, const Lots& lots) {
  const std::vector<std::size_t> grants = grants_with_id(wallet.funds, id);
  for (const std::size_t place : grants) {
    wallet.funds.grants.at(place).revoked += total_of(lots, place);
    if (total_of(lots, place) > 0) posting.cases.insert(cases::named_credit);
  }
  if (!grants.empty()) return;
  std::int64_t& revocable = wallet.credits.at(id).revocable;
  revocable -= std::min(revocable, total_of(lots, std::nullopt));
}

std::int64_t redate(Funds& funds, Posting& posting, const Request& request) {
  const Time now = posting.at;
  const Time date = std::max(request.until, now);
  std::int64_t moved = 0;
  for (std::size_t place = 0; place < funds.grants.size(); ++place) {
    Grant& grant = funds.grants[place];
    const bool named =
        request.credit_id ? grant.id == request.credit_id : grant.terms.category == request.terms.category;
    const bool would_not_start = grant.starts_at > now && grant.starts_at >= date;
    if (!named || grant.terms.expires_at <= now || would_not_start) continue;
    grant.terms.expires_at = date;
    moved += grant.free + grant.pending;
    if (date == now && grant.free > 0) posting.cases.insert(cases::ended_by_redating);
    if (held_of(funds, place, posting.version) > 0) posting.cases.insert(cases::held_redated);
  }
  expire(funds, now);
  return moved;
}

}  // namespace workload::model
