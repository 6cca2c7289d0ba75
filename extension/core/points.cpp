#include "core/points.h"

namespace purse::core {

Portions slice(const Order& order, Amount from, Amount to) {
  Portions portions(order.drawn.get_allocator());
  Amount start = 0;
  for (const Portion& portion : order.drawn) {
    const Amount overlap = std::min(start + portion.amount, to) - std::max(start, from);
    if (overlap > 0 && !portion.is_plain()) portions.push_back({portion.credit, overlap});
    start += portion.amount;
  }
  return portions;
}

Returned give_back(Wallet& wallet, const Order& order, Amount from, Amount to) {
  Returned returned{Portions(*wallet.memory), Portions(*wallet.memory)};
  for (Portion portion : slice(order, from, to)) {
    if (Record* record = wallet.record(portion.credit)) {
      portion.credit.priority = record->credit.priority;
      if (const Amount undone = std::min(record->clawed, portion.amount); undone > 0) {
        record->clawed -= undone;
        record->changed = true;
        portion.amount -= undone;
        returned.as_plain.push_back({portion.credit, undone});
      }
    }
    if (portion.amount == 0) continue;
    wallet.credits.put_back(portion);
    returned.to_grants.push_back(portion);
  }
  return returned;
}

Portions draw_plain_first(Wallet& wallet, Amount amount, std::optional<Id> credit_id) {
  const Amount plain = std::max<Amount>(wallet.free_plain_points(), 0);
  Portions drawn(*wallet.memory);
  if (credit_id) {
    for (const Portion& named : wallet.credits.of_entry(*credit_id)) {
      if (amount == 0) break;
      drawn.push_back(wallet.credits.take(named.credit, amount));
      amount -= drawn.back().amount;
    }
  }
  append(drawn, wallet.credits.draw(amount - plain));
  return drawn;
}

Record& new_grant(Wallet& wallet, Record terms) {
  terms.credit.serial = ++wallet.last_serial;
  terms.changed = true;
  return wallet.keep(terms);
}

void append(Portions& portions, const Portions& more) {
  portions.insert(portions.end(), more.begin(), more.end());
}

}  // namespace purse::core
