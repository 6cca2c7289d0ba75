// Points that come from outside the books, and taking them back.
#include "core/points.h"
#include "core/rules.h"

namespace purse::core {

Receipt credit_wallet(Book& book, const Request& request, Wallet& wallet) {
  if (request.expires_at != kNever) return grant_credit(book, request, wallet);

  return book.accept(request, wallet, book.post(wallet, Kind::credit, *request.amount), *request.amount);
}

Receipt grant_credit(Book& book, const Request& request, Wallet& wallet) {
  const Amount amount = *request.amount;
  if (request.expires_at <= book.now()) throw Refused(Refusal::past_expiry);
  if (request.expires_at <= request.starts_at) throw Refused(Refusal::start_after_expiry);

  const bool later = request.starts_at > book.now();
  Entry& entry = later ? book.post(wallet, Kind::pending, 0) : book.post(wallet, Kind::credit, amount);
  Grant terms;
  terms.id.id = entry.id;
  terms.priority = request.priority.value_or(kDefaultPriority);
  terms.expires_at = request.expires_at;
  terms.category = request.category;
  terms.starts_at = std::max(request.starts_at, book.now());
  terms.amount = amount;
  Grant& grant = new_grant(wallet, terms);
  if (later) {
    grant.pending = amount;
    wallet.add_pending(amount, grant.starts_at);
  } else {
    entry.shares.push_back({grant.id, amount});
    wallet.free.add_new(grant.place(), amount);
  }
  return book.accept(request, wallet, entry, amount);
}

Receipt revoke_credit(Book& book, const Request& request, Wallet& wallet) {
  Grant& grant = wallet.keep(book.source().grant_of_credit(wallet.key, *request.credit_id));
  const Amount wanted =
      std::min(*request.amount, std::max<Amount>(grant.amount - grant.expired - grant.revoked, 0));

  const Amount pending = std::min(wanted, grant.pending);
  grant.pending -= pending;
  wallet.pending -= pending;
  const Amount free = !grant.is_plain ? wallet.free.take(grant.place(), wanted - pending).amount
                                      : std::clamp<Amount>(wallet.free_plain_points(), 0, wanted);
  const Amount clawed = request.claw_back ? wanted - pending - free : 0;

  Entry& entry = book.post(wallet, Kind::revocation, -(free + clawed));
  if (!grant.is_plain) {
    if (free > 0) entry.shares.push_back(grant.place().share(free));
    grant.clawed += clawed;
  }
  const Amount taken = pending + free + clawed;
  grant.revoked += taken;
  grant.changed = true;
  return book.accept(request, wallet, entry, taken);
}

Receipt adjust_wallet(Book& book, const Request& request, Wallet& wallet) {
  const Amount delta = *request.amount;
  if (!wallet.can_pay(-delta)) return book.decline(request, Status::insufficient_funds);

  Vector<Free> named(*wallet.memory);
  if (request.credit_id) named = wallet.free.of_entry(book.source(), *request.credit_id);
  Shares shares = delta < 0 ? draw_plain_first(wallet, -delta, &named) : Shares(*wallet.memory);
  Entry& entry = book.post(wallet, Kind::adjustment, delta);
  entry.shares = std::move(shares);
  return book.accept(request, wallet, entry, delta);
}

}  // namespace purse::core
