// Points that move between users.
#include "core/limits.h"
#include "core/points.h"
#include "core/rules.h"

namespace purse::core {
namespace {

// The other half of `theirs`, in another user's wallet.
Entry& post_counterpart(Book& book, Wallet& wallet, Kind kind, Amount delta, const Entry& theirs) {
  Entry& entry = book.post(wallet, kind, delta);
  entry.order_id = theirs.order_id;
  entry.source_id = theirs.id;
  entry.counterparty = theirs.wallet.user_id;
  return entry;
}

// Gives the recipient one grant for each set of terms among the points that were sent.
void pass_terms(Wallet& sender, const Shares& sent, Wallet& recipient, Entry& in) {
  Map<std::tuple<std::int64_t, Time, std::string_view>, Grant*> by_terms(*sender.memory);
  Vector<Grant*> grants(*sender.memory);
  for (const Share& share : sent) {
    const Grant* from = sender.grant(share.grant);
    const Place place = sender.place_of(share);
    Grant terms;
    terms.id.id = in.id;
    terms.priority = place.priority;
    terms.expires_at = place.expires_at;
    terms.category = from == nullptr ? std::string_view() : from->category;
    terms.starts_at = in.created_at;
    terms.by_transfer = true;
    Grant*& grant = by_terms[{terms.priority, terms.expires_at, terms.category}];
    if (grant == nullptr) grant = grants.emplace_back(&recipient.new_grant(terms));
    grant->amount += share.amount;
  }
  for (const Grant* grant : grants) {
    in.shares.push_back({grant->id, grant->amount});
    recipient.free.add_new(grant->place(), grant->amount);
  }
}

// The payee's place in the payment; past the end for someone who was not paid.
std::size_t place_of(const Order& payment, std::string_view user_id) {
  const auto is_them = [&](const Payee& payee) { return payee.user_id == user_id; };
  return std::find_if(payment.payees.begin(), payment.payees.end(), is_them) - payment.payees.begin();
}

bool exceeds(const Order& payment, const Payee& asked) {
  const std::size_t place = place_of(payment, asked.user_id);
  if (place == payment.payees.count) return true;
  const Amount returned = payment.returned.empty() ? 0 : payment.returned.at(place);
  return asked.amount > payment.payees.items[place].amount - returned;
}

template <typename Test>
bool any_payee(const Request& request, const Test& test) {
  return std::any_of(request.payees.begin(), request.payees.end(), test);
}

bool lacks_a_wallet(Book& book, const Request& request) {
  return any_payee(
      request, [&](const Payee& payee) { return book.wallet(request.wallet_of(payee.user_id)) == nullptr; });
}

}  // namespace

Receipt transfer_funds(Book& book, const Request& request, Wallet& sender) {
  const Amount amount = *request.amount;
  Wallet* recipient = book.wallet(request.wallet_of(request.to_user_id));
  if (recipient == nullptr) return book.decline(request, Status::unknown_recipient);
  if (const auto status = why_not_spend(book, sender, request.details, amount))
    return book.decline(request, *status);

  Entry& out = book.post(sender, Kind::transfer_out, -amount);
  out.counterparty = request.to_user_id;
  out.shares = sender.free.draw(amount);
  sender.owe_the_rest(Owner::none, out);
  count_use(book, sender, request.details, {amount, 0});
  Entry& in = post_counterpart(book, *recipient, Kind::transfer_in, amount, out);
  in.details = request.details;
  pass_terms(sender, out.shares, *recipient, in);
  book.finish(*recipient, in);
  return book.accept(request, sender, out, amount);
}

Receipt pay_order(Book& book, const Request& request, Wallet& payer) {
  if (lacks_a_wallet(book, request)) return book.decline(request, Status::unknown_recipient);
  if (const auto status = why_not_order(book, request, payer)) return book.decline(request, *status);

  Entry& payment = post_order(book, request, payer, Kind::payment);
  for (const Payee& payee : request.payees) {
    Wallet& wallet = *book.wallet(request.wallet_of(payee.user_id));
    book.finish(wallet, post_counterpart(book, wallet, Kind::payment, payee.amount, payment));
  }
  return book.accept(request, payer, payment, *request.amount);
}

Receipt refund_payment(Book& book, const Request& request, Wallet& payer, Order& order) {
  const auto wallet_of = [&](const Payee& payee) -> Wallet& {
    return *book.wallet(request.wallet_of(payee.user_id));
  };
  if (order.payees.empty()) return book.decline(request, Status::wrong_order_state);
  if (order.left() == 0 || any_payee(request, [&](const Payee& payee) { return exceeds(order, payee); })) {
    return book.decline(request, Status::exceeds_order);
  }
  if (lacks_a_wallet(book, request))
    return book.decline(request, Status::unknown_recipient);  // a damaged book
  if (any_payee(request, [&](const Payee& payee) { return !wallet_of(payee).can_pay(payee.amount); })) {
    return book.decline(request, Status::insufficient_funds);
  }

  Entry& refund = post_refund(book, payer, order, Kind::payment_refund, *request.amount);
  order.returned.resize(order.payees.count);
  for (const Payee& payee : request.payees) {
    Wallet& wallet = wallet_of(payee);
    Shares shares = draw_plain_first(wallet, payee.amount, wallet.free_plain_points());
    Entry& entry = post_counterpart(book, wallet, Kind::payment_refund, -payee.amount, refund);
    entry.shares = std::move(shares);
    wallet.owe_the_rest(Owner::none, entry);
    book.finish(wallet, entry);
    order.returned[place_of(order, payee.user_id)] += payee.amount;
  }
  return book.accept(request, payer, refund, *request.amount);
}

}  // namespace purse::core
