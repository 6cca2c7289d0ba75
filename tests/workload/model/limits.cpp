// The contract's Limits. Nothing is counted as it happens: what is used is added up anew each time.
#include <algorithm>

#include "calendar.h"
#include "model/wallet.h"

namespace workload::model {
namespace {

bool matches(const Limit& limit, const Tags& tags) {
  const auto tag = tags.find(limit.tag);
  return limit.tag.empty() || (tag != tags.end() && tag->second == limit.value);
}

}  // namespace

std::int64_t used(const Wallet& wallet, const Limit& limit, Time now) {
  const Time since = period(limit.schedule, period_at(limit.schedule, now)).starts_at;
  std::int64_t sum = 0;
  for (const auto& [id, order] : wallet.orders) {
    const bool counts = wallet.funds.holds.count(id) > 0 || (order.state == "paid" && order.dated >= since);
    if (counts && matches(limit, order.tags)) sum += order.amount - order.refunded;
  }
  for (const Transfer& transfer : wallet.transfers) {
    if (transfer.dated >= since && matches(limit, transfer.tags)) sum += transfer.amount;
  }
  return sum;
}

bool is_over_limit(const Wallet& wallet, const Circumstances& circumstances, std::int64_t amount,
                   const Tags& tags) {
  const auto& limits = circumstances.settings.limits;
  return amount > 0 && std::any_of(limits.begin(), limits.end(), [&](const auto& named) {
           const Limit& limit = named.second;
           return matches(limit, tags) && used(wallet, limit, circumstances.now) + amount > limit.amount;
         });
}

}  // namespace workload::model
