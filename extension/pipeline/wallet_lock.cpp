#include "pipeline/wallet_lock.h"

#include "core/heat.h"
#include "group/seats.h"
#include "internals/durability.h"
#include "internals/wait.h"
#include "server/settings.h"
#include "stats/contention.h"
#include "storage/tables.h"

extern "C" {
#include "storage/lmgr.h"
}

namespace purse::pg {

void note_wait(LockedWallet& wallet, Time start) {
  wallet.waited = true;
  wallet.wait_time += GetCurrentTimestamp() - start;
}

Holdings holdings;

Duration tenth_of_lock_wait() { return settings.lock_wait_ms * kMillisecond / 10; }

WalletLocker::WalletLocker(Store& store, Call call, std::size_t wallets, Duration waited)
    : store_(&store),
      call_(call),
      may_queue_(holdings.queues.may_join()),
      joins_empty_queues_(wallets <= Queues::kForOneCall),
      allowed_(settings.lock_wait_ms * kMillisecond - waited) {}

// See sql/schema/outbox.sql.
bool try_lock_subscribers() { return ConditionalLockRelationOid(ConsumerTable::table.oid(), RowShareLock); }

bool WalletLocker::lock_subscribers(LockedWallet& wallet) {
  return try_lock_subscribers() ||
         wait(wallet, kUntilDeadline, [&] { LockRelationOid(ConsumerTable::table.oid(), RowShareLock); });
}

bool WalletLocker::take(LockedWallet& wallet, Patience patience, RowLock row) {
  CHECK_FOR_INTERRUPTS();
  const LOCKTAG queue = queue_tag(wallet.hash);
  if (may_queue_ && !wallet.called && (joins_empty_queues_ || length_of(queue) > 0) &&
      !store_->locked_ahead(wallet.key)) {
    if (!join(wallet, patience, row)) return false;
    if (call_ == Call::single && settings.max_waiters == 0) patience = 0;
  }
  const bool kept = wallet.queued && holdings.queues.keep(wallet.hash);
  const bool taken = row == RowLock::later || lock_row(wallet, patience, row);
  if (!taken || !kept) leave_queue(wallet);
  if (taken && !kept) holdings.queues.note_skipped();
  return taken;
}

bool WalletLocker::join(LockedWallet& wallet, Patience patience, RowLock row) {
  wallet.queued = wallet.queued || try_queue(wallet.hash);
  if (wallet.queued) return true;
  wallet.found_waiting = count_waiters(wallet.hash);
  if (call_ == Call::single && wallet.found_waiting >= settings.max_waiters) return false;
  if (patience > 0) close_groups(wallet.hash);
  if (settings.lock_wait_ms > 0) GetTopTransactionId();  // now, and not while others wait for us
  wallet.queued = wait(
      wallet, patience, [&] { await_queue(wallet.hash, *waiting_since_); }, row);
  return wallet.queued;
}

void WalletLocker::leave_queue(LockedWallet& wallet) {
  if (std::exchange(wallet.queued, false)) release_lock(queue_tag(wallet.hash));
}

bool WalletLocker::lock_row(LockedWallet& wallet, Patience patience, RowLock row) {
  const auto find = [&] {
    Found found = store_->read_wallet(wallet.key, Lock::if_free, wallet.stored);
    const auto wait_for_it = [&] { found = store_->read_wallet(wallet.key, Lock::wait, wallet.stored); };
    return found != Found::locked || wait(wallet, patience, wait_for_it, row) ? found : Found::locked;
  };
  Found found = find();
  if (found == Found::no && wallet.if_missing == IfMissing::open)
    found = open(wallet) ? find() : Found::locked;
  if (found == Found::yes) note_wallet_held();
  wallet.state = found == Found::yes ? LockedWallet::State::held : LockedWallet::State::missing;
  return found != Found::locked;
}

// False if another transaction is opening it and takes too long.
bool WalletLocker::open(LockedWallet& wallet) {
  wallet.opened = store_->open_if_free(wallet.key);
  if (wallet.opened) return true;

  const Time start = GetCurrentTimestamp();
  bool inserted = false;
  const auto insert = [&] { inserted = store_->open_wallet(wallet.key); };
  const auto insert_in_time = [&] {
    return store_->is_remote(wallet.key) ? wait_until(std::max(deadline(), start + kRemotePatience), insert)
                                         : wait_if_blocked(deadline(), insert);
  };
  bool in_time = false;
  if (holdings.may_keep_subtransaction()) {
    ++holdings.subtransactions;
    in_time = insert_in_time();
  } else {
    // A rehearsal waits out any rival, and keeps no id.
    all_or_none([&] {
      in_time = insert_in_time();
      undo();
    });
    if (in_time) insert();
  }
  wallet.opened = in_time && inserted;
  if (!wallet.opened) note_wait(wallet, start);
  return in_time;
}

void WalletLocker::give_up(LockedWallet& wallet) {
  wallet.state = LockedWallet::State::busy;
  wallet.retry_after_ms = retry_after_ms(wallet.found_waiting, wallet.wait_time);
  // A stuck wallet has used up the batch's time. The rest get a little more, lest a passing order make them
  // busy too.
  if (call_ == Call::batch && !std::exchange(in_grace_, true))
    deadline_ = GetCurrentTimestamp() + tenth_of_lock_wait();
}

Time WalletLocker::deadline() {
  if (!deadline_) deadline_ = GetCurrentTimestamp() + allowed_;
  return *deadline_;
}

bool WalletLocker::wait(LockedWallet& wallet, Patience patience, Step step, RowLock row) {
  const Time last = deadline();
  const Time start = GetCurrentTimestamp();
  const Time end = start + std::min(patience, last - start);
  if (end <= start) return false;
  bool granted = true;
  waiting_since_ = start;
  show_waiting(wallet.key, wallet.hash, [&] {
    if (row == RowLock::undoably) return wait_or_undo(end, step);
    granted = wait_until(end, step);
  });
  waiting_since_.reset();
  note_wait(wallet, start);
  return granted;
}

bool WalletLocker::note_undo(LockedWallet& wallet) {
  const std::optional<Time> start = std::exchange(waiting_since_, std::nullopt);
  if (start) note_wait(wallet, *start);
  return start.has_value();
}

}  // namespace purse::pg
