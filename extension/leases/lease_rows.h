// Reads and writes the table purse.lease.
//
// Reads ignore the transaction's snapshot: they see all that is committed, and our own changes. A lease is a
// fact about the present, so REPEATABLE READ must not answer from the past, and SERIALIZABLE must not count a
// waiter's look at a name as a conflict. Such a read is exact only while nobody else writes the row, which
// the locks in lease_locks.h see to.
#pragma once

#include "server/server.h"

namespace purse::pg {

// Each name takes a slot of the server's shared lock table while a call runs or a pin lasts.
inline constexpr std::size_t kMostLeaseNames = 64;

// Sorted, and without repeats.
using LeaseNames = Vector<std::string_view>;

struct LeaseRow {
  ItemPointerData place;
  std::int64_t token;
  Time acquired_at;
  Time expires_at;
  std::size_t name_count;
  std::string_view name;
};
using LeaseRows = Vector<LeaseRow>;

// The rows of these names, expired or not.
const LeaseRows& read_lease_rows(const LeaseNames& names);

// The rows that still carry this token, expired or not.
const LeaseRows& read_lease_rows(std::int64_t token);

void delete_lease_rows(const LeaseRows& rows);
void insert_lease(const LeaseNames& names, std::int64_t token, Time acquired_at, Time expires_at);
std::int64_t next_lease_token();

}  // namespace purse::pg
