// A lock that is won in the subtransaction of a bounded wait passes to the transaction, not to the statement,
// and only its owner can release a lock. So the transaction owns them all.
#include "internals/advisory.h"

extern "C" {
#include "storage/latch.h"
#include "storage/proc.h"
#include "storage/procarray.h"
#include "storage/sinvaladt.h"
#include "utils/resowner.h"
}

namespace purse::pg {
namespace {

bool acquire(const LOCKTAG& tag, LOCKMODE mode, bool only_if_free) {
  ResourceOwner statement = std::exchange(CurrentResourceOwner, CurTransactionResourceOwner);
  const LockAcquireResult result = LockAcquire(&tag, mode, false, only_if_free);
  CurrentResourceOwner = statement;
  return result != LOCKACQUIRE_NOT_AVAIL;
}

PGPROC* process_of(const VirtualTransactionId& transaction) {
#if PG_VERSION_NUM >= 170000
  return ProcNumberGetProc(transaction.procNumber);
#else
  return BackendIdGetProc(transaction.backendId);
#endif
}

}  // namespace

LOCKTAG advisory_tag(uint16 space, uint64 key) {
  LOCKTAG tag;
  SET_LOCKTAG_ADVISORY(tag, MyDatabaseId, static_cast<uint32>(key >> 32U), static_cast<uint32>(key), space);
  return tag;
}

void take_lock(const LOCKTAG& tag, LOCKMODE mode) { acquire(tag, mode, false); }
bool try_lock(const LOCKTAG& tag) { return acquire(tag, ExclusiveLock, true); }

void release_lock(const LOCKTAG& tag) {
  ResourceOwner statement = std::exchange(CurrentResourceOwner, CurTransactionResourceOwner);
  LockRelease(&tag, ExclusiveLock, false);
  CurrentResourceOwner = statement;
}

void wake_holders(const LOCKTAG& tag) {
  int count = 0;
  VirtualTransactionId* holders = GetLockConflicts(&tag, ExclusiveLock, &count);
  for (int i = 0; i < count; i++) {
    if (PGPROC* process = process_of(holders[i])) SetLatch(&process->procLatch);
  }
  pfree(holders);
}

bool holds_lock(const LOCKTAG& tag, LOCKMODE mode) {
#if PG_VERSION_NUM >= 170000
  return LockHeldByMe(&tag, mode, false);
#else
  return LockHeldByMe(&tag, mode);
#endif
}

void take_session_lock(const LOCKTAG& tag) { LockAcquire(&tag, ExclusiveLock, true, false); }
void release_session_lock(const LOCKTAG& tag) { LockRelease(&tag, ExclusiveLock, true); }

}  // namespace purse::pg
