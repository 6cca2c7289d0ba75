// The steps of store.h as SQL. Every statement on the books filters on user_id, so that Citus can route it,
// but for those in the functions that the sharded store replaces.
#pragma once

#include "storage/catalog.h"
#include "storage/rows.h"
#include "storage/store.h"

namespace purse::pg {

class SqlStore : public Store {  // NOLINT(cppcoreguidelines-virtual-class-destructor)
 public:
  explicit SqlStore(const Catalog& catalog) : catalog_(catalog) {}

  // sql_store.cpp: wallets, keys and entries.
  Time now() override;
  bool is_sandbox() override;
  std::size_t most_due() override { return 1000; }
  bool keys_are_per_user() override { return false; }
  Id next_id() override;
  void find_keys(const Vector<Request>& requests, SpentKeys& spent, Barrier& barrier) override;
  bool is_remote(const WalletKey& /*key*/) override { return false; }
  Found read_wallet(const WalletKey& key, Lock lock, StoredWallet& wallet) override;
  bool open_wallet(const WalletKey& key) override;
  void unopen_wallet(const WalletKey& key) override;
  void write_settings(const StoredWallet& wallet) override;
  bool insert_entries(const Deque<Entry>& entries) override;
  void close() override {}

  // sql_loads.cpp: what the rules ask for.
  std::string_view asset_of_order(std::string_view user_id, Id order_id) override;
  bool load_order(const WalletKey& wallet, Id id, Order& order) override;
  std::optional<Id> order_with_ref(const WalletKey& wallet, std::string_view ref) override;
  void load_holds(const WalletKey& wallet, Moment after, int limit, Vector<Order>& holds) override;
  void load_free(const WalletKey& wallet, Sorted order, const Place& after, int limit,
                 Vector<Free>& free) override;
  Amount free_at(const WalletKey& wallet, const Place& place) override;
  void load_free_of_entry(const WalletKey& wallet, Id id, Vector<Free>& free) override;
  std::optional<Grant> load_grant(const WalletKey& wallet, const GrantId& id) override;
  void load_pending(const WalletKey& wallet, Moment after, int limit, Vector<Grant>& grants) override;
  void load_owed(const WalletKey& wallet, Age after, int limit, Vector<Debt>& debts) override;
  void load_debts_of(const WalletKey& wallet, Owner owner, const GrantId& owner_id,
                     std::int64_t after_version, Vector<Debt>& debts) override;
  Placement placement_of(const WalletKey& wallet, Id order_id) override;
  std::string_view asset_of_credit(std::string_view user_id, Id credit_id) override;
  void load_grants_of_credit(const WalletKey& wallet, Id credit_id, Vector<Grant>& grants) override;
  void load_category(const WalletKey& wallet, std::string_view category, Time after,
                     Vector<Grant>& grants) override;

  // sql_periods.cpp: the same, for allowances and limits.
  Time period_start(const Schedule& schedule, std::int64_t period) override;
  void load_allowances(const WalletKey& wallet, Vector<Allowance>& allowances) override;
  Amount granted_since(const WalletKey& wallet, std::string_view name, Time since) override;
  void read_tags(const void* details, Vector<Tag>& tags) override;
  void load_limits(const WalletKey& wallet, const Tag& tag, Vector<Limit>& limits) override;

  // sql_writes.cpp: the tables beside a wallet, and the outbox.
  void write_wallet(const StoredWallet& before, const Wallet& after) override;
  bool anyone_subscribed() override;
  void insert_events(const Deque<Entry>& entries, Time now) override;

  // sql_pruning.cpp: what keeps a verb whole beside purse.prune.
  void find_pruned_keys(const Vector<Request>& requests, SpentKeys& spent) override;

 protected:
  using SomeRequests = Vector<const Request*>;

  virtual void write_wallet_row(const StoredWallet& before, const WalletRow& after);
  virtual void write_expired(const Wallet& wallet);
  // Each statement finds its rows by the table's key, or the start of it, so a store may do the same without
  // it.
  virtual Result select_by_key(TableStatement& select, Span<Value> key);
  virtual std::size_t write_by_key(TableStatement& statement, Write how, const Vector<Value>& rows);
  // These two return {columns} of purse.entry, and the first also xmin.
  virtual Result select_key(const Request& request, Sees sees);
  virtual Result select_entry(std::string_view user_id, Id id);
  virtual void select_pruned(const SomeRequests& requests, SpentKeys& spent);
  virtual bool lock_entry(std::string_view user_id, Id id);
  // Of a row that has xmin in that column.
  virtual TransactionId writer_in(const Row& row, int column) {
    return DatumGetTransactionId(row.values[column]);
  }

  const Catalog catalog_;

 private:
  // The user's entry with that id. A call asks for the same one several times, so the last is kept.
  const std::optional<Row>& entry(std::string_view user_id, Id id);
  // With the entry, a prune would delete the rows that say what is left of its order or credit. False if one
  // has just done so.
  bool keep_from_pruning(const Row& entry);
  template <typename Table>
  class Changes;
  void write_orders(const Wallet& wallet);
  void write_refs(const Wallet& wallet);
  void write_free(const Wallet& wallet);
  void write_grants(const Wallet& wallet);
  void write_debts(const Wallet& wallet);
  void write_allowances(const Wallet& wallet);
  void write_limits(const Wallet& wallet);
  bool insert_entry(const Entry& entry);

  std::optional<Row> entry_;
};

// The entries' places in the order in which their keys are to be claimed, those without a key last.
const Vector<std::size_t>& claim_order(const Deque<Entry>& entries);
std::size_t count_keys(const Deque<Entry>& entries);
// Whether the error says that an entry's key is taken.
bool is_lost_claim(const ErrorData& error);

}  // namespace purse::pg
