// purse.contention: a fixed table of wallets in shared memory. Without preloading, nothing is tracked or hot.
#pragma once

#include "server/server.h"

namespace purse::pg {

void request_contention_memory();
void attach_contention_memory();

// Tells a wallet from all others on the server, for its queue and its statistics. Never 0.
uint64 wallet_hash(const WalletKey& key);

// What one call or batch did to one wallet.
struct WalletUse {
  uint32 calls = 0;
  uint32 contended = 0;
  uint32 busy = 0;
  uint32 stale = 0;
  Duration waited = 0;
};

// Returns whether the wallet is hot, and logs it if it has just turned so.
bool track_wallet(const WalletKey& key, uint64 hash, const WalletUse& use, Time now);

// Logs that a call has left the wallet with more still due.
void log_backlog(const WalletKey& key);

bool is_hot(const WalletKey& key);

// Shows this backend as waiting for the wallet while `step` runs.
void show_waiting(const WalletKey& key, uint64 hash, Step step);

// Clears the current database's wallets.
void forget_wallets();

}  // namespace purse::pg
