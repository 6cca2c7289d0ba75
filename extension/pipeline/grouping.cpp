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

}  // namespace

std::optional<Receipt> place_in_group(FunctionCallInfo fcinfo, const Request& request, LockedWallet& wallet,
                                      PlaceAll place_all) {
  if (!settings.group_orders || !has_seats() || !may_share_commit() || !Parcel::fits(request))
    return std::nullopt;
  if (settings.lock_wait_ms == 0 || !is_bare_call(fcinfo) || !try_lock_subscribers()) return std::nullopt;
  const LOCKTAG queue = queue_tag(wallet.hash);
  wallet.queued = try_lock(queue);
  if (wallet.queued || count_waiters(wallet.hash) >= settings.max_waiters) return std::nullopt;

  const Time start = GetCurrentTimestamp();
  const Time deadline = start + settings.lock_wait_ms * kMillisecond;
  std::optional<Served> served;
  show_waiting(wallet.key, wallet.hash, [&] {
    if (join_group(wallet.hash, request)) {
      served = await_leader(deadline);
      return;
    }
    found_group(wallet.hash);
    GetTopTransactionId();  // now, and not while others wait for us
    wallet.queued = wait_until(deadline, [&] { take_lock(queue); });
  });
  note_wait(wallet, start);
  if (served) {
    commit_as_member(served->commit_end);
    return served->receipt;
  }
  const Time turn = GetCurrentTimestamp();
  const std::optional<Receipt> receipt = wallet.queued ? place_for_all(request, place_all) : std::nullopt;
  if (receipt) return receipt;
  dismiss();
  note_wait(wallet, turn);
  return std::nullopt;
}

}  // namespace purse::pg
