#include "pipeline/locks.h"

#include "core/heat.h"
#include "server/advisory.h"
#include "server/settings.h"
#include "server/wait.h"

namespace purse::pg {
namespace {

constexpr uint16 kQueueSpace = 0x7075;

struct Queues {
  std::array<uint64, 8> taken{};
  std::size_t count = 0;
  bool skipped = false;
};

Queues queues;  // of this transaction

LOCKTAG queue_tag(uint64 hash) { return advisory_tag(kQueueSpace, hash); }

void on_transaction_event(XactEvent event, void* /*unused*/) {
  if (event == XACT_EVENT_COMMIT || event == XACT_EVENT_ABORT || event == XACT_EVENT_PREPARE)
    queues = Queues{};
}

// The server's count includes the holder.
int waiters_for(const LOCKTAG& tag) { return std::max(LockWaiterCount(&tag) - 1, 0); }

bool may_queue(uint64 hash, Locker::Call call) {
  const auto* end = queues.taken.cbegin() + queues.count;
  const bool known = std::find(queues.taken.cbegin(), end, hash) != end;
  if (call == Locker::Call::batch || (!known && queues.count == queues.taken.size())) queues.skipped = true;
  if (!queues.skipped && !known) queues.taken.at(queues.count++) = hash;
  return !queues.skipped;
}

}  // namespace

void watch_queues() { RegisterXactCallback(on_transaction_event, nullptr); }

bool anyone_waits_for_us() {
  for (std::size_t i = 0; i < queues.count; ++i) {
    if (waiters_for(queue_tag(queues.taken.at(i))) > 0) return true;
  }
  LOCKTAG rows;  // a wait for a row is a wait for its transaction
  SET_LOCKTAG_TRANSACTION(rows, GetTopTransactionIdIfAny());
  return waiters_for(rows) > 0;
}

LockedWallet Locker::lock(const WalletKey& key, IfMissing if_missing) {
  LockedWallet wallet;
  wallet.hash = wallet_hash(key);
  const LOCKTAG queue = queue_tag(wallet.hash);
  const bool queued = may_queue(wallet.hash, call_);
  const auto busy = [&](int waiters) {
    wallet.state = LockedWallet::State::busy;
    wallet.retry_after_ms = retry_after_ms(waiters, wallet.wait_time);
    return wallet;
  };

  if (queued && !try_lock(queue)) {
    const int waiters = waiters_for(queue);
    if (waiters >= settings.max_waiters) return busy(waiters);
    if (settings.lock_wait_ms > 0) GetCurrentTransactionId();  // now, and not while others wait for us
    if (!wait(key, wallet, [&] { take_lock(queue); })) return busy(waiters);
  }

  const bool may_wait = !queued || settings.max_waiters > 0;
  Found found = lock_row(key, wallet, may_wait);
  if (found == Found::no && if_missing == IfMissing::open) {
    found = open(key, wallet) ? lock_row(key, wallet, may_wait) : Found::locked;
  }
  if (found == Found::locked) {
    if (queued) release_lock(queue);
    return busy(0);
  }
  wallet.state = found == Found::yes ? LockedWallet::State::held : LockedWallet::State::missing;
  return wallet;
}

Found Locker::lock_row(const WalletKey& key, LockedWallet& wallet, bool may_wait) {
  Found found = store_->read_wallet(key, Lock::if_free, wallet.stored);
  if (found != Found::locked || !may_wait) return found;
  return wait(key, wallet, [&] { found = store_->read_wallet(key, Lock::wait, wallet.stored); })
             ? found
             : Found::locked;
}

Time Locker::deadline() {
  if (!deadline_) deadline_ = GetCurrentTimestamp() + settings.lock_wait_ms * kMillisecond;
  return *deadline_;
}

bool Locker::wait(const WalletKey& key, LockedWallet& wallet, Step step) {
  const Time start = GetCurrentTimestamp();
  bool granted = false;
  if (settings.lock_wait_ms > 0 && start < deadline()) {
    show_waiting(key, wallet.hash, [&] { granted = wait_until(deadline(), step); });
    wallet.waited = true;
    wallet.wait_time += GetCurrentTimestamp() - start;
  }
  // A stuck wallet has used up the batch's time. The rest get a little more, lest a passing order make them
  // busy too.
  if (!granted && call_ == Call::batch && !std::exchange(in_grace_, true)) {
    deadline_ = GetCurrentTimestamp() + settings.lock_wait_ms * kMillisecond / 10;
  }
  return granted;
}

// False if another transaction is opening it and takes too long.
bool Locker::open(const WalletKey& key, LockedWallet& wallet) {
  const Time start = GetCurrentTimestamp();
  bool inserted = false;
  const auto add = [&] { inserted = store_->open_wallet(key); };
  const bool in_time = store_->is_remote(key) ? wait_until(std::max(deadline(), start + kRemotePatience), add)
                                              : wait_if_blocked(deadline(), add);
  wallet.opened = in_time && inserted;
  if (!wallet.opened) {
    wallet.waited = true;
    wallet.wait_time += GetCurrentTimestamp() - start;
  }
  return in_time;
}

}  // namespace purse::pg
