// A single call takes the steps of the SQL store; a batch sends one statement per step and shard.
//
// A call with many wallets tries for all at once without waiting, which is safe in any order. If one is
// locked it lets go of the others, and they are locked one by one, as on one server.
#include "citus/sharded_store.h"

#include "citus/shards.h"
#include "internals/wait.h"
#include "storage/sql_store.h"

namespace purse::pg {
namespace {

using Texts = Vector<std::string_view>;

// From so many rows on, one statement for them all saves more than it takes to plan.
constexpr std::size_t kWorthOneInsert = 8;

Value pick(const Texts& texts, const Vector<std::size_t>& places) {
  Datum* picked = allocate_datums(places.size());
  std::transform(places.begin(), places.end(), picked,
                 [&](std::size_t i) { return text_value(texts[i]).datum; });
  return array_value(TEXTOID, picked, places.size());
}

class ShardedStore final : public SqlStore {  // NOLINT(cppcoreguidelines-virtual-class-destructor)
 public:
  ShardedStore(Memory& memory, const Catalog& catalog)
      : SqlStore(catalog),
        memory_(memory),
        locked_(memory),
        missing_(memory),
        changed_(memory, WalletTable::table, "ON CONFLICT (user_id, asset) DO UPDATE SET {merge}") {}

  std::size_t most_due() override { return 300; }
  bool keys_are_per_user() override { return true; }
  bool is_remote(const WalletKey& key) override { return is_on_another_node(key.user_id); }

  void lock_ahead(const Vector<WalletKey>& keys) override {
    many_ = true;
    lock_if_all_free(keys);
  }
  bool locked_ahead(const WalletKey& key) override { return locked_.count(key) > 0; }
  void forget_locks() override { locked_.clear(); }

  Found read_wallet(const WalletKey& key, Lock lock, StoredWallet& wallet) override {
    if (lock == Lock::none) return SqlStore::read_wallet(key, lock, wallet);

    Found found = Found::no;
    if (const auto known = locked_.find(key); known == locked_.end()) {
      if (lock == Lock::if_free) pin_shard(key.user_id);
      found = SqlStore::read_wallet(key, lock, wallet);
    } else if (known->second) {
      wallet.row = *known->second;
      found = Found::yes;
    }
    // Once is enough, and a later round may not open the subtransaction that this takes.
    if (found == Found::no && missing_.insert(key).second) require_no_unseen_wallet(key);
    return found;
  }

  void write_wallet_row(const StoredWallet& before, const WalletRow& after) override {
    if (!many_) return SqlStore::write_wallet_row(before, after);
    changed_.add(after.key.user_id, wallet_values(after).data());
  }

  std::size_t write_by_key(TableStatement& statement, Write how, const Vector<Value>& rows) override {
    const std::size_t columns = statement.table.columns().count;
    if (how == Write::remove || rows.size() < kWorthOneInsert * columns)
      return SqlStore::write_by_key(statement, how, rows);
    const char* tail = how == Write::add ? "" : "ON CONFLICT ({key_names}) DO UPDATE SET {merge}";
    auto& many = make<ManyRows>(memory_, statement.table, tail);
    // They are all one wallet's.
    const std::size_t user_id = &statement.table == &OrderStateTable::table ? OrderStateTable::user_id : 0;
    for (std::size_t first = 0; first < rows.size(); first += columns)
      many.add(text_view(rows[user_id].datum), &rows[first]);
    return many.insert() ? rows.size() / columns : 0;
  }

  void find_keys(const Vector<Request>& requests, SpentKeys& spent, Barrier& barrier) override {
    static TableStatement find{EntryTable::table,
                               "SELECT {columns} FROM purse.entry WHERE user_id = ANY ($1)"
                               " AND (user_id, idem_key) IN (SELECT * FROM unnest($1, $2))"};
    if (requests.size() <= 1) return SqlStore::find_keys(requests, spent, barrier);
    auto& users = make<Texts>(memory_);
    auto& keys = make<Texts>(memory_);
    for (const Request& request : requests) {
      if (spent.count(request.key()) > 0) continue;
      users.push_back(request.wallet.user_id);
      keys.push_back(request.idem_key);
    }
    for (const auto& [shard, places] : group_by_shard(users)) {
      const Result result = run(find.statement(), {pick(users, places), pick(keys, places)});
      for (std::size_t i = 0; i < result.count; ++i) {
        const Row row = result.row(i);
        spent.emplace(KeyName{row.text(EntryTable::idem_key), row.text(EntryTable::user_id)},
                      spent_key_from(row));
      }
    }
  }

  bool insert_entries(const Deque<Entry>& entries) override {
    require_own_id(entries.front().id);
    if (!in_one_transaction_) anyone_subscribed();  // a decline that has no wallet to lock
    if (count_keys(entries) <= 1 && entries.size() < kWorthOneInsert)
      return SqlStore::insert_entries(entries);
    auto& rows = make<ManyRows>(memory_, EntryTable::table, "ON CONFLICT (idem_key, user_id) DO NOTHING");
    for (const std::size_t i : claim_order(entries)) {
      rows.add(entries[i].wallet.user_id, entry_values(entries[i]).data());
    }
    return all_or_none([&] {
      if (!rows.insert()) undo();
    });
  }

  // Called from outside any query, as from COPY or an AFTER trigger, Citus would commit each statement by
  // itself. A read in a subtransaction makes it open one transaction for all of them, and this read sends no
  // message.
  bool anyone_subscribed() override {
    in_one_transaction_ = true;
    if (IsTransactionBlock()) return SqlStore::anyone_subscribed();
    bool any = false;
    all_or_none([&] { any = SqlStore::anyone_subscribed(); });
    return any;
  }

  void insert_events(const Deque<Entry>& entries, Time now) override {
    static Statement consumers{"SELECT name FROM purse.consumer"};
    auto& events = make<ManyRows>(memory_, EventTable::table, "");
    const Result names = run(consumers, {}, Sees::latest);
    for (const Entry& entry : entries) {
      for (std::size_t i = 0; entry.kind && i < names.count; ++i) {
        events.add(entry.wallet.user_id, event_values(entry, text_value(names.row(i).text(0)), now).data());
      }
    }
    if (!events.insert()) elog(ERROR, "a trigger or rule on purse.event has dropped an event");
  }

  void close() override {
    if (!changed_.insert()) elog(ERROR, "a locked wallet was not updated");
  }

 private:
  Result select_key(const Request& request, Sees sees) override {
    static TableStatement select{EntryTable::table,
                                 "SELECT {columns} FROM purse.entry WHERE idem_key = $1 AND user_id = $2"};
    return run(select.statement(), {text_value(request.idem_key), text_value(request.wallet.user_id)}, sees);
  }

  Result select_entry(std::string_view user_id, Id id) override {
    static TableStatement select{EntryTable::table, "SELECT {columns} FROM purse.entry WHERE {key}"};
    const Result result = run(select.statement(), {int_value(id), text_value(user_id)}, Sees::latest);
    if (result.count == 0) require_no_unseen_entry(user_id, id);
    return result;
  }

  void select_pruned(const SomeRequests& requests, SpentKeys& spent) override {
    if (requests.size() == 1) return SqlStore::select_pruned(requests, spent);
    auto& users = make<Texts>(memory_);
    for (const Request* request : requests) users.push_back(request->wallet.user_id);
    for (const auto& [shard, places] : group_by_shard(users)) {
      auto& on_shard = make<SomeRequests>(memory_);
      for (const std::size_t i : places) on_shard.push_back(requests[i]);
      SqlStore::select_pruned(on_shard, spent);
    }
  }

  bool lock_entry(std::string_view user_id, Id id) override {
    static Statement lock{"SELECT 1 FROM purse.entry WHERE id = $1 AND user_id = $2 FOR KEY SHARE"};
    if (!in_one_transaction_) anyone_subscribed();
    pin_shard(user_id);
    return run(lock, {int_value(id), text_value(user_id)}, Sees::latest).count > 0;
  }

  // A worker's transaction ids mean nothing here, and its commits are durable before they are seen.
  TransactionId writer_in(const Row& /*row*/, int /*column*/) override { return InvalidTransactionId; }

  void lock_if_all_free(const Vector<WalletKey>& keys) {
    static TableStatement lock{
        WalletTable::table,
        "SELECT {columns} FROM purse.wallet WHERE user_id = ANY ($1)"
        " AND (user_id, asset) IN (SELECT * FROM unnest($1, $2)) FOR NO KEY UPDATE NOWAIT"};
    auto& users = make<Texts>(memory_);
    auto& assets = make<Texts>(memory_);
    for (const WalletKey& key : keys) {
      users.push_back(key.user_id);
      assets.push_back(key.asset);
      locked_[key] = std::nullopt;
    }
    const ByShard& shards = group_by_shard(users);
    for (const auto& [shard, places] : shards) pin_shard(users[places.front()]);

    const auto lock_all = [&] {
      for (const auto& [shard, places] : shards) {
        const Result result = run(lock.statement(), {pick(users, places), pick(assets, places)});
        for (std::size_t i = 0; i < result.count; ++i) {
          const Row row = result.row(i);
          const WalletKey key{row.text(WalletTable::user_id), row.text(WalletTable::asset)};
          locked_[key] = wallet_from(row, key);
        }
      }
    };
    if (!attempt(lock_all, is_lock_timeout)) locked_.clear();
  }

  Memory& memory_;
  Map<WalletKey, std::optional<WalletRow>> locked_;  // by a try; nothing for a wallet that does not exist
  Set<WalletKey, std::less<>> missing_;
  ManyRows changed_;
  bool many_ = false;
  bool in_one_transaction_ = false;
};

}  // namespace

Store& open_sharded_store(const Catalog& catalog) { return make<ShardedStore>(lend_memory(), catalog); }

}  // namespace purse::pg
