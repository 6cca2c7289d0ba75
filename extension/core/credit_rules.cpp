// Points that come from outside the books, and their dates.
#include "core/points.h"
#include "core/rules.h"

namespace purse::core {
namespace {

Receipt redate(Book& book, const Request& request, Wallet& wallet, const Vector<Grant*>& grants) {
  const Time date = std::max(request.expires_at, book.now());
  Amount moved = 0;
  for (Grant* grant : grants) {
    const bool would_not_start = grant->starts_at > book.now() && grant->starts_at >= date;
    if (grant->expires_at <= book.now() || would_not_start) continue;
    const Amount free = wallet.free.take(grant->place(), kLargestAmount).amount;
    grant->expires_at = date;
    grant->changed = true;
    if (free > 0) wallet.free.add_new(grant->place(), free);
    moved = plus(moved, free + grant->pending);
  }
  Entry& entry = book.post(wallet, Kind::redating, 0);
  entry.expires_at = date;
  expire_by(wallet, book.now());
  return book.accept(request, wallet, entry, moved);
}

}  // namespace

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
  Grant& grant = wallet.new_grant(terms);
  if (later) {
    grant.pending = amount;
    wallet.add_pending(amount, grant.starts_at);
  } else {
    entry.shares.push_back({grant.id, amount});
    wallet.free.add_new(grant.place(), amount);
  }
  return book.accept(request, wallet, entry, amount);
}

Vector<Grant*> grants_of_credit(Book& book, Wallet& wallet, Id credit_id) {
  Vector<Grant> stored(*wallet.memory);
  book.source().load_grants_of_credit(wallet.key, credit_id, stored);
  for (const Grant& grant : stored) wallet.keep(grant);
  Vector<Grant*> grants(*wallet.memory);
  for (auto next = wallet.grants.lower_bound(GrantId{credit_id, 0});
       next != wallet.grants.end() && next->first.id == credit_id; ++next) {
    grants.push_back(&next->second);
  }
  std::reverse(grants.begin(), grants.end());
  return grants;
}

Receipt redate_credit(Book& book, const Request& request, Wallet& wallet) {
  const Vector<Grant*> grants = grants_of_credit(book, wallet, *request.credit_id);
  if (grants.empty() || is_plain_credit(grants)) return book.decline(request, Status::unknown_credit);

  return redate(book, request, wallet, grants);
}

Receipt redate_category(Book& book, const Request& request, Wallet& wallet) {
  Vector<Grant> stored(*wallet.memory);
  book.source().load_category(wallet.key, request.category, book.now(), stored);
  for (const Grant& grant : stored) wallet.keep(grant);
  Vector<Grant*> grants(*wallet.memory);
  for (auto& [id, grant] : wallet.grants) {
    if (grant.category == request.category) grants.push_back(&grant);
  }
  return redate(book, request, wallet, grants);
}

}  // namespace purse::core
