#include "pg/lease_locks.h"

extern "C" {
#include "common/hashfn.h"
#include "storage/latch.h"
#include "storage/proc.h"
#include "storage/procarray.h"
#include "storage/sinvaladt.h"
#include "utils/resowner.h"
#include "utils/wait_event.h"
}

namespace purse::pg {
namespace {

// pg_locks shows these in objsubid. PostgreSQL's own advisory locks use 1 and 2.
enum class Kind : uint16 { token = 20570, gate, pin, queue };

LOCKTAG make_tag(Kind kind, uint64 key) {
  LOCKTAG tag;
  SET_LOCKTAG_ADVISORY(tag, MyDatabaseId, static_cast<uint32>(key >> 32U), static_cast<uint32>(key),
                       static_cast<uint16>(kind));
  return tag;
}

uint64 hash_name(std::string_view name) {
  return hash_bytes_extended(reinterpret_cast<const unsigned char*>(name.data()),
                             static_cast<int>(name.size()), 0);
}

PGPROC* process_of(const VirtualTransactionId& transaction) {
#if PG_VERSION_NUM >= 170000
  return ProcNumberGetProc(transaction.procNumber);
#else
  return BackendIdGetProc(transaction.backendId);
#endif
}

// A lock that is won in the subtransaction of a bounded wait passes to the transaction, not to the statement.
// So the transaction owns them all, and unlock_lease() need not know how one was taken.
bool acquire(const LOCKTAG& tag, LOCKMODE mode, bool only_if_free) {
  ResourceOwner statement = std::exchange(CurrentResourceOwner, CurTransactionResourceOwner);
  const LockAcquireResult result = LockAcquire(&tag, mode, false, only_if_free);
  CurrentResourceOwner = statement;
  return result != LOCKACQUIRE_NOT_AVAIL;
}

}  // namespace

LOCKTAG lease_token_lock(std::int64_t token) { return make_tag(Kind::token, static_cast<uint64>(token)); }
LOCKTAG lease_gate(std::string_view name) { return make_tag(Kind::gate, hash_name(name)); }
LOCKTAG lease_pin(std::string_view name) { return make_tag(Kind::pin, hash_name(name)); }
LOCKTAG lease_queue(std::string_view name) { return make_tag(Kind::queue, hash_name(name)); }

void lock_lease(const LOCKTAG& tag, LOCKMODE mode) { acquire(tag, mode, false); }
bool try_lock_lease(const LOCKTAG& tag) { return acquire(tag, ExclusiveLock, true); }

void unlock_lease(const LOCKTAG& tag) {
  ResourceOwner statement = std::exchange(CurrentResourceOwner, CurTransactionResourceOwner);
  LockRelease(&tag, ExclusiveLock, false);
  CurrentResourceOwner = statement;
}

// LockWaiterCount counts the holder too.
bool lease_has_waiters(std::string_view name) {
  const LOCKTAG queue = lease_queue(name);
  return LockWaiterCount(&queue) > 0;
}

void sleep_for_lease(Time until) {
  const long milliseconds =
      std::min<long>(TimestampDifferenceMilliseconds(GetCurrentTimestamp(), until), PG_INT32_MAX);
  WaitLatch(MyLatch, WL_LATCH_SET | WL_TIMEOUT | WL_EXIT_ON_PM_DEATH, milliseconds, PG_WAIT_EXTENSION);
  ResetLatch(MyLatch);
  CHECK_FOR_INTERRUPTS();
}

void wake_lease_waiter(std::string_view name) {
  const LOCKTAG queue = lease_queue(name);
  int count = 0;
  VirtualTransactionId* holders = GetLockConflicts(&queue, ExclusiveLock, &count);
  for (int i = 0; i < count; i++) {
    if (PGPROC* process = process_of(holders[i])) SetLatch(&process->procLatch);
  }
  pfree(holders);
}

}  // namespace purse::pg
