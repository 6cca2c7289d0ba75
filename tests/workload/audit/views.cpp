// Compares purse.wallets, overdrafts, orders, credits, grants, allowances and limits with the model.
#include "audit/views.h"

#include <algorithm>
#include <sstream>

#include "audit/pruning.h"
#include "calendar.h"

namespace workload {
namespace {

// Each of these returns what is wrong, or nothing.

std::string check_row(const Replay& wallet, const WalletViews& shown) {
  if (shown.row.has_value() != (wallet.existence.maybe_from != never)) {
    return "purse.wallets is wrong on whether it exists";
  }
  const std::int64_t overdraft = wallet.changes.back().settings.overdraft;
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
    if (row->second.amount != order.amount || row->second.refunded != order.refunded ||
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

std::string describe(const GrantRow& row) {
  std::ostringstream text;
  text << row.state << " with " << row.remaining << " of " << row.amount << " from " << row.starts_at
       << " until " << row.terms.expires_at << ", priority " << row.terms.priority << ", category "
       << row.terms.category;
  return text.str();
}

std::string check_grants(const Audit& audit, const Replay& wallet, const WalletViews& shown, Time now) {
  std::multiset<std::pair<std::int64_t, std::string>> rows;
  for (const auto& [id, row] : shown.grants) rows.emplace(id, describe(row));
  const std::vector<model::Grant>& grants = wallet.model.funds.grants;
  for (std::size_t place = 0; place < grants.size(); ++place) {
    const model::Grant& grant = grants[place];
    const char* state = now < grant.starts_at          ? "pending"
                        : now < grant.terms.expires_at ? "active"
                                                       : "expired";
    const std::string expected =
        describe({grant.terms, grant.amount, grant.free + grant.pending, state, grant.starts_at});
    if (rows.extract({grant.id, expected}) || grant_may_be_pruned(audit, wallet.model, shown, place))
      continue;
    return "purse.grants lacks grant " + std::to_string(grant.id) + ", " + expected;
  }
  if (rows.empty()) return "";
  return "purse.grants has a row too many: " + std::to_string(rows.begin()->first) + ", " +
         rows.begin()->second;
}

std::string describe(const Schedule& schedule) {
  std::ostringstream text;
  text << schedule.months << " " << schedule.days << " " << schedule.minutes << " " << schedule.time_zone;
  return text.str();
}

std::string check_allowances(const Replay& wallet, const WalletViews& shown) {
  std::map<std::string, std::string> rows;
  for (const auto& [name, allowance] : wallet.model.funds.allowances) {
    if (allowance.renews_at == never) continue;
    std::ostringstream text;
    text << allowance.id << " " << allowance.amount << " " << describe(allowance.schedule) << " "
         << allowance.rollover << " " << allowance.terms.category << " " << allowance.terms.priority << " "
         << allowance.schedule.anchor;
    if (allowance.ends_at != never) text << " " << allowance.ends_at;
    text << " " << allowance.renews_at;
    rows[name] = text.str();
  }
  return rows == shown.allowances ? "" : "purse.allowances differs from the model";
}

std::string check_limits(const Replay& wallet, const WalletViews& shown, const Views& views) {
  const std::map<std::string, Limit>& limits = wallet.changes.back().settings.limits;
  for (const auto& [name, limit] : limits) {
    if (shown.limits.count(name) == 0) return "purse.limits lacks " + name;
    const LimitRow& row = shown.limits.at(name);
    const std::string terms = std::to_string(limit.amount) + " " + describe(limit.schedule) +
                              (limit.tag.empty() ? "" : " " + limit.tag + " " + limit.value);
    // A window may have ended while the views were read.
    const Time now = row.resets_at <= views.read_until ? views.read_at : views.read_until;
    const std::int64_t used = model::used(wallet.model, limit, now);
    if (row.terms != terms || row.anchor != period(limit.schedule, 0).starts_at || row.used != used ||
        row.resets_at != period(limit.schedule, period_at(limit.schedule, now) + 1).starts_at) {
      std::ostringstream text;
      text << "purse.limits has " << row.terms << " with " << row.used << " used until " << row.resets_at
           << "; the model has " << terms << " with " << used << " used";
      return text.str();
    }
  }
  return limits.size() == shown.limits.size() ? "" : "purse.limits has a row too many";
}

void check_views(Audit& audit, const Replay& wallet, const Views& views, const std::string& when) {
  const WalletViews& shown = views_of(views, wallet.id);
  for (const std::string& problem :
       {check_row(wallet, shown), check_orders(audit, wallet, shown), check_credits(wallet, shown),
        check_grants(audit, wallet, shown, views.read_at), check_allowances(wallet, shown),
        check_limits(wallet, shown, views)}) {
    if (!problem.empty()) fault(audit, wallet.id, when + problem);
  }
}

// A period can start at any time of day.
bool changes_while_read(const Replay& wallet, const Books& books) {
  const auto meanwhile = [&](Time moment) {
    return books.before_maintain.read_at <= moment && moment <= books.views.read_until;
  };
  const model::Funds& funds = wallet.model.funds;
  return meanwhile(wallet.clock) || meanwhile(model::next_due(funds)) ||
         std::any_of(funds.grants.begin(), funds.grants.end(),
                     [&](const model::Grant& grant) { return meanwhile(grant.terms.expires_at); });
}

}  // namespace

void audit_views(Audit& audit, Replay& wallet) {
  const Books& books = audit.books;
  model::pass_time(wallet.model.funds, books.before_maintain.read_at);
  if (changes_while_read(wallet, books)) {
    ++audit.counts["wallets that changed while the views were read"];
    return;
  }
  if (!wallet.model.funds.unbooked.empty()) fault(audit, wallet.id, "maintain() left something unbooked");
  const std::optional<WalletRow>& row = views_of(books.views, wallet.id).row;
  if (row && row->version != wallet.version) fault(audit, wallet.id, "purse.wallets has the wrong version");

  check_views(audit, wallet, books.before_maintain, "before the last maintain(), ");
  check_views(audit, wallet, books.views, "");
  if (row && audit.options.sandbox) check_last_prune(audit, wallet);
}

}  // namespace workload
