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

}  // namespace purse::pg
