// Holds, and how they end.
#include "core/due.h"
#include "core/limits.h"
#include "core/points.h"
#include "core/rules.h"

namespace purse::core {
namespace {

// Spends `amount` from a hold's points and the wallet's free ones together: first those that the hold kept
// past their date, and then in spending order. Returns the grants' share, and leaves the rest in `points`.
Shares spend_with_free_points(Wallet& wallet, Shares& points, Amount amount, Time now) {
  Map<Place, Amount> held(*wallet.memory);
  Amount plain = 0;
  for (const Share& share : points) (share.is_plain() ? plain : held[wallet.place_of(share)]) += share.amount;

  Shares spent(*wallet.memory);
  const auto spend = [&](const Share& share) {
    extend(spent, share);
    amount -= share.amount;
    return share.amount;
  };
  for (auto& [place, left] : held) {
    if (place.expires_at <= now) left -= spend(place.share(std::min(left, amount)));
  }
  points.clear();
  for (auto& [place, left] : held) {
    while (amount > 0 && wallet.free.first() && wallet.free.first()->place < place) {
      spend(wallet.free.take(wallet.free.first()->place, amount));
    }
    left -= spend(place.share(std::min(left, amount)));
    extend(points, place.share(left));
  }
  for (const Share& share : wallet.free.draw(amount)) spend(share);
  extend(points, plain_share(plain - std::min(plain, amount)));
  return spent;
}

Entry& post_capture(Book& book, Wallet& wallet, Order& order, Amount amount) {
  count_use_of_order(book, wallet, order, {amount, -order.amount});
  Entry& entry = book.post(wallet, Kind::capture, -amount);
  entry.order_id = order.id;
  Shares points = wallet.end_hold(order, OrderState::paid);
  order.drawn = entry.shares = spend_with_free_points(wallet, points, amount, book.now());
  order.amount = amount;
  order.paid_at = book.now();
  release_points(wallet, order, points, entry);
  wallet.owe_the_rest(Owner::order, entry);
  return entry;
}

}  // namespace

Receipt hold_order(Book& book, const Request& request, Wallet& wallet) {
  if (const auto status = why_not_order(book, request, wallet)) return book.decline(request, *status);

  Entry& entry = book.post(wallet, Kind::hold, 0);
  entry.order_id = entry.id;
  Order& hold = wallet.orders.try_emplace(entry.id, *wallet.memory).first->second;
  hold.id = entry.id;
  hold.version = entry.version;
  hold.state = OrderState::held;
  hold.ref = request.order_ref;
  entry.shares = wallet.grow_hold(hold, *request.amount);
  entry.expires_at = book.now() + request.ttl;
  wallet.lapse_at(hold, *entry.expires_at);
  wallet.take_ref(hold.ref, hold.id);
  count_use(book, wallet, request.details, {0, hold.amount});
  return book.accept(request, wallet, entry, hold.amount);
}

Receipt renew_hold(Book& book, const Request& request, Wallet& wallet, Order& hold) {
  if (hold.state != OrderState::held) return book.decline(request, Status::wrong_order_state);
  const Amount growth = *request.amount - hold.amount;
  const Placement placed = book.source().placement_of(wallet.key, hold.id);
  if (const auto status = why_not_spend(book, wallet, placed.details, growth))
    return book.decline(request, *status);

  Entry& entry = book.post(wallet, Kind::hold_renewal, 0);
  entry.order_id = hold.id;
  entry.growth = growth;
  hold.renewed = true;
  entry.expires_at = std::min(book.now() + request.ttl, placed.created_at + kLongestHold);
  wallet.lapse_at(hold, *entry.expires_at);
  if (growth > 0) entry.shares = wallet.grow_hold(hold, growth);
  exempt_from_waiting(wallet, hold, entry.shares);
  if (growth < 0) release_points(wallet, hold, wallet.shrink_hold(hold, -growth), entry);
  count_use(book, wallet, placed.details, {0, growth});
  return book.accept(request, wallet, entry, hold.amount);
}

Receipt capture_order(Book& book, const Request& request, Wallet& wallet, Order& order) {
  const Amount amount = request.amount.value_or(order.amount);
  if (order.state != OrderState::held) return book.decline(request, Status::wrong_order_state);
  if (wallet.frozen) return book.decline(request, Status::wallet_frozen);
  if (amount > order.amount) return book.decline(request, Status::exceeds_order);

  return book.accept(request, wallet, post_capture(book, wallet, order, amount), amount);
}

// The work is done, so neither funds, a limit nor a freeze can decline it.
Receipt finish_order(Book& book, const Request& request, Wallet& wallet, Order& order) {
  const bool lapsed = order.state == OrderState::expired;
  if (lapsed && wallet.order_with(book.source(), order.ref))
    return book.decline(request, Status::duplicate_order);
  if (!lapsed && order.state != OrderState::held) return book.decline(request, Status::wrong_order_state);

  if (lapsed) {  // it holds nothing any more
    order.amount = 0;
    wallet.take_ref(order.ref, order.id);
  }
  return book.accept(request, wallet, post_capture(book, wallet, order, *request.amount), *request.amount);
}

Receipt void_order(Book& book, const Request& request, Wallet& wallet, Order& order) {
  if (order.state != OrderState::held) return book.decline(request, Status::wrong_order_state);

  count_use_of_order(book, wallet, order, {0, -order.amount});
  Entry& entry = book.post(wallet, Kind::void_hold, 0);
  release_hold(wallet, order, OrderState::voided, entry);
  return book.accept(request, wallet, entry, order.amount);
}

}  // namespace purse::core
