#include "storage/sql_store.h"

#include "internals/wait.h"
#include "storage/marks.h"

extern "C" {
#include "commands/sequence.h"
}

namespace purse::pg {
namespace {

// An index that is being rebuilt has a twin, whose name starts the same.
bool violates(const ErrorData& error, std::string_view index) {
  return error.sqlerrcode == ERRCODE_UNIQUE_VIOLATION && error.constraint_name != nullptr &&
         std::string_view(error.constraint_name).substr(0, index.size()) == index;
}

bool is_lost_opening(const ErrorData& error) { return violates(error, "wallet_pkey"); }

void update_wallet(TableStatement& update, const WalletRow& wallet) {
  if (run(update.statement(), wallet_values(wallet)).count != 1)
    elog(ERROR, "a locked wallet was not updated");
}

}  // namespace

bool is_lost_claim(const ErrorData& error) { return violates(error, "entry_key"); }

const Vector<std::size_t>& claim_order(const Deque<Entry>& entries) {
  auto& order = make<Vector<std::size_t>>(lend_memory());
  order.reserve(entries.size());
  for (std::size_t i = 0; i < entries.size(); ++i) order.push_back(i);
  std::sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
    const Request* first = entries[a].request;
    const Request* second = entries[b].request;
    if (first == nullptr || second == nullptr) return first == second ? a < b : second == nullptr;
    return first->key() < second->key();
  });
  return order;
}

std::size_t count_keys(const Deque<Entry>& entries) {
  return std::count_if(entries.begin(), entries.end(),
                       [](const Entry& entry) { return entry.request != nullptr; });
}

bool SqlStore::is_sandbox() { return current_marks(catalog_).sandbox; }

Time SqlStore::now() {
  static Statement clock{"SELECT purse.now()"};
  if (!is_sandbox()) return GetCurrentTimestamp();
  return run(clock, {}, Sees::latest).row(0).integer(0);
}

Id SqlStore::next_id() { return nextval_internal(catalog_.entry_id, false); }

Result SqlStore::select_key(const Request& request, Sees sees) {
  static TableStatement select{EntryTable::table,
                               "SELECT {columns}, xmin FROM purse.entry WHERE idem_key = $1"};
  return run(select.statement(), {text_value(request.idem_key)}, sees);
}

void SqlStore::find_keys(const Vector<Request>& requests, SpentKeys& spent, Barrier& barrier) {
  for (const Request& request : requests) {
    if (spent.count(request.key()) > 0) continue;
    const Result result = select_key(request, Sees::transaction);
    if (result.count > 0) {
      spent.emplace(request.key(), spent_key_from(result.row(0)));
      barrier.add(writer_in(result.row(0), EntryTable::count));
    } else if (IsolationUsesXactSnapshot() && select_key(request, Sees::latest).count > 0) {
      raise_serialization_failure();
    }
  }
}

Found SqlStore::read_wallet(const WalletKey& key, Lock lock, StoredWallet& wallet) {
#define SELECT_WALLET "SELECT {columns}, xmin FROM purse.wallet WHERE {key}"
  static TableStatement plain{WalletTable::table, SELECT_WALLET};
  static TableStatement if_free{WalletTable::table, SELECT_WALLET " FOR NO KEY UPDATE SKIP LOCKED"};
  static TableStatement wait{WalletTable::table, SELECT_WALLET " FOR NO KEY UPDATE"};
  const std::array parameters{text_value(key.user_id), text_value(key.asset)};
  const auto finds = [&](Sees sees) { return run(plain.statement(), parameters, sees).count > 0; };

  TableStatement& locking = lock == Lock::wait ? wait : if_free;
  const Result result = run((lock == Lock::none ? plain : locking).statement(), parameters);
  if (result.count == 0) {
    if (lock == Lock::if_free && finds(Sees::transaction)) return Found::locked;
    if (lock != Lock::none && IsolationUsesXactSnapshot() && finds(Sees::latest))
      raise_serialization_failure();
    return Found::no;
  }
  wallet.row = wallet_from(result.row(0), key);
  wallet.writer = writer_in(result.row(0), WalletTable::count);
  return Found::yes;
}

// Only the wallet's own key may stop the insert in silence. Any other unique index is a DBA's, and raises.
bool SqlStore::open_wallet(const WalletKey& key) {
#define INSERT_WALLET "INSERT INTO purse.wallet (user_id, asset) VALUES ($1, $2)"
  static Statement if_new{INSERT_WALLET " ON CONFLICT (user_id, asset) DO NOTHING"};
  static Statement plain{INSERT_WALLET};
  const std::array parameters{text_value(key.user_id), text_value(key.asset)};
  if (catalog_.allows_on_conflict) return run(if_new, parameters).count == 1;
  return attempt([&] { run(plain, parameters); }, is_lost_opening);
}

void SqlStore::unopen_wallet(const WalletKey& key) {
  static TableStatement remove{WalletTable::table, "DELETE FROM purse.wallet WHERE {key}"};
  run(remove.statement(), {text_value(key.user_id), text_value(key.asset)});
}

void SqlStore::write_wallet_row(const StoredWallet& /*before*/, const WalletRow& after) {
  static TableStatement update{WalletTable::table, "UPDATE purse.wallet SET {data} WHERE {key}"};
  update_wallet(update, after);
}

void SqlStore::write_settings(const StoredWallet& wallet) {
  static TableStatement update{WalletTable::table, "UPDATE purse.wallet SET {settings} WHERE {key}"};
  update_wallet(update, wallet.row);
}

// False if its key is taken.
bool SqlStore::insert_entry(const Entry& entry) {
#define INSERT_ENTRY "INSERT INTO purse.entry ({names}) VALUES ({values})"
  static TableStatement if_free{EntryTable::table,
                                INSERT_ENTRY " ON CONFLICT ON CONSTRAINT entry_key DO NOTHING"};
  static TableStatement plain{EntryTable::table, INSERT_ENTRY};
  const EntryTable::Values values = entry_values(entry);
  if (entry.request != nullptr && catalog_.allows_on_conflict)
    return run(if_free.statement(), values).count == 1;

  const auto insert = [&] {
    if (run(plain.statement(), values).count != 1)
      elog(ERROR, "a trigger or rule on purse.entry has dropped an entry");
  };
  if (entry.request != nullptr) return attempt(insert, is_lost_claim);
  insert();
  return true;
}

bool SqlStore::insert_entries(const Deque<Entry>& entries) {
  const Vector<std::size_t>& order = claim_order(entries);
  const auto insert_all = [&] {
    return std::all_of(order.begin(), order.end(), [&](std::size_t i) { return insert_entry(entries[i]); });
  };
  if (count_keys(entries) <= 1) return insert_all();  // the key goes first, so there is nothing to undo
  return all_or_none([&] {
    if (!insert_all()) undo();
  });
}

}  // namespace purse::pg
