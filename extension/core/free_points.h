// A wallet's free grant points, in two orders: as they are spent and as they expire. It loads no more of
// either than the call reaches, however many grants the wallet has.
#pragma once

#include "core/source.h"

namespace purse::core {

class FreePoints {
 public:
  FreePoints(Memory& memory, Source& source, const WalletRow& wallet);

  Total total() const { return total_; }
  // The next to be spent.
  std::optional<Free> first();
  // The next to expire, if that is by `time`.
  std::optional<Free> due_by(Time time);
  Time next_expiry();
  // Those that one entry brought, in spending order.
  Vector<Free> of_entry(VerbSource& source, Id id);

  // Takes up to `most` of that grant's free points.
  Share take(const Place& place, Amount most);
  // Takes up to `amount`, in spending order.
  Shares draw(Amount amount);
  // Of a grant that has had no free points before.
  void add_new(const Place& place, Amount amount);
  void put_back(const Place& place, Amount amount);

  // For the wallet's row. After it, for_each_row_change says what to write beside that.
  FreeSummary summarize();
  // Calls `write(place, was, is)` for each row of purse.later_credit that changes. 0 means no row.
  template <typename Write>
  void for_each_row_change(const Write& write) const {
    for (const auto& [place, was] : stored_) {
      const auto found = free_.find(place);
      const Amount is = found == free_.end() || found == free_.begin() ? 0 : found->second;
      if (is != was) write(place, was, is);
    }
  }
  // By how much each grant's free points have changed, wherever they are stored.
  Vector<Free> changes() const;

 private:
  // How far one order has been loaded without a gap.
  struct Cursor {
    Place last;
    PageSize page;
  };

  const Place* soonest();
  void load_page(Sorted order, Cursor& cursor);
  void require_loaded(const Place& place);
  void remember(const Free& loaded);

  Memory* memory_;
  Source* source_;
  WalletKey wallet_;
  std::optional<Free> stored_first_;
  Total total_;  // within a moment, before debt is repaid, it may not fit in an amount
  Total not_loaded_;
  std::optional<Time> next_expiry_;  // unset from when its grant is used up until someone asks
  Map<Place, Amount> free_;
  Set<Place, ByExpiry> by_expiry_;  // the keys of free_
  Map<Place, Amount> stored_;       // what purse.later_credit has of each grant that this call has met
  Cursor spending_;
  Cursor expiring_;
};

}  // namespace purse::core
