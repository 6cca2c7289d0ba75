// One wallet as the SQL contract describes it. The model is a second opinion: it shares no code
// with extension/core, and must not start to.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "calls.h"

namespace workload::model {

// How many points expire at each time. Plain points expire `never`.
using Points = std::map<Time, std::int64_t>;

std::int64_t total(const Points& points);

struct Hold {
  Time expires_at = 0;
  Points points;
};

struct Funds {
  Points free;
  std::map<std::int64_t, Hold> holds;  // By order.
  // Expiries that count already, and that the journal has yet to show.
  Points unbooked_points;
  std::map<std::int64_t, Time> unbooked_holds;
};

std::int64_t available(const Funds& funds);
std::int64_t balance(const Funds& funds);
// Lets everything expire that is due at `now`.
void pass_time(Funds& funds, Time now);
// Adds points. Those past their date expire at once.
void receive(Funds& funds, const Points& points, Time now);

struct Order {
  std::string state;  // A lapsed hold still says "held": see state_at.
  std::int64_t amount = 0;
  Points refundable;
  std::string order_ref;
  Time expires_at = never;
};

std::string state_at(const Order& order, Time now);

struct Wallet {
  Funds funds;
  std::map<std::int64_t, Order> orders;
  std::map<std::string, std::int64_t> latest_order_by_ref;
};

// What a decision depends on, beyond the wallet's points and orders.
struct Circumstances {
  Time now = 0;
  std::int64_t version = 0;
  bool frozen = false;
  bool recipient_exists = true;
  std::int64_t spent_ahead = 0;  // By earlier members of the batch.
  std::int64_t new_order_id = 0;
};

struct Outcome {
  Status status = Status::ok;
  Number order_id;  // The order made or changed, or the one that makes this a duplicate.
  Number amount;
  std::string kind;  // Of the journal entry, and empty for a decline.
  std::int64_t delta = 0;
  Funds funds;
  std::optional<Order> order;
  Points transferred;
};

// What a request whose key is new does to a wallet that exists.
Outcome decide(const Wallet& wallet, const Request& request, const Circumstances& circumstances);
void apply(Wallet& wallet, const Outcome& outcome);

}  // namespace workload::model
