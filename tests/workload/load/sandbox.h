// The chores of a run in a sandbox: months go by, and old entries are exported and pruned.
#pragma once

#include "run.h"

namespace workload {

// The database must be empty.
void start_sandbox(Run& run, Connection& connection);

// Moves the clock on by whole days, in step with the calls made. Only one thread may call it.
void move_clock(Run& run, Connection& connection);

void prune(Run& run, Connection& connection);

// What purse.balance_at gives for the cut of the last prune.
std::map<WalletId, Number> read_balances_at_cut(Run& run, Connection& connection, const Views& views);

// Keeps these events for the audit, with their allocations. A prune spares them until they are acknowledged.
void export_entries(Run& run, Connection& connection, const Rows& events);

}  // namespace workload
