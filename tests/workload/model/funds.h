// A wallet's points as the SQL contract describes them: which go first, where they come back to, and what
// time does to them. The model is a second opinion: it shares no code with extension/core, and must not
// start to.
#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "calls.h"
#include "model/cases.h"

namespace workload::model {

struct Grant {
  std::int64_t id = 0;
  Terms terms;
  Time starts_at = 0;
  std::int64_t amount = 0;
  std::int64_t free = 0;
  std::int64_t pending = 0;
  std::int64_t expired = 0;
  std::int64_t clawed = 0;  // Taken from plain points in its stead, and not yet undone.
};

// Points from one source.
struct Lot {
  std::optional<std::size_t> grant;  // Its place in Funds::grants, or none for plain points.
  std::int64_t amount = 0;
};

// In the order in which they were drawn.
using Lots = std::vector<Lot>;

struct Hold {
  Time expires_at = 0;
  Lots lots;
};

// An entry that the journal must come to show.
struct Posting {
  std::string kind;
  Time at = 0;
  Number order_id;
  Allocations allocations;
  std::set<const char*> cases;
};

struct Funds {
  std::int64_t plain = 0;              // Free or held. Below zero it is debt.
  std::vector<Grant> grants;           // Oldest first.
  std::map<std::int64_t, Hold> holds;  // By order.
  std::deque<Posting> unbooked;        // These count already, and the journal has yet to show them.
};

std::int64_t total(const Lots& lots);
std::int64_t held(const Funds& funds);
std::int64_t balance(const Funds& funds);
std::int64_t available(const Funds& funds, std::int64_t overdraft);
std::int64_t free_plain(const Funds& funds);

// These remove up to `amount` from one end of the lots, and return it.
Lots take_first(Lots& lots, std::int64_t amount);
Lots take_last(Lots& lots, std::int64_t amount);

// Chooses free grants in spending order, and plain points for all the rest. The caller must go on to spend
// or hold the lots.
Lots draw(Funds& funds, std::int64_t amount);
// As draw, but from that credit first and free plain points second.
Lots draw_back(Funds& funds, std::int64_t amount, const Number& credit_id);

// Begins an entry. The reference stays good while later ones are added.
Posting& post(Funds& funds, const std::string& kind, Time at, const Number& order_id = {});

// Each of these moves points, and adds to the posting's allocations.
void add_plain(Funds& funds, Posting& posting, std::int64_t amount);
void add_grant(Funds& funds, Posting& posting, Grant grant);
void spend(Funds& funds, Posting& posting, const Lots& lots);
void give_back(Funds& funds, Posting& posting, const Lots& lots);
void release(Funds& funds, Posting& posting, const Lots& lots);
// What ends every ok verb in each of its wallets.
void repay_debt(Funds& funds, Posting& posting);

// Lets every expiry, start and lapse happen that is due at `now`.
void pass_time(Funds& funds, Time now);

}  // namespace workload::model
