#include "core/credits.h"

namespace purse::core {

Credits::Credits(Memory& memory, Source& source, const WalletRow& wallet)
    : memory_(&memory),
      source_(&source),
      wallet_(wallet.key),
      total_(wallet.stored_credits.total),
      not_loaded_(total_),
      next_expiry_(wallet.stored_credits.next_expiry),
      free_(memory),
      by_expiry_(memory),
      stored_(memory) {
  const std::optional<Portion>& first = wallet.stored_credits.first;
  if (!first) return;
  free_[first->credit] = first->amount;
  by_expiry_.insert(first->credit);
  stored_[first->credit] = 0;
  not_loaded_ -= first->amount;
  spending_.last = first->credit;
  expiring_.last.expires_at = *next_expiry_;
}

std::optional<Portion> Credits::first() {
  while (not_loaded_ > 0 && (free_.empty() || spending_.last < free_.begin()->first)) {
    load_page(Sorted::for_spending, spending_);
  }
  if (free_.empty()) return std::nullopt;
  return Portion{free_.begin()->first, free_.begin()->second};
}

const CreditKey* Credits::soonest() {
  while (not_loaded_ > 0 && (by_expiry_.empty() || ByExpiry()(expiring_.last, *by_expiry_.begin()))) {
    load_page(Sorted::by_expiry, expiring_);
  }
  return by_expiry_.empty() ? nullptr : &*by_expiry_.begin();
}

Time Credits::next_expiry() {
  if (!next_expiry_) {
    // Nothing that is not loaded expires before the cursor. Asking for the very first grant of that date
    // would walk, at each order, over the index entries of all that are used up and not yet vacuumed.
    const bool known = !by_expiry_.empty() && by_expiry_.begin()->expires_at <= expiring_.last.expires_at;
    const CreditKey* credit = known ? &*by_expiry_.begin() : soonest();
    next_expiry_ = credit == nullptr ? kNever : credit->expires_at;
  }
  return *next_expiry_;
}

std::optional<Portion> Credits::due_by(Time time) {
  if (next_expiry() > time) return std::nullopt;
  const CreditKey* credit = soonest();
  if (credit != nullptr && credit->expires_at <= time) return Portion{*credit, free_.at(*credit)};
  next_expiry_.reset();  // the wallet's row was wrong
  return std::nullopt;
}

Portions Credits::of_entry(Id id) {
  Portions portions(*memory_);
  if (not_loaded_ > 0) source_->load_credits_of_entry(wallet_, id, portions);
  remember(portions);
  portions.clear();
  for (const auto& [credit, amount] : free_) {
    if (credit.id == id) portions.push_back({credit, amount});
  }
  return portions;
}

Portion Credits::take(const CreditKey& credit, Amount most) {
  require_loaded(credit);
  const auto found = free_.find(credit);
  if (found == free_.end()) return {credit, 0};
  const Portion taken{credit, std::min(found->second, most)};
  total_ -= taken.amount;
  found->second -= taken.amount;
  if (found->second == 0) {
    if (credit.expires_at == next_expiry_ && credit.expires_at != kNever) next_expiry_.reset();
    by_expiry_.erase(credit);
    free_.erase(found);
  }
  return taken;
}

Portions Credits::draw(Amount amount) {
  Portions drawn(*memory_);
  while (amount > 0) {
    const std::optional<Portion> next = first();
    if (!next) break;
    drawn.push_back(take(next->credit, amount));
    amount -= drawn.back().amount;
  }
  return drawn;
}

void Credits::add_new(const Portion& portion) {
  stored_.try_emplace(portion.credit, 0);
  put_back(portion);
}

void Credits::put_back(const Portion& portion) {
  require_loaded(portion.credit);
  total_ = plus(total_, portion.amount);
  free_[portion.credit] += portion.amount;
  by_expiry_.insert(portion.credit);
  if (next_expiry_) next_expiry_ = std::min(*next_expiry_, portion.credit.expires_at);
}

CreditSummary Credits::summarize() { return {total_, first(), next_expiry()}; }

void Credits::load_page(Sorted order, Cursor& cursor) {
  Portions page(*memory_);
  source_->load_credits(wallet_, order, cursor.last, cursor.page.next(), page);
  remember(page);
  if (page.empty()) {
    not_loaded_ = 0;  // the wallet's row was wrong, which purse.reconcile reports
  } else {
    cursor.last = page.back().credit;
  }
}

void Credits::require_loaded(const CreditKey& credit) {
  if (stored_.count(credit) > 0) return;
  Portions found(*memory_);
  if (not_loaded_ > 0 && spending_.last < credit) source_->load_credit(wallet_, credit, found);
  remember(found);
  stored_.try_emplace(credit, 0);
}

void Credits::remember(const Portions& loaded) {
  for (const Portion& portion : loaded) {
    if (!stored_.try_emplace(portion.credit, portion.amount).second) continue;
    free_[portion.credit] = portion.amount;
    by_expiry_.insert(portion.credit);
    not_loaded_ -= portion.amount;
  }
}

}  // namespace purse::core
