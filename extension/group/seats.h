// purse.group_orders: calls that wait for one wallet share one place in its queue, and one commit.
//
// A call that finds the wallet taken, and is certain to commit (internals/bare_call.h), takes a seat in
// shared memory. If the last to arrive at that wallet sits in an open group and has the same
// synchronous_commit, it becomes a member. Otherwise it founds a group, and as its leader waits in the queue
// like any other call. A call that queues by itself closes the groups before it, so nobody is overtaken.
//
//                 leader                                             each member's seat
//   1. At the head of the queue, collect()s the requests.            open or closed -> collected
//   2. Runs them in a subtransaction, and then seal()s the group.    -> sealed
//   3. Commits, lets the wallet go, flushes, and serve()s.           -> served
//
// Until it is sealed a member may leave, on a timeout or a cancel. seal() then fails and the leader undoes
// the subtransaction. So a member waits no longer than it would alone, wherever the leader is held up.
//
// Once it is sealed a member must stay for its receipt. The leader then waits for nothing but the disk: not
// for a lock, its client or a standby. Each member waits for the standby itself, by the position of the
// commit. A terminate still ends a sealed member, and so may an error after it is served: its client then
// gets 08007.
//
// Whatever else happens to the leader, it dismiss()es the members. Each then goes on by itself, and keeps its
// seat until its transaction ends, as a claim to its place in line. It can only join the back of the queue,
// so a later call that reaches the head first calls it, and waits while it takes the wallet without the
// queue.
//
// A lightweight lock, picked by the wallet's hash, guards a seat and the list that it is in.
#pragma once

#include "server/server.h"

namespace purse::pg {

void request_seats_memory();
void attach_seats_memory();
// False without preloading.
bool has_seats();

// When a call began to wait, and when it gives up.
struct Turn {
  Time arrival = 0;
  Time deadline = 0;
};

// Seats the call as a member, if the wallet has an open group. The request must pass Parcel::fits.
bool join_group(uint64 wallet_hash, const Request& request, Turn turn);
void found_group(uint64 wallet_hash);
void close_groups(uint64 wallet_hash);
// Those who wait for the wallet but are not in its queue.
int count_members(uint64 wallet_hash);

// The leader's steps. collect() appends the members' requests in their order of arrival, and seal() takes one
// receipt for each. Outside a group, the last two do nothing.
void collect(Vector<Request>& requests);
bool seal(Span<Receipt> receipts);
void serve(XLogRecPtr commit_end);
void dismiss();
bool leads_group();

struct Served {
  Receipt receipt;
  XLogRecPtr commit_end = InvalidXLogRecPtr;
};

// A member's wait. Nothing if it is dismissed or has left at the deadline. Once it is served, no interrupt is
// handled until the transaction ends; see internals/bare_call.h.
std::optional<Served> await_leader();

// For a dismissed member. It must look this often whether it is called.
inline constexpr Duration kGlance = 10 * kMillisecond;
bool is_dismissed();
bool is_called();
void give_up_seat();

bool has_dismissed(uint64 wallet_hash);
// Calls the dismissed members who came before `arrival`, and waits until they are done.
void let_dismissed_pass(uint64 wallet_hash, Time arrival);

}  // namespace purse::pg
