// Why a call was not placed in a group, or a commit did not flush late: the rows of purse.fast_paths.
#pragma once

#include <array>
#include <cstdint>

namespace purse::pg {

enum class FastPath : std::uint8_t { group, late_flush };
inline constexpr std::array kFastPathNames{"group", "late_flush"};

// docs/reference/contention.md and docs/durability.md say what each means.
enum class Obstacle : std::uint8_t {
  none,
  no_contention,
  switched_off,
  asynchronous_commit,
  remote_apply,
  standby,
  notify,
  catalog_write,
  foreign_write,
  deferrable_key,
  too_many_tables,
  track_counts_off,
  standby_backlog,
  sharded,
  // For groups only:
  transaction,
  statement,
  several_wallets,
  large_call,
  changed_tables,
  may_not_wait,
  alone,
  dismissed,
};

inline constexpr std::array kObstacleNames{
    "taken",           "no_contention",  "switched_off",    "asynchronous_commit",
    "remote_apply",    "standby",        "notify",          "catalog_write",
    "foreign_write",   "deferrable_key", "too_many_tables", "track_counts_off",
    "standby_backlog", "sharded",        "transaction",     "statement",
    "several_wallets", "large_call",     "changed_tables",  "may_not_wait",
    "alone",           "dismissed"};
static_assert(kObstacleNames.size() == static_cast<std::size_t>(Obstacle::dismissed) + 1);

}  // namespace purse::pg
