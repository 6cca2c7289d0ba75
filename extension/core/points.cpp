#include "core/points.h"

namespace purse::core {

Shares slice(const Order& order, Amount from, Amount to) {
  Shares shares(order.drawn.get_allocator());
  Amount start = 0;
  for (const Share& share : order.drawn) {
    const Amount overlap = std::min(start + share.amount, to) - std::max(start, from);
    if (overlap > 0 && !share.is_plain()) shares.push_back(share.with(overlap));
    start += share.amount;
  }
  return shares;
}

Returned give_back(Wallet& wallet, const Order& order, Amount from, Amount to) {
  Returned returned{Shares(*wallet.memory), Shares(*wallet.memory)};
  for (Share share : slice(order, from, to)) {
    if (Grant* grant = wallet.grant(share.grant); grant != nullptr && grant->clawed > 0) {
      const Amount undone = std::min(grant->clawed, share.amount);
      grant->clawed -= undone;
      grant->changed = true;
      share.amount -= undone;
      returned.as_plain.push_back(share.with(undone));
    }
    if (share.amount == 0) continue;
    wallet.free.put_back(wallet.place_of(share), share.amount);
    returned.to_grants.push_back(share);
  }
  return returned;
}

Shares draw_plain_first(Wallet& wallet, Amount amount, const Vector<Free>* named) {
  const Amount plain = std::max<Amount>(wallet.free_plain_points(), 0);
  Shares drawn(*wallet.memory);
  for (std::size_t i = 0; named != nullptr && i < named->size() && amount > 0; ++i) {
    drawn.push_back(wallet.free.take(named->at(i).place, amount));
    amount -= drawn.back().amount;
  }
  append(drawn, wallet.free.draw(amount - plain));
  return drawn;
}

Grant& new_grant(Wallet& wallet, Grant terms) {
  terms.id.serial = ++wallet.last_serial;
  terms.changed = true;
  return wallet.keep(terms);
}

void append(Shares& shares, const Shares& more) { shares.insert(shares.end(), more.begin(), more.end()); }

}  // namespace purse::core
