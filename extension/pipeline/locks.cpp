#include "pipeline/locks.h"

#include "internals/wait.h"

namespace purse::pg {
namespace {

using State = LockedWallet::State;

constexpr Patience kFirstPatience = 10 * kMillisecond;
constexpr int kPatienceGrowth = 4;

void on_transaction_event(XactEvent event, void* /*unused*/) {
  if (event == XACT_EVENT_COMMIT || event == XACT_EVENT_ABORT || event == XACT_EVENT_PREPARE)
    holdings = Holdings{};
}

class CallLocker {
 public:
  CallLocker(Store& store, const Vector<LockedWallet*>& wallets, Call call)
      : store_(store),
        wallets_(wallets),
        batch_(call == Call::batch),
        locker_(store, call, wallets.size(), wallets.front()->wait_time) {}

  bool lock() {
    if (!locker_.lock_subscribers(*wallets_.front())) {
      for (LockedWallet* wallet : wallets_) locker_.give_up(*wallet);
      return false;
    }
    const bool subscribed = store_.anyone_subscribed();  // now, and not while others wait for us
    if (wallets_.size() > 1 && holdings.may_keep_subtransaction()) {
      lock_in_rounds();
    } else {
      lock_in_order(0);  // one wallet, or a transaction that holds many as it is
    }
    return subscribed;
  }

 private:
  void lock_in_order(std::size_t first) {
    holding_ = false;
    for (at_ = first; at_ < wallets_.size(); ++at_) {
      LockedWallet& wallet = *wallets_[at_];
      if (wallet.state == State::busy) continue;
      if (locker_.take(wallet, kUntilDeadline, RowLock::now)) {
        if (!std::exchange(holding_, true)) lock_ahead(wallets_.size() - at_ - 1);
        continue;
      }
      locker_.give_up(wallet);
      if (!batch_) return;
    }
  }

  void lock_in_rounds() {
    const std::size_t count = wallets_.size();
    row_lock_ = count <= Queues::kForOneCall && store_.can_glance() ? RowLock::later : RowLock::undoably;
    std::size_t first = 0;
    std::size_t come = 0;  // how far round the circle
    bool located = false;
    Patience patience = 0;
    Patience next_patience = kFirstPatience;
    for (;;) {
      const Queues queues = holdings.queues;
      const RowLock row_lock = row_lock_;
      if (row_lock == RowLock::later ? round_of_queues(first, patience) : round_of_rows(first, patience))
        return;
      holdings.queues = queues;
      if (!batch_ && wallets_[at_]->state == State::busy) return;
      if (batch_ && !std::exchange(located, true)) locate_all();

      const bool starts_anew = std::exchange(patience, 0) > 0 || row_lock_ != row_lock;
      come = starts_anew ? 0 : come + (at_ + count - first) % count;
      first = at_;
      if (come < count) continue;
      come = first = 0;
      patience = std::min(next_patience, tenth_of_lock_wait());
      next_patience = patience * kPatienceGrowth;
    }
  }

  // While we have to wait anyway, and not while others wait for us.
  void locate_all() {
    for (LockedWallet* wallet : wallets_) {
      CHECK_FOR_INTERRUPTS();
      store_.locate(wallet->key, wallet->stored);
    }
  }

  // Takes every wallet, from `first` round to the one before it, or stops at the one in its way.
  bool round(std::size_t first, Patience patience) {
    holding_ = false;
    for (std::size_t n = 0; n < wallets_.size(); ++n) {
      at_ = (first + n) % wallets_.size();
      LockedWallet& wallet = *wallets_[at_];
      if (wallet.state == State::busy) continue;
      if (locker_.take(wallet, holding_ ? patience : kUntilDeadline, row_lock_)) {
        // It takes a subtransaction, which no wait_or_undo() may follow.
        if (!std::exchange(holding_, true) && patience == 0) lock_ahead(wallets_.size() - n - 1);
        continue;
      }
      if (deserves_a_round()) return false;
      locker_.give_up(wallet);
      if (!batch_) return false;
    }
    return true;
  }

  // Whether the wallet that could not be taken has not had its full wait yet.
  bool deserves_a_round() { return holding_ && locker_.has_time(); }

  // Only the rollback of a subtransaction lets go of a row.
  bool round_of_rows(std::size_t first, Patience patience) {
    const bool done = all_or_none([&] {
      if (!round(first, patience)) undo();
    });
    if (done) {
      ++holdings.subtransactions;
      return true;
    }
    store_.forget_locks();
    for (LockedWallet* wallet : wallets_) {
      wallet->queued = false;
      if (wallet->state == State::held) wallet->state = State::missing;
    }
    if (locker_.note_undo(*wallets_[at_]) && !deserves_a_round()) locker_.give_up(*wallets_[at_]);
    return false;
  }

  // Spares a transfer that subtransaction, and the multixact that updating its rows would make: no row is
  // locked until all queues are taken and all rows look free.
  bool round_of_queues(std::size_t first, Patience patience) {
    if (!round(first, patience) || !rows_look_free()) {
      leave_queues(0);
      return false;
    }
    for (std::size_t i = 0; i < wallets_.size(); ++i) {
      if (wallets_[i]->state == State::busy || locker_.lock_row(*wallets_[i], 0, RowLock::now)) continue;
      // Someone outside the queue has just taken it, and the rows before it cannot be let go.
      leave_queues(i);
      lock_in_order(i);
      break;
    }
    return true;
  }

  bool rows_look_free() {
    for (at_ = 0; at_ < wallets_.size(); ++at_) {
      if (wallets_[at_]->state == State::busy || store_.looks_free(wallets_[at_]->key)) continue;
      row_lock_ = RowLock::undoably;
      return false;
    }
    return true;
  }

  void leave_queues(std::size_t first) {
    for (std::size_t i = first; i < wallets_.size(); ++i) WalletLocker::leave_queue(*wallets_[i]);
  }

  // After the first wallet, which may have taken a wait, the store can try for the `left` that follow all at
  // once.
  void lock_ahead(std::size_t left) {
    if (left < Queues::kForOneCall) return;
    ahead_.clear();
    for (std::size_t n = 1; n <= left; ++n) {
      const LockedWallet& wallet = *wallets_[(at_ + n) % wallets_.size()];
      if (wallet.state != State::busy) ahead_.push_back(wallet.key);
    }
    store_.lock_ahead(ahead_);
  }

  Store& store_;
  const Vector<LockedWallet*>& wallets_;
  const bool batch_;
  WalletLocker locker_;
  Vector<WalletKey> ahead_{*wallets_.get_allocator().memory};
  RowLock row_lock_ = RowLock::undoably;
  std::size_t at_ = 0;    // where the round is, or stopped
  bool holding_ = false;  // whether it has taken any wallet
};

}  // namespace

void watch_queues() { RegisterXactCallback(on_transaction_event, nullptr); }

bool anyone_waits_for_us() { return holdings.queues.anyone_waits(); }

bool lock_wallets(Store& store, const Vector<LockedWallet*>& wallets, Call call) {
  if (wallets.empty()) return false;
  return make<CallLocker>(store, wallets, call).lock();
}

}  // namespace purse::pg
