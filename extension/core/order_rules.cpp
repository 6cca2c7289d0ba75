// Orders, bills and refunds.
#include "core/limits.h"
#include "core/points.h"
#include "core/rules.h"

namespace purse::core {

std::optional<Status> why_not_spend(Book& book, Wallet& wallet, const void* details, Amount amount) {
  if (wallet.frozen) return Status::wallet_frozen;
  if (is_over_limit(book, wallet, details, amount)) return Status::over_limit;
  if (!wallet.can_pay(amount)) return Status::insufficient_funds;
  return std::nullopt;
}

std::optional<Status> why_not_order(Book& book, const Request& request, Wallet& wallet) {
  if (wallet.order_with(book.source(), request.order_ref)) return Status::duplicate_order;
  return why_not_spend(book, wallet, request.details, *request.amount);
}

Entry& post_order(Book& book, const Request& request, Wallet& wallet, Kind kind) {
  Entry& entry = book.post(wallet, kind, -*request.amount);
  entry.order_id = entry.id;
  entry.shares = wallet.free.draw(*request.amount);
  wallet.owe_the_rest(Owner::order, entry);
  wallet.take_ref(request.order_ref, entry.id);
  count_use(book, wallet, request.details, {*request.amount, 0});
  return entry;
}

Entry& post_refund(Book& book, Wallet& wallet, Order& order, Kind kind, Amount amount) {
  Entry& entry = book.post(wallet, kind, amount);
  entry.order_id = order.id;
  refund_points(wallet, order, amount, entry);
  order.refunded += amount;
  order.changed = true;
  if (order.left() == 0) wallet.free_ref(order);
  count_refund(book, wallet, order, amount);
  return entry;
}

Receipt place_order(Book& book, const Request& request, Wallet& wallet) {
  if (const auto status = why_not_order(book, request, wallet)) return book.decline(request, *status);

  return book.accept(request, wallet, post_order(book, request, wallet, Kind::order), *request.amount);
}

// The work is done, so neither funds, a limit nor a freeze can decline it.
Receipt bill_usage(Book& book, const Request& request, Wallet& wallet) {
  if (wallet.order_with(book.source(), request.order_ref))
    return book.decline(request, Status::duplicate_order);

  return book.accept(request, wallet, post_order(book, request, wallet, Kind::order), *request.amount);
}

Receipt refund_order(Book& book, const Request& request, Wallet& wallet, Order& order) {
  const Amount amount = request.amount.value_or(order.left());
  if (order.state != OrderState::paid || !order.payees.empty()) {
    return book.decline(request, Status::wrong_order_state);
  }
  if (order.left() == 0 || amount > order.left()) return book.decline(request, Status::exceeds_order);

  return book.accept(request, wallet, post_refund(book, wallet, order, Kind::refund, amount), amount);
}

}  // namespace purse::core
