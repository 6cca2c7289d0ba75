#include "group/seats.h"

#include "group/parcel.h"
#include "internals/advisory.h"
#include "internals/backends.h"
#include "internals/bare_call.h"
#include "internals/wait.h"

extern "C" {
#include "lib/ilist.h"
#include "storage/latch.h"
#include "storage/lwlock.h"
#include "storage/shmem.h"
#include "utils/wait_event.h"
}

namespace purse::pg {
namespace {

constexpr const char* kName = "pg_purse groups";
constexpr int kLists = 16;
constexpr uint16 kGroupSpace = 0x7067;
// A member that waits longer than this waits for a lock of its leader's, where pg_blocking_pids() sees it.
constexpr Duration kNap = 20 * kMillisecond;

// A seat is in its list unless it is empty or served.
enum class State : std::uint8_t { empty, open, closed, collected, sealed, served, dismissed, called };

struct Seat {
  dlist_node link;  // first, so that a link's address is its seat's
  Oid database;     // two wallets can share a hash
  uint64 wallet;
  uint64 group;
  State state;
  bool leads;
  int level;  // of synchronous_commit
  Turn turn;
  Served served;

  bool is_dismissed() const { return state == State::dismissed || state == State::called; }
};

struct List {
  dlist_head seats;
  pg_atomic_uint32 dismissed;  // how many of them; it may be read without the lock
};

// Seats and parcels are by backend. The lists are in order of arrival.
List* lists = nullptr;
Seat* seats = nullptr;
Parcel* parcels = nullptr;
LWLockPadded* locks = nullptr;

Latch** to_wake = nullptr;  // this backend's own; a commit is no place to run out of memory
bool was_served = false;    // in the group that this backend joined last
bool cancel_put_off = false;

std::size_t memory_size() { return kLists * sizeof(List) + MaxBackends * (sizeof(Seat) + sizeof(Parcel)); }

Seat& mine() { return seats[my_backend_number()]; }
LOCKTAG group_tag() { return advisory_tag(kGroupSpace, mine().group); }

// `step` may not raise an error.
template <typename Lambda>
void under_lock(uint64 wallet, const Lambda& step) {
  LWLockAcquire(&locks[wallet % kLists].lock, LW_EXCLUSIVE);
  step();
  LWLockRelease(&locks[wallet % kLists].lock);
}

// `visit` may take its seat out of the list.
template <typename Visit>
void for_each_seat(uint64 wallet, const Visit& visit) {
  const dlist_node* end = &lists[wallet % kLists].seats.head;
  for (dlist_node* link = end->next; link != end;) {
    Seat& seat = *reinterpret_cast<Seat*>(std::exchange(link, link->next));
    if (seat.wallet == wallet && seat.database == MyDatabaseId) visit(seat);
  }
}

template <typename Visit>
void for_each_member(const Visit& visit) {
  for_each_seat(mine().wallet, [&](Seat& seat) {
    if (seat.group == mine().group && !seat.leads && !seat.is_dismissed()) visit(seat);
  });
}

void sit(uint64 wallet, uint64 group, bool leads, Turn turn) {
  mine() = {{}, MyDatabaseId, wallet, group, State::open, leads, synchronous_commit, turn, {}};
  dlist_push_tail(&lists[wallet % kLists].seats, &mine().link);
}

void stand_up(Seat& seat, State state) {
  if (seat.is_dismissed()) pg_atomic_fetch_sub_u32(&lists[seat.wallet % kLists].dismissed, 1);
  if (seat.state != State::empty && seat.state != State::served) dlist_delete(&seat.link);
  seat.state = state;
}

void dismiss(Seat& seat) {
  seat.state = State::dismissed;
  pg_atomic_fetch_add_u32(&lists[seat.wallet % kLists].dismissed, 1);
}

// Visits the dismissed members who came before `arrival`, and says whether there are any. A backend that
// outstays its deadline holds nobody up.
template <typename Visit>
bool for_each_dismissed(uint64 wallet, Time arrival, const Visit& visit) {
  if (!has_seats() || pg_atomic_read_u32(&lists[wallet % kLists].dismissed) == 0) return false;
  const Time now = GetCurrentTimestamp();
  bool any = false;
  under_lock(wallet, [&] {
    for_each_seat(wallet, [&](Seat& seat) {
      if (!seat.is_dismissed() || seat.turn.arrival >= arrival || seat.turn.deadline < now) return;
      any = true;
      visit(seat);
    });
  });
  return any;
}

// Only this backend seats itself, so it can tell without the lock that it has no seat.
bool is_seated() { return has_seats() && mine().state != State::empty; }

State my_state() {
  State state = State::empty;
  under_lock(mine().wallet, [&] { state = mine().state; });
  return state;
}

// False if it is too late.
bool leave() {
  bool left = false;
  under_lock(mine().wallet, [&] {
    left = mine().state != State::sealed && mine().state != State::served;
    if (left) stand_up(mine(), State::empty);
  });
  return left;
}

bool may_be_placed() { return was_served || (is_seated() && !mine().leads && !leave()); }

// Members are woken outside the lock, as each would take the processor only to wait for it.
void disband(XLogRecPtr commit_end) {
  if (!leads_group()) return;
  std::size_t count = 0;
  under_lock(mine().wallet, [&] {
    for_each_member([&](Seat& seat) {
      seat.served.commit_end = commit_end;
      if (seat.state == State::sealed && commit_end != InvalidXLogRecPtr) {
        stand_up(seat, State::served);
      } else {
        dismiss(seat);
      }
      to_wake[count++] = latch_of_backend(&seat - seats);
    });
    stand_up(mine(), State::empty);
  });
  std::for_each(to_wake, to_wake + count, SetLatch);
  release_session_lock(group_tag());
}

// Whether the leader has yet to serve or dismiss a member.
bool is_in_group(State state) { return state >= State::open && state <= State::sealed; }

void sleep_for(long milliseconds) {
  WaitLatch(MyLatch, WL_LATCH_SET | WL_EXIT_ON_PM_DEATH | WL_TIMEOUT, milliseconds, PG_WAIT_EXTENSION);
}

// Sleeps until the leader has served or dismissed us, or `until`. Handles no interrupt.
State sleep_until(Time until) {
  for (;;) {
    ResetLatch(MyLatch);
    const State state = my_state();
    const long left = is_in_group(state) ? TimestampDifferenceMilliseconds(GetCurrentTimestamp(), until) : 0;
    if (left == 0) return state;
    sleep_for(left);
  }
}

// A cancel or a timeout that finds the member sealed is put off: it counts only if the leader fails.
bool comes_too_late(const ErrorData& error) {
  if (leave() || (error.sqlerrcode != ERRCODE_QUERY_CANCELED && !is_lock_timeout(error))) return false;
  cancel_put_off = true;
  return true;
}

// The leader keeps its lock until it has served or dismissed us.
State wait_for_leaders_lock(Time deadline) {
  const LOCKTAG tag = group_tag();
  const auto take = [&] { take_lock(tag, ShareLock); };
  attempt([&] { wait_until(deadline, take); }, comes_too_late);
  while (is_in_group(my_state()) && !leave()) attempt(take, comes_too_late);
  return my_state();
}

void on_transaction_event(XactEvent event, void* /*unused*/) {
  if (event == XACT_EVENT_ABORT) disband(InvalidXLogRecPtr);
  if (event == XACT_EVENT_ABORT || event == XACT_EVENT_COMMIT) give_up_seat();
}

}  // namespace

void request_seats_memory() {
  RequestAddinShmemSpace(memory_size());
  RequestNamedLWLockTranche(kName, kLists);
  to_wake = static_cast<Latch**>(MemoryContextAlloc(TopMemoryContext, MaxBackends * sizeof(Latch*)));
  RegisterXactCallback(on_transaction_event, nullptr);
}

void attach_seats_memory() {
  bool found = false;
  lists = static_cast<List*>(ShmemInitStruct(kName, memory_size(), &found));
  seats = reinterpret_cast<Seat*>(lists + kLists);
  parcels = reinterpret_cast<Parcel*>(seats + MaxBackends);
  locks = GetNamedLWLockTranche(kName);
  if (found) return;
  for (int i = 0; i < kLists; ++i) {
    dlist_init(&lists[i].seats);
    pg_atomic_init_u32(&lists[i].dismissed, 0);
  }
  std::fill_n(seats, MaxBackends, Seat{});
}

bool has_seats() { return seats != nullptr; }

bool join_group(uint64 wallet_hash, const Request& request, Turn turn) {
  was_served = cancel_put_off = false;
  doubt_errors_if(may_be_placed);
  parcels[&mine() - seats].pack(request);
  bool joined = false;
  under_lock(wallet_hash, [&] {
    const Seat* last = nullptr;
    for_each_seat(wallet_hash, [&](const Seat& seat) { last = &seat; });
    joined = last != nullptr && last->state == State::open && last->level == synchronous_commit;
    if (joined) sit(wallet_hash, last->group, false, turn);
  });
  return joined;
}

void found_group(uint64 wallet_hash) {
  static uint32 founded = 0;
  const uint64 group = static_cast<uint64>(MyProcPid) << 32U | ++founded;
  take_session_lock(advisory_tag(kGroupSpace, group));
  under_lock(wallet_hash, [&] { sit(wallet_hash, group, true, {}); });
}

void close_groups(uint64 wallet_hash) {
  if (!has_seats()) return;
  under_lock(wallet_hash, [&] {
    for_each_seat(wallet_hash, [](Seat& seat) {
      if (seat.state == State::open) seat.state = State::closed;
    });
  });
}

int count_members(uint64 wallet_hash) {
  int count = 0;
  if (!has_seats()) return count;
  under_lock(wallet_hash, [&] {
    for_each_seat(wallet_hash, [&](const Seat& seat) {
      if (!seat.leads && (seat.state == State::open || seat.state == State::closed)) ++count;
    });
  });
  return count;
}

// The copies are made under the lock, since a member that has left fills its parcel anew.
void collect(Vector<Request>& requests) {
  std::size_t count = 0;
  under_lock(mine().wallet, [&] {
    mine().state = State::collected;
    for_each_member([&](Seat& seat) {
      seat.state = State::collected;
      ++count;
    });
  });
  if (count == 0) return;
  auto* copies = static_cast<Parcel*>(palloc(count * sizeof(Parcel)));
  requests.reserve(requests.size() + count);
  under_lock(mine().wallet, [&] {
    for_each_member([&](const Seat& seat) {
      copies->pack(parcels[&seat - seats].request());
      requests.push_back(copies++->request());
    });
  });
}

bool seal(Span<Receipt> receipts) {
  std::size_t present = 0;
  under_lock(mine().wallet, [&] {
    for_each_member([&](const Seat& /*seat*/) { ++present; });
    if (present != receipts.count) return;
    const Receipt* receipt = receipts.begin();
    for_each_member([&](Seat& seat) {
      seat.served.receipt = *receipt++;
      seat.state = State::sealed;
    });
  });
  return present == receipts.count;
}

void serve(XLogRecPtr commit_end) { disband(commit_end); }

bool leads_group() { return is_seated() && mine().leads; }

void dismiss() { disband(InvalidXLogRecPtr); }

std::optional<Served> await_leader() {
  const Time deadline = mine().turn.deadline;
  State state = sleep_until(std::min(deadline, GetCurrentTimestamp() + kNap));
  if (is_in_group(state)) state = wait_for_leaders_lock(deadline);
  if (state != State::served) {
    if (cancel_put_off) cancel_later();
    return std::nullopt;
  }
  was_served = true;
  finish_undisturbed();
  mine().state = State::empty;
  return mine().served;
}

bool is_dismissed() { return is_seated() && my_state() == State::dismissed; }
bool is_called() { return is_seated() && my_state() == State::called; }

void give_up_seat() {
  if (!is_seated() || mine().leads) return;
  under_lock(mine().wallet, [] { stand_up(mine(), State::empty); });
  Latch* next = nullptr;
  for_each_dismissed(mine().wallet, kNever, [&](const Seat& seat) {
    if (next == nullptr) next = latch_of_backend(&seat - seats);
  });
  if (next != nullptr) SetLatch(next);
}

bool has_dismissed(uint64 wallet_hash) {
  return for_each_dismissed(wallet_hash, kNever, [](const Seat& /*seat*/) {});
}

void let_dismissed_pass(uint64 wallet_hash, Time arrival) {
  while (for_each_dismissed(wallet_hash, arrival, [](Seat& seat) { seat.state = State::called; })) {
    sleep_for(kGlance / kMillisecond);
    ResetLatch(MyLatch);
    CHECK_FOR_INTERRUPTS();
  }
}

}  // namespace purse::pg
