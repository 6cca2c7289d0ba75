// A wallet's free grant points, in two orders: as they are spent and as they expire. It loads no more of
// either than the call reaches, however many grants the wallet has.
#pragma once

#include "core/source.h"

namespace purse::core {

class Credits {
 public:
  Credits(Memory& memory, Source& source, const WalletRow& wallet);

  Amount total() const { return total_; }
  // The next to be spent.
  std::optional<Portion> first();
  // The next to expire, if that is by `time`.
  std::optional<Portion> due_by(Time time);
  Time next_expiry();
  // Those that one entry brought, in spending order.
  Portions of_entry(Id id);

  // Takes up to `most` of that grant's free points.
  Portion take(const CreditKey& credit, Amount most);
  // Takes up to `amount`, in spending order.
  Portions draw(Amount amount);
  void add_new(const Portion& portion);
  void put_back(const Portion& portion);

  // For the wallet's row. After it, for_each_change says what to write beside that.
  CreditSummary summarize();
  // Calls `write(credit, was, is)` for each row of purse.later_credit that changes. 0 means no row.
  template <typename Write>
  void for_each_change(const Write& write) const {
    for (const auto& [credit, was] : stored_) {
      const auto found = free_.find(credit);
      const Amount is = found == free_.end() || found == free_.begin() ? 0 : found->second;
      if (is != was) write(credit, was, is);
    }
  }

 private:
  // How far one order has been loaded without a gap.
  struct Cursor {
    CreditKey last;
    PageSize page;
  };

  const CreditKey* soonest();
  void load_page(Sorted order, Cursor& cursor);
  void require_loaded(const CreditKey& credit);
  void remember(const Portions& loaded);

  Memory* memory_;
  Source* source_;
  WalletKey wallet_;
  Amount total_;
  Amount not_loaded_;
  std::optional<Time> next_expiry_;  // unset from when its grant is used up until someone asks
  Map<CreditKey, Amount> free_;
  Set<CreditKey, ByExpiry> by_expiry_;  // the keys of free_
  Map<CreditKey, Amount> stored_;       // what purse.later_credit has of each grant that this call has met
  Cursor spending_;
  Cursor expiring_;
};

}  // namespace purse::core
