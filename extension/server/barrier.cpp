#include "server/barrier.h"

#include "server/value.h"

extern "C" {
#include "access/transam.h"
#include "access/xlog.h"
#include "replication/syncrep.h"
#include "replication/walsender.h"
#include "replication/walsender_private.h"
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

// SyncRepWaitForLSN answers a cancel with a warning and returns, so this asks how it ended.
bool standby_lacks(XLogRecPtr position) {
  if (!SyncRepRequested() || SyncRepStandbyNames == nullptr || *SyncRepStandbyNames == '\0') return false;
  const int mode =
      synchronous_commit == SYNCHRONOUS_COMMIT_REMOTE_WRITE ? SYNC_REP_WAIT_WRITE : SYNC_REP_WAIT_FLUSH;
  LWLockAcquire(SyncRepLock, LW_SHARED);
#ifdef SYNC_STANDBY_DEFINED
  const bool required = (WalSndCtl->sync_standbys_status & SYNC_STANDBY_DEFINED) != 0;
#else
  const bool required = WalSndCtl->sync_standbys_defined;
#endif
  const bool lacks = required && WalSndCtl->lsn[mode] < position;
  LWLockRelease(SyncRepLock);
  return lacks;
}

}  // namespace

void Barrier::add(TransactionId writer) {
  if (!TransactionIdIsNormal(writer) || RecoveryInProgress() || TransactionIdIsCurrentTransactionId(writer))
    return;
  needed_ = true;
  last_commit_ = std::max(last_commit_, commit_position(writer));
}

void Barrier::pass() const {
  if (!needed_) return;
  XLogFlush(last_commit_);
  // The commit log keeps no position for a commit that was flushed as usual, so the standby must have all we
  // have.
  const XLogRecPtr flushed = GetFlushRecPtr(nullptr);
  HOLD_INTERRUPTS();
  SyncRepWaitForLSN(flushed, false);
  RESUME_INTERRUPTS();
  CHECK_FOR_INTERRUPTS();
  if (standby_lacks(flushed)) {
    ereport(ERROR, errcode(ERRCODE_QUERY_CANCELED), errmsg("canceled the wait for the synchronous standby"),
            errdetail("The answer rests on a commit that the standby may not have."));
  }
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
