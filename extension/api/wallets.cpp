// The SQL entry points that return a wallet's row and write no entry: get, lock, open, freeze and unfreeze.
#include "api/arguments.h"
#include "api/receipts.h"
#include "pipeline/locks.h"
#include "server/sql.h"
#include "stats/stats.h"

namespace purse::pg {
namespace {

WalletKey read_key(FunctionCallInfo fcinfo) {
  return {read_user_id(fcinfo, 0, "user_id"), read_asset(argument(fcinfo, 1, "asset"))};
}

// The row as purse.wallets shows it. The view is asked only if an expiry is due, and may then show a later
// version.
WalletRow as_of_now(WalletRow wallet) {
  static Statement view{
      "SELECT balance, held, version, frozen FROM purse.wallets WHERE user_id = $1 AND asset = $2"};
  const Time now = GetCurrentTimestamp();
  if (!wallet.has_holds_due(now) && !wallet.has_credits_due(now)) return wallet;
  const Result result = run(view, {text_value(wallet.key.user_id), text_value(wallet.key.asset)});
  if (result.count == 0) return wallet;
  wallet.balance = result.row(0).integer(0);
  wallet.held = result.row(0).integer(1);
  wallet.version = result.row(0).integer(2);
  wallet.frozen = result.row(0).boolean(3);
  return wallet;
}

Datum return_wallet(FunctionCallInfo fcinfo, const std::optional<WalletRow>& wallet) {
  InitMaterializedSRF(fcinfo, 0);
  if (!wallet) return 0;
  return_row(fcinfo,
             {text_value(wallet->key.user_id), text_value(wallet->key.asset), int_value(wallet->balance),
              int_value(wallet->held), int_value(wallet->available()), int_value(wallet->version),
              bool_value(wallet->frozen), bool_value(is_hot(wallet->key))});
  return 0;
}

std::optional<WalletRow> read_durably(const WalletKey& key) {
  Rows& rows = open_rows(lock_tables(AccessShareLock));
  StoredWallet stored;
  std::optional<WalletRow> wallet;
  if (rows.read_wallet(key, Lock::none, stored) == Found::yes) {
    wallet = as_of_now(stored.row);
    const bool moved_on = wallet->version != stored.row.version || wallet->frozen != stored.row.frozen;
    if (moved_on) rows.read_wallet(key, Lock::none, stored);  // for its writer
  }
  rows.close();
  Barrier barrier;
  barrier.add(stored.writer);
  barrier.pass();
  return wallet;
}

// Locks the wallet until the transaction ends, and sets `frozen` if that is given.
LockedWallet lock(const WalletKey& key, Locker::IfMissing if_missing, std::optional<bool> frozen) {
  begin_own_writes();
  Rows& rows = open_rows(lock_tables(RowExclusiveLock));
  LockedWallet wallet = Locker(rows, Locker::Call::single).lock(key, if_missing);
  if (wallet.state == LockedWallet::State::held && frozen && wallet.stored.row.frozen != *frozen) {
    wallet.stored.row.frozen = *frozen;
    rows.write_wallet(wallet.stored, wallet.stored.row);
  }
  rows.close();
  end_own_writes();
  return wallet;
}

Datum return_locked(FunctionCallInfo fcinfo, const LockedWallet& wallet) {
  if (wallet.state == LockedWallet::State::busy) raise_decline(Status::busy, wallet.retry_after_ms);
  if (wallet.state == LockedWallet::State::missing) return return_wallet(fcinfo, std::nullopt);
  return return_wallet(fcinfo, as_of_now(wallet.stored.row));
}

void count_lock(const WalletKey& key, const LockedWallet& wallet) {
  if (wallet.state == LockedWallet::State::missing)
    return count_call(Verb::lock_wallet, Status::unknown_wallet, false);
  const bool busy = wallet.state == LockedWallet::State::busy;
  count_call(Verb::lock_wallet, busy ? Status::busy : Status::ok, false);
  const WalletUse use{1, busy || wallet.waited ? 1U : 0U, busy ? 1U : 0U, 0, wallet.wait_time};
  track_wallet(key, wallet.hash, use, GetCurrentTimestamp());
}

}  // namespace

PURSE_FUNCTION(get_wallet) { return return_wallet(fcinfo, read_durably(read_key(fcinfo))); }

PURSE_FUNCTION(lock_wallet) {
  require_writable("lock_wallet");
  const WalletKey key = read_key(fcinfo);
  const LockedWallet wallet = lock(key, Locker::IfMissing::leave, std::nullopt);
  count_lock(key, wallet);
  return return_locked(fcinfo, wallet);
}

PURSE_FUNCTION(open_wallet) {
  require_writable("open_wallet");
  const WalletKey key = read_key(fcinfo);
  if (const auto existing = read_durably(key)) return return_wallet(fcinfo, existing);
  return return_locked(fcinfo, lock(key, Locker::IfMissing::open, std::nullopt));
}

PURSE_FUNCTION(freeze_wallet) {
  require_writable("freeze_wallet");
  return return_locked(fcinfo, lock(read_key(fcinfo), Locker::IfMissing::leave, true));
}

PURSE_FUNCTION(unfreeze_wallet) {
  require_writable("unfreeze_wallet");
  return return_locked(fcinfo, lock(read_key(fcinfo), Locker::IfMissing::leave, false));
}

}  // namespace purse::pg
