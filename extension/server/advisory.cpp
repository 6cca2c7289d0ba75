// A lock that is won in the subtransaction of a bounded wait passes to the transaction, not to the statement,
// and only its owner can release a lock. So the transaction owns them all.
#include "server/advisory.h"

extern "C" {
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

}  // namespace purse::pg
