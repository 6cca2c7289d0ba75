#include "server/sql.h"

extern "C" {
#include "utils/datum.h"
#include "utils/guc.h"
#include "utils/snapmgr.h"
}

namespace purse::pg {
namespace {

void set(const char* setting, const char* value) {
  set_config_option(setting, value, PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE, true, 0, false);
}

// A plan made while a table was small is kept while one transaction fills it, so it must use the index
// regardless. And a page must come from the index that has its order, though most wallets are so small that
// sorting a whole one looks as cheap.
void prefer_index_scans() {
  for (const char* setting : {"enable_seqscan", "enable_bitmapscan", "enable_sort", "jit"})
    set(setting, "off");
}

void prepare(Statement& statement, const Value* parameters, std::size_t count) {
  std::array<Oid, kMostParameters> types{};
  for (std::size_t i = 0; i < count; ++i) types.at(i) = parameters[i].type;
  SPIPlanPtr plan = SPI_prepare(statement.text, static_cast<int>(count), types.data());
  if (plan == nullptr || SPI_keepplan(plan) != 0) elog(ERROR, "could not prepare: %s", statement.text);
  statement.plan = plan;
}

Result copy_result(MemoryContext into) {
  Result result;
  result.count = SPI_processed;
  if (SPI_tuptable == nullptr || result.count == 0) return result;

  MemoryContext spi = MemoryContextSwitchTo(into);
  result.columns = SPI_tuptable->tupdesc->natts;
  result.values = allocate_datums(result.count * result.columns);
  result.nulls = static_cast<bool*>(palloc(result.count * result.columns));
  for (std::size_t i = 0; i < result.count; ++i) {
    heap_deform_tuple(heap_copytuple(SPI_tuptable->vals[i]), SPI_tuptable->tupdesc,
                      result.values + i * result.columns, result.nulls + i * result.columns);
  }
  MemoryContextSwitchTo(spi);
  return result;
}

// Returns the level to give to disconnect().
int connect() {
  const int settings_level = secure_search_path();
  prefer_index_scans();
  SPI_connect();
  return settings_level;
}

void disconnect(int settings_level) {
  SPI_finish();
  restore_settings(settings_level);
}

void execute(Statement& statement, const Value* parameters, std::size_t count, Sees sees) {
  std::array<Datum, kMostParameters> datums;
  std::array<char, kMostParameters> nulls;
  for (std::size_t i = 0; i < count; ++i) {
    datums.at(i) = parameters[i].datum;
    nulls.at(i) = parameters[i].null ? 'n' : ' ';
  }
  if (statement.plan == nullptr) prepare(statement, parameters, count);
  Snapshot snapshot = sees == Sees::latest ? GetLatestSnapshot() : InvalidSnapshot;
  const int outcome = SPI_execute_snapshot(statement.plan, datums.data(), nulls.data(), snapshot,
                                           InvalidSnapshot, false, true, 0);
  if (outcome < 0) elog(ERROR, "%s: %s", SPI_result_code_string(outcome), statement.text);
}

}  // namespace

int secure_search_path() {
  const int level = NewGUCNestLevel();
  set("search_path", "pg_catalog, pg_temp");
  return level;
}

void restore_settings(int level) { AtEOXact_GUC(true, level); }

Result run(Statement& statement, const Value* parameters, std::size_t count, Sees sees) {
  MemoryContext caller = CurrentMemoryContext;
  const int settings_level = connect();
  execute(statement, parameters, count, sees);
  const Result result = copy_result(caller);
  disconnect(settings_level);
  return result;
}

std::size_t run_each(Statement& statement, const Vector<Value>& parameters, std::size_t count) {
  const int settings_level = connect();
  std::size_t written = 0;
  for (std::size_t first = 0; first < parameters.size(); first += count) {
    execute(statement, &parameters[first], count, Sees::transaction);
    written += SPI_processed;
  }
  disconnect(settings_level);
  return written;
}

void raise_serialization_failure() {
  ereport(ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
          errmsg("could not serialize access due to concurrent update"),
          errdetail("The wallet or the key has changed since this transaction took its snapshot."),
          errhint("Retry the transaction with the same key. Hot wallets need READ COMMITTED."));
  pg_unreachable();
}

}  // namespace purse::pg
