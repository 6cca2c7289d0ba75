// The SQL entry points that return a wallet's row and write no entry: get, lock, open, and those that
// change its settings.
#include "api/arguments.h"
#include "api/receipts.h"
#include "internals/durability.h"
#include "pipeline/execute.h"
#include "pipeline/locks.h"
#include "pipeline/open_store.h"
#include "server/sql.h"
#include "stats/contention.h"
#include "stats/stats.h"

namespace purse::pg {
namespace {

WalletKey read_key(FunctionCallInfo fcinfo) {
  return {read_user_id(fcinfo, 0, "user_id"), read_asset(argument(fcinfo, 1, "asset"))};
}

// The row as purse.wallets shows it. The view is asked only if something is due, and may then show a later
// version.
WalletRow as_of(Time now, WalletRow wallet) {
  static Statement view{
      "SELECT balance, held, version, frozen, available FROM purse.wallets WHERE user_id = $1 AND asset = "
      "$2"};
  if (!wallet.has_anything_due(now)) return wallet;
  const Result result = run(view, {text_value(wallet.key.user_id), text_value(wallet.key.asset)});
  if (result.count == 0) return wallet;
  wallet.balance = result.row(0).integer(0);
  wallet.held = result.row(0).integer(1);
  wallet.version = result.row(0).integer(2);
  wallet.frozen = result.row(0).boolean(3);
  wallet.overdraft = result.row(0).integer(4) - (wallet.balance - wallet.held);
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

bool same_settings(const WalletRow& a, const WalletRow& b) {
  return a.frozen == b.frozen && a.overdraft == b.overdraft;
}

std::optional<WalletRow> read_durably(const WalletKey& key) {
  Store& store = open_store(Access::read);
  StoredWallet stored;
  std::optional<WalletRow> wallet;
  if (store.read_wallet(key, Lock::none, stored) == Found::yes) {
    wallet = as_of(store.now(), stored.row);
    const bool moved_on = wallet->version != stored.row.version || !same_settings(*wallet, stored.row);
    if (moved_on) store.read_wallet(key, Lock::none, stored);  // for its writer
  }
  store.close();
  Barrier barrier;
  barrier.add(stored.writer);
  barrier.pass();
  return wallet;
}

// To a wallet's settings.
struct Change {
  std::optional<bool> frozen;
  std::optional<Amount> overdraft;
};

void apply(Store& store, StoredWallet& wallet, const Change& change) {
  static Statement log{"SELECT purse.log_settings($1, $2, $3, $4, $5, $6)"};
  const WalletRow before = wallet.row;
  wallet.row.frozen = change.frozen.value_or(before.frozen);
  wallet.row.overdraft = change.overdraft.value_or(before.overdraft);
  if (wallet.row.room() < 0) raise_refusal(Refusal::balance_overflow, "amount");
  if (same_settings(wallet.row, before)) return;
  store.write_settings(wallet);
  run(log, {text_value(before.key.user_id), text_value(before.key.asset), bool_value(before.frozen),
            bool_value(wallet.row.frozen), int_value(before.overdraft), int_value(wallet.row.overdraft)});
}

// Locks the wallet until the transaction ends. The row that it returns is as of now.
LockedWallet lock(const WalletKey& key, IfMissing if_missing, const Change& change = {}) {
  begin_own_writes();
  Store& store = open_store(Access::write, key.user_id);
  LockedWallet wallet{key, wallet_hash(key), if_missing};
  auto& wallets = make<Vector<LockedWallet*>>(lend_memory());
  wallets.push_back(&wallet);
  lock_wallets(store, wallets, Call::single);
  const bool held = wallet.state == LockedWallet::State::held;
  if (held) apply(store, wallet.stored, change);
  const Time now = store.now();
  store.close();
  if (held) wallet.stored.row = as_of(now, wallet.stored.row);
  end_own_writes();
  return wallet;
}

Datum return_locked(FunctionCallInfo fcinfo, const LockedWallet& wallet) {
  if (wallet.state == LockedWallet::State::busy) raise_decline(Status::busy, wallet.retry_after_ms);
  if (wallet.state == LockedWallet::State::missing) return return_wallet(fcinfo, std::nullopt);
  return return_wallet(fcinfo, wallet.stored.row);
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
  const LockedWallet wallet = lock(key, IfMissing::leave);
  count_lock(key, wallet);
  return return_locked(fcinfo, wallet);
}

PURSE_FUNCTION(open_wallet) {
  require_writable("open_wallet");
  const WalletKey key = read_key(fcinfo);
  if (const auto existing = read_durably(key)) return return_wallet(fcinfo, existing);
  return return_locked(fcinfo, lock(key, IfMissing::open));
}

PURSE_FUNCTION(freeze_wallet) {
  require_writable("freeze_wallet");
  return return_locked(fcinfo, lock(read_key(fcinfo), IfMissing::leave, {true, std::nullopt}));
}

PURSE_FUNCTION(unfreeze_wallet) {
  require_writable("unfreeze_wallet");
  return return_locked(fcinfo, lock(read_key(fcinfo), IfMissing::leave, {false, std::nullopt}));
}

PURSE_FUNCTION(allow_overdraft) {
  require_writable("allow_overdraft");
  const std::string_view user_id = read_user_id(fcinfo, 0, "user_id");
  const Amount amount = read_amount(argument(fcinfo, 1, "amount"), 0);
  const WalletKey key{user_id, read_asset(argument(fcinfo, 2, "asset"))};
  return return_locked(fcinfo, lock(key, IfMissing::leave, {std::nullopt, amount}));
}

}  // namespace purse::pg
