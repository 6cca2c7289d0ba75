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

// A grant's place in Funds::grants, or none for plain points.
using Place = std::optional<std::size_t>;

// The number of an entry in its wallet. It says which of two things is the older.
using Version = std::int64_t;

struct Grant {
  std::int64_t id = 0;
  Terms terms;
  Time starts_at = 0;
  std::int64_t amount = 0;
  std::string allowance{};  // The name that granted it, if one did.
  Time made_at = 0;
  std::int64_t free = 0;
  std::int64_t pending = 0;
  std::int64_t expired = 0;
  std::int64_t revoked = 0;
  std::int64_t waiting = 0;  // To be revoked if holds older than `waiting_since` release it.
  Version waiting_since = 0;
};

// Points from one source.
struct Lot {
  Place grant;
  std::int64_t amount = 0;
};

// In the order in which they were drawn.
using Lots = std::vector<Lot>;

struct Hold {
  Version placed = 0;
  Time expires_at = 0;
  Lots lots{};
  std::int64_t undrawn = 0;  // The part that rests on the overdraft.
};

struct Debt {
  Version made = 0;
  Number order_id;  // Its owner is that order, or a claw-back, or nobody.
  bool claw_back = false;
  Place clawed{};
  std::int64_t owed = 0;
  Lots cover{};
};

struct Allowance {
  std::int64_t id = 0;
  std::int64_t amount = 0;
  Schedule schedule;
  std::int64_t rollover = 0;
  Terms terms;
  Time ends_at = never;
  std::int64_t next_period = 0;
  Time renews_at = never;
  Time running_until = 0;  // The end of the periods that this name has granted.
};

// An entry that the journal must come to show.
struct Posting {
  std::string kind;
  Time at = 0;
  Number order_id;
  Version version = 0;
  Allocations allocations{};
  std::set<const char*> cases{};
};

struct Funds {
  std::int64_t plain = 0;                       // Free.
  std::vector<Grant> grants;                    // Oldest first.
  std::map<std::int64_t, Hold> holds;           // By order.
  std::vector<Debt> debts;                      // Oldest first.
  std::map<std::string, Allowance> allowances;  // By name.
  std::deque<Posting> unbooked;                 // These count already, and the journal has yet to show them.
  Version postings = 0;
};

// funds.cpp

std::int64_t total(const Lots& lots);
std::int64_t total_of(const Lots& lots, const Place& grant);
std::int64_t held(const Funds& funds);
// What the holds that are older than that version have of a grant.
std::int64_t held_of(const Funds& funds, std::size_t grant, Version older_than);
std::int64_t balance(const Funds& funds);
std::int64_t available(const Funds& funds, std::int64_t overdraft);
std::int64_t& free_points(Funds& funds, const Place& grant);
// How much more a grant's revocations may take.
std::int64_t revocable(const Grant& grant);

// These remove up to `amount` from the end of the lots, or from one source in them, and return it.
Lots take_last(Lots& lots, std::int64_t amount);
std::int64_t take_from(Lots& lots, const Place& grant, std::int64_t amount);

// Sorts places into spending order, and puts the plain points last.
std::vector<Place> in_spending_order(const Funds& funds, const std::set<std::size_t>& grants);
// The grants that have free points.
std::set<std::size_t> free_grants(const Funds& funds);

// These take up to `amount` of the free points. The caller must go on to spend or hold them.
// In spending order.
Lots draw(Funds& funds, std::int64_t amount);
// From that credit's grants, then plain points, then in spending order.
Lots draw_back(Funds& funds, std::int64_t amount, const Number& credit_id);

// Begins an entry. The reference stays good while later ones are added.
Posting& post(Funds& funds, const std::string& kind, Time at, const Number& order_id = {});
// Adds to the posting's allocations of its own kind.
void allocate(const Funds& funds, Posting& posting, const Lot& lot);
// Adds to those of the kind `repayment`: the grant lost that much to the plain points.
void allocate_repayment(const Funds& funds, Posting& posting, const Lot& lot);

void add_plain(Funds& funds, Posting& posting, std::int64_t amount);
void add_grant(Funds& funds, Posting& posting, Grant grant);

// debt.cpp

// Spends `amount`. What the lots lack of it becomes debt, which is that order's if there is one.
void spend(Funds& funds, Posting& posting, std::int64_t amount, const Lots& lots,
           const Number& order_id = {});
void claw_back(Funds& funds, Posting& posting, const Lot& lot);
// Refunds `amount` of an order: its debt first, and then the last of its lots.
void give_back(Funds& funds, Posting& posting, std::int64_t amount, Lots& lots, Version placed);
void release(Funds& funds, Posting& posting, const Lots& lots, Version placed);
// What ends every moment, and every ok verb in each of its wallets.
void repay_debt(Funds& funds, Posting& posting);

// allowances.cpp

Posting& set_allowance(Funds& funds, const Request& request, std::int64_t id, Time now);
void start_periods(Funds& funds, Time now);

// time.cpp

// Writes off the free points whose date has come.
void expire(Funds& funds, Time now);
Time next_due(const Funds& funds);
// Lets every expiry, start, period and lapse happen that is due at `now`.
void pass_time(Funds& funds, Time now);

}  // namespace workload::model
