#include "core/shares.h"

namespace purse::core {
namespace {

auto source_of(const Share& share) {
  return std::tie(share.grant.serial, share.grant.id, share.listed_expiry);
}

}  // namespace

Total granted(const Shares& shares) {
  Total sum = 0;
  for (const Share& share : shares) sum += share.is_plain() ? 0 : share.amount;
  return sum;
}

void extend(Shares& shares, const Share& next) {
  if (shares.empty() || source_of(shares.back()) != source_of(next)) shares.push_back(next.with(0));
  shares.back().amount = plus(shares.back().amount, next.amount);
  if (shares.back().amount == 0) shares.pop_back();
}

void add_up(Shares& shares, const Shares& more, int sign) {
  if (more.empty()) return;
  Shares all = shares;
  for (const Share& share : more) {
    if (!share.is_plain()) all.push_back(share.with(sign * share.amount));
  }
  std::sort(all.begin(), all.end(),
            [](const Share& a, const Share& b) { return source_of(a) < source_of(b); });
  shares.clear();
  for (const Share& share : all) extend(shares, share);
}

Shares slice(const Shares& row, Amount from, Amount to) {
  Shares part(row.get_allocator());
  Amount start = 0;
  for (const Share& share : row) {
    const Amount end = plus(start, share.amount);
    if (const Amount first = std::max(start, from); first < std::min(end, to)) {
      part.push_back(share.with(std::min(end, to) - first));
    }
    start = end;
  }
  if (const Amount first = std::max(start, from); first < to) extend(part, plain_share(to - first));
  return part;
}

}  // namespace purse::core
