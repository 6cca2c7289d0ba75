#include "pipeline/grouping.h"

#include "group/parcel.h"
#include "group/seats.h"
#include "internals/bare_call.h"
#include "internals/durability.h"
#include "internals/wait.h"
#include "server/settings.h"
#include "stats/contention.h"

namespace purse::pg {
namespace {

// For any lock that the leader needs on a member's behalf, such as that of a key in an open transaction.
constexpr int kLeadersPatienceMs = 100;

// An error may be any member's. Its owner meets it again alone.
bool is_not_a_cancel(const ErrorData& error) { return error.sqlerrcode != ERRCODE_QUERY_CANCELED; }

std::optional<Receipt> place_for_all(const Request& own, PlaceAll place_all) {
  auto& requests = make<Vector<Request>>(lend_memory());
  requests.push_back(own);
  collect(requests);
  Receipt receipt;
  const auto place = [&] {
    const Vector<Receipt>& receipts = place_all(requests);
    receipt = receipts.front();
    if (!may_share_commit() || !seal({&receipts[1], receipts.size() - 1})) undo();
  };
  if (requests.size() == 1 || !attempt_unless_blocked(kLeadersPatienceMs, place, is_not_a_cancel))
    return std::nullopt;
  finish_undisturbed();
  return receipt;
}

// A dismissed member waits until it is at the head of the queue or is called past it, and then for the
// members before it.
void keep_turn(LockedWallet& wallet, Turn turn) {
  const Time start = GetCurrentTimestamp();
  for (Time now = start; !wallet.queued && is_dismissed() && now < turn.deadline;
       now = GetCurrentTimestamp()) {
    check_lock_timeout(now - start);
    wallet.queued =
        wait_until(std::min(turn.deadline, now + kGlance), [&] { take_lock(queue_tag(wallet.hash)); });
  }
  wallet.called = !wallet.queued && is_called();
  const auto let_pass = [&] { let_dismissed_pass(wallet.hash, turn.arrival); };
  if ((wallet.queued || wallet.called) && wait_until(turn.deadline, let_pass)) return;
  give_up_seat();
  WalletLocker::leave_queue(wallet);
  wallet.called = false;
}

}  // namespace

std::optional<Receipt> place_in_group(FunctionCallInfo fcinfo, const Request& request, LockedWallet& wallet,
                                      PlaceAll place_all) {
  if (!settings.group_orders || !has_seats() || !may_share_commit() || !Parcel::fits(request))
    return std::nullopt;
  if (settings.lock_wait_ms == 0 || !is_bare_call(fcinfo) || !try_lock_subscribers()) return std::nullopt;
  wallet.queued = try_queue(wallet.hash);
  if (wallet.queued || count_waiters(wallet.hash) >= settings.max_waiters) return std::nullopt;

  const Time start = GetCurrentTimestamp();
  const Time deadline = start + settings.lock_wait_ms * kMillisecond;
  std::optional<Served> served;
  show_waiting(wallet.key, wallet.hash, [&] {
    if (join_group(wallet.hash, request, {start, deadline})) {
      served = await_leader();
      if (!served) keep_turn(wallet, {start, deadline});
      return;
    }
    found_group(wallet.hash);
    GetTopTransactionId();  // now, and not while others wait for us
    wallet.queued = wait_until(deadline, [&] { await_queue(wallet.hash, start); });
  });
  note_wait(wallet, start);
  if (served) {
    commit_as_member(served->commit_end);
    return served->receipt;
  }
  if (!leads_group()) return std::nullopt;
  const Time turn = GetCurrentTimestamp();
  const std::optional<Receipt> receipt = wallet.queued ? place_for_all(request, place_all) : std::nullopt;
  if (receipt) return receipt;
  dismiss();
  note_wait(wallet, turn);
  return std::nullopt;
}

}  // namespace purse::pg
