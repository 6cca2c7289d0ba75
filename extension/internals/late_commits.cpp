// One lightweight lock guards the list. A summary of its relations spares most readers that lock.
#include "internals/late_commits.h"

#include "internals/standby.h"

extern "C" {
#include "access/transam.h"
#include "access/xlog.h"
#include "port/atomics.h"
#include "storage/lwlock.h"
#include "storage/shmem.h"
#include "utils/snapmgr.h"
}

namespace purse::pg {
namespace {

constexpr const char* kName = "pg_purse late commits";

struct Listed {
  TransactionId xid;
  Oid database;
  int level;
  XLogRecPtr end;  // not set until just after the commit can be seen
  uint64 summary;
  WrittenRelations relations;
};

struct Shared {
  pg_atomic_uint64 summary;  // a bit for each listed relation, which it shares with others
  pg_atomic_uint32 count;
};

Shared* shared = nullptr;
Listed* listed = nullptr;
LWLock* lock = nullptr;
TransactionId my_xid = InvalidTransactionId;

std::size_t capacity() { return std::size_t{2} * MaxBackends; }
std::size_t memory_size() { return sizeof(Shared) + capacity() * sizeof(Listed); }
Listed* list_end() { return listed + pg_atomic_read_u32(&shared->count); }

uint64 bit_of(Oid relation) {
  constexpr uint32 kSpread = 0x9E3779B1;  // neighbouring ids get different bits
  return uint64{1} << (relation * kSpread >> 26U);
}

// Nothing if it has not committed.
XLogRecPtr end_of(const Listed& commit) {
  if (commit.end != InvalidXLogRecPtr) return commit.end;
  if (!TransactionIdDidCommit(commit.xid)) return InvalidXLogRecPtr;
  // The commit log has that position or a later one, unless it has had the WAL flushed and forgotten it.
  const XLogRecPtr logged = TransactionIdGetCommitLSN(commit.xid);
  return logged != InvalidXLogRecPtr ? logged : GetFlushRecPtr(nullptr);
}

template <typename Matters>
Horizon horizon_of(const Matters& matters) {
  Horizon horizon;
  LWLockAcquire(lock, LW_SHARED);
  std::for_each(listed, list_end(), [&](const Listed& commit) {
    if (commit.database == MyDatabaseId && matters(commit)) horizon.add(end_of(commit), commit.level);
  });
  LWLockRelease(lock);
  return horizon;
}

template <typename IsOver>
void unlist(const IsOver& is_over) {
  LWLockAcquire(lock, LW_EXCLUSIVE);
  Listed* end = list_end();
  uint64 summary = 0;
  for (Listed* commit = listed; commit != end;) {
    if (is_over(*commit)) {
      *commit = *--end;
    } else {
      summary |= commit++->summary;
    }
  }
  pg_atomic_write_u32(&shared->count, end - listed);
  pg_atomic_write_u64(&shared->summary, summary);
  LWLockRelease(lock);
}

}  // namespace

void Horizon::add(XLogRecPtr commit_end, int level) {
  for (int step = SYNCHRONOUS_COMMIT_LOCAL_FLUSH; step <= level; ++step)
    by_level_.at(step) = std::max(by_level_.at(step), commit_end);
}

void Horizon::add(const Horizon& other) {
  for (std::size_t i = 0; i < by_level_.size(); ++i)
    by_level_[i] = std::max(by_level_[i], other.by_level_[i]);
}

Horizon Horizon::beyond(int level) const {
  Horizon rest = *this;
  std::fill_n(rest.by_level_.begin(), std::min<std::size_t>(level + 1, by_level_.size()), InvalidXLogRecPtr);
  return rest;
}

void Horizon::await() const {
  bool waited = false;
  for (int level = SYNCHRONOUS_COMMIT_LOCAL_FLUSH; level <= SYNCHRONOUS_COMMIT_REMOTE_FLUSH; ++level) {
    const XLogRecPtr position = by_level_.at(level);
    if (position == InvalidXLogRecPtr) continue;
    if (level > SYNCHRONOUS_COMMIT_LOCAL_FLUSH && !standby_is_required(level)) continue;
    XLogFlush(position);  // a standby is sent only what is flushed here
    await_standby(position, level);
    waited = true;
  }
  if (waited) unlist_confirmed();
}

void request_late_commits_memory() {
  RequestAddinShmemSpace(memory_size());
  RequestNamedLWLockTranche(kName, 1);
}

void attach_late_commits_memory() {
  bool found = false;
  shared = static_cast<Shared*>(ShmemInitStruct(kName, memory_size(), &found));
  listed = reinterpret_cast<Listed*>(shared + 1);
  lock = &GetNamedLWLockTranche(kName)->lock;
  if (found) return;
  pg_atomic_init_u64(&shared->summary, 0);
  pg_atomic_init_u32(&shared->count, 0);
}

bool has_late_commits_list() { return shared != nullptr; }

bool any_late_commit() {
  pg_read_barrier();
  return shared != nullptr && pg_atomic_read_u64(&shared->summary) != 0;
}

Horizon late_commits_to(const List* relations, Snapshot snapshot) {
  uint64 summary = 0;
  for (int i = 0; i < list_length(relations); ++i) summary |= bit_of(list_nth_oid(relations, i));
  if (!any_late_commit() || (pg_atomic_read_u64(&shared->summary) & summary) == 0) return {};
  const bool sees_all = snapshot == nullptr || !IsMVCCSnapshot(snapshot);
  const auto is_read = [&](Oid relation) {
    return (bit_of(relation) & summary) != 0 && list_member_oid(relations, relation);
  };
  return horizon_of([&](const Listed& commit) {
    const Oid* written = commit.relations.oids.data();
    return std::any_of(written, written + commit.relations.count, is_read) &&
           (sees_all || !XidInMVCCSnapshot(commit.xid, snapshot));
  });
}

Horizon all_late_commits() {
  return any_late_commit() ? horizon_of([](const Listed& /*commit*/) { return true; }) : Horizon{};
}

bool list_is_crowded() {
  const auto is_crowded = [] { return list_end() >= listed + MaxBackends; };
  if (is_crowded()) unlist_confirmed();
  return is_crowded();
}

bool list_commit(const WrittenRelations& relations, int level) {
  my_xid = GetTopTransactionIdIfAny();
  uint64 summary = 0;
  for (std::size_t i = 0; i < relations.count; ++i) summary |= bit_of(relations.oids.at(i));
  LWLockAcquire(lock, LW_EXCLUSIVE);
  const bool has_room = list_end() < listed + capacity();
  if (has_room) {
    *list_end() = {my_xid, MyDatabaseId, level, InvalidXLogRecPtr, summary, relations};
    pg_atomic_write_u32(&shared->count, list_end() + 1 - listed);
    pg_atomic_write_u64(&shared->summary, pg_atomic_read_u64(&shared->summary) | summary);
  }
  LWLockRelease(lock);
  return has_room;
}

void note_commit_end(XLogRecPtr commit_end) {
  LWLockAcquire(lock, LW_EXCLUSIVE);
  std::for_each(listed, list_end(), [&](Listed& commit) {
    if (commit.xid == my_xid) commit.end = commit_end;
  });
  LWLockRelease(lock);
}

void unlist_aborted() {
  unlist([](const Listed& commit) { return commit.xid == my_xid; });
}

void unlist_confirmed() {
  const XLogRecPtr flushed = GetFlushRecPtr(nullptr);
  std::array<XLogRecPtr, SYNCHRONOUS_COMMIT_REMOTE_APPLY> confirmed{};
  for (int level = SYNCHRONOUS_COMMIT_LOCAL_FLUSH; level <= SYNCHRONOUS_COMMIT_REMOTE_FLUSH; ++level)
    confirmed[level] = std::min(flushed, standby_position(level));
  unlist([&](const Listed& commit) {
    return commit.end != InvalidXLogRecPtr && commit.end <= confirmed[commit.level];
  });
}

}  // namespace purse::pg
