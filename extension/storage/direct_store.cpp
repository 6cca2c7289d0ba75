// Wallets, entries, events and all rows that are found by key, through the table access methods.
//
// A slot that pins a page is made and dropped within one step, as a step may run in a subtransaction that
// fails.
#include "storage/direct_store.h"

#include "internals/row_headers.h"
#include "internals/wait.h"
#include "storage/direct_table.h"
#include "storage/index_probe.h"
#include "storage/row_places.h"
#include "storage/side_table.h"
#include "storage/sql_store.h"

extern "C" {
#include "storage/bufmgr.h"
#include "storage/lmgr.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"
}

namespace purse::pg {
namespace {

// There are two during REINDEX CONCURRENTLY.
bool is_key_index(Relation index) {
  return index->rd_index->indisunique &&
         index->rd_index->indkey.values[0] == EntryTable::table.place(EntryTable::idem_key) + 1;
}

// We read what has committed by now, whatever the isolation level. This keeps a snapshot's promise.
void require_in_snapshot(const DirectTable& table, TupleTableSlot* slot) {
  if (IsolationUsesXactSnapshot() &&
      !table_tuple_satisfies_snapshot(table.relation(), slot, GetTransactionSnapshot())) {
    raise_serialization_failure();
  }
}

class DirectStore final : public SqlStore {
 public:
  explicit DirectStore(const Catalog& catalog)
      : SqlStore(catalog),
        wallets_(WalletTable::table),
        wallet_index_(index_open(catalog.wallet_key, AccessShareLock)) {
    if (catalog.may_resolve_names) settings_level_ = secure_search_path();
  }

  std::size_t most_due() override { return 1500; }

  Found read_wallet(const WalletKey& key, Lock lock, StoredWallet& wallet) override {
    TupleTableSlot* slot = table_slot_create(wallets_.relation(), nullptr);
    Snapshot snapshot = RegisterSnapshot(lock == Lock::none ? GetTransactionSnapshot() : GetLatestSnapshot());
    const bool seen_before = ItemPointerIsValid(&wallet.place) && is_at(wallet.place, key, snapshot, slot);
    Found found = seen_before || find_wallet(key, snapshot, slot) ? Found::yes : Found::no;
    if (found == Found::yes && lock != Lock::none) found = lock_row(snapshot, slot, lock);
    if (found == Found::yes)
      wallet = {wallet_from(wallets_.row_in(slot), key), writer_of(slot), slot->tts_tid};
    UnregisterSnapshot(snapshot);
    ExecDropSingleTupleTableSlot(slot);
    return found;
  }

  bool can_glance() override { return true; }

  bool looks_free(const WalletKey& key) override {
    TupleTableSlot* slot = table_slot_create(wallets_.relation(), nullptr);
    Snapshot snapshot = RegisterSnapshot(GetLatestSnapshot());
    const bool free = !find_wallet(key, snapshot, slot) || !is_locked_by_another(slot);
    UnregisterSnapshot(snapshot);
    ExecDropSingleTupleTableSlot(slot);
    return free;
  }

  void locate(const WalletKey& key, StoredWallet& wallet) override { read_wallet(key, Lock::none, wallet); }

  bool open_if_free(const WalletKey& key) override {
    WalletRow empty;
    empty.key = key;
    wallets_.open_indexes();
    TupleTableSlot* row = wallets_.new_row(wallet_values(empty).data());
    const bool opened = wallets_.insert_if_free(row, [](Relation /*index*/) { return true; });
    ExecDropSingleTupleTableSlot(row);
    CommandCounterIncrement();
    return opened;
  }

  void write_settings(const StoredWallet& wallet) override { write_wallet_row(wallet, wallet.row); }

  void write_wallet_row(const StoredWallet& before, const WalletRow& after) override {
    TupleTableSlot* row = wallets_.new_row(wallet_values(after).data());
    // The uniqueness check would walk all the dead versions, and a row that keeps its key has no rival to
    // find.
    wallets_.update(before.place, row, UNIQUE_CHECK_NO);
    // The old place, which outlasts a rollback.
    remember_place(after.key, before.place, TransactionIdIsCurrentTransactionId(before.writer));
    ExecDropSingleTupleTableSlot(row);
  }

  // purse.redact updates entries without the wallet's lock, and SnapshotSelf can miss both versions of a row
  // whose update commits during the scan. So a miss is checked in SQL.
  Result select_entry(std::string_view user_id, Id id) override {
    const auto found =
        select_directly(EntryTable::table, span_of(std::array{int_value(id), text_value(user_id)}));
    return found && found->count > 0 ? *found : SqlStore::select_entry(user_id, id);
  }

  Result select_by_key(TableStatement& select, Span<Value> key) override {
    const auto found = select_directly(select.table, key);
    return found ? *found : SqlStore::select_by_key(select, key);
  }

  std::size_t write_by_key(TableStatement& statement, Write how, const Vector<Value>& rows) override {
    SideTable* table = open_to_write(statement.table);
    if (table == nullptr) return SqlStore::write_by_key(statement, how, rows);
    std::size_t written = 0;
    for (std::size_t first = 0; first < rows.size(); first += statement.table.columns().count) {
      written += table->write(how, &rows[first]) ? 1 : 0;
    }
    table->close();
    return written;
  }

  void write_expired(const Wallet& wallet) override {
    using Grants = CreditRecordTable;
    SideTable* grants = open_to_write(Grants::table);
    if (grants == nullptr) return SqlStore::write_expired(wallet);
    for (const auto& [id, amount] : wallet.expired) {
      const std::array key{text_value(wallet.key.user_id), int_value(id.id), int_value(id.serial)};
      const Result stored = grants->select(span_of(key));
      if (stored.count == 0) continue;
      Grant grant = grant_from(stored.row(0));
      grant.expired += amount;
      grants->write(Write::replace, grant_values(wallet.key, grant).data());
    }
    grants->close();
  }

  void insert_events(const Deque<Entry>& entries, Time now) override {
    SideTable* events = open_to_write(EventTable::table);
    if (events == nullptr) return SqlStore::insert_events(entries, now);
    for (const Value& consumer : consumers_) {
      for (const Entry& entry : entries) {
        CHECK_FOR_INTERRUPTS();
        if (entry.kind) events->write(Write::add, event_values(entry, consumer, now).data());
      }
    }
    events->close();
  }

  // SnapshotSelf takes no predicate locks, which would fail unrelated SERIALIZABLE orders whose keys share a
  // page. None is needed: a spent key never changes, and the unique index guards a free one.
  void find_keys(const Vector<Request>& requests, SpentKeys& spent, Barrier& barrier) override {
    DirectTable& table = entries();
    Relation key_index = index_open(catalog_.entry_key, RowExclusiveLock);
    TupleTableSlot* slot = table_slot_create(table.relation(), nullptr);
    IndexProbe probe(table.relation(), key_index, SnapshotSelf, 1);
    for (const Request& request : requests) {
      CHECK_FOR_INTERRUPTS();
      if (spent.count(request.key()) > 0) continue;
      if (!probe.find(span_of(std::array{text_value(request.idem_key)}), slot)) continue;
      require_in_snapshot(table, slot);
      spent.emplace(request.key(), spent_key_from(table.row_in(slot)));
      barrier.add(writer_of(slot));
    }
    probe.close();
    ExecDropSingleTupleTableSlot(slot);
    index_close(key_index, NoLock);
  }

  bool insert_entries(const Deque<Entry>& entries) override {
    DirectTable& table = this->entries();
    table.open_indexes();
    const Vector<std::size_t>& order = claim_order(entries);
    auto** rows = static_cast<TupleTableSlot**>(palloc(entries.size() * sizeof(TupleTableSlot*)));
    for (std::size_t i = 0; i < entries.size(); ++i) rows[i] = table.new_row(entry_values(entries[i]).data());
    const std::size_t count = entries.size();
    const bool one_key = count_keys(entries) <= 1;  // it sorts first
    if (one_key && table.insert_if_free(rows[order[0]], is_key_index)) {
      for (std::size_t i = 1; i < count; ++i) insert(&rows[order[i]], 1, &kFirst);
    } else if (!attempt([&] { insert(rows, count, order.data()); }, is_lost_claim)) {
      return false;
    }
    // Outside the subtransaction, as an index may keep pins until it is closed. The order of the ids packs
    // best.
    for (int i = 0; i < table.index_count(); ++i) {
      if (is_key_index(table.index(i))) continue;
      for (std::size_t n = 0; n < count; ++n) {
        CHECK_FOR_INTERRUPTS();
        table.add_to_index(i, rows[n], UNIQUE_CHECK_YES);
      }
    }
    return true;
  }

  // Nobody is changing the table while we hold our lock on it.
  bool anyone_subscribed() override {
    DirectTable consumers(ConsumerTable::table);
    if (RelationGetNumberOfBlocks(consumers.relation()) > 0) {
      TupleTableSlot* slot = table_slot_create(consumers.relation(), nullptr);
      TableScanDesc scan = table_beginscan(consumers.relation(), SnapshotSelf, 0, nullptr);
      while (table_scan_getnextslot(scan, ForwardScanDirection, slot)) {
        consumers_.push_back(text_value(consumers.row_in(slot).text(ConsumerTable::name)));
      }
      table_endscan(scan);
      ExecDropSingleTupleTableSlot(slot);
    }
    consumers.close();
    return !consumers_.empty();
  }

  void close() override {
    if (entries_ != nullptr) entries_->close();
    index_close(wallet_index_, NoLock);
    wallets_.close();
    if (settings_level_) restore_settings(*settings_level_);
  }

 private:
  static constexpr std::size_t kFirst = 0;

  std::optional<Result> select_directly(const Descriptor& from, Span<Value> key) {
    SideTable* table = SideTable::open(catalog_, from, AccessShareLock);
    if (table == nullptr) return std::nullopt;
    const Result result = table->select(key);
    table->close();
    return result;
  }

  SideTable* open_to_write(const Descriptor& table) {
    return SideTable::open(catalog_, table, RowExclusiveLock);
  }

  DirectTable& entries() {
    if (entries_ == nullptr) entries_ = &make<DirectTable>(EntryTable::table);
    return *entries_;
  }

  bool is_at(ItemPointerData place, const WalletKey& key, Snapshot snapshot, TupleTableSlot* slot) {
    return table_tuple_fetch_row_version(wallets_.relation(), &place, snapshot, slot) && is_row_of(key, slot);
  }

  // Our lock on the table keeps it from shrinking.
  bool has_page(ItemPointerData place) {
    if (ItemPointerGetBlockNumber(&place) >= pages_) pages_ = RelationGetNumberOfBlocks(wallets_.relation());
    return ItemPointerGetBlockNumber(&place) < pages_;
  }

  bool is_row_of(const WalletKey& key, TupleTableSlot* slot) {
    const Row row = wallets_.row_in(slot);
    return WalletKey{row.text(WalletTable::user_id), row.text(WalletTable::asset)} == key;
  }

  // Follows the updates of an earlier version. Any place on the way may hold another row by now, or have been
  // cut off by a vacuum. SnapshotAny takes no predicate lock on such a row.
  bool find_from(ItemPointerData place, const WalletKey& key, Snapshot snapshot, TupleTableSlot* slot) {
    constexpr int kMostSteps = 1000;
    for (int step = 0; step < kMostSteps && has_page(place); ++step) {
      if (!is_at(place, key, SnapshotAny, slot)) return false;
      if (table_tuple_satisfies_snapshot(wallets_.relation(), slot, snapshot)) {
        ExecClearTuple(slot);
        wallets_.prune_page(place);
        return is_at(place, key, snapshot, slot);
      }
      place = next_version(slot);
      if (ItemPointerEquals(&place, &slot->tts_tid)) return false;
    }
    return false;
  }

  bool find_wallet(const WalletKey& key, Snapshot snapshot, TupleTableSlot* slot) {
    const std::optional<ItemPointerData> place = recall_place(key);
    if (place && find_from(*place, key, snapshot, slot)) return true;
    ExecClearTuple(slot);  // or its pin would keep the look-up from pruning that page
    // At SERIALIZABLE, reading another wallet's row by mistake could fail this transaction or that wallet's.
    const auto root = IsolationIsSerializable() ? std::nullopt : recall_root(key);
    if (root && has_page(*root) && find_at_root(wallets_.relation(), *root, snapshot, slot) &&
        is_row_of(key, slot))
      return true;
    ExecClearTuple(slot);
    IndexProbe probe(wallets_.relation(), wallet_index_, snapshot, 2);
    const bool found = probe.find(span_of(std::array{text_value(key.user_id), text_value(key.asset)}), slot);
    if (found) remember_root(key, probe.root());
    probe.close();
    return found;
  }

  // As SELECT ... FOR NO KEY UPDATE does. Leaves the locked version in the slot.
  Found lock_row(Snapshot snapshot, TupleTableSlot* slot, Lock lock) {
    if (TransactionIdIsCurrentTransactionId(writer_of(slot))) return Found::yes;
    require_in_snapshot(wallets_, slot);
    uint8 flags = TUPLE_LOCK_FLAG_LOCK_UPDATE_IN_PROGRESS;
    if (!IsolationUsesXactSnapshot()) flags |= TUPLE_LOCK_FLAG_FIND_LAST_VERSION;
    ItemPointerData place = slot->tts_tid;
    TM_FailureData failure;
    const TM_Result result = table_tuple_lock(
        wallets_.relation(), &place, snapshot, slot, GetCurrentCommandId(true), LockTupleNoKeyExclusive,
        lock == Lock::wait ? LockWaitBlock : LockWaitSkip, flags, &failure);
    if (result == TM_Ok) {
      slot->tts_tid = place;
      return Found::yes;
    }
    if (result == TM_WouldBlock) return Found::locked;
    if (IsolationUsesXactSnapshot()) raise_serialization_failure();
    if (result != TM_Deleted)
      elog(ERROR, "unexpected result %d from locking a wallet", static_cast<int>(result));
    return Found::no;
  }

  // Stores the rows and claims their keys. A taken key raises.
  void insert(TupleTableSlot** rows, std::size_t count, const std::size_t* key_order) {
    entries_->insert_many(rows, count);
    for (int i = 0; i < entries_->index_count(); ++i) {
      if (!is_key_index(entries_->index(i))) continue;
      for (std::size_t n = 0; n < count; ++n) {
        CHECK_FOR_INTERRUPTS();
        entries_->add_to_index(i, rows[key_order[n]], UNIQUE_CHECK_YES);
      }
    }
  }

  std::optional<int> settings_level_;
  Vector<Value> consumers_{lend_memory()};
  DirectTable wallets_;
  Relation wallet_index_;
  BlockNumber pages_ = 0;  // of the wallets, at least
  DirectTable* entries_ = nullptr;
};

}  // namespace

Store& open_direct_store(const Catalog& catalog) { return make<DirectStore>(catalog); }

}  // namespace purse::pg
