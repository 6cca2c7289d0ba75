// Lists of shares, as entries, orders and debts keep them.
#pragma once

#include <algorithm>
#include <tuple>

#include "core/request.h"

namespace purse::core {

// Names a grant within its wallet.
struct GrantId {
  Id id = 0;                // the entry that brought it
  std::int64_t serial = 0;  // counts the wallet's grants, as ids do not rise on Citus; 0 if 0.1.0 made it
};

inline bool operator<(const GrantId& a, const GrantId& b) {
  return std::tie(a.id, a.serial) < std::tie(b.id, b.serial);
}

inline bool operator==(const GrantId& a, const GrantId& b) { return a.id == b.id && a.serial == b.serial; }

// Some points of one grant. With an id of 0, plain points.
struct Share {
  GrantId grant;
  Amount amount = 0;
  Time listed_expiry = kNever;  // only of a grant of 0.1.0, which may have no row to say when it expires

  bool is_plain() const { return grant.id == 0; }
  Share with(Amount other) const { return {grant, other, listed_expiry}; }
};

inline Share plain_share(Amount amount) { return {{}, amount}; }

// What an amount has beyond their sum is plain.
using Shares = Vector<Share>;

// The grants' points among them.
Total granted(const Shares& shares);

// Adds a share at the end, as part of the last if that is of the same grant. One of 0 is left out.
void extend(Shares& shares, const Share& next);

// Adds `more`, or with a sign of -1 subtracts it. That leaves one share for each grant, by age, and none that
// is plain or 0.
void add_up(Shares& shares, const Shares& more, int sign = 1);

// Picture the points in a row, in the order of their drawing, and plain points after them. This is the part
// from `from` up to `to`.
Shares slice(const Shares& row, Amount from, Amount to);

}  // namespace purse::core
