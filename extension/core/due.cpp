#include "core/due.h"

#include "core/points.h"

namespace purse::core {
namespace {

// The open holds or the pending grants of a wallet, read page by page.
template <typename Item>
class Upcoming {
 public:
  using Load = void (Source::*)(const WalletKey&, Moment, int, Vector<Item>&);

  // `next` is the wallet's bound on the first item's time. This keeps it up to date.
  Upcoming(Wallet& wallet, Load load, Time& next, Time now)
      : wallet_(wallet), load_(load), next_(next), page_(*wallet.memory) {
    if (next <= now) load_after({next, 0});
  }

  Item take() {
    Item item = std::move(page_.at(taken_++));
    if (taken_ < page_.size()) {
      next_ = moment_of(page_[taken_]).first;
    } else if (is_last_page_) {
      next_ = kNever;
    } else {
      load_after(moment_of(item));
    }
    return item;
  }

 private:
  void load_after(Moment after) {
    const int limit = size_.next();
    page_.clear();
    taken_ = 0;
    (wallet_.source->*load_)(wallet_.key, after, limit, page_);
    is_last_page_ = page_.size() < static_cast<std::size_t>(limit);
    next_ = page_.empty() ? kNever : moment_of(page_.front()).first;
  }

  Wallet& wallet_;
  Load load_;
  Time& next_;
  Vector<Item> page_;
  std::size_t taken_ = 0;
  PageSize size_;
  bool is_last_page_ = false;
};

void expire(Wallet& wallet, const Free& due, Time at) {
  const Share lost = wallet.free.take(due.place, due.amount);
  wallet.count_expired(lost);
  Entry& entry = wallet.move(Kind::expiry, -lost.amount, at);
  entry.source_id = lost.grant.id;
  entry.shares.push_back(lost);
}

void start(Wallet& wallet, Grant& grant) {
  const Amount amount = std::exchange(grant.pending, 0);
  grant.changed = true;
  wallet.pending -= amount;
  wallet.free.add_new(grant.place(), amount);
  Entry& entry = wallet.move(Kind::credit, amount, grant.starts_at);
  entry.source_id = grant.id.id;
  entry.shares.push_back({grant.id, amount});
}

void lapse(Wallet& wallet, Order&& loaded) {
  Order& hold = wallet.orders.emplace(loaded.id, std::move(loaded)).first->second;
  release_hold(wallet, hold, OrderState::expired, wallet.move(Kind::hold_expiry, 0, *hold.expires_at));
}

}  // namespace

bool catch_up(Wallet& wallet, Time now, std::size_t most) {
  if (!wallet.has_anything_due(now)) return true;
  Upcoming<Grant> starts(wallet, &Source::load_pending, wallet.next_start, now);
  Upcoming<Order> holds(wallet, &Source::load_holds, wallet.next_hold_expiry, now);
  for (;;) {
    // Within one moment: expiries, then starts, then lapses.
    const Time next = std::min(wallet.next_start, wallet.next_hold_expiry);
    const std::optional<Free> lost = wallet.free.due_by(std::min(next, now));
    if (!lost && next > now) return true;
    if (wallet.unbooked.size() >= most) return false;
    if (lost) {
      expire(wallet, *lost, lost->place.expires_at);
    } else if (next == wallet.next_start) {
      start(wallet, wallet.keep(starts.take()));
    } else {
      lapse(wallet, holds.take());
    }
  }
}

void expire_on_arrival(Wallet& wallet, Time now) {
  while (const std::optional<Free> lost = wallet.free.due_by(now)) expire(wallet, *lost, now);
}

void release_hold(Wallet& wallet, Order& order, OrderState state, Entry& entry) {
  entry.order_id = order.id;
  wallet.end_hold(order, state);
  wallet.free_ref(order);
  entry.repaid = give_back(wallet, order, 0, order.amount).as_plain;
  expire_on_arrival(wallet, entry.created_at);  // last, as it may move an unbooked `entry`
}

}  // namespace purse::core
