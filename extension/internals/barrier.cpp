#include "internals/barrier.h"

#include "internals/late_commits.h"
#include "internals/readers.h"
#include "internals/standby.h"
#include "server/value.h"

extern "C" {
#include "access/transam.h"
#include "access/xlog.h"
#include "storage/lwlock.h"
}

namespace purse::pg {
namespace {

// Where the transaction's commit record ends, or later; nothing if it is known to be flushed.
XLogRecPtr commit_position(TransactionId xid) {
#if PG_VERSION_NUM >= 170000
  const auto* shared = TransamVariables;
#else
  const auto* shared = ShmemVariableCache;
#endif
  // A frozen row keeps its xmin, long after the commit log has dropped it.
  const TransactionId next = ReadNextTransactionId();
  LWLockAcquire(XactTruncationLock, LW_SHARED);
  const bool in_log = !TransactionIdPrecedes(xid, shared->oldestClogXid) && TransactionIdPrecedes(xid, next);
  const XLogRecPtr position = in_log ? TransactionIdGetCommitLSN(xid) : InvalidXLogRecPtr;
  LWLockRelease(XactTruncationLock);
  return position;
}

}  // namespace

void Barrier::add(TransactionId writer) {
  if (!TransactionIdIsNormal(writer) || RecoveryInProgress() || TransactionIdIsCurrentTransactionId(writer))
    return;
  needed_ = true;
  last_commit_ = std::max(last_commit_, commit_position(writer));
}

void Barrier::pass() const {
  if (!needed_ || reads_go_ahead()) return;
  XLogFlush(last_commit_);
  // The commit log keeps no position for a commit that was flushed as usual, so the standby must have all we
  // have.
  await_standby(GetFlushRecPtr(nullptr), synchronous_commit);
  // A writer may have asked for more than this session does.
  if (synchronous_commit < SYNCHRONOUS_COMMIT_REMOTE_FLUSH)
    all_late_commits().beyond(std::max<int>(synchronous_commit, SYNCHRONOUS_COMMIT_LOCAL_FLUSH)).await();
}

PURSE_FUNCTION(await_durable) {
  const Elements writers = PG_ARGISNULL(0) ? Elements{} : elements_of(PG_GETARG_DATUM(0));
  Barrier barrier;
  for (int i = 0; i < writers.count; ++i) {
    if (!writers.nulls[i]) barrier.add(DatumGetTransactionId(writers.values[i]));
  }
  barrier.pass();
  PG_RETURN_VOID();
}

}  // namespace purse::pg
