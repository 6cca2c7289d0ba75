// A wallet's debts, each with its owner and the points that have covered it. It loads no more of them than
// the call reaches.
#pragma once

#include "core/source.h"

namespace purse::core {

class Debts {
 public:
  Debts(Memory& memory, Source& source, const WalletRow& wallet);

  Amount total() const { return total_; }
  // For the wallet's row.
  std::optional<Amount> summarize() const;

  void add(Owner owner, const GrantId& owner_id, std::int64_t version, Amount owed);
  // The oldest debts first. The points must be no more than total().
  void cover(Share points);

  // Of that owner's debts that are not wholly undone. Null if there is none.
  Debt* newest(Owner owner, const GrantId& owner_id);
  Debt* oldest_after(Owner owner, const GrantId& owner_id, std::int64_t version);
  // Takes up to `most` off the debt: what is owed, and then what covered it last, which goes into
  // `uncovered`. Returns how much that was.
  Amount undo(Debt& debt, Amount most, Shares& uncovered);

  const Map<Age, Debt>& known() const { return known_; }

 private:
  using OwnerName = std::pair<Owner, GrantId>;

  Debt& oldest_owed();
  void load_owner(const OwnerName& owner, std::int64_t after);
  void remember(const Debt& debt);
  void note_change(Debt& debt);

  Memory* memory_;
  Source* source_;
  WalletKey wallet_;
  bool has_rows_;
  Amount total_;
  Map<Age, Debt> known_;
  Set<Age> owed_;                                  // of known_, those that are not covered
  Set<std::pair<OwnerName, std::int64_t>> owned_;  // and those that are not undone, with their versions
  Map<OwnerName, std::int64_t> loaded_after_;      // all of the owner's with a higher version are known
  std::optional<Age> loaded_up_to_ = Age{-1, 0};   // all that are owed up to here are known; unset for all
  PageSize page_;
};

}  // namespace purse::core
