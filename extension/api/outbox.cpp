// The one step of subscribing that SQL cannot express; see purse.lock_consumers in sql/api/outbox.sql.
#include "storage/catalog.h"

extern "C" {
#include "storage/lmgr.h"
}

namespace purse::pg {

// Waits for each holder's transaction and not for the table, so no verb queues behind us.
PURSE_FUNCTION(await_writers) {
  LOCKTAG consumers;
  SET_LOCKTAG_RELATION(consumers, MyDatabaseId, find_relation("consumer"));
  WaitForLockers(consumers, ExclusiveLock, false);
  PG_RETURN_VOID();
}

}  // namespace purse::pg
