#include "core/expiry.h"

#include <limits>

#include "core/credits.h"

namespace purse::core {

void expire_due(Wallet& wallet, Time now) {
  constexpr Time kAnyTime = std::numeric_limits<Time>::min();

  Map<std::pair<Time, Id>, Order*> lapsed(*wallet.memory);
  for (auto& [id, order] : wallet.orders) {
    if (order.state == OrderState::held && *order.expires_at <= now) lapsed[{*order.expires_at, id}] = &order;
  }
  for (const auto& [when, order] : lapsed) {
    expire_credits(wallet, kAnyTime, when.first);
    wallet.move(Kind::hold_expiry, 0, when.first).order_id = order->id;
    release_hold(wallet, *order, OrderState::expired, when.first);
  }
  expire_credits(wallet, kAnyTime, now);
}

void release_hold(Wallet& wallet, Order& order, OrderState state, Time now) {
  order.state = state;
  order.changed = true;
  wallet.held -= order.amount;
  wallet.refs.erase(order.ref);
  give_back(wallet, order, 0, order.amount, now);
}

}  // namespace purse::core
