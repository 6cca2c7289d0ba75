// Each verb makes its checks in the order that the contract gives, and only then moves anything.
#include "core/verbs.h"

#include <algorithm>
#include <limits>

#include "core/credits.h"
#include "core/expiry.h"

namespace purse::core {
namespace {

struct Refused : std::exception {
  explicit Refused(Refusal refusal) : why(refusal) {}
  Refusal why;
};

void require_room(const Wallet& wallet, Amount amount) {
  if (amount > std::numeric_limits<Amount>::max() - wallet.balance) throw Refused(Refusal::balance_overflow);
}

// place_order and hold_order.
Receipt order(Book& book, const Request& request, Wallet& wallet) {
  const Amount amount = *request.amount;
  if (wallet.order_with(request.order_ref)) return book.decline(request, Status::duplicate_order);
  if (wallet.frozen) return book.decline(request, Status::wallet_frozen);
  if (wallet.available() < amount) return book.decline(request, Status::insufficient_funds);

  const bool hold = request.verb == Verb::hold_order;
  Entry& entry = hold ? book.post(wallet, Kind::hold, 0) : book.post(wallet, Kind::order, -amount);
  entry.order_id = entry.id;
  entry.drawn = draw(wallet, amount);
  if (!request.order_ref.empty()) wallet.refs[request.order_ref] = entry.id;
  if (hold) {
    Order& held = wallet.orders.try_emplace(entry.id, *wallet.memory).first->second;
    held.id = entry.id;
    held.state = OrderState::held;
    held.amount = amount;
    held.expires_at = book.now() + request.ttl;
    held.ref = request.order_ref;
    held.drawn = entry.drawn;
    held.changed = true;
    wallet.held += amount;
    wallet.next_hold_expiry = std::min(*held.expires_at, wallet.next_hold_expiry.value_or(*held.expires_at));
  }
  return book.accept(request, wallet, entry, amount);
}

Receipt credit(Book& book, const Request& request, Wallet& wallet) {
  const Amount amount = *request.amount;
  if (request.expires_at && *request.expires_at <= book.now()) throw Refused(Refusal::past_expiry);
  require_room(wallet, amount);

  Entry& entry = book.post(wallet, Kind::credit, amount);
  if (request.expires_at) add_credit(wallet, {{*request.expires_at, entry.id}, amount});
  return book.accept(request, wallet, entry, amount);
}

Receipt refund(Book& book, const Request& request, Wallet& wallet, Order& order) {
  const Amount left = order.amount - order.refunded;
  const Amount amount = request.amount.value_or(left);
  if (order.state != OrderState::paid) return book.decline(request, Status::wrong_order_state);
  if (left == 0 || amount > left) return book.decline(request, Status::exceeds_order);
  require_room(wallet, amount);

  Entry& entry = book.post(wallet, Kind::refund, amount);
  entry.order_id = order.id;
  order.refunded += amount;
  order.changed = true;
  if (amount == left) wallet.refs.erase(order.ref);
  give_back(wallet, order, left - amount, left, book.now());
  return book.accept(request, wallet, entry, amount);
}

Receipt capture(Book& book, const Request& request, Wallet& wallet, Order& order) {
  const Amount held = order.amount;
  const Amount amount = request.amount.value_or(held);
  if (order.state != OrderState::held) return book.decline(request, Status::wrong_order_state);
  if (wallet.frozen) return book.decline(request, Status::wallet_frozen);
  if (amount > held) return book.decline(request, Status::exceeds_order);

  Entry& entry = book.post(wallet, Kind::capture, -amount);
  entry.order_id = order.id;
  order.state = OrderState::paid;
  order.amount = amount;
  order.changed = true;
  wallet.held -= held;
  give_back(wallet, order, amount, held, book.now());
  return book.accept(request, wallet, entry, amount);
}

Receipt void_hold(Book& book, const Request& request, Wallet& wallet, Order& order) {
  if (order.state != OrderState::held) return book.decline(request, Status::wrong_order_state);

  Entry& entry = book.post(wallet, Kind::void_hold, 0);
  entry.order_id = order.id;
  release_hold(wallet, order, OrderState::voided, book.now());
  return book.accept(request, wallet, entry, order.amount);
}

Receipt transfer(Book& book, const Request& request, Wallet& sender) {
  const Amount amount = *request.amount;
  Wallet* recipient = book.wallet(request.recipient());
  if (recipient == nullptr) return book.decline(request, Status::unknown_recipient);
  if (sender.frozen) return book.decline(request, Status::wallet_frozen);
  if (sender.available() < amount) return book.decline(request, Status::insufficient_funds);
  require_room(*recipient, amount);

  Entry& out = book.post(sender, Kind::transfer_out, -amount);
  out.counterparty = recipient->key.user_id;
  Entry& in = book.post(*recipient, Kind::transfer_in, amount);
  in.counterparty = sender.key.user_id;
  in.source_id = out.id;
  in.details = request.details;
  for (const Portion& portion : draw(sender, amount)) {
    add_credit(*recipient, {{portion.credit.expires_at, in.id}, portion.amount});
  }
  return book.accept(request, sender, out, amount);
}

Receipt adjust(Book& book, const Request& request, Wallet& wallet) {
  const Amount delta = *request.amount;
  if (wallet.available() < -delta) return book.decline(request, Status::insufficient_funds);
  require_room(wallet, delta);

  if (delta < 0) draw_for_adjustment(wallet, -delta, request.credit_id);
  return book.accept(request, wallet, book.post(wallet, Kind::adjustment, delta), delta);
}

Receipt apply_to_order(Book& book, const Request& request, Wallet* wallet) {
  if (wallet == nullptr || wallet->orders.count(*request.order_id) == 0) {
    return book.decline(request, Status::unknown_order);
  }
  Order& named = wallet->orders.at(*request.order_id);
  if (request.verb == Verb::refund_order) return refund(book, request, *wallet, named);
  if (request.verb == Verb::capture_order) return capture(book, request, *wallet, named);
  return void_hold(book, request, *wallet, named);
}

Receipt apply(Book& book, const Request& request) {
  if (const auto answer = book.answer_from_key(request)) return *answer;
  if (const auto answer = book.answer_if_busy(request)) return *answer;

  Wallet* wallet = book.wallet(request.wallet);
  if (names_order(request.verb)) return apply_to_order(book, request, wallet);
  if (wallet == nullptr) return book.decline(request, Status::unknown_wallet);
  if (request.expected_version && *request.expected_version != wallet->version) {
    return book.decline(request, Status::stale_version);
  }
  if (request.verb == Verb::credit_wallet) return credit(book, request, *wallet);
  if (request.verb == Verb::transfer_funds) return transfer(book, request, *wallet);
  if (request.verb == Verb::adjust_wallet) return adjust(book, request, *wallet);
  return order(book, request, *wallet);
}

// Tries the batch on a copy of the book, and keeps the copy only if every member is ok.
void apply_all_or_nothing(Book& book, const Vector<Request>& requests, Vector<Receipt>& receipts) {
  Book trial = book;
  for (const Request& request : requests) {
    receipts.push_back(apply(trial, request));
    if (receipts.back().status != Status::ok) break;
  }
  if (receipts.empty() || receipts.back().status == Status::ok) {
    book = std::move(trial);
    return;
  }

  const std::size_t failed = receipts.size() - 1;
  const Receipt failure = receipts.back();
  receipts.clear();
  for (const Request& request : requests) {
    const auto answer = book.answer_from_key(request);
    receipts.push_back(answer && answer->replayed ? *answer : bare_receipt(request, Status::batch_aborted));
  }
  const bool new_decline = spends_key(failure.status) && !failure.replayed;
  receipts[failed] = new_decline ? book.decline(requests[failed], failure.status) : failure;
}

}  // namespace

std::optional<Refusal> decide(Book& book, const Vector<Request>& requests, bool all_or_nothing,
                              Vector<Receipt>& receipts) {
  receipts.clear();
  receipts.reserve(requests.size());
  try {
    if (all_or_nothing) {
      apply_all_or_nothing(book, requests, receipts);
    } else {
      for (const Request& request : requests) receipts.push_back(apply(book, request));
    }
  } catch (const Refused& refused) {
    return refused.why;
  }
  return std::nullopt;
}

}  // namespace purse::core
