// Compares purse.wallets, overdrafts, orders, credits and grants with the model.
#include "audit/views.h"

#include <algorithm>

#include "audit/pruning.h"

namespace workload {
namespace {

// Each of these returns what is wrong, or nothing.

std::string check_row(const Replay& wallet, const WalletViews& shown) {
  if (shown.row.has_value() != (wallet.existence.maybe_from != never)) {
    return "purse.wallets is wrong on whether it exists";
  }
  const std::int64_t overdraft = wallet.overdrafts.back().overdraft;
  if (shown.overdraft != (overdraft > 0 ? Number(overdraft) : Number())) {
    return "purse.overdrafts has " + describe(shown.overdraft) + " for " + std::to_string(overdraft);
  }
  if (!shown.row) return "";
  const WalletRow& row = *shown.row;
  const model::Funds& funds = wallet.model.funds;
  const bool frozen = !wallet.freezes.empty() && wallet.freezes.back().maybe_until == never;
  const bool right = row.balance == model::balance(funds) && row.held == model::held(funds) &&
                     row.available == model::available(funds, overdraft) && row.frozen == frozen;
  return right ? "" : "purse.wallets differs from the model";
}

std::string check_orders(const Audit& audit, const Replay& wallet, const WalletViews& shown) {
  std::size_t found = 0;
  for (const auto& [id, order] : wallet.model.orders) {
    const auto row = shown.orders.find(id);
    if (row == shown.orders.end()) {
      if (may_be_pruned(audit, order.dated)) continue;
      return "purse.orders lacks order " + std::to_string(id);
    }
    ++found;
    const std::int64_t refunded = order.state == "paid" ? order.amount - model::total(order.refundable) : 0;
    if (row->second.amount != order.amount || row->second.refunded != refunded ||
        row->second.order_ref != order.order_ref || row->second.state != model::state_of(wallet.model, id)) {
      return "purse.orders differs from the model on order " + std::to_string(id);
    }
  }
  return found == shown.orders.size() ? "" : "purse.orders has a row too many";
}

std::string check_credits(const Replay& wallet, const WalletViews& shown) {
  CreditRows credits;
  for (const model::Grant& grant : wallet.model.funds.grants) {
    if (grant.free > 0 && grant.terms.expires_at != never)
      credits[{grant.id, grant.terms.expires_at}] += grant.free;
  }
  return credits == shown.credits ? "" : "purse.credits differs from the model";
}

std::string check_grants(const Audit& audit, const Replay& wallet, const WalletViews& shown, Time now) {
  const std::vector<model::Grant>& grants = wallet.model.funds.grants;
  std::size_t found = 0;
  for (std::size_t place = 0; place < grants.size(); ++place) {
    const model::Grant& grant = grants[place];
    const auto [first, last] = shown.grants.equal_range(grant.id);
    const auto match =
        std::find_if(first, last, [&](const auto& row) { return row.second.terms == grant.terms; });
    if (match == last) {
      if (grant_may_be_pruned(audit, wallet.model, shown, place)) continue;
      return "purse.grants lacks grant " + std::to_string(grant.id);
    }
    ++found;
    const GrantRow& row = match->second;
    const char* state = now < grant.starts_at          ? "pending"
                        : now < grant.terms.expires_at ? "active"
                                                       : "expired";
    if (row.amount != grant.amount || row.remaining != grant.free + grant.pending || row.state != state ||
        row.starts_at != grant.starts_at) {
      return "purse.grants has grant " + std::to_string(grant.id) + " " + row.state + " with " +
             std::to_string(row.remaining) + " of " + std::to_string(row.amount) + " from " +
             std::to_string(row.starts_at) + "; the model has it " + state + " with " +
             std::to_string(grant.free + grant.pending) + " of " + std::to_string(grant.amount) + " from " +
             std::to_string(grant.starts_at);
    }
  }
  return found == shown.grants.size() ? "" : "purse.grants has a row too many";
}

void check_views(Audit& audit, const Replay& wallet, const Views& views, const std::string& when) {
  const WalletViews& shown = views_of(views, wallet.id);
  for (const std::string& problem :
       {check_row(wallet, shown), check_orders(audit, wallet, shown), check_credits(wallet, shown),
        check_grants(audit, wallet, shown, views.read_at)}) {
    if (!problem.empty()) fault(audit, wallet.id, when + problem);
  }
}

}  // namespace

void audit_views(Audit& audit, Replay& wallet) {
  const Books& books = audit.books;
  model::pass_time(wallet.model.funds, books.views.read_at);
  if (!wallet.model.funds.unbooked.empty()) fault(audit, wallet.id, "maintain() left something unbooked");
  const std::optional<WalletRow>& row = views_of(books.views, wallet.id).row;
  if (row && row->version != wallet.version) fault(audit, wallet.id, "purse.wallets has the wrong version");

  check_views(audit, wallet, books.before_maintain, "before the last maintain(), ");
  check_views(audit, wallet, books.views, "");
  if (row && audit.options.sandbox) check_last_prune(audit, wallet);
}

}  // namespace workload
