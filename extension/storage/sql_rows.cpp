// The steps of rows.h as SQL. On sharded tables every statement filters on user_id, so Citus can route it.
#include "storage/sql_rows.h"

#include "server/sql.h"
#include "server/wait.h"
#include "storage/columns.h"
#include "storage/rows.h"

namespace purse::pg {
namespace {

#define SELECT_WALLET "SELECT " WALLET_FIGURES ", xmin FROM purse.wallet WHERE user_id = $1 AND asset = $2"
constexpr int kWalletXmin = WalletColumn::frozen + 1;
constexpr int kEntryXmin = EntryColumn::counterparty + 1;

// False if its key is taken. Above READ COMMITTED, raises 40001 if the snapshot cannot see by whom.
bool insert_entry(const Entry& entry) {
  static Statement insert{
      INSERT_ENTRY
      " VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17,"
      " $18, $19, $20, $21, $22, $23, $24, $25) ON CONFLICT ON CONSTRAINT entry_key DO NOTHING"};
  const EntryValues values = entry_values(entry);
  if (run(insert, values.data(), values.size()).count == 1) return true;
  if (entry.request == nullptr) elog(ERROR, "a trigger or rule on purse.entry has dropped an entry");
  return false;
}

class SqlRows final : public Rows {  // NOLINT(cppcoreguidelines-virtual-class-destructor)
 public:
  explicit SqlRows(bool sharded) : sharded_(sharded) {}

  Found read_wallet(const WalletKey& key, Lock lock, StoredWallet& wallet) override {
    static Statement plain{SELECT_WALLET};
    static Statement if_free{SELECT_WALLET " FOR NO KEY UPDATE SKIP LOCKED"};
    static Statement wait{SELECT_WALLET " FOR NO KEY UPDATE"};
    const std::array parameters{text_value(key.user_id), text_value(key.asset)};
    const auto finds = [&](Sees sees) {
      return run(plain, parameters.data(), parameters.size(), sees).count > 0;
    };

    Statement& locking = lock == Lock::wait ? wait : if_free;
    const Result result = run(lock == Lock::none ? plain : locking, parameters.data(), parameters.size());
    if (result.count == 0) {
      if (lock == Lock::if_free && finds(Sees::transaction)) return Found::locked;
      if (lock != Lock::none && IsolationUsesXactSnapshot() && finds(Sees::latest))
        raise_serialization_failure();
      return Found::no;
    }
    wallet.row = wallet_from(result.row(0), key);
    if (!sharded_) wallet.writer = DatumGetTransactionId(result.values[kWalletXmin]);
    return Found::yes;
  }

  // Only a freeze or unfreeze, which keeps the version, writes `frozen`: a trigger on purse.entry may have
  // set it.
  void write_wallet(const StoredWallet& before, const WalletRow& after) override {
    static Statement figures{
        "UPDATE purse.wallet SET balance = $1, held = $2, expiring = $3, version = $4, last_position = $5,"
        " next_hold_expiry = $6, credit_id = $7, credit_expires_at = $8, credit_remaining = $9"
        " WHERE user_id = $11 AND asset = $12"};
    static Statement frozen{"UPDATE purse.wallet SET frozen = $10 WHERE user_id = $11 AND asset = $12"};
    const WalletValues values = wallet_values(after);
    if (run(after.version == before.row.version ? frozen : figures, values.data(), values.size()).count !=
        1) {
      elog(ERROR, "a locked wallet was not updated");
    }
  }

  void find_keys(const Vector<Request>& requests, SpentKeys& spent, Barrier& barrier) override {
    static Statement anywhere{"SELECT " KEY_COLUMNS ", xmin FROM purse.entry WHERE idem_key = $1"};
    static Statement of_user{"SELECT " KEY_COLUMNS " FROM purse.entry WHERE idem_key = $1 AND user_id = $2"};
    for (const Request& request : requests) {
      if (spent.count(request.key()) > 0) continue;
      const Value key = text_value(request.idem_key);
      const auto find = [&](Sees sees) {
        return sharded_ ? run(of_user, {key, text_value(request.wallet.user_id)}, sees)
                        : run(anywhere, {key}, sees);
      };
      const Result result = find(Sees::transaction);
      if (result.count == 0) {
        if (IsolationUsesXactSnapshot() && find(Sees::latest).count > 0) raise_serialization_failure();
        continue;
      }
      spent.emplace(request.key(), spent_key_from(result.row(0)));
      if (!sharded_) barrier.add(DatumGetTransactionId(result.values[kEntryXmin]));
    }
  }

  bool insert_entries(const Deque<Entry>& entries) override {
    const Vector<std::size_t>& order = claim_order(entries);
    const auto insert_all = [&] {
      return std::all_of(order.begin(), order.end(), [&](std::size_t i) { return insert_entry(entries[i]); });
    };
    if (count_keys(entries) <= 1) return insert_all();  // the key goes first, so there is nothing to undo
    return all_or_none([&] {
      if (!insert_all()) undo();
    });
  }

  bool anyone_subscribed() override {
    static Statement any{"SELECT 1 FROM purse.consumer LIMIT 1"};
    return run(any, {}, Sees::latest).count > 0;
  }

  void close() override {}

 private:
  bool sharded_;
};

}  // namespace

Rows& open_sql_rows(const Tables& tables) {
  forbid_late_flush();
  return make<SqlRows>(tables.sharded);
}

}  // namespace purse::pg
