// The lease functions. lease_locks.h has the locking protocol.
#include "api/arguments.h"
#include "internals/durability.h"
#include "internals/wait.h"
#include "leases/lease_locks.h"
#include "leases/lease_rows.h"
#include "stats/stats.h"

extern "C" {
#include "nodes/params.h"
#include "tcop/utility.h"
}

namespace purse::pg {
namespace {

constexpr Duration kDefaultWait = 3 * USECS_PER_SEC;
constexpr Duration kDefaultTtl = 5 * USECS_PER_SEC;

const LeaseNames& read_names(const Argument& names) {
  require_not_null(names);
  ArrayType* array = DatumGetArrayTypeP(names.datum);
  if (ARR_NDIM(array) != 1 || static_cast<std::size_t>(ARR_DIMS(array)[0]) > kMostLeaseNames) {
    ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
            errmsg("names must be a list of 1 to %zu names", kMostLeaseNames));
  }
  const Elements elements = elements_of(PointerGetDatum(array));
  auto& list = make<LeaseNames>(lend_memory());
  for (int i = 0; i < elements.count; ++i) {
    list.push_back(read_name({"each of names", elements.values[i], elements.nulls[i]}));
  }
  std::sort(list.begin(), list.end());
  list.erase(std::unique(list.begin(), list.end()), list.end());
  return list;
}

// Every function, procedure and DO block that runs SQL has a line of its own in an error's context. The only
// one that a client's own statement has is for its parameters.
bool called_by_client() {
  for (const ErrorContextCallback* line = error_context_stack; line != nullptr; line = line->previous) {
    if (line->callback != ParamsErrorCallback) return false;
  }
  return true;
}

// Why an acquirer cannot have a name yet.
struct Obstacle {
  enum { earlier_waiter, closed_gate, holder, pin } kind;
  std::string_view name;
  Time expires_at = 0;
};

void leave_gates(const LeaseNames& names, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) release_lock(lease_gate(names[i]));
}

std::optional<Obstacle> find_earlier_waiter(const LeaseNames& names) {
  for (const std::string_view name : names) {
    if (lease_has_waiters(name)) return Obstacle{Obstacle::earlier_waiter, name};
  }
  return std::nullopt;
}

std::optional<Obstacle> find_owner(const LeaseNames& names, const LeaseRows& rows) {
  const Time now = GetCurrentTimestamp();
  for (const LeaseRow& row : rows) {
    if (now < row.expires_at) return Obstacle{Obstacle::holder, row.name, row.expires_at};
  }
  for (const std::string_view name : names) {
    if (!try_lock(lease_pin(name))) return Obstacle{Obstacle::pin, name};
    release_lock(lease_pin(name));
  }
  return std::nullopt;
}

// Without waiting, either takes every gate and clears the names for a new lease, or takes nothing.
std::optional<Obstacle> claim(const LeaseNames& names) {
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (try_lock(lease_gate(names[i]))) continue;
    leave_gates(names, i);
    return Obstacle{Obstacle::closed_gate, names[i]};
  }
  const LeaseRows& rows = read_lease_rows(names);
  const std::optional<Obstacle> owner = find_owner(names, rows);
  if (owner) {
    leave_gates(names, names.size());
  } else {
    delete_lease_rows(rows);
  }
  return owner;
}

void outwait(const Obstacle& obstacle, Time deadline) {
  if (obstacle.kind == Obstacle::holder) {
    sleep_for_lease(std::min(obstacle.expires_at, deadline));
    return;
  }
  const LOCKTAG tag = obstacle.kind == Obstacle::pin ? lease_pin(obstacle.name) : lease_gate(obstacle.name);
  wait_until(deadline, [&] {
    take_lock(tag);
    release_lock(tag);
  });
}

// A waiter is in one queue at a time, that of the name it lacks, so it keeps no free name from anyone. Only a
// newcomer gives way to other waiters: the heads of two queues would give way to each other for ever.
bool claim_by(const LeaseNames& names, Time deadline) {
  std::optional<Obstacle> obstacle = find_earlier_waiter(names);
  if (!obstacle) obstacle = claim(names);

  std::string_view queued_for;
  for (; obstacle && GetCurrentTimestamp() < deadline; obstacle = claim(names)) {
    if (obstacle->name == queued_for) {
      outwait(*obstacle, deadline);
      continue;
    }
    if (!queued_for.empty()) release_lock(lease_queue(queued_for));
    queued_for = obstacle->name;
    const LOCKTAG queue = lease_queue(queued_for);
    if (!try_lock(queue) && !wait_until(deadline, [&] { take_lock(queue); })) return false;
  }
  if (obstacle && !queued_for.empty()) release_lock(lease_queue(queued_for));
  return !obstacle;
}

// What is left of a token's lease, with its token lock and gates taken.
struct LockedLease {
  const LeaseNames& names;
  const LeaseRows& rows;

  bool held() const {
    return !rows.empty() && rows.size() == rows[0].name_count && GetCurrentTimestamp() < rows[0].expires_at;
  }
};

LockedLease lock_by_token(std::int64_t token) {
  take_lock(lease_token_lock(token));
  auto& names = make<LeaseNames>(lend_memory());
  for (const LeaseRow& row : read_lease_rows(token)) names.push_back(row.name);
  std::sort(names.begin(), names.end());
  for (const std::string_view name : names) take_lock(lease_gate(name));
  // An acquirer may have taken expired names while we waited for their gates.
  return {names, read_lease_rows(token)};
}

void wake_waiters(const LeaseNames& names) {
  for (const std::string_view name : names) wake_lease_waiter(name);
}

}  // namespace

PURSE_FUNCTION(acquire_lease) {
  const LeaseNames& names = read_names(argument(fcinfo, 0, "names"));
  const Duration wait = read_duration(argument(fcinfo, 1, "wait"), kDefaultWait, 0);
  const Duration ttl = read_duration(argument(fcinfo, 2, "ttl"), kDefaultTtl, 1);
  require_writable("acquire_lease");
  // A token counts only once it is committed, so nothing may go on to use it first.
  PreventInTransactionBlock(called_by_client(), "acquire_lease()");

  const bool claimed = claim_by(names, GetCurrentTimestamp() + wait);
  count_call(Verb::acquire_lease, claimed ? Status::ok : Status::busy, false);
  if (!claimed) PG_RETURN_NULL();

  std::int64_t token = next_lease_token();
  while (!try_lock(lease_token_lock(token))) token = next_lease_token();  // someone guessed it
  const Time now = GetCurrentTimestamp();
  insert_lease(names, token, now, now + ttl);
  // If a crash undid this commit, the next holder would be given the same token.
  if (synchronous_commit == SYNCHRONOUS_COMMIT_OFF) ForceSyncCommit();
  PG_RETURN_INT64(token);
}

PURSE_FUNCTION(renew_lease) {
  const std::int64_t token = read_integer(argument(fcinfo, 0, "token"));
  require_not_null(argument(fcinfo, 1, "ttl"));
  const Duration ttl = read_duration(argument(fcinfo, 1, "ttl"), 0, 1);
  require_writable("renew_lease");

  const LockedLease lease = lock_by_token(token);
  if (!lease.held()) PG_RETURN_BOOL(false);
  const Time expires_at = GetCurrentTimestamp() + ttl;
  delete_lease_rows(lease.rows);
  insert_lease(lease.names, token, lease.rows[0].acquired_at, expires_at);
  if (expires_at < lease.rows[0].expires_at) wake_waiters(lease.names);
  PG_RETURN_BOOL(true);
}

PURSE_FUNCTION(release_lease) {
  const std::int64_t token = read_integer(argument(fcinfo, 0, "token"));
  require_writable("release_lease");

  const LockedLease lease = lock_by_token(token);
  const bool held = lease.held();
  delete_lease_rows(lease.rows);
  wake_waiters(lease.names);
  PG_RETURN_BOOL(held);
}

PURSE_FUNCTION(pin_lease) {
  const std::int64_t token = read_integer(argument(fcinfo, 0, "token"));
  PreventCommandDuringRecovery("pin_lease()");
  confirm_commit();

  const LockedLease lease = lock_by_token(token);
  if (!lease.held()) {
    ereport(ERROR, errcode(MAKE_SQLSTATE('P', 'U', '0', '1', '3')),
            errmsg("lease " INT64_FORMAT " is not held", token),
            errdetail("It has expired or been released, and someone else may have its names."),
            errhint("Roll back and acquire the lease again. For long work, renew it or use a longer ttl."));
  }
  for (const std::string_view name : lease.names) take_lock(lease_pin(name), ShareLock);
  // The holder must be able to renew from another connection while this transaction runs.
  leave_gates(lease.names, lease.names.size());
  release_lock(lease_token_lock(token));
  PG_RETURN_VOID();
}

PURSE_FUNCTION(forget_lease) {
  const std::int64_t token = read_integer(argument(fcinfo, 0, "token"));
  require_writable("forget_lease");

  if (!try_lock(lease_token_lock(token))) PG_RETURN_VOID();
  const LockedLease lease = lock_by_token(token);
  if (!lease.held()) delete_lease_rows(lease.rows);
  PG_RETURN_VOID();
}

}  // namespace purse::pg
