// One wallet with its orders and credits, and what each verb does to it.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/funds.h"

namespace workload::model {

struct Order {
  std::string state;  // A lapsed hold still says "held": see state_of.
  std::int64_t amount = 0;
  std::string order_ref;
  std::int64_t refunded = 0;
  Tags tags;
  Version placed = 0;
  Time placed_at = 0;
  Time dated = 0;  // When it was made, or captured.
  Lots paid_with;
  Lots refundable;                                 // Apart from its debt.
  std::map<std::string, std::int64_t> returnable;  // By payee. Empty unless it is a payment.
};

struct Transfer {
  Time dated = 0;
  std::int64_t amount = 0;
  Tags tags;
};

// The entry of a credit_wallet, a grant_credit, a set_allowance or an incoming transfer.
struct Credit {
  Time dated = 0;
  std::int64_t revocable = 0;  // Matters only if it made no grant.
  Verb made_by = Verb::credit;
};

struct Wallet {
  Funds funds;
  std::map<std::int64_t, Order> orders;
  std::map<std::int64_t, Credit> credits;
  std::vector<Transfer> transfers;  // Outgoing.
  std::map<std::string, std::int64_t> latest_order_by_ref;
};

// What a decision depends on, beyond the wallet's points and orders.
struct Circumstances {
  Time now = 0;
  std::int64_t version = 0;
  Settings settings;
  bool frozen = false;
  bool recipients_exist = true;
  bool payees_can_return = true;
  std::int64_t new_id = 0;
};

// The part of a transfer, payment or its refund that falls to another user's wallet.
struct Leg {
  std::string user;
  std::string kind;
  Number order_id;
  std::int64_t delta = 0;
  std::vector<Grant> grants;  // The terms and amounts of what is not plain.
};

struct Outcome {
  Status status = Status::ok;
  Number order_id;  // The receipt's id, where that is an order.
  Number amount;
  std::vector<Leg> legs;
};

// credits.cpp

// A revocation no longer waits for points that were captured.
void stop_waiting_in_vain(Funds& funds, std::size_t place);
// Newest first.
std::vector<std::size_t> grants_with_id(const Funds& funds, std::int64_t id);
bool knows_credit(const Wallet& wallet, Verb verb, std::int64_t id);
// For the lots that an adjustment with this credit_id took.
void count_as_revoked(Wallet& wallet, Posting& posting, std::int64_t id, const Lots& lots);
// These return the receipt's amount.
std::int64_t revoke(Wallet& wallet, Posting& posting, const Request& request);
std::int64_t redate(Funds& funds, Posting& posting, const Request& request);

// limits.cpp

std::int64_t used(const Wallet& wallet, const Limit& limit, Time now);
bool is_over_limit(const Wallet& wallet, const Circumstances& circumstances, std::int64_t amount,
                   const Tags& tags);

// statuses.cpp

std::string state_of(const Wallet& wallet, std::int64_t order_id);

// The order that has paid for this reference or holds it, if any.
Number standing_order(const Wallet& wallet, const std::string& order_ref);

// Whether the wallet lacks the order or credit that the request names.
std::optional<Status> unknown_in(const Wallet& wallet, const Request& request);

// Whether a wallet can give up this amount.
bool can_afford(const Funds& funds, std::int64_t overdraft, std::int64_t amount);

// How a request whose key is new is answered, by a wallet that exists and whose time has been passed.
Status status_of(const Wallet& wallet, const Request& request, const Circumstances& circumstances);

// verbs.cpp

// Passes the time, and carries the request out unless it is declined.
Outcome call(Wallet& wallet, const Request& request, const Circumstances& circumstances);

// The other wallet's part, in its entry `id`.
void receive(Wallet& wallet, const Leg& leg, std::int64_t id, Time now);

}  // namespace workload::model
