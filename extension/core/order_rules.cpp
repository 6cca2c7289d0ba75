// Orders and holds, and how they end.
#include "core/due.h"
#include "core/points.h"
#include "core/rules.h"

namespace purse::core {
namespace {

// Ends an open hold at `amount`: the rest is released, or the excess drawn.
Entry& post_capture(Book& book, Wallet& wallet, Order& order, Amount amount) {
  const Amount held = order.amount;
  wallet.end_hold(order, OrderState::paid);
  Entry& entry = book.post(wallet, Kind::capture, -amount);
  entry.order_id = order.id;
  entry.repaid = give_back(wallet, order, amount, held).as_plain;
  if (const Shares excess = wallet.free.draw(amount - held); !excess.empty()) {
    if (const Amount plain = held - granted(order.drawn); plain > 0) order.drawn.push_back({{}, plain});
    append(order.drawn, excess);
  }
  order.amount = amount;
  entry.shares = slice(order, 0, amount);
  expire_on_arrival(wallet, book.now());
  return entry;
}

}  // namespace

std::optional<Status> why_not_order(Book& book, const Request& request, Wallet& wallet) {
  if (wallet.order_with(book.source(), request.order_ref)) return Status::duplicate_order;
  if (wallet.frozen) return Status::wallet_frozen;
  if (!wallet.can_pay(*request.amount)) return Status::insufficient_funds;
  return std::nullopt;
}

Entry& post_order(Book& book, const Request& request, Wallet& wallet, Kind kind) {
  Entry& entry = book.post(wallet, kind, kind == Kind::hold ? 0 : -*request.amount);
  entry.order_id = entry.id;
  entry.shares = wallet.free.draw(*request.amount);
  wallet.take_ref(request.order_ref, entry.id);
  return entry;
}

Entry& post_refund(Book& book, Wallet& wallet, Order& order, Kind kind, Amount amount) {
  Entry& entry = book.post(wallet, kind, amount);
  entry.order_id = order.id;
  entry.shares = give_back(wallet, order, order.left() - amount, order.left()).to_grants;
  order.refunded += amount;
  order.changed = true;
  if (order.left() == 0) wallet.free_ref(order);
  expire_on_arrival(wallet, book.now());
  return entry;
}

Receipt place_order(Book& book, const Request& request, Wallet& wallet) {
  if (const auto status = why_not_order(book, request, wallet)) return book.decline(request, *status);

  return book.accept(request, wallet, post_order(book, request, wallet, Kind::order), *request.amount);
}

Receipt hold_order(Book& book, const Request& request, Wallet& wallet) {
  if (const auto status = why_not_order(book, request, wallet)) return book.decline(request, *status);

  Entry& entry = post_order(book, request, wallet, Kind::hold);
  Order hold(*wallet.memory);
  hold.id = entry.id;
  hold.amount = *request.amount;
  hold.expires_at = book.now() + request.ttl;
  hold.ref = request.order_ref;
  hold.drawn = entry.shares;
  wallet.begin_hold(hold);
  return book.accept(request, wallet, entry, hold.amount);
}

Receipt refund_order(Book& book, const Request& request, Wallet& wallet, Order& order) {
  const Amount amount = request.amount.value_or(order.left());
  if (order.state != OrderState::paid || !order.payees.empty()) {
    return book.decline(request, Status::wrong_order_state);
  }
  if (order.left() == 0 || amount > order.left()) return book.decline(request, Status::exceeds_order);

  return book.accept(request, wallet, post_refund(book, wallet, order, Kind::refund, amount), amount);
}

Receipt capture_order(Book& book, const Request& request, Wallet& wallet, Order& order) {
  const Amount amount = request.amount.value_or(order.amount);
  if (order.state != OrderState::held) return book.decline(request, Status::wrong_order_state);
  if (wallet.frozen) return book.decline(request, Status::wallet_frozen);
  if (amount > order.amount) return book.decline(request, Status::exceeds_order);

  return book.accept(request, wallet, post_capture(book, wallet, order, amount), amount);
}

// The work is done, so neither funds nor a freeze can decline it.
Receipt finish_order(Book& book, const Request& request, Wallet& wallet, Order& order) {
  const bool lapsed = order.state == OrderState::expired;
  if (lapsed && wallet.order_with(book.source(), order.ref))
    return book.decline(request, Status::duplicate_order);
  if (!lapsed && order.state != OrderState::held) return book.decline(request, Status::wrong_order_state);

  if (lapsed) {  // it holds nothing any more, so all is excess
    order.amount = 0;
    order.drawn.clear();
    wallet.take_ref(order.ref, order.id);
  }
  return book.accept(request, wallet, post_capture(book, wallet, order, *request.amount), *request.amount);
}

Receipt void_order(Book& book, const Request& request, Wallet& wallet, Order& order) {
  if (order.state != OrderState::held) return book.decline(request, Status::wrong_order_state);

  Entry& entry = book.post(wallet, Kind::void_hold, 0);
  release_hold(wallet, order, OrderState::voided, entry);
  return book.accept(request, wallet, entry, order.amount);
}

}  // namespace purse::core
