// What runs when the library is loaded.
#include "group/seats.h"
#include "internals/bare_call.h"
#include "internals/durability.h"
#include "internals/late_commits.h"
#include "internals/minor_release.h"
#include "internals/readers.h"
#include "pipeline/locks.h"
#include "server/settings.h"
#include "stats/contention.h"
#include "stats/stats.h"
#include "storage/catalog.h"
#include "storage/marks.h"
#include "storage/row_places.h"

extern "C" {
#include "storage/ipc.h"
#include "storage/lwlock.h"

PG_MODULE_MAGIC;
PGDLLEXPORT void _PG_init(void);
}

namespace purse::pg {
namespace {

shmem_request_hook_type next_request_hook = nullptr;
shmem_startup_hook_type next_startup_hook = nullptr;

void request_memory() {
  if (next_request_hook != nullptr) next_request_hook();
  request_stats_memory();
  request_contention_memory();
  request_seats_memory();
  request_roots_memory();
  request_late_commits_memory();
}

void attach_memory() {
  if (next_startup_hook != nullptr) next_startup_hook();
  LWLockAcquire(AddinShmemInitLock, LW_EXCLUSIVE);
  attach_stats_memory();
  attach_contention_memory();
  attach_seats_memory();
  attach_roots_memory();
  attach_late_commits_memory();
  LWLockRelease(AddinShmemInitLock);
}

void load() {
  check_minor_release();
  define_settings();
  watch_tables();
  watch_marks();
  watch_queues();
  watch_commits({anyone_waits_for_us, leads_group, serve}, count_fast_path);
  watch_bare_calls();
  if (!process_shared_preload_libraries_in_progress) return;
  watch_readers();
  next_request_hook = std::exchange(shmem_request_hook, request_memory);
  next_startup_hook = std::exchange(shmem_startup_hook, attach_memory);
}

}  // namespace
}  // namespace purse::pg

void _PG_init(void) { purse::pg::load(); }
