// One function for each verb. Its wallet, and any order or credit that it names, exist. Each makes its checks
// in the order that the contract gives, and only then moves anything.
#pragma once

#include "core/book.h"

namespace purse::core {

// order_rules.cpp
Receipt place_order(Book& book, const Request& request, Wallet& wallet);
Receipt hold_order(Book& book, const Request& request, Wallet& wallet);
Receipt refund_order(Book& book, const Request& request, Wallet& wallet, Order& order);
Receipt capture_order(Book& book, const Request& request, Wallet& wallet, Order& order);
Receipt finish_order(Book& book, const Request& request, Wallet& wallet, Order& order);
Receipt void_order(Book& book, const Request& request, Wallet& wallet, Order& order);

// The steps that payments share with orders.
std::optional<Status> why_not_order(Book& book, const Request& request, Wallet& wallet);
Entry& post_order(Book& book, const Request& request, Wallet& wallet, Kind kind);
Entry& post_refund(Book& book, Wallet& wallet, Order& order, Kind kind, Amount amount);

// credit_rules.cpp
Receipt credit_wallet(Book& book, const Request& request, Wallet& wallet);
Receipt grant_credit(Book& book, const Request& request, Wallet& wallet);
Receipt revoke_credit(Book& book, const Request& request, Wallet& wallet);
Receipt adjust_wallet(Book& book, const Request& request, Wallet& wallet);

// payment_rules.cpp
Receipt transfer_funds(Book& book, const Request& request, Wallet& sender);
Receipt pay_order(Book& book, const Request& request, Wallet& payer);
Receipt refund_payment(Book& book, const Request& request, Wallet& payer, Order& order);

}  // namespace purse::core
