#include "core/debts.h"

#include "core/invariant.h"

namespace purse::core {

Debts::Debts(Memory& memory, Source& source, const WalletRow& wallet)
    : memory_(&memory),
      source_(&source),
      wallet_(wallet.key),
      has_rows_(wallet.stored_debt.has_value()),
      total_(wallet.stored_debt.value_or(0)),
      known_(memory),
      owed_(memory),
      owned_(memory),
      loaded_after_(memory) {
  if (total_ == 0) loaded_up_to_.reset();
}

std::optional<Amount> Debts::summarize() const {
  return has_rows_ || !known_.empty() ? std::optional(total_) : std::nullopt;
}

void Debts::add(Owner owner, const GrantId& owner_id, std::int64_t version, Amount owed) {
  total_ = plus(total_, owed);
  Debt debt(*memory_);
  debt.owner = owner;
  debt.owner_id = owner_id;
  debt.version = version;
  debt.owed = owed;
  debt.changed = true;
  remember(debt);
}

void Debts::cover(Share points) {
  while (points.amount > 0) {
    Debt& debt = oldest_owed();
    const Amount part = std::min(points.amount, debt.owed);
    points.amount -= part;
    debt.owed -= part;
    total_ -= part;
    if (debt.owner != Owner::none) extend(debt.covered, points.with(part));
    note_change(debt);
  }
}

Debt* Debts::newest(Owner owner, const GrantId& owner_id) {
  const OwnerName name{owner, owner_id};
  load_owner(name, 0);
  const auto after = owned_.upper_bound(std::pair(name, std::numeric_limits<std::int64_t>::max()));
  if (after == owned_.begin() || std::prev(after)->first != name) return nullptr;
  return &known_.at({std::prev(after)->second, owner_id.serial});
}

Debt* Debts::oldest_after(Owner owner, const GrantId& owner_id, std::int64_t version) {
  const OwnerName name{owner, owner_id};
  load_owner(name, version);
  const auto found = owned_.upper_bound(std::pair(name, version));
  if (found == owned_.end() || found->first != name) return nullptr;
  return &known_.at({found->second, owner_id.serial});
}

Amount Debts::undo(Debt& debt, Amount most, Shares& uncovered) {
  Amount undone = std::min(most, debt.owed);
  debt.owed -= undone;
  total_ -= undone;
  while (undone < most && !debt.covered.empty()) {
    Share& last = debt.covered.back();
    const Amount part = std::min(most - undone, last.amount);
    uncovered.push_back(last.with(part));
    undone += part;
    last.amount -= part;
    if (last.amount == 0) debt.covered.pop_back();
  }
  note_change(debt);
  return undone;
}

Debt& Debts::oldest_owed() {
  while (loaded_up_to_ && (owed_.empty() || *loaded_up_to_ < *owed_.begin())) {
    Vector<Debt> page(*memory_);
    source_->load_owed(wallet_, *loaded_up_to_, page_.next(), page);
    for (const Debt& debt : page) remember(debt);
    loaded_up_to_ = page.empty() ? std::nullopt : std::optional(page.back().age());
  }
  ensure(!owed_.empty(), "the debt equals what is owed");
  return known_.at(*owed_.begin());
}

void Debts::load_owner(const OwnerName& owner, std::int64_t after) {
  if (!has_rows_) return;
  const auto [loaded, is_new] = loaded_after_.try_emplace(owner, after);
  if (!is_new && loaded->second <= after) return;
  loaded->second = is_new ? after : 0;  // so that no owner's are read more than twice
  Vector<Debt> found(*memory_);
  source_->load_debts_of(wallet_, owner.first, owner.second, loaded->second, found);
  for (const Debt& debt : found) remember(debt);
}

void Debts::remember(const Debt& debt) {
  if (!known_.try_emplace(debt.age(), debt).second) return;
  if (debt.owed > 0) owed_.insert(debt.age());
  owned_.insert({{debt.owner, debt.owner_id}, debt.version});
}

void Debts::note_change(Debt& debt) {
  debt.changed = true;
  if (debt.owed == 0) owed_.erase(debt.age());
  if (debt.is_gone()) owned_.erase({{debt.owner, debt.owner_id}, debt.version});
}

}  // namespace purse::core
