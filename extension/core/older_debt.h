// A wallet as 0.2.0 left it only knows by how much its plain points fall short.
#pragma once

#include "core/wallet.h"

namespace purse::core {

// Splits that shortfall into what its holds have not drawn, and a debt with no owner. Free grants then repay
// the debt, which the wallet's next entry will show. Does nothing to any other wallet.
void adopt_older_debt(Wallet& wallet);

}  // namespace purse::core
