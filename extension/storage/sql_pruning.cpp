// What a verb does so that purse.prune can run beside it; sql/api/prune.sql has the other side.
#include "storage/marks.h"
#include "storage/sql_store.h"

namespace purse::pg {
namespace {

// A prune takes no entry that is less than 90 days old, and no transaction stays open for the other 60.
constexpr Duration kOutOfReach = kSecond * 30 * SECS_PER_DAY;

}  // namespace

void SqlStore::find_pruned_keys(const Vector<Request>& requests, SpentKeys& spent) {
  if (!current_marks(catalog_).pruned) return;
  auto& unknown = make<SomeRequests>(lend_memory());
  for (const Request& request : requests) {
    if (spent.count(request.key()) == 0) unknown.push_back(&request);
  }
  if (!unknown.empty()) select_pruned(unknown, spent);
}

// The subqueries hide the arrays' length, for which the server would plan each call anew.
void SqlStore::select_pruned(const SomeRequests& requests, SpentKeys& spent) {
  static Statement select{
      "SELECT k.place FROM unnest((SELECT $1), (SELECT $2)) WITH ORDINALITY k (user_id, idem_key, place)"
      " WHERE (SELECT true FROM purse.pruned_key WHERE hash = purse.key_hash(k.idem_key))"
      " OR (SELECT true FROM purse.pruned_user_key"
      "     WHERE hash = purse.user_key_hash(k.user_id, k.idem_key) AND user_id = ANY ($1) LIMIT 1)"};
  const std::size_t count = requests.size();
  Datum* users = allocate_datums(count);
  Datum* keys = allocate_datums(count);
  for (std::size_t i = 0; i < count; ++i) {
    users[i] = text_value(requests[i]->wallet.user_id).datum;
    keys[i] = text_value(requests[i]->idem_key).datum;
  }
  const Result found =
      run(select, {array_value(TEXTOID, users, count), array_value(TEXTOID, keys, count)}, Sees::latest);
  for (std::size_t i = 0; i < found.count; ++i)
    spent.try_emplace(requests[found.row(i).integer(0) - 1]->key());
}

bool SqlStore::keep_from_pruning(const Row& entry) {
  const bool young = entry.integer(EntryTable::created_at) > GetCurrentTimestamp() - kOutOfReach;
  if (young && !is_sandbox()) return true;
  return lock_entry(entry.text(EntryTable::user_id), entry.integer(EntryTable::id));
}

bool SqlStore::lock_entry(std::string_view /*user_id*/, Id id) {
  static Statement lock{"SELECT 1 FROM purse.entry WHERE id = $1 FOR KEY SHARE"};
  return run(lock, {int_value(id)}, Sees::latest).count > 0;
}

}  // namespace purse::pg
