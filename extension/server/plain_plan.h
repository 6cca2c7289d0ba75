// Whether a statement does nothing around a call that could fail or wait once the call has returned.
#pragma once

#include "server/server.h"

extern "C" {
#include "nodes/plannodes.h"
}

namespace purse::pg {

// True for SELECT call and SELECT columns FROM call, with casts to text, and with a condition that is tested
// before the call. Whatever runs before it must be built in or pg_purse's own: a user's function could leave
// something behind that fails or waits at the commit.
bool only_calls(const PlannedStmt& statement, Node* call);

}  // namespace purse::pg
