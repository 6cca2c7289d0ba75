// The column purse.entry.purse_rows. sql/api/stated_rows.sql describes it, and reads it.
#pragma once

#include "core/wallet.h"
#include "server/value.h"

namespace purse::pg {

// NULL if the call's entries say all that it has changed in the wallet.
Value stated_rows(const Wallet& wallet);

}  // namespace purse::pg
