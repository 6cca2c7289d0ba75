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
  Time dated = 0;  // When it was made, or captured.
  Lots paid_with;
  Lots refundable;
  std::map<std::string, std::int64_t> returnable;  // By payee. Empty unless it is a payment.
};

// What a credit_id can name.
struct Credit {
  Time dated = 0;
  std::int64_t amount = 0;
  std::int64_t revoked = 0;
  std::optional<std::size_t> grant;  // None for a plain credit or a transfer.
  bool by_transfer = false;
};

struct Wallet {
  Funds funds;
  std::map<std::int64_t, Order> orders;
  std::map<std::int64_t, Credit> credits;
  std::map<std::string, std::int64_t> latest_order_by_ref;
};

// What a decision depends on, beyond the wallet's points and orders.
struct Circumstances {
  Time now = 0;
  std::int64_t version = 0;
  std::int64_t overdraft = 0;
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

std::string state_of(const Wallet& wallet, std::int64_t order_id);

// The order that has paid for this reference or holds it, if any.
Number standing_order(const Wallet& wallet, const std::string& order_ref);

// Whether the wallet lacks the order or credit that the request names.
std::optional<Status> unknown_in(const Wallet& wallet, const Request& request);

// Whether a wallet can give up this amount.
bool can_afford(const Funds& funds, std::int64_t overdraft, std::int64_t amount);

// How a request whose key is new is answered, by a wallet that exists and whose time has been passed.
Status status_of(const Wallet& wallet, const Request& request, const Circumstances& circumstances);

// Passes the time, and carries the request out unless it is declined.
Outcome call(Wallet& wallet, const Request& request, const Circumstances& circumstances);

// The other wallet's part, in its entry `id`.
void receive(Wallet& wallet, const Leg& leg, std::int64_t id, Time now);

}  // namespace workload::model
