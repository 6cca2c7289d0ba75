#include "leases/lease_locks.h"

extern "C" {
#include "common/hashfn.h"
#include "storage/latch.h"
#include "utils/wait_event.h"
}

namespace purse::pg {
namespace {

enum class Kind : uint16 { token = 20570, gate, pin, queue };

LOCKTAG make_tag(Kind kind, uint64 key) { return advisory_tag(static_cast<uint16>(kind), key); }

uint64 hash_name(std::string_view name) {
  return hash_bytes_extended(reinterpret_cast<const unsigned char*>(name.data()),
                             static_cast<int>(name.size()), 0);
}

}  // namespace

LOCKTAG lease_token_lock(std::int64_t token) { return make_tag(Kind::token, static_cast<uint64>(token)); }
LOCKTAG lease_gate(std::string_view name) { return make_tag(Kind::gate, hash_name(name)); }
LOCKTAG lease_pin(std::string_view name) { return make_tag(Kind::pin, hash_name(name)); }
LOCKTAG lease_queue(std::string_view name) { return make_tag(Kind::queue, hash_name(name)); }

bool lease_has_waiters(std::string_view name) { return length_of(lease_queue(name)) > 0; }

void sleep_for_lease(Time until) {
  const long milliseconds =
      std::min<long>(TimestampDifferenceMilliseconds(GetCurrentTimestamp(), until), PG_INT32_MAX);
  WaitLatch(MyLatch, WL_LATCH_SET | WL_TIMEOUT | WL_EXIT_ON_PM_DEATH, milliseconds, PG_WAIT_EXTENSION);
  ResetLatch(MyLatch);
  CHECK_FOR_INTERRUPTS();
}

void wake_lease_waiter(std::string_view name) { wake_holders(lease_queue(name)); }

}  // namespace purse::pg
