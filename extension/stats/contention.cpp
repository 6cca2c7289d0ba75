// A wallet's hash picks a group of about 32 places, and a lightweight lock guards each group. In a full group
// a newcomer takes the place of the lowest rank: the time of the last call, with an hour added for a
// contended one.
#include "stats/contention.h"

#include "core/heat.h"
#include "internals/backends.h"
#include "server/settings.h"
#include "server/value.h"
#include "stats/stats.h"

extern "C" {
#include "common/hashfn.h"
#include "lib/stringinfo.h"
#include "port/atomics.h"
#include "storage/ipc.h"
#include "storage/lwlock.h"
#include "storage/shmem.h"
#include "utils/json.h"
}

namespace purse::pg {
namespace {

constexpr const char* kName = "pg_purse contention";
constexpr std::size_t kGroupSize = 32;
constexpr int kLocks = 64;
constexpr Duration kContendedBonus = 3600 * kSecond;

// Apart from the rest, so that searching a group reads few cache lines. A free place is all zero.
struct Tag {
  uint64 hash;
  Time rank;
};

struct Counts {
  Heat heat;
  int64 calls = 0;
  int64 contended = 0;
  int64 busy = 0;
  int64 stale = 0;
  Duration waited = 0;
  Duration longest_wait = 0;
};

struct Tracked {
  Counts counts;
  Oid database;
  uint8 user_length;
  uint8 asset_length;
  std::array<char, 2 * kLongestName> names;

  WalletKey key() const { return {{names.data(), user_length}, {names.data() + user_length, asset_length}}; }
};

Tag* tags = nullptr;
Tracked* wallets = nullptr;
pg_atomic_uint64* waiting_for = nullptr;  // by backend: a wallet's hash, or 0
LWLockPadded* locks = nullptr;

std::size_t places() { return settings.max_tracked_wallets; }
std::size_t groups() { return std::max<std::size_t>(places() / kGroupSize, 1); }
std::size_t memory_size() {
  return places() * (sizeof(Tag) + sizeof(Tracked)) + MaxBackends * sizeof(pg_atomic_uint64);
}

struct Group {
  explicit Group(std::size_t number)
      : first(tags + number * places() / groups()),
        end(tags + (number + 1) * places() / groups()),
        lock(&locks[number % kLocks].lock) {}

  Tag* find(uint64 hash) const {
    Tag* tag = std::find_if(first, end, [&](const Tag& other) { return other.hash == hash; });
    return tag == end ? nullptr : tag;
  }

  Tag* first;
  Tag* end;
  LWLock* lock;
};

// Null if every place in the group is better used. The caller holds the group's lock.
Counts* admit(const Group& group, const WalletKey& key, uint64 hash, Time rank) {
  Tag* tag = group.find(hash);
  if (tag == nullptr) {
    tag =
        std::min_element(group.first, group.end, [](const Tag& a, const Tag& b) { return a.rank < b.rank; });
    if (tag->rank > rank) return nullptr;
    Tracked& wallet = wallets[tag - tags];
    wallet.counts = Counts{};
    wallet.database = MyDatabaseId;
    wallet.user_length = key.user_id.copy(wallet.names.data(), kLongestName);
    wallet.asset_length = key.asset.copy(wallet.names.data() + wallet.user_length, kLongestName);
    tag->hash = hash;
  }
  tag->rank = std::max(tag->rank, rank);
  return &wallets[tag - tags].counts;
}

// As a JSON string, so that a user's text cannot break or forge a log line.
const char* quoted(std::string_view value) {
  StringInfoData buffer;
  initStringInfo(&buffer);
  escape_json(&buffer, pnstrdup(value.data(), value.size()));
  return buffer.data;
}

pg_atomic_uint64* my_waiting_place() { return &waiting_for[my_backend_number()]; }
void stop_waiting(int /*code*/, Datum /*unused*/) { pg_atomic_write_u64(my_waiting_place(), 0); }

Value float_value(double value) { return {FLOAT8OID, Float8GetDatum(value), false}; }
Value milliseconds_value(Duration duration) {
  return float_value(static_cast<double>(duration) / kMillisecond);
}

}  // namespace

void request_contention_memory() {
  RequestAddinShmemSpace(memory_size());
  RequestNamedLWLockTranche(kName, kLocks);
}

void attach_contention_memory() {
  bool found = false;
  tags = static_cast<Tag*>(ShmemInitStruct(kName, memory_size(), &found));
  wallets = reinterpret_cast<Tracked*>(tags + places());
  waiting_for = reinterpret_cast<pg_atomic_uint64*>(wallets + places());
  locks = GetNamedLWLockTranche(kName);
  if (found) return;
  std::fill_n(tags, places(), Tag{});
  for (int i = 0; i < MaxBackends; ++i) pg_atomic_init_u64(&waiting_for[i], 0);
}

uint64 wallet_hash(const WalletKey& key) {
  uint64 hash = MyDatabaseId;
  for (const std::string_view part : {key.user_id, key.asset}) {
    hash = hash_bytes_extended(reinterpret_cast<const unsigned char*>(part.data()),
                               static_cast<int>(part.size()), hash);
  }
  return std::max<uint64>(hash, 1);
}

bool track_wallet(const WalletKey& key, uint64 hash, const WalletUse& use, Time now) {
  if (tags == nullptr) return false;
  bool turned_hot = false;
  bool hot = false;
  const Group group(hash % groups());
  LWLockAcquire(group.lock, LW_EXCLUSIVE);
  if (Counts* counts = admit(group, key, hash, use.contended > 0 ? now + kContendedBonus : now)) {
    counts->calls += use.calls;
    counts->contended += use.contended;
    counts->busy += use.busy;
    counts->stale += use.stale;
    counts->waited += use.waited;
    counts->longest_wait = std::max(counts->longest_wait, use.waited);
    turned_hot = counts->heat.record(now, use.calls, use.contended, settings.hot_threshold);
    hot = counts->heat.hot(now);
  }
  LWLockRelease(group.lock);

  if (turned_hot) {
    ereport(LOG,
            errmsg("pg_purse: wallet is hot: user_id %s, asset %s", quoted(key.user_id), quoted(key.asset)),
            errhint("See purse.contention."), errhidestmt(true), errhidecontext(true));
  }
  return hot;
}

void log_backlog(const WalletKey& key) {
  ereport(LOG,
          errmsg("pg_purse: wallet has more due than one call books: user_id %s, asset %s",
                 quoted(key.user_id), quoted(key.asset)),
          errhint("It is busy until calls that commit, or purse.maintain(), have booked it all."),
          errhidestmt(true), errhidecontext(true));
}

bool is_hot(const WalletKey& key) {
  if (tags == nullptr) return false;
  const uint64 hash = wallet_hash(key);
  const Group group(hash % groups());
  LWLockAcquire(group.lock, LW_SHARED);
  const Tag* tag = group.find(hash);
  const bool hot = tag != nullptr && wallets[tag - tags].counts.heat.hot(GetCurrentTimestamp());
  LWLockRelease(group.lock);
  return hot;
}

void show_waiting(const WalletKey& key, uint64 hash, Step step) {
  if (tags == nullptr) return step();
  const Time rank = GetCurrentTimestamp() + kContendedBonus;
  const Group group(hash % groups());
  LWLockAcquire(group.lock, LW_EXCLUSIVE);
  admit(group, key, hash, rank);
  LWLockRelease(group.lock);

  PG_ENSURE_ERROR_CLEANUP(stop_waiting, 0);
  {
    pg_atomic_write_u64(my_waiting_place(), hash);
    step();
  }
  PG_END_ENSURE_ERROR_CLEANUP(stop_waiting, 0);
  stop_waiting(0, 0);
}

void forget_wallets() {
  for (std::size_t number = 0; tags != nullptr && number < groups(); ++number) {
    const Group group(number);
    LWLockAcquire(group.lock, LW_EXCLUSIVE);
    for (Tag* tag = group.first; tag != group.end; ++tag) {
      if (tag->hash != 0 && wallets[tag - tags].database == MyDatabaseId) *tag = Tag{};
    }
    LWLockRelease(group.lock);
  }
}

PURSE_FUNCTION(is_hot) {
  PG_RETURN_BOOL(is_hot({text_view(PG_GETARG_DATUM(0)), text_view(PG_GETARG_DATUM(1))}));
}

PURSE_FUNCTION(local_contention) {
  require_preloaded();
  InitMaterializedSRF(fcinfo, 0);
  auto& waiters = make<Map<uint64, int32>>(lend_memory());
  for (int i = 0; i < MaxBackends; ++i) ++waiters[pg_atomic_read_u64(&waiting_for[i])];

  const Time now = GetCurrentTimestamp();
  for (std::size_t number = 0; number < groups(); ++number) {
    const Group group(number);
    for (const Tag* tag = group.first; tag != group.end; ++tag) {
      LWLockAcquire(group.lock, LW_SHARED);
      const uint64 hash = tag->hash;
      const Tracked wallet = wallets[tag - tags];
      LWLockRelease(group.lock);
      if (hash == 0 || wallet.database != MyDatabaseId) continue;

      const Counts& counts = wallet.counts;
      const int32 waiting = waiters.count(hash) == 0 ? 0 : waiters[hash];
      return_row(
          fcinfo,
          {text_value(wallet.key().user_id), text_value(wallet.key().asset), bool_value(counts.heat.hot(now)),
           int_value(counts.calls), int_value(counts.contended), float_value(counts.heat.rate(now)),
           Value{INT4OID, Int32GetDatum(waiting), false}, int_value(counts.busy), int_value(counts.stale),
           milliseconds_value(counts.waited), milliseconds_value(counts.longest_wait)});
    }
  }
  return 0;
}

}  // namespace purse::pg
