#include "core/rows_in_memory.h"

namespace purse::core {
namespace {

template <typename SortedRows, typename Key, typename Row>
void page(const SortedRows& sorted, const Key& after, int limit, Vector<Row>& rows) {
  for (auto next = sorted.upper_bound(after); next != sorted.end() && limit-- > 0; ++next) {
    rows.push_back(next->second);
  }
}

}  // namespace

RowsInMemory::RowsInMemory(Memory& memory)
    : for_spending_(memory),
      by_expiry_(memory),
      grants_(memory),
      pending_(memory),
      holds_(memory),
      owed_(memory),
      by_owner_(memory),
      allowances_(memory) {}

void RowsInMemory::add(const Free& free) {
  for_spending_.emplace(free.place, free);
  by_expiry_.emplace(free.place, free);
}

void RowsInMemory::add(const Grant& grant) {
  grants_.emplace(grant.id, grant);
  if (grant.pending > 0) pending_.emplace(moment_of(grant), grant);
}

void RowsInMemory::add(const Order& order) {
  if (order.state == OrderState::held && order.expires_at) holds_.emplace(moment_of(order), order);
}

void RowsInMemory::add(const Debt& debt) {
  if (debt.owed > 0) owed_.emplace(debt.age(), debt);
  by_owner_.emplace(std::tuple(debt.owner, debt.owner_id, debt.version), debt);
}

void RowsInMemory::add(const Allowance& allowance) { allowances_.push_back(allowance); }

void RowsInMemory::load_holds(const WalletKey& /*wallet*/, Moment after, int limit, Vector<Order>& holds) {
  page(holds_, after, limit, holds);
}

void RowsInMemory::load_free(const WalletKey& /*wallet*/, Sorted order, const Place& after, int limit,
                             Vector<Free>& free) {
  if (order == Sorted::for_spending) return page(for_spending_, after, limit, free);
  page(by_expiry_, after, limit, free);
}

Amount RowsInMemory::free_at(const WalletKey& /*wallet*/, const Place& place) {
  const auto found = for_spending_.find(place);
  return found == for_spending_.end() ? 0 : found->second.amount;
}

std::optional<Grant> RowsInMemory::load_grant(const WalletKey& /*wallet*/, const GrantId& id) {
  const auto found = grants_.find(id);
  return found == grants_.end() ? std::nullopt : std::optional(found->second);
}

void RowsInMemory::load_pending(const WalletKey& /*wallet*/, Moment after, int limit, Vector<Grant>& grants) {
  page(pending_, after, limit, grants);
}

void RowsInMemory::load_owed(const WalletKey& /*wallet*/, Age after, int limit, Vector<Debt>& debts) {
  page(owed_, after, limit, debts);
}

void RowsInMemory::load_debts_of(const WalletKey& /*wallet*/, Owner owner, const GrantId& owner_id,
                                 std::int64_t after_version, Vector<Debt>& debts) {
  auto next = by_owner_.upper_bound(std::tuple(owner, owner_id, after_version));
  for (; next != by_owner_.end() && next->second.owner == owner && next->second.owner_id == owner_id;
       ++next) {
    debts.push_back(next->second);
  }
}

void RowsInMemory::load_allowances(const WalletKey& /*wallet*/, Vector<Allowance>& allowances) {
  allowances = allowances_;
}

}  // namespace purse::core
