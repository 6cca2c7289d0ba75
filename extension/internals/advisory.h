// Advisory locks that last until the transaction ends or they are released, for wallet queues and leases.
#pragma once

#include "server/server.h"

extern "C" {
#include "storage/lock.h"
}

namespace purse::pg {

// pg_locks shows `space` as objsubid. The SQL functions for advisory locks use only 1 and 2.
LOCKTAG advisory_tag(uint16 space, uint64 key);

void take_lock(const LOCKTAG& tag, LOCKMODE mode = ExclusiveLock);
bool try_lock(const LOCKTAG& tag);
void release_lock(const LOCKTAG& tag);
bool holds_lock(const LOCKTAG& tag, LOCKMODE mode = ExclusiveLock);

// One that outlasts the transaction.
void take_session_lock(const LOCKTAG& tag);
void release_session_lock(const LOCKTAG& tag);

// Those who hold the lock or wait for it. It need not be an advisory lock.
inline int length_of(const LOCKTAG& queue) { return LockWaiterCount(&queue); }

// Sets the latch of each other backend that holds the lock.
void wake_holders(const LOCKTAG& tag);

}  // namespace purse::pg
