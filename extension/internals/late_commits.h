// The commits that others can see before they are durable, with the relations that each wrote. The list is in
// shared memory; internals/readers.h makes readers wait for what is on it.
//
// A transaction is listed before its commit can be seen. Whoever finds the commit confirmed takes it off, so
// it stays listed if its backend ends first. Nobody waits for the list itself: a reader takes positions in
// the WAL from it, once, and waits for those. So later commits cannot hold that reader up.
#pragma once

#include "server/server.h"

extern "C" {
#include "nodes/pg_list.h"
#include "utils/snapshot.h"
}

namespace purse::pg {

// How far the WAL must have come for some commits to be as durable as their writers asked.
class Horizon {
 public:
  // `level` is a value of synchronous_commit.
  void add(XLogRecPtr commit_end, int level);
  void add(const Horizon& other);
  bool is_empty() const { return by_level_ == Horizon{}.by_level_; }
  // What is left once a later commit is confirmed at this level.
  Horizon beyond(int level) const;
  // A cancel or a timeout ends the wait for a standby, with an error.
  void await() const;

 private:
  std::array<XLogRecPtr, SYNCHRONOUS_COMMIT_REMOTE_APPLY> by_level_{};
};

struct WrittenRelations {
  static constexpr std::size_t kMost = 64;

  std::size_t count = 0;
  std::array<Oid, kMost> oids;
};

void request_late_commits_memory();
void attach_late_commits_memory();
// False without preloading.
bool has_late_commits_list();

// One read of shared memory. Ask after the snapshot is taken, or the row is read.
bool any_late_commit();
// Those that wrote one of these relations, and that the snapshot sees; without one, that have committed.
Horizon late_commits_to(const List* relations, Snapshot snapshot);
// All that have committed in this database.
Horizon all_late_commits();

// The writer's steps. The list fills up only with commits that no standby has confirmed. While it is not
// crowded, it is sure to have room for every transaction that is running.
bool list_is_crowded();
bool list_commit(const WrittenRelations& relations, int level);
void note_commit_end(XLogRecPtr commit_end);
void unlist_aborted();
void unlist_confirmed();

}  // namespace purse::pg
