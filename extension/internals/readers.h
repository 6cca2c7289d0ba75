// No reader is ahead of the disk: a statement waits for the late commits (internals/late_commits.h) that it
// could reveal. Every query passes through here, those of views, functions, triggers and cursors too, and
// COPY.
//
// - One that only reads sees no more than its snapshot, so it waits before it starts.
// - One that locks or changes rows can meet a newer commit at any row. So it runs first and waits once,
//   before it lets out a row, a notice or an error, or ends. The statements that it runs leave their waits to
//   it, or a million checks of a foreign key would wait for a million flushes.
// - A verb, and a writing statement of a transaction that holds a wallet, go ahead: to wait would hold the
//   wallet through a flush after all. Their commit makes up for it; see internals/durability.h.
#pragma once

namespace purse::pg {

void watch_readers();

// Whether what is read at this moment is covered by the transaction's commit.
bool reads_go_ahead();

}  // namespace purse::pg
