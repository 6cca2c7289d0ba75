#include "core/free_points.h"

#include "core/invariant.h"

namespace purse::core {

FreePoints::FreePoints(Memory& memory, Source& source, const WalletRow& wallet)
    : memory_(&memory),
      source_(&source),
      wallet_(wallet.key),
      stored_first_(wallet.stored_free.first),
      total_(wallet.stored_free.total),
      not_loaded_(total_),
      next_expiry_(wallet.stored_free.next_expiry),
      free_(memory),
      by_expiry_(memory),
      stored_(memory) {
  if (!stored_first_) return;
  remember(*stored_first_);
  stored_[stored_first_->place] = 0;
  spending_.last = stored_first_->place;
  expiring_.last.expires_at = *next_expiry_;
}

std::optional<Free> FreePoints::first() {
  while (not_loaded_ > 0 && (free_.empty() || spending_.last < free_.begin()->first)) {
    load_page(Sorted::for_spending, spending_);
  }
  if (free_.empty()) return std::nullopt;
  return Free{free_.begin()->first, free_.begin()->second};
}

const Place* FreePoints::soonest() {
  while (not_loaded_ > 0 && (by_expiry_.empty() || ByExpiry()(expiring_.last, *by_expiry_.begin()))) {
    load_page(Sorted::by_expiry, expiring_);
  }
  return by_expiry_.empty() ? nullptr : &*by_expiry_.begin();
}

Time FreePoints::next_expiry() {
  if (!next_expiry_) {
    // Nothing that is not loaded expires before the cursor. Asking for the very first grant of that date
    // would walk, at each order, over the index entries of all that are used up and not yet vacuumed.
    const bool known = !by_expiry_.empty() && by_expiry_.begin()->expires_at <= expiring_.last.expires_at;
    const Place* place = known ? &*by_expiry_.begin() : soonest();
    next_expiry_ = place == nullptr ? kNever : place->expires_at;
  }
  return *next_expiry_;
}

std::optional<Free> FreePoints::due_by(Time time) {
  if (next_expiry() > time) return std::nullopt;
  const Place* place = soonest();
  if (place != nullptr && place->expires_at <= time) return Free{*place, free_.at(*place)};
  next_expiry_.reset();  // the wallet's row was wrong
  return std::nullopt;
}

Vector<Free> FreePoints::of_entry(VerbSource& source, Id id) {
  Vector<Free> found(*memory_);
  if (not_loaded_ > 0) source.load_free_of_entry(wallet_, id, found);
  for (const Free& loaded : found) remember(loaded);
  found.clear();
  for (const auto& [place, amount] : free_) {
    if (place.grant.id == id) found.push_back({place, amount});
  }
  return found;
}

Share FreePoints::take(const Place& place, Amount most) {
  require_loaded(place);
  const auto found = free_.find(place);
  if (found == free_.end()) return place.share(0);
  const Share taken = place.share(std::min(found->second, most));
  total_ -= taken.amount;
  found->second -= taken.amount;
  ensure(taken.amount >= 0 && total_ >= 0, "no grant is below zero");
  if (found->second == 0) {
    if (place.expires_at == next_expiry_ && place.expires_at != kNever) next_expiry_.reset();
    by_expiry_.erase(place);
    free_.erase(found);
  }
  return taken;
}

Shares FreePoints::draw(Amount amount) {
  Shares drawn(*memory_);
  while (amount > 0) {
    const std::optional<Free> next = first();
    if (!next) break;
    drawn.push_back(take(next->place, amount));
    amount -= drawn.back().amount;
  }
  return drawn;
}

void FreePoints::add_new(const Place& place, Amount amount) {
  stored_.try_emplace(place, 0);
  put_back(place, amount);
}

void FreePoints::put_back(const Place& place, Amount amount) {
  ensure(amount > 0, "no grant is below zero");
  require_loaded(place);
  total_ += amount;
  free_[place] = plus(free_[place], amount);
  by_expiry_.insert(place);
  if (next_expiry_) next_expiry_ = std::min(*next_expiry_, place.expires_at);
}

FreeSummary FreePoints::summarize() { return {static_cast<Amount>(total_), first(), next_expiry()}; }

Vector<Free> FreePoints::changes() const {
  Map<Place, Amount> change = free_;
  for (const auto& [place, was] : stored_) change[place] -= was;
  if (stored_first_) change[stored_first_->place] -= stored_first_->amount;
  Vector<Free> changed(*memory_);
  for (const auto& [place, amount] : change) {
    if (amount != 0) changed.push_back({place, amount});
  }
  return changed;
}

void FreePoints::load_page(Sorted order, Cursor& cursor) {
  Vector<Free> page(*memory_);
  source_->load_free(wallet_, order, cursor.last, cursor.page.next(), page);
  for (const Free& loaded : page) remember(loaded);
  if (page.empty()) {
    not_loaded_ = 0;  // the source has only what is due, or the wallet's row is wrong
  } else {
    cursor.last = page.back().place;
  }
}

void FreePoints::require_loaded(const Place& place) {
  if (stored_.count(place) > 0) return;
  remember({place, not_loaded_ > 0 && spending_.last < place ? source_->free_at(wallet_, place) : 0});
}

void FreePoints::remember(const Free& loaded) {
  if (!stored_.try_emplace(loaded.place, loaded.amount).second || loaded.amount == 0) return;
  free_[loaded.place] = loaded.amount;
  by_expiry_.insert(loaded.place);
  not_loaded_ -= loaded.amount;
}

}  // namespace purse::core
