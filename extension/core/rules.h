// One function for each verb. Its wallet, and any order or credit that it names, exist. Each makes its checks
// in the order that the contract gives, and only then moves anything.
#pragma once

#include "core/book.h"

namespace purse::core {

// order_rules.cpp
Receipt place_order(Book& book, const Request& request, Wallet& wallet);
Receipt bill_usage(Book& book, const Request& request, Wallet& wallet);
Receipt refund_order(Book& book, const Request& request, Wallet& wallet, Order& order);

// The steps that holds, payments and transfers share with orders.
std::optional<Status> why_not_spend(Book& book, Wallet& wallet, const void* details, Amount amount);
std::optional<Status> why_not_order(Book& book, const Request& request, Wallet& wallet);
Entry& post_order(Book& book, const Request& request, Wallet& wallet, Kind kind);
Entry& post_refund(Book& book, Wallet& wallet, Order& order, Kind kind, Amount amount);

// hold_rules.cpp
Receipt hold_order(Book& book, const Request& request, Wallet& wallet);
Receipt renew_hold(Book& book, const Request& request, Wallet& wallet, Order& hold);
Receipt capture_order(Book& book, const Request& request, Wallet& wallet, Order& order);
Receipt finish_order(Book& book, const Request& request, Wallet& wallet, Order& order);
Receipt void_order(Book& book, const Request& request, Wallet& wallet, Order& order);

// credit_rules.cpp
Receipt credit_wallet(Book& book, const Request& request, Wallet& wallet);
Receipt grant_credit(Book& book, const Request& request, Wallet& wallet);
Receipt redate_credit(Book& book, const Request& request, Wallet& wallet);
Receipt redate_category(Book& book, const Request& request, Wallet& wallet);

// The grants that a credit_id names, the newest first. A plain credit has one, and a transfer may have none.
Vector<Grant*> grants_of_credit(Book& book, Wallet& wallet, Id credit_id);
inline bool is_plain_credit(const Vector<Grant*>& grants) {
  return !grants.empty() && grants.front()->is_plain;
}

// revocation_rules.cpp
Receipt revoke_credit(Book& book, const Request& request, Wallet& wallet);
Receipt adjust_wallet(Book& book, const Request& request, Wallet& wallet);

// The points that a hold has just grown by must not stand in for awaited ones that were captured.
void exempt_from_waiting(Wallet& wallet, const Order& hold, const Shares& growth);

// allowance_rules.cpp
Receipt set_allowance(Book& book, const Request& request, Wallet& wallet);

// payment_rules.cpp
Receipt transfer_funds(Book& book, const Request& request, Wallet& sender);
Receipt pay_order(Book& book, const Request& request, Wallet& payer);
Receipt refund_payment(Book& book, const Request& request, Wallet& payer, Order& order);

}  // namespace purse::core
