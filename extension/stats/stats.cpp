// The counters are atomics. The one lock is taken only to give a database its place.
#include "stats/stats.h"

#include "server/value.h"
#include "stats/contention.h"

extern "C" {
#include "port/atomics.h"
#include "storage/lwlock.h"
#include "storage/shmem.h"
}

namespace purse::pg {
namespace {

constexpr const char* kName = "pg_purse stats";

struct Counter {
  pg_atomic_uint64 calls;
  pg_atomic_uint64 replays;
};

struct Database {
  pg_atomic_uint32 oid;
  pg_atomic_uint64 last_used;
  std::array<std::array<Counter, kStatuses.size()>, kVerbs.size()> counters;
  std::array<std::array<pg_atomic_uint64, kObstacleNames.size()>, kFastPathNames.size()> fast_paths;
};

// Beyond this many, the database that has gone unused the longest, often a dropped one, loses its figures.
using Databases = std::array<Database, 256>;

Databases* databases = nullptr;
LWLock* lock = nullptr;

bool is_mine(Database& database) { return pg_atomic_read_u32(&database.oid) == MyDatabaseId; }

template <typename Visit>
void for_each_count(Database& database, const Visit& visit) {
  for (auto& by_status : database.counters) {
    for (Counter& counter : by_status) {
      visit(&counter.calls);
      visit(&counter.replays);
    }
  }
  for (auto& by_obstacle : database.fast_paths) {
    for (pg_atomic_uint64& count : by_obstacle) visit(&count);
  }
}

void clear(Database& database) {
  for_each_count(database, [](pg_atomic_uint64* count) { pg_atomic_write_u64(count, 0); });
}

Database& my_database() {
  static Database* mine = nullptr;
  if (mine == nullptr || !is_mine(*mine)) {
    LWLockAcquire(lock, LW_EXCLUSIVE);
    mine = std::find_if(databases->begin(), databases->end(), is_mine);
    if (mine == databases->end()) {
      mine = std::min_element(databases->begin(), databases->end(), [](Database& a, Database& b) {
        return pg_atomic_read_u64(&a.last_used) < pg_atomic_read_u64(&b.last_used);
      });
      pg_atomic_write_u32(&mine->oid, MyDatabaseId);
      pg_atomic_write_u64(&mine->last_used, GetCurrentTimestamp() / kSecond);
      clear(*mine);
    }
    LWLockRelease(lock);
  }
  const auto second = static_cast<uint64>(GetCurrentStatementStartTimestamp() / kSecond);
  if (pg_atomic_read_u64(&mine->last_used) < second) pg_atomic_write_u64(&mine->last_used, second);
  return *mine;
}

}  // namespace

void request_stats_memory() {
  RequestAddinShmemSpace(sizeof(Databases));
  RequestNamedLWLockTranche(kName, 1);
}

void attach_stats_memory() {
  bool found = false;
  databases = static_cast<Databases*>(ShmemInitStruct(kName, sizeof(Databases), &found));
  lock = &GetNamedLWLockTranche(kName)->lock;
  if (found) return;
  for (Database& database : *databases) {
    pg_atomic_init_u32(&database.oid, InvalidOid);
    pg_atomic_init_u64(&database.last_used, 0);
    for_each_count(database, [](pg_atomic_uint64* count) { pg_atomic_init_u64(count, 0); });
  }
}

void count_call(Verb verb, Status status, bool replayed) {
  if (databases == nullptr) return;
  Counter& counter =
      my_database().counters.at(static_cast<std::size_t>(verb)).at(static_cast<std::size_t>(status));
  pg_atomic_fetch_add_u64(&counter.calls, 1);
  if (replayed) pg_atomic_fetch_add_u64(&counter.replays, 1);
}

void count_fast_path(FastPath path, Obstacle obstacle) {
  if (databases == nullptr) return;
  pg_atomic_fetch_add_u64(
      &my_database().fast_paths[static_cast<std::size_t>(path)][static_cast<std::size_t>(obstacle)], 1);
}

void require_preloaded() {
  if (databases != nullptr) return;
  ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
          errmsg("pg_purse keeps statistics only when it is in shared_preload_libraries"),
          errhint("Set shared_preload_libraries = 'pg_purse' and restart the server."));
}

PURSE_FUNCTION(local_stats) {
  require_preloaded();
  InitMaterializedSRF(fcinfo, 0);
  const Oid status_type =
      TupleDescAttr(reinterpret_cast<ReturnSetInfo*>(fcinfo->resultinfo)->setDesc, 1)->atttypid;
  Database& database = my_database();
  for (std::size_t verb = 0; verb < kVerbs.size(); ++verb) {
    for (std::size_t status = 0; status < kStatuses.size(); ++status) {
      Counter& counter = database.counters[verb][status];
      const auto replays = static_cast<int64>(pg_atomic_read_u64(&counter.replays));
      const auto calls = static_cast<int64>(pg_atomic_read_u64(&counter.calls));
      if (calls == 0) continue;
      return_row(fcinfo,
                 {text_value(kVerbs[verb].name), status_value(status_type, static_cast<Status>(status)),
                  int_value(calls), int_value(replays)});
    }
  }
  return 0;
}

PURSE_FUNCTION(local_fast_paths) {
  require_preloaded();
  InitMaterializedSRF(fcinfo, 0);
  Database& database = my_database();
  for (std::size_t path = 0; path < kFastPathNames.size(); ++path) {
    for (std::size_t obstacle = 0; obstacle < kObstacleNames.size(); ++obstacle) {
      const auto times = static_cast<int64>(pg_atomic_read_u64(&database.fast_paths[path][obstacle]));
      if (times > 0)
        return_row(fcinfo, {text_value(kFastPathNames[path]), text_value(kObstacleNames[obstacle]),
                            int_value(times)});
    }
  }
  return 0;
}

PURSE_FUNCTION(reset_stats) {
  if (databases != nullptr) clear(my_database());
  forget_wallets();
  PG_RETURN_VOID();
}

}  // namespace purse::pg
