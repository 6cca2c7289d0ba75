#include "core/older_debt.h"

#include "core/points.h"

namespace purse::core {

void adopt_older_debt(Wallet& wallet) {
  if (wallet.free_plain_points() < 0 && !wallet.stored_debt && wallet.undrawn == 0) {
    Amount lacking = at_most(kLargestAmount, -wallet.free_plain_points());
    const Vector<Order*> holds = wallet.open_holds();
    for (auto latest = holds.rbegin(); latest != holds.rend() && lacking > 0; ++latest) {
      Order& hold = **latest;
      hold.undrawn = at_most(lacking, hold.amount - granted(hold.drawn));
      hold.changed = hold.undrawn > 0;
      wallet.undrawn += hold.undrawn;
      lacking -= hold.undrawn;
    }
    if (lacking > 0) wallet.debts.add(Owner::none, {}, 0, lacking);
  }
  repay(wallet, wallet.repaid_earlier);
}

}  // namespace purse::core
