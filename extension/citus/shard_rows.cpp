// The steps of rows.h on sharded tables. A single call takes those of sql_rows.cpp; a batch sends one
// statement per step and shard.
//
// A batch first tries for all its wallets without waiting, which is safe in any order. If one is locked it
// lets go of them all, and they are locked one by one in key order, as on one server. After a wait it tries
// again for all the rest.
#include "citus/shards.h"
#include "server/sql.h"
#include "server/wait.h"
#include "storage/columns.h"
#include "storage/rows.h"
#include "storage/sql_rows.h"

namespace purse::pg {
namespace {

// A try costs about as much as locking this many wallets singly, and makes no sense for fewer.
constexpr std::size_t kFewestForOneTry = 8;
constexpr int kMostTries = 4;

using Texts = Vector<std::string_view>;

Value pick(const Texts& texts, const Vector<std::size_t>& places) {
  Datum* picked = allocate_datums(places.size());
  std::transform(places.begin(), places.end(), picked,
                 [&](std::size_t i) { return text_value(texts[i]).datum; });
  return array_value(TEXTOID, picked, places.size());
}

class ShardRows final : public Rows {  // NOLINT(cppcoreguidelines-virtual-class-destructor)
 public:
  ShardRows(Memory& memory, Rows& single)
      : memory_(memory),
        single_(single),
        expected_(memory),
        locked_(memory),
        changed_(
            memory, "INSERT INTO purse.wallet (" WALLET_FIGURES ", user_id, asset)",
            "ON CONFLICT (user_id, asset) DO UPDATE SET balance = excluded.balance, held = excluded.held,"
            " expiring = excluded.expiring, version = excluded.version,"
            " last_position = excluded.last_position, next_hold_expiry = excluded.next_hold_expiry,"
            " credit_id = excluded.credit_id, credit_expires_at = excluded.credit_expires_at,"
            " credit_remaining = excluded.credit_remaining") {}

  void expect_wallet(const WalletKey& key) override { expected_.push_back(key); }
  bool is_remote(const WalletKey& key) override { return is_on_another_node(key.user_id); }

  Found read_wallet(const WalletKey& key, Lock lock, StoredWallet& wallet) override {
    if (lock == Lock::none) return single_.read_wallet(key, lock, wallet);
    if (!subscribed_) anyone_subscribed();
    if (lock == Lock::if_free && std::exchange(should_try_, false)) try_from(key);

    Found found = Found::no;
    if (const auto known = locked_.find(key); known == locked_.end()) {
      if (lock == Lock::if_free) pin_shard(key.user_id);
      found = single_.read_wallet(key, lock, wallet);
    } else if (known->second) {
      wallet.row = *known->second;
      found = Found::yes;
    }
    if (found == Found::no) require_no_unseen_wallet(key);
    if (lock == Lock::wait) should_try_ = true;
    return found;
  }

  void write_wallet(const StoredWallet& before, const WalletRow& after) override {
    if (expected_.size() < kFewestForOneTry) return single_.write_wallet(before, after);
    const WalletValues values = wallet_values(after);
    changed_.add(after.key.user_id, values.data(), values.size());
  }

  void find_keys(const Vector<Request>& requests, SpentKeys& spent, Barrier& barrier) override {
    static Statement find{"SELECT " KEY_COLUMNS
                          " FROM purse.entry WHERE user_id = ANY ($1)"
                          " AND (user_id, idem_key) IN (SELECT * FROM unnest($1, $2))"};
    if (requests.size() <= 1) return single_.find_keys(requests, spent, barrier);
    auto& users = make<Texts>(memory_);
    auto& keys = make<Texts>(memory_);
    for (const Request& request : requests) {
      if (spent.count(request.key()) > 0) continue;
      users.push_back(request.wallet.user_id);
      keys.push_back(request.idem_key);
    }
    for (const auto& [shard, places] : group_by_shard(users)) {
      const Result result = run(find, {pick(users, places), pick(keys, places)});
      for (std::size_t i = 0; i < result.count; ++i) {
        const Row row = result.row(i);
        spent.emplace(KeyName{row.text(EntryColumn::idem_key), row.text(EntryColumn::user_id)},
                      spent_key_from(row));
      }
    }
  }

  bool insert_entries(const Deque<Entry>& entries) override {
    require_own_id(entries.front().id);
    if (count_keys(entries) <= 1) return single_.insert_entries(entries);
    auto& rows = make<ManyRows>(memory_, INSERT_ENTRY, "ON CONFLICT (idem_key, user_id) DO NOTHING");
    for (const std::size_t i : claim_order(entries)) {
      const EntryValues values = entry_values(entries[i]);
      rows.add(entries[i].wallet.user_id, values.data(), values.size());
    }
    return all_or_none([&] {
      if (!rows.insert()) undo();
    });
  }

  // Called from outside any query, as from COPY or an AFTER trigger, Citus would commit each statement by
  // itself. A read in a subtransaction makes it open one transaction for all of them, and this read sends no
  // message.
  bool anyone_subscribed() override {
    if (IsTransactionBlock()) {
      subscribed_ = single_.anyone_subscribed();
    } else {
      all_or_none([&] { subscribed_ = single_.anyone_subscribed(); });
    }
    return *subscribed_;
  }

  void close() override {
    if (!changed_.insert()) elog(ERROR, "a locked wallet was not updated");
  }

 private:
  void try_from(const WalletKey& first) {
    static Statement lock{"SELECT " WALLET_FIGURES
                          ", user_id, asset FROM purse.wallet WHERE user_id = ANY ($1)"
                          " AND (user_id, asset) IN (SELECT * FROM unnest($1, $2)) FOR NO KEY UPDATE NOWAIT"};
    const auto from = std::lower_bound(expected_.begin(), expected_.end(), first);
    if (static_cast<std::size_t>(expected_.end() - from) < kFewestForOneTry || ++tries_ > kMostTries) return;
    auto& users = make<Texts>(memory_);
    auto& assets = make<Texts>(memory_);
    for (auto key = from; key != expected_.end(); ++key) {
      users.push_back(key->user_id);
      assets.push_back(key->asset);
      locked_[*key] = std::nullopt;
    }
    const ByShard& shards = group_by_shard(users);
    for (const auto& [shard, places] : shards) pin_shard(users[places.front()]);

    const auto lock_all = [&] {
      for (const auto& [shard, places] : shards) {
        const Result result = run(lock, {pick(users, places), pick(assets, places)});
        for (std::size_t i = 0; i < result.count; ++i) {
          const Row row = result.row(i);
          const WalletKey key{row.text(WalletColumn::user_id), row.text(WalletColumn::asset)};
          locked_[key] = wallet_from(row, key);
        }
      }
    };
    if (!attempt(lock_all, is_lock_timeout)) locked_.clear();
  }

  Memory& memory_;
  Rows& single_;
  Vector<WalletKey> expected_;
  Map<WalletKey, std::optional<WalletRow>> locked_;  // by a try; nothing for a wallet that does not exist
  ManyRows changed_;
  std::optional<bool> subscribed_;
  bool should_try_ = true;
  int tries_ = 0;
};

}  // namespace

Rows& open_shard_rows(const Tables& tables) { return make<ShardRows>(lend_memory(), open_sql_rows(tables)); }

}  // namespace purse::pg
