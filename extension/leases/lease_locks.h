// The locks behind leases. All are transaction-level locks of the server's lock manager, so they
// need no shared memory of our own and leave nothing on a pooled connection.
//
//   token  Exclusive. Held while a token's rows are written, and taken first by renew, release and pin.
//   gate   Exclusive, per name. Held to read a name's row for a decision, and by whoever changes
//          the row until it commits. Gates are taken in the order of their names, and an acquirer
//          never waits while it holds one.
//   pin    Shared, per name. Taken under the gate by pin_lease and kept to the end of the
//          transaction. An acquirer, under the gate, checks that nobody has it.
//   queue  Exclusive, per name. Acquirers line up on it. The one that has it sleeps on its latch
//          until the lease expires or a release wakes it; the others sleep in the lock manager.
//
// No wake-up is lost: a sleeper has the queue lock before it reads the row under the gate, and a
// releaser looks for the queue's holder after it takes the gate. So either the releaser finds the
// sleeper, or the sleeper's read comes after the releaser's commit.
#pragma once

#include "internals/advisory.h"

namespace purse::pg {

LOCKTAG lease_token_lock(std::int64_t token);
LOCKTAG lease_gate(std::string_view name);
LOCKTAG lease_pin(std::string_view name);
LOCKTAG lease_queue(std::string_view name);

bool lease_has_waiters(std::string_view name);

// Sleeps until wake_lease_waiter() or the given time. May return early.
void sleep_for_lease(Time until);

// Wakes the acquirer at the head of the name's queue, if there is one.
void wake_lease_waiter(std::string_view name);

}  // namespace purse::pg
