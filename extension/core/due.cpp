#include "core/due.h"

#include "core/allowances.h"
#include "core/older_debt.h"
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

// When the next thing happens to the wallet, or else some time after `now`.
Time next_moment(Wallet& wallet, Time now) {
  const Time next = std::min({wallet.next_start, wallet.next_period, wallet.next_hold_expiry});
  const std::optional<Free> expiring = wallet.free.due_by(std::min(next, now));
  return expiring ? expiring->place.expires_at : next;
}

}  // namespace

bool catch_up(Wallet& wallet, Time now, std::size_t most) {
  adopt_older_debt(wallet);
  if (!wallet.has_anything_due(now)) return true;
  Upcoming<Grant> starts(wallet, &Source::load_pending, wallet.next_start, now);
  Upcoming<Order> holds(wallet, &Source::load_holds, wallet.next_hold_expiry, now);
  if (wallet.next_period <= now) load_allowances(wallet);

  // Within one moment: expiries, then starts and periods, then lapses, and at the end one repayment.
  for (Time moment = next_moment(wallet, now); moment <= now;) {
    if (wallet.unbooked.size() >= most && !wallet.can_repay()) return false;
    if (const std::optional<Free> due = wallet.free.due_by(moment)) {
      expire(wallet, *due, moment);
    } else if (moment == wallet.next_start) {
      start(wallet, wallet.keep(starts.take()));
    } else if (moment == wallet.next_period) {
      start_next_period(wallet);
    } else {
      lapse(wallet, holds.take());
    }
    const Time next = next_moment(wallet, now);
    if (next > moment && wallet.can_repay() && !wallet.unbooked.empty()) {
      repay(wallet, wallet.unbooked.back().repaid);
      moment = next_moment(wallet, now);  // what was to expire may be used up
    } else {
      moment = next;
    }
  }
  // The older debt has taken all that was to expire. Only an entry can book that.
  if (!wallet.repaid_earlier.empty() && wallet.stored_free.next_expiry <= now) {
    wallet.move(Kind::expiry, 0, wallet.stored_free.next_expiry);
  }
  return true;
}

void release_hold(Wallet& wallet, Order& order, OrderState state, Entry& entry) {
  entry.order_id = order.id;
  wallet.free_ref(order);
  release_points(wallet, order, wallet.end_hold(order, state), entry);
}

}  // namespace purse::core
