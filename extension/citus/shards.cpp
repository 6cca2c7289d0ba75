#include "citus/shards.h"

#include "internals/wait.h"
#include "server/sql.h"

extern "C" {
#include "lib/stringinfo.h"
#include "utils/inval.h"
}

namespace purse::pg {
namespace {

// Bounds the memory that parsing and planning one statement takes.
constexpr std::size_t kMostRowsPerInsert = 200;
constexpr int kIdRangeBits = 48;

// ON CONFLICT DO NOTHING raises 40001 for a row that it cannot see. Whatever it inserts is undone.
void probe(Statement& insert, std::initializer_list<Value> parameters) {
  const Time patience = GetCurrentTimestamp() + kRemotePatience;
  all_or_none([&] {
    wait_until(patience, [&] { run(insert, parameters); });  // a row that is not committed yet is not unseen
    undo();
  });
}

}  // namespace

const ByShard& group_by_shard(const Vector<std::string_view>& users) {
  static Statement shards{"SELECT get_shard_id_for_distribution_column('purse.wallet', u) FROM unnest($1) u"};
  Datum* texts = allocate_datums(users.size());
  std::transform(users.begin(), users.end(), texts,
                 [](std::string_view user) { return text_value(user).datum; });
  const Result result = run(shards, {array_value(TEXTOID, texts, users.size())});

  Memory& memory = lend_memory();
  auto& groups = make<ByShard>(memory);
  for (std::size_t i = 0; i < result.count; ++i) {
    groups.try_emplace(result.row(i).integer(0), memory).first->second.push_back(i);
  }
  return groups;
}

void pin_shard(std::string_view user_id) {
  static_assert(ShareLock == 5);
  static Statement pin{
      "SELECT lock_shard_metadata(5, ARRAY[get_shard_id_for_distribution_column('purse.wallet', $1)])"};
  run(pin, {text_value(user_id)});
  AcceptInvalidationMessages();  // we may have waited for a move
}

bool is_on_another_node(std::string_view user_id) {
  static Statement here{
      "SELECT 1 FROM pg_dist_placement JOIN pg_dist_local_group USING (groupid)"
      " WHERE shardid = (SELECT get_shard_id_for_distribution_column('purse.wallet', $1))"};
  return run(here, {text_value(user_id)}, Sees::latest).count == 0;
}

void require_own_id(Id id) {
  static Statement own{"SELECT 1 FROM pg_dist_local_group WHERE groupid = $1"};
  static std::int64_t known_range = -1;
  const std::int64_t range = id >> kIdRangeBits;
  if (range == known_range) return;
  if (run(own, {int_value(range)}, Sees::latest).count == 0) {
    ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
            errmsg("this node has no range of ids of its own"),
            errhint("Run SELECT purse.distribute() on the coordinator after adding a worker."));
  }
  known_range = range;
}

void ManyRows::add(std::string_view user_id, const Value* row) {
  users_.push_back(user_id);
  values_.insert(values_.end(), row, row + table_.columns().count);
}

bool ManyRows::insert() const {
  if (users_.empty()) return true;
  for (const auto& [shard, places] : group_by_shard(users_)) {
    for (std::size_t done = 0; done < places.size(); done += kMostRowsPerInsert) {
      const std::size_t count = std::min(places.size() - done, kMostRowsPerInsert);
      if (insert_some(&places[done], count) < count) return false;
    }
  }
  return true;
}

// Citus sends INSERT ... VALUES straight to its shard, but not INSERT ... SELECT from arrays.
std::size_t ManyRows::insert_some(const std::size_t* places, std::size_t count) const {
  const std::size_t columns = values_.size() / users_.size();
  const std::size_t total = count * columns;
  const int settings_level = secure_search_path();
  SPI_connect();  // its memory context frees all of the following
  auto* types = static_cast<Oid*>(palloc(total * sizeof(Oid)));
  auto* nulls = static_cast<char*>(palloc(total));
  Datum* datums = allocate_datums(total);
  StringInfoData text;
  initStringInfo(&text);
  appendStringInfoString(&text, table_.expand("INSERT INTO {table} ({names}) VALUES ("));
  for (std::size_t n = 0; n < total; ++n) {
    const Value& value = values_[places[n / columns] * columns + n % columns];
    types[n] = value.type;
    nulls[n] = value.null ? 'n' : ' ';
    datums[n] = value.datum;
    if (n > 0) appendStringInfoString(&text, n % columns == 0 ? "), (" : ", ");
    appendStringInfo(&text, "$%zu", n + 1);
  }
  appendStringInfo(&text, ") %s", table_.expand(tail_));
  const int outcome =
      SPI_execute_with_args(text.data, static_cast<int>(total), types, datums, nulls, false, 0);
  if (outcome < 0) elog(ERROR, "%s: inserting into %s", SPI_result_code_string(outcome), table_.name());
  const std::size_t written = SPI_processed;
  SPI_finish();
  restore_settings(settings_level);
  return written;
}

void require_no_unseen_wallet(const WalletKey& key) {
  static Statement insert{"INSERT INTO purse.wallet (user_id, asset) VALUES ($1, $2) ON CONFLICT DO NOTHING"};
  if (IsolationUsesXactSnapshot()) probe(insert, {text_value(key.user_id), text_value(key.asset)});
}

void require_no_unseen_entry(std::string_view user_id, Id id) {
  static Statement insert{
      "INSERT INTO purse.entry (user_id, id, created_at) VALUES ($1, $2, 'infinity') ON CONFLICT DO NOTHING"};
  if (IsolationUsesXactSnapshot()) probe(insert, {text_value(user_id), int_value(id)});
}

}  // namespace purse::pg
