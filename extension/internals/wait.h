// Subtransactions that turn one expected error into a value, and lock waits with a deadline.
#pragma once

#include "server/server.h"

namespace purse::pg {

// Runs `step` in a subtransaction. If it raises an error that `expected` accepts, undoes it and returns
// false.
bool attempt(Step step, bool (*expected)(const ErrorData& error));

// The same, with this lock_timeout for the step.
bool attempt_unless_blocked(int milliseconds, Step step, bool (*expected)(const ErrorData& error));

bool is_lock_timeout(const ErrorData& error);

// Runs `step` in a subtransaction. If it calls undo(), undoes it and returns false.
bool all_or_none(Step step);
[[noreturn]] void undo();

// Runs `step`, which is known to block on locks. At the deadline, undoes it and returns false. A shorter
// lock_timeout or statement_timeout still raises.
bool wait_until(Time deadline, Step step);

// The same within all_or_none(), which it undoes as a whole. Use it for a row that may be let go again: those
// who wait for a row that an inner subtransaction has locked go on to wait for the whole transaction.
// No inner subtransaction may come before it: Citus cannot roll a failed statement back past one.
void wait_or_undo(Time deadline, Step step);

// As wait_until(), for a step that probably does not block: the deadline cannot interrupt it unless it does.
bool wait_if_blocked(Time deadline, Step step);

// For a wait that is made of many short ones: raises if the user's lock_timeout is used up.
void check_lock_timeout(Duration waited);

// Whether a step blocks on another server cannot be told from here. One that takes this long is taken to.
inline constexpr Duration kRemotePatience = kSecond;

}  // namespace purse::pg
