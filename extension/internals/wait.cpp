#include "internals/wait.h"

extern "C" {
#include "storage/proc.h"
#include "utils/resowner.h"
#include "utils/timeout.h"
}

namespace purse::pg {
namespace {

constexpr int kUndo = MAKE_SQLSTATE('P', 'U', 'U', 'N', 'D');  // never leaves all_or_none

bool is_undo(const ErrorData& error) { return error.sqlerrcode == kUndo; }

// The server starts lock_timeout afresh for each lock, and one row lock can take several waits. So for a step
// that is sure to block, the setting is switched off and its timer is started here, once.
void run_with_timer(Step step, int milliseconds, bool from_now) {
  const int users_timeout = LockTimeout;
  const auto stop = [&] {
    disable_timeout(LOCK_TIMEOUT, true);
    LockTimeout = users_timeout;
  };
  PG_TRY();
  {
    LockTimeout = from_now ? 0 : milliseconds;
    if (from_now) enable_timeout_after(LOCK_TIMEOUT, milliseconds);
    step();
  }
  PG_CATCH();
  {
    stop();
    PG_RE_THROW();
  }
  PG_END_TRY();
  stop();
  CHECK_FOR_INTERRUPTS();  // a timer that fired as the lock was granted must not strike later
}

void run_until(Time deadline, Step step, bool sure_to_block) {
  const Duration left = std::max<Duration>(deadline - GetCurrentTimestamp(), 1);
  const int ours =
      static_cast<int>(std::min<Duration>((left + kMillisecond - 1) / kMillisecond, PG_INT32_MAX));
  const bool users_is_shorter = LockTimeout > 0 && LockTimeout < ours;
  const bool statement_was_timed = get_timeout_active(STATEMENT_TIMEOUT);
  MemoryContext context = CurrentMemoryContext;

  PG_TRY();
  { run_with_timer(step, users_is_shorter ? LockTimeout : ours, sure_to_block); }
  PG_CATCH();
  {
    if (users_is_shorter || geterrcode() != ERRCODE_LOCK_NOT_AVAILABLE) PG_RE_THROW();
    MemoryContextSwitchTo(context);
    FlushErrorState();
    // When both timers have fired, the server reports the earlier and forgets the other.
    if (statement_was_timed && !get_timeout_active(STATEMENT_TIMEOUT)) {
      ereport(ERROR, errcode(ERRCODE_QUERY_CANCELED), errmsg("canceling statement due to statement timeout"));
    }
    undo();
  }
  PG_END_TRY();
}

}  // namespace

bool attempt(Step step, bool (*expected)(const ErrorData& error)) {
  MemoryContext context = CurrentMemoryContext;
  ResourceOwner owner = CurrentResourceOwner;
  ErrorData* volatile error = nullptr;

  BeginInternalSubTransaction(nullptr);
  MemoryContextSwitchTo(context);
  PG_TRY();
  {
    step();
    ReleaseCurrentSubTransaction();
  }
  PG_CATCH();
  {
    MemoryContextSwitchTo(context);
    error = CopyErrorData();
    FlushErrorState();
    RollbackAndReleaseCurrentSubTransaction();
  }
  PG_END_TRY();
  MemoryContextSwitchTo(context);
  CurrentResourceOwner = owner;

  if (error != nullptr && !expected(*error)) ReThrowError(error);
  return error == nullptr;
}

bool attempt_unless_blocked(int milliseconds, Step step, bool (*expected)(const ErrorData& error)) {
  return attempt([&] { run_with_timer(step, milliseconds, false); }, expected);
}

bool is_lock_timeout(const ErrorData& error) { return error.sqlerrcode == ERRCODE_LOCK_NOT_AVAILABLE; }

bool all_or_none(Step step) { return attempt(step, is_undo); }

void undo() {
  ereport(ERROR, errcode(kUndo), errmsg_internal("undoing a step"));
  pg_unreachable();
}

void wait_or_undo(Time deadline, Step step) { run_until(deadline, step, true); }

bool wait_until(Time deadline, Step step) {
  return all_or_none([&] { wait_or_undo(deadline, step); });
}

void check_lock_timeout(Duration waited) {
  if (LockTimeout > 0 && waited >= LockTimeout * kMillisecond)
    ereport(ERROR, errcode(ERRCODE_LOCK_NOT_AVAILABLE), errmsg("canceling statement due to lock timeout"));
}

bool wait_if_blocked(Time deadline, Step step) {
  return all_or_none([&] { run_until(deadline, step, false); });
}

}  // namespace purse::pg
