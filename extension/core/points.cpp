#include "core/points.h"

#include "core/invariant.h"

namespace purse::core {
namespace {

// Points on their way back. They first undo a claw-back, which sends what covered that on its way too. A
// hold's then meet a waiting revocation. The rest are free.
class Return {
 public:
  explicit Return(Wallet& wallet)
      : wallet_(wallet), queue_(*wallet.memory), reached_(*wallet.memory), revoked_(*wallet.memory) {}

  // `version` is that of the entry that took the points.
  void send(const Shares& points, std::int64_t version, bool from_hold = false) {
    for (const Share& share : points) queue_.push_back({share, version, from_hold, depth_});
  }

  // What has reached each grant.
  const Shares& arrive() {
    for (std::size_t i = 0; i < queue_.size(); ++i) {  // NOLINT(modernize-loop-convert): the queue grows
      const Returning next = queue_[i];
      depth_ = next.depth + 1;
      ensure(next.depth <= wallet_.debts.known().size(), "no claw-back is covered by its own points");
      if (next.share.is_plain()) {
        undo_plain_claw_backs(next);
      } else {
        reach_grant(next);
      }
    }
    return reached_;
  }

  void revoke_and_expire(Time at) {
    Shares by_grant(*wallet_.memory);
    add_up(by_grant, revoked_);
    for (const Share& share : by_grant) {
      Entry& entry = wallet_.move(Kind::revocation, -share.amount, at);
      entry.source_id = share.grant.id;
      entry.revoked = share.amount;
      entry.shares.push_back(wallet_.free.take(wallet_.place_of(share), share.amount));
    }
    expire_by(wallet_, at);
  }

 private:
  struct Returning {
    Share share;
    std::int64_t version;
    bool from_hold;
    std::size_t depth;  // how many claw-backs were undone, one through the other, to send it
  };

  Amount undo(Debt& claw_back, Amount most) {
    Shares uncovered(*wallet_.memory);
    const Amount undone = wallet_.debts.undo(claw_back, most, uncovered);
    send(uncovered, claw_back.version);
    return undone;
  }

  void undo_plain_claw_backs(const Returning& points) {
    if (points.version >= wallet_.last_claw_back) return;
    for (Amount left = points.share.amount; left > 0;) {
      Debt* claw_back = wallet_.debts.oldest_after(Owner::claw_back, {}, points.version);
      if (claw_back == nullptr) return;
      left -= undo(*claw_back, left);
    }
  }

  // What 0.2.0 clawed back has no debt of its own, and so turns into plain points.
  Amount undo_claw_backs(Grant& grant, Amount most) {
    const Amount undone = std::min(grant.clawed, most);
    for (Amount left = undone; left > 0;) {
      Debt* claw_back = wallet_.debts.newest(Owner::claw_back, grant.id);
      if (claw_back == nullptr) break;
      left -= undo(*claw_back, left);
    }
    grant.clawed -= undone;
    grant.changed |= undone > 0;
    return undone;
  }

  void reach_grant(const Returning& points) {
    Share share = points.share;
    Grant* grant = wallet_.grant(share.grant);
    if (grant != nullptr) share.amount -= undo_claw_backs(*grant, share.amount);
    if (share.amount <= 0) return;
    wallet_.free.put_back(wallet_.place_of(share), share.amount);
    reached_.push_back(share);
    if (grant == nullptr || !points.from_hold || points.version >= grant->waiting_version) return;
    const Amount taken = grant->revoke(std::min(share.amount, grant->waiting));
    grant->waiting -= taken;
    revoked_.push_back(share.with(taken));
  }

  Wallet& wallet_;
  Vector<Returning> queue_;
  Shares reached_;
  Shares revoked_;
  std::size_t depth_ = 0;  // of what is sent next
};

}  // namespace

void refund_points(Wallet& wallet, const Order& order, Amount amount, Entry& entry) {
  Shares uncovered(*wallet.memory);
  Debt* debt = wallet.debts.newest(Owner::order, {order.id, 0});
  const Amount of_debt = debt == nullptr ? 0 : wallet.debts.undo(*debt, amount, uncovered);
  Return back(wallet);
  back.send(uncovered, order.version);
  back.send(slice(order.drawn, order.left() - amount, order.left() - of_debt), order.version);
  add_up(entry.shares, back.arrive());
  back.revoke_and_expire(entry.created_at);
}

void release_points(Wallet& wallet, const Order& hold, const Shares& released, Entry& entry) {
  Return back(wallet);
  back.send(released, hold.version, true);
  add_up(entry.repaid, released);
  add_up(entry.repaid, back.arrive(), -1);
  back.revoke_and_expire(entry.created_at);
}

void expire(Wallet& wallet, const Free& due, Time at) {
  const Share lost = wallet.free.take(due.place, due.amount);
  wallet.count_expired(lost);
  Entry& entry = wallet.move(Kind::expiry, -lost.amount, at);
  entry.source_id = lost.grant.id;
  entry.shares.push_back(lost);
}

void expire_by(Wallet& wallet, Time time) {
  while (const std::optional<Free> due = wallet.free.due_by(time)) expire(wallet, *due, time);
}

void repay(Wallet& wallet, Shares& repaid) {
  if (!wallet.can_repay()) return;
  const Shares drawn = wallet.free.draw(wallet.debts.total());
  for (const Share& share : drawn) wallet.debts.cover(share);
  wallet.debts.cover(plain_share(at_most(wallet.debts.total(), wallet.free_plain_points())));
  add_up(repaid, drawn);
}

Shares draw_plain_first(Wallet& wallet, Amount amount, Total plain_points) {
  return wallet.free.draw(amount - at_most(amount, plain_points));
}

}  // namespace purse::core
