#include "internals/standby.h"

#include "internals/minor_release.h"

extern "C" {
#include "replication/syncrep.h"
#include "replication/walsender.h"
#include "replication/walsender_private.h"
#include "storage/latch.h"
#include "storage/lwlock.h"
#include "storage/proc.h"
#include "utils/wait_event.h"
}

namespace purse::pg {
namespace {

constexpr uint8 kStatusIsKnown = 1;
constexpr uint8 kStandbyIsNamed = 2;

// The headers give this byte only its name. What it means depends on the server that is running.
uint8 standby_status() {
#ifdef SYNC_STANDBY_DEFINED
  static_assert(kStatusIsKnown == SYNC_STANDBY_INIT && kStandbyIsNamed == SYNC_STANDBY_DEFINED);
  const auto* status = &WalSndCtl->sync_standbys_status;
#else
  const auto* status = &WalSndCtl->sync_standbys_defined;
#endif
  static_assert(sizeof(*status) == 1);
  return *reinterpret_cast<const volatile uint8*>(status);
}

int wait_mode(int level) {
  return level == SYNCHRONOUS_COMMIT_REMOTE_WRITE ? SYNC_REP_WAIT_WRITE : SYNC_REP_WAIT_FLUSH;
}

// The caller holds SyncRepLock.
XLogRecPtr confirmed_position(int level) {
  return standby_is_required(level) ? WalSndCtl->lsn[wait_mode(level)] : PG_UINT64_MAX;
}

// Joins the server's list of backends to wake, which is in order of position. The caller holds SyncRepLock.
void enlist(XLogRecPtr position, int level) {
  using Links = decltype(PGPROC::syncRepLinks);
  const auto awaits = [](Links* links) {
    return reinterpret_cast<PGPROC*>(reinterpret_cast<char*>(links) - offsetof(PGPROC, syncRepLinks))
        ->waitLSN;
  };
  auto* head = reinterpret_cast<Links*>(&WalSndCtl->SyncRepQueue[wait_mode(level)]);
  Links* before = head->prev;
  while (before != head && awaits(before) >= position) before = before->prev;
  MyProc->waitLSN = position;
  MyProc->syncRepState = SYNC_REP_WAITING;
#if PG_VERSION_NUM >= 160000
  dlist_insert_after(before, &MyProc->syncRepLinks);
#else
  SHMQueueInsertAfter(before, &MyProc->syncRepLinks);
#endif
}

void leave_list() {
  SyncRepCleanupAtProcExit();
  LWLockAcquire(SyncRepLock, LW_SHARED);  // whoever has taken us off the list may not have finished
  MyProc->syncRepState = SYNC_REP_NOT_WAITING;
  MyProc->waitLSN = InvalidXLogRecPtr;
  LWLockRelease(SyncRepLock);
}

}  // namespace

// As SyncRepWaitForLSN decides it. The session's own copy of the setting may be out of date.
bool standby_is_required(int level) {
  if (max_wal_senders == 0 || level <= SYNCHRONOUS_COMMIT_LOCAL_FLUSH) return false;
  const uint8 status = standby_status();
  if (!standby_status_has_flags()) return status != 0;
  if ((status & kStatusIsKnown) != 0) return (status & kStandbyIsNamed) != 0;
  return SyncRepStandbyNames != nullptr && *SyncRepStandbyNames != '\0';
}

XLogRecPtr standby_position(int level) {
  if (!standby_is_required(level)) return PG_UINT64_MAX;
  LWLockAcquire(SyncRepLock, LW_SHARED);
  const XLogRecPtr position = confirmed_position(level);
  LWLockRelease(SyncRepLock);
  return position;
}

void await_standby(XLogRecPtr position, int level) {
  while (standby_lacks(position, level)) {
    ResetLatch(MyLatch);
    CHECK_FOR_INTERRUPTS();
    LWLockAcquire(SyncRepLock, LW_EXCLUSIVE);
    const bool behind = confirmed_position(level) < position;
    if (behind) enlist(position, level);
    LWLockRelease(SyncRepLock);
    if (!behind) return;
    WaitLatch(MyLatch, WL_LATCH_SET | WL_EXIT_ON_PM_DEATH, -1, WAIT_EVENT_SYNC_REP);
    leave_list();
  }
}

}  // namespace purse::pg
