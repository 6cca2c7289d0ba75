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
  Record terms;
  terms.credit = {request.priority.value_or(kDefaultPriority), request.expires_at, 0, entry.id};
  terms.category = request.category;
  terms.starts_at = std::max(request.starts_at, book.now());
  terms.amount = amount;
  Record& grant = new_grant(wallet, terms);
  if (later) {
    grant.pending = amount;
    wallet.add_pending(amount, grant.starts_at);
  } else {
    entry.parts.push_back({grant.credit, amount});
    wallet.credits.add_new(entry.parts.back());
  }
  return book.accept(request, wallet, entry, amount);
}

Receipt revoke_credit(Book& book, const Request& request, Wallet& wallet) {
  Record& record = wallet.record_of_credit(*request.credit_id);
  const Amount wanted =
      std::min(*request.amount, std::max<Amount>(record.amount - record.expired - record.revoked, 0));

  const Amount pending = std::min(wanted, record.pending);
  record.pending -= pending;
  wallet.pending -= pending;
  const Amount free = record.is_grant ? wallet.credits.take(record.credit, wanted - pending).amount
                                      : std::clamp<Amount>(wallet.free_plain_points(), 0, wanted);
  const Amount clawed = request.claw_back ? wanted - pending - free : 0;

  Entry& entry = book.post(wallet, Kind::revocation, -(free + clawed));
  if (record.is_grant) {
    if (free > 0) entry.parts.push_back({record.credit, free});
    record.clawed += clawed;
  }
  const Amount taken = pending + free + clawed;
  record.revoked += taken;
  record.changed = true;
  return book.accept(request, wallet, entry, taken);
}

Receipt adjust_wallet(Book& book, const Request& request, Wallet& wallet) {
  const Amount delta = *request.amount;
  if (!wallet.can_pay(-delta)) return book.decline(request, Status::insufficient_funds);

  Portions parts = delta < 0 ? draw_plain_first(wallet, -delta, request.credit_id) : Portions(*wallet.memory);
  Entry& entry = book.post(wallet, Kind::adjustment, delta);
  entry.parts = std::move(parts);
  return book.accept(request, wallet, entry, delta);
}

}  // namespace purse::core
