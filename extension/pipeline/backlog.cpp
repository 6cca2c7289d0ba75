#include "pipeline/backlog.h"

#include "pipeline/execute.h"
#include "server/settings.h"

extern "C" {
#include "storage/proc.h"
}

namespace purse::pg {

TimestampTz booking_deadline(Duration waited) {
  constexpr Duration kAtLeast = 100 * kMillisecond;
  const TimestampTz now = GetCurrentTimestamp();
  TimestampTz deadline = now + settings.lock_wait_ms * kMillisecond - waited;
  if (StatementTimeout > 0) {
    deadline = std::min(deadline, GetCurrentStatementStartTimestamp() + StatementTimeout * kMillisecond / 2);
  }
  return std::max(deadline, now + kAtLeast);
}

void book_backlog(const WalletKey& wallet, TimestampTz deadline) {
  MemoryContext round =
      AllocSetContextCreate(CurrentMemoryContext, "pg_purse backlog", ALLOCSET_DEFAULT_SIZES);
  MemoryContext caller = MemoryContextSwitchTo(round);
  while (GetCurrentTimestamp() < deadline && book_due(wallet) == Booked::some) MemoryContextReset(round);
  MemoryContextSwitchTo(caller);
  MemoryContextDelete(round);
}

}  // namespace purse::pg
