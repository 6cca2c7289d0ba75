#include "core/credits.h"

#include <algorithm>

namespace purse::core {
namespace {

using CreditPlace = Map<CreditKey, Amount>::iterator;

Portion take(Wallet& wallet, CreditPlace credit, Amount most) {
  const Portion taken{credit->first, std::min(credit->second, most)};
  wallet.expiring -= taken.amount;
  credit->second -= taken.amount;
  if (credit->second == 0) wallet.credits.erase(credit);
  return taken;
}

}  // namespace

void add_credit(Wallet& wallet, const Portion& portion) {
  wallet.credits[portion.credit] += portion.amount;
  wallet.expiring += portion.amount;
}

Portions draw(Wallet& wallet, Amount amount) {
  Portions drawn(*wallet.memory);
  while (amount > 0 && !wallet.credits.empty()) {
    drawn.push_back(take(wallet, wallet.credits.begin(), amount));
    amount -= drawn.back().amount;
  }
  return drawn;
}

void draw_for_adjustment(Wallet& wallet, Amount amount, std::optional<Id> credit_id) {
  const Amount never_expiring = wallet.available() - wallet.expiring;
  for (auto next = wallet.credits.begin(); credit_id && next != wallet.credits.end();) {
    const auto credit = next++;
    if (credit->first.id == *credit_id) amount -= take(wallet, credit, amount).amount;
  }
  draw(wallet, amount - never_expiring);
}

void give_back(Wallet& wallet, const Order& order, Amount from, Amount to, Time now) {
  Amount start = 0;
  for (const Portion& portion : order.drawn) {
    const Amount overlap = std::min(start + portion.amount, to) - std::max(start, from);
    if (overlap > 0) add_credit(wallet, {portion.credit, overlap});
    start += portion.amount;
  }
  expire_credits(wallet, now, now);
}

void expire_credits(Wallet& wallet, Time earliest, Time now) {
  while (!wallet.credits.empty() && wallet.credits.begin()->first.expires_at <= now) {
    const Portion lost = take(wallet, wallet.credits.begin(), wallet.credits.begin()->second);
    wallet.move(Kind::expiry, -lost.amount, std::max(lost.credit.expires_at, earliest)).source_id =
        lost.credit.id;
  }
}

}  // namespace purse::core
