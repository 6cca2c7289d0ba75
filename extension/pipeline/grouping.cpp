#include "pipeline/grouping.h"

#include "group/parcel.h"
#include "group/seats.h"
#include "internals/bare_call.h"
#include "internals/durability.h"
#include "internals/wait.h"
#include "server/settings.h"
#include "stats/contention.h"
#include "stats/stats.h"

namespace purse::pg {
namespace {

// For any lock that the leader needs on a member's behalf, such as that of a key in an open transaction.
constexpr int kLeadersPatienceMs = 100;

// An error may be any member's. Its owner meets it again alone.
bool is_not_a_cancel(const ErrorData& error) { return error.sqlerrcode != ERRCODE_QUERY_CANCELED; }

Obstacle place_for_all(const Request& own, PlaceAll place_all, Receipt& receipt) {
  auto& requests = make<Vector<Request>>(lend_memory());
  requests.push_back(own);
  collect(requests);
  const auto place = [&] {
    const Vector<Receipt>& receipts = place_all(requests);
    receipt = receipts.front();
    if (obstacle_to_sharing() != Obstacle::none) undo();
    catch_up_on_reads();  // while the members can still leave
    if (!seal({&receipts[1], receipts.size() - 1})) undo();
  };
  if (requests.size() == 1) return Obstacle::alone;
  if (!attempt_unless_blocked(kLeadersPatienceMs, place, is_not_a_cancel)) return Obstacle::dismissed;
  finish_undisturbed();
  return Obstacle::none;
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

Obstacle obstacle_to_joining(FunctionCallInfo fcinfo, const Request& request, LockedWallet& wallet) {
  if (!settings.group_orders || !has_seats()) return Obstacle::switched_off;
  if (!request.to_user_id.empty() || !request.payees.empty()) return Obstacle::several_wallets;
  if (const Obstacle obstacle = obstacle_to_bare_call(fcinfo); obstacle != Obstacle::none) return obstacle;
  if (const Obstacle obstacle = obstacle_to_sharing(); obstacle != Obstacle::none) return obstacle;
  if (!Parcel::fits(request)) return Obstacle::large_call;
  if (settings.lock_wait_ms == 0 || !try_lock_subscribers()) return Obstacle::may_not_wait;
  wallet.queued = try_queue(wallet.hash);
  if (wallet.queued) return Obstacle::no_contention;
  return count_waiters(wallet.hash) < settings.max_waiters ? Obstacle::none : Obstacle::may_not_wait;
}

Obstacle go_with_group(const Request& request, LockedWallet& wallet, PlaceAll place_all, Receipt& receipt) {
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
    receipt = served->receipt;
    return Obstacle::none;
  }
  if (!leads_group()) return Obstacle::dismissed;
  const Time turn = GetCurrentTimestamp();
  const Obstacle obstacle = wallet.queued ? place_for_all(request, place_all, receipt) : Obstacle::dismissed;
  if (obstacle == Obstacle::none) return obstacle;
  dismiss();
  note_wait(wallet, turn);
  return obstacle;
}

}  // namespace

std::optional<Receipt> place_in_group(FunctionCallInfo fcinfo, const Request& request, LockedWallet& wallet,
                                      PlaceAll place_all) {
  Receipt receipt;
  Obstacle obstacle = obstacle_to_joining(fcinfo, request, wallet);
  if (obstacle == Obstacle::none) obstacle = go_with_group(request, wallet, place_all, receipt);
  count_fast_path(FastPath::group, obstacle);
  return obstacle == Obstacle::none ? std::optional(receipt) : std::nullopt;
}

}  // namespace purse::pg
