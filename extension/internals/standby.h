// The synchronous standby, at a `level` of synchronous_commit, but no higher than a flush.
#pragma once

#include "server/server.h"

namespace purse::pg {

bool standby_is_required(int level);
// How much of the WAL it has confirmed. Without end, if it is not required.
XLogRecPtr standby_position(int level);
inline bool standby_lacks(XLogRecPtr position, int level) { return standby_position(level) < position; }

// Waits until it has the WAL up to there, or is no longer required. The server's own wait is made for
// commits: it returns after a cancel and ignores other interrupts, such as transaction_timeout. This one
// raises.
void await_standby(XLogRecPtr position, int level);

}  // namespace purse::pg
