// Taking points back: revocations, claw-backs and adjustments.
#include "core/points.h"
#include "core/rules.h"

namespace purse::core {
namespace {

struct OnHold {
  Amount all = 0;
  Amount awaited = 0;  // in the holds that earlier revocations wait for
};

Map<GrantId, OnHold> on_hold(Wallet& wallet, Id credit_id) {
  Map<GrantId, OnHold> held(*wallet.memory);
  for (const Order* hold : wallet.open_holds()) {
    for (const Share& share : hold->drawn) {
      if (share.grant.id != credit_id) continue;
      held[share.grant].all += share.amount;
      const Grant* grant = wallet.grant(share.grant);
      if (grant != nullptr && hold->version < grant->waiting_version)
        held[share.grant].awaited += share.amount;
    }
  }
  return held;
}

// Has up to `amount` taken when the holds that are open now release it.
void wait_for_holds(Wallet& wallet, const Vector<Grant*>& grants, Amount amount, const Entry& entry) {
  if (amount == 0 || wallet.held == 0) return;
  Map<GrantId, OnHold> held = on_hold(wallet, grants.front()->id.id);
  for (Grant* grant : grants) {
    const Amount already = std::min(grant->waiting, held[grant->id].awaited);
    const Amount more = std::min(amount, std::min(held[grant->id].all, grant->revocable()) - already);
    if (more <= 0) continue;
    grant->waiting = already + more;
    grant->waiting_version = entry.version;
    grant->changed = true;
    amount -= more;
  }
}

// A claw-back is a debt, of which free plain points cover what they can at once. They go to each in turn.
void owe_claw_backs(Wallet& wallet, const Shares& clawed, const Entry& entry) {
  Total plain_points = wallet.free_plain_points();
  for (const Share& share : clawed) plain_points += share.amount;  // which the entry has taken already
  for (const Share& share : clawed) {
    wallet.debts.add(Owner::claw_back, share.grant, entry.version, share.amount);
    wallet.debts.cover(plain_share(at_most(share.amount, plain_points)));
    plain_points -= share.amount;
    if (share.is_plain()) wallet.last_claw_back = entry.version;
  }
}

// Takes up to `amount` of the credit's own free points, which count as revoked. Returns how many do.
Amount take_from_credit(Book& book, Wallet& wallet, Id credit_id, Amount amount, Shares& shares) {
  const Vector<Grant*> grants = grants_of_credit(book, wallet, credit_id);
  if (is_plain_credit(grants)) return grants.front()->revoke(at_most(amount, wallet.free_plain_points()));
  Amount revoked = 0;
  for (const Free& named : wallet.free.of_entry(book.source(), credit_id)) {
    const Share taken = wallet.free.take(named.place, amount);
    extend(shares, taken);
    amount -= taken.amount;
    if (Grant* grant = wallet.grant(taken.grant)) revoked += grant->revoke(taken.amount);
  }
  return revoked;
}

}  // namespace

void exempt_from_waiting(Wallet& wallet, const Order& hold, const Shares& growth) {
  for (const Share& share : growth) {
    Grant* grant = share.is_plain() ? nullptr : wallet.grant(share.grant);
    if (grant == nullptr || grant->waiting == 0 || hold.version >= grant->waiting_version) continue;
    const Amount awaited = on_hold(wallet, share.grant.id)[share.grant].awaited - share.amount;
    grant->waiting = std::min(grant->waiting, awaited);
    grant->changed = true;
  }
}

Receipt revoke_credit(Book& book, const Request& request, Wallet& wallet) {
  const Vector<Grant*> grants = grants_of_credit(book, wallet, *request.credit_id);
  if (grants.empty()) return book.decline(request, Status::unknown_credit);

  Amount left = *request.amount;
  Amount pending = 0;
  Shares shares(*wallet.memory);
  Shares clawed(*wallet.memory);
  for (Grant* grant : grants) {
    const Amount unstarted = grant->revoke(std::min(left, grant->pending));
    grant->pending -= unstarted;
    pending += unstarted;
    left -= unstarted;
    if (grant->is_plain) {
      left -= grant->revoke(at_most(left, wallet.free_plain_points()));
    } else if (left > 0) {
      const Share taken = wallet.free.take(grant->place(), std::min(left, grant->revocable()));
      left -= grant->revoke(taken.amount);
      extend(shares, taken);
    }
  }
  for (Grant* grant : grants) {
    const Amount amount = grant->revoke(request.claw_back ? left : 0);
    if (!grant->is_plain) grant->clawed += amount;
    extend(clawed, grant->is_plain ? plain_share(amount) : Share{grant->id, amount});
    left -= amount;
  }

  const Amount taken = *request.amount - left;
  wallet.pending -= pending;
  Entry& entry = book.post(wallet, Kind::revocation, pending - taken);
  entry.shares = std::move(shares);
  owe_claw_backs(wallet, clawed, entry);
  if (!request.claw_back && !is_plain_credit(grants)) wait_for_holds(wallet, grants, left, entry);
  return book.accept(request, wallet, entry, taken);
}

Receipt adjust_wallet(Book& book, const Request& request, Wallet& wallet) {
  const Amount delta = *request.amount;
  if (!wallet.can_pay(-delta)) return book.decline(request, Status::insufficient_funds);

  const Total plain_points = wallet.free_plain_points();
  Shares shares(*wallet.memory);
  std::optional<Amount> revoked;
  if (request.credit_id) revoked = take_from_credit(book, wallet, *request.credit_id, -delta, shares);
  const Amount rest = at_most(kLargestAmount, -delta - granted(shares));
  for (const Share& share : draw_plain_first(wallet, rest, plain_points)) shares.push_back(share);

  Entry& entry = book.post(wallet, Kind::adjustment, delta);
  entry.shares = std::move(shares);
  entry.revoked = revoked;
  wallet.owe_the_rest(Owner::none, entry);
  return book.accept(request, wallet, entry, delta);
}

}  // namespace purse::core
